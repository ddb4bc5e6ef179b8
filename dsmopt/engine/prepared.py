"""One space of counts under the settings that come before weighting."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dsmopt.engine.sharing import AFTER_REDUCTION, BEFORE_REDUCTION, Step, freq_function, through
from dsmopt.model.config import Config
from dsmopt.model.counts import KeptCounts
from dsmopt.model.filters import CountFilters
from dsmopt.model.formulas.similarity.compare import CorpusFacts
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.formulas.weighting.cells import Cells
from dsmopt.model.formulas.weighting.feature_statistics import FeatureStatistics
from dsmopt.model.formulas.weighting.smoothed_cells import SmoothedCells
from dsmopt.model.normalisation import normalise
from dsmopt.model.reduction import cut
from dsmopt.model.smoothing import Smoother
from dsmopt.model.sparse.patch import patch_if_small
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.table import Table, row_groups

_CELLS_AT_ONCE = 500_000


class Preparation(NamedTuple):
    """The settings that decide which cells there are, and their statistics."""

    window: str
    filters: CountFilters
    function: str
    smooth: str
    class_statistics: frozenset[str]  # those of the scheme that split a smoothed row's feature classes

    @classmethod
    def of(cls, config: Config) -> "Preparation":
        statistics: frozenset[str] = frozenset()
        if config.Smooth.startswith("Freq"):
            statistics = SCHEMES[config.Weight].identity.symbols & {"H", "K"}
        filters = CountFilters(config.StopW, config.MinFFreq, config.MinWFFreq)
        return cls(config.Window, filters, freq_function(config), config.Smooth, statistics)


class Prepared:
    """Makes any words' rows, up to the weights and beyond."""

    def __init__(self, counts: KeptCounts, smoother: Smoother | None, statistics: frozenset[str]) -> None:
        self.counts, self.table = counts, counts.table
        self._smoother, self._statistics = smoother, statistics

    @cached_property
    def lengths(self) -> np.ndarray:
        """The memory that each row of the space takes, in plain cells."""
        if self._smoother is None:
            return self.table.lengths
        return self.table.lengths + len(self._smoother.classes(self._statistics))

    @cached_property
    def _features(self) -> FeatureStatistics:
        totalled = self._smoother if self._smoother and self._smoother.on_counts else self.counts
        return FeatureStatistics(self.counts, totalled.feature_totals)

    def cells(self, words: np.ndarray, *pairs: np.ndarray) -> Cells:
        taken = self.counts.take(words, *pairs)
        if not (self._smoother and self._smoother.on_counts):
            return Cells(taken, self._features)
        smoothed = taken._replace(rows=self._smoother.smooth(taken.rows, words, self._statistics))
        return SmoothedCells(smoothed, self._features)

    def with_rows(self, others: Table) -> "Prepared":
        """Return the same for other rows with these columns, such as phrases. The features' statistics stay."""
        prepared = Prepared(self.counts.with_table(others), None, frozenset())
        prepared._features = self._features
        return prepared

    def word_totals(self, words: np.ndarray) -> np.ndarray:
        """The words' totals after any Freq transform."""
        if not self.counts.function or not len(words):
            return self.table.word_totals[words]
        pieces = (self.counts.take(words[group]).totals.sum(axis=1) for group in row_groups(self.table.lengths[words]))
        return np.concatenate(list(pieces))

    def frequencies(self, words: np.ndarray, totals: np.ndarray | None = None) -> np.ndarray:
        """The row total, but in dependency counts the word's own frequency."""
        if self.table.space.relations is not None:
            return self.table.word_frequency[words].astype(np.float64)
        return self.word_totals(words) if totals is None else totals

    def facts(self, words: np.ndarray, totals: np.ndarray | None = None) -> CorpusFacts:
        as_counted = self.frequencies(words, self.table.word_totals[words])
        return CorpusFacts(as_counted, self.frequencies(words, totals), self.table.corpus_tokens, self.table.word_types)

    def stages_before_reduction(self, cells: Cells) -> list[Step]:
        smoother = self._smoother
        if smoother is None or smoother.on_counts:
            return list(BEFORE_REDUCTION)
        return [*BEFORE_REDUCTION, Step(lambda _: None, lambda rows, _: smoother.smooth(rows, cells.taken.words))]

    def stages(self, cells: Cells) -> list[Step]:
        """All that follows the weights, for configurations without SVD."""
        totals, word_types = cells.taken.totals.sum(axis=1), self.table.word_types

        def reduce(rows: Rows, setting: str) -> Rows:
            return patch_if_small(rows, cut(rows, setting, totals, word_types))

        return [*self.stages_before_reduction(cells), Step(lambda config: config.DimRed, reduce), *AFTER_REDUCTION]

    def weights(self, words: np.ndarray, config: Config) -> Rows:
        """Return the words' rows as they are before any reduction."""
        cells = self.cells(words)
        return through(cells.weigh(SCHEMES[config.Weight]), config, self.stages_before_reduction(cells))

    def unit_weights(self, words: np.ndarray, config: Config) -> Iterator[Rows]:
        """Yield what the exact SVD takes in, a few words at a time."""
        groups = row_groups(self.lengths[words], _CELLS_AT_ONCE)
        return (normalise(self.weights(words[group], config), "L2") for group in groups)

    def vectors(self, words: np.ndarray, config: Config) -> Iterator[Rows]:
        """Yield the words' finished vectors without SVD, a few words at a time."""
        for group in row_groups(self.lengths[words], _CELLS_AT_ONCE):
            cells = self.cells(words[group])
            yield through(cells.weigh(SCHEMES[config.Weight]), config, self.stages(cells))
