"""Labelled texts: how often a text's nearest texts share its label."""

import math
import zlib
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from dsmopt.data.benchmarks.benchmark import LABELLED, text_key
from dsmopt.runtime.jit import kernel
from dsmopt.scoring.intervals import DependentShares
from dsmopt.scoring.tasks.task import Review, TextTask, gap_on

NEAREST = 5
POOL = 10_000  # distinct texts; a larger set is dealt into pools of at most so many, which keeps the time linear
_LISTED = 2 * NEAREST  # those after the nearest show what would take a neighbour's place
_CORRECTED = 0.75  # of the double count; with all of it taken off, small sets found 6 to 8% false differences
_ROWS_AT_ONCE = 1024
_GAP_BY_TEXTS = 0.4  # between two good models, the least significant gap in precision times the root of the texts


class NeighbourScores(DependentShares):
    """The mean over texts of the share of their neighbours with their label.

    A text adds to the score twice: by its own neighbours, and as a neighbour of others. The variance is the jackknife's
    over both roles, less what it counts twice for each link between two texts.
    """

    metrics = ("precision", "accuracy")

    def __init__(self, neighbours: np.ndarray, agreement: np.ndarray, wanted: np.ndarray) -> None:
        """`neighbours` and `agreement` are arrays [model, text, rank]. `wanted` says how many count for each text."""
        self._neighbours, self._agreement, self.size = neighbours, agreement, agreement.shape[1]
        self.degrees_of_freedom = self.size - 1
        self._wanted = {"precision": wanted, "accuracy": np.ones_like(wanted)}
        self._own = {metric: (agreement * self._shares(metric)).sum(axis=2) for metric in self.metrics}
        self.values = np.column_stack([own.sum(axis=1) / max(1, self.size) for own in self._own.values()])

    def variance(self, row: int, other: int | None, metric: str) -> float:
        own, links = self._own[metric][row], self._links(row, metric)
        if other is not None:
            own, links = own - self._own[metric][other], links - self._links(other, metric)
        jackknife = np.var(own + links.sum(axis=0)) * self.size
        counted_twice = (links + links.T).power(2).sum() / 2
        return float(max(jackknife - _CORRECTED * counted_twice, np.var(own) * self.size)) / (
            self.size * (self.size - 1)
        )

    def _shares(self, metric: str) -> np.ndarray:
        """Return, for each text and rank, that neighbour's share in the text's score."""
        wanted = self._wanted[metric][:, None]
        return (np.arange(_LISTED) < wanted) / wanted

    def _links(self, row: int, metric: str) -> sp.csr_array:
        """Return how much each text (a row) would lose if a neighbour (a column) gave way to one of the next."""
        agreement, shares = self._agreement[row], self._shares(metric)
        following = (shares == 0) & (np.arange(_LISTED) < self._wanted[metric][:, None] + NEAREST)
        losses = shares * (agreement - (agreement * following).sum(axis=1, keepdims=True) / NEAREST)
        texts = np.repeat(np.arange(self.size), _LISTED)
        return sp.csr_array((losses.ravel(), (texts, self._neighbours[row].ravel())), (self.size, self.size))


