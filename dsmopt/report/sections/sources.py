"""The best model of each source, side by side."""

import pandas as pd

from dsmopt.model.words.description import describe
from dsmopt.report.section import Findings, Section, table_files
from dsmopt.report.sources import SourcesAnswer, judged_rows, standing
from dsmopt.runs.result import SourceBest


def sources(findings: Findings) -> Section | None:
    if not (findings.result and (comparison := findings.result.sources)):
        return None
    answer = SourcesAnswer(comparison)
    rows = [
        {"source": each.name, "trials": each.trials, f"phase-two {findings.letter}": each.score}
        for each in comparison.sources
    ]
    settings = pd.DataFrame([each.settings for each in comparison.sources])
    models = pd.concat([pd.DataFrame(rows), settings], axis=1)
    values = {"answer": answer, "models": models, "described": _described, "judged": judged_rows, "standing": standing}
    files = table_files("sources", answer.table) | table_files("source-models", models)
    return Section("sources", "Sources", values, files)


def _described(best: SourceBest) -> list[str]:
    """The source goes without saying, but not a transformer's layer."""
    return describe(
        {key: each for key, each in best.settings.items() if (key, each) != ("Source", best.name)}, best.kind
    )
