"""Bringing several models' vectors into one space, by the words that all of them know: the anchors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dsmopt.model.reduction import unit_rows

_WHITENING = 0.5  # 1 would give all directions the same spread
_VARIANCE_FLOOR = 0.05  # of the mean variance. It keeps directions that few words fill from being blown up
_NEAREST_ANCHORS, _NEARNESS_POWER = 5, 3


class Placement(NamedTuple):
    """An affine map between unit vectors."""

    centre: np.ndarray
    matrix: np.ndarray

    @classmethod
    def identity(cls, dimension: int) -> "Placement":
        return cls(np.zeros(dimension, np.float32), np.eye(dimension, dtype=np.float32))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """Return the mapped rows, of length 1. A zero row stays zero."""
        rows = unit_rows(np.asarray(vectors, np.float32))
        return unit_rows((rows - self.centre) @ self.matrix) * rows.any(axis=1, keepdims=True)

    def then(self, matrix: np.ndarray) -> "Placement":
        return Placement(self.centre, (self.matrix @ matrix).astype(np.float32))


def whitening(sample: np.ndarray) -> Placement:
    """Return the map that centres vectors like these and damps their strongest directions (Artetxe et al., 2018)."""
    rows = unit_rows(np.asarray(sample, np.float64))
    centre = rows.mean(axis=0)
    variances, axes = np.linalg.eigh((rows - centre).T @ (rows - centre))
    spreads = np.sqrt(variances + _VARIANCE_FLOOR * variances.mean() + np.finfo(np.float32).tiny)
    return Placement(centre.astype(np.float32), ((axes / spreads**_WHITENING) @ axes.T).astype(np.float32))


def aligned(
    anchors: Sequence[np.ndarray], starts: Sequence[Placement], shares: Sequence[float], dimension: int
) -> list[Placement]:
    """Return each model's start, followed by the rotation that best lays its anchors on those of the widest model.

    A rotation (Schönemann, 1966) keeps all of a model's own cosines. If the widest model has more than `dimension`
    coordinates, the main axes of the mixed anchors are kept.
    """
    started = [start(rows).astype(np.float64) for start, rows in zip(starts, anchors, strict=True)]
    frame = max(started, key=lambda rows: rows.shape[1])
    rotations = [np.eye(rows.shape[1]) if rows is frame else _rotation(rows, frame) for rows in started]
    if dimension < frame.shape[1]:
        mixed = sum(share * rows @ turn for share, rows, turn in zip(shares, started, rotations, strict=True))
        axes = np.linalg.eigh(np.transpose(mixed) @ mixed)[1][:, : -dimension - 1 : -1]
        rotations = [turn @ axes for turn in rotations]
    return [start.then(turn) for start, turn in zip(starts, rotations, strict=True)]


def _rotation(rows: np.ndarray, target: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd((rows - rows.mean(axis=0)).T @ target, full_matrices=False)
    return left @ right


class AnchorOffsets:
    """Estimates where the other models would put a word that one model has placed, from its nearest anchors.

    A rotation alone leaves the words of one model on an island: they are nearer to each other than to mixed words.
    """

    def __init__(self, anchors: np.ndarray, own: int) -> None:
        """`anchors` is an array [model, anchor, coordinate] in the common space, and `own` the placing model."""
        self._anchors, self._own = anchors, own
        self._agreement = np.einsum("mad,ad->m", anchors, anchors[own]) / anchors.shape[1]

    def estimates(self, placed: np.ndarray) -> np.ndarray:
        """Return an array [model, word, coordinate] of unit vectors."""
        cosines = placed @ self._anchors[self._own].T
        nearest = np.argpartition(cosines, -_NEAREST_ANCHORS, axis=1)[:, -_NEAREST_ANCHORS:]
        weights = np.maximum(np.take_along_axis(cosines, nearest, axis=1), 1e-3) ** _NEARNESS_POWER
        near = np.einsum("wn,mwnd->mwd", weights / weights.sum(axis=1, keepdims=True), self._anchors[:, nearest])
        offsets = near - self._agreement[:, None, None] * near[self._own]
        return np.stack([unit_rows(placed + offset) for offset in offsets])
