"""Ordering and batching configurations so that they share work, and estimating what they cost."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from itertools import groupby
from types import MappingProxyType
from typing import NamedTuple, cast

import numpy as np

from dsmopt.data.benchmarks.benchmark import ANALOGIES, LABELLED, Benchmark
from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.source import Source, VectorSource
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.engine.sharing import early_function, freq_function, late_function
from dsmopt.model.config import Config
from dsmopt.model.dense.basis import Basis
from dsmopt.model.dense.pipeline import steps_of
from dsmopt.model.dense.step import Step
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
_PER_TEXT, _PER_TWO_TEXTS, _PER_ANALOGY = 1e-4, 2e-8, 2e-4
_USUAL_FACTORS = 400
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
    companion_cells: Mapping[str, int] = MappingProxyType({})
    trial_seconds: float = 0  # for making the vectors of texts, and for finding the nearest texts or words

    @classmethod
    def of(cls, source: Source, benchmark: Benchmark, svd_words: BasisWords = None) -> "Workload":
        comparisons, words = sum(len(item) - 1 for item in benchmark.items), len(benchmark.words)
        texts = len(benchmark.texts)
        seconds = texts * (_PER_TEXT + (benchmark.kind == LABELLED) * min(texts, 10_000) * _PER_TWO_TEXTS)
        seconds += (benchmark.kind == ANALOGIES) * len(benchmark) * _PER_ANALOGY
        if not isinstance(source, Counts):
            return cls(comparisons, words, words * cast(VectorSource, source).dimension, trial_seconds=seconds)
        cells = np.zeros(words, np.int64)
        for space in source.spaces:
            rows = np.fromiter(map(space.vocabulary.row, benchmark.words), np.int64, words)
            cells = np.maximum(cells, np.diff(space.matrix.indptr)[rows] * (rows != UNKNOWN))
        table_words = max(space.matrix.shape[0] for space in source.spaces)
        basis = basis_or_default(svd_words, source.kind)
        basis = basis if isinstance(basis, int) else len(basis)
        table_cells = sum(space.cells for space in source.spaces)
        others = {name: sum(space.cells for space in spaces) for name, spaces in source.companions.items()}
        return cls(
            comparisons, words, int(cells.sum()), table_cells, table_words, min(basis, table_words), others, seconds
        )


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


class _Fit(NamedTuple):
    """What decides an SVD, beside the weights."""

    basis: str  # empty for the exact SVD, and if there is none
    contexts: tuple[tuple[str, float], ...] = ()
    width: int = 0


class _Path(NamedTuple):
    """A configuration's settings in the order of the stages."""

    window: str
    filters: tuple[str, ...]
    freq_function: str
    smooth: str
    weight: tuple[Hashable, ...]
    reduced: bool
    before_reduction: tuple[str, str]
    fit: _Fit
    reduction: str
    steps: tuple[Step, ...]
    after_reduction: tuple[str, str]

    def shares(self, other: "_Path | None", last: str) -> bool:
        """Return whether the other has the same settings up to the field `last`."""
        return other is not None and self.up_to(last) == other.up_to(last)

    def up_to(self, last: str) -> Hashable:
        return self[: self._fields.index(last) + 1]


def _path(config: Config) -> _Path:
    steps, fit = steps_of(config, Step), _Fit("")
    if steps_of(config, Basis) and is_svd(config.DimRed):
        contexts = tuple(kind for step in steps for kind in step.contexts().items())
        fit = _Fit(config.Basis, contexts, fitted_width(used_rank(config.DimRed)))
    return _Path(
        config.Window,
        (config.StopW, config.MinFFreq, config.MinWFFreq),
        freq_function(config),
        config.Smooth,
        SCHEMES[MEASURES[config.VecSim].weight or config.Weight].sweep_order,
        is_svd(config.DimRed),
        (config.MinWFWeight, early_function(config)),
        fit,
        config.DimRed,
        steps,
        (config.VecNorm, late_function(config)),
    )


def fit_key_of(config: Config) -> Hashable:
    """Return a key that is equal for configurations that share their weights, and their SVD if they have one."""
    return _path(config).up_to("fit")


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
    classes = (
        0.0 if path.smooth == "NoSmooth" else size.table_cells**0.5 * (20 if path.smooth.startswith("Freq") else 1)
    )
    return min(classes, size.table_words)


