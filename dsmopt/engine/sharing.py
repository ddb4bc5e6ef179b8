"""Taking a batch of configurations through the stages, so that each distinct prefix is computed once."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from dsmopt.model.config import Config
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.compare import CorpusFacts, compare
from dsmopt.model.parameter import Parameter, Stage
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.sparse.patch import Patch
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.transforms import function_at

Job = tuple[int, Config]  # a configuration, and its row in the result
Key = TypeVar("Key", bound=Hashable)


class Step(NamedTuple):
    setting: Callable[[Config], Hashable]
    apply: Callable[[Rows, Any], Rows]  # returns the same object if nothing changes


_function_at = cache(function_at)


def freq_function(config: Config) -> str:
    return _function_at("Freq", config.FeatTransf)


def early_function(config: Config) -> str:
    return _function_at("Weight BefNorm", config.FeatTransf)


def late_function(config: Config) -> str:
    return _function_at("Weight AftNorm", config.FeatTransf)


def _row_steps(first: Stage, last: Stage) -> list[Step]:
    """The steps in these stages that need only the words' own rows."""
    return [
        Step(_setting_at(stage, position, parameter), parameter.apply)
        for stage in Stage
        for position, parameter in enumerate(PARAMETERS.values())
        if first <= stage <= last and stage in parameter.stages and parameter.apply
    ]


def _setting_at(stage: Stage, position: int, parameter: Parameter) -> Callable[[Config], str]:
    acting = cache(lambda setting: setting if parameter.stage_of(setting) == stage else parameter.off)
    return lambda config: acting(config[position])


BEFORE_REDUCTION = _row_steps(Stage.SMALL_WEIGHTS, Stage.EARLY_TRANSFORM)
AFTER_REDUCTION = _row_steps(Stage.NORMALISATION, Stage.LATE_TRANSFORM)


def grouped(jobs: Iterable[Job], key: Callable[[Config], Key]) -> dict[Key, list[Job]]:
    groups: dict[Key, list[Job]] = {}
    for job in jobs:
        groups.setdefault(key(job[1]), []).append(job)
    return groups


def walk(rows: Rows, jobs: list[Job], stages: Sequence[Step]) -> Iterator[tuple[Rows, list[Job]]]:
    """Each distinct outcome of the stages, with the jobs that lead to it. A patch follows the outcome that it mends."""
    if not stages:
        yield rows, jobs
        return
    unchanged: list[Job] = []  # settings that turn out to do nothing share all later work
    patches: list[tuple[Rows, list[Job]]] = []
    for setting, group in grouped(jobs, stages[0].setting).items():
        changed = stages[0].apply(rows, setting)
        if changed is rows:
            unchanged += group
        elif isinstance(changed, Patch):
            unchanged += group
            patches.append((changed, group))
        else:
            yield from walk(changed, group, stages[1:])
        del changed
    if unchanged:
        yield from walk(rows, unchanged, stages[1:])
    for patch, group in patches:
        yield from walk(patch, group, stages[1:])


def through(rows: Rows, config: Config, stages: Sequence[Step]) -> Rows:
    """The outcome for one configuration."""
    return next(walk(rows, [(0, config)], stages))[0]


def score_tile(
    rows: Rows, jobs: list[Job], stages: Sequence[Step], facts: CorpusFacts | None, out: np.ndarray, at: np.ndarray
) -> None:
    """Write each job's similarities for one tile into the columns `at` of its row of `out`."""
    for final, group in walk(rows, jobs, stages):
        names = {name: index for index, name in enumerate(dict.fromkeys(config.VecSim for _, config in group))}
        similarities = compare(final, [MEASURES[name] for name in names], facts)
        among = final.layout.frame.among
        columns = at if among is None else at[among]
        del final
        for row, config in group:
            out[row][columns] = similarities[names[config.VecSim]]
