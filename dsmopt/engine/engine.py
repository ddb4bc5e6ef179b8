"""Configurations in, similarities out. Every similarity in dsmopt comes from here."""

from collections.abc import Collection, Hashable, Sequence
from functools import cached_property, partial
from operator import attrgetter
from typing import cast

import numpy as np
import scipy.sparse as sp
from cachetools import LRUCache

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.source import Source, VectorSource, variants_of
from dsmopt.data.words.word_list import ModelWords, ranked_words
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.count_models import CountModels
from dsmopt.engine.finished import Finished
from dsmopt.engine.sharing import grouped
from dsmopt.engine.texts import EngineTexts
from dsmopt.engine.vector_models import VectorModels
from dsmopt.errors import DsmoptError, NotApplicableError, did_you_mean
from dsmopt.model.config import Config, why_not
from dsmopt.model.dense.pipeline import steps_of
from dsmopt.model.dense.step import Facts, Pairs, Rescaling
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import OFF, PARAMETERS
from dsmopt.model.reduction import BasisWords, basis_or_default, needs_basis
from dsmopt.model.sparse.rows import Matrix
from dsmopt.runtime.allocator import keep_freed_memory

_VARIANTS = [name for name, parameter in PARAMETERS.items() if not parameter.in_thesis]  # a source may lack these
_variant_of = attrgetter(*_VARIANTS)
_rescalings_of = attrgetter(*(name for name, parameter in PARAMETERS.items() if parameter.stage == Stage.RESCALING))
_COMMONEST_WORDS = 10_000  # of counts, among which the steps after the measure look for neighbours


class Engine:
    """Computes the models of one source. It keeps bounded caches, so use one for many calls, in one thread."""

    def __init__(
        self,
        source: Source,
        *,
        stop_words: Collection[str] | None = None,
        svd_words: BasisWords = None,
        is_reused: bool = True,
    ) -> None:
        """An engine that is not reused keeps no dense vectors for later calls, nor their fit for later runs."""
        if isinstance(svd_words, int) and svd_words < 1:
            raise DsmoptError(f"svd_words is a collection of words or a number from 1, not {svd_words}.")
        keep_freed_memory()
        self.source, self.stop_words, self.svd_words = source, stop_words, svd_words
        self._models: CountModels | VectorModels
        if source.kind == "counts":
            self._models = CountModels(cast(Counts, source), stop_words, svd_words, is_reused)
        else:
            self._models = VectorModels(cast(VectorSource, source), svd_words)
        self._comparisons: LRUCache[str, Comparisons] = LRUCache(16)
        self._missing_variants: dict[tuple[str, ...], str | None] = {}

    @cached_property
    def texts(self) -> EngineTexts:
        """The vectors of texts, under any configuration."""
        return EngineTexts(self)

    def why_not(self, config: Config) -> str | None:
        """Why the configuration does not apply to this source; None if it does."""
        if reason := why_not(config, self.source.kind):
            return reason
        if config.StopW == "true" and self._why_no_stop_list:
            return self._why_no_stop_list
        if (variant := _variant_of(config)) not in self._missing_variants:
            reasons = map(self.source.why_not, _VARIANTS, variant)
            self._missing_variants[variant] = next(filter(None, reasons), self._why_no_variant(config.Source))
        return self._missing_variants[variant]

    @cached_property
    def _why_no_stop_list(self) -> str | None:
        return self.source.why_not("StopW", "true") if self.stop_words is None else None

    def _why_no_variant(self, setting: str) -> str | None:
        """To a source without variants, Source is only what a study calls it."""
        if not (variants := variants_of(self.source)) or setting in (OFF["Source"], *variants):
            return None
        advice = did_you_mean(setting, variants) or f" They go from {variants[0]!r} to {variants[-1]!r}."
        return f"{setting!r} is not among this source's settings of Source.{advice}"

    def words(self, config: Config | None = None) -> ModelWords:
        """Return the words of a configuration's model, or without one the source's own."""
        lists = self._models.word_lists(config or Config())
        return ModelWords(
            lists, partial(ranked_words, lists) if self.source.kind == "counts" else self.source.ranked_words
        )

    def covered(self, benchmark: Benchmark | Comparisons, config: Config | None = None) -> np.ndarray:
        """Return for each item whether the configuration's model, or without one the source, knows all its words."""
        if not len(benchmark):
            return np.zeros(0, dtype=bool)
        return self._models.covered(config or Config(), self._comparisons_of(benchmark))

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

    def finished(self, config: Config, words: Sequence[str], space: int | None = None) -> Finished:
        """Return all that it takes to compare these words without the source.

        Where there is a space for each part of speech, name one. Then "R" holds the words' frequencies in it, and a
        pair belongs to the space with the largest product of log(1.0001 + R).
        """
        config, listed = self._checked([config])[0], Comparisons.alone(words)
        with np.errstate(all="ignore"):
            measured = _Measured(self, config, listed, space or 0)
            arrays = {"vectors": measured.vectors if space is None else self._models.vectors(config, listed, space)}
            if MEASURES[config.VecSim].corpus_facts or len(self.source.vocabularies) > 1:
                facts = cast(CountModels, self._models).corpus_facts(config, listed, space or 0)
                arrays |= {name: np.atleast_1d(fact) for name, fact in vars(facts).items()}
            for step in steps_of(config, Rescaling):
                arrays |= step.facts(measured)
        return Finished(config, arrays)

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
        """Apply the steps after the measure. Configurations with the same vectors share the steps' facts."""
        all_off, words = _rescalings_of(Config()), Comparisons.alone(comparisons.words)
        jobs = [(row, config) for row, config in enumerate(configs) if _rescalings_of(config) != all_off]
        for shared, group in grouped(jobs, lambda config: config.before(Stage.COMPARISON)).items():
            spaces = self._models.spaces(shared, comparisons)[comparisons.item_of]
            for space in np.unique(spaces).tolist():
                measured, at = _Measured(self, shared, words, space), np.flatnonzero(spaces == space)
                pairs = Pairs(comparisons.first[at], comparisons.second[at])
                facts: dict[Hashable, Facts] = {}
                for row, config in group:
                    for step in steps_of(config, Rescaling):
                        if step.facts_key not in facts:
                            facts[step.facts_key] = step.facts(measured)
                        out[row, at] = step.rescaled(out[row, at], pairs, facts[step.facts_key])


class _Measured:
    """Some words of one model, as the steps after the measure ask about them."""

    def __init__(self, engine: Engine, config: Config, words: Comparisons, space: int) -> None:
        self._engine, self._config, self._words, self._space = engine, config, words, space

    @cached_property
    def vectors(self) -> Matrix:
        return self._engine._models.vectors(self._config, self._words)

    def commonest_vectors(self) -> np.ndarray:
        engine = self._engine
        words = _COMMONEST_WORDS if engine.source.kind == "counts" else basis_or_default(engine.svd_words, "vectors")
        return engine.vectors(
            self._config, engine.words(self._config).ranked(words) if isinstance(words, int) else list(words)
        )

    def context_weights(self) -> sp.csr_array:
        return cast(CountModels, self._engine._models).context_weights(self._config, self._words, self._space)
