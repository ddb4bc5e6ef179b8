"""Confidence intervals and paired tests, for similarities from dsmopt or from any other tool."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.errors import DsmoptError
from dsmopt.scoring.intervals import LEVEL, Scores, mcnemar, williams
from dsmopt.scoring.tasks import task_of

__all__ = ["LEVEL", "holm", "mcnemar", "scores_of", "williams"]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def scores_of(similarities: ArrayLike, benchmark: Benchmark) -> Scores:
    """Scores, intervals and paired tests of some models on a benchmark of any kind.

    Parameters
    ----------
    similarities : array of shape (models, comparisons)
        A similarity for each pair, or for each choice of each question. For an analogy, those of the right word and
        of the best other. Labelled texts take what their task's `answers_of` makes of their vectors.
    benchmark : Benchmark
        The items, in the same order.

    Returns
    -------
    Scores
        It has `metrics`, `values`, `interval(row, metric)` and `difference(row, other, metric)`.
    """
    values, task = np.atleast_2d(np.asarray(similarities, dtype=np.float64)), task_of(benchmark)
    if values.ndim != 2 or values.shape[1] != task.comparisons or not task.comparisons:
        raise DsmoptError(f"{benchmark.name} needs {task.comparisons:,} similarities in each row, not {values.shape}.")
    if np.isnan(values).any():
        raise DsmoptError("The similarities hold a NaN. Leave out the items that a model does not know.")
    return task.scores(values)
