"""Weighing some words' cells, under one scheme after another."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from cachetools import LRUCache

from dsmopt.model.counts import CountRows
from dsmopt.model.elementwise import as_floats, store_finite
from dsmopt.model.formulas.expression import Node
from dsmopt.model.formulas.program import PIECE, Program
from dsmopt.model.formulas.weighting.feature_statistics import FeatureStatistics
from dsmopt.model.formulas.weighting.scheme import Scheme
from dsmopt.model.sparse.alignment import gather
from dsmopt.model.sparse.rows import Rows, row_sums

_KEPT_PARTS = 12  # a base, and the shifts, scales and conditions that its 18 schemes use
OF_WORDS = ("R", "T", "L")  # the other statistics belong to a feature or to the whole table


@lru_cache(maxsize=4096)
def _program(node: Node, parts: tuple[Node, ...]) -> Program:
    return Program([node], lambda each: not each.args or each in parts)


class Cells:
    """The counts of some words, with each cell's statistics."""

    def __init__(self, taken: CountRows, features: FeatureStatistics) -> None:
        self._features, self._table = features, features.counts.table
        self.taken = taken
        self._layout = taken.rows.layout
        self._statistics: dict[str, Any] = {"a": taken.rows.values}
        self._parts: LRUCache[Node, np.ndarray] = LRUCache(_KEPT_PARTS)

    def weigh(self, scheme: Scheme, *, keep_parts: bool = False) -> Rows:
        """The weights. `keep_parts` speeds up the neighbouring schemes, and does not change a value."""
        weights = np.empty(len(self.taken.rows.values))
        for cells, values in self._evaluate(scheme.identity, scheme.parts if keep_parts else ()):
            piece = weights[cells]
            store_finite(as_floats(values, len(piece)), piece)
        return Rows(self._layout, weights)

    def forget_parts(self) -> None:
        self._parts.clear()

    def _evaluate(self, node: Node, parts: tuple[Node, ...]) -> Iterator[tuple[slice, Any]]:
        program = _program(node, parts)
        inputs = [self._part(each) if each.args else self._statistic(each.op) for each in program.inputs]
        for cells, piece in self._pieces(inputs):
            for _, values in program.run(piece):
                yield cells, values

    def _pieces(self, inputs: list[Any]) -> Iterator[tuple[slice, list[Any]]]:
        """A few cells at a time, with the inputs' values there."""
        for begin in range(0, max(1, len(self.taken.rows.values)), PIECE):
            cells = slice(begin, begin + PIECE)
            yield cells, [each[cells] if each.ndim else each for each in inputs]

    def _part(self, node: Node) -> np.ndarray:
        if node not in self._parts:
            whole = np.empty(len(self.taken.rows.values), bool if node.op == "or" else np.float64)
            for cells, values in self._evaluate(node, ()):
                whole[cells] = values
            self._parts[node] = whole
        return self._parts[node]

    def _statistic(self, name: str) -> Any:
        if name not in self._statistics:
            self._statistics[name] = self._spread(name)
        return self._statistics[name]

    def _spread(self, name: str) -> Any:
        """A statistic at every cell, or one number if all have the same."""
        layout = self._layout
        if name not in OF_WORDS:
            values = self._features[name]
            return gather(values, layout.columns.view(np.uint32)) if values.ndim else values
        values = self._of_words(name)
        if values.ndim == 1:
            return layout.per_cell(values)
        return values[layout.per_cell(np.arange(len(layout))), self._table.block_of[layout.columns]]

    def _of_words(self, name: str) -> np.ndarray:
        """A statistic by word, or by word and block."""
        if name == "L":
            return row_sums(self._layout, self.taken.rows.values)
        return self.taken.totals if name == "R" and self._table.blocks > 1 else self.taken.totals.sum(axis=1)
