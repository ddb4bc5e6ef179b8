"""Scoring all pairs of a set of rows under a batch of measures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from dsmopt.model.elementwise import as_floats, store_finite
from dsmopt.model.formulas.expression import ONE, Node, apply
from dsmopt.model.formulas.program import PIECE
from dsmopt.model.formulas.similarity import plan
from dsmopt.model.formulas.similarity.fused import MANHATTAN, OF_PAIR, OF_WORD, FusedSums
from dsmopt.model.formulas.similarity.measure import Measure
from dsmopt.model.sparse.alignment import Alignment, gather
from dsmopt.model.sparse.filled import written_out
from dsmopt.model.sparse.ordering import keep_largest, ranks
from dsmopt.model.sparse.rows import Rows, segment_sums
from dsmopt.runtime.jit import kernel

# A sum found by subtraction is taken again, directly, where it is below this share of what was subtracted.
_CANCELLED = 1e-3
_SHARED_SIZE = apply("shared", ONE)


@dataclass(frozen=True)
class CorpusFacts:
    """What a few measures know beyond the vectors; the arrays have a value per row."""

    c: np.ndarray
    R: np.ndarray
    N: float
    W: float


def compare(rows: Rows, measures: Sequence[Measure], facts: CorpusFacts | None) -> np.ndarray:
    """The similarities, by measure and pair. A pair with an all-zero vector scores 0."""
    frame = rows.layout.frame
    out = np.empty((len(measures), len(frame.first)))
    uncut = _Sums(rows, facts)
    by_cut: dict[Node | None, list[int]] = {}
    for index, measure in enumerate(measures):
        by_cut.setdefault(measure.kept, []).append(index)
    for kept, indices in by_cut.items():
        sums = uncut
        if kept is not None:
            (sizes,) = uncut.of_words([kept])
            largest = keep_largest(rows, as_floats(sizes, len(rows.layout)))
            sums = _Sums(written_out(largest), facts, uncut)
        for position, scores in sums.scores(tuple(measures[index].score for index in indices)):
            store_finite(as_floats(scores, out.shape[1]), out[indices[position]])
    if (is_zero := rows.totals.size == 0).any():
        out[:, is_zero[frame.first] | is_zero[frame.second]] = 0
    return out


class _Sums:
    """The sums of one set of rows, each taken once."""

    def __init__(self, rows: Rows, facts: CorpusFacts | None, uncut: "_Sums | None" = None) -> None:
        self._rows, self._facts, self._uncut = rows, facts, uncut
        self._frame = rows.layout.frame
        self._fused = FusedSums(rows)
        self._per_word: dict[Node, np.ndarray] = {}
        self._per_pair: dict[Node, Any] = {}
        self._per_cell: dict[str, np.ndarray] = {}

    def scores(self, nodes: tuple[Node, ...]) -> Iterator[tuple[int, Any]]:
        for stage in [] if plan.is_fused(nodes) else plan.rounds(nodes, self._same_features):
            if stage.totals:
                self._per_word.update(self._sum_over_cells(tuple(stage.totals)))
            if stage.shared:
                self._per_pair.update(self._sum_over_pairs(tuple(stage.shared), self._non_zero.layout.shared))
            if stage.walked:
                self._per_pair.update(self._sum_over_pairs(tuple(stage.walked), self._non_zero.layout.union()))
        program = plan.finish(nodes)
        return program.run([self._of_pair(node) for node in program.inputs])

    def of_words(self, nodes: Sequence[Node]) -> list[Any]:
        return _finished(nodes, self._of_word)

    @cached_property
    def _non_zero(self) -> Rows:
        return self._rows.without_zeros()

    @cached_property
    def _same_features(self) -> bool:
        return bool((self._rows.totals.size == self._frame.dimension).all())

    def _of_word(self, node: Node) -> Any:
        if node in OF_WORD and node not in self._per_word:
            self._per_word[node] = OF_WORD[node](self._fused)
        if node.op == "n":
            return np.float64(self._frame.dimension)
        return getattr(self._facts, node.op) if node.op in ("c", "R", "N", "W") else self._per_word[node]

    def _of_pair(self, node: Node) -> Any:
        if node not in self._per_pair:
            self._per_pair[node] = self._derive(node)
        return self._per_pair[node]

    def _derive(self, node: Node) -> Any:
        if node.value is not None:
            return node.value
        if node.op in plan.OF_ONE_WORD:
            rows = self._frame.first if "u" in node.symbols else self._frame.second
            return self._of_word(plan.about_u(node))[rows]
        if node is MANHATTAN:
            return self._mended(node, OF_PAIR[node](self._fused), self._fused.both(self._rows.totals.absolute))
        if node in OF_PAIR:
            return OF_PAIR[node](self._fused)
        if node.op == "union":
            shared, all_u, shared_u, all_v, shared_v = map(self._of_pair, plan.union_parts(node) or ())
            estimate = as_floats(shared + (all_u - shared_u) + (all_v - shared_v), len(self._frame.first))
            return self._mended(node, estimate, abs(all_u) + abs(all_v))
        if node.op == "h":
            whole = (self._uncut or self)._non_zero.layout.shared
            return self._sum_over_pairs((_SHARED_SIZE,), whole)[_SHARED_SIZE]
        return self._of_word(node)

    def _mended(self, node: Node, estimate: np.ndarray, subtracted: Any) -> np.ndarray:
        """The estimate, taken again over the union for the pairs where subtraction lost too many digits."""
        sound = abs(estimate) >= _CANCELLED * subtracted
        if not sound.all():
            pairs = np.flatnonzero(~sound)
            estimate[pairs] = self._sum_over_pairs((node,), self._non_zero.layout.union(pairs), pairs)[node]
        return estimate

    def _of_cells(self, node: Node) -> np.ndarray:
        if not node.args:
            return self._non_zero.values
        if node.op not in self._per_cell:
            self._per_cell[node.op] = ranks(self._non_zero, break_ties=node.op == "position")
        return self._per_cell[node.op]

    def _sum_over_cells(self, sums: tuple[Node, ...]) -> dict[Node, np.ndarray]:
        layout = self._non_zero.layout

        def reader(node: Node) -> Callable[[slice], np.ndarray]:
            return self._of_cells(node).__getitem__

        return _reduce(sums, layout.starts, layout.multiplicity, reader, self.of_words)

    def _sum_over_pairs(
        self, sums: tuple[Node, ...], aligned: Alignment, pairs: np.ndarray | slice = slice(None)
    ) -> dict[Node, np.ndarray]:
        def reader(node: Node) -> Callable[[slice], np.ndarray]:
            values, cells = self._of_cells(node), aligned.first if "u" in node.symbols else aligned.second
            return lambda entries: gather(values, cells[entries])

        def of_pairs(nodes: Sequence[Node]) -> list[Any]:
            return [value[pairs] if np.ndim(value) else value for value in _finished(nodes, self._of_pair)]

        return _reduce(sums, aligned.starts, aligned.multiplicity, reader, of_pairs)


def _finished(nodes: Sequence[Node], lookup: Callable[[Node], Any]) -> list[Any]:
    program = plan.finish(tuple(nodes))
    values = dict(program.run([lookup(node) for node in program.inputs]))
    return [values[index] for index in range(len(nodes))]


def _reduce(
    sums: tuple[Node, ...],
    starts: np.ndarray,
    multiplicity: np.ndarray | None,
    reader: Callable[[Node], Callable[[slice], np.ndarray]],
    per_segment: Callable[[Sequence[Node]], list[Any]],
) -> dict[Node, np.ndarray]:
    """Take all `sums` over each segment (a row or a pair) in one pass, a few whole segments at a time."""
    program = plan.terms(sums)
    fixed = [node for node in program.inputs if not node.free & {"u", "v"}]
    sources = dict(zip(fixed, per_segment(fixed), strict=True))
    inputs = [sources[node] if node in sources else reader(node) for node in program.inputs]
    reducers = [_segment_maxima if node.op.startswith("largest") else segment_sums for node in sums]
    out = np.zeros((len(sums), len(starts) - 1))
    for begin, end in _runs_of_segments(starts):
        bounds = starts[begin : end + 1]
        entries, size = slice(bounds[0], bounds[-1]), bounds[-1] - bounds[0]
        values = [_at_entries(each, entries, bounds, begin) for each in inputs]
        times, results = None if multiplicity is None else multiplicity[entries], out[:, begin:end]
        for index, term in program.run(values):
            reducers[index](bounds, as_floats(term, size), times, results[index])
    return dict(zip(sums, out, strict=True))


def _runs_of_segments(starts: np.ndarray) -> Iterator[tuple[int, int]]:
    """Consecutive segments with about PIECE entries in all."""
    segment_at = np.searchsorted(starts, np.arange(0, starts[-1], PIECE), side="right") - 1
    return pairwise([*np.unique(segment_at).tolist(), len(starts) - 1])


def _at_entries(source: Any, entries: slice, bounds: np.ndarray, first_segment: int) -> Any:
    """An input's values in a run of segments. It is a reader of entries, a value for each segment, or one number."""
    if callable(source):
        return source(entries)
    return _spread(source[first_segment : first_segment + len(bounds) - 1], bounds) if np.ndim(source) else source


@kernel
def _spread(per_segment: np.ndarray, starts: np.ndarray) -> np.ndarray:
    out = np.empty(starts[-1] - starts[0])
    for segment in range(len(per_segment)):
        out[starts[segment] - starts[0] : starts[segment + 1] - starts[0]] = per_segment[segment]
    return out


@kernel
def _segment_maxima(starts: np.ndarray, values: np.ndarray, _: np.ndarray | None, out: np.ndarray) -> None:
    for segment in range(len(starts) - 1):
        largest = -np.inf if starts[segment] < starts[segment + 1] else 0.0
        for i in range(np.uint64(starts[segment] - starts[0]), np.uint64(starts[segment + 1] - starts[0])):
            largest = values[i] if values[i] > largest else largest
        out[segment] = largest
