"""Ranks within a row, and keeping a row's largest cells."""

from itertools import pairwise

import numpy as np

from dsmopt.model.sparse.filled import FilledLayout, expand_largest
from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.jit import kernel, summing_kernel


def ranks(rows: Rows, *, with_zeros: bool = False, break_ties: bool = False) -> np.ndarray:
    """Each cell's place in its row, largest first. Equal values share their mean place, or go in column order."""
    layout, values = rows.layout, rows.values
    assert layout.multiplicity is None or not break_ties
    order = np.empty(len(values), np.int64)
    for begin, end in pairwise(layout.starts.tolist()):  # NumPy's vectorised sort is several times Numba's
        order[begin:end] = values[begin:end].argsort()
    return _places(layout.starts, values, layout.multiplicity, order, with_zeros, break_ties)


def keep_largest(rows: Rows, sizes: np.ndarray) -> Rows:
    """Keep each row's `sizes` largest non-zero cells, by signed value. Among equals the first column wins."""
    layout, present = rows.layout, rows.totals.size
    if (present <= sizes).all():
        return rows
    thresholds, ties = _thresholds(layout.starts, rows.values, layout.multiplicity, sizes, present)
    if isinstance(layout, FilledLayout):
        return expand_largest(rows, thresholds, ties, int(np.minimum(sizes, present).sum()))
    return rows.with_values(_cut(layout.starts, rows.values, thresholds, ties))


@kernel
def _places(
    starts: np.ndarray,
    values: np.ndarray,
    multiplicity: np.ndarray | None,
    order: np.ndarray,
    with_zeros: bool,
    break_ties: bool,
) -> np.ndarray:
    out = np.zeros(len(values))
    for row in range(len(starts) - 1):
        begin, end = starts[row], starts[row + 1]
        row_values, row_order, places = values[begin:end], order[begin:end], out[begin:end]
        above, last = 0.0, end - begin - 1
        while last >= 0:
            value, first, tied = row_values[row_order[last]], last + 1, 0.0
            while first > 0 and row_values[row_order[first - 1]] == value:
                first -= 1
                tied += 1.0 if multiplicity is None else multiplicity[begin + row_order[first]]
            if value != 0 or with_zeros:
                for i in range(first, last + 1):
                    places[row_order[i]] = above + (1.0 if break_ties else (tied + 1) / 2)
                above += tied
            last = first - 1
        if break_ties:
            taken = np.zeros(end - begin + 1)
            for i in range(end - begin):
                first_place = int(places[i])
                places[i] += taken[first_place]
                taken[first_place] += first_place > 0
    return out


@summing_kernel
def _tally(values: np.ndarray, times: np.ndarray | None, size: np.int64, pivot: float) -> tuple[float, float]:
    above = equal = 0.0
    for i in range(size):
        weight = 1.0 if times is None else times[i]
        above += weight if values[i] > pivot else 0.0
        equal += weight if values[i] == pivot else 0.0
    return above, equal


@kernel
def _thresholds(
    starts: np.ndarray, values: np.ndarray, multiplicity: np.ndarray | None, sizes: np.ndarray, present: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's smallest kept value, and how many features with that value are kept: a quickselect."""
    thresholds, ties = np.full(len(sizes), -np.inf), np.zeros(len(sizes))
    room = 1
    for row in range(len(sizes)):
        room = max(room, starts[row + 1] - starts[row] + 1)
    pool, times = np.empty(room), np.empty(room)
    for row in range(len(sizes)):
        wanted = sizes[row]
        if wanted >= present[row]:
            continue
        size, pivot = np.uint64(0), np.inf
        cells = range(np.uint64(starts[row]), np.uint64(starts[row + 1]))
        if multiplicity is None:
            for cell in cells:
                pool[size] = values[cell]
                size += np.uint64(values[cell] != 0)
        else:
            floor = -np.inf  # a cell that fills all places by itself rules out the smaller ones
            for cell in cells:
                if multiplicity[cell] >= wanted and values[cell] != 0:
                    floor = max(floor, values[cell])
            for cell in cells:
                if values[cell] >= floor:
                    pool[size], times[size] = values[cell], multiplicity[cell]
                    size += np.uint64(values[cell] != 0)
        while wanted > 0:
            length = np.int64(size)
            a, b, c = pool[length // 7], pool[length // 2], pool[length * 6 // 7]
            pivot = max(min(a, b), min(max(a, b), c))
            if multiplicity is None:
                above, equal = _tally(pool, None, length, pivot)
            else:
                above, equal = _tally(pool, times, length, pivot)
            if above < wanted <= above + equal:
                wanted -= above
                break
            side = 1.0 if wanted <= above else -1.0
            if side < 0:
                wanted -= above + equal
            size = np.uint64(0)
            for i in range(length):
                pool[size] = value = pool[i]
                if multiplicity is not None:
                    times[size] = times[i]
                size += np.uint64(side * value > side * pivot)
        thresholds[row], ties[row] = pivot, wanted
    return thresholds, ties


@kernel
def _cut(starts: np.ndarray, values: np.ndarray, thresholds: np.ndarray, ties: np.ndarray) -> np.ndarray:
    out = np.empty_like(values)
    for row in range(len(thresholds)):
        threshold, surplus = thresholds[row], 0
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            out[cell] = values[cell] if values[cell] >= threshold else 0.0
            surplus += values[cell] == threshold
        surplus -= int(ties[row])
        last = starts[row + 1] - 1
        while surplus > 0:
            if values[last] == threshold:
                out[last] = 0.0
                surplus -= 1
            last -= 1
    return out