class LabelledTexts(TextTask):
    """A model's answers are the positions in `texts` of each text's ten nearest. Duplicates count as one text."""

    kind = LABELLED
    metrics = NeighbourScores.metrics
    items_stand_alone = False
    is_coarse = True
    method = (
        "For labelled texts, precision is the share of a text's five nearest texts, duplicates apart, that have its "
        "label. Its 95% confidence intervals and paired tests use a jackknife over texts, which are also each other's "
        "neighbours."
    )

    @cached_property
    def _distinct(self) -> tuple[list[str], np.ndarray]:
        """One text for each set of duplicates, and each item's position among those.

        Ties go to the earlier text, so the order must say nothing about labels, as a file's often does.
        """
        keys = [text_key(text) for text, _ in self.benchmark.items]
        text_of = {key: text for (text, _), key in sorted(zip(self.benchmark.items, keys, strict=True), reverse=True)}
        ordered = sorted(text_of, key=lambda key: (zlib.crc32(key.encode(errors="replace")), key))
        position = {key: at for at, key in enumerate(ordered)}
        return [text_of[key] for key in ordered], np.array([position[key] for key in keys], dtype=np.intp)

    @property
    def texts(self) -> list[str]:
        return self._distinct[0]

    @cached_property
    def _labels(self) -> sp.csr_array:
        """For each distinct text, the share of its copies that have each label."""
        positions = self._distinct[1]
        names, labels = np.unique([label for _, label in self.benchmark.items], return_inverse=True)
        shares = 1 / np.bincount(positions)[positions]
        return sp.csr_array((shares, (positions, labels)), (len(self.texts), len(names)))

    @cached_property
    def _pools(self) -> list[np.ndarray]:
        return np.array_split(np.arange(len(self.texts)), max(1, math.ceil(len(self.texts) / POOL)))

    @cached_property
    def _peers(self) -> np.ndarray:
        """For each text, how many others in its pool have its label."""
        pools = [self._labels[pool] for pool in self._pools]
        return np.concatenate([np.rint(labels @ labels.sum(axis=0) - 1) for labels in pools]).astype(int)

    @property
    def comparisons(self) -> int:
        return len(self.texts) * _LISTED

    def answers_of(self, vectors: np.ndarray | sp.csr_array) -> np.ndarray:
        nearest = np.zeros((len(self.texts), _LISTED))
        for pool in filter(len, self._pools):
            candidates = vectors[pool[0] : pool[-1] + 1]
            for begin in range(0, len(pool), _ROWS_AT_ONCE):
                cosines = candidates[begin : begin + _ROWS_AT_ONCE] @ candidates.T
                cosines = cosines.toarray() if sp.issparse(cosines) else cosines
                nearest[pool[begin : begin + _ROWS_AT_ONCE]] = pool[0] + _nearest(cosines.astype(np.float32), begin)
        return nearest.ravel()

    def values(self, answers: np.ndarray) -> np.ndarray:
        return self.scores(answers).values

    def scores(self, answers: np.ndarray) -> NeighbourScores:
        neighbours = answers.astype(np.intp).reshape(len(answers), len(self.texts), _LISTED)
        own = np.repeat(np.arange(len(self.texts)), _LISTED)
        labels = self._labels[own]
        agreement = [
            labels.multiply(self._labels[each.ravel()]).sum(axis=1) * (each.ravel() != own) for each in neighbours
        ]
        return NeighbourScores(neighbours, np.reshape(agreement, neighbours.shape), self._peers.clip(1, NEAREST))

    def why_useless(self) -> str | None:
        if self._labels.shape[1] < 2:
            return "it needs two or more labels"
        return None if self._peers.max() > 0 else "no two different texts share a label"

    def smallest_gap(self) -> float:
        return gap_on(len(self.texts), _GAP_BY_TEXTS)

    def why_too_small(self) -> str | None:
        if 10 * (alone := int((self._peers < 1).sum())) > len(self.texts):
            return f"{alone:,} of {len(self.texts):,} texts are alone with their label, so no model can place them"
        return None

    def review(self, answers: np.ndarray) -> Review:
        positions = self._distinct[1]
        texts, labels = (np.array([item[at] for item in self.benchmark.items], dtype=object) for at in range(2))
        item_at = np.zeros(len(self.texts), np.intp)
        item_at[positions] = np.arange(len(positions))
        nearest = item_at[answers.astype(np.intp).reshape(-1, _LISTED)[positions, :NEAREST]]
        agreeing = (labels[nearest] == labels[:, None]).sum(axis=1)
        columns = {
            "text": texts,
            "label": labels,
            "nearest text": texts[nearest[:, 0]],
            "its label": labels[nearest[:, 0]],
            f"of {NEAREST} nearest, with the label": agreeing,
        }
        is_wrong = labels[nearest[:, 0]] != labels
        return Review(columns, badness=is_wrong - agreeing / (NEAREST + 1), is_mistake=is_wrong)


@kernel
def _nearest(cosines: np.ndarray, first_row: int) -> np.ndarray:
    """Return the columns of each row's highest values, without its own. Where too few are left, its own fills up."""
    out = np.empty((len(cosines), _LISTED), np.int64)
    for row in range(len(cosines)):
        best, columns = np.full(_LISTED, -np.inf), out[row]
        columns[:] = first_row + row
        for column in range(cosines.shape[1]):
            if cosines[row, column] > best[-1] and column != first_row + row:
                rank = _LISTED - 1
                while rank and cosines[row, column] > best[rank - 1]:
                    best[rank], columns[rank] = best[rank - 1], columns[rank - 1]
                    rank -= 1
                best[rank], columns[rank] = cosines[row, column], column
    return out
