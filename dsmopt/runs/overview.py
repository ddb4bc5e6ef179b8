"""One study that is small enough for the dashboard, and stands for a whole run."""

import numpy as np
import pandas as pd

from dsmopt.store import grids
from dsmopt.store.grids import Block
from dsmopt.store.runs import Run
from dsmopt.store.store import BlockResults

BEST = 500
SAMPLE = 1000


def overview_name(run: Run) -> str:
    return f"{run.prefix}overview"


def write_overview(run: Run, ranking: pd.DataFrame) -> None:
    """The best of phase two and a uniform sample of the rest, in order of evaluation."""
    rest = np.arange(BEST, len(ranking))
    sample = np.random.RandomState(0).permutation(rest)[:SAMPLE]
    shown = pd.concat([ranking.head(BEST), ranking.iloc[sample]])
    # Optuna calls the first of the highest trials the best, so the winner goes before those that tie with it.
    shown["score"] = shown["score"].clip(upper=shown["score"].iloc[0])
    tied = shown.index[shown["score"] == shown["score"].iloc[0]]
    shown = shown.iloc[np.argsort([tied.min(), *shown.index[1:]], kind="stable")]
    configs = run.configs(shown)
    block = Block(overview_name(run), grids.used_choices(configs, run.parameters))
    now = pd.Timestamp.now("UTC").tz_localize(None)
    rows = shown.dropna(axis="columns", how="all").assign(started=now, finished=now)
    run.store.append([BlockResults(block, grids.cells_of(block.choices, configs), rows)], replace=True)
    contents = (
        f"Of phase two's {len(ranking):,} trials: the best {min(BEST, len(ranking))}, and {len(sample)} at random"
    )
    run.store.describe(
        block.name, {"contents": contents, "objective": run.objective, "sets": run.record.sets["phase2"]}
    )
