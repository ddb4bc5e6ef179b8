"""What the recorded trials say. Nothing here needs the source, or a finished search."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from dsmopt.model.reduction import is_svd
from dsmopt.runs.importance import balanced_part, variance_shares
from dsmopt.scoring.names import LETTERS
from dsmopt.store.ranking import metrics_of
from dsmopt.store.record import HEURISTIC
from dsmopt.store.runs import Run

_CHARTED = 12  # families
_MOST_SETTINGS_CHARTED = 40
_BEST_SETTINGS = 5
_BEST_TRIALS = 15


@dataclass(frozen=True)
class Parameter:
    """One parameter in phase one."""

    name: str
    settings: pd.DataFrame  # best first
    chart: pd.DataFrame  # rows of `settings`, with `members` where they stand for families
    share: float | None  # of the variance in its own grid


def phase_one(run: Run) -> list[Parameter]:
    trials, parameters = run.trials("phase1").dropna(subset="score"), []
    for name, settings in run.measures().groupby("parameter", sort=False):
        why = list(map(_why_selected, settings["selected"], settings["selected_svd"]))
        settings = settings.drop(columns=["parameter", "selected_svd"]).assign(selected=why)
        settings.insert(0, "rank", range(1, len(settings) + 1))
        chart = _by_family(settings) if len(settings) > _MOST_SETTINGS_CHARTED else settings
        grid = balanced_part(trials[trials["group"] == name], run.parameters)
        is_fair = run.search == HEURISTIC and 2 * grid[name].nunique() > len(settings)
        share = variance_shares(grid, run.parameters, "score").get((str(name),)) if is_fair else None
        parameters.append(Parameter(str(name), settings, chart, share))
    return parameters


def _why_selected(main: str, svd: str) -> str:
    if main and main == svd:
        return f"{main}, both grids"
    return "; ".join(filter(None, [main, svd and f"SVD grid: {svd}"]))


def _by_family(settings: pd.DataFrame) -> pd.DataFrame:
    """The selected settings and the first of each leading family. Only a family's first row counts its `members`."""
    is_first = ~settings["family"].duplicated()
    members = settings.groupby("family")["rank"].transform("size").where(is_first, 0)
    return settings.assign(members=members)[(is_first & (is_first.cumsum() <= _CHARTED)) | (settings["selected"] != "")]


def best_settings(trials: pd.DataFrame, parameters: Sequence[str]) -> pd.DataFrame:
    """Each parameter's settings with the highest scores: the thesis's Table 6.1."""
    rows = []
    for name in parameters:
        own = trials[trials["group"] == name] if (trials["group"] == name).any() else trials
        scores = own.groupby(name, observed=True)["score"].agg(["max", "mean"]).dropna().round(12)
        best = scores.sort_values(["max", "mean"], ascending=False, kind="stable").head(_BEST_SETTINGS)
        rows += [(name, place, *row) for place, row in enumerate(best.itertuples(), 1) if len(scores) > 1]
    return pd.DataFrame(rows, columns=["parameter", "place", "setting", "best", "mean"])


def best_trials(run: Run) -> pd.DataFrame:
    """Phase two's leaders, and the best with and without SVD: the thesis's Table 5.1."""
    ranking = run.ranking().drop_duplicates(run.parameters).reset_index(drop=True)
    shown = ranking.index < _BEST_TRIALS
    if "DimRed" in ranking:
        shown |= ~ranking["DimRed"].astype(str).map(is_svd).duplicated()
    table = ranking.loc[shown, [*metrics_of(ranking), *run.parameters]].rename(columns=LETTERS)
    table.insert(0, "rank", table.index + 1)
    return table


def importance(run: Run) -> tuple[pd.DataFrame, int]:
    """The shares of variance in phase two, largest first, and the size of the full grid that they come from."""
    grid = balanced_part(run.trials("phase2").dropna(subset="score"), run.parameters)
    shares = variance_shares(grid, run.parameters, "score")
    rows = [(" × ".join(names), len(names), share) for names, share in shares.items()]
    table = pd.DataFrame(rows, columns=["term", "parameters", "share"])
    return table.sort_values("share", ascending=False, kind="stable"), len(grid)


def progress(runs: Sequence[Run]) -> pd.DataFrame:
    """Each improvement of each search on the phase-two set, and its last trial. Phase one counts as effort."""
    curves = []
    for run in runs:
        trials = run.trials()
        best = trials["score"].where(trials["phase"] == "phase2").cummax().ffill()
        curve = pd.DataFrame(
            {"search": run.label, "trials": trials.index + 1, "seconds": trials["seconds"], "best": best}
        )
        curves.append(curve[best.notna() & ((best != best.shift()) | (curve["trials"] == len(trials)))])
    return pd.concat(curves, ignore_index=True)


def failures(runs: Sequence[Run]) -> pd.DataFrame:
    """The commonest reasons that trials have no score."""
    reasons = pd.concat([run.trials()["reason"].astype(object) for run in runs])
    return reasons[reasons != ""].value_counts().head(5).rename_axis("reason").reset_index(name="trials")
