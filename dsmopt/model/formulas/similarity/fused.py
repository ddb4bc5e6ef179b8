"""The sums that the commonest measures need, all from one pass over the cells and one over the pairs."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from dsmopt.model.formulas.expression import Node
from dsmopt.model.formulas.similarity.language import LANGUAGE
from dsmopt.model.sparse.filled import FilledLayout
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.sparse.scaled import BUFFER, ScaledRows, padded, scale_into
from dsmopt.runtime.jit import compiled, kernel, summing_kernel


class FusedSums:
    """Sums of one set of rows. Zeros among the cells do no harm here."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    @cached_property
    def pair_sums(self) -> np.ndarray:
        """Σ u·v; the overlap, Σ min(|u|, |v|) where the signs agree; and Σ u·v/(|u| + |v|)."""
        rows, layout = self.rows, self.rows.layout
        scaled = rows if isinstance(rows, ScaledRows) else ScaledRows(rows, np.ones(len(layout)))
        first, second = layout.frame.first, layout.frame.second
        factors = scaled.factors[first], scaled.factors[second]
        sums = _sums_of_features(*scaled.unscaled.paired_values, *factors, scaled.takes_logarithm)
        if isinstance(layout, FilledLayout):
            class_cells = scaled.unscaled.values, layout.own_ends, scaled.factors, scaled.takes_logarithm
            _add_sums_of_classes(*class_cells, first, second, layout.unowned, sums)
        return sums

    def both(self, per_row: np.ndarray) -> np.ndarray:
        frame = self.rows.layout.frame
        return per_row[frame.first] + per_row[frame.second]

    def mean(self) -> np.ndarray:
        rows, totals = self.rows, self.rows.totals
        means = (totals.positive + totals.negative) / rows.layout.frame.dimension
        if (is_full := totals.size == rows.layout.frame.dimension).any():
            _mend_constant_rows(rows.layout.starts, rows.values, rows.layout.multiplicity, is_full, means)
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


@compiled(inline="always")
def _terms(u: float, v: float) -> tuple[float, float, float]:
    product, smaller = u * v, abs(u) if abs(u) < abs(v) else abs(v)
    ratio = product / (abs(u) + abs(v))
    return product, smaller if (u > 0) == (v > 0) else 0.0, ratio if smaller != 0 else 0.0


@summing_kernel
def _sums_of_features(
    first_values: np.ndarray,
    second_values: np.ndarray,
    first_begins: np.ndarray,
    second_begins: np.ndarray,
    lengths: np.ndarray,
    first_factors: np.ndarray,
    second_factors: np.ndarray,
    takes_logarithm: bool,
) -> np.ndarray:
    out = np.empty((3, len(lengths)))
    us, vs = np.empty(BUFFER), np.empty(BUFFER)
    for pair in range(len(lengths)):
        dot = overlap = harmonic = 0.0
        for done in range(0, lengths[pair], BUFFER):
            size = min(BUFFER, lengths[pair] - done)
            scale_into(us, first_values, first_begins[pair] + done, size, first_factors[pair], takes_logarithm)
            scale_into(vs, second_values, second_begins[pair] + done, size, second_factors[pair], takes_logarithm)
            for i in range(np.uint64(padded(size))):
                product, smaller, ratio = _terms(us[i], vs[i])
                dot, overlap, harmonic = dot + product, overlap + smaller, harmonic + ratio
        out[0, pair], out[1, pair], out[2, pair] = dot, overlap, harmonic
    return out


@summing_kernel
def _add_sums_of_classes(
    values: np.ndarray,
    class_starts: np.ndarray,
    factors: np.ndarray,
    takes_logarithm: bool,
    first_rows: np.ndarray,
    second_rows: np.ndarray,
    unowned: np.ndarray,
    sums: np.ndarray,
) -> None:
    """The same over the features that neither row owns: a few classes of all rows at a time, to stay in the cache."""
    scaled, is_zero = np.empty((len(factors), BUFFER)), np.empty(len(factors), np.bool_)
    for begin in range(0, unowned.shape[1], BUFFER):
        size = min(BUFFER, unowned.shape[1] - begin)
        for row in range(len(factors)):
            first, non_zero = class_starts[row] + begin, 0
            for i in range(np.uint64(first), np.uint64(first + size)):
                non_zero += values[i] != 0
            is_zero[row] = non_zero == 0
            if non_zero:
                scale_into(scaled[row], values, first, size, factors[row], takes_logarithm)
        for pair in range(len(first_rows)):
            if is_zero[first_rows[pair]] or is_zero[second_rows[pair]]:
                continue
            us, vs, features = scaled[first_rows[pair]], scaled[second_rows[pair]], unowned[pair, begin:]
            dot = overlap = harmonic = 0.0
            for i in range(np.uint64(size)):
                times = np.float64(features[i])
                product, smaller, ratio = _terms(us[i] if times > 0 else 0.0, vs[i])
                dot, overlap, harmonic = dot + times * product, overlap + times * smaller, harmonic + times * ratio
            sums[0, pair] += dot
            sums[1, pair] += overlap
            sums[2, pair] += harmonic


@kernel
def _mend_constant_rows(
    starts: np.ndarray, values: np.ndarray, multiplicity: np.ndarray | None, is_full: np.ndarray, means: np.ndarray
) -> None:
    """A constant vector must centre to exactly 0, which a rounded mean would miss."""
    for row in range(len(means)):
        least, most = np.inf, -np.inf
        for cell in range(starts[row], starts[row + 1] if is_full[row] else 0):
            if multiplicity is None or multiplicity[cell] > 0:
                least, most = min(least, values[cell]), max(most, values[cell])
            if least < most:
                break
        if least == most:
            means[row] = least
