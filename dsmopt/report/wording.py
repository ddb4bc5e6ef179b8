"""Phrases that the terminal and the page share."""

import re

from dsmopt.model.words.settings import CONFIGURATIONS
from dsmopt.runs.result import ONE_AT_A_TIME, HeldOutTest, Result
from dsmopt.scoring.names import LETTERS, SENTENCES, UNKNOWN_RULES
from dsmopt.scoring.score_row import ScoreRow

SIGNIFICANT = 0.05
_RESCALED = ", rescaled"


def interval(row: ScoreRow) -> str:
    return f"{row.score:z.3f} [{row.low:z.3f}, {row.high:z.3f}]"


def lead(row: ScoreRow) -> str:
    """How far the first model is ahead of this row's."""
    if row.difference is None:
        return ""
    return f"{row.difference:+z.3f} [{row.difference_low:+z.3f}, {row.difference_high:+z.3f}]"


def lead_and_p(row: ScoreRow) -> str:
    return f"{row.difference:+z.3f} ({p_equals(row.p_holm)})"


def p_value(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def p_equals(p: float | None) -> str:
    return "p < 0.001" if p is not None and p < 0.001 else f"p = {p_value(p)}"


def all_metrics(rows: list[ScoreRow]) -> str:
    return ", ".join(f"{LETTERS[row.metric]} {interval(row)}" for row in rows)


def rival_sentence(name: str) -> str | None:
    """What one of the winner's rivals is."""
    if name == ONE_AT_A_TIME:
        return "The settings that did best for each parameter alone, put together."
    if name.endswith(_RESCALED):
        return (
            "The conventional model with its similarities put on the ratings' scale by an increasing map, "
            "fitted on the development sets."
        )
    return CONFIGURATIONS.get(name)


def described_rival(name: str) -> str:
    """A rival's name, with what it is in brackets."""
    if not (sentence := rival_sentence(name)):
        return name
    phrase = re.sub(r" \((\d{4})\)", r" \1", sentence.removesuffix("."))
    return f"{name} ({phrase[0].lower()}{phrase[1:]})"


def metric_sentence(metric: str) -> str:
    sentence = SENTENCES[metric]
    return f"{LETTERS[metric]} is {sentence[0].lower()}{sentence[1:]}"


def ties(result: Result) -> str:
    others = result.candidates - 1
    if not others:
        return "Phase two had no other configuration."
    rounded = int(float(f"{result.tied:.2g}"))  # an estimate deserves two digits
    estimate = "nearly all" if rounded >= others else f"about {rounded:,}"
    count = f"{result.tied:,}" if result.tied_is_exact else estimate
    where = f"of {result.sources.winner} there" if result.sources else "there"
    return f"Of the {others:,} other configurations {where}, {count} did not do significantly worse."


def gap(test: HeldOutTest, result: Result) -> str:
    """The baseline was not tuned, so its own gap shows how much is down to the sets."""
    if test.gap is None:
        return ""
    baseline = test.headline[1].score - result.entrants[1].score
    return (
        f"From development to test, its score moved by {test.gap:+z.3f} ({result.entrants[1].name}: {baseline:+z.3f})."
    )


def coverage(test: HeldOutTest, unknown: str) -> list[str]:
    """Sentences on the items that a test score rests on."""
    notes = []
    if test.winner:
        row = test.winner[0]
        rule = f"; the others {UNKNOWN_RULES[unknown]}" if row.covered < row.items else ""
        notes.append(f"All words are known in {row.covered:,} of {row.items:,} {test.unit}{rule}.")
        if row.scored < row.covered:
            notes.append(f"The scores rest on the {row.scored:,} that the other sources know too.")
    else:
        notes.append(f"No score: none of its {test.unit} is both known and unseen.")
    if test.left_out:
        notes.append(f"{test.left_out:,} more were left out, as they are also in a development set.")
    if test.whole:
        notes.append(f"On the whole set with unknown words as 0, as in published figures: {all_metrics(test.whole)}.")
    return notes
