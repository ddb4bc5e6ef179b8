"""Dense models with a large basis: the fit of a space's contexts, and the steps of `model/dense/` on top of it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache

from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.spaces import Space
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import WordList
from dsmopt.engine.contexts import Block, Contexts, map_strips, side_by_side
from dsmopt.engine.kept_rows import Deliver, KeptRows, in_blocks
from dsmopt.engine.prepared import Preparation, Prepared
from dsmopt.engine.stored_fits import fit_path
from dsmopt.model.config import Config
from dsmopt.model.dense.basis import Basis
from dsmopt.model.dense.pipeline import steps_of
from dsmopt.model.dense.spellings import spelling_counts
from dsmopt.model.dense.step import Step
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.parameter import Stage
from dsmopt.model.reduction import dimensions_of, fitted_rank, select_coordinates, used_rank
from dsmopt.model.spelling_index import MOST_LENDERS
from dsmopt.model.subspace import Directions, Strip, fitted_width, leading_directions, random_start
from dsmopt.model.svd.bands import Banded, rows_of
from dsmopt.model.table import Table
from dsmopt.runtime import array_cache
from dsmopt.runtime.allocator import release_freed_memory
from dsmopt.runtime.threads import in_background, one_blas_thread

_WORTH_STORING = 1_000_000  # cells of the basis


def has_large_basis(config: Config) -> bool:
    return config.Basis != Basis.parameter.off


def fit_key(config: Config) -> tuple[Hashable, ...]:
    """Return a key that is equal for the configurations that share one SVD, exact or randomized."""
    same_scheme = config._replace(Weight=SCHEMES[config.Weight].identity.key)
    width = fitted_width(used_rank(config.DimRed)) if has_large_basis(config) else fitted_rank(config.DimRed)
    return same_scheme.before(Stage.REDUCTION), width


class Embeddings:
    """The dense models of one source, with the work that they share."""

    def __init__(self, counts: Counts, prepare: Callable[[Preparation], list[Prepared]], is_reused: bool) -> None:
        self.counts, self._prepare, self.is_reused = counts, prepare, is_reused
        self.table_of = cache(Table)  # of the spellings' spaces
        self.svds: LRUCache[Hashable, _Svd] = LRUCache(3)
        self._kept_rows: LRUCache[Hashable, KeptRows] = LRUCache(3)
        self._contexts: WeakKeyDictionary[Prepared, Contexts] = WeakKeyDictionary()
        self._words: LRUCache[tuple[Step, WordList], WordList] = LRUCache(256)

    def of(self, config: Config, space: int) -> "Embedding":
        """Return a configuration's model of one space. Nothing is fitted until a vector is asked for."""
        return Embedding(Fit(self, config, space), steps_of(config.before(Stage.NORMALISATION), Step))

    def vectors(self, config: Config, space: int, rows: np.ndarray) -> np.ndarray:
        """Return these rows' vectors. The steps look up their words, which is work in Python, during the fit."""
        embedding = self.of(config, space)
        with one_blas_thread():  # once for both threads, or the first to finish would lift the limit
            embedding.fit.begin()
            return embedding.vectors(rows)

    def words(self, steps: tuple[Step, ...], space: int) -> WordList:
        """Return the words that a space has after these steps."""
        words = self._source_words[space]
        for step in steps:
            if (step, words) not in self._words:
                self._words[step, words] = step.words(words, self.counts)
            words = self._words[step, words]
        return words

    def kept_rows(self, key: Hashable, height: int, width: int) -> KeptRows:
        """Return the place for the first rows of a matrix, from which other rows borrow."""
        if key not in self._kept_rows:
            self._kept_rows[key] = KeptRows(np.arange(min(height, MOST_LENDERS * self.is_reused)), height, width)
        return self._kept_rows[key]

    def contexts(self, preparation: Preparation, space: int) -> tuple[Prepared, Contexts]:
        prepared = self._prepare(preparation)[space]
        if prepared not in self._contexts:
            self._contexts[prepared] = Contexts(prepared)
        return prepared, self._contexts[prepared]

    @cached_property
    def _source_words(self) -> list[WordList]:
        return self.counts.word_lists


@dataclass(frozen=True)
class Embedding:
    """A fit, and some steps after it."""

    fit: "Fit"
    steps: tuple[Step, ...]

    @property
    def words(self) -> WordList:
        return self.fit.shared.words(self.steps, self.fit.space)

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        if not self.steps:
            return self.fit.vectors(rows)
        step, before, words = self.steps[-1], Embedding(self.fit, self.steps[:-1]), self.words
        if not (step.is_kept and self.fit.shared.is_reused):
            return step.vectors(before, words, rows)
        key = (self.fit.key, self.fit.config.DimRed, self.steps)
        kept = self.fit.shared.kept_rows(key, len(words.frequencies), self.fit.dimensions)
        return kept.take(rows, lambda new, deliver: in_blocks(step.vectors(before, words, new), deliver))

    def with_settings(self, **settings: str) -> "Embedding":
        return Embedding(Fit(self.fit.shared, self.fit.config._replace(**settings), self.fit.space), self.steps)


