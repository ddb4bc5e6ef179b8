"""Weighing smoothed counts. Every row has the same classes of features, so their statistics are never copied."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from dsmopt.model.formulas.program import PIECE
from dsmopt.model.formulas.weighting.cells import OF_WORDS, Cells
from dsmopt.model.formulas.weighting.scheme import Scheme
from dsmopt.model.sparse.filled import FilledLayout
from dsmopt.model.sparse.rows import Rows

# A statistic's values for a row, at some features (an array of columns) or classes (a slice).
_Reader = Callable[[int, np.ndarray | slice], Any]


class SmoothedCells(Cells):
    """Cells that are weighed row by row."""

    _layout: FilledLayout

    def weigh(self, scheme: Scheme, *, keep_parts: bool = False) -> Rows:
        rows = super().weigh(scheme, keep_parts=keep_parts)
        if self._layout.is_empty is not None:
            rows.values[self._layout.is_empty] = 0
        return rows

    def _pieces(self, inputs: list[Any]) -> Iterator[tuple[slice, list[Any]]]:
        for row in range(len(self._layout)):
            for cells, features in self._runs(row):
                yield cells, [each(row, features) if callable(each) else each[cells] for each in inputs]

    def _runs(self, row: int) -> Iterator[tuple[slice, np.ndarray | slice]]:
        """The row's own cells with their columns, then runs of its class cells with their classes."""
        layout, own = self._layout, self._layout.own
        own_end = int(layout.own_ends[row])
        yield slice(layout.starts[row], own_end), own.columns[own.starts[row] : own.starts[row + 1]]
        for begin in range(0, len(layout.classes), PIECE):
            end = min(begin + PIECE, len(layout.classes))
            yield slice(own_end + begin, own_end + end), slice(begin, end)

    def _spread(self, name: str) -> _Reader:
        classes = self._layout.classes
        values = self._of_words(name) if name in OF_WORDS else self._features[name]
        if not values.ndim:
            return lambda row, features: values
        if name not in OF_WORDS:
            return _by_feature(values, self._features.by_class(name, classes))
        if values.ndim == 1:
            return lambda row, features: values[row]
        blocks = _by_feature(self._table.block_of, self._table.block_of[classes.examples])
        return lambda row, features: values[row, blocks(row, features)]


def _by_feature(of_features: np.ndarray, of_classes: np.ndarray) -> _Reader:
    return lambda row, features: of_classes[features] if isinstance(features, slice) else of_features[features]
