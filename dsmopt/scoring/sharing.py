"""Taking a batch of configurations through the stages, so that each distinct prefix is computed once."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from dsmopt.model.config import Config
from dsmopt.model.filters import limit_weights
from dsmopt.model.normalisation import normalise
from dsmopt.model.rows import Rows
from dsmopt.model.similarity import MEASURES
from dsmopt.model.similarity.compare import CorpusFacts, compare
from dsmopt.model.transforms import function_at, transform

Job = tuple[int, Config]  # a configuration, and its row in the result
Key = TypeVar("Key", bound=Hashable)


class Stage(NamedTuple):
    setting: Callable[[Config], Hashable]
    apply: Callable[[Rows, Any], Rows]  # returns the same object if nothing changes


_function_at = cache(function_at)


def freq_function(config: Config) -> str:
    return _function_at("Freq", config.FeatTransf)


def early_function(config: Config) -> str:
    return _function_at("Weight BefNorm", config.FeatTransf)


def late_function(config: Config) -> str:
    return _function_at("Weight AftNorm", config.FeatTransf)


BEFORE_REDUCTION = (Stage(lambda config: config.MinWFWeight, limit_weights), Stage(early_function, transform))
AFTER_REDUCTION = (Stage(lambda config: config.VecNorm, normalise), Stage(late_function, transform))


def grouped(jobs: Iterable[Job], key: Callable[[Config], Key]) -> dict[Key, list[Job]]:
    groups: dict[Key, list[Job]] = {}
    for job in jobs:
        groups.setdefault(key(job[1]), []).append(job)
    return groups


def walk(rows: Rows, jobs: list[Job], stages: Sequence[Stage]) -> Iterator[tuple[Rows, list[Job]]]:
    """Each distinct outcome of the stages, with the jobs that lead to it."""
    if not stages:
        yield rows, jobs
        return
    unchanged: list[Job] = []  # settings that turn out to do nothing share all later work
    for setting, group in grouped(jobs, stages[0].setting).items():
        changed = stages[0].apply(rows, setting)
        if changed is rows:
            unchanged += group
        else:
            yield from walk(changed, group, stages[1:])
        del changed
    if unchanged:
        yield from walk(rows, unchanged, stages[1:])


def through(rows: Rows, config: Config, stages: Sequence[Stage]) -> Rows:
    """The outcome for one configuration."""
    return next(walk(rows, [(0, config)], stages))[0]


def score_tile(
    rows: Rows, jobs: list[Job], stages: Sequence[Stage], facts: CorpusFacts | None, out: np.ndarray, at: np.ndarray
) -> None:
    """Write each job's similarities for one tile into the columns `at` of its row of `out`."""
    for final, group in walk(rows, jobs, stages):
        names = {name: index for index, name in enumerate(dict.fromkeys(config.VecSim for _, config in group))}
        similarities = compare(final, [MEASURES[name] for name in names], facts)
        del final
        for row, config in group:
            out[row][at] = similarities[names[config.VecSim]]
