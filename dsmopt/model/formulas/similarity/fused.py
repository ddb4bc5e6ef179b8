"""The sums that the commonest measures need, all from one pass over the cells and one over the pairs."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from dsmopt.model.formulas.expression import Node
from dsmopt.model.formulas.similarity.language import LANGUAGE
from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.jit import kernel, summing_kernel

_BUFFER = 512


class FusedSums:
    """Sums of one set of rows. Zeros among the cells do no harm here."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    @cached_property
    def pair_sums(self) -> np.ndarray:
        """Σ u·v; the overlap, Σ min(|u|, |v|) where the signs agree; and Σ u·v/(|u| + |v|)."""
        return _pair_sums(*self.rows.layout.shared, self.rows.values)

    def both(self, per_row: np.ndarray) -> np.ndarray:
        frame = self.rows.layout.frame
        return per_row[frame.first] + per_row[frame.second]

    def mean(self) -> np.ndarray:
        rows, totals = self.rows, self.rows.totals
        means = (totals.positive + totals.negative) / rows.layout.frame.dimension
        _mend_constant_rows(rows.layout.starts, rows.values, totals.size == rows.layout.frame.dimension, means)
        return means


_parse = LANGUAGE.parse
MANHATTAN = _parse("union(delta)")

OF_WORD: dict[Node, Callable[[FusedSums], np.ndarray]] = {
    _parse("S(u)"): lambda sums: sums.rows.totals.positive + sums.rows.totals.negative,
    _parse("A(u)"): lambda sums: sums.rows.totals.absolute,
    _parse("Q(u)"): lambda sums: sums.rows.totals.squares,
    _parse("size(u)"): lambda sums: sums.rows.totals.size,
    _parse("mean(u)"): FusedSums.mean,
}
OF_PAIR: dict[Node, Callable[[FusedSums], np.ndarray]] = {
    _parse("dot"): lambda sums: sums.pair_sums[0],
    _parse("shared(u*v/w1)"): lambda sums: sums.pair_sums[2],
    _parse("union(lo)"): lambda sums: sums.both(sums.rows.totals.negative) + sums.pair_sums[1],
    _parse("union(hi)"): lambda sums: sums.both(sums.rows.totals.positive) - sums.pair_sums[1],
    MANHATTAN: lambda sums: sums.both(sums.rows.totals.absolute) - 2 * sums.pair_sums[1],
}


@kernel
def _gather_both(values: np.ndarray, first: np.ndarray, second: np.ndarray, us: np.ndarray, vs: np.ndarray) -> None:
    for i in range(len(first)):
        us[i], vs[i] = values[first[i]], values[second[i]]


@summing_kernel
def _pair_sums(
    starts: np.ndarray, first: np.ndarray, second: np.ndarray, multiplicity: np.ndarray | None, values: np.ndarray
) -> np.ndarray:
    out = np.empty((3, len(starts) - 1))
    us, vs = np.empty(_BUFFER), np.empty(_BUFFER)  # gathering first lets the arithmetic run on vectors
    for pair in range(len(starts) - 1):
        dot = overlap = harmonic = 0.0
        for begin in range(starts[pair], starts[pair + 1], _BUFFER):
            end = min(begin + _BUFFER, starts[pair + 1])
            _gather_both(values, first[begin:end], second[begin:end], us, vs)
            for i in range(np.uint64(end - begin)):
                u, v = us[i], vs[i]
                times = 1.0 if multiplicity is None else multiplicity[np.uint64(begin) + i]
                product, smaller = u * v, abs(u) if abs(u) < abs(v) else abs(v)
                ratio = product / (abs(u) + abs(v))
                dot += times * product
                overlap += times * smaller if (u > 0) == (v > 0) else 0.0
                harmonic += times * ratio if smaller != 0 else 0.0
        out[0, pair], out[1, pair], out[2, pair] = dot, overlap, harmonic
    return out


@kernel
def _mend_constant_rows(starts: np.ndarray, values: np.ndarray, is_full: np.ndarray, means: np.ndarray) -> None:
    """A constant vector must centre to exactly 0, which a rounded mean would miss."""
    for row in range(len(means)):
        if is_full[row] and starts[row] < starts[row + 1]:
            cell = starts[row] + 1
            while cell < starts[row + 1] and values[cell] == values[cell - 1]:
                cell += 1
            if cell == starts[row + 1]:
                means[row] = values[cell - 1]
