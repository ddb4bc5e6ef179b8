"""The scores of many configurations, a few at a time so that their similarities fit in memory."""

from collections.abc import Sequence

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.engine.planning import work_order
from dsmopt.model.config import Config
from dsmopt.scoring import metrics

_SIMILARITIES_AT_ONCE = 6_000_000
_RANKED_AT_ONCE = 100_000  # few enough to stay in the processor's cache


def batch_scores(engine: Engine, benchmark: Benchmark, configs: Sequence[Config]) -> np.ndarray:
    """Pearson, Spearman and H for each configuration; for questions, the accuracy three times."""
    if engine.unknown == "drop":
        benchmark = benchmark.subset(np.flatnonzero(engine.covered(benchmark)))
    comparisons, out = sum(len(item) - 1 for item in benchmark.items), np.zeros((len(configs), 3))
    step = max(1, _SIMILARITIES_AT_ONCE // max(1, comparisons))
    order = np.array(work_order(configs) if len(configs) > step else range(len(configs)), dtype=np.intp)
    for begin in range(0, len(configs), step):
        chunk = order[begin : begin + step]
        similarities = engine.similarities(benchmark, [configs[index] for index in chunk])
        pieces = np.array_split(similarities, 1 + similarities.size // _RANKED_AT_ONCE)
        out[chunk] = np.concatenate([metrics.scores(piece, benchmark) for piece in pieces])
    return out
