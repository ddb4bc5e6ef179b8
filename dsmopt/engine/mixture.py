"""Several dense models as one source of vectors, with a variant for each way to share a word's vector among them."""

import copy
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from cachetools import LRUCache

from dsmopt.data.words.vocabulary import UNKNOWN, ExactVocabulary, Vocabulary
from dsmopt.data.words.word_list import WordList
from dsmopt.engine.sides import Side, check_mixable, joined_words
from dsmopt.model.alignment import AnchorOffsets, Placement, aligned, whitening
from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.caches import digest
from dsmopt.runtime.threads import blocks, thread_map

Shares = tuple[int, ...]  # per cent, for each side

_VERSION = 1
_MOST_ANCHORS = 10_000
_WHITENED_ON = 5000  # a download's first words, beside the anchors
_ESTIMATED_WORDS = 200_000  # past these, a word that one side lacks is only rotated, which is 20 times as quick
_MOST_CELLS = 1 << 30  # 4 GB
_WORDS_AT_ONCE, _CACHED_BYTES = 1024, 1 << 27
# A corpus of this size gets the same share as a download. Chosen on MEN's and SimVerb's development pairs.
_EVEN_TOKENS = 50e6
_LEAST_WEIGHT, _MOST_WEIGHT = 0.11, 2.5  # beside a download's 1
_MOST_VARIANTS = 70


def default_shares(sides: Sequence[Side]) -> Shares:
    """Return shares that grow with the root of each corpus's size."""
    sizes = np.array([side.corpus_tokens or _EVEN_TOKENS for side in sides])
    weights = np.sqrt(sizes / _EVEN_TOKENS).clip(_LEAST_WEIGHT, _MOST_WEIGHT)
    step = 5 if len(sides) == 2 else 1
    ends = step * np.round(np.cumsum(weights) / weights.sum() * 100 / step).astype(int)
    return tuple(np.diff(ends, prepend=0).tolist())


