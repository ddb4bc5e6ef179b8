"""Yes-or-no pairs and categories: how well similarities tell related pairs from the others."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
import scipy

from dsmopt.data.benchmarks.benchmark import CATEGORIES, YES_NO
from dsmopt.scoring.intervals import FEWEST_ITEMS, LEVEL, Difference, Interval, Scores, two_sided_p
from dsmopt.scoring.metrics import auc, mean_ranks
from dsmopt.scoring.tasks.task import Review, Task, gap_on
from dsmopt.scoring.uncertainty import SharedClasses, SharedWords, auc_influences

ENOUGH_WORDS, ENOUGH_CLASSES = 300, 15  # to pick a model by categories
_FEWEST_CLASSES = 4  # fewer are the frame of the set, not a draw from all classes
# Between two good models, the least significant gap in AUC times the root of the related pairs, or of the words.
_GAP_BY_PAIRS, _GAP_BY_WORDS = 0.25, 0.3


class AucScores(Scores):
    """The AUC of some models. Of several ways in which pairs may depend on each other, the most cautious counts."""

    metrics = ("auc",)

    def __init__(self, similarities: np.ndarray, related: np.ndarray, groupings: Sequence[SharedWords]) -> None:
        self.values = auc(similarities, related)[:, None]
        self._groupings, self._fewer = groupings, int(min(related.sum(), (~related).sum()))
        self._is_tiny = 2 * self._fewer < FEWEST_ITEMS
        if not self._is_tiny:
            self._influences = auc_influences(similarities, related)

    def interval(self, row: int, metric: str, level: float = LEVEL) -> Interval:
        value = float(self.values[row, 0])
        if self._is_tiny:
            return Interval(value, 0.0, 1.0)
        if value in (0, 1):  # no pair has any influence, so take the exact bound for so many successes in a row
            bound = (level / 2) ** (1 / self._fewer)
            return Interval(value, bound, 1.0) if value else Interval(value, 0.0, 1 - bound)
        margin = max(each.critical(level) * each.standard_error(self._influences[row]) for each in self._groupings)
        ends = scipy.special.logit(value) + margin / (value * (1 - value)) * np.array([-1, 1])
        low, high = scipy.special.expit(ends).tolist()
        return Interval(value, min(low, value), max(high, value))

    def difference(self, row: int, other: int, metric: str) -> Difference:
        value = float(self.values[row, 0] - self.values[other, 0])
        if self._is_tiny:
            return Difference(value, -1.0, 1.0, 1.0)
        influences = self._influences[row] - self._influences[other]
        # The floor is for two models that order every pair alike, or each pair the opposite way.
        errors = [(each, max(float(each.standard_error(influences)), 1e-9)) for each in self._groupings]
        margin = max(each.critical(LEVEL) * error for each, error in errors)
        p = max(two_sided_p(value / error, each.degrees_of_freedom) for each, error in errors)
        return Difference(value, max(value - margin, -1.0), min(value + margin, 1.0), p)


class YesOrNoPairs(Task):
    kind = YES_NO
    metrics = ("auc",)
    order_metric: ClassVar[str | None] = "auc"
    chance = 0.5
    method = (
        "For yes-or-no pairs, 95% confidence intervals and paired tests of the AUC use standard errors clustered by "
        "word (Aronow et al., 2015), since pairs share words."
    )

    @cached_property
    def related(self) -> np.ndarray:
        return np.array(self.benchmark.ratings) == (0 if self.benchmark.lower_is_similar else 1)

    def values(self, similarities: np.ndarray) -> np.ndarray:
        return auc(similarities, self.related)[:, None]

    def scores(self, similarities: np.ndarray) -> Scores:
        return AucScores(similarities, self.related, self._groupings())

    def _groupings(self) -> list[SharedWords]:
        return [SharedWords(self.benchmark.items)]

    def why_useless(self) -> str | None:
        return "it needs both related and unrelated pairs" if self.related.all() or not self.related.any() else None

    def smallest_gap(self) -> float:
        return gap_on(min(self.related.sum(), (~self.related).sum()), _GAP_BY_PAIRS)

    def review(self, similarities: np.ndarray) -> Review:
        rank = mean_ranks(-similarities[None])[0]
        # How far a pair lies on the wrong side of where the related pairs should end.
        badness = (rank - self.related.sum() - 0.5) * np.where(self.related, 1, -1)
        columns = {
            **self.word_columns(),
            "related": np.where(self.related, "yes", "no"),
            "similarity": similarities,
            "rank by model": rank.astype(int),
        }
        return Review(columns, badness, is_mistake=badness > 0)


class Categories(YesOrNoPairs):
    kind = CATEGORIES
    order_metric = None
    method = (
        "For categories, the AUC sets pairs of one class against other pairs. Its 95% confidence intervals and paired "
        "tests use standard errors clustered by word or by class (Aronow et al., 2015), whichever is more cautious."
    )

    def _groupings(self) -> list[SharedWords]:
        """A model that misses a whole class spoils all its pairs together."""
        by_word, classes = super()._groupings(), self.benchmark.classes
        if len(classes) < _FEWEST_CLASSES:
            return by_word
        class_of = {word: str(number) for number, words in enumerate(classes.values()) for word in words}
        pairs = [[class_of[word] for word in pair] for pair in self.benchmark.items]
        return [*by_word, SharedClasses(pairs, [len(words) for words in classes.values()])]

    def smallest_gap(self) -> float:
        return gap_on(len(self.benchmark.words), _GAP_BY_WORDS)

    def why_too_small(self) -> str | None:
        words, classes = len(self.benchmark.words), len(self.benchmark.classes)
        if words >= ENOUGH_WORDS and classes >= ENOUGH_CLASSES:
            return None
        return (
            f"{words:,} known words in {classes} classes may pick a poor model. "
            f"About {ENOUGH_WORDS} words in {ENOUGH_CLASSES} or more classes are enough; 100 words are not"
        )
