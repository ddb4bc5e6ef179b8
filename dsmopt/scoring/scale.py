"""Putting a model's similarities on the ratings' scale, without changing their order."""

from collections.abc import Sequence

import numpy as np
import scipy  # its parts load on first use, and most commands need none

from dsmopt.data.benchmarks.benchmark import RATED, Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.model.config import Config
from dsmopt.model.rating_scale import Scale
from dsmopt.scoring.known import counted_items
from dsmopt.scoring.tasks import task_of

_MOST_KNOTS = 24
_SLIGHT = 1e-3  # of the ratings' range: the rise that keeps the order where the ratings show none


def scale_of(engine: Engine, config: Config, development: Sequence[Benchmark]) -> Scale | None:
    """The map for one model, fitted on the known pairs of these sets. None if no set has ratings to fit.

    The scale is the first set's, turned round if lower is similar there. Other sets are stretched to its range.
    """
    similarities, shares, ranges = [], [], []
    for whole in development:
        if whole.kind == RATED and not (task := task_of(counted_items(whole, [engine]))).why_useless():
            gold = task_of(whole).gold
            similarities.append(task.answers(engine, [config])[0])
            shares.append((task.gold - gold.min()) / np.ptp(gold))
            ranges.append((min(whole.ratings or ()), np.ptp(gold)))
    if not ranges:
        return None
    lowest, width = ranges[0]
    return fit_scale(np.concatenate(similarities), lowest + width * np.concatenate(shares))


def fit_scale(similarities: np.ndarray, ratings: np.ndarray) -> Scale:
    """Isotonic regression on groups of neighbouring similarities, whose means become the knots. Ratings must vary."""
    groups = int(np.clip(np.sqrt(len(ratings) / 2), 2, _MOST_KNOTS))
    edges = np.quantile(similarities, np.arange(1, groups) / groups)
    group = np.unique(np.searchsorted(edges, similarities), return_inverse=True)[1]
    sizes = np.bincount(group)
    pooled = scipy.optimize.isotonic_regression(np.bincount(group, ratings) / sizes, weights=sizes).x
    knot = np.unique(pooled, return_inverse=True)[1][group]
    x, y = (np.bincount(knot, values) / np.bincount(knot) for values in (similarities, ratings))
    lowest, highest = float(ratings.min()), float(ratings.max())
    if len(x) < 2 or not (np.diff(x) > 0).all():
        x, y = similarities.mean() + (similarities.std() or 1) * np.array([-1, 1]), np.full(2, ratings.mean())
    # A slight even rise parts knots of equal height, and leaves room at both ends.
    y = (1 - _SLIGHT) * y + _SLIGHT * np.linspace(lowest, highest, len(y) + 2)[1:-1]
    return Scale(tuple(x.tolist()), tuple(y.tolist()), lowest, highest)
