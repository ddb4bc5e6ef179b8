"""The symbols of a scheme's formula that do not depend on the word."""

from typing import Any

import numpy as np

from dsmopt.model.counts import KeptCounts
from dsmopt.model.sparse.filled import FeatureClasses


class FeatureStatistics:
    """By symbol, a value for each feature, or one number for all. `feature_totals` are those after any smoothing."""

    def __init__(self, counts: KeptCounts, feature_totals: np.ndarray) -> None:
        self.counts, self._feature_totals = counts, feature_totals
        self._by_feature: dict[str, Any] = {}
        self._by_class: dict[tuple[str, FeatureClasses], np.ndarray] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._by_feature:
            self._by_feature[name] = self._compute(name)
        return self._by_feature[name]

    def by_class(self, name: str, classes: FeatureClasses) -> np.ndarray:
        if (name, classes) not in self._by_class:
            self._by_class[name, classes] = self[name][classes.examples]
        return self._by_class[name, classes]

    def _compute(self, name: str) -> Any:
        counts, table = self.counts, self.counts.table
        match name:
            case "C":
                return self._feature_totals
            case "n":
                return table.feature_words
            case "H":
                return counts.entropy
            case "K":
                return counts.column_length
            case "N":
                return self._from_blocks(counts.block_totals)
            case "Na":
                root = np.sqrt(self._feature_totals)
                return self._from_blocks(table.block_sums(counts.kept * root * np.sqrt(root)))
            case "F":
                return self._from_blocks(table.block_sums(counts.kept & (table.feature_words > 0)))
            case "M":
                return self._from_blocks(counts.largest)
            case "W":
                return np.float64(table.word_types)
            case "G":
                return counts.block_totals.sum()
            case "Z":
                return table.feature_words[counts.kept].sum()
            case "Lavg":
                return counts.mean_length
        raise KeyError(name)

    def _from_blocks(self, values: np.ndarray) -> Any:
        return values[0] if len(values) == 1 else values[self.counts.table.block_of]
