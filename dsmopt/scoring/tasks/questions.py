"""Synonym questions: how often the right answer is the most similar choice."""

import numpy as np
import scipy

from dsmopt.data.benchmarks.benchmark import QUESTIONS
from dsmopt.scoring.intervals import LEVEL, Difference, Interval, Scores, mcnemar
from dsmopt.scoring.metrics import correct
from dsmopt.scoring.tasks.task import Review, Task, gap_on

_TYPICAL_DISAGREEMENT = 0.2  # the share of questions that just one of two good models gets right


class ShareScores(Scores):
    """The share of items that each model gets right, from an array [model, item] of truth values."""

    def __init__(self, right: np.ndarray, metric: str) -> None:
        self._right, self._size = right, right.shape[1]
        self.metrics, self.values = (metric,), right.mean(axis=1, keepdims=True)

    def interval(self, row: int, metric: str, level: float = LEVEL) -> Interval:
        right = scipy.stats.binomtest(int(self._right[row].sum()), self._size)
        ends = right.proportion_ci(1 - level, method="wilson")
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


class Questions(Task):
    kind = QUESTIONS
    metrics = ("accuracy",)
    is_coarse = True
    method = "For questions, we give 95% score intervals (Wilson, 1927) and exact paired tests (McNemar, 1947)."

    def values(self, similarities: np.ndarray) -> np.ndarray:
        return correct(similarities, self.benchmark).sum(axis=1, keepdims=True) / max(1, len(self.benchmark))

    def scores(self, similarities: np.ndarray) -> Scores:
        return ShareScores(correct(similarities, self.benchmark), "accuracy")

    def smallest_gap(self) -> float:
        """By McNemar's test, in its normal form."""
        return gap_on(len(self.benchmark), 1.96 * _TYPICAL_DISAGREEMENT**0.5)

    def review(self, similarities: np.ndarray) -> Review:
        items = self.benchmark.items
        choices = np.split(similarities, np.cumsum([len(item) - 1 for item in items])[:-1])
        of_answer, of_rival = np.array([(own[0], own[1:].max()) for own in choices]).T
        right = correct(similarities[None], self.benchmark)[0]
        rivals = [item[2 + own[1:].argmax()] for item, own in zip(items, choices, strict=True)]
        columns = {
            "word": np.array([item[0] for item in items]),
            "answer": np.array([item[1] for item in items]),
            "similarity": of_answer,
            "best other choice": np.array(rivals),
            "its similarity": of_rival,
            "right": right,
        }
        return Review(columns, badness=of_rival - of_answer, is_mistake=~right)
