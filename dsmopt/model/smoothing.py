"""The Smooth parameter: Kneser–Ney smoothing of counts or of weights."""

from functools import cached_property

import numpy as np

from dsmopt.model.counts import KeptCounts
from dsmopt.model.settings import parse
from dsmopt.model.sparse.filled import FeatureClasses, FilledLayout, fill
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

    def _discounted(self, bands: np.ndarray) -> np.ndarray:
        if self._method == "KNS":  # features with equally many words must get exactly equal values
            return self._discounts[0] * bands.sum(axis=1)
        return (bands * self._discounts).sum(axis=1)

    @cached_property
    def feature_totals(self) -> np.ndarray:
        """C, which only MKNS changes: by what all words of the table lose and gain."""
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
            keys = [self._share]
            if self.on_counts:
                keys += [table.feature_words, self.feature_totals, table.block_of]
                keys += [counts.entropy if name == "H" else counts.column_length for name in sorted(rare)]
            self._classes[rare] = FeatureClasses(counts.kept, keys)
        return self._classes[rare]

    def smooth(self, rows: Rows, words: np.ndarray, statistics: frozenset[str] = frozenset()) -> Rows:
        filled = fill(rows, self.classes(statistics))
        layout, values = filled.layout, filled.values
        assert isinstance(layout, FilledLayout)
        _smooth(layout.starts, layout.columns, values, self._mass[words], self._share, self._discounts, self.on_counts)
        if self.on_counts and not values.all():
            layout.is_empty = values == 0
        return filled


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
def _smooth(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    mass: np.ndarray,
    share: np.ndarray,
    discounts: np.ndarray,
    on_counts: bool,
) -> None:
    for row in range(len(mass)):
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            taken = _discount(values[cell], discounts) if on_counts else discounts[0]
            values[cell] = values[cell] - taken + mass[row] * share[np.uint32(columns[cell])]
