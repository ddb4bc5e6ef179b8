"""Figures that are saved with a study, in Plotly's format. The dashboard draws them; Plotly need not be installed."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import pandas as pd

Figure = dict[str, Any]
_MOST_TERMS = 12


def progress(scores: pd.Series, count: int, objective: str) -> Figure:
    """The best score against the number of trials. The index of `scores` holds the trials' numbers, from 0."""
    best = scores.cummax().drop_duplicates()
    steps = {"x": [*(best.index + 1).tolist(), count], "y": [*best, *best.tail(1)], "line": {"shape": "hv"}}
    figure = _figure(
        {"type": "scatter", "mode": "lines", **steps}, "Best score so far", "Trials, of both phases", objective
    )
    figure["layout"]["xaxis"]["rangemode"] = "tozero"
    return figure


def importance(shares: Mapping[str, float]) -> Figure:
    """The largest shares, of parameters and of pairs, which are given largest first."""
    names = list(shares)[:_MOST_TERMS]
    percent = [round(100 * shares[name], 1) for name in names]
    return _bars(list(map(escape, names)), percent, "What matters in phase two", "% of variance")


def leading_settings(settings: Sequence[str], scores: Sequence[float], objective: str) -> Figure:
    return _bars(
        list(map(escape, settings)), [round(score, 3) for score in scores], "The leading settings, by rank", objective
    )


def _bars(names: list[str], values: list[float], title: str, axis: str) -> Figure:
    figure = _figure({"type": "bar", "orientation": "h", "x": values, "y": names, "text": values}, title, axis, "")
    figure["data"][0]["cliponaxis"] = False
    figure["layout"]["yaxis"] |= {"type": "category", "autorange": "reversed"}
    return figure


def _figure(trace: Mapping[str, Any], title: str, across: str, up: str) -> Figure:
    xaxis, yaxis = ({"title": {"text": escape(text, quote=False)}, "automargin": True} for text in (across, up))
    margin = {"l": 50, "r": 10, "t": 50, "b": 50}
    return {"data": [trace], "layout": {"title": {"text": title}, "xaxis": xaxis, "yaxis": yaxis, "margin": margin}}
