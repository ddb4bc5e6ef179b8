"""Dense vectors from a large basis: several kinds of context side by side, in one close SVD."""

import hashlib
from collections.abc import Hashable, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache
from threadpoolctl import threadpool_limits

from dsmopt import __version__
from dsmopt.data.counts.source import Counts
from dsmopt.engine.prepared import Prepared
from dsmopt.model.config import Config
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.parameter import Stage
from dsmopt.model.reduction import select_coordinates, used_rank, with_context_vectors
from dsmopt.model.settings import parse
from dsmopt.model.subspace import Directions, fitted_width, leading_directions
from dsmopt.model.svd.bands import Banded
from dsmopt.model.table import row_groups
from dsmopt.runtime import array_cache
from dsmopt.runtime.allocator import release_freed_memory
from dsmopt.runtime.caches import cache_folder

MOST_FEATURES = 50_000  # of each kind of context; the directions have a row for each
_LEAST_FREQUENCY = 10  # of a basis word: rarer ones add more noise than meaning
_FEWEST_BASIS_WORDS = 2000  # but a small corpus needs them
_RELIABLE_FREQUENCY, _RELIABILITY = 3000, 0.15  # a basis row counts by its frequency, up to here, to this power
_WORTH_STORING = 1_000_000  # cells of the basis
_PROJECTED_BYTES = 200 << 20
_CELLS_AT_ONCE = 400_000
_WORDS_AT_ONCE = 200  # few enough to stay in the processor's cache
_SECOND_RANK = 300
_NONE = -1


def has_large_basis(config: Config) -> bool:
    return config.Basis != "Exact"


def fit_key(config: Config) -> tuple[Hashable, ...]:
    """Equal for configurations that share one fit."""
    same_scheme = config._replace(Weight=SCHEMES[config.Weight].identity.key)
    return same_scheme.before(Stage.REDUCTION), fitted_width(used_rank(config.DimRed))


