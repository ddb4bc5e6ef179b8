"""Similarities and vectors from counts."""

from collections.abc import Collection, Hashable, Iterator
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache

from dsmopt.data.counts.source import POSITIONS, Counts
from dsmopt.data.words.languages import stop_words as stop_list
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.engine.bases import Bases, basis_key
from dsmopt.engine.comparisons import Comparisons, Tile, tiles
from dsmopt.engine.embeddings import Embeddings, basis_words, fit_key, has_large_basis, second_opinion
from dsmopt.engine.prepared import Preparation, Prepared
from dsmopt.engine.sharing import AFTER_REDUCTION, Job, grouped, score_tile, through
from dsmopt.model.config import Config
from dsmopt.model.counts import KeptCounts
from dsmopt.model.crowding import ISOLATION_WORDS, with_isolation
from dsmopt.model.filters import CountFilters
from dsmopt.model.formulas.similarity.compare import CorpusFacts
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.formulas.weighting.cells import Cells
from dsmopt.model.parameter import Stage
from dsmopt.model.reduction import BasisWords, needs_basis, select_coordinates, unit_rows, used_rank
from dsmopt.model.smoothing import Smoother
from dsmopt.model.sparse.filled import written_out
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.table import TILE_CELLS, Table
from dsmopt.runtime.memory import require_memory

_AS_COUNTED = Preparation("AsCounted", CountFilters(), "", "NoSmooth", frozenset())
_BYTES_PER_SMOOTHED_CELL = 36


def _svd_key(config: Config) -> Hashable:
    return fit_key(config) if has_large_basis(config) else basis_key(config)


class _Window:
    """The source's spaces in one window, with what has been computed from them."""

    def __init__(self, source: Counts) -> None:
        self.tables = [Table(space, source.corpus_tokens) for space in source.spaces]
        self.counts: LRUCache[Hashable, list[KeptCounts]] = LRUCache(4)
        self.prepared: LRUCache[Preparation, list[Prepared]] = LRUCache(3)
        self.cells: LRUCache[tuple[Hashable, ...], Cells] = LRUCache(
            TILE_CELLS * 5 // 4, getsizeof=lambda cells: len(cells.taken.rows.values) + TILE_CELLS // 16
        )


