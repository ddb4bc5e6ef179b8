"""Ordering settings by phase one, and configurations by phase two."""

import math

import numpy as np
import pandas as pd

from dsmopt.model.parameters import Choices
from dsmopt.scoring.names import LETTERS, TIE_DIGITS

Standings = dict[str, dict[str, tuple[float, float]]]  # parameter, setting: its best and mean score in phase one


def metrics_of(trials: pd.DataFrame) -> list[str]:
    return [metric for metric in LETTERS if metric in trials and trials[metric].notna().any()]


def nine_measures(trials: pd.DataFrame, space: Choices) -> pd.DataFrame:
    """Max, Avg and T10 of each score for each setting that phase one has tried, best first within a parameter.

    `max_score` and `avg_score` are those of the study's objective.
    """
    scored = trials[trials["score"].notna()]
    metrics = metrics_of(scored)
    groups = ((name, scored.loc[scored["group"] == name, [name, "score", *metrics]]) for name in space)
    tables = [_measures(runs, name, metrics) for name, runs in groups if len(runs)]
    empty = pd.DataFrame(columns=["parameter", "setting", "runs", "mean_rank", "max_score", "avg_score"])
    return pd.concat(tables, ignore_index=True) if tables else empty


def _measures(runs: pd.DataFrame, parameter: str, metrics: list[str]) -> pd.DataFrame:
    def summary(column: str) -> dict[str, pd.Series]:
        values = runs[column].to_numpy().round(TIE_DIGITS)
        order = np.argsort(values)  # so that no sum depends on the order of evaluation
        ordered, settings = values[order], runs[parameter].array[order]
        cut = ordered[-math.ceil(len(ordered) / 10)]
        both = pd.DataFrame({"value": ordered, "top": ordered >= cut}).groupby(settings, observed=True)
        return {"Max": both["value"].max(), "Avg": both["value"].mean().round(TIE_DIGITS), "T10": both["top"].mean()}

    table = pd.DataFrame(
        {f"{name}{LETTERS[metric]}": values for metric in metrics for name, values in summary(metric).items()}
    )
    objective = summary("score")
    table = table.assign(
        mean_rank=table.rank(ascending=False).mean(axis=1), max_score=objective["Max"], avg_score=objective["Avg"]
    )
    table.insert(0, "runs", runs.groupby(parameter, observed=True).size())
    table.insert(0, "setting", table.index.astype(str))
    table.insert(0, "parameter", parameter)
    return table.sort_values(["mean_rank", "max_score"], ascending=[True, False], kind="stable")


def best_first(trials: pd.DataFrame, parameters: list[str], standings: Standings) -> pd.DataFrame:
    """The trials that apply, by score. Ties go to the settings that did better in phase one, then to list order."""
    scored = trials[trials["score"].notna()]
    keys = [-scored["score"].round(TIE_DIGITS).to_numpy()]
    for name in filter(standings.__contains__, parameters):
        settings = scored[name].cat
        known = np.array([standings[name].get(setting, (-np.inf, -np.inf)) for setting in settings.categories])
        keys += list(-known[settings.codes].T)
    keys += [scored[name].cat.codes.to_numpy() for name in parameters]
    return scored.iloc[np.lexsort(keys[::-1])]