def second_opinion(config: Config) -> Config:
    """The model that Blend adds: correspondence analysis of the window alone, which errs in other ways than PMI."""
    rank = min(_SECOND_RANK, max(1, int(parse(config.DimRed).numbers[0]) // 2))
    return config._replace(
        Weight="Lin-3",
        FeatTransf="Weight BefNorm Sqrt",
        MinWFWeight="NoLimit",
        Positions="0",
        DimRed=f"SVD {rank} Exp 0.4 Skip 1",
        Blend="0",
    )


class ContextKind:
    """One kind of context in one space: its commonest features, and any words' weights of them."""

    def __init__(self, prepared: Prepared) -> None:
        self._table = prepared.table
        kept = np.flatnonzero(prepared.counts.kept)
        commonest = np.argsort(-self._table.feature_totals[kept], kind="stable")[:MOST_FEATURES]
        self.features = np.sort(kept[commonest])

    def columns_of(self, words: np.ndarray) -> np.ndarray:
        """The column in which each of these rows' words is a context, or _NONE."""
        labels = self._table.space.vocabulary.words
        return np.array([self._column_of.get(labels[word], _NONE) for word in words.tolist()], dtype=np.intp)

    @cached_property
    def _column_of(self) -> dict[str, int]:
        names = self._table.space.features
        return {names[feature]: column for column, feature in enumerate(self.features.tolist())}

    def rows(self, prepared: Prepared, config: Config, words: np.ndarray, length: float = 1.0) -> sp.csr_array:
        """In single precision, each of this `length`."""
        pieces = [sp.csr_array((0, len(self.features)), dtype=np.float32)]
        for rows in prepared.rows(words, config, for_svd=True):
            piece = rows.without_zeros().to_sparse().astype(np.float32)
            if len(self.features) < piece.shape[1]:
                piece = piece[:, self.features]
                lengths = np.sqrt(piece.power(2).sum(axis=1))
                piece.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(piece.indptr))
            piece.data *= length
            pieces.append(piece)
        return sp.vstack(pieces, format="csr")


class Embeddings:
    """The fits of one source. `kinds` is always the window's counts and then, if they are used, the positions'."""

    def __init__(self, source: Counts) -> None:
        self._source = source
        self._kinds: WeakKeyDictionary[Prepared, ContextKind] = WeakKeyDictionary()
        self._fits: LRUCache[Hashable, Directions] = LRUCache(3)
        self._projected: LRUCache[Hashable, tuple[np.ndarray, np.ndarray]] = LRUCache(
            _PROJECTED_BYTES, getsizeof=lambda arrays: 2 * arrays[0].nbytes + 1
        )

    def vectors(self, kinds: Sequence[Prepared], config: Config, words: np.ndarray) -> np.ndarray:
        """The words' vectors, up to the stage of reduction."""
        key = (kinds[0].table.space.name, *fit_key(config))
        if (fit := self._fits.get(key)) is None:
            fit = self._fits[key] = self._fit(kinds, config, key)
        if (projected := self._projected.get((key, words.tobytes()))) is None:
            projected = self._project(kinds, config, words, fit)
            if self._projected.getsizeof(projected) <= _PROJECTED_BYTES:
                self._projected[key, words.tobytes()] = projected
        out = np.empty((len(words), int(parse(config.DimRed).numbers[0])))
        for begin in range(0, len(words), _WORDS_AT_ONCE):
            own, as_contexts = (each[begin : begin + _WORDS_AT_ONCE] for each in projected)
            vectors = select_coordinates(own, fit.singular, config.DimRed)
            if config.ContextVec != "0":
                vectors = with_context_vectors(
                    vectors, select_coordinates(as_contexts, fit.singular, config.DimRed), config.ContextVec
                )
            out[begin : begin + _WORDS_AT_ONCE] = vectors
        return out

    def co_occurrence(self, window: Prepared, config: Config, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """For each pair of rows, the weight of each word as the other's context, summed."""
        kind = self._kind(window)
        words, places = np.unique([first, second], return_inverse=True)
        rows, columns, places = kind.rows(window, config, words), kind.columns_of(words), places.reshape(2, -1)
        total = np.zeros(len(first))
        for word, context in (places, places[::-1]):
            if len(pairs := np.flatnonzero(columns[context] != _NONE)):
                total[pairs] += rows[word[pairs], columns[context[pairs]]]
        return total

    def context_weights(self, window: Prepared, config: Config, words: np.ndarray) -> sp.csr_array:
        """The weight of each of these rows' words as a context of each, from which `co_occurrence` sums."""
        kind = self._kind(window)
        columns = kind.columns_of(words)
        contexts = np.flatnonzero(columns != _NONE)
        ones, shape = np.ones(len(contexts), np.float32), (len(kind.features), len(words))
        return kind.rows(window, config, words) @ sp.csr_array((ones, (columns[contexts], contexts)), shape)

    def _kind(self, prepared: Prepared) -> ContextKind:
        if prepared not in self._kinds:
            self._kinds[prepared] = ContextKind(prepared)
        return self._kinds[prepared]

    def _rows(self, kinds: Sequence[Prepared], config: Config, words: np.ndarray) -> sp.csr_array:
        """The kinds' weights side by side."""
        lengths = [1.0, float(config.Positions)][: len(kinds)]
        cells = sum(kind.table.lengths[words] for kind in kinds)
        # Room that is not used takes no memory, and filling one array is quicker than joining many.
        values, columns = np.empty(np.sum(cells), np.float32), np.empty(np.sum(cells), np.int32)
        starts = np.zeros(len(words) + 1, np.int32)
        for group in row_groups(np.asarray(cells), _CELLS_AT_ONCE):
            blocks = [
                self._kind(kind).rows(kind, config, words[group], length)
                for kind, length in zip(kinds, lengths, strict=True)
            ]
            piece, first = sp.hstack(blocks, format="csr"), starts[group.start]
            starts[group.start : group.stop + 1] = first + piece.indptr
            values[first : first + piece.nnz], columns[first : first + piece.nnz] = piece.data, piece.indices
        rows = sp.csr_array((len(words), sum(len(self._kind(kind).features) for kind in kinds)), dtype=np.float32)
        rows.data, rows.indices, rows.indptr = values[: starts[-1]], columns[: starts[-1]], starts  # no copy
        return rows

    def _basis_rows(self, kinds: Sequence[Prepared], config: Config, words: np.ndarray) -> sp.csr_array:
        """A commoner word's row is less noisy, so it has a little more say in the directions."""
        rows, frequency = self._rows(kinds, config, words), kinds[0].table.word_frequency[words]
        say = np.minimum(frequency / _RELIABLE_FREQUENCY, 1).astype(np.float32) ** _RELIABILITY
        rows.data *= np.repeat(say, np.diff(rows.indptr))
        return rows

    def _project(
        self, kinds: Sequence[Prepared], config: Config, words: np.ndarray, fit: Directions
    ) -> tuple[np.ndarray, np.ndarray]:
        """The words' rows of U·Σ, and as contexts their rows of V·Σ."""
        columns = self._kind(kinds[0]).columns_of(words)
        as_contexts = np.zeros((len(words), len(fit.singular)), np.float32)
        as_contexts[columns != _NONE] = fit.right[columns[columns != _NONE]] * fit.singular.astype(np.float32)
        return Banded(self._rows(kinds, config, words)) @ fit.right, as_contexts

    def _fit(self, kinds: Sequence[Prepared], config: Config, key: Hashable) -> Directions:
        words = basis_words(kinds[0].table.word_frequency, int(config.Basis))
        path = None
        if kinds[0].table.lengths[words].sum() >= _WORTH_STORING:
            features = b"".join(self._kind(kind).features.tobytes() for kind in kinds)
            digest = hashlib.sha256(repr((__version__, self._source.fingerprint, key)).encode() + features)
            path = cache_folder("embeddings") / f"{digest.hexdigest()[:32]}.npz"
        if stored := path and array_cache.load(path, *Directions._fields):
            return Directions(*stored)
        with threadpool_limits(1):  # the last digits must not depend on the number of cores
            fit = leading_directions(self._basis_rows(kinds, config, words), fitted_width(used_rank(config.DimRed)))
        release_freed_memory()
        if path:
            array_cache.save(path, **fit._asdict())
        return fit


def basis_words(frequency: np.ndarray, most: int) -> np.ndarray:
    """The rows of the commonest words, in order."""
    common = max(_FEWEST_BASIS_WORDS, np.count_nonzero(frequency >= _LEAST_FREQUENCY))
    return np.sort(np.argsort(-frequency.astype(np.float64), kind="stable")[: min(most, common)])
