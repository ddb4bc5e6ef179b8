"""The text vectors of all of one source's models, with the work that a search's trials share."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Protocol

import numpy as np
from cachetools import LRUCache
from threadpoolctl import threadpool_limits

from dsmopt.data.sources.source import Source
from dsmopt.data.words.word_list import ModelWords
from dsmopt.engine.lexicon import Lexicon, bags_of
from dsmopt.engine.stand_ins import StandIn
from dsmopt.model.config import Config
from dsmopt.model.parameter import Stage
from dsmopt.model.sparse.rows import Matrix
from dsmopt.model.texts import Bags, Composition, TextFit, WordFacts

_ANSWER_BYTES = 100 << 20


class WordModels(Protocol):
    """What texts need of an engine."""

    @property
    def source(self) -> Source: ...

    def words(self, config: Config | None = None) -> ModelWords: ...

    def vectors(self, config: Config, words: Sequence[str]) -> Matrix: ...


class EngineTexts:
    """`saved_fit` is that of a saved model, which is never fitted again."""

    def __init__(self, engine: WordModels, saved_fit: TextFit | None = None) -> None:
        self._engine, self._saved_fit = engine, saved_fit
        self.phrases: LRUCache[Hashable, tuple[list[int], list[StandIn]]] = LRUCache(16)
        # A search asks again about its best models, to choose among them and to count ties.
        self.answers: LRUCache[Hashable, np.ndarray] = LRUCache(_ANSWER_BYTES, getsizeof=lambda array: array.nbytes)
        self._bags: LRUCache[tuple[str, ...], Bags] = LRUCache(6)
        self._lexicons: LRUCache[Config, Lexicon] = LRUCache(2)
        self._facts: LRUCache[tuple[Config, tuple[str, ...]], WordFacts] = LRUCache(3)
        self._fits: LRUCache[Hashable, TextFit] = LRUCache(8)

    def lexicon(self, config: Config) -> Lexicon:
        """Return what the configuration's model knows of words."""
        engine, key = self._engine, config.before(Stage.COMPARISON)
        if key not in self._lexicons:
            tokens = getattr(engine.source, "corpus_tokens", None)
            self._lexicons[key] = Lexicon(engine.words(config).lists, tokens, partial(engine.vectors, config))
        return self._lexicons[key]

    def bags(self, texts: Sequence[str]) -> Bags:
        if (key := tuple(texts)) not in self._bags:
            self._bags[key] = bags_of(key, self._engine.source.language)
        return self._bags[key]

    def known(self, texts: Sequence[str]) -> np.ndarray:
        """Return for each text whether the source knows any of its words."""
        bags = self.bags(texts)
        lexicon = Lexicon(self._engine.words().lists, None, partial(self._engine.vectors, Config()))
        return bags.counts @ np.array(list(map(bool, lexicon.parts(bags.words))), np.float32) > 0

    def fit(self, config: Config, sample: Sequence[str]) -> TextFit | None:
        """Return what the configuration learns from a sample of texts; None if it learns nothing."""
        composition = Composition.of(config._asdict())
        if self._saved_fit or not (composition.needs_fit and sample):
            return self._saved_fit
        key = config.before(Stage.COMPARISON), composition.for_fit, tuple(sample)
        if key not in self._fits:
            with threadpool_limits(1):  # the last digits must not depend on the number of cores
                self._fits[key] = composition.fit(self.bags(sample).counts, self._facts_of(config, sample))
        return self._fits[key]

    def vectors(self, config: Config, texts: Sequence[str], sample: Sequence[str]) -> np.ndarray:
        """Return a vector of length 1 for each text, or NaN for a text with no known word."""
        fit = self.fit(config, sample)
        return Composition.of(config._asdict()).vectors(self.bags(texts).counts, self._facts_of(config, texts), fit)

    def _facts_of(self, config: Config, texts: Sequence[str]) -> WordFacts:
        if (key := (config.before(Stage.COMPARISON), tuple(texts))) not in self._facts:
            self._facts[key] = self.lexicon(config).facts(self.bags(texts).words)
        return self._facts[key]
