"""The words of one space, with their frequencies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dsmopt.data.words.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class WordList:
    """A vocabulary, and how often the word of each row occurs. Ready-made vectors do not say: theirs is empty."""

    vocabulary: Vocabulary
    frequencies: np.ndarray
    lemmas: Sequence[str] | None = None  # of each row, where the rows are spellings
    source_rows: np.ndarray | None = None  # likewise the lemma's row in the source, or UNKNOWN


class ModelWords(NamedTuple):
    """The words that a model has, with their frequencies and lookup. Some dense steps add to the source's."""

    lists: list[WordList]  # one for each space
    ranked: Callable[[int | None], list[str]]  # all the words, or so many, commonest first as far as that is known

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [each.vocabulary for each in self.lists]


def commonest_rows(frequencies: np.ndarray, top: int | None = None) -> np.ndarray:
    """Return the rows by frequency, the commonest first. Equally common ones keep their order."""
    return np.argsort(-frequencies.astype(np.float64), kind="stable")[:top]


def ranked_words(lists: Iterable[WordList], top: int | None = None) -> list[str]:
    """Return the words of all the lists, or the `top` first, by frequency and each once."""
    words: list[str] = []
    frequencies = []
    for each in lists:
        rows, too_rare = commonest_rows(each.frequencies, top), each.vocabulary.too_rare
        rows = rows if too_rare is None else rows[~too_rare[rows]]
        words += map(each.vocabulary.words.__getitem__, rows.tolist())
        frequencies.append(each.frequencies[rows])
    return list(dict.fromkeys(map(words.__getitem__, commonest_rows(np.concatenate(frequencies)).tolist())))[:top]
