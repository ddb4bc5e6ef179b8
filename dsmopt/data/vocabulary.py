"""Finding the row of an evaluation word."""

from collections.abc import Callable, Sequence
from functools import cached_property
from unicodedata import normalize

UNKNOWN = -1


def _first_rows(spellings: Sequence[str]) -> dict[str, int]:
    return dict(zip(reversed(spellings), range(len(spellings) - 1, -1, -1), strict=True))


class Vocabulary:
    """The row labels of a matrix. `lemma` is given where the rows are lemmas."""

    def __init__(self, words: Sequence[str], lemma: Callable[[str], str] | None = None) -> None:
        self.words = words
        self.lemma = lemma

    def row(self, word: str) -> int:
        """The first that exists of: the exact spelling, lower case, any other case, the lemma. Else UNKNOWN."""
        word = normalize("NFC", word)
        row = self._exact.get(word, self._exact.get(word.lower()))
        if row is None:
            row = self._caseless.get(word.lower())
        if row is None and self.lemma is not None:
            row = self._exact.get(self.lemma(word.lower()))
        return UNKNOWN if row is None else row

    @cached_property
    def _exact(self) -> dict[str, int]:
        return _first_rows([normalize("NFC", word) for word in self.words])

    @cached_property
    def _caseless(self) -> dict[str, int]:
        return {word.lower(): row for word, row in sorted(self._exact.items(), key=lambda entry: -entry[1])}
