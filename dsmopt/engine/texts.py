"""Vectors for texts. Searches, `Model.embed`, phrases and `TextVectors` all get theirs here."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache
from threadpoolctl import threadpool_limits

from dsmopt.data.words.texts import tokenise
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import WordList
from dsmopt.model.config import Config
from dsmopt.model.parameter import Stage
from dsmopt.model.texts import Bags, Composition, TextFit, WordFacts, dense_unit_rows

if TYPE_CHECKING:
    from dsmopt.engine.engine import Engine

_ANSWER_BYTES = 100 << 20
_ZIPF_HEAD = 0.08  # the share of running text that a language's commonest word has; the nth has an nth of that


def bags_of(texts: Iterable[Any], language: str | None) -> Bags:
    """Return how often each text has each word, with words as a corpus in this language has them."""
    types, tokens, starts = tokenise(texts, language)
    counts = sp.csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(starts) - 1, len(types)))[:, 1:]
    counts.sum_duplicates()
    return Bags(types[1:], counts)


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
        self._row_of: dict[str, int] = {}  # in `_vectors`, by the model's own spelling
        self._vectors: np.ndarray | None = None

    def labels(self, words: Iterable[str]) -> list[str]:
        """Return the model's own spelling of each word, or the empty string for an unknown one."""
        return [next((each.vocabulary.words[row] for each, row in self._rows(word)), "") for word in words]

    def shares(self, words: Iterable[str]) -> np.ndarray:
        """Return each word's share of the corpus. `The` is as common as `the`, whatever rows they have."""
        return np.array([max(map(self._share, {word, word.lower()})) for word in words])

    def facts(self, words: Sequence[str]) -> WordFacts:
        """Return the words' vectors, shares and names. Vectors are kept for the next call."""
        labels = self.labels(words)
        missing = [label for label in dict.fromkeys(labels) if label and label not in self._row_of]
        if missing or self._vectors is None:
            found = dense_unit_rows(self._vectors_of(missing))
            earlier = np.zeros((1, found.shape[1]), np.float32) if self._vectors is None else self._vectors
            self._row_of.update(zip(missing, range(len(earlier), len(earlier) + len(missing)), strict=True))
            self._vectors = np.concatenate([earlier, found])
        vectors = self._vectors[[self._row_of.get(label, 0) for label in labels]]
        names = [(label or word).casefold() for label, word in zip(labels, words, strict=True)]
        return WordFacts(vectors, self.shares(words), names)

    def _rows(self, word: str) -> list[tuple[WordList, int]]:
        return [(each, row) for each in self._lists if (row := each.vocabulary.row(word)) != UNKNOWN]

    def _share(self, word: str) -> float:
        """Ready-made vectors have no frequencies, but list the commonest words first."""
        return math.fsum(
            each.frequencies[row] / self._tokens if len(each.frequencies) else _ZIPF_HEAD / (row + 1)
            for each, row in self._rows(word)
        )


class EngineTexts:
    """The text vectors of all of one source's models."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        # A search asks again about its best models, to choose among them and to count ties.
        self.answers: LRUCache[Hashable, np.ndarray] = LRUCache(_ANSWER_BYTES, getsizeof=lambda array: array.nbytes)
        self._bags: LRUCache[tuple[str, ...], Bags] = LRUCache(6)
        self._lexicons: LRUCache[Config, Lexicon] = LRUCache(2)
        self._facts: LRUCache[tuple[Config, tuple[str, ...]], WordFacts] = LRUCache(3)
        self._fits: LRUCache[Hashable, TextFit] = LRUCache(16)

    def lexicon(self, config: Config) -> Lexicon:
        engine, config = self._engine, config.before(Stage.COMPARISON)
        if config not in self._lexicons:
            tokens = getattr(engine.source, "corpus_tokens", None)
            self._lexicons[config] = Lexicon(
                engine.words(config).lists, tokens, lambda words: engine.vectors(config, words)
            )
        return self._lexicons[config]

    def bags(self, texts: Sequence[str]) -> Bags:
        if (key := tuple(texts)) not in self._bags:
            self._bags[key] = bags_of(key, self._engine.source.language)
        return self._bags[key]

    def known(self, texts: Sequence[str]) -> np.ndarray:
        """Return for each text whether the source knows any of its words."""
        bags = self.bags(texts)
        return bags.counts @ np.array(list(map(bool, self.lexicon(Config()).labels(bags.words))), np.float32) > 0

    def fit(self, config: Config, sample: Sequence[str]) -> TextFit | None:
        """Return what the configuration learns from a sample of texts; None if it learns nothing."""
        composition = Composition.of(config)
        if not (composition.needs_fit and sample):
            return None
        key = config.before(Stage.COMPARISON), composition.for_fit, tuple(sample)
        if key not in self._fits:
            with threadpool_limits(1):  # the last digits must not depend on the number of cores
                self._fits[key] = composition.fit(self.bags(sample).counts, self._facts_of(config, sample))
        return self._fits[key]

    def vectors(self, config: Config, texts: Sequence[str], sample: Sequence[str]) -> np.ndarray:
        """Return a vector of length 1 for each text, or NaN for a text with no known word."""
        fit = self.fit(config, sample)
        return Composition.of(config).vectors(self.bags(texts).counts, self._facts_of(config, texts), fit)

    def _facts_of(self, config: Config, texts: Sequence[str]) -> WordFacts:
        if (key := (config.before(Stage.COMPARISON), tuple(texts))) not in self._facts:
            self._facts[key] = self.lexicon(config).facts(self.bags(texts).words)
        return self._facts[key]
