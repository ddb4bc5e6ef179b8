"""The plots, as SVG. Each is narrow enough to be read on a phone, or in one column of a paper."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

_COLOURS = ["#0b62a4", "#d55e00", "#009e73", "#cc79a7", "#7a6a00"]  # told apart with any colour vision
_STYLE = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "text.parse_math": False,  # a source's name may hold dollar signs
    "svg.hashsalt": "dsmopt",  # the same data gives the same file
}
_MOST_SHAPES = 3000


@contextmanager
def _plot(svg: io.StringIO, margins: dict[str, float] | None = None) -> Iterator[Axes]:
    """Without `margins` they are fitted, which draws the figure twice."""
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(4.2, 3.3), layout=None if margins else "constrained")
        yield figure.subplots(gridspec_kw=margins)
        figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})


def progress_plot(curves: pd.DataFrame, effort: str, letter: str, baseline: tuple[str, float] | None) -> str:
    """The best score so far against `effort`, trials or seconds. The seeds of one search share a colour."""
    with _plot(svg := io.StringIO()) as axes:
        methods = curves["search"].str.replace(r"^([^-@]+)-\d+", r"\1", regex=True)
        for colour, (method, seeds) in zip(cycle(_COLOURS), curves.groupby(methods, sort=False), strict=False):
            for number, (_, curve) in enumerate(seeds.groupby("search")):
                x, label = curve[effort].clip(lower=1e-3), None if number else method
                axes.plot(x, curve["best"], "o-", drawstyle="steps-post", markevery=[-1], color=colour, label=label)
        ends = curves.groupby("search")["best"].last().tolist()
        if baseline:
            axes.axhline(baseline[1], color="#66707a", linestyle="--", linewidth=1, label=baseline[0])
            ends.append(baseline[1])
        span = max(np.ptp(ends), 0.02)  # early guesses are far lower, and would flatten the rest
        axes.set_ylim(min(ends) - 0.4 * span, max(ends) + 0.1 * span)
        if curves[effort].max() > 100 * curves[effort].min():
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
        else:
            axes.set_xlim(0, 1.05 * max(curves[effort].max(), 1e-3))
            axes.locator_params(axis="x", nbins=4)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.7g}"))
        axes.set(xlabel=f"{effort.capitalize()}, all phases", ylabel=f"Best {letter} on the phase-two set")
        columns = 1 if methods.str.contains("@").any() else 3  # sources have long names
        axes.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0, columnspacing=1, fontsize=9
        )
    return svg.getvalue()


def scatter_plot(pairs: pd.DataFrame, marked: int) -> str:
    """Similarities against ratings. The first `marked` rows are the worst."""
    with _plot(svg := io.StringIO(), {"left": 0.2, "right": 0.97, "bottom": 0.15, "top": 0.9}) as axes:
        known, opacity = pairs[pairs["known"]], float(np.clip(12 / np.sqrt(len(pairs)), 0.1, 0.8))
        groups = [
            (known[marked:], {"color": _COLOURS[0], "alpha": opacity, "markeredgewidth": 0, "markersize": 4}),
            (known[:marked], {"color": _COLOURS[1], "marker": "D", "markersize": 3.5, "label": "Worst pairs"}),
            (pairs[~pairs["known"]], {"color": "#66707a", "marker": "x", "markersize": 4, "label": "Unknown word"}),
        ]
        for rows, style in groups:
            if len(rows):
                options = {"marker": "o", "linestyle": "", "rasterized": len(rows) > _MOST_SHAPES, **style}
                axes.plot(rows["rating"], rows["similarity"], **options)  # type: ignore[arg-type]
        axes.set(xlabel="Rating", ylabel="The winner's similarity")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0, fontsize=9)
    return svg.getvalue()
