"""Finding the row of an evaluation word."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import repeat
from unicodedata import is_normalized, normalize

import numpy as np

from dsmopt.data.words.normalising import normalised

UNKNOWN = -1
TAG = re.compile(r"(?<=.)([_|/][A-Z][A-Z\d$]{0,5}|[-_/|.]([nvjar]|noun|propn|verb|adj|adv))$", re.MULTILINE)

_JOINTS = "_", " ", "::"


class Vocabulary:
    """The row labels of a matrix.

    `lemma` is given where the rows are lemmas. `too_rare` marks rows whose words are to be treated as unknown.
    Where the rows are spellings, `lemmas` has the lemma of each, so that a lemma that is never written finds a form.
    """

    def __init__(
        self,
        words: Sequence[str],
        lemma: Callable[[str], str] | None = None,
        too_rare: np.ndarray | None = None,
        lemmas: Sequence[str] = (),
    ) -> None:
        self.words = words
        self.lemma = lemma
        self.too_rare = too_rare
        self.lemmas = lemmas

    def __reduce__(self) -> tuple[type, tuple]:
        return Vocabulary, (self.words, self.lemma, self.too_rare, self.lemmas)  # indexes are quicker to rebuild

    def row(self, word: str) -> int:
        """Return the first row that exists of: the spelling, its words joined otherwise, the lemma. Else UNKNOWN."""
        row = self._exact.get(word)
        if row is None:
            row = self._spelt(word)
        if row is None and (" " in word or "_" in word):
            parts = word.replace("_", " ").split()
            rows = (self._spelt(joint.join(parts)) for joint in _JOINTS)
            row = next((row for row in rows if row is not None), None)
        if row is None and self.lemma is not None and " " not in word:  # a dictionary would run a phrase together
            lemma = self.lemma(word := normalised(word))
            # A dictionary may strip only the last of two suffixes. But German Schule must not go on to schulen.
            if lemma not in self._exact and lemma not in self._first_forms and lemma != word.lower():
                lemma = self.lemma(lemma)
            row = self._exact[lemma] if lemma in self._exact else self._first_forms.get(lemma)
        return self._unless_too_rare(row)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """Return the `row` of each word."""
        rows = self.exact_rows(words)
        is_doubtful = rows == UNKNOWN
        if self.too_rare is not None:
            is_doubtful[~is_doubtful] = self.too_rare[rows[~is_doubtful]]
        rows[is_doubtful] = [self.row(words[at]) for at in np.flatnonzero(is_doubtful).tolist()]
        return rows

    def row_as_spelt(self, word: str) -> int:
        """Return the row with this spelling in any case, or UNKNOWN."""
        return self._unless_too_rare(self._spelt(word))

    def exact_rows(self, words: Iterable[str]) -> np.ndarray:
        """Return the rows with just these spellings, too rare or not, or UNKNOWN."""
        return np.fromiter(map(self._exact.get, words, repeat(UNKNOWN)), np.int64)

    def _unless_too_rare(self, row: int | None) -> int:
        return UNKNOWN if row is None or (self.too_rare is not None and self.too_rare[row]) else row

    def _spelt(self, word: str) -> int | None:
        """As it was typed, or else as a corpus's text is normalised."""
        row = self._in_any_case(normalize("NFC", word))
        return row if row is not None or word.isascii() else self._in_any_case(normalised(word))

    def _in_any_case(self, word: str) -> int | None:
        """The exact spelling, lower case, any other case, or the first row that adds a part of speech."""
        row = self._exact.get(word, self._exact.get(word.lower()))
        if row is None:
            row = self._caseless.get(word.lower())
        return self._untagged.get(word.lower()) if row is None else row

    @cached_property
    def _composed(self) -> Sequence[str]:
        is_composed = is_normalized("NFC", "\n".join(self.words))
        return self.words if is_composed else [normalize("NFC", word) for word in self.words]

    @cached_property
    def _exact(self) -> dict[str, int]:
        rows = range(len(self.words) - 1, -1, -1)
        return dict(zip(reversed(self._composed), rows, strict=True))  # the first row wins

    @cached_property
    def _first_forms(self) -> dict[str, int]:
        return dict(zip(reversed(self.lemmas), range(len(self.lemmas) - 1, -1, -1), strict=True))

    @cached_property
    def _caseless(self) -> dict[str, int]:
        """By lower-case spelling, the first row in any case."""
        rows = range(len(self.words) - 1, -1, -1)
        return dict(zip(map(str.lower, reversed(self._composed)), rows, strict=True))

    @cached_property
    def _untagged(self) -> dict[str, int]:
        """Empty unless most rows have tags: elsewhere `vitamin-a` is a word of its own."""
        sample = self.words[:: 1 + len(self.words) // 1000]
        if 2 * sum(TAG.search(word) is not None for word in sample) < len(sample):
            return {}
        return {TAG.sub("", word).lower(): row for word, row in sorted(self._exact.items(), key=lambda item: -item[1])}


class ExactVocabulary(Vocabulary):
    """Knows just the spellings that it is given: the words that a worker is sent, already looked up."""

    def __reduce__(self) -> tuple[type, tuple]:
        return ExactVocabulary, (self.words,)

    def row(self, word: str) -> int:
        return self._exact.get(normalize("NFC", word), UNKNOWN)
