"""Counts summed over distances as they are made, and thinned where a corpus has more cells than memory should hold.

A thinned row keeps the cells that best show what is typical of its word. What the others held still counts towards
the totals, so the kept cells get the weights that they would have had.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from dsmopt.data.corpora.chunks import with_room
from dsmopt.runtime.jit import kernel

_GROWTH = 0.5  # a row's allowance of cells goes with its frequency to this power
_LEVELLING_FREQUENCY = 10_000  # up to here
_OCCURRENCE_BITS = 28


@dataclass(eq=False)
class SummedRows:
    """Some rows of a table, with the counts that thinning took from each row and each column."""

    matrix: sp.csr_array
    occurrences: np.ndarray  # without distance weights, and at most 65,535
    unlisted_by_word: np.ndarray
    unlisted_by_feature: np.ndarray
    is_seen: np.ndarray  # for each column, whether it had a cell before thinning

    def in_columns(self, is_kept: np.ndarray) -> "SummedRows":
        """Return the same rows with only these columns."""
        matrix, occurrences = self.matrix, self.occurrences
        if not (cells := is_kept[matrix.indices]).all():
            starts = np.searchsorted(np.flatnonzero(cells), matrix.indptr).astype(np.int32)
            matrix = sp.csr_array((matrix.data[cells], matrix.indices[cells], starts), shape=matrix.shape)
            occurrences = occurrences[cells]
        columns = (np.cumsum(is_kept, dtype=np.int32) - 1)[matrix.indices]
        matrix = sp.csr_array((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], int(is_kept.sum())))
        by_feature, is_seen = self.unlisted_by_feature[is_kept], self.is_seen[is_kept]
        return SummedRows(matrix, occurrences, self.unlisted_by_word, by_feature, is_seen)


@dataclass(eq=False)
class Summing:
    """`shares` has each column's share of all contexts. `allowance_scale` scales the rows' allowances of cells."""

    weights: np.ndarray
    shares: np.ndarray
    allowance_scale: float

    @property
    def increments(self) -> np.ndarray:
        """What a neighbour adds at each distance: its weight in the high bits, and one occurrence in the low ones."""
        return self.weights.astype(np.int64) << _OCCURRENCE_BITS | 1

    def rows(self, indptr: np.ndarray, indices: np.ndarray, sums: np.ndarray, frequency: np.ndarray) -> SummedRows:
        """Return the rows whose cells have these sums of increments."""
        counts = np.empty(len(sums), np.int32 if sums.max(initial=0) >> _OCCURRENCE_BITS < 2**31 else np.int64)
        plain, is_seen = np.empty(len(sums), np.uint16), np.zeros(len(self.shares), bool)
        _split_sums(sums, indices, counts, plain, is_seen)
        by_word, by_feature = np.zeros(len(frequency)), np.zeros(len(self.shares))
        if self.allowance_scale < np.inf:
            allowed = _allowances(frequency, self.allowance_scale).astype(np.int64)
            kept = _best_cells(indptr, indices, counts, self.shares, allowed, by_word, by_feature)
            indptr, indices, counts, plain = np.searchsorted(kept, indptr), indices[kept], counts[kept], plain[kept]
        matrix = sp.csr_array((counts, indices, indptr.astype(np.int32)), shape=(len(frequency), len(self.shares)))
        return SummedRows(matrix, plain, by_word, by_feature, is_seen)


def joined(parts: Iterable[SummedRows], expected: int) -> SummedRows:
    """Return the parts as one table of about `expected` cells. Each is copied as it comes, so that few are held."""
    arrays = [np.empty(expected, dtype) for dtype in (np.int32, np.int32, np.uint16)]  # unused room takes no memory
    starts, by_word, by_feature, is_seen, size = [np.zeros(1, np.int32)], [], 0, False, 0
    for part in parts:
        end = size + part.matrix.nnz
        for at, cells in enumerate([part.matrix.data, part.matrix.indices, part.occurrences]):
            arrays[at] = with_room(arrays[at].astype(np.result_type(arrays[at], cells), copy=False), end)
            arrays[at][size:end] = cells
        starts.append(part.matrix.indptr[1:] + size)
        by_word.append(part.unlisted_by_word)
        by_feature, is_seen, size = by_feature + part.unlisted_by_feature, is_seen | part.is_seen, end
    for array in arrays:
        array.resize(size, refcheck=False)  # in place, where SciPy would copy a slice
    counts, columns, occurrences = arrays
    unlisted = np.concatenate(by_word)
    matrix = sp.csr_array((counts, columns, np.concatenate(starts)), shape=(len(unlisted), len(part.is_seen)))
    return SummedRows(matrix, occurrences, unlisted, np.asarray(by_feature), np.asarray(is_seen))


def expected_cells(neighbours: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How many cells rows with so many neighbours would have by chance. Real words are choosier, and have fewer."""
    distinct, times = np.unique(shares, return_counts=True)
    sizes = np.geomspace(1, max(neighbours.max(), 2), 60)
    cells = [-np.expm1(-size * distinct) @ times for size in sizes]
    return np.interp(neighbours, sizes, cells, left=0)


def allowance_scale(frequency: np.ndarray, expected: np.ndarray, most_cells: float) -> float:
    """The largest under which the rows stay within `most_cells`; infinite if they do without thinning."""
    if expected.sum() <= most_cells:
        return np.inf
    low, high = 0.0, float(expected.max())
    for _ in range(30):
        middle = (low + high) / 2
        fits = np.minimum(expected, _allowances(frequency, middle)).sum() <= most_cells
        low, high = (middle, high) if fits else (low, middle)
    return low


def _allowances(frequency: np.ndarray, allowance_scale: float) -> np.ndarray:
    return np.maximum(1, allowance_scale * np.minimum(frequency, _LEVELLING_FREQUENCY) ** _GROWTH)


@kernel
def _split_sums(
    sums: np.ndarray, columns: np.ndarray, counts: np.ndarray, occurrences: np.ndarray, is_seen: np.ndarray
) -> None:
    for cell in range(len(sums)):
        is_seen[np.uint32(columns[cell])] = True
        counts[cell] = sums[cell] >> _OCCURRENCE_BITS
        occurrences[cell] = min(sums[cell] & (1 << _OCCURRENCE_BITS) - 1, 65_535)


@kernel
def _best_cells(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    shares: np.ndarray,
    allowed: np.ndarray,
    lost_by_word: np.ndarray,
    lost_by_feature: np.ndarray,
) -> np.ndarray:
    """The cells to keep: in each row those that exceed their expected count most surely. Ties go by column."""
    kept, size = np.empty(len(counts), np.int64), 0
    for row in range(len(allowed)):
        begin, end = starts[row], starts[row + 1]
        evidence, least = np.zeros(end - begin), -np.inf
        if end - begin > allowed[row]:
            own = counts[begin:end].astype(np.float64)
            evidence = np.sqrt(own) * np.log(own / (own.sum() * shares[columns[begin:end]]))
            least = np.partition(evidence, end - begin - allowed[row])[end - begin - allowed[row]]
        ties = allowed[row] - (evidence > least).sum()
        for cell in range(begin, end):
            if evidence[cell - begin] > least or (evidence[cell - begin] == least and ties > 0):
                ties -= evidence[cell - begin] == least
                kept[size] = cell
                size += 1
            else:
                lost_by_word[row] += counts[cell]
                lost_by_feature[columns[cell]] += counts[cell]
    return kept[:size]
