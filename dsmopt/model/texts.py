"""A text's vector from those of its words: a weighted sum, perhaps adapted, centred, whitened and joined by codes.

SciPy is imported where it is used, as a phrase in a query needs only the weights.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    import scipy.sparse as sp

IDENTITY_DIMENSIONS = 512
_HASHED_DIMENSIONS = 1024  # for a model whose vectors are sparse
_PLACES = 4  # in a code, so that a collision costs a quarter of a match
_DIGIT = re.compile(r"\d")
_RIDGE = 5  # in mean variances: whitening leaves the weaker directions alone, as a sample says little about them
_FEWEST_TEXTS = 3  # for a word to be adapted; with fewer, a saved model would hold the vectors of single texts
_EMPTY_TEXTS = 3  # counted among each word's own, so that a rare word moves less


class Bags(NamedTuple):
    """Texts as a matrix [text, word] of counts."""

    words: list[str]
    counts: sp.csr_array


class WordFacts(NamedTuple):
    """What a model knows of some words."""

    vectors: np.ndarray  # of length 1; less for a mean of parts, and zero for an unknown word
    shares: np.ndarray  # of the corpus's tokens
    names: Sequence[str]  # equal for words that have one identity


class TextFit(NamedTuple):
    """What a composition has learnt from a sample of texts. A saved model keeps these arrays by name."""

    text_mean: np.ndarray
    text_directions: np.ndarray  # as columns
    text_variances: np.ndarray
    text_words: np.ndarray  # the sorted digests of the words that are adapted
    text_shifts: np.ndarray  # for each, how its texts differ from the average one


@dataclass(frozen=True)
class Composition:
    """How the vectors of words make that of a text. `text_parameters.py` explains each setting."""

    damping: float | None  # a word with this share of the corpus counts half (Arora et al., 2017)
    repeat_power: float
    identity: float
    number_weight: float
    is_centred: bool
    whitening: float
    adaptation: float

    @classmethod
    def of(cls, settings: Mapping[str, str]) -> Self:
        """Return the composition of a model's settings, in which those that are off may be missing."""
        damping = settings.get("CommonWords", "0.001")
        return cls(
            damping=None if damping == "Equal" else float(damping),
            repeat_power={"Each": 1.0, "Sqrt": 0.5, "Once": 0.0}[settings.get("Repeats", "Each")],
            identity=float(settings.get("Identity", 0)),
            number_weight=float(settings.get("Numbers", 1)),
            is_centred=settings.get("Centring") == "true",
            whitening=float(settings.get("Whitening", 0)),
            adaptation=float(settings.get("Adaptation", 0)),
        )

    @property
    def for_fit(self) -> Self:
        """Equal for the compositions that share a fit."""
        return replace(self, identity=0, whitening=0)

    @property
    def needs_fit(self) -> bool:
        return self.is_centred or self.whitening != 0 or self.adaptation != 0

    def weights(self, repeats: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Return how much words count that a text has so many times, and that have these shares of the corpus."""
        return repeats**self.repeat_power * (1 if self.damping is None else self.damping / (self.damping + shares))

    def _weighted(self, counts: sp.csr_array, shares: np.ndarray) -> sp.csr_array:
        weights = counts.copy()
        weights.data[:] = self.weights(counts.data, shares[counts.indices])
        return weights

    def _codes(self, weights: sp.csr_array, names: Sequence[str]) -> np.ndarray:
        """Return for each text the weighted sum of its words' codes, of length 1."""
        codes = hashing(names, IDENTITY_DIMENSIONS)
        codes.data[np.repeat(np.array([bool(_DIGIT.search(name)) for name in names], bool), _PLACES)] *= (
            self.number_weight
        )
        return _to_unit_length((weights @ codes).toarray())

    def _adapted(self, words: WordFacts, digests: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        """Return the words' vectors, each moved towards the sample's texts that have it."""
        if not len(digests):
            return words.vectors
        own = _digests(words.names)
        rows = np.searchsorted(digests, own).clip(max=len(digests) - 1)
        strengths = np.float32(self.adaptation) * (digests[rows] == own)
        return words.vectors + strengths[:, None] * shifts[rows]

    def fit(self, counts: sp.csr_array, words: WordFacts) -> TextFit:
        """Return the mean and the principal directions of these texts, and the shifts of their words."""
        weights = self._weighted(counts[_has_known_word(counts, words)], words.shares)
        sums = _to_unit_length(weights @ words.vectors)
        digests, shifts = np.zeros(0, np.uint64), np.zeros((0, sums.shape[1]), np.float32)
        if self.adaptation and len(sums):
            digests, shifts = _shifts(weights, words.names, sums)
            sums = _to_unit_length(weights @ self._adapted(words, digests, shifts))
        mean = np.concatenate([sums.sum(axis=0), self._codes(weights, words.names).sum(axis=0)]) / max(1, len(sums))
        rest = sums - self.is_centred * mean[: sums.shape[1]]
        variances, directions = np.linalg.eigh((rest.T @ rest).astype(np.float64))
        return TextFit(mean.astype(np.float32), directions.astype(np.float32), variances.clip(0), digests, shifts)

    def vectors(self, counts: sp.csr_array, words: WordFacts, fit: TextFit | None = None) -> np.ndarray:
        """Return a vector of length 1 for each text, or NaN for a text with no known word."""
        weights, size = self._weighted(counts, words.shares), words.vectors.shape[1]
        if not self.needs_fit:
            out = _to_unit_length(weights @ words.vectors)
        elif fit is None:
            raise DsmoptError("Adaptation, Centring and Whitening are fitted on a study's texts. Take its winner.")
        else:
            out = _to_unit_length(weights @ self._adapted(words, fit.text_words, fit.text_shifts))
            out -= self.is_centred * fit.text_mean[:size]
            if self.whitening:
                stretch = (1 + fit.text_variances / (_RIDGE * fit.text_variances.mean() or 1)) ** (-self.whitening / 2)
                out = out @ (fit.text_directions * stretch.astype(np.float32))
            _to_unit_length(out)
        if self.identity:
            codes = self._codes(weights, words.names)
            if fit is not None and self.is_centred:
                codes = _to_unit_length(codes - fit.text_mean[size:])
            out = _to_unit_length(np.hstack([(1 - self.identity) ** 0.5 * out, self.identity**0.5 * codes]))
        out[~_has_known_word(counts, words)] = np.nan
        return out


def _has_known_word(counts: sp.csr_array, words: WordFacts) -> np.ndarray:
    return counts @ words.vectors.any(axis=1).astype(np.float32) > 0


def _shifts(weights: sp.csr_array, names: Sequence[str], texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the digests of the names that enough texts have, and for each the mean of those texts, centred."""
    import scipy.sparse as sp

    digests, rows = np.unique(_digests(names), return_inverse=True)
    has = sp.csr_array((weights.data, rows[weights.indices], weights.indptr), (len(texts), len(digests)), copy=True)
    has.sum_duplicates()
    has.data[:] = 1
    numbers = has.sum(axis=0)
    kept = np.flatnonzero(numbers >= _FEWEST_TEXTS)
    return digests[kept], has[:, kept].T @ (texts - texts.mean(axis=0)) / (numbers[kept, None] + _EMPTY_TEXTS)


def _digests(names: Iterable[str]) -> np.ndarray:
    digests = (hashlib.blake2s(name.encode(errors="replace"), digest_size=2 * _PLACES).digest() for name in names)
    return np.frombuffer(b"".join(digests), "<u8")


def hashing(names: Iterable[str], dimensions: int) -> sp.csr_array:
    """Return a code for each name: a few signed places that depend on the name alone (Weinberger et al., 2009)."""
    import scipy.sparse as sp

    numbers = _digests(names).view("<u2").astype(np.int32)
    signs, starts = np.where(numbers & 1, np.float32(1), np.float32(-1)), np.arange(0, len(numbers) + 1, _PLACES)
    return sp.csr_array((signs, (numbers >> 1) % dimensions, starts), (len(starts) - 1, dimensions))


def dense_unit_rows(vectors: np.ndarray | sp.csr_array) -> np.ndarray:
    """Return word vectors of length 1 in single precision. Sparse ones are hashed, which nearly keeps their cosines."""
    if not isinstance(vectors, np.ndarray):
        vectors = (vectors @ hashing(map(str, range(vectors.shape[1])), _HASHED_DIMENSIONS)).toarray()
    vectors = np.asarray(vectors, dtype=np.float32)
    is_done = (abs(np.einsum("ij,ij->i", vectors, vectors) - 1) < 1e-5).all()  # as most are, which saves a copy
    return vectors if is_done else _to_unit_length(vectors.copy())


def tf_idf(bags: Bags) -> sp.csr_array:
    """Return the texts' TF-IDF vectors of length 1, as scikit-learn makes them with `sublinear_tf`."""
    counts = bags.counts
    rarity = 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))
    weights = counts.astype(np.float64)
    weights.data = (1 + np.log(weights.data)) * rarity[weights.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights


def _to_unit_length(matrix: np.ndarray) -> np.ndarray:
    """Scale the rows in place, and return them. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    matrix /= np.where(lengths > 0, lengths, 1)[:, None]
    return matrix
