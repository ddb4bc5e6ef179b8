"""Weighing some words' cells, under one scheme after another."""

from functools import lru_cache
from typing import Any

import numpy as np
from cachetools import LRUCache

from dsmopt.model.counts import CountRows, KeptCounts
from dsmopt.model.formulas.expression import Node
from dsmopt.model.formulas.functions import as_floats, store_finite
from dsmopt.model.formulas.program import BLOCK, Program
from dsmopt.model.formulas.weighting.scheme import Scheme
from dsmopt.model.sparse.alignment import gather
from dsmopt.model.sparse.filled import FilledLayout
from dsmopt.model.sparse.rows import Rows, row_sums

_KEPT_PARTS = 12  # a base, and the shifts, scales and conditions that its 18 schemes use


@lru_cache(maxsize=4096)
def _program(node: Node, parts: tuple[Node, ...]) -> Program:
    return Program([node], lambda each: not each.args or each in parts)


class Cells:
    """The counts of some words, with each cell's statistics. `feature_totals` is C after any smoothing."""

    def __init__(self, counts: KeptCounts, taken: CountRows, feature_totals: np.ndarray) -> None:
        self._counts, self._feature_totals = counts, feature_totals
        self.taken = taken
        self._layout = taken.rows.layout
        self._statistics: dict[str, Any] = {"a": taken.rows.values}
        self._parts: LRUCache[Node, np.ndarray] = LRUCache(_KEPT_PARTS)

    def weigh(self, scheme: Scheme, *, keep_parts: bool = False) -> Rows:
        """The weights. `keep_parts` speeds up the neighbouring schemes, and does not change a value."""
        weights = np.empty(len(self.taken.rows.values))
        for block, values in self._evaluate(scheme.identity, scheme.parts if keep_parts else ()):
            store_finite(as_floats(values, len(weights[block])), weights[block])
        if isinstance(self._layout, FilledLayout) and self._layout.is_empty is not None:
            weights[self._layout.is_empty] = 0
        return Rows(self._layout, weights)

    def forget_parts(self) -> None:
        self._parts.clear()

    def _evaluate(self, node: Node, parts: tuple[Node, ...]) -> Any:
        program = _program(node, parts)
        inputs = [self._part(each) if each.args else self._statistic(each.op) for each in program.inputs]
        for begin in range(0, max(1, len(self.taken.rows.values)), BLOCK):
            block = slice(begin, begin + BLOCK)
            for _, values in program.run([each[block] if each.ndim else each for each in inputs]):
                yield block, values

    def _part(self, node: Node) -> np.ndarray:
        if node not in self._parts:
            whole = np.empty(len(self.taken.rows.values), bool if node.op == "or" else np.float64)
            for block, values in self._evaluate(node, ()):
                whole[block] = values
            self._parts[node] = whole
        return self._parts[node]

    def _statistic(self, name: str) -> Any:
        if name not in self._statistics:
            self._statistics[name] = self._compute(name)
        return self._statistics[name]

    def _compute(self, name: str) -> Any:
        counts, table, layout, totals = self._counts, self._counts.table, self._layout, self.taken.totals
        match name:
            case "R" if table.blocks > 1:
                return totals[layout.per_cell(np.arange(len(layout))), table.block_of[layout.columns]]
            case "R" | "T":
                return layout.per_cell(totals.sum(axis=1))
            case "L":
                return layout.per_cell(row_sums(layout, self.taken.rows.values))
            case "C":
                return self._by_feature(self._feature_totals)
            case "n":
                return self._by_feature(table.feature_words)
            case "H":
                return self._by_feature(counts.entropy)
            case "K":
                return self._by_feature(counts.column_length)
            case "N":
                return self._by_block(counts.block_totals)
            case "Na":
                root = np.sqrt(self._feature_totals)
                return self._by_block(table.block_sums(counts.kept * root * np.sqrt(root)))
            case "F":
                return self._by_block(table.block_sums(counts.kept & (table.feature_words > 0)))
            case "M":
                return self._by_block(counts.largest)
            case "W":
                return np.float64(table.word_types)
            case "G":
                return counts.block_totals.sum()
            case "Z":
                return table.feature_words[counts.kept].sum()
            case "Lavg":
                return counts.mean_length
        raise KeyError(name)

    def _by_feature(self, values: np.ndarray) -> np.ndarray:
        return gather(values, self._layout.columns.view(np.uint32))

    def _by_block(self, values: np.ndarray) -> Any:
        return values[0] if len(values) == 1 else self._by_feature(values[self._counts.table.block_of])