class CountModels:
    """Every model of one source of counts."""

    def __init__(self, source: Counts, stop_words: Collection[str] | None, svd_words: BasisWords) -> None:
        self._source, self._stop_words = source, stop_words
        self._bases = Bases(source, svd_words)
        self._embeddings = Embeddings(source)
        self._windows: LRUCache[str, _Window] = LRUCache(2)
        self._companions: LRUCache[str, _Window] = LRUCache(2)

    def covered(self, comparisons: Comparisons) -> np.ndarray:
        covered = np.zeros(len(comparisons.item_starts) - 1, dtype=bool)
        for rows, items in self._rows_and_items(_AS_COUNTED, comparisons):
            covered |= items & comparisons.per_item(np.logical_and, rows != UNKNOWN)
        return covered

    def fill_similarities(self, comparisons: Comparisons, jobs: list[Job], out: np.ndarray) -> None:
        for preparation, group in grouped(jobs, Preparation.of).items():
            by_kind = grouped(group, lambda config: needs_basis(config.DimRed))
            for prepared, rows, items in self._spaces(preparation, comparisons):
                wanted = items[comparisons.item_of]
                if False in by_kind:
                    for tile in tiles(comparisons, rows, wanted, prepared.lengths):
                        self._score_sparse(preparation, prepared, tile, by_kind[False], out)
                for sharing in grouped(by_kind.get(True, []), _svd_key).values():
                    self._window(preparation.window).cells.clear()  # an SVD needs the room
                    self._score_reduced(prepared, comparisons, rows, wanted, sharing, out)

    def co_occurrence(self, config: Config, comparisons: Comparisons) -> np.ndarray:
        """For each comparison, how strongly its words occur together."""
        out = np.zeros(len(comparisons))
        for prepared, rows, items in self._spaces(Preparation.of(config), comparisons):
            first, second = rows[comparisons.first], rows[comparisons.second]
            known = np.flatnonzero(items[comparisons.item_of] & (first != UNKNOWN) & (second != UNKNOWN))
            out[known] = self._embeddings.co_occurrence(prepared, config, first[known], second[known])
        return out

    def context_weights(self, config: Config, words: Comparisons) -> sp.csr_array:
        ((prepared, rows, _),) = self._spaces(Preparation.of(config), words)
        return self._embeddings.context_weights(prepared, config, rows)

    def corpus_facts(self, config: Config, words: Comparisons) -> CorpusFacts:
        ((prepared, rows, _),) = self._spaces(Preparation.of(config), words)
        return prepared.facts(rows)

    def vectors(self, config: Config, words: Comparisons) -> np.ndarray | sp.csr_array:
        """Each word in the space where it is most frequent. The spaces' columns stand side by side."""
        blocks = []
        for prepared, rows, items in self._spaces(Preparation.of(config), words):
            known = np.flatnonzero(items & (rows != UNKNOWN))
            if len(known) == len(rows) and len(self._source.vocabularies) == 1:
                return self._vectors(prepared, config, rows)
            placing = sp.csr_array((np.ones(len(known)), (known, np.arange(len(known)))), shape=(len(rows), len(known)))
            blocks.append(placing @ self._vectors(prepared, config, rows[known]))
        return np.hstack(blocks) if needs_basis(config.DimRed) else sp.hstack(blocks, format="csr")

    def features(self, config: Config) -> list[str]:
        spaces = self._prepared(Preparation.of(config))
        return [
            f"{prepared.table.space.name}:" * (len(spaces) > 1) + prepared.table.space.features[column]
            for prepared in spaces
            for column in np.flatnonzero(prepared.counts.kept).tolist()
        ]

    def _vectors(self, prepared: Prepared, config: Config, words: np.ndarray) -> np.ndarray | sp.csr_array:
        if needs_basis(config.DimRed):
            matrix = self._reduced(prepared, config, words, used_rank(config.DimRed))
            return through(Rows.of_dense(matrix), config, AFTER_REDUCTION).values.reshape(matrix.shape)
        if config.Smooth != "NoSmooth" and config.DimRed == "NoDimRed":
            size = _BYTES_PER_SMOOTHED_CELL * len(words) * prepared.counts.dimension
            require_memory(size, "Smoothing, which gives each word every feature,", "Ask for fewer words.")
        pieces = [written_out(rows).without_zeros().to_sparse() for rows in prepared.rows(words, config)]
        pieces = pieces or [sp.csr_array((0, prepared.table.width))]
        return sp.vstack(pieces, format="csr")[:, np.flatnonzero(prepared.counts.kept)]

    def _score_sparse(
        self, preparation: Preparation, prepared: Prepared, tile: Tile, jobs: list[Job], out: np.ndarray
    ) -> None:
        kept = self._window(preparation.window).cells
        if next(iter(kept), (preparation,))[0] != preparation:  # batches seldom come back to an earlier one
            kept.clear()
        key = (preparation, prepared.table.space.name, *(part.tobytes() for part in tile[1:]))
        if (cells := kept.get(key)) is None:
            cells = prepared.cells(tile.words, tile.first, tile.second)
            if not preparation.smooth.startswith("Freq") and kept.getsizeof(cells) <= kept.maxsize:
                kept[key] = cells
        stages, facts = prepared.stages(cells), prepared.facts(tile.words, cells.taken.totals.sum(axis=1))
        by_scheme = grouped(jobs, lambda config: SCHEMES[config.Weight].identity)
        for group in sorted(by_scheme.values(), key=lambda group: SCHEMES[group[0][1].Weight].sweep_order):
            rows = cells.weigh(SCHEMES[group[0][1].Weight], keep_parts=len(by_scheme) > 2)
            score_tile(rows, group, stages, facts, out, tile.positions)
        cells.forget_parts()

    def _score_reduced(
        self,
        prepared: Prepared,
        comparisons: Comparisons,
        rows: np.ndarray,
        wanted: np.ndarray,
        jobs: list[Job],
        out: np.ndarray,
    ) -> None:
        words = np.setdiff1d(rows[np.concatenate([comparisons.first[wanted], comparisons.second[wanted]])], [UNKNOWN])
        if not len(words):
            return
        totals, rank = prepared.word_totals(words), max(used_rank(config.DimRed) for _, config in jobs)
        for group in grouped(jobs, lambda config: config.before(Stage.NORMALISATION)).values():
            matrix = self._reduced(prepared, group[0][1], words, rank)
            for tile in tiles(comparisons, rows, wanted, np.broadcast_to(matrix.shape[1], len(prepared.lengths))):
                local = np.searchsorted(words, tile.words)
                reduced = Rows.of_dense(matrix[local], tile.first, tile.second)
                facts = prepared.facts(tile.words, totals[local])
                score_tile(reduced, group, AFTER_REDUCTION, facts, out, tile.positions)

    def _reduced(self, prepared: Prepared, config: Config, words: np.ndarray, rank: int) -> np.ndarray:
        """The words' vectors after SVD. `rank` is the most that the configurations which share it will need."""
        if not has_large_basis(config):
            return select_coordinates(*self._bases.project(prepared, config, words, rank), config.DimRed)
        if config.Isolation != "0":
            plain = config._replace(Isolation="0")
            commonest = basis_words(prepared.table.word_frequency, ISOLATION_WORDS)
            own, reference = (self._reduced(prepared, plain, each, rank) for each in (words, commonest))
            return with_isolation(own, reference, config.Isolation)
        kinds = [prepared]
        if config.Positions != "0":
            kinds.append(self._same_space(prepared, Preparation.of(config)._replace(window=POSITIONS)))
        vectors = self._embeddings.vectors(kinds, config, words)
        if config.Blend == "0":
            return vectors
        second = second_opinion(config)
        others = self._reduced(self._same_space(prepared, Preparation.of(second)), second, words, rank)
        return np.hstack([unit_rows(vectors), float(config.Blend) * unit_rows(others)])

    def _same_space(self, prepared: Prepared, preparation: Preparation) -> Prepared:
        return next(each for each in self._prepared(preparation) if each.table.space.name == prepared.table.space.name)

    def _spaces(
        self, preparation: Preparation, comparisons: Comparisons
    ) -> Iterator[tuple[Prepared, np.ndarray, np.ndarray]]:
        placed = self._rows_and_items(preparation, comparisons)
        return ((prepared, *each) for prepared, each in zip(self._prepared(preparation), placed, strict=True))

    def _rows_and_items(
        self, preparation: Preparation, comparisons: Comparisons
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each space, the words' rows in it, and the items that the part-of-speech guess sends there."""
        rows = [comparisons.rows(index, each) for index, each in enumerate(self._source.vocabularies)]
        chosen = np.zeros(len(comparisons.item_starts) - 1, np.int64)
        if len(rows) > 1:
            evidence = []
            for prepared, found in zip(self._prepared(preparation), rows, strict=True):
                frequencies = np.zeros(len(found))
                frequencies[found != UNKNOWN] = prepared.frequencies(found[found != UNKNOWN])
                evidence.append(comparisons.per_item(np.multiply, np.log(1.0001 + frequencies)))
            chosen = np.argmax(evidence, axis=0)
        return [(own, chosen == index) for index, own in enumerate(rows)]

    def _window(self, setting: str) -> _Window:
        # A companion's counts are the source's own, so keeping them costs next to nothing.
        kept = self._companions if setting in self._source.companions else self._windows
        if setting not in kept:
            kept[setting] = _Window(self._source.variant(setting))
        return kept[setting]

    def _prepared(self, preparation: Preparation) -> list[Prepared]:
        window = self._window(preparation.window)
        _, filters, function, smooth, statistics = preparation
        if (filters, function) not in window.counts:
            listed = self._stop_list if filters.stop_words == "true" else ()
            window.counts[filters, function] = [KeptCounts(table, filters, function, listed) for table in window.tables]
        if preparation not in window.prepared:
            window.prepared[preparation] = [
                Prepared(counts, None if smooth == "NoSmooth" else Smoother(counts, smooth), statistics)
                for counts in window.counts[filters, function]
            ]
        return window.prepared[preparation]

    @cached_property
    def _stop_list(self) -> Collection[str]:
        return stop_list(self._source.told_language()) if self._stop_words is None else self._stop_words
