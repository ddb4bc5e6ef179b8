"""Rated pairs: how well similarities correlate with ratings."""

import numpy as np
import scipy.sparse as sp

from dsmopt.data.benchmarks.benchmark import RATED, TEXT_PAIRS
from dsmopt.data.benchmarks.splits import repeats, shared_parts
from dsmopt.scoring.intervals import FEWEST_ITEMS, LEVEL, Difference, Interval, Scores, two_sided_p, williams
from dsmopt.scoring.metrics import correlations, mean_ranks
from dsmopt.scoring.names import CORRELATIONS
from dsmopt.scoring.tasks.task import Review, Task, TextTask
from dsmopt.scoring.uncertainty import SharedWords, influences

# Two good models of one corpus: their score, and the correlation between them.
_TYPICAL_SCORE, _TYPICAL_AGREEMENT = 0.6, 0.9


class RatedScores(Scores):
    """P, S and H of some configurations on rated pairs. Intervals and tests work on Fisher's z scale."""

    metrics = CORRELATIONS

    def __init__(self, similarities: np.ndarray, ratings: np.ndarray, pairs: SharedWords) -> None:
        self._similarities = similarities
        self._size = len(ratings)
        self.values = correlations(similarities, ratings)
        bound = 1 - 1 / (self._size + 1) ** 2  # keeps a perfect correlation finite
        bounded = self.values.clip(-bound, bound)
        self._z = np.arctanh(bounded)
        self._influences = influences(similarities, ratings) / (1 - bounded**2)[..., None]
        self._pairs = pairs

    def interval(self, row: int, metric: str, level: float = LEVEL) -> Interval:
        at = row, self.metrics.index(metric)
        value = float(self.values[at])
        if self._size < FEWEST_ITEMS:
            return Interval(value, -1.0, 1.0)
        margin = self._pairs.critical(level) * self._pairs.standard_error(self._influences[at])
        low, high = np.tanh([self._z[at] - margin, self._z[at] + margin]).tolist()
        return Interval(value, min(low, value), max(high, value))

    def difference(self, row: int, other: int, metric: str) -> Difference:
        first, second = (row, self.metrics.index(metric)), (other, self.metrics.index(metric))
        value = float(self.values[first] - self.values[second])
        if self._size < FEWEST_ITEMS:
            return Difference(value, -2.0, 2.0, 1.0)
        gap, middle = self._z[first] - self._z[second], (self._z[first] + self._z[second]) / 2
        # The floor keeps rounding noise between two forms of one model from counting as a difference.
        error = max(float(self._pairs.standard_error(self._influences[first] - self._influences[second])), 1e-9)
        ends = gap + self._pairs.critical(LEVEL) * error * np.array([-1, 1])
        low, high = (np.tanh(middle + ends / 2) - np.tanh(middle - ends / 2)).tolist()
        p = two_sided_p(gap / error, self._pairs.degrees_of_freedom)
        return Difference(value, min(low, value), max(high, value), p)

    def williams_p(self, row: int, other: int, metric: str) -> float | None:
        """Williams' test, which takes the pairs to be independent. It has no form for H."""
        if metric == "h":
            return None
        column = self.metrics.index(metric)
        between = correlations(self._similarities[[row]], self._similarities[other])[0, column]
        return williams(self.values[row, column], self.values[other, column], between, self._size)[1]


class RatedPairs(Task):
    kind = RATED
    metrics = CORRELATIONS
    order_metric = "spearman"
    method = (
        "For rated pairs, 95% confidence intervals and paired tests use standard errors clustered by word "
        "(Aronow et al., 2015), since pairs share words."
    )

    def values(self, similarities: np.ndarray) -> np.ndarray:
        return correlations(similarities, self.gold)

    def scores(self, similarities: np.ndarray) -> Scores:
        return RatedScores(similarities, self.gold, SharedWords(self.benchmark.items))

    def why_useless(self) -> str | None:
        if len(self.benchmark) < 3:
            return "a correlation needs three or more pairs"
        return "all its ratings are equal" if np.ptp(self.gold) == 0 else None

    def smallest_gap(self) -> float:
        pairs = len(repeats(self.benchmark))
        for gap in np.arange(1, 400) / 1000:
            if williams(_TYPICAL_SCORE + gap, _TYPICAL_SCORE, _TYPICAL_AGREEMENT, pairs)[1] < LEVEL:
                return float(gap)
        return 1.0

    def review(self, similarities: np.ndarray) -> Review:
        by_rating, by_model = mean_ranks(-np.vstack([self.gold, similarities]))
        columns = {
            **self.word_columns(),
            "rating": np.array(self.benchmark.ratings, dtype=float),
            "similarity": similarities,
            "rank by rating": by_rating.astype(int),
            "rank by model": by_model.astype(int),
        }
        badness = np.abs(by_rating - by_model)
        return Review(columns, badness, is_mistake=badness >= np.quantile(badness, 0.75))


class RatedTexts(TextTask, RatedPairs):
    kind = TEXT_PAIRS
    method = (
        "For rated pairs of texts, 95% confidence intervals and paired tests use standard errors clustered by text "
        "(Aronow et al., 2015), since pairs may share texts."
    )

    def answers_of(self, vectors: np.ndarray | sp.csr_array) -> np.ndarray:
        row = {text: at for at, text in enumerate(self.texts)}
        first, second = (vectors[[row[item[side]] for item in self.benchmark.items]] for side in range(2))
        # Single precision would order equal texts by their rounding errors.
        return np.nan_to_num((first * second).sum(axis=1, dtype=np.float64)).round(6)

    def scores(self, similarities: np.ndarray) -> Scores:
        return RatedScores(similarities, self.gold, SharedWords(shared_parts(self.benchmark, {})))

    def word_columns(self) -> dict[str, np.ndarray]:
        return {title.replace("word", "text"): column for title, column in super().word_columns().items()}
