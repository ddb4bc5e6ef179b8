"""How many configurations a development set cannot tell from the winner."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dsmopt.engine.engine import Engine
from dsmopt.engine.planning import Workload, batches
from dsmopt.model.config import Config
from dsmopt.model.reduction import needs_basis
from dsmopt.scoring.intervals import LEVEL
from dsmopt.scoring.objective import Objective

_MOST_SIMILARITIES = 2_000_000  # in a sample
_SMALLEST_SAMPLE = 200
_SECONDS = 4.0  # of estimated work, for configurations with a fitted basis and again for the others
_REACH = 3  # in half-widths of the winner's interval; no paired test leaves a wider gap undecided


class Ties(NamedTuple):
    tied: int  # besides the winner
    is_exact: bool


def count_ties(engine: Engine, objective: Objective, ranked: Sequence[Config], scores: np.ndarray) -> Ties:
    """Of `ranked`, the winner and then the best first, those that the paired test finds no worse on any set.

    Where scoring all again would take long, a sample is tested. Each of the others is tied if its gap to the winner
    is less than the smallest significant gap of a tested configuration that ranks close to it.
    """
    sets = objective.sets
    size, gaps = Workload.of(engine.source, sets[0]), scores[0] - scores
    most = int(np.clip(_MOST_SIMILARITIES // (size.comparisons * len(sets)), 50, 2000))
    fitted = np.array([needs_basis(config.DimRed) for config in ranked])
    undecided = (gaps <= _REACH * _half_width(engine, objective, ranked[0])) & (np.arange(len(ranked)) > 0)
    tied, is_exact = 0, True
    for ranks in (np.flatnonzero(undecided & fitted), np.flatnonzero(undecided & ~fitted)):
        if len(ranks):
            tested = _affordable(ranks, ranked, size, most)
            verdicts, least_gaps = _test(engine, objective, ranked[0], [ranked[rank] for rank in tested])
            others = np.setdiff1d(ranks, tested)
            nearest = np.interp(others, tested, np.arange(len(tested))).round().astype(int)
            tied += verdicts.sum() + (gaps[others] <= least_gaps[nearest]).sum()
            is_exact &= not len(others)
    return Ties(int(tied), is_exact)


def _half_width(engine: Engine, objective: Objective, winner: Config) -> float:
    intervals = [
        task.scores(task.answers(engine, [winner])).interval(0, metric)
        for task, metric in zip(objective.tasks, objective.metrics, strict=True)
    ]
    return max(value - low for value, low, _ in intervals)


def _affordable(ranks: np.ndarray, ranked: Sequence[Config], size: Workload, most: int) -> np.ndarray:
    """Ranks spread over the whole range, thinned to fit the time. Estimates, not a clock, keep it repeatable."""
    while True:
        # Denser near the top, where most ties are.
        spread = np.unique((np.linspace(0, 1, most) ** 2 * (len(ranks) - 1)).astype(int))
        sample = ranks if len(ranks) <= most else ranks[spread]
        planned = batches([ranked[rank] for rank in sample], size, seconds=_SECONDS / 40)
        if sum(batch.seconds for batch in planned) <= _SECONDS or most < 2 * _SMALLEST_SAMPLE:
            break
        most //= 2
    # What is left may still need many SVDs, of which a few must stand for all.
    planned = [planned[at] for at in np.random.default_rng(0).permutation(len(planned))]
    taken = 1 + np.searchsorted(np.cumsum([batch.seconds for batch in planned]), _SECONDS)
    return np.sort(sample[np.concatenate([batch.indices for batch in planned[:taken]])])


def _test(
    engine: Engine, objective: Objective, winner: Config, others: Sequence[Config]
) -> tuple[np.ndarray, np.ndarray]:
    """For each of the others, whether it is tied, and the gap in score at which it would cease to be."""
    differences = []
    for task, metric in zip(objective.tasks, objective.metrics, strict=True):
        scores = task.scores(task.answers(engine, [winner, *others]))
        differences.append([scores.difference(0, at, metric) for at in range(1, len(others) + 1)])
    value, low, _, p = np.moveaxis(np.array(differences), 2, 0)
    return ~((value > 0) & (p < LEVEL / len(objective.sets))).any(axis=0), (value - low).mean(axis=0)
