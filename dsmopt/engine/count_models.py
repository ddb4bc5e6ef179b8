"""Similarities and vectors from counts."""

from collections.abc import Collection, Hashable
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache

from dsmopt.data.counts.source import Counts
from dsmopt.data.words.languages import stop_words as stop_list
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import WordList
from dsmopt.engine.bases import Bases
from dsmopt.engine.comparisons import Comparisons, Tile, tiles
from dsmopt.engine.embeddings import Embeddings, fit_key, has_large_basis
from dsmopt.engine.prepared import Preparation, Prepared
from dsmopt.engine.sharing import AFTER_REDUCTION, Job, grouped, score_tile, through
from dsmopt.model.config import Config
from dsmopt.model.counts import KeptCounts
from dsmopt.model.dense.pipeline import steps_of
from dsmopt.model.dense.step import Step
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.compare import CorpusFacts
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.formulas.weighting.cells import Cells
from dsmopt.model.parameter import Stage
from dsmopt.model.reduction import BasisWords, needs_basis, select_coordinates, used_rank
from dsmopt.model.smoothing import Smoother
from dsmopt.model.sparse.filled import written_out
from dsmopt.model.sparse.rows import Matrix, Rows
from dsmopt.model.table import TILE_CELLS, Table
from dsmopt.runtime.memory import require_memory
from dsmopt.runtime.threads import by_blocks

