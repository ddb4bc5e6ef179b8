"""Phrases that the terminal and the page share."""

from dsmopt.runs.result import HeldOutTest, Result
from dsmopt.scoring.names import LETTERS, UNKNOWN_RULES
from dsmopt.scoring.score_row import ScoreRow


def interval(row: ScoreRow) -> str:
    return f"{row.score:z.3f} [{row.low:z.3f}, {row.high:z.3f}]"


def lead(row: ScoreRow) -> str:
    """How far the first model is ahead of this row's."""
    if row.difference is None:
        return ""
    return f"{row.difference:+z.3f} [{row.difference_low:+z.3f}, {row.difference_high:+z.3f}]"


def p_value(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def p_equals(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def all_metrics(rows: list[ScoreRow]) -> str:
    return ", ".join(f"{LETTERS[row.metric]} {interval(row)}" for row in rows)


def ties(result: Result) -> str:
    others = result.candidates - 1
    if not others:
        return "Phase two had no other configuration."
    rounded = int(float(f"{result.tied:.2g}"))
    estimate = "nearly all" if rounded >= others else f"about {rounded:,}"
    count = f"{result.tied:,}" if result.tied_is_exact else estimate
    sets = " or ".join(result.development)
    return f"Tied with the winner (not significantly worse on {sets}): {count} of the {others:,} others in phase two."


def gap(test: HeldOutTest, result: Result) -> str:
    """The baseline was not tuned, so its own gap shows how much is down to the sets."""
    if test.gap is None:
        return ""
    baseline = test.headline[1].score - result.entrants[1].score
    return f"Gap from development to test: {test.gap:+z.3f} ({baseline:+z.3f} for {result.entrants[1].name})."


def coverage(test: HeldOutTest, unknown: str) -> list[str]:
    """Sentences on the items that a test score rests on."""
    notes = []
    if test.winner:
        row = test.winner[0]
        rule = f"; those with an unknown word {UNKNOWN_RULES[unknown]}" if row.covered < row.items else ""
        notes.append(f"Covered: {row.covered:,} of {row.items:,} {test.unit}{rule}.")
    else:
        notes.append(f"No held-out score: none of its {test.unit} is left to test on.")
    if test.left_out:
        notes.append(f"Left out as also in a development set: {test.left_out:,}.")
    if test.whole:
        notes.append(f"On the whole set: {all_metrics(test.whole)}.")
    return notes
