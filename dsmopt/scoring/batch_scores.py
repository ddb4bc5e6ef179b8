"""The scores of many configurations, a few at a time so that their similarities fit in memory."""

from collections.abc import Iterator, Sequence

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.engine.planning import work_order
from dsmopt.model.config import Config
from dsmopt.scoring.tasks import Task, task_of

_SIMILARITIES_AT_ONCE = 6_000_000
_RANKED_AT_ONCE = 100_000  # few enough to stay in the processor's cache


def batch_scores(engine: Engine, benchmark: Benchmark | Task, configs: Sequence[Config]) -> np.ndarray:
    """An array [configuration, metric of the task], on all the items. An unknown word has similarity 0."""
    task = benchmark if isinstance(benchmark, Task) else task_of(benchmark)
    out = np.zeros((len(configs), len(task.metrics)))
    for positions, similarities in similarities_in_pieces(engine, task, configs):
        out[positions] = task.values(similarities)
    return out


def similarities_in_pieces(
    engine: Engine, task: Task, configs: Sequence[Config]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Positions in `configs`, with the similarities of those configurations."""
    step = max(1, _SIMILARITIES_AT_ONCE // max(1, task.comparisons))
    order = np.array(work_order(configs) if len(configs) > step else range(len(configs)), dtype=np.intp)
    for begin in range(0, len(configs), step):
        chunk = order[begin : begin + step]
        similarities = task.answers(engine, [configs[index] for index in chunk])
        pieces = 1 + similarities.size // _RANKED_AT_ONCE
        yield from zip(np.array_split(chunk, pieces), np.array_split(similarities, pieces), strict=True)
