"""The best model of each source, side by side."""

import pandas as pd

from dsmopt.model.words.description import describe
from dsmopt.report.section import Findings, Section, table_files
from dsmopt.runs.account.sources import source_duels
from dsmopt.runs.result import SourceBest


def sources(findings: Findings) -> Section | None:
    if not (findings.result and (comparison := findings.result.sources)):
        return None
    tests = [duels for test in comparison.tests if (duels := source_duels(comparison, test))]
    kept = {"metric", "items", "covered", "scored", "score", "low", "high", "difference", "p_holm"}
    scores = pd.DataFrame(
        {"benchmark": duels[0].test.name, "source": row.model, **row.model_dump(include=kept)}
        for duels in tests
        for row in [duels[0].first, *(duel.rival for duel in duels)]
    )
    rows = [
        {"source": each.name, "trials": each.trials, f"phase-two {findings.letter}": each.score}
        for each in comparison.sources
    ]
    settings = pd.DataFrame([each.settings for each in comparison.sources])
    models = pd.concat([pd.DataFrame(rows), settings], axis=1)
    values = {"comparison": comparison, "tests": tests, "models": models, "described": _described}
    files = table_files("sources", scores) | table_files("source-models", models)
    return Section("sources", "Sources", values, files)


def _described(best: SourceBest) -> list[str]:
    """The source goes without saying, but not a transformer's layer."""
    return describe(
        {key: each for key, each in best.settings.items() if (key, each) != ("Source", best.name)}, best.kind
    )
