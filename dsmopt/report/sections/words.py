"""What the page's terms and parameters mean."""

from dsmopt.model.words.glossary import GLOSSARY
from dsmopt.report.section import Findings, Section


def words(findings: Findings) -> Section:
    parameters = dict.fromkeys(name for run in findings.runs for name in run.parameters)
    return Section("words", "Glossary", {"terms": GLOSSARY, "parameters": list(parameters)})
