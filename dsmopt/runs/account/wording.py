"""Scores, leads and rivals as they are written in sentences and tables."""

import re

from dsmopt.model.words.glossary import GLOSSARY
from dsmopt.model.words.settings import CONFIGURATIONS
from dsmopt.runs.result import ONE_AT_A_TIME
from dsmopt.scoring.names import CORRELATIONS, LETTERS, SENTENCES, TF_IDF
from dsmopt.scoring.score_row import ScoreRow

SIGNIFICANT = 0.05
_RIVALS = {
    **CONFIGURATIONS,
    ONE_AT_A_TIME: "The settings that did best for each parameter alone, put together.",
    TF_IDF: GLOSSARY[TF_IDF],
}
_RESCALED = "The conventional model, with its similarities mapped to the scale of the development ratings."


def number_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def search_title(search: str) -> str:
    return f"{'TPE' if search == 'tpe' else search} search"


def interval(row: ScoreRow) -> str:
    return f"{row.score:z.3f} [{row.low:z.3f}, {row.high:z.3f}]"


def lead(row: ScoreRow) -> str:
    """Say how far the first model is ahead of this row's, with the interval."""
    if row.difference is None:
        return ""
    return f"{row.difference:+z.3f} [{row.difference_low:+z.3f}, {row.difference_high:+z.3f}]"


def p_value(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def p_equals(row: ScoreRow) -> str:
    """Give the p-value that decides, and say so where Holm's correction alone makes a lead unclear."""
    text = f"p = {p_value(row.p_holm)}".replace("= <", "< ")
    if row.p is not None and row.p_holm is not None and row.p < SIGNIFICANT <= row.p_holm:
        return f"{text} after Holm's correction, {p_value(row.p)} before"
    return text


def rival_sentence(name: str) -> str | None:
    """Say what one of the winner's rivals is."""
    return _RESCALED if name.endswith(", rescaled") else _RIVALS.get(name)


def described_rival(name: str) -> str:
    """Give a rival's name, with what it is in brackets."""
    if not (sentence := rival_sentence(name)):
        return name
    phrase = re.sub(r" \((\d{4})\)", r" \1", sentence.removesuffix("."))
    return f"{name} ({phrase[0].lower()}{phrase[1:]})"


def metric_sentence(metric: str) -> str:
    sentence = SENTENCES[metric]
    scale = " Chance gives 0, and 1 is perfect." if metric in CORRELATIONS else ""
    return f"{LETTERS[metric]} is {sentence[0].lower()}{sentence[1:]}{scale}"
