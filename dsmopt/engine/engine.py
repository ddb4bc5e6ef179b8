"""Configurations in, similarities out. Every similarity in dsmopt comes from here."""

from collections.abc import Collection, Sequence
from typing import cast

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.source import Source, VectorSource
from dsmopt.data.words.languages import stop_words as stop_list
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.count_models import CountModels
from dsmopt.engine.signature import signature
from dsmopt.engine.vector_models import VectorModels
from dsmopt.errors import DsmoptError, NotApplicableError
from dsmopt.model.config import Config, why_not
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.reduction import BasisWords, needs_basis
from dsmopt.runtime.allocator import keep_freed_memory

_VARIANTS = [name for name, parameter in PARAMETERS.items() if parameter.stage == Stage.SOURCE]


class Engine:
    """Scores configurations of one source. It keeps bounded caches, so use one for many calls, in one thread.

    `unknown` says what becomes of an item with an unknown word: it scores "zero", or we "drop" it.
    """

    def __init__(
        self,
        source: Source,
        *,
        stop_words: Collection[str] | None = None,
        svd_words: BasisWords = None,
        unknown: str = "zero",
    ) -> None:
        if unknown not in ("zero", "drop"):
            raise DsmoptError(f"unknown must be one of zero, drop, not {unknown!r}.")
        if isinstance(svd_words, int) and svd_words < 1:
            raise DsmoptError(f"svd_words is a collection of words or a number from 1, not {svd_words}.")
        keep_freed_memory()
        self.source, self.stop_words, self.svd_words, self.unknown = source, stop_words, svd_words, unknown
        self._models: CountModels | VectorModels
        if source.kind == "counts":
            self._models = CountModels(cast(Counts, source), stop_words, svd_words)
        else:
            self._models = VectorModels(cast(VectorSource, source), svd_words)
        self._comparisons: LRUCache[str, Comparisons] = LRUCache(16)

    def why_not(self, config: Config) -> str | None:
        """Why the configuration does not apply to this source; None if it does."""
        if reason := why_not(config, self.source.kind):
            return reason
        if config.StopW == "true" and self.stop_words is None and self.source.language:
            try:
                stop_list(self.source.language)
            except DsmoptError as missing:
                return str(missing)
        reasons = (self.source.why_not(name, getattr(config, name)) for name in _VARIANTS)
        return next(filter(None, reasons), None)

    def covered(self, benchmark: Benchmark) -> np.ndarray:
        """For each item, whether all its words are known."""
        return self._models.covered(self._comparisons_of(benchmark)) if len(benchmark) else np.zeros(0, dtype=bool)

    def similarities(self, benchmark: Benchmark, configs: Sequence[Config]) -> np.ndarray:
        """By configuration, a similarity for each pair, or for each choice of each question. Unknown words give 0."""
        return self._similarities(self._comparisons_of(benchmark), self._checked(configs))

    def vectors(self, config: Config, words: Sequence[str]) -> np.ndarray | sp.csr_array:
        """The words' vectors as the measure sees them. An unknown word's row is zero."""
        with np.errstate(all="ignore"):
            return self._models.vectors(self._checked([config])[0], Comparisons.alone(words))

    def features(self, config: Config) -> list[str] | None:
        """The names of the columns of `vectors`; None where they are dimensions without a name."""
        if isinstance(self._models, VectorModels) or needs_basis(config.DimRed):
            return None
        return self._models.features(self._checked([config])[0])

    def signature(self, benchmark: Benchmark, config: Config) -> str:
        """The short text that says how this engine's score was made."""
        return signature(
            self.source,
            benchmark,
            config.effective(),
            unknown=self.unknown,
            stop_words=self.stop_words,
            svd_words=self.svd_words,
        )

    def _checked(self, configs: Sequence[Config]) -> list[Config]:
        for config in configs:
            if reason := self.why_not(config):
                raise NotApplicableError(reason)
        return [config.effective() for config in configs]

    def _comparisons_of(self, benchmark: Benchmark) -> Comparisons:
        if benchmark.fingerprint not in self._comparisons:
            self._comparisons[benchmark.fingerprint] = Comparisons.of(benchmark)
        return self._comparisons[benchmark.fingerprint]

    def _similarities(self, comparisons: Comparisons, configs: list[Config]) -> np.ndarray:
        out = np.zeros((len(configs), len(comparisons)))
        if out.size:
            with np.errstate(all="ignore"):  # NaN and infinity have their own rules
                self._models.fill_similarities(comparisons, list(enumerate(configs)), out)
        return out
