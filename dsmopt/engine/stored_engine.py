"""A stored model in an engine's place, so that benchmarks score it like any other."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import cast

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.sources.source import Source
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import ModelWords
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.engine import Engine
from dsmopt.engine.stored import StoredRows
from dsmopt.engine.texts import EngineTexts
from dsmopt.errors import NotApplicableError
from dsmopt.model.config import Config
from dsmopt.model.sparse.rows import Matrix


class StoredEngine(Engine):
    """It has one configuration, the model's own. No word is guessed."""

    def __init__(self, rows: StoredRows) -> None:
        self.rows, self._comparisons = rows, LRUCache(16)
        self.stop_words, self.svd_words = rows.header["stop_words"], rows.header["svd_words"]
        about, wordbook = rows.about, rows.wordbook
        facts = {"kind": about.kind, "fingerprint": rows.fingerprint, "corpus_tokens": about.corpus_tokens}
        words = {"language": wordbook.language, "vocabularies": wordbook.vocabularies, "ranked_words": wordbook.ranked}
        self.source = cast(Source, SimpleNamespace(**facts, **words))
        self.texts = EngineTexts(self, rows.text_fit)

    def why_not(self, config: Config) -> str | None:
        if config.effective() != self.rows.config:
            return "A saved model has only its own configuration. Name its study or source to try another."
        return None

    def words(self, config: Config | None = None) -> ModelWords:
        return ModelWords(self.rows.wordbook.lists, self.rows.wordbook.ranked)

    def covered(self, benchmark: Benchmark | Comparisons, config: Config | None = None) -> np.ndarray:
        if not len(benchmark):
            return np.zeros(0, dtype=bool)
        comparisons = self._comparisons_of(benchmark)
        return comparisons.per_item(np.logical_and, self._is_known(comparisons.words))

    def vectors(self, config: Config, words: Sequence[str]) -> Matrix:
        self._checked([config])
        known = np.flatnonzero(self._is_known(words))
        placing = sp.csr_array((np.ones(len(known)), (known, np.arange(len(known)))), shape=(len(words), len(known)))
        return placing @ self.rows.vectors([words[at] for at in known.tolist()])

    def features(self, config: Config) -> list[str] | None:
        return self.rows.features()

    def _similarities(self, comparisons: Comparisons, configs: list[Config]) -> np.ndarray:
        is_known, pairs = self._is_known(comparisons.words), np.column_stack([comparisons.first, comparisons.second])
        words = [word for word, known in zip(comparisons.words, is_known, strict=True) if known]
        out, wanted = np.zeros((len(configs), len(pairs))), is_known[pairs].all(axis=1)
        out[:, wanted] = self.rows.similarities(words, (np.cumsum(is_known) - 1)[pairs[wanted]])
        return out

    def _checked(self, configs: Sequence[Config]) -> list[Config]:
        for reason in filter(None, map(self.why_not, configs)):
            raise NotApplicableError(reason)
        return list(configs)

    def _is_known(self, words: Sequence[str]) -> np.ndarray:
        return self.rows.wordbook.rows(words) != UNKNOWN
