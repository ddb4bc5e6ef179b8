"""The first screen: the run's account, and the commands that use its winner."""

from dsmopt.report.section import Findings, Section
from dsmopt.runs.account import commands
from dsmopt.runs.account.account import Account


def answer(findings: Findings) -> Section:
    others = [run for run in findings.runs if run.search_label != findings.lead.search_label and not run.finished]
    unfinished = [Account(run, None) for run in others]
    return Section("answer", "Answer", {"account": findings.account, "unfinished": unfinished})


def next_steps(findings: Findings) -> Section | None:
    using = commands.using(findings.study, findings.lead, findings.result)
    repeating = commands.repeating(findings.study, findings.lead)
    values = {"using": using, "repeating": repeating}
    return Section("commands", "Next steps", values) if using or repeating else None
