"""A transformer as word vectors, with a variant for each layer and pooling."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import numpy as np

from dsmopt.data.transformers.encoder import Encoder, Tokens
from dsmopt.data.transformers.encodings import Encodings
from dsmopt.data.transformers.folder import folder_digest
from dsmopt.data.words.vocabulary import UNKNOWN, ExactVocabulary, Vocabulary

LISTED_WORDS = 10_000  # the candidates for neighbours and exports, and the basis of Centre, RemoveTop and Crowding


class _OpenVocabulary(Vocabulary):
    """Gains a row for each word that is asked for. Spellings with the same tokens share one."""

    words: list[str]

    def __init__(self, encoder: Encoder) -> None:
        super().__init__([])
        self.tokens: list[Tokens] = []
        self._encoder = encoder
        self._by_spelling: dict[str, int] = {}
        self._by_tokens: dict[Tokens | None, int] = {None: UNKNOWN}

    def row(self, word: str) -> int:
        if word not in self._by_spelling:
            tokens = self._encoder.tokens(normalize("NFC", word).replace("_", " ").strip())
            if tokens and tokens not in self._by_tokens:
                self._by_tokens[tokens] = len(self.words)
                self.words.append(word)
                self.tokens.append(tokens)
            self._by_spelling[word] = self._by_tokens[tokens]
        return self._by_spelling[word]


class _Layers:
    """What a transformer has in common with the words that it has encoded for a worker."""

    kind = "vectors"
    language: str | None
    fingerprint: str
    dimension: int
    variants: list[str]
    vocabulary: Vocabulary
    _listed: list[str]

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.vocabulary]

    def ranked_words(self, top: int | None = None) -> list[str]:
        return self._listed[:top]

    def why_not(self, parameter: str, setting: str) -> str | None:
        return None


class EncodedWords(_Layers):
    """Some words in every variant. It needs neither the model nor its libraries."""

    def __init__(self, whole: "Transformer", words: Iterable[str], first: int) -> None:
        self.language, self.fingerprint = whole.language, whole.fingerprint
        self.dimension, self.variants, self._listed = whole.dimension, whole.variants, whole.ranked_words(first)
        rows = {word: row for word in [*self._listed, *words] if (row := whole.vocabulary.row(word)) != UNKNOWN}
        self.vocabulary = ExactVocabulary(list(rows))
        self._vectors = {each: whole.take(list(rows.values()), each).astype(np.float32) for each in self.variants}

    def take(self, rows: Sequence[int] | np.ndarray, variant: str | None = None) -> np.ndarray:
        return self._vectors[variant or self.variants[0]][np.asarray(rows, np.intp)].astype(np.float64)

    def subset(self, words: Iterable[str], first: int = 0) -> "EncodedWords":
        return self


class Transformer(_Layers):
    """The encoder in a folder that `model_folder` has passed. Its variants' names begin with `name`."""

    vocabulary: _OpenVocabulary

    def __init__(self, folder: Path, name: str, language: str | None = None) -> None:
        encoder, self._folder = Encoder(folder), folder
        self.name, self.language, self.dimension = name, language, encoder.dimension
        self.variants = [f"{name} {variant}" for variant in encoder.variants]
        encoding = 2 if encoder.minds_spaces else 1  # version 1 had no space before a word, and serves if none counts
        self.fingerprint = hashlib.sha256(repr((folder_digest(folder), encoding)).encode()).hexdigest()[:16]
        self.vocabulary, self._encodings = _OpenVocabulary(encoder), Encodings(encoder, self.fingerprint)
        for word in islice(encoder.whole_words(), LISTED_WORDS):
            self.vocabulary.row(word)
        self._listed = list(self.vocabulary.words)

    def __reduce__(self) -> tuple[type, tuple]:
        return Transformer, (self._folder, self.name, self.language)

    def __repr__(self) -> str:
        return f"<Transformer: {len(self.variants)} layers and poolings in {self.dimension} dimensions>"

    def take(self, rows: Sequence[int] | np.ndarray, variant: str | None = None) -> np.ndarray:
        words = [self.vocabulary.tokens[row] for row in rows]
        return self._encodings.of(words, (variant or self.variants[0]).removeprefix(f"{self.name} ")).astype(np.float64)

    def subset(self, words: Iterable[str], first: int = 0) -> EncodedWords:
        return EncodedWords(self, words, first)
