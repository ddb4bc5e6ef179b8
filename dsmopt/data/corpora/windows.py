"""Counting neighbours, a band of rows at a time. Bands are independent, so nothing has to be merged."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dsmopt.data.corpora.corpus import BREAK
from dsmopt.data.corpora.summing import SummedRows, Summing
from dsmopt.data.counts.distances import BYTE_LIMIT, Distances
from dsmopt.runtime.intrinsics import lowest_bit, prefetch
from dsmopt.runtime.jit import compiled
from dsmopt.runtime.spilling import large_array

BAND_TOKENS = 1 << 23
_MOST_BANDS = 24  # each band scans the whole corpus, so their number must not grow with it
_BAND_CELLS = 4_000_000, 20_000_000  # a small band's memory serves the next; the larger size bounds it
_AHEAD = 16
_NO_DISTANCES = np.empty((0, 0), np.uint8), np.empty((0, 3), np.int64)


@dataclass(eq=False)
class Band:
    """The rows `start` to `start + len(frequency)` of one space."""

    space: str
    start: int
    frequency: np.ndarray


@dataclass(eq=False)
class WindowJob:
    """All that is needed to count any band. Positional features take a column for each word and offset."""

    tokens: np.ndarray
    rows_of_type: dict[str, np.ndarray]
    context_of_type: np.ndarray
    window: int
    positional: bool
    summing: Summing | None = None  # None keeps the distances apart

    def count(self, band: Band) -> Distances | SummedRows:
        bounds = np.concatenate([[0], np.cumsum(band.frequency)])
        rows = self.rows_of_type[band.space] - np.int32(band.start)
        positions = np.empty(bounds[-1], np.int64)
        in_band = np.pad((rows >= 0) & (rows < len(band.frequency)), (0, -len(rows) % 32))
        bits = np.packbits(in_band, bitorder="little").view("<u4")
        _find_positions(self.tokens, rows, bits, bounds[:-1].copy(), positions)

        columns = (int(self.context_of_type.max()) + 1) * (2 * self.window if self.positional else 1)
        most_cells = int(np.minimum(2 * self.window * band.frequency, columns).sum())
        # Pages of these arrays that are never written take no memory.
        indptr, indices = np.zeros(len(bounds), np.int64), np.empty(most_cells, np.int32)
        inputs = (self.tokens, positions, bounds, self.context_of_type, self.positional, indptr, indices)
        if self.summing:
            tallies, sums = np.zeros((columns, 1), np.int64), np.empty(most_cells, np.int64)
            _count_rows(*inputs, tallies, self.summing.increments, sums, *_NO_DISTANCES)
            return self.summing.rows(indptr, indices[: indptr[-1]], sums[: indptr[-1]], band.frequency)
        tallies, capped = np.zeros((columns, self.window), np.uint32), np.empty((self.window, most_cells), np.uint8)
        excess = np.empty((2 * self.window * len(positions) // BYTE_LIMIT + 1, 3), np.int64)
        excesses = _count_rows(*inputs, tallies, np.ones(self.window, np.int64), None, capped, excess)
        return Distances(indptr, indices[: indptr[-1]], capped[:, : indptr[-1]], excess[:excesses])


def bands(space: str, frequency: np.ndarray, cells: np.ndarray, workers: int) -> list[Band]:
    """Runs of rows with about equally many tokens, cut again where they are expected to have too many `cells`."""
    ends, cell_ends = np.cumsum(frequency), np.cumsum(cells)
    number = max(min(-(-int(ends[-1]) // BAND_TOKENS), _MOST_BANDS), 2 * workers - 1)
    by_tokens = np.searchsorted(ends, np.arange(1, number) * ends[-1] / number)
    most_cells = np.clip(cell_ends[-1] / _MOST_BANDS, *_BAND_CELLS)
    by_cells = np.searchsorted(cell_ends, np.arange(most_cells, cell_ends[-1], most_cells))
    bounds = np.unique([0, *by_tokens, *by_cells, len(frequency)])
    return [Band(space, int(start), frequency[start:end]) for start, end in pairwise(bounds)]


def stacked(parts: list[Distances]) -> Distances:
    """The bands of a space as one table. It empties `parts` as it goes, so that the cells are not held twice."""
    cells = sum(len(part.indices) for part in parts)
    indices, capped = large_array((cells,), np.int32), large_array((parts[0].max_window, cells), np.uint8)
    indptr, excess, start = [np.zeros(1, np.int64)], [], 0
    while parts:
        part = parts.pop(0)
        end = start + len(part.indices)
        indices[start:end], capped[:, start:end] = part.indices, part.capped
        indptr.append(part.indptr[1:] + start)
        excess.append(part.excess + np.array([0, start, 0]))
        start = end
    return Distances(np.concatenate(indptr), indices, capped, np.concatenate(excess))


@compiled()
def _find_positions(
    tokens: np.ndarray, rows: np.ndarray, in_band: np.ndarray, next_place: np.ndarray, positions: np.ndarray
) -> None:
    """Sort the positions of the band's tokens by row. `in_band` has a bit for each type, so that it stays in cache."""
    for start in range(0, len(tokens), 64):
        some, hits = tokens[start : start + 64], np.int64(0)
        for at in range(len(some)):  # no branch here, for it would be a guess
            kind = np.uint32(some[at])
            hits |= np.int64(in_band[kind >> np.uint32(5)] >> (kind & np.uint32(31)) & 1) << at
        while hits:
            at = lowest_bit(hits)
            hits &= hits - 1
            row = rows[np.uint32(some[at])]
            positions[next_place[row]] = start + at
            next_place[row] += 1


