"""What the templates can use."""

import base64
from collections.abc import Iterable
from html import escape

import jinja2
import pandas as pd
from matplotlib.ticker import MaxNLocator

from dsmopt import __version__
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.words.description import joined, meaning
from dsmopt.model.words.glossary import GLOSSARY
from dsmopt.report.cells import column_title, format_cell
from dsmopt.runs.account import wording
from dsmopt.runs.account.influence import titled
from dsmopt.runs.result import ONE_AT_A_TIME
from dsmopt.scoring.names import LETTERS, SENTENCES
from dsmopt.store.runs import Run

_MEASURES = {
    "Max": "The setting's best {} in any trial.",
    "Avg": "The setting's mean {} over its trials.",
    "T10": "The share of the setting's trials that are among the parameter's best tenth by {}.",
}
_COLUMNS = {
    "runs": "The number of trials with this setting.",
    "mean_rank": "The setting's mean rank over the Max, Avg and T10 columns, which decides the order.",
    "low": "The lower end of the score's 95% interval.",
    "high": "The upper end of the score's 95% interval.",
    "difference": GLOSSARY["lead"],
    "difference_low": "The lower end of the lead's 95% interval.",
    "difference_high": "The upper end of the lead's 95% interval.",
    "p": "The p-value of the paired test against the winner.",
    "p_holm": "The p-value after Holm's correction for testing several rivals. This one decides.",
    "p_williams": "Williams' test, as older papers give it. It takes pairs to be independent, so it is too lenient.",
    "covered": "The items in which the model knows every word.",
    "scored": "The items that the score rests on.",
    "whole_score": "The score on all items, with similarity 0 for an unknown word, as in most published figures.",
}


class Axis:
    """An axis with round ticks, on which the page places the marks of its HTML charts."""

    def __init__(self, values: Iterable[float], *, if_near: Iterable[float] = ()) -> None:
        """The axis holds `values`, and those of `if_near` that would not squeeze them into less than half of it."""
        values = list(values)
        reach = min(values) - max(max(values) - min(values), 0.05)
        values += [value for value in if_near if value >= reach]
        self.ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(min(values), max(*values, min(values) + 0.01))

    def __call__(self, value: float) -> str:
        return f"{max(value - self.ticks[0], 0) / (self.ticks[-1] - self.ticks[0]):.2%}"


def environment() -> jinja2.Environment:
    jinja = jinja2.Environment(
        loader=jinja2.PackageLoader("dsmopt.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals.update(
        LETTERS=LETTERS,
        ONE_AT_A_TIME=ONE_AT_A_TIME,
        PARAMETERS=PARAMETERS,
        Axis=Axis,
        column_title=column_title,
        format_cell=format_cell,
        is_number=pd.api.types.is_numeric_dtype,
        meaning=meaning,
        meaning_of=meaning_of,
        table_rows=_table_rows,
        version=__version__,
        wording=wording,
    )
    jinja.filters.update(format=format, base64=_base64, joined=joined, titled=titled, search=_search)
    return jinja


def meaning_of(code: str) -> str | None:
    """A sentence on a parameter, a model, a term or the head of a column."""
    if code in PARAMETERS:
        return PARAMETERS[code].sentence
    of_letter = {letter: SENTENCES[metric] for metric, letter in LETTERS.items()}
    for prefix, measure in _MEASURES.items():
        if code.startswith(prefix) and (letter := code.removeprefix(prefix)) in of_letter:
            return measure.format(letter)
    return GLOSSARY.get(code) or of_letter.get(code) or _COLUMNS.get(code) or wording.rival_sentence(code)


def _table_rows(frame: pd.DataFrame, classes: list[str]) -> list[str]:
    """Return each row as escaped HTML, in which a setting tells its meaning. A template is three times slower."""

    def cell(column: str, value: object) -> str:
        if column in PARAMETERS and isinstance(value, str):
            return f'<abbr tabindex="0" title="{escape(meaning(column, value))}">{escape(value)}</abbr>'
        return escape(format_cell(column, value))

    columns = [
        [f"<td{attribute}>{cell(str(name), value)}</td>" for value in values.tolist()]
        for (name, values), attribute in zip(frame.items(), classes, strict=True)
    ]
    return ["".join(cells) for cells in zip(*columns, strict=True)]


def _search(run: Run) -> str:
    """Name a run in a sentence. Its seed is told only where the user chose one."""
    seed, source = f" with seed {run.seed}" if run.seed else "", f" of {run.source}" if run.source else ""
    return f"{wording.search_title(run.search)}{seed}{source}"


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
