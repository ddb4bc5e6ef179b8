"""Dense models with a large basis: the fit of a space's contexts, and the steps of `model/dense/` on top of it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache
from threadpoolctl import threadpool_limits

from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.spaces import Space
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import WordList
from dsmopt.engine.contexts import Contexts, side_by_side
from dsmopt.engine.prepared import Preparation, Prepared
from dsmopt.engine.stored_fits import fit_path
from dsmopt.model.config import Config
from dsmopt.model.dense.basis import Basis
from dsmopt.model.dense.pipeline import steps_of
from dsmopt.model.dense.step import Step
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.parameter import Stage
from dsmopt.model.reduction import dimensions_of, fitted_rank, select_coordinates, used_rank
from dsmopt.model.subspace import Directions, fitted_width, leading_directions
from dsmopt.model.svd.bands import Banded
from dsmopt.runtime import array_cache
from dsmopt.runtime.allocator import release_freed_memory

_WORTH_STORING = 1_000_000  # cells of the basis
_PROJECTED_BYTES = 100 << 20


def has_large_basis(config: Config) -> bool:
    return config.Basis != Basis.parameter.off


def fit_key(config: Config) -> tuple[Hashable, ...]:
    """Return a key that is equal for the configurations that share one SVD, exact or randomized."""
    same_scheme = config._replace(Weight=SCHEMES[config.Weight].identity.key)
    width = fitted_width(used_rank(config.DimRed)) if has_large_basis(config) else fitted_rank(config.DimRed)
    return same_scheme.before(Stage.REDUCTION), width


class Embeddings:
    """The dense models of one source, with the work that they share."""

    def __init__(self, counts: Counts, prepare: Callable[[Preparation], list[Prepared]]) -> None:
        self.counts, self._prepare = counts, prepare
        self.directions: LRUCache[Hashable, Directions] = LRUCache(3)
        self.projections: LRUCache[Hashable, np.ndarray] = LRUCache(_PROJECTED_BYTES, lambda array: array.nbytes + 1)
        self._contexts: WeakKeyDictionary[Prepared, Contexts] = WeakKeyDictionary()
        self._words: LRUCache[tuple[Step, WordList], WordList] = LRUCache(256)

    def of(self, config: Config, space: int) -> "Embedding":
        """Return a configuration's model of one space. Nothing is fitted until a vector is asked for."""
        return Embedding(Fit(self, config, space), steps_of(config.before(Stage.NORMALISATION), Step))

    def words(self, steps: tuple[Step, ...], space: int) -> WordList:
        """Return the words that a space has after these steps."""
        words = self._source_words[space]
        for step in steps:
            if (step, words) not in self._words:
                self._words[step, words] = step.words(words, self.counts)
            words = self._words[step, words]
        return words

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
        return self.steps[-1].vectors(Embedding(self.fit, self.steps[:-1]), self.words, rows)

    def with_settings(self, **settings: str) -> "Embedding":
        return Embedding(Fit(self.fit.shared, self.fit.config._replace(**settings), self.fit.space), self.steps)


class Fit:
    """The randomized SVD of one space's contexts. `model/dense/step.py` says what its methods return."""

    def __init__(self, shared: Embeddings, config: Config, space: int) -> None:
        self.shared, self.config, self.space = shared, config, space
        self.counts, self.dimensions = shared.counts, dimensions_of(config.DimRed)
        self._key = (space, *fit_key(config))
        self._lengths = {config.Window: 1.0}  # of each kind of context
        for step in steps_of(config, Step):
            self._lengths |= step.contexts()

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        key, kept = (self._key, rows.tobytes()), self.shared.projections
        if (coordinates := kept.get(key)) is None:
            right = self._directions.right
            coordinates = Banded(self._weights(rows)) @ right
            if kept.getsizeof(coordinates) <= kept.maxsize:
                kept[key] = coordinates
        return self._selected(coordinates)

    def context_vectors(self, rows: np.ndarray) -> np.ndarray:
        (right, singular), columns = self._directions, self._kind(self.config.Window)[1].columns_of(rows)
        coordinates = np.zeros((len(rows), len(singular)), np.float32)
        coordinates[columns != UNKNOWN] = right[columns[columns != UNKNOWN]] * singular.astype(np.float32)
        return self._selected(coordinates)

    def projected(self, others: Mapping[str, Space], rows: np.ndarray) -> np.ndarray:
        right = self._directions.right
        return self._selected(Banded(self._weights(rows, others)) @ right)

    def context_weights(self, rows: np.ndarray) -> sp.csr_array:
        """Return the weight of each of these rows' words as a context of each. UNKNOWN rows have none."""
        (prepared, contexts), known = self._kind(self.config.Window), np.flatnonzero(rows != UNKNOWN)
        weights = side_by_side([(prepared, contexts, 1.0)], self.config, rows[known])
        columns = contexts.columns_of(rows[known])
        among = weights[:, columns[columns != UNKNOWN]].tocoo()
        cells = known[among.row], known[columns != UNKNOWN][among.col]
        return sp.csr_array((among.data, cells), shape=(len(rows), len(rows)))

    def _selected(self, coordinates: np.ndarray) -> np.ndarray:
        return select_coordinates(coordinates, self._directions.singular, self.config.DimRed)

    def _kind(self, name: str) -> tuple[Prepared, Contexts]:
        return self.shared.contexts(Preparation.of(self.config)._replace(window=name), self.space)

    def _weights(self, rows: np.ndarray, others: Mapping[str, Space] | None = None) -> sp.csr_array:
        kinds = []
        for name, length in self._lengths.items():
            prepared, contexts = self._kind(name)
            kinds.append((prepared if others is None else prepared.with_rows(others[name]), contexts, length))
        return side_by_side(kinds, self.config, rows)

    @cached_property
    def _directions(self) -> Directions:
        if self._key not in self.shared.directions:
            self.shared.directions[self._key] = self._stored_or_fitted()
        return self.shared.directions[self._key]

    def _stored_or_fitted(self) -> Directions:
        basis, table = Basis(self.config.Basis), self._kind(self.config.Window)[0].table
        rows, path = basis.rows(table.word_frequency), None
        if table.lengths[rows].sum() >= _WORTH_STORING:
            path = fit_path(
                (self.counts.fingerprint, self._key), *(self._kind(name)[1].features for name in self._lengths)
            )
        if stored := path and array_cache.load(path, *Directions._fields):
            return Directions(*stored)

        def weighted_rows() -> sp.csr_array:
            weights = self._weights(rows)
            weights.data *= np.repeat(basis.row_weights(table.word_frequency[rows]), np.diff(weights.indptr))
            return weights

        with threadpool_limits(1):  # the last digits must not depend on the number of cores
            directions = leading_directions(weighted_rows(), fitted_width(used_rank(self.config.DimRed)))
        release_freed_memory()
        if path:
            array_cache.save(path, **directions._asdict())
        return directions
