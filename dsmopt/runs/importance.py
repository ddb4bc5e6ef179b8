"""How much of the variance in score each parameter, and each pair of parameters, explains.

On a full grid the analysis of variance is exact and its parts add up. Optuna's importance is not used: it favours
parameters with many settings.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from dsmopt.search.searches import stored_search
from dsmopt.store.runs import Run


def balanced_part(trials: pd.DataFrame, parameters: Sequence[str]) -> pd.DataFrame:
    """Trials that form a full grid, found by dropping the settings with the most holes until none is left."""
    trials = trials.drop_duplicates(list(parameters))
    codes = np.array([pd.factorize(trials[name])[0] for name in parameters])
    kept = np.arange(len(trials))
    while len(kept):
        tallies = [np.bincount(column[kept]) for column in codes]
        sizes = [int(np.count_nonzero(tally)) for tally in tallies]
        if len(kept) == math.prod(sizes):
            break
        rarest = [tally[tally > 0].min() for tally in tallies]
        worst = min((at for at, size in enumerate(sizes) if size > 1), key=lambda at: rarest[at] * sizes[at])
        settings = np.flatnonzero(tallies[worst] == rarest[worst])
        kept = kept[~np.isin(codes[worst, kept], settings[: sizes[worst] - 1])]
    return trials.iloc[kept]


def variance_shares(grid: pd.DataFrame, parameters: Sequence[str], score: str) -> dict[tuple[str, ...], float]:
    """The share of each parameter that varies in a full grid, and of each pair beyond its two parameters' own."""
    varied = [name for name in parameters if grid[name].nunique() > 1]
    if not varied or grid[score].var() < 1e-20:
        return {}
    codes = tuple(pd.factorize(grid[name])[0] for name in varied)
    cube = np.empty([column.max() + 1 for column in codes])
    cube[codes] = grid[score]

    def explained(*axes: int) -> float:
        return float(cube.mean(axis=tuple(set(range(cube.ndim)) - set(axes))).var() / cube.var())

    alone = [explained(axis) for axis in range(cube.ndim)]
    shares: dict[tuple[str, ...], float] = {(name,): share for name, share in zip(varied, alone, strict=True)}
    for first, second in combinations(range(cube.ndim), 2):
        shares[varied[first], varied[second]] = max(0.0, explained(first, second) - alone[first] - alone[second])
    return shares


def phase_two_grid(run: Run) -> pd.DataFrame:
    """The full grid within phase two. It is empty for searches that choose their trials by earlier scores."""
    trials = run.trials("phase2").dropna(subset="score")
    return balanced_part(trials if stored_search(run.search).balanced else trials.head(0), run.parameters)
