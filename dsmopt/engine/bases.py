"""The thesis's exact SVD: choosing its words, and keeping its factors."""

from collections.abc import Collection, Hashable

import numpy as np
from cachetools import LRUCache

from dsmopt.data.counts.source import Counts
from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.data.words.word_list import commonest_rows
from dsmopt.engine.embeddings import fit_key
from dsmopt.engine.prepared import Prepared
from dsmopt.engine.stored_fits import fit_path
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.reduction import MAX_SVD_BASIS_WORDS, BasisWords, basis_or_default, fitted_rank
from dsmopt.model.svd.eigen import rounded_up
from dsmopt.model.svd.factors import Factors, factorise, fold_in
from dsmopt.model.svd.stack import Stack
from dsmopt.runtime import array_cache
from dsmopt.runtime.allocator import release_freed_memory
from dsmopt.runtime.threads import one_blas_thread

_MEMORY_BYTES = 40 << 20
_WORTH_STORING = 2000  # basis words; a smaller SVD is quicker to fit again
_SAMPLED_ROWS = 200
_FOLDED_AT_ONCE = 100_000_000  # cells
_NO_FACTORS = Factors(np.zeros((0, 0)), np.zeros(0))

Projection = tuple[np.ndarray, np.ndarray]  # some words' rows of U·Σ, and Σ


def known_rows(vocabulary: Vocabulary, words: Collection[str]) -> np.ndarray:
    return np.array(sorted({vocabulary.row(word) for word in words} - {UNKNOWN}), dtype=np.int64)


class Bases:
    """The SVDs of one source."""

    def __init__(self, source: Counts, svd_words: BasisWords) -> None:
        self._source, self._svd_words = source, basis_or_default(svd_words, source.kind)
        self._kept: LRUCache[Hashable, tuple[np.ndarray, np.ndarray]] = LRUCache(
            _MEMORY_BYTES, getsizeof=lambda arrays: arrays[0].nbytes + 1
        )

    def project(self, prepared: Prepared, config: Config, words: np.ndarray, rank: int | None = None) -> Projection:
        """The words' coordinates: at least the first `rank`, or all that configurations with this SVD can use."""
        most = fitted_rank(config.DimRed)
        rank = rounded_up(rank or most, most)
        key = (prepared.table.space.name, fit_key(config), rank, words.tobytes())
        if (found := self._kept.get(key)) is None:
            with one_blas_thread():
                found = self._project(prepared, config, words, rank)
            self._keep(key, found)
        return found

    def _project(self, prepared: Prepared, config: Config, words: np.ndarray, rank: int) -> Projection:
        def stack(rows: np.ndarray) -> Stack:
            pieces = prepared.unit_weights(rows, config)
            sample = prepared.unit_weights(rows[:: 1 + len(rows) // _SAMPLED_ROWS], config)
            return Stack.of(pieces, len(rows), prepared.table.lengths[rows].sum(), sample)

        basis_words = self._basis_words(prepared)
        if not (len(basis_words) and len(words)):
            return np.zeros((len(words), 0)), np.zeros(0)
        release_freed_memory()
        basis = stack(basis_words)
        release_freed_memory()
        most = fitted_rank(config.DimRed)
        key = (basis.digest(), most)  # many settings give the same rows, as when no weight is below a limit
        path = fit_path(key) if len(basis_words) >= _WORTH_STORING else None
        stored = self._kept.get(key) or (path and array_cache.load(path, *Factors._fields))
        factors = Factors(*stored).first(rank) if stored else _NO_FACTORS
        if is_new := len(factors.singular) < min(rank, len(basis_words)):
            factors = factorise(basis, rank, most)
        group_count = min(len(words), 1 + prepared.lengths[words].sum() // _FOLDED_AT_ONCE)
        coordinates = [
            fold_in(basis, factors, stack(group), find_signs=is_new and index == 0)
            for index, group in enumerate(np.array_split(words, group_count))
        ]
        del basis
        release_freed_memory()
        if is_new:
            self._keep(key, factors)
            if path:
                array_cache.save(path, **factors._asdict())
        return np.concatenate([each[:, :rank] for each in coordinates]), factors.singular[:rank]

    def _keep(self, key: Hashable, arrays: tuple[np.ndarray, np.ndarray]) -> None:
        if arrays[0].nbytes < _MEMORY_BYTES:
            self._kept[key] = arrays

    def _basis_words(self, prepared: Prepared) -> np.ndarray:
        table = prepared.table
        if isinstance(self._svd_words, int):
            rows = np.sort(commonest_rows(table.word_frequency, self._svd_words))
        else:
            rows = known_rows(table.space.vocabulary, self._svd_words)
        if len(rows) > MAX_SVD_BASIS_WORDS:
            raise DsmoptError(f"svd_words has {len(rows):,} known words; the limit is {MAX_SVD_BASIS_WORDS:,}.")
        if not len(rows) and len(self._source.spaces) == 1:
            raise DsmoptError("None of svd_words is in the counts, so SVD has nothing to be fitted on.")
        return rows
