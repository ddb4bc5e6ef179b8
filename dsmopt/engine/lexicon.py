"""The words of texts, and what a model knows of them. It imports nothing slow."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dsmopt.data.words.texts import tokenise
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import WordList
from dsmopt.model.texts import Bags, Composition, WordFacts, dense_unit_rows

if TYPE_CHECKING:
    import scipy.sparse as sp

_JOINT = re.compile(r"(?<=\w)-(?=\w)|'s$")
_FEWEST_RANKED = 1000
_ZIPF_HEAD = 0.08  # the share of running text that a language's commonest word has; the nth has an nth of that


def bags_of(texts: Iterable[Any], language: str | None) -> Bags:
    """Return how often each text has each word, with words as a corpus in this language has them."""
    import scipy.sparse as sp

    types, tokens, starts = tokenise(texts, language)
    counts = sp.csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(starts) - 1, len(types)))[:, 1:]
    counts.sum_duplicates()
    return Bags(types[1:], counts)


class _Entry(NamedTuple):
    label: str = ""  # the model's own spelling; empty for an unknown word
    share: float = 0.0
    name: str = ""  # what the word's forms have in common


_UNKNOWN_WORD = _Entry()


class Lexicon:
    """What one model knows of the words in texts. `vectors_of` takes known words, and `tokens` is the corpus's size."""

    def __init__(
        self,
        lists: Sequence[WordList],
        tokens: float | None,
        vectors_of: Callable[[list[str]], np.ndarray | sp.csr_array],
    ) -> None:
        self._lists, self._vectors_of = lists, vectors_of
        self._tokens = tokens or sum(float(each.frequencies.sum()) for each in lists)
        self._entries: dict[str, _Entry] = {}
        self._row_of: dict[str, int] = {}  # in `_vectors`, by the model's own spelling
        self._vectors: np.ndarray | None = None

    def labels(self, words: Iterable[str]) -> list[str]:
        """Return the model's own spelling of each word, or the empty string for an unknown one."""
        return [self._entry(word).label for word in words]

    def parts(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """Return each word's label. An unknown `top-up` or `Ann's` has its parts' labels, if they all have one."""
        return [
            (label,) if label else self._parts_of(word) for word, label in zip(words, self.labels(words), strict=True)
        ]

    def _parts_of(self, word: str) -> tuple[str, ...]:
        labels = self.labels(filter(None, _JOINT.split(word))) if _JOINT.search(word) else []
        return tuple(labels) if all(labels) else ()

    def shares(self, words: Iterable[str]) -> np.ndarray:
        """Return each word's share of the corpus. `The` is as common as `the`, whatever rows they have."""
        entries = ((self._entry(word), word.lower()) for word in words)
        return np.array([max(own.share, self._entry(lower).share) if own.label else 0.0 for own, lower in entries])

    def shares_of_parts(self, parts: Sequence[str]) -> np.ndarray:
        """Return how much of a word's vector comes from each of its parts."""
        return (weights := self._weights(parts)) / weights.sum()

    def _weights(self, parts: Sequence[str]) -> np.ndarray:
        return Composition.of({}).weights(np.ones(len(parts)), self.shares(parts))

    def vectors(self, labels: Sequence[str]) -> np.ndarray:
        """Return a vector of length 1 for each label, and zeros for the empty one. They are kept for the next call."""
        missing = [label for label in dict.fromkeys(labels) if label and label not in self._row_of]
        if missing or self._vectors is None:
            found, start = dense_unit_rows(self._vectors_of(missing)), len(self._row_of)
            self._row_of.update(zip(missing, range(start, start + len(missing)), strict=True))
            self._vectors = found if self._vectors is None else np.concatenate([self._vectors, found])
        if not self._row_of:
            return np.zeros((len(labels), self._vectors.shape[1]), np.float32)
        rows = np.array([self._row_of.get(label, UNKNOWN) for label in labels], np.intp)
        vectors = self._vectors.take(rows, axis=0, mode="clip")
        vectors[rows == UNKNOWN] = 0
        return vectors

    def facts(self, words: Sequence[str]) -> WordFacts:
        """Return the words' vectors, shares and names."""
        parts = self.parts(words)
        further = [label for own in parts for label in own[1:]]  # asked for together, as each call may take seconds
        vectors = self.vectors([*(own[0] if own else "" for own in parts), *further])[: len(words)]
        if compounds := [at for at, own in enumerate(parts) if len(own) > 1]:
            labels, sizes = [label for at in compounds for label in parts[at]], [len(parts[at]) for at in compounds]
            weights, starts = self._weights(labels), np.cumsum(sizes) - sizes
            sums = np.add.reduceat(weights[:, None].astype(np.float32) * self.vectors(labels), starts)
            vectors[compounds] = sums / np.add.reduceat(weights, starts)[:, None]
        names = [
            self._entry(own[0]).name if len(own) == 1 else word.casefold()
            for own, word in zip(parts, words, strict=True)
        ]
        return WordFacts(vectors, self.shares(words), names)

    def _entry(self, word: str) -> _Entry:
        if word in self._entries:
            return self._entries[word]
        entry = _UNKNOWN_WORD
        for each in reversed(self._lists):  # the first space gives the label, and all give their share
            if (row := each.vocabulary.row(word)) == UNKNOWN:
                continue
            if len(each.frequencies):
                share = each.frequencies.item(row) / self._tokens
            else:
                share = _ZIPF_HEAD / (row + 1) * self._is_ranked
            label = each.vocabulary.words[row]
            entry = _Entry(label, entry.share + share, (each.lemmas[row] if each.lemmas else label).casefold())
        self._entries[word] = entry
        return entry

    @cached_property
    def _is_ranked(self) -> bool:
        """Whether ready-made vectors list the commonest words first, as downloads do. If not, all words count alike."""
        vocabulary = self._lists[0].vocabulary
        first = list(vocabulary.words[:_FEWEST_RANKED])
        is_a_list = not hasattr(vocabulary, "tokens")  # a transformer's words come as they are asked for
        return is_a_list and len(first) == _FEWEST_RANKED and first not in (sorted(first), sorted(first, key=str.lower))
