"""Pairs with a phrase that has no row. They get the similarity that `Model.similarities` gives them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.computed import ComputedRows
from dsmopt.engine.engine import Engine
from dsmopt.engine.phrases import finished_sums, similarities_of, stand_ins_of
from dsmopt.engine.sharing import grouped
from dsmopt.engine.stand_ins import StandIn
from dsmopt.engine.stored import ModelRows
from dsmopt.engine.stored_engine import StoredEngine
from dsmopt.model.config import Config
from dsmopt.model.formulas.similarity import MEASURES


def covered_with_phrases(engine: Engine, benchmark: Benchmark) -> np.ndarray:
    """Return for each item whether its words are known, or are phrases of known words."""
    covered = engine.covered(benchmark)
    if benchmark.phrase_pairs:
        covered[_composed(engine, _rows(engine, Config()), benchmark, covered)[0]] = True
    return covered


def fill_in_phrases(engine: Engine, benchmark: Benchmark, configs: Sequence[Config], similarities: np.ndarray) -> None:
    """Mend similarities [configuration, pair]. A measure that needs a word's frequency leaves phrases at 0."""
    if not benchmark.phrase_pairs:
        return
    jobs = [(row, config) for row, config in enumerate(configs) if not MEASURES[config.VecSim].corpus_facts]
    for group in grouped(jobs, lambda config: config.effective()._replace(VecSim="Cos")).values():
        rows = _rows(engine, group[0][1])
        positions, stand_ins = _composed(engine, rows, benchmark, engine.covered(benchmark, group[0][1]))
        if not positions:
            continue
        pairs = np.arange(len(stand_ins)).reshape(-1, 2)
        if len(group) == 1:
            similarities[group[0][0], positions] = similarities_of(rows, stand_ins, pairs)[0]
            continue
        finished, shares = finished_sums(rows, stand_ins)  # the measures share the vectors
        for row, config in group:
            similarities[row, positions] = replace(finished, config=config.effective()).similarities(pairs, shares)


def _rows(engine: Engine, config: Config) -> ModelRows:
    return engine.rows if isinstance(engine, StoredEngine) else ComputedRows(engine, config)


def _composed(
    engine: Engine, rows: ModelRows, benchmark: Benchmark, covered: np.ndarray
) -> tuple[list[int], list[StandIn]]:
    """Return the positions of the pairs that only their parts can answer, and the stand-ins of each one's sides."""
    key = benchmark.fingerprint, rows.wordbook.vocabularies[0], rows.config.CommonWords, rows.config.Repeats
    if key not in engine.texts.phrases:
        missing = [] if rows.about.has_spaces else [at for at in benchmark.phrase_pairs if not covered[at]]
        found = {at: stand_ins_of(rows, benchmark.items[at]) for at in missing}
        kept = [at for at, sides in found.items() if all(each.words and not each.is_guess for each in sides)]
        engine.texts.phrases[key] = kept, [each for at in kept for each in found[at]]
    return engine.texts.phrases[key]
