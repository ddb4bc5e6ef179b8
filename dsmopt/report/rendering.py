"""What the templates can use."""

import base64
from collections.abc import Iterable

import jinja2
import pandas as pd
from matplotlib.ticker import MaxNLocator

from dsmopt import __version__
from dsmopt.report import wording
from dsmopt.report.tables import format_cell
from dsmopt.runs.result import ONE_AT_A_TIME
from dsmopt.scoring.names import LETTERS


class Scale:
    """An axis with round ticks, on which the page places the marks of its HTML charts."""

    def __init__(self, values: Iterable[float]) -> None:
        values = list(values)
        self.ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(min(values), max(*values, min(values) + 0.01))

    def __call__(self, value: float) -> str:
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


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
        Scale=Scale,
        format_cell=format_cell,
        is_number=pd.api.types.is_numeric_dtype,
        version=__version__,
        wording=wording,
    )
    jinja.filters.update(format=format, base64=lambda text: base64.b64encode(text.encode()).decode())
    return jinja
