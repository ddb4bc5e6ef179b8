"""Grids of settings, cut into blocks that Optuna and its dashboard handle quickly."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from dsmopt.model.config import Config
from dsmopt.model.parameters import PARAMETERS, Choices

BLOCK_TRIALS = 2000
# Optuna stores a block's lists of settings with every trial, so long lists cost disk.
_BLOCK_SETTINGS = 25
_LISTED_SETTINGS = 200


@dataclass(frozen=True, eq=False)
class Block:
    """One Optuna study: its name, and the settings that its trials choose from."""

    name: str
    choices: Choices


def size(choices: Mapping[str, Sequence[str]]) -> int:
    return math.prod(map(len, choices.values()))


def shards(choices: Choices) -> Iterator[Choices]:
    """Full products that together hold each cell of the grid once.

    Stored studies depend on this cut: changing it needs a new store format.
    """
    longest = max(choices, key=lambda parameter: len(choices[parameter]))
    settings = choices[longest]
    if size(choices) <= BLOCK_TRIALS and len(settings) <= _BLOCK_SETTINGS + 1:
        yield choices
        return
    fitting = BLOCK_TRIALS * len(settings) // size(choices)
    step = min(_BLOCK_SETTINGS, fitting or math.ceil(len(settings) / 2))
    for start in range(0, len(settings), step):
        yield from shards({**choices, longest: settings[start : start + step]})


@cache
def cell_order(cells: int) -> np.ndarray:
    """For each `grid_id`, its cell's place in the product over name-sorted parameters, as GridSampler shuffles it."""
    return np.random.RandomState(0).permutation(cells)


def strides(choices: Choices) -> dict[str, int]:
    """How far apart two neighbouring settings of each parameter lie in that product."""
    names = sorted(choices)
    return {name: math.prod(len(choices[later]) for later in names[at + 1 :]) for at, name in enumerate(names)}


def positions(choices: Choices, cells: np.ndarray) -> dict[str, np.ndarray]:
    """For each parameter, which of its settings each cell has."""
    return {name: cells // stride % len(choices[name]) for name, stride in strides(choices).items()}


def cells_of(choices: Choices, configs: Sequence[Config]) -> np.ndarray:
    cells = np.zeros(len(configs), dtype=np.int64)
    for name, stride in strides(choices).items():
        position = {setting: at for at, setting in enumerate(choices[name])}
        cells += stride * np.array([position[getattr(config, name)] for config in configs], dtype=np.int64)
    return cells


def configs_of(columns: Mapping[str, Sequence[str]], rest: Config) -> list[Config]:
    """A configuration for each row of `columns`; parameters with no column are as in `rest`."""
    rows = len(next(iter(columns.values())))
    full = [columns[name] if name in columns else [getattr(rest, name)] * rows for name in PARAMETERS]
    return list(map(Config._make, zip(*full, strict=True)))


def configs_at(choices: Choices, cells: np.ndarray, rest: Config) -> list[Config]:
    places = positions(choices, cells)
    return configs_of({name: np.array(choices[name], dtype=object)[places[name]].tolist() for name in choices}, rest)


def used_choices(configs: Sequence[Config], parameters: Sequence[str]) -> Choices:
    """The settings that occur, in order of appearance."""
    return {name: list(dict.fromkeys(getattr(config, name) for config in configs)) for name in parameters}


def fitting(configs: Sequence[Config]) -> int:
    """How many of the first configurations one block can hold before its lists of settings grow too long."""
    settings: set[str] = set()
    for count, config in enumerate(configs):
        settings.update(config)
        if len(settings) > _LISTED_SETTINGS:
            return count
    return len(configs)
