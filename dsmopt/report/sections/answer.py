"""The first screen: what won, how well it does, and what it is."""

from dsmopt.model.words.description import describe
from dsmopt.report.section import Findings, Section
from dsmopt.report.sources import SourcesAnswer
from dsmopt.report.summary import Answer


def answer(findings: Findings) -> Section:
    lead = findings.lead
    settings = lead.winner.effective().settings(lead.kind) if lead.winner else {}
    values = {
        "answer": Answer(findings.result) if findings.result else None,
        "sources": SourcesAnswer(findings.result.sources) if findings.result and findings.result.sources else None,
        "settings": settings,
        "description": describe(settings, lead.kind),
    }
    return Section("answer", "Answer", values)