_BYTES_PER_SMOOTHED_CELL = 36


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

    def __init__(
        self, source: Counts, stop_words: Collection[str] | None, svd_words: BasisWords, is_reused: bool
    ) -> None:
        self._source, self._stop_words = source, stop_words
        self._bases = Bases(source, svd_words)
        self._embeddings = Embeddings(source, self._prepared, is_reused)
        self._space_numbers = range(len(source.counted))
        self._windows: LRUCache[str, _Window] = LRUCache(2)
        self._companions: LRUCache[str, _Window] = LRUCache(2)

    def word_lists(self, config: Config) -> list[WordList]:
        """Return the words that the configuration's model has in each space."""
        return [self._embeddings.words(steps_of(config, Step), space) for space in self._space_numbers]

    def spaces(self, config: Config, comparisons: Comparisons) -> np.ndarray:
        """Return each item's space: the part of speech in which its words are commonest."""
        if len(self._space_numbers) == 1:
            return np.zeros(len(comparisons.item_starts) - 1, np.int64)
        evidence = []
        for prepared, vocabulary in zip(self._prepared(Preparation.of(config)), self._source.vocabularies, strict=True):
            rows = comparisons.rows(vocabulary)
            frequencies = np.zeros(len(rows))
            frequencies[rows != UNKNOWN] = prepared.frequencies(rows[rows != UNKNOWN])
            evidence.append(comparisons.per_item(np.multiply, np.log(1.0001 + frequencies)))
        return np.argmax(evidence, axis=0)

    def covered(self, config: Config, comparisons: Comparisons) -> np.ndarray:
        rows = [comparisons.rows(words.vocabulary) for words in self.word_lists(config)]
        return np.choose(
            self.spaces(config, comparisons), [comparisons.per_item(np.logical_and, each != UNKNOWN) for each in rows]
        )

    def fill_similarities(self, comparisons: Comparisons, jobs: list[Job], out: np.ndarray) -> None:
        for preparation, group in grouped(jobs, Preparation.of).items():
            is_reduced = grouped(group, lambda config: needs_basis(config.DimRed))
            spaces = self.spaces(group[0][1], comparisons)[comparisons.item_of]
            for space, vocabulary in enumerate(self._source.vocabularies):
                if False in is_reduced:
                    prepared = self._prepared(preparation)[space]
                    for tile in tiles(comparisons, comparisons.rows(vocabulary), spaces == space, prepared.lengths):
                        self._score_sparse(preparation, prepared, tile, is_reduced[False], out)
                for sharing in grouped(is_reduced.get(True, []), fit_key).values():
                    self._window(preparation.window).cells.clear()  # an SVD needs the room
                    self._score_reduced(space, comparisons, spaces == space, sharing, out)

    def context_weights(self, config: Config, words: Comparisons, space: int) -> sp.csr_array:
        """Return the weight of each word as a context of each. Contexts are the source's words, so those stand in."""
        return self._embeddings.of(config, space).fit.context_weights(words.rows(self._source.vocabularies[space]))

    def corpus_facts(self, config: Config, words: Comparisons, space: int) -> CorpusFacts:
        """Return what a few measures know beyond the vectors. An unknown word has the frequency 0."""
        rows = words.rows(self.word_lists(config)[space].vocabulary)
        facts, frequencies = self._facts(config, space, rows[rows != UNKNOWN]), np.zeros((2, len(rows)))
        frequencies[:, rows != UNKNOWN] = facts.c, facts.R
        return CorpusFacts(frequencies[0], frequencies[1], facts.N, facts.W)

    def vectors(self, config: Config, words: Comparisons, space: int | None = None) -> Matrix:
        """Return the words' vectors in one space; or each in its commonest, with the spaces' columns side by side."""
        blocks, lists = [], self.word_lists(config)
        spaces = self.spaces(config, words) if space is None else space
        for number in self._space_numbers if space is None else [space]:
            rows = words.rows(lists[number].vocabulary)
            known = np.flatnonzero((spaces == number) & (rows != UNKNOWN))
            block = self._vectors(config, number, rows[known])
            if len(known) < len(rows):
                block = sp.eye_array(len(rows), dtype=block.dtype, format="csc")[:, known].tocsr() @ block
            blocks.append(block)
        if len(blocks) == 1:
            return blocks[0]
        return np.hstack(blocks) if needs_basis(config.DimRed) else sp.hstack(blocks, format="csr")

    def features(self, config: Config) -> list[str]:
        spaces = self._prepared(Preparation.of(config))
        return [
            f"{prepared.table.space.name}:" * (len(spaces) > 1) + prepared.table.space.features[column]
            for prepared in spaces
            for column in np.flatnonzero(prepared.counts.kept).tolist()
        ]

    def _vectors(self, config: Config, space: int, words: np.ndarray) -> Matrix:
        if needs_basis(config.DimRed):
            matrix = self._reduced(config, space, words, used_rank(config.DimRed))
            return by_blocks(lambda rows: through(Rows.of_dense(matrix[rows]), config, AFTER_REDUCTION).values, matrix)
        prepared = self._prepared(Preparation.of(config))[space]
        if config.Smooth != "NoSmooth" and config.DimRed == "NoDimRed":
            size = _BYTES_PER_SMOOTHED_CELL * len(words) * prepared.counts.dimension
            require_memory(size, "Smoothing, which gives each word every feature,", "Ask for fewer words.")
        pieces = [written_out(rows).without_zeros().to_sparse() for rows in prepared.vectors(words, config)]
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
        self, space: int, comparisons: Comparisons, wanted: np.ndarray, jobs: list[Job], out: np.ndarray
    ) -> None:
        """Score the `wanted` comparisons under configurations that share one SVD."""
        rank = max(used_rank(config.DimRed) for _, config in jobs)
        for config, group in grouped(jobs, lambda config: config.before(Stage.NORMALISATION)).items():
            rows = comparisons.rows(self.word_lists(config)[space].vocabulary)
            words = np.setdiff1d(rows[[comparisons.first[wanted], comparisons.second[wanted]]], [UNKNOWN])
            if not len(words):
                continue
            matrix, facts = self._reduced(config, space, words, rank), None
            if any(MEASURES[each.VecSim].corpus_facts for _, each in group):
                facts = self._facts(config, space, words)
            for tile in tiles(comparisons, rows, wanted, np.broadcast_to(matrix.shape[1], words[-1] + 1)):
                local = np.searchsorted(words, tile.words)
                reduced = Rows.of_dense(matrix[local], tile.first, tile.second)
                own_facts = facts and CorpusFacts(facts.c[local], facts.R[local], facts.N, facts.W)
                score_tile(reduced, group, AFTER_REDUCTION, own_facts, out, tile.positions)

    def _reduced(self, config: Config, space: int, words: np.ndarray, rank: int) -> np.ndarray:
        """Return the words' vectors after SVD. `rank` is the most that the configurations which share it will need."""
        if has_large_basis(config):
            return self._embeddings.vectors(config, space, words)
        prepared = self._prepared(Preparation.of(config))[space]
        return select_coordinates(*self._bases.project(prepared, config, words, rank), config.DimRed)

    def _facts(self, config: Config, space: int, rows: np.ndarray) -> CorpusFacts:
        prepared, words = self._prepared(Preparation.of(config))[space], self.word_lists(config)[space]
        if words.vocabulary is self._source.vocabularies[space]:
            return prepared.facts(rows)
        frequencies = words.frequencies[rows].astype(np.float64)  # a step's own words have no rows of counts
        return CorpusFacts(frequencies, frequencies, prepared.table.corpus_tokens, len(words.frequencies))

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
        return stop_list(self._source.stop_list_language()) if self._stop_words is None else self._stop_words
