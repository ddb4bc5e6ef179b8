"""Ordering and batching configurations so that they share work, and estimating what they cost."""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple, cast

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.counts.source import POSITIONS, TOPICS, Counts
from dsmopt.data.sources.source import Source, VectorSource
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.engine.embeddings import has_large_basis
from dsmopt.engine.sharing import early_function, freq_function, late_function
from dsmopt.model.config import Config
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.plan import is_fused
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.reduction import BasisWords, basis_or_default, is_svd, used_rank
from dsmopt.model.subspace import fitted_width

# CPU seconds on a quick core (AMD Zen 5). They size batches and the plan; no score depends on them.
_PER_TABLE_CELL = 8e-9  # totals after a Freq transform
_PER_CELL_PREPARED = 15e-9
_PER_CELL_WEIGHED = 3e-9
_PER_CELL_FINISHED = 1.0e-9  # one distinct set of vectors, with the fused sums
_PER_CELL_FIRST_MEASURE = 3e-9  # a measure that needs sums of its own; later ones share more and more
_PER_COMPARISON = 25e-9
_PER_GRAM_CELL_AND_FACTOR = 2e-10  # the eigenvectors
_PER_GRAM_CELL = 1.6e-11  # for each basis word and cell of the table
_PER_CELL_AND_DIRECTION = 3e-10  # in a large basis
_USUAL_FACTORS = 400
_PER_CROWDED_WORD = 4e-4
_SMOOTHED_GRAM = 5  # times as long

# Bytes, measured likewise. They decide how much runs at once.
_ENGINE_BYTES = 500e6  # libraries, tiles and caches
_BYTES_PER_CELL = 12
_BYTES_PER_WORD = 300
_BYTES_PER_GRAM_CELL = 10
_BYTES_PER_FITTED_CELL = 16
_BYTES_PER_DIRECTION = 800_000
_BYTES_PER_CLASS_CELL = 7


class Workload(NamedTuple):
    """The sizes that costs depend on."""

    comparisons: int
    words: int
    cells: int  # in those words' rows
    table_cells: int = 0
    table_words: int = 0
    basis_words: int = 0
    topic_cells: int = 0
    position_cells: int = 0

    @classmethod
    def of(cls, source: Source, benchmark: Benchmark, svd_words: BasisWords = None) -> "Workload":
        comparisons, words = sum(len(item) - 1 for item in benchmark.items), len(benchmark.words)
        if not isinstance(source, Counts):
            return cls(comparisons, words, words * cast(VectorSource, source).dimension)
        cells = np.zeros(words, np.int64)
        for space in source.spaces:
            rows = np.fromiter(map(space.vocabulary.row, benchmark.words), np.int64, words)
            cells = np.maximum(cells, np.diff(space.matrix.indptr)[rows] * (rows != UNKNOWN))
        table_words = max(space.matrix.shape[0] for space in source.spaces)
        basis = basis_or_default(svd_words, source.kind)
        basis = basis if isinstance(basis, int) else len(basis)
        table_cells = sum(space.cells for space in source.spaces)
        others = [sum(space.cells for space in source.companions.get(kind, ())) for kind in (TOPICS, POSITIONS)]
        return cls(comparisons, words, int(cells.sum()), table_cells, table_words, min(basis, table_words), *others)


class Batch(NamedTuple):
    indices: list[int]
    seconds: float
    memory: float = 0  # at its peak, beyond `engine_memory`


def engine_memory(source: Source) -> float:
    """The bytes that a process needs to score on this source, SVD apart."""
    if not isinstance(source, Counts):
        return _ENGINE_BYTES
    words = sum(len(space.vocabulary.words) for space in source.counted)
    has_other_windows = source.window is not None and source.max_window > source.window[0]
    own_cells = sum(space.cells for space in source.counted) * has_other_windows  # the counted one's are shared
    return _ENGINE_BYTES + words * _BYTES_PER_WORD + own_cells * _BYTES_PER_CELL


class _Path(NamedTuple):
    """A configuration's settings in the order of the stages."""

    preparation: tuple[str, ...]
    weight: tuple[Hashable, ...]
    reduced: bool
    before_reduction: tuple[str, str]
    large_fit: tuple[int, float, int]  # its words, the weight of positions, and its width; zeros if there is none
    after_reduction: tuple[str, ...]
    among_neighbours: tuple[bool, str]


def _path(config: Config) -> _Path:
    return _Path(
        (config.Window, config.StopW, config.MinFFreq, config.MinWFFreq, freq_function(config), config.Smooth),
        SCHEMES[MEASURES[config.VecSim].weight or config.Weight].sweep_order,
        is_svd(config.DimRed),
        (config.MinWFWeight, early_function(config)),
        _large_fit(config),
        (config.DimRed, config.ContextVec, config.Blend, config.VecNorm, late_function(config)),
        (config.Isolation != "0", config.Crowding),
    )