class _Svd:
    """Fitted directions, and the basis words' coordinates, which are the dearest and the most wanted."""

    def __init__(self, directions: Directions, basis_rows: np.ndarray, words: int) -> None:
        self.right, self.singular = directions
        self.coordinates = KeptRows(basis_rows, words, len(self.singular))


class Fit:
    """The randomized SVD of one space's contexts. `model/dense/step.py` says what its methods return."""

    def __init__(self, shared: Embeddings, config: Config, space: int) -> None:
        self.shared, self.config, self.space = shared, config, space
        self.counts, self.dimensions = shared.counts, dimensions_of(config.DimRed)
        self.key = (space, *fit_key(config))
        self._lengths = {config.Window: 1.0}  # of each kind of context
        for step in steps_of(config, Step):
            self._lengths |= step.contexts()
        self._fitted: Callable[[], _Svd] | None = None

    def begin(self) -> None:
        """Start the fit, if it is new and a core is to spare."""
        if not (self._fitted or self.key in self.shared.svds):
            self._fitted = in_background(partial(self._new_svd, self._blocks()))

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        return self._projected(self._svd.coordinates, self._blocks(), rows)

    def spelling_vectors(self, rows: np.ndarray) -> np.ndarray:
        spelt = spelling_counts(self.counts)
        blocks = self._blocks(spelt.spaces)
        return self._projected(self.shared.kept_rows(self.key, len(spelt.words), len(self._svd.singular)), blocks, rows)

    def context_vectors(self, rows: np.ndarray) -> Callable[[slice], np.ndarray]:
        svd, (distinct, places) = self._svd, np.unique(rows, return_inverse=True)
        columns = np.where(distinct == UNKNOWN, UNKNOWN, self._blocks()[0].contexts.columns_of(distinct))[places]

        def of(some: slice) -> np.ndarray:
            known, out = columns[some] != UNKNOWN, np.zeros((len(columns[some]), self.dimensions), np.float32)
            right = rows_of(svd.right, columns[some][known])[:, : len(svd.singular)]
            out[known] = self._selected(right * svd.singular.astype(np.float32))
            return out

        return of

    def context_weights(self, rows: np.ndarray) -> sp.csr_array:
        """Return the weight of each of these rows' words as a context of each. UNKNOWN rows have none."""
        window, known = self._blocks()[0], np.flatnonzero(rows != UNKNOWN)
        columns = window.contexts.columns_of(rows[known])
        among = side_by_side([window], self.config, rows[known])[:, columns[columns != UNKNOWN]].tocoo()
        cells = known[among.row], known[columns != UNKNOWN][among.col]
        return sp.csr_array((among.data, cells), shape=(len(rows), len(rows)))

    def _projected(self, kept: KeptRows, blocks: list[Block], rows: np.ndarray) -> np.ndarray:
        svd = self._svd

        def project(new: np.ndarray, deliver: Deliver) -> None:
            def of_strip(strip: slice, weights: sp.csr_array) -> None:
                coordinates = np.empty((weights.shape[0], len(svd.singular)), np.float32)
                Banded(weights).multiply(svd.right, coordinates)
                deliver(strip, coordinates)

            map_strips(of_strip, blocks, self.config, new)

        return kept.take(rows, project, self._selected)

    def _selected(self, coordinates: np.ndarray) -> np.ndarray:
        return select_coordinates(coordinates, self._svd.singular, self.config.DimRed)

    def _blocks(self, others: Mapping[str, Space] | None = None) -> list[Block]:
        """The source's rows, or those of `others`, which are weighed by the source's statistics."""
        found = []
        for name, length in self._lengths.items():
            prepared, contexts = self.shared.contexts(Preparation.of(self.config)._replace(window=name), self.space)
            found.append(
                Block(
                    prepared if others is None else prepared.with_rows(self.shared.table_of(others[name])),
                    contexts,
                    length,
                )
            )
        return found

    @cached_property
    def _svd(self) -> _Svd:
        self.begin()
        if self._fitted:
            self.shared.svds[self.key] = self._fitted()
        return self.shared.svds[self.key]

    def _new_svd(self, kinds: list[Block]) -> _Svd:
        frequencies = kinds[0].prepared.table.word_frequency
        rows = Basis(self.config.Basis).rows(frequencies)
        return _Svd(self._stored_or_fitted(kinds, rows), rows, len(frequencies))

    def _stored_or_fitted(self, kinds: list[Block], rows: np.ndarray) -> Directions:
        table, path = kinds[0].prepared.table, None
        if self.shared.is_reused and table.lengths[rows].sum() >= _WORTH_STORING:
            path = fit_path((self.counts.fingerprint, self.key), *(kind.contexts.features for kind in kinds))
        if stored := path and array_cache.load(path, *Directions._fields):
            return Directions(*stored)
        row_weights = Basis(self.config.Basis).row_weights(table.word_frequency[rows])

        def strip_of(strip: slice, weights: sp.csr_array) -> Strip:
            weights.data *= np.repeat(row_weights[strip], np.diff(weights.indptr))
            return Strip.of(weights)

        start = in_background(partial(random_start, len(rows), fitted_width(used_rank(self.config.DimRed))))
        directions = leading_directions(map_strips(strip_of, kinds, self.config, rows), start())
        release_freed_memory()
        if path:
            array_cache.save(path, **directions._asdict())
        return directions
