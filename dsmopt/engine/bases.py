"""SVD bases: choosing their words, and keeping them, since each takes seconds to fit."""

import hashlib
from collections.abc import Collection, Hashable
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from platformdirs import user_cache_path
from threadpoolctl import threadpool_limits

from dsmopt import __version__
from dsmopt.data.counts.source import Counts
from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.engine.prepared import Prepared
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.parameter import Stage
from dsmopt.model.reduction import MAX_SVD_BASIS_WORDS, BasisWords, basis_or_default, fitted_rank
from dsmopt.model.svd import Factors, Stack, factorise, fold_in
from dsmopt.runtime import array_cache
from dsmopt.runtime.allocator import release_freed_memory

_MEMORY_BYTES = 40 << 20
_WORTH_STORING = 2000  # basis words; a smaller SVD is quicker to fit again
_STORED_PROJECTIONS = range(10_000, 30_001)  # words: more than a benchmark has, as when listing neighbours
_FOLDED_AT_ONCE = 100_000_000  # cells


def basis_key(config: Config) -> tuple[Hashable, ...]:
    """Equal for configurations that share one SVD."""
    same_scheme = config._replace(Weight=SCHEMES[config.Weight].identity.key)
    return same_scheme.before(Stage.REDUCTION), fitted_rank(config.DimRed)


def known_rows(vocabulary: Vocabulary, words: Collection[str]) -> np.ndarray:
    return np.array(sorted({vocabulary.row(word) for word in words} - {UNKNOWN}), dtype=np.int64)


class Bases:
    """The SVDs of one source."""

    def __init__(self, source: Counts, svd_words: BasisWords) -> None:
        self._source, self._svd_words = source, basis_or_default(svd_words, source.kind)
        self._kept: LRUCache[Hashable, tuple[np.ndarray, np.ndarray]] = LRUCache(
            _MEMORY_BYTES, getsizeof=lambda arrays: arrays[0].nbytes + 1
        )

    def project(self, prepared: Prepared, config: Config, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The words' rows of U·Σ, and Σ."""
        key = (prepared.table.space.name, *basis_key(config))
        if (found := self._kept.get((key, words.tobytes()))) is None:
            with threadpool_limits(1):  # the last digits must not depend on the number of cores
                project = self._project_once if len(words) in _STORED_PROJECTIONS else self._project
                found = project(prepared, config, words, key)
            self._keep((key, words.tobytes()), found)
        return found

    def _project_once(
        self, prepared: Prepared, config: Config, words: np.ndarray, key: Hashable
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take the rows that an earlier process stored, and fold in only the others."""
        path = self._path(("projection", key), self._basis_words(prepared), prepared.counts.kept)
        stored = array_cache.load(path, "words", "coordinates", "singular")
        if stored is None or (missing := ~np.isin(words, stored[0])).mean() > 0.5:
            coordinates, singular = self._project(prepared, config, words, key)
            order = np.argsort(words)
            array_cache.save(path, words=words[order], coordinates=coordinates[order], singular=singular)
            return coordinates, singular
        coordinates = stored[1].take(np.searchsorted(stored[0], words), axis=0, mode="clip")
        if missing.any():
            coordinates[missing] = self._project(prepared, config, words[missing], key)[0]
        return coordinates, stored[2]

    def _project(
        self, prepared: Prepared, config: Config, words: np.ndarray, key: Hashable
    ) -> tuple[np.ndarray, np.ndarray]:
        def stack(rows: np.ndarray) -> Stack:
            return Stack.of(prepared.rows(rows, config, for_svd=True), len(rows), prepared.table.lengths[rows].sum())

        basis_words = self._basis_words(prepared)
        if not (len(basis_words) and len(words)):
            return np.zeros((len(words), 0)), np.zeros(0)
        path = self._path(key, basis_words, prepared.counts.kept) if len(basis_words) >= _WORTH_STORING else None
        release_freed_memory()
        basis = stack(basis_words)
        release_freed_memory()
        stored = self._kept.get(key) or (path and array_cache.load(path, *Factors._fields))
        factors = Factors(*stored) if stored else factorise(basis, fitted_rank(config.DimRed))
        groups = np.array_split(words, 1 + prepared.lengths[words].sum() // _FOLDED_AT_ONCE)
        coordinates = [
            fold_in(basis, factors, stack(group), find_signs=not stored and index == 0)
            for index, group in enumerate(groups)
            if len(group)
        ]
        del basis
        release_freed_memory()
        self._keep(key, factors)
        if path and not stored:
            array_cache.save(path, **factors._asdict())
        return np.concatenate(coordinates), factors.singular

    def _keep(self, key: Hashable, arrays: tuple[np.ndarray, np.ndarray]) -> None:
        if arrays[0].nbytes < _MEMORY_BYTES:
            self._kept[key] = arrays

    def _basis_words(self, prepared: Prepared) -> np.ndarray:
        table = prepared.table
        if isinstance(self._svd_words, int):
            by_frequency = np.argsort(-table.word_frequency.astype(np.float64), kind="stable")
            rows = np.sort(by_frequency[: self._svd_words])
        else:
            rows = known_rows(table.space.vocabulary, self._svd_words)
        if len(rows) > MAX_SVD_BASIS_WORDS:
            raise DsmoptError(f"svd_words has {len(rows):,} known words; the limit is {MAX_SVD_BASIS_WORDS:,}.")
        if not len(rows) and len(self._source.spaces) == 1:
            raise DsmoptError("None of svd_words is in the counts, so SVD has nothing to be fitted on.")
        return rows

    def _path(self, key: Hashable, basis_words: np.ndarray, kept_features: np.ndarray) -> Path:
        described = repr((__version__, self._source.fingerprint, key)).encode()
        digest = hashlib.sha256(described + basis_words.tobytes() + kept_features.tobytes()).hexdigest()
        return user_cache_path("dsmopt") / "svd" / f"{digest[:32]}.npz"
