"""Analogies: how often the word nearest to b − a + c is the right one (Mikolov et al., 2013)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dsmopt.data.benchmarks.benchmark import ANALOGIES
from dsmopt.data.benchmarks.splits import shared_parts
from dsmopt.engine.engine import Engine
from dsmopt.model.config import Config
from dsmopt.runtime.jit import kernel
from dsmopt.scoring.intervals import DependentShares
from dsmopt.scoring.tasks.task import Review, Task, gap_on
from dsmopt.scoring.uncertainty import SharedWords

CANDIDATES = 30_000  # the commonest words; the set's own words compete too
_CANDIDATES_AT_ONCE = 2048
_NO_ANSWER = -4.0  # below any sum of three cosines
_TIED = 1e-5  # the rounding of single precision
_GAP_BY_PAIRS = 0.4  # between two good models, the least significant gap times the root of the distinct pairs


class AnalogyScores(DependentShares):
    """The share of analogies that each model gets right. Those with a pair in common are right or wrong together."""

    metrics = ("accuracy",)

    def __init__(self, right: np.ndarray, pairs: SharedWords) -> None:
        self._right, self._pairs, self.size = right.astype(float), pairs, right.shape[1]
        self.values, self.degrees_of_freedom = right.mean(axis=1, keepdims=True), pairs.degrees_of_freedom

    def variance(self, row: int, other: int | None, metric: str) -> float:
        own = self._right[row] - (0 if other is None else self._right[other])
        return float(self._pairs.standard_error(own / self.size)) ** 2


class Analogies(Task):
    """A model's answers are, for each analogy, the closeness of the right word and that of the best other."""

    kind = ANALOGIES
    metrics = AnalogyScores.metrics
    is_coarse = True
    uses_measure = False
    method = (
        f"For analogies, the answer is the nearest to b − a + c among the {CANDIDATES:,} commonest words and those of "
        "the set. The 95% confidence intervals and paired tests use standard errors clustered by pair "
        "(Aronow et al., 2015), since analogies share pairs."
    )

    @property
    def comparisons_by_item(self) -> list[int]:
        return [2] * len(self.benchmark)

    @cached_property
    def _pairs(self) -> list[list[str]]:
        return shared_parts(self.benchmark, {word: word.casefold() for word in self.benchmark.words})

    def answers(self, engine: Engine, configs: Sequence[Config]) -> np.ndarray:
        out, own = np.zeros((len(configs), len(self.benchmark), 2)), self.benchmark.words
        row_of = {word: row for row, word in enumerate(own)}
        rows = np.array([[row_of[word] for word in item] for item in self.benchmark.items], np.intp).reshape(-1, 4)
        for answers, config in zip(out, configs if len(own) else (), strict=False):
            if (key := (self.benchmark.fingerprint, config)) not in engine.texts.answers:
                lexicon, words = engine.texts.lexicon(config), [*own, *engine.words(config).ranked(CANDIDATES)]
                labels = lexicon.labels(words)
                identities = np.unique([label.casefold() for label in labels], return_inverse=True)[1]
                engine.texts.answers[key] = _closeness(lexicon.vectors(labels), identities, rows, len(own))
            answers[:] = engine.texts.answers[key]
        return out.reshape(len(configs), -1)

    def _right(self, answers: np.ndarray) -> np.ndarray:
        return answers[:, 0::2] > answers[:, 1::2] + _TIED

    def values(self, answers: np.ndarray) -> np.ndarray:
        return self._right(answers).sum(axis=1, keepdims=True) / max(1, len(self.benchmark))

    def scores(self, answers: np.ndarray) -> AnalogyScores:
        return AnalogyScores(self._right(answers), SharedWords(self._pairs))

    def smallest_gap(self) -> float:
        return gap_on(len({pair for both in self._pairs for pair in both}), _GAP_BY_PAIRS)

    def review(self, answers: np.ndarray) -> Review:
        titles, right = ("word", "is to", "as", "is to (the answer)"), self._right(answers[None])[0]
        columns = {title: np.array([item[at] for item in self.benchmark.items]) for at, title in enumerate(titles)}
        columns |= {"its closeness": answers[0::2], "that of the best other word": answers[1::2], "right": right}
        return Review(columns, badness=answers[1::2] - answers[0::2], is_mistake=~right)


def _closeness(vectors: np.ndarray, identities: np.ndarray, rows: np.ndarray, own: int) -> np.ndarray:
    """Return the answers for analogies whose words are `rows`, which lie among the `own` first vectors."""
    a, b, c, d = (vectors[column] for column in rows.T)
    excluded, best = identities[rows], np.full(len(rows), _NO_ANSWER, np.float32)
    for begin in range(0, len(vectors), _CANDIDATES_AT_ONCE):
        block = slice(begin, begin + _CANDIDATES_AT_ONCE)
        _raise_to_best_other(best, vectors[:own] @ vectors[block].T, identities[block], rows, excluded)
    is_known = np.count_nonzero(vectors[:own], axis=1)[rows].all(axis=1)
    # To a model of lemmas, `walked` is `walk`, and a word of the question is no answer.
    is_possible = is_known & (excluded[:, :3] != excluded[:, 3:]).all(axis=1)
    return np.column_stack([np.where(is_possible, np.einsum("ij,ij->i", b - a + c, d), _NO_ANSWER), best])


@kernel
def _raise_to_best_other(
    best: np.ndarray, cosines: np.ndarray, identities: np.ndarray, rows: np.ndarray, excluded: np.ndarray
) -> None:
    for item in range(len(rows)):
        a, b, c, highest = cosines[rows[item, 0]], cosines[rows[item, 1]], cosines[rows[item, 2]], best[item]
        for column in range(len(identities)):
            closeness = b[column] - a[column] + c[column]
            if closeness > highest and identities[column] not in excluded[item]:
                highest = closeness
        best[item] = highest
