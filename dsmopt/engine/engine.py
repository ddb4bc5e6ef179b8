"""Configurations in, similarities out. Every similarity in dsmopt comes from here."""

from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import cast

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.source import Source, VectorSource, variants_of
from dsmopt.data.words.languages import stop_words as stop_list
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.count_models import CountModels
from dsmopt.engine.sharing import grouped
from dsmopt.engine.vector_models import VectorModels
from dsmopt.errors import DsmoptError, NotApplicableError, did_you_mean
from dsmopt.model.config import Config, why_not
from dsmopt.model.crowding import crowdedness, discounted
from dsmopt.model.formulas.similarity.compare import CorpusFacts
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import OFF, PARAMETERS
from dsmopt.model.reduction import BasisWords, basis_or_default, needs_basis
from dsmopt.model.settings import parse
from dsmopt.runtime.allocator import keep_freed_memory

_VARIANTS = [name for name, parameter in PARAMETERS.items() if parameter.stage == Stage.SOURCE]
_variant_of = attrgetter(*_VARIANTS)
_CROWDING_WORDS = 10_000


class Engine:
    """Computes the models of one source. It keeps bounded caches, so use one for many calls, in one thread."""

    def __init__(
        self, source: Source, *, stop_words: Collection[str] | None = None, svd_words: BasisWords = None
    ) -> None:
        if isinstance(svd_words, int) and svd_words < 1:
            raise DsmoptError(f"svd_words is a collection of words or a number from 1, not {svd_words}.")
        keep_freed_memory()
        self.source, self.stop_words, self.svd_words = source, stop_words, svd_words
        self._models: CountModels | VectorModels
        if source.kind == "counts":
            self._models = CountModels(cast(Counts, source), stop_words, svd_words)
        else:
            self._models = VectorModels(cast(VectorSource, source), svd_words)
        self._comparisons: LRUCache[str, Comparisons] = LRUCache(16)
        self._missing_variants: dict[tuple[str, ...], str | None] = {}

    def why_not(self, config: Config) -> str | None:
        """Why the configuration does not apply to this source; None if it does."""
        if reason := why_not(config, self.source.kind):
            return reason
        if config.StopW == "true" and self.stop_words is None and self.source.language:
            try:
                stop_list(self.source.language)
            except DsmoptError as missing:
                return str(missing)
        if (variant := _variant_of(config)) not in self._missing_variants:
            reasons = map(self.source.why_not, _VARIANTS, variant)
            self._missing_variants[variant] = next(filter(None, reasons), self._why_no_variant(config.Source))
        return self._missing_variants[variant]

    def _why_no_variant(self, setting: str) -> str | None:
        """To a source without variants, Source is only what a study calls it."""
        if not (variants := variants_of(self.source)) or setting in (OFF["Source"], *variants):
            return None
        advice = did_you_mean(setting, variants) or f" They go from {variants[0]!r} to {variants[-1]!r}."
        return f"{setting!r} is not among this source's settings of Source.{advice}"

    def covered(self, benchmark: Benchmark | Comparisons) -> np.ndarray:
        """For each item, whether all its words are known."""
        return self._models.covered(self._comparisons_of(benchmark)) if len(benchmark) else np.zeros(0, dtype=bool)

    def similarities(self, benchmark: Benchmark | Comparisons, configs: Sequence[Config]) -> np.ndarray:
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

    def context_weights(self, config: Config, words: Sequence[str]) -> sp.csr_array:
        """For known words of counts with one space, the weight of each as a context of each, as CoOccur uses it."""
        return cast(CountModels, self._models).context_weights(self._checked([config])[0], Comparisons.alone(words))

    def corpus_facts(self, config: Config, words: Sequence[str]) -> CorpusFacts:
        """For known words of counts with one space, what a few measures know beyond the vectors."""
        return cast(CountModels, self._models).corpus_facts(self._checked([config])[0], Comparisons.alone(words))

    def crowdedness(self, config: Config, vectors: np.ndarray) -> np.ndarray:
        """How close these vectors of a model are to their neighbours among the source's commonest words."""
        words = _CROWDING_WORDS if self.source.kind == "counts" else basis_or_default(self.svd_words, "vectors")
        commonest = self.source.ranked_words(words) if isinstance(words, int) else list(words)
        reference = self._models.vectors(config, Comparisons.alone(commonest))
        return crowdedness(vectors, reference, int(parse(config.Crowding).numbers[0]))

    def _checked(self, configs: Sequence[Config]) -> list[Config]:
        for config in configs:
            if reason := self.why_not(config):
                raise NotApplicableError(reason)
        effective = [config.effective() for config in configs]
        if self.source.kind == "counts":  # one fit serves, whatever a study calls the source
            return [each._replace(Source=OFF["Source"]) if needs_basis(each.DimRed) else each for each in effective]
        return effective

    def _comparisons_of(self, benchmark: Benchmark | Comparisons) -> Comparisons:
        if isinstance(benchmark, Comparisons):
            return benchmark
        if benchmark.fingerprint not in self._comparisons:
            self._comparisons[benchmark.fingerprint] = Comparisons.of(benchmark.items)
        return self._comparisons[benchmark.fingerprint]

    def _similarities(self, comparisons: Comparisons, configs: list[Config]) -> np.ndarray:
        out = np.zeros((len(configs), len(comparisons)))
        if out.size:
            with np.errstate(all="ignore"):  # NaN and infinity have their own rules
                self._models.fill_similarities(comparisons, list(enumerate(configs)), out)
                self._rescale(comparisons, configs, out)
        return out

    def _rescale(self, comparisons: Comparisons, configs: list[Config], out: np.ndarray) -> None:
        """The steps after the measure, which look beyond the two words' vectors."""
        together = [(row, config) for row, config in enumerate(configs) if config.CoOccur != "0"]
        for jobs in grouped(together, lambda config: config.before(Stage.FITTING)).values():
            strengths = cast(CountModels, self._models).co_occurrence(jobs[0][1], comparisons)
            for row, config in jobs:
                out[row] += float(config.CoOccur) * strengths
        crowded = [(row, config) for row, config in enumerate(configs) if config.Crowding != "Ignore"]
        for jobs in grouped(
            crowded, lambda config: (config.before(Stage.COMPARISON), parse(config.Crowding).numbers)
        ).values():
            shared = jobs[0][1]
            crowd = self.crowdedness(shared, self._models.vectors(shared, Comparisons.alone(comparisons.words)))
            for row, config in jobs:
                out[row] = discounted(out[row], crowd[comparisons.first], crowd[comparisons.second], config.Crowding)
