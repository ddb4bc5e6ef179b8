"""Which items count.

The thesis gives an unknown word the similarity 0. But 0 lies elsewhere in each measure's range, and a search would
fit that. So models are set against each other on the items that all of them know.
"""

from collections.abc import Iterable

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError
from dsmopt.scoring.intervals import FEWEST_ITEMS
from dsmopt.scoring.names import UNKNOWN_RULES


def checked_rule(unknown: str) -> str:
    if unknown not in UNKNOWN_RULES:
        raise DsmoptError(f"unknown must be one of {', '.join(UNKNOWN_RULES)}, not {unknown!r}.")
    return unknown


def counted(benchmark: Benchmark, engines: Iterable[Engine], unknown: str = "drop") -> np.ndarray:
    """For each item, whether it counts under this rule for unknown words."""
    kept = np.ones(len(benchmark), dtype=bool)
    for engine in engines if checked_rule(unknown) == "drop" else ():
        kept &= engine.covered(benchmark)
    return kept


def counted_items(benchmark: Benchmark, engines: Iterable[Engine], unknown: str = "drop") -> Benchmark:
    """The items that count."""
    kept = counted(benchmark, engines, unknown)
    return benchmark if kept.all() else benchmark.subset(np.flatnonzero(kept))


def knows_enough(engine: Engine, benchmark: Benchmark) -> bool:
    return are_enough(int(engine.covered(benchmark).sum()), benchmark)


def are_enough(known: int, benchmark: Benchmark) -> bool:
    """Whether so many known items can stand for the set: ten of them, or half of a smaller set."""
    return known >= min(FEWEST_ITEMS, len(benchmark) / 2)


def of_items(similarities: np.ndarray, benchmark: Benchmark, kept: np.ndarray) -> np.ndarray:
    """From similarities [model, comparison] on the whole benchmark, those of the items that are kept."""
    return np.compress(np.repeat(kept, [len(item) - 1 for item in benchmark.items]), similarities, axis=1)
