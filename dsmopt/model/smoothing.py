"""The Smooth parameter: Kneser–Ney smoothing of counts or of weights."""

from functools import cache, cached_property

import numpy as np

from dsmopt.model.counts import KeptCounts
from dsmopt.model.settings import parse
from dsmopt.model.sparse.filled import FeatureClasses, FilledLayout
from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.jit import kernel

_FALLBACK_DISCOUNT = 0.75


def estimate_discounts(cells_equal_to: np.ndarray) -> np.ndarray:
    """D₁, D₂ and D₃ by Chen and Goodman's method."""
    _, n1, n2, n3, n4 = cells_equal_to
    if not (n1 and n2 and n3):
        return np.full(3, _FALLBACK_DISCOUNT)
    discount = n1 / (n1 + 2 * n2)
    return np.maximum(0, [discount, 2 - 3 * discount * n3 / n2, 3 - 4 * discount * n4 / n3])


class Smoother:
    """Takes a discount from each cell, and gives every feature a word's mass times the feature's share."""

    def __init__(self, counts: KeptCounts, setting: str) -> None:
        parsed = parse(setting)
        place, self._method = parsed.words
        self.on_counts = place == "Freq"
        self._counts = counts
        word_bands, feature_bands, cells_equal_to = counts.table.bands
        discounts = np.array(parsed.numbers) if parsed.numbers else estimate_discounts(cells_equal_to)
        self._discounts = np.full(3, discounts[0]) if self._method == "KNS" else discounts
        self._mass = self._discounted(word_bands)
        spread = self._discounted(feature_bands) if self._method == "MDKNSPOMD" else counts.table.feature_words
        self._share = spread / (spread.sum() or 1.0)
        self._classes: dict[frozenset[str], FeatureClasses] = {}
        share = self._share
        self._class_shares = cache(lambda classes: share[classes.examples])

    def _discounted(self, bands: np.ndarray) -> np.ndarray:
        if self._method == "KNS":  # features with equally many words must get exactly equal values
            return self._discounts[0] * bands.sum(axis=1)
        return (bands * self._discounts).sum(axis=1)

    @cached_property
    def feature_totals(self) -> np.ndarray:
        """Each feature's total. Only MKNS changes it: by what all words of the table lose and gain."""
        counts = self._counts
        if self._method != "MKNS":
            return counts.feature_totals
        lost = counts.column_sums(lambda cells, _: _taken(cells, self._discounts))
        return counts.feature_totals + counts.kept * (self._share * self._mass.sum() - lost)

    def classes(self, statistics: frozenset[str]) -> FeatureClasses:
        """The features that behave alike under a scheme that uses these statistics."""
        counts, table = self._counts, self._counts.table
        rare = statistics & {"H", "K"} if self.on_counts else frozenset()
        if rare not in self._classes:
            keys = []
            if self.on_counts:
                keys += [table.feature_words, self.feature_totals, table.block_of]
                keys += [counts.entropy if name == "H" else counts.column_length for name in sorted(rare)]
            self._classes[rare] = FeatureClasses(counts.kept, [*keys, self._share])
        return self._classes[rare]

    def smooth(self, rows: Rows, words: np.ndarray, statistics: frozenset[str] = frozenset()) -> Rows:
        """The rows of these words, with a value for every feature."""
        layout = FilledLayout(rows.layout, self.classes(statistics))
        values = np.empty(layout.starts[-1])
        taken = _taken(rows.values, self._discounts) if self.on_counts else self._discounts[0]
        mass = self._mass[words]
        own = rows.values - taken + rows.layout.per_cell(mass) * self._share[rows.layout.columns]
        class_shares = self._class_shares(layout.classes)
        _write_rows(rows.layout.starts, own, mass, class_shares, 0.0 if self.on_counts else self._discounts[0], values)
        if self.on_counts and not (own.all() and mass.min(initial=1) * class_shares.min(initial=1)):
            layout.is_empty = values == 0
        return Rows(layout, values)


@kernel
def _discount(count: float, discounts: np.ndarray) -> float:
    return min(count, discounts[int(count >= 2) + int(count >= 3)])


@kernel
def _taken(counts: np.ndarray, discounts: np.ndarray) -> np.ndarray:
    out = np.empty_like(counts)
    for i in range(len(counts)):
        out[i] = _discount(counts[i], discounts)
    return out


@kernel
def _write_rows(
    starts: np.ndarray, own: np.ndarray, mass: np.ndarray, shares: np.ndarray, discount: float, out: np.ndarray
) -> None:
    """Each row's own values, then its mass times each class's share, less the discount."""
    for row in range(len(mass)):
        cells, owned = out[starts[row] + row * len(shares) :], starts[row + 1] - starts[row]
        for cell in range(owned):
            cells[cell] = own[starts[row] + cell]
        class_cells, row_mass = cells[owned:], mass[row]
        for group in range(len(shares)):
            class_cells[group] = row_mass * shares[group] - discount