def _large_fit(config: Config) -> tuple[int, float, int]:
    if not (has_large_basis(config) and is_svd(config.DimRed)):
        return 0, 0.0, 0
    return int(config.Basis), float(config.Positions), fitted_width(used_rank(config.DimRed))


def _by_path(configs: Sequence[Config]) -> list[tuple[_Path, list[int]]]:
    groups: dict[Hashable, list[int]] = {}
    for index, config in enumerate(configs):
        groups.setdefault((config[1:], MEASURES[config.VecSim].weight), []).append(index)
    return sorted((_path(configs[indices[0]]), indices) for indices in groups.values())


def work_order(configs: Sequence[Config]) -> list[int]:
    """The configurations' indices, those with a common prefix of stages next to each other."""
    return [index for _, indices in _by_path(configs) for index in indices]


@cache
def _has_own_sums(measure: str) -> bool:
    return not is_fused((MEASURES[measure].score,))


def _classes(path: _Path, size: Workload) -> float:
    """About how many cells smoothing adds to a row."""
    smooth = path.preparation[-1]
    classes = 0.0 if smooth == "NoSmooth" else size.table_cells**0.5 * (20 if smooth.startswith("Freq") else 1)
    return min(classes, size.table_words)


def _cells(path: _Path, size: Workload) -> float:
    return size.cells + size.words * _classes(path, size)


def _fitted_cells(path: _Path, size: Workload) -> float:
    """The cells of a large basis: its words are the commonest, so they have more than their share."""
    words, positions, _ = path.large_fit
    window = size.topic_cells if path.preparation[0] == TOPICS else size.table_cells
    return (window + bool(positions) * size.position_cells) * min(1, words / size.table_words) ** 0.2


def _svd_memory(path: _Path, size: Workload) -> float:
    """The basis words' rows, which hold up to half of the table and are copied once; and their Gram matrix."""
    if path.large_fit[0]:
        return _fitted_cells(path, size) * _BYTES_PER_FITTED_CELL + path.large_fit[2] * _BYTES_PER_DIRECTION
    rows = size.table_cells * _BYTES_PER_CELL + size.basis_words * _classes(path, size) * _BYTES_PER_CLASS_CELL
    return rows + size.basis_words**2 * _BYTES_PER_GRAM_CELL if path.reduced else 0.0


def _step_seconds(path: _Path, previous: _Path | None, size: Workload) -> float:
    """The cost of the stages that `path` does not share with the one before it."""
    cells, seconds = _cells(path, size), 0.0
    if previous is None or path.preparation != previous.preparation:
        seconds += cells * _PER_CELL_PREPARED + bool(path.preparation[-2]) * size.table_cells * _PER_TABLE_CELL
    if previous is None or path[:2] != previous[:2]:
        seconds += cells * _PER_CELL_WEIGHED
    is_new_fit = previous is None or path[:5] != previous[:5]
    if path.large_fit[0] and is_new_fit:
        seconds += _fitted_cells(path, size) * (_PER_CELL_PREPARED + _PER_CELL_AND_DIRECTION * path.large_fit[2])
    elif path.reduced and is_new_fit:
        gram = _PER_GRAM_CELL * size.basis_words * size.table_cells
        gram *= _SMOOTHED_GRAM if path.preparation[-1].startswith("Freq") else 1
        seconds += gram + _PER_GRAM_CELL_AND_FACTOR * size.basis_words**2 * min(_USUAL_FACTORS, size.basis_words)
    return seconds


def _finish_seconds(path: _Path, measures: list[str], size: Workload) -> float:
    cells = size.words * 300 if path.reduced else _cells(path, size)
    per_cell = _PER_CELL_FINISHED + _PER_CELL_FIRST_MEASURE * sum(map(_has_own_sums, measures)) ** 0.65
    crowding = size.words * _PER_CROWDED_WORD * (path.among_neighbours != (False, "Ignore"))
    return 2e-4 + crowding + cells * per_cell + len(measures) * size.comparisons * _PER_COMPARISON


def batches(configs: Sequence[Config], size: Workload, seconds: float = 2.0) -> list[Batch]:
    """Batches of about `seconds` of CPU time each, longer where cutting would repeat an SVD or a smoothing."""
    planned: list[Batch] = []
    indices: list[int] = []
    cost, memory, previous = 0.0, 0.0, None

    def unit(entry: tuple[_Path, list[int]]) -> Hashable:
        path = entry[0]
        if path.reduced:
            return path[:5]
        return path[:3] if _cells(path, size) * _PER_CELL_WEIGHED > seconds / 100 or len(entry[1]) < 50 else path

    for _, entries in groupby(_by_path(configs), unit):
        for path, members in entries:
            measures = [configs[index].VecSim for index in members]
            cost += _step_seconds(path, previous, size) + _finish_seconds(path, measures, size)
            memory = max(memory, _svd_memory(path, size))
            indices += members
            previous = path
        if cost >= seconds:
            planned.append(Batch(indices, cost, memory))
            indices, cost, memory, previous = [], 0.0, 0.0, None
    return [*planned, Batch(indices, cost, memory)] if indices else planned