def _cells(path: _Path, size: Workload) -> float:
    return size.cells + size.words * _classes(path, size)


def _fitted_cells(path: _Path, size: Workload) -> float:
    """Return the cells of a large basis."""
    kinds = [path.window, *(name for name, _ in path.fit.contexts)]
    cells = sum(size.companion_cells.get(name, size.table_cells) for name in kinds)
    return cells * Basis(path.fit.basis).share_of_cells(size.table_words)


def _svd_memory(path: _Path, size: Workload) -> float:
    """The basis words' rows, which hold up to half of the table and are copied once; and their Gram matrix."""
    if path.fit.basis:
        return _fitted_cells(path, size) * _BYTES_PER_FITTED_CELL + path.fit.width * _BYTES_PER_DIRECTION
    rows = size.table_cells * _BYTES_PER_CELL + size.basis_words * _classes(path, size) * _BYTES_PER_CLASS_CELL
    return rows + size.basis_words**2 * _BYTES_PER_GRAM_CELL if path.reduced else 0.0


def _fit_seconds(path: _Path, size: Workload) -> float:
    return _fitted_cells(path, size) * (_PER_CELL_PREPARED + _PER_CELL_AND_DIRECTION * path.fit.width)


def _step_seconds(path: _Path, previous: _Path | None, size: Workload) -> float:
    """The cost of the stages that `path` does not share with the one before it."""
    cells, seconds = _cells(path, size), 0.0
    if not path.shares(previous, "smooth"):
        seconds += cells * _PER_CELL_PREPARED + bool(path.freq_function) * size.table_cells * _PER_TABLE_CELL
    if not path.shares(previous, "weight"):
        seconds += cells * _PER_CELL_WEIGHED
    if path != previous:  # the settings of texts share the words' vectors
        seconds += size.words * sum(step.seconds_per_word for step in path.steps)
    is_new_fit = not path.shares(previous, "fit")
    if path.fit.basis and is_new_fit:
        seconds += _fit_seconds(path, size)
    elif path.reduced and is_new_fit:
        gram = _PER_GRAM_CELL * size.basis_words * size.table_cells
        gram *= _SMOOTHED_GRAM if path.smooth.startswith("Freq") else 1
        seconds += gram + _PER_GRAM_CELL_AND_FACTOR * size.basis_words**2 * min(_USUAL_FACTORS, size.basis_words)
    return seconds


def _finish_seconds(path: _Path, measures: list[str], size: Workload) -> float:
    cells = size.words * 300 if path.reduced else _cells(path, size)
    per_cell = _PER_CELL_FINISHED + _PER_CELL_FIRST_MEASURE * sum(map(_has_own_sums, measures)) ** 0.65
    return 2e-4 + cells * per_cell + len(measures) * (size.comparisons * _PER_COMPARISON + size.trial_seconds)


def batches(configs: Sequence[Config], size: Workload, seconds: float = 2.0) -> list[Batch]:
    """Batches of about `seconds` of CPU time each, longer where cutting would repeat an SVD or a smoothing."""
    planned: list[Batch] = []
    indices: list[int] = []
    cost, memory, previous = 0.0, 0.0, None

    def unit(entry: tuple[_Path, list[int]]) -> Hashable:
        path = entry[0]
        if path.reduced:
            return path.up_to("fit")
        return (
            path.up_to("reduced")
            if _cells(path, size) * _PER_CELL_WEIGHED > seconds / 100 or len(entry[1]) < 50
            else path
        )

    for _, entries in groupby(_by_path(configs), unit):
        further_fits = 0.0  # the steps of one fit share theirs
        for path, members in entries:
            if (needed := sum(step.further_fits for step in path.steps)) > further_fits and path.fit.basis:
                cost, further_fits = cost + (needed - further_fits) * _fit_seconds(path, size), needed
            measures = [configs[index].VecSim for index in members]
            cost += _step_seconds(path, previous, size) + _finish_seconds(path, measures, size)
            memory = max(memory, _svd_memory(path, size))
            indices += members
            previous = path
        if cost >= seconds:
            planned.append(Batch(indices, cost, memory))
            indices, cost, memory, previous = [], 0.0, 0.0, None
    return [*planned, Batch(indices, cost, memory)] if indices else planned
