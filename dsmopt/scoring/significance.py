"""Confidence intervals for scores, and paired tests of their differences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # scipy.stats is slow to load, and only questions need it

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.scoring.metrics import correct, correlations
from dsmopt.scoring.names import CORRELATIONS
from dsmopt.scoring.uncertainty import SharedWords, influences

LEVEL = 0.05
FEWEST_PAIRS = 10  # below this a standard error says nothing, so intervals span the whole scale


class Interval(NamedTuple):
    """A value with its 95% confidence interval."""

    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """One score less another, its 95% confidence interval, and the two-sided p-value of the paired test."""

    value: float
    low: float
    high: float
    p: float


def _two_sided_p(t: float, degrees_of_freedom: float) -> float:
    return float(2 * scipy.special.stdtr(degrees_of_freedom, -abs(t)))


def williams(r1: float, r2: float, r12: float, n: int) -> tuple[float, float]:
    """Williams' t and its two-sided p, for two correlations with one list of n independent ratings.

    >>> [round(value, 6) for value in williams(0.80, 0.78, 0.90, 1000)]
    [2.412186, 0.016037]
    """
    if n <= 3 or abs(r1 - r2) < 1e-12:
        return 0.0, 1.0
    determinant = max(0.0, 1 - r1**2 - r2**2 - r12**2 + 2 * r1 * r2 * r12)
    spread = 2 * determinant * (n - 1) / (n - 3) + ((r1 + r2) / 2) ** 2 * (1 - r12) ** 3
    t = (r1 - r2) * np.sqrt((n - 1) * max(1 + r12, 0) / max(spread, 1e-300))
    return float(t), _two_sided_p(t, n - 3)


def mcnemar(only_first: int, only_second: int) -> float:
    """The two-sided p of McNemar's exact test, from the questions that just one of two models gets right."""
    return min(1.0, float(2 * scipy.stats.binom.cdf(min(only_first, only_second), only_first + only_second, 0.5)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


class RatedScores:
    """P, S and H of some configurations on rated pairs. Intervals and tests work on Fisher's z scale."""

    metrics = CORRELATIONS
    test = "word-clustered"

    def __init__(self, similarities: np.ndarray, benchmark: Benchmark) -> None:
        self._similarities = similarities
        self._size = len(benchmark)
        ratings = np.array(benchmark.ratings, dtype=float)
        self.values = correlations(similarities, ratings)
        bound = 1 - 1 / (self._size + 1) ** 2  # keeps a perfect correlation finite
        bounded = self.values.clip(-bound, bound)
        self._z = np.arctanh(bounded)
        self._influences = influences(similarities, ratings) / (1 - bounded**2)[..., None]
        self._pairs = SharedWords(benchmark.items)
        self._critical = -scipy.special.stdtrit(self._pairs.degrees_of_freedom, LEVEL / 2)

    def interval(self, row: int, metric: str) -> Interval:
        at = row, self.metrics.index(metric)
        value = float(self.values[at])
        if self._size < FEWEST_PAIRS:
            return Interval(value, -1.0, 1.0)
        margin = self._critical * self._pairs.standard_error(self._influences[at])
        low, high = np.tanh([self._z[at] - margin, self._z[at] + margin]).tolist()
        return Interval(value, min(low, value), max(high, value))

    def difference(self, row: int, other: int, metric: str) -> Difference:
        first, second = (row, self.metrics.index(metric)), (other, self.metrics.index(metric))
        value = float(self.values[first] - self.values[second])
        if self._size < FEWEST_PAIRS:
            return Difference(value, -2.0, 2.0, 1.0)
        gap, middle = self._z[first] - self._z[second], (self._z[first] + self._z[second]) / 2
        # The floor keeps rounding noise between two forms of one model from counting as a difference.
        error = max(self._pairs.standard_error(self._influences[first] - self._influences[second]), 1e-9)
        ends = gap + self._critical * error * np.array([-1, 1])
        low, high = (np.tanh(middle + ends / 2) - np.tanh(middle - ends / 2)).tolist()
        p = _two_sided_p(gap / error, self._pairs.degrees_of_freedom)
        return Difference(value, min(low, value), max(high, value), p)

    def williams_p(self, row: int, other: int, metric: str) -> float | None:
        """Williams' test, which takes the pairs to be independent. It has no form for H."""
        if metric == "h":
            return None
        column = self.metrics.index(metric)
        between = correlations(self._similarities[[row]], self._similarities[other])[0, column]
        return williams(self.values[row, column], self.values[other, column], between, self._size)[1]


class QuestionScores:
    """The accuracy of some configurations on synonym questions."""

    metrics = ("accuracy",)
    test = "McNemar"

    def __init__(self, similarities: np.ndarray, benchmark: Benchmark) -> None:
        self._right = correct(similarities, benchmark)
        self._size = len(benchmark)
        self.values = self._right.mean(axis=1, keepdims=True)

    def interval(self, row: int, metric: str) -> Interval:
        right = scipy.stats.binomtest(int(self._right[row].sum()), self._size)
        ends = right.proportion_ci(1 - LEVEL, method="wilson")
        return Interval(float(self.values[row, 0]), float(ends.low), float(ends.high))

    def difference(self, row: int, other: int, metric: str) -> Difference:
        wins = int((self._right[row] & ~self._right[other]).sum())
        losses = int((self._right[other] & ~self._right[row]).sum())
        # Wald's interval after adding half a question to each cell of the 2 × 2 table, which mends it on small sets.
        size, value = self._size + 2, (wins - losses) / self._size
        margin = scipy.stats.norm.isf(LEVEL / 2) * np.sqrt(wins + losses + 1 - (wins - losses) ** 2 / size) / size
        low, high = np.clip((wins - losses) / size + margin * np.array([-1, 1]), -1, 1).tolist()
        p = mcnemar(wins, losses)
        inside = [low, high, value, *([0.0] if p >= LEVEL else [])]  # it must claim no more than the exact test
        return Difference(value, min(inside), max(inside), p)

    def williams_p(self, row: int, other: int, metric: str) -> None:
        return None


def scores_of(similarities: np.ndarray, benchmark: Benchmark) -> RatedScores | QuestionScores:
    """Scores, intervals and tests from similarities [configuration, comparison] on a benchmark of either kind."""
    return (QuestionScores if benchmark.is_questions else RatedScores)(similarities, benchmark)
