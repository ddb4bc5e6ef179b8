"""What every task's statistics are made of: intervals, differences, and two classical tests."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import scipy  # scipy.stats is slow to load, and only questions need it

LEVEL = 0.05
FEWEST_ITEMS = 10  # below this a standard error says nothing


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


class Scores(ABC):
    """Some models' scores on one set: `values` has a row for each model and a column for each of `metrics`."""

    metrics: tuple[str, ...]
    values: np.ndarray

    @abstractmethod
    def interval(self, row: int, metric: str, level: float = LEVEL) -> Interval:
        """One model's score, with its confidence interval."""

    @abstractmethod
    def difference(self, row: int, other: int, metric: str) -> Difference:
        """The paired test of two models."""

    def williams_p(self, row: int, other: int, metric: str) -> float | None:
        """Williams' test, which only correlations have."""
        return None


class DependentShares(Scores):
    """Scores from 0 to 1 that are means over `size` items which depend on each other."""

    size: int
    degrees_of_freedom: float

    @abstractmethod
    def variance(self, row: int, other: int | None, metric: str) -> float:
        """Return the variance of one model's score, or of its lead over another's."""

    def interval(self, row: int, metric: str, level: float = LEVEL) -> Interval:
        """Return Wilson's interval, for as many independent items as would have this variance."""
        value = float(self.values[row, self.metrics.index(metric)])
        if self.size < FEWEST_ITEMS:
            return Interval(value, 0.0, 1.0)
        variance = self.variance(row, None, metric)
        items = value * (1 - value) / variance if variance > 1e-12 and 0 < value < 1 else self.degrees_of_freedom + 1
        spread = float(scipy.special.stdtrit(self.degrees_of_freedom, level / 2)) ** 2 / items
        margin = math.sqrt(spread * value * (1 - value) + spread**2 / 4)
        low, high = ((value + spread / 2 + side * margin) / (1 + spread) for side in (-1, 1))
        return Interval(value, max(0.0, min(low, value)), min(1.0, max(high, value)))

    def difference(self, row: int, other: int, metric: str) -> Difference:
        column = self.metrics.index(metric)
        value = float(self.values[row, column] - self.values[other, column])
        if self.size < FEWEST_ITEMS:
            return Difference(value, -1.0, 1.0, 1.0)
        # One more item that could go either way keeps a handful of changed items from passing for a difference.
        error = math.sqrt(self.variance(row, other, metric) + self.size**-2)
        margin = float(-scipy.special.stdtrit(self.degrees_of_freedom, LEVEL / 2)) * error
        p = two_sided_p(value / error, self.degrees_of_freedom)
        return Difference(value, max(value - margin, -1.0), min(value + margin, 1.0), p)


def two_sided_p(t: float, degrees_of_freedom: float) -> float:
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
    return float(t), two_sided_p(t, n - 3)


def mcnemar(only_first: int, only_second: int) -> float:
    """The two-sided p of McNemar's exact test, from the questions that just one of two models gets right."""
    return min(1.0, float(2 * scipy.stats.binom.cdf(min(only_first, only_second), only_first + only_second, 0.5)))
