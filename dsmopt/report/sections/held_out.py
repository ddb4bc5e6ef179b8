"""The winner against all its rivals on each test set."""

import pandas as pd

from dsmopt.model.parameters import OFF
from dsmopt.report.section import Findings, Section, table_files
from dsmopt.runs.account.wording import interval
from dsmopt.runs.result import HeldOutTest, Result
from dsmopt.scoring.names import LETTERS, UNKNOWN_RULES
from dsmopt.scoring.score_row import ScoreRow


def held_out(findings: Findings) -> Section | None:
    if not (result := findings.result):
        return None
    scores, configurations = result.table.dropna(axis=1, how="all"), _configurations(result)
    files = (
        table_files("test-summary", _for_a_paper(result))
        | table_files("test-scores", scores)
        | table_files("configurations", configurations)
    )
    values = {"result": result, "scores": scores, "configurations": configurations, "facts": _facts}
    return Section("held-out", "Test scores" if result.tests else "Rivals", values, files)


def _configurations(result: Result) -> pd.DataFrame:
    """A row for each parameter, and a column for each entrant."""
    names = dict.fromkeys(name for entrant in result.entrants for name in entrant.settings)
    columns = {
        entrant.name: [entrant.settings.get(name, OFF[name]) for name in names]
        for entrant in result.entrants
        if entrant.settings and not entrant.rescaled
    }
    return pd.DataFrame({"parameter": list(names), **columns})


def _for_a_paper(result: Result) -> pd.DataFrame:
    """Return a row for each test set and model: its scores, then the objective's interval and test."""
    rows = []
    for test in result.tests:
        letter = LETTERS[test.metric]
        for row in test.headline:
            scores = {LETTERS[other.metric]: other.score for other in test.scores if other.model == row.model}
            heads = [f"{letter} low", f"{letter} high", f"lead in {letter}", f"p (Holm) of {letter}"]
            statistics = dict(zip(heads, [row.low, row.high, row.difference, row.p_holm], strict=True))
            rows.append({"benchmark": test.name, "model": row.model, **scores, **statistics})
    return pd.DataFrame(rows)


def _all_metrics(rows: list[ScoreRow]) -> str:
    return ", ".join(f"{LETTERS[row.metric]} {interval(row)}" for row in rows)


def _facts(test: HeldOutTest, result: Result) -> list[str]:
    """Return sentences on the winner's other scores, and on the items that they rest on."""
    facts = [f"The winner: {_all_metrics(test.winner)}."] if len(test.winner) > 1 else []
    if test.gap is not None and len(result.entrants) > 1:
        usual = result.entrants[1]  # it was not tuned, so its gap shows how much is down to the sets
        moved = f"{test.gap:+z.3f} ({usual.name}: {test.headline[1].score - usual.score:+z.3f})"
        facts.append(f"From development to test, its score moved by {moved}.")
    if test.winner:
        row = test.winner[0]
        rule = f"; the others {UNKNOWN_RULES[result.unknown]}" if row.covered < row.items else ""
        facts.append(f"The winner knows {row.covered:,} of {row.items:,} {test.unit}{rule}.")
        if row.scored < row.covered:
            facts.append(f"The scores rest on the {row.scored:,} that the other sources know too.")
    else:
        facts.append(f"No score: none of its {test.unit} is both known and unseen.")
    if test.left_out:
        facts.append(f"{test.left_out:,} more were left out, as they are also in a development set.")
    if test.whole:
        facts.append(f"On the whole set with unknown words as 0, as in published figures: {_all_metrics(test.whole)}.")
    return facts
