"""SVD of some basis words' rows, through their Gram matrix, and folding any word into it.

The right singular vectors have a row per feature, so they are only ever formed one feature at a time.
"""

from typing import NamedTuple

import numpy as np

from dsmopt.model.svd.eigen import leading_eigenvectors
from dsmopt.model.svd.gram import gram_matrix
from dsmopt.model.svd.lanes import LANES, add_weighted_rows, zero_lanes
from dsmopt.model.svd.stack import Stack, arrays_of
from dsmopt.runtime.jit import polynomial_kernel

_NOISE = 1e-11  # rows have length 1, so a smaller coordinate is a rounded 0, which a later norm would blow up


class Factors(NamedTuple):
    """The leading left singular vectors, signed, and their singular values. Those past the rank are left out."""

    left: np.ndarray
    singular: np.ndarray

    def first(self, count: int) -> "Factors":
        return Factors(self.left[:, :count], self.singular[:count])


def factorise(basis: Stack, needed: int, most: int) -> Factors:
    """From `needed` to `most` factors. Each is the same however many are needed."""
    size = basis.sparse.shape[0]
    if not size:
        return Factors(np.zeros((0, 0)), np.zeros(0))
    squares, left = leading_eigenvectors(gram_matrix(basis), needed, most)
    real = squares > squares[0] * max(size, 100) * np.finfo(float).eps
    return Factors(np.ascontiguousarray(left[:, real]), np.sqrt(squares[real]))


def fold_in(basis: Stack, factors: Factors, words: Stack, *, find_signs: bool = False) -> np.ndarray:
    """The words' coordinates. `find_signs` first turns each factor so that its largest feature entry is positive."""
    out = np.empty((words.sparse.shape[0], len(factors.singular)))
    class_of = np.zeros(basis.sparse.shape[1], np.int32)
    if basis.background is not None:
        class_of = basis.background.classes.class_of
    every_feature = find_signs or words.background is not None
    basis_arrays, word_arrays = arrays_of(basis.sparse), arrays_of(words.sparse)
    for begin in range(0, out.shape[1], LANES):
        lanes, used = slice(begin, begin + LANES), min(LANES, out.shape[1] - begin)
        left, coordinates = zero_lanes(len(factors.left)), zero_lanes(len(out))
        left[:, :used] = factors.left[:, lanes] / factors.singular[lanes]
        offsets = np.zeros((1, LANES)) if basis.background is None else basis.background.by_class(left)
        class_sums, peaks = _fold(*basis_arrays, left, class_of, offsets, *word_arrays, coordinates, every_feature)
        if words.background is not None:
            words.background.add_by_row(class_sums, coordinates)
        if find_signs:
            factors.left[:, lanes] *= np.sign(peaks[:used])
            coordinates *= np.sign(peaks)
        out[:, lanes] = np.where(abs(coordinates) > _NOISE, coordinates, 0)[:, :used]
    return out


@polynomial_kernel
def _fold(
    basis_starts: np.ndarray,
    basis_rows: np.ndarray,
    basis_values: np.ndarray,
    left: np.ndarray,
    class_of: np.ndarray,
    offsets: np.ndarray,
    word_starts: np.ndarray,
    word_rows: np.ndarray,
    word_values: np.ndarray,
    coordinates: np.ndarray,
    every_feature: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Add the words' own cells to `coordinates`. Gives the right vectors' sums by class, and their largest entries."""
    class_sums, peaks, right = np.zeros_like(offsets), np.zeros(LANES), np.empty(LANES)
    for feature in range(len(class_of)):
        if class_of[feature] < 0 or not (every_feature or word_starts[feature] < word_starts[feature + 1]):
            continue
        group = np.uint32(class_of[feature])
        for k in range(LANES):
            right[k] = offsets[group, k]
        add_weighted_rows(right, left, basis_rows, basis_values, basis_starts[feature], basis_starts[feature + 1])
        for k in range(LANES):
            class_sums[group, k] += right[k]
            peaks[k] = right[k] if abs(right[k]) > abs(peaks[k]) * (1 + 1e-9) else peaks[k]  # the first, if tied
        for cell in range(np.uint64(word_starts[feature]), np.uint64(word_starts[feature + 1])):
            word, value = np.uint32(word_rows[cell]), word_values[cell]
            for k in range(LANES):
                coordinates[word, k] += value * right[k]
    return class_sums, peaks