def searched_shares(sides: Sequence[Side]) -> list[Shares]:
    """Return the default shares, and then an even grid of those that mix two or more sides."""
    count = len(sides)
    parts = next((parts for parts in (10, 5, 4) if math.comb(parts + count - 1, parts) <= _MOST_VARIANTS), 2)
    grid = [Counter(chosen) for chosen in combinations_with_replacement(range(count), parts)]
    mixed = [tuple(100 // parts * chosen[at] for at in range(count)) for chosen in grid if len(chosen) > 1]
    return list(dict.fromkeys([default_shares(sides), *mixed]))


class Mixture:
    """The words of all sides. A word's vector is the weighted mean of its vectors on each side, in a common space.

    The first of `shares` is the usual variant. The space has the dimensions of the widest side, or fewer if
    `dimensions` or the number of words says so.
    """

    kind = "vectors"

    def __init__(
        self, sides: Sequence[Side], shares: Sequence[Shares], name: str = "mixture", dimensions: int | None = None
    ) -> None:
        check_mixable(sides)
        self.word_list, rows = joined_words(sides)
        self.shared_words = int((rows != UNKNOWN).all(axis=0).sum())
        self.language = next((side.language for side in sides if side.language), None)
        self.corpus_tokens = round(sum(side.corpus_tokens or 0 for side in sides)) or None
        self._shares = {_variant_name(name, sides, each): np.divide(each, 100) for each in shares}
        self.variants = list(self._shares)
        self.fingerprint = digest((_VERSION, [side.fingerprint for side in sides], dimensions))
        self._placed: _Placing | np.ndarray = _Placing(sides, rows, dimensions)

    def __repr__(self) -> str:
        return f"<Mixture: {len(self.vocabulary.words):,} words in {self.dimension} dimensions>"

    @property
    def vocabulary(self) -> Vocabulary:
        return self.word_list.vocabulary

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.vocabulary]

    @property
    def dimension(self) -> int:
        return self._placed.shape[-1]

    def ranked_words(self, top: int | None = None) -> list[str]:
        return list(self.vocabulary.words[:top])

    def why_not(self, parameter: str, setting: str) -> str | None:
        return None

    def take(self, rows: Sequence[int] | np.ndarray, variant: str | None = None) -> np.ndarray:
        shares = self._shares[variant or self.variants[0]]
        return unit_rows(np.einsum("s,wsd->wd", shares, self._placed[np.asarray(rows, np.intp)], dtype=np.float64))

    def subset(self, words: Iterable[str], first: int = 0) -> "Mixture":
        """Return the mixture of just these spellings, which needs no side."""
        rows = {word: row for word in [*self.ranked_words(first), *words] if (row := self.vocabulary.row(word)) >= 0}
        part = copy.copy(self)
        part.word_list = WordList(ExactVocabulary(list(rows)), np.zeros(0))
        part._placed = self._placed[np.array(list(rows.values()), np.intp)]
        return part


def _variant_name(name: str, sides: Sequence[Side], shares: Shares) -> str:
    return f"{name} " + " + ".join(f"{share}% {side.name}" for side, share in zip(sides, shares, strict=True) if share)


class _Placing:
    """Stands for an array [word, side, coordinate] of unit vectors, which it computes on demand."""

    def __init__(self, sides: Sequence[Side], rows: np.ndarray, dimensions: int | None) -> None:
        self._sides, self._rows, self._dimensions = sides, rows, dimensions
        self._anchors = np.flatnonzero((rows != UNKNOWN).all(axis=0))[:_MOST_ANCHORS]

    def __getstate__(self) -> dict[str, object]:
        """A worker gets the fitted maps, and none of the caches."""
        kept = {name: value for name, value in vars(self).items() if name not in ("_held_sides", "_recent")}
        return kept | {"_maps": self._maps}

    @cached_property
    def _recent(self) -> LRUCache[bytes, np.ndarray]:
        return LRUCache(_CACHED_BYTES, getsizeof=lambda placed: placed.nbytes)

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        words, widest = self._rows.shape[1], max(side.dimension for side in self._sides)
        return words, len(self._sides), min(widest, self._dimensions or max(100, _MOST_CELLS // words // 100 * 100))

    @cached_property
    def _held_sides(self) -> list[Side]:
        """The sides, each download with those rows at hand that belong to a corpus's words or to anchors."""
        is_early = np.isin(np.arange(self._rows.shape[1]), self._anchors)
        for side, own in zip(self._sides, self._rows, strict=True):
            is_early |= (own != UNKNOWN) & bool(side.corpus_tokens)
        return [
            side if side.corpus_tokens else side.holding(np.setdiff1d(own[is_early], [UNKNOWN]))
            for side, own in zip(self._sides, self._rows, strict=True)
        ]

    @cached_property
    def _maps(self) -> tuple[list[Placement], list[AnchorOffsets]]:
        anchors = [side.take(own[self._anchors]) for side, own in zip(self._held_sides, self._rows, strict=True)]
        starts = [
            Placement.identity(side.dimension)
            if side.corpus_tokens
            else whitening(side.take(np.union1d(side.rows[:_WHITENED_ON], own[self._anchors])))
            for side, own in zip(self._held_sides, self._rows, strict=True)
        ]

        def fit(_: int) -> tuple[list[Placement], list[AnchorOffsets]]:
            placements = aligned(anchors, starts, default_shares(self._sides), self.shape[2])
            placed = np.stack([place(rows) for place, rows in zip(placements, anchors, strict=True)])
            return placements, [AnchorOffsets(placed, at) for at in range(len(placed))]

        return thread_map(fit, [0])[0]  # on one thread, so that the last digits do not depend on the cores

    def __getitem__(self, words: np.ndarray) -> np.ndarray:
        if (placed := self._recent.get(words.tobytes())) is None:  # each variant asks for the same words
            placed = self._computed(words)
            if placed.nbytes <= _CACHED_BYTES:
                self._recent[words.tobytes()] = placed
        return placed

    def _computed(self, words: np.ndarray) -> np.ndarray:
        placements, offsets = self._maps
        placed = np.zeros((len(words), *self.shape[1:]), np.float32)
        taken = []
        for side, own in zip(self._held_sides, self._rows[:, words], strict=True):
            taken.append(vectors := np.zeros((len(words), side.dimension), np.float32))
            if (own != UNKNOWN).any():
                vectors[own != UNKNOWN] = side.take(own[own != UNKNOWN])

        def fill(block: slice) -> None:
            part = placed[block]
            is_known = np.column_stack([vectors[block].any(axis=1) for vectors in taken])
            for at, (place, vectors) in enumerate(zip(placements, taken, strict=True)):
                part[is_known[:, at], at] = place(vectors[block][is_known[:, at]])
            first = is_known.argmax(axis=1)
            filled = np.repeat(part[np.arange(len(part)), first, None], len(taken), axis=1)
            is_estimated = is_known.any(axis=1) & ~is_known.all(axis=1) & (words[block] < _ESTIMATED_WORDS)
            for at in np.unique(first[is_estimated]):
                chosen = is_estimated & (first == at)
                filled[chosen] = offsets[at].estimates(part[chosen, at]).swapaxes(0, 1)
            part[~is_known] = filled[~is_known]

        thread_map(fill, blocks(len(words), _WORDS_AT_ONCE))
        return placed
