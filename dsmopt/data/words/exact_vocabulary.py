"""The words that a worker is sent, already looked up."""

from unicodedata import normalize

from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary


class ExactVocabulary(Vocabulary):
    """Knows just the spellings that it is given."""

    def __reduce__(self) -> tuple[type, tuple]:
        return ExactVocabulary, (self.words,)

    def row(self, word: str) -> int:
        return self._exact.get(normalize("NFC", word), UNKNOWN)