@compiled()
def _count_rows(
    tokens: np.ndarray,
    positions: np.ndarray,
    bounds: np.ndarray,
    context_of_type: np.ndarray,
    positional: bool,
    indptr: np.ndarray,
    indices: np.ndarray,
    tallies: np.ndarray,
    increments: np.ndarray,
    sums: np.ndarray | None,
    capped: np.ndarray,
    excess: np.ndarray,
) -> int:
    """Tally each row in a dense array. Two levels of bits mark the columns touched, and give them back in order.

    A neighbour adds its distance's increment. The tallies go to `sums`, or else by distance to `capped` and `excess`.
    """
    window, columns = len(increments), len(tallies)
    touched = np.zeros(columns // 64 + 1, np.int64)
    touched_groups = np.zeros(len(touched) // 64 + 1, np.int64)
    cells = excesses = 0
    for row in range(len(bounds) - 1):
        for place in range(bounds[row], bounds[row + 1]):
            if place + _AHEAD < len(positions):
                prefetch(tokens, positions[place + _AHEAD] - window)
                prefetch(tokens, positions[place + _AHEAD] + window)
            for side in range(2):
                for distance in range(window):
                    neighbour = tokens[np.uint64(positions[place] + (2 * side - 1) * (distance + 1))]
                    if neighbour == BREAK:
                        break
                    column = np.int64(context_of_type[np.uint32(neighbour)])
                    if column < 0:
                        continue
                    if positional:
                        column = column * 2 * window + (window + distance if side else window - 1 - distance)
                    tallies[column, distance if sums is None else 0] += increments[distance]
                    touched[column >> 6] |= 1 << (column & 63)
                    touched_groups[column >> 12] |= 1 << (column >> 6 & 63)

        for group in range(len(touched_groups)):
            while touched_groups[group]:
                block = 64 * group + lowest_bit(touched_groups[group])
                touched_groups[group] &= touched_groups[group] - 1
                bits, touched[block] = touched[block], 0
                while bits:
                    column = 64 * block + lowest_bit(bits)
                    bits &= bits - 1
                    indices[cells] = column
                    if sums is not None:
                        sums[cells], tallies[column, 0] = tallies[column, 0], 0
                    for distance in range(len(capped)):
                        tally, tallies[column, distance] = np.int64(tallies[column, distance]), 0
                        capped[distance, cells] = min(tally, BYTE_LIMIT)
                        if tally > BYTE_LIMIT:
                            excess[excesses] = distance, cells, tally - BYTE_LIMIT
                            excesses += 1
                    cells += 1
        indptr[row + 1] = cells
    return excesses
