"""The winner against all its rivals on each test set."""

import pandas as pd

from dsmopt.model.parameters import OFF
from dsmopt.report.section import Findings, Section, table_files
from dsmopt.runs.result import Result
from dsmopt.scoring.names import LETTERS


def held_out(findings: Findings) -> Section | None:
    if not (result := findings.result):
        return None
    scores, configurations = result.table.dropna(axis=1, how="all"), _configurations(result)
    files = (
        table_files("test-summary", _for_a_paper(result))
        | table_files("test-scores", scores)
        | table_files("configurations", configurations)
    )
    values = {"result": result, "scores": scores, "configurations": configurations}
    return Section("held-out", "Test scores" if result.tests else "Rivals", values, files)


def _configurations(result: Result) -> pd.DataFrame:
    """A row for each parameter, and a column for each entrant."""
    names = dict.fromkeys(name for entrant in result.entrants for name in entrant.settings)
    columns = {
        entrant.name: [entrant.settings.get(name, OFF[name]) for name in names]
        for entrant in result.entrants
        if not entrant.rescaled
    }
    return pd.DataFrame({"parameter": list(names), **columns})


def _for_a_paper(result: Result) -> pd.DataFrame:
    """A row for each test set and model: its scores, then the objective's interval and test."""
    rows = []
    for test in result.tests:
        for row in test.headline:
            scores = {LETTERS[other.metric]: other.score for other in test.scores if other.model == row.model}
            statistics = row.model_dump(include={"low", "high", "difference", "p_holm"})
            rows.append({"benchmark": test.name, "model": row.model, **scores, **statistics})
    table = pd.DataFrame(rows)
    order = ["benchmark", "model", *LETTERS.values(), "low", "high", "difference", "p_holm"]
    return table[[name for name in order if name in table]]
