"""Finding the row of an evaluation word."""

from collections.abc import Callable, Sequence
from functools import cached_property
from unicodedata import is_normalized, normalize

import numpy as np

UNKNOWN = -1


class Vocabulary:
    """The row labels of a matrix.

    `lemma` is given where the rows are lemmas. `too_rare` marks rows whose words are to be treated as unknown.
    """

    def __init__(
        self, words: Sequence[str], lemma: Callable[[str], str] | None = None, too_rare: np.ndarray | None = None
    ) -> None:
        self.words = words
        self.lemma = lemma
        self.too_rare = too_rare

    def __reduce__(self) -> tuple[type, tuple]:
        return Vocabulary, (self.words, self.lemma, self.too_rare)  # the indexes are quicker to rebuild than to send

    def row(self, word: str) -> int:
        """The first that exists of: the exact spelling, lower case, any other case, the lemma. Else UNKNOWN."""
        word = normalize("NFC", word)
        row = self._exact.get(word, self._exact.get(word.lower()))
        if row is None:
            row = self._capitalised.get(word.lower())
        if row is None and self.lemma is not None:
            lemma = self.lemma(word.lower())
            if lemma not in self._exact:  # a dictionary may strip only the last of two suffixes
                lemma = self.lemma(lemma)
            row = self._exact.get(lemma)
        return UNKNOWN if row is None or (self.too_rare is not None and self.too_rare[row]) else row

    @cached_property
    def _exact(self) -> dict[str, int]:
        words = self.words
        if not is_normalized("NFC", "\n".join(words)):
            words = [normalize("NFC", word) for word in words]
        return dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))  # the first row wins

    @cached_property
    def _capitalised(self) -> dict[str, int]:
        rows = sorted(((row, word) for word, row in self._exact.items() if not word.islower()), reverse=True)
        return {word.lower(): row for row, word in rows}
