"""Similarities and vectors from ready-made word vectors."""

from collections.abc import Hashable
from typing import cast

import numpy as np
from cachetools import LRUCache

from dsmopt.data.sources.source import VariedVectors, VectorSource, variants_of
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import WordList
from dsmopt.engine.bases import known_rows
from dsmopt.engine.comparisons import Comparisons, Tile, tiles
from dsmopt.engine.sharing import AFTER_REDUCTION, BEFORE_REDUCTION, Job, Step, grouped, score_tile, through
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import OFF
from dsmopt.model.reduction import BasisWords, basis_or_default, common_directions, needs_basis, remove_common
from dsmopt.model.sparse.layout import Layout
from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.threads import one_blas_thread


class VectorModels:
    """Every model of one source of vectors."""

    def __init__(self, source: VectorSource, basis_words: BasisWords) -> None:
        self._source, self._basis_words = source, basis_or_default(basis_words, source.kind)
        self._variants = variants_of(source)
        if self._variants and isinstance(self._basis_words, int):  # its vocabulary grows with use
            self._basis_words = source.ranked_words(self._basis_words)
        self._stages = [*BEFORE_REDUCTION, Step(_fitting_settings, self._remove_common), *AFTER_REDUCTION]
        self._common: LRUCache[Hashable, tuple[np.ndarray, np.ndarray]] = LRUCache(64)
        self._read: LRUCache[Hashable, np.ndarray] = LRUCache(8 if self._variants else 2)
        self._layouts: LRUCache[Hashable, Layout] = LRUCache(2)

    def word_lists(self, config: Config) -> list[WordList]:
        return [getattr(self._source, "word_list", None) or WordList(self._source.vocabulary, np.zeros(0))]

    def spaces(self, config: Config, comparisons: Comparisons) -> np.ndarray:
        return np.zeros(len(comparisons.item_starts) - 1, np.int64)

    def covered(self, config: Config, comparisons: Comparisons) -> np.ndarray:
        return comparisons.per_item(np.logical_and, comparisons.rows(self._source.vocabulary) != UNKNOWN)

    def fill_similarities(self, comparisons: Comparisons, jobs: list[Job], out: np.ndarray) -> None:
        rows = comparisons.rows(self._source.vocabulary)
        words = np.setdiff1d(rows, [UNKNOWN])
        by_variant = grouped(jobs, self._variant) if self._variants else {None: jobs}
        lengths = np.broadcast_to(self._source.dimension, len(self._source.vocabulary.words))
        for tile in tiles(comparisons, rows, np.ones(len(comparisons), dtype=bool), lengths):
            for variant, group in by_variant.items():
                values = self._take(words, variant)[np.searchsorted(words, tile.words)].ravel()
                score_tile(Rows(self._layout(tile), values), group, self._stages, None, out, tile.positions)

    def vectors(self, config: Config, words: Comparisons, space: int | None = None) -> np.ndarray:
        rows = words.rows(self._source.vocabulary)
        matrix = self._from_source(rows[rows != UNKNOWN], self._variant(config))
        out = np.zeros((len(rows), self._source.dimension))
        out[rows != UNKNOWN] = through(Rows.of_dense(matrix), config, self._stages).values.reshape(matrix.shape)
        return out

    def _variant(self, config: Config) -> str | None:
        return config.Source if self._variants and config.Source != OFF["Source"] else None

    def _from_source(self, words: np.ndarray, variant: str | None) -> np.ndarray:
        return cast(VariedVectors, self._source).take(words, variant) if variant else self._source.take(words)

    def _take(self, words: np.ndarray, variant: str | None) -> np.ndarray:
        if (key := (words.tobytes(), variant)) not in self._read:  # each reading of a large file takes seconds
            self._read[key] = self._from_source(words, variant)
        return self._read[key]

    def _layout(self, tile: Tile) -> Layout:
        key = tile.first.tobytes(), tile.second.tobytes()
        if key not in self._layouts:
            self._layouts[key] = Layout.of_dense(len(tile.words), self._source.dimension, tile.first, tile.second)
        return self._layouts[key]

    def _remove_common(self, rows: Rows, config: Config | None) -> Rows:
        if config is None:
            return rows
        dimension, key = self._source.dimension, config.before(Stage.REDUCTION)
        with one_blas_thread():
            if key not in self._common:
                plain = self._take(self._basis_rows(), self._variant(config))
                basis = through(Rows.of_dense(plain), config, BEFORE_REDUCTION)
                self._common[key] = common_directions(basis.values.reshape(-1, dimension))
            matrix = remove_common(rows.values.reshape(-1, dimension), *self._common[key], config.DimRed)
        return rows.with_values(matrix.ravel())

    def _basis_rows(self) -> np.ndarray:
        if isinstance(self._basis_words, int):
            return np.arange(min(self._basis_words, len(self._source.vocabulary.words)))
        if not len(rows := known_rows(self._source.vocabulary, self._basis_words)):
            raise DsmoptError("None of svd_words has a vector, so Centre and RemoveTop have nothing to be fitted on.")
        return rows


def _fitting_settings(config: Config) -> Config | None:
    """The configuration without the settings that come after DimRed; None if there is nothing to fit."""
    if not needs_basis(config.DimRed):
        return None
    return config.before(Stage.NORMALISATION)
