"""The parameters as Optuna's categorical dimensions, for TPE and for users' own objectives."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dsmopt.data.sources.source import Source
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.parameters import CATALOGUES, Choices, family
from dsmopt.study.spaces import full_space
from dsmopt.study.study_file import parse_study

if TYPE_CHECKING:
    from optuna.trial import BaseTrial

_KINDS = ("counts", "vectors")
_SMALLEST_FAMILY = 10  # smaller ones are pooled: a sampler learns nothing about a family that it hardly ever draws
_POOL = "other"


def conventional(space: Choices, baseline: Config) -> Config:
    """The baseline with L2, as far as the space has its settings; otherwise the first listed."""
    usual = baseline._replace(VecNorm="L2")
    return usual._replace(**{name: listed[0] for name, listed in space.items() if getattr(usual, name) not in listed})


def families(parameter: str, settings: list[str]) -> Choices:
    """The settings of each large family, and the rest as one more."""
    members: Choices = {}
    for setting in settings:
        members.setdefault(family(parameter, setting), []).append(setting)
    pooled: Choices = {}
    for name, variants in members.items():
        pooled.setdefault(name if len(variants) >= _SMALLEST_FAMILY else _POOL, []).extend(variants)
    return pooled


class Dimensions:
    """A dimension for each parameter. If `split`, VecSim and Weight have one for the family and one within each."""

    def __init__(self, space: Choices, *, split: bool) -> None:
        self._space = space
        found = {name: families(name, space[name]) for name in space if split and name in CATALOGUES}
        self._families = {name: members for name, members in found.items() if len(members) > 1}

    def suggest(self, trial: "BaseTrial") -> dict[str, str]:
        def choose(dimension: str, choices: list[str]) -> str:
            return str(trial.suggest_categorical(dimension, choices))

        settings = {}
        for name, listed in self._space.items():
            if members := self._families.get(name):
                chosen = choose(f"{name} family", list(members))
                settings[name] = choose(f"{name} in {chosen}", members[chosen])
            else:
                settings[name] = choose(name, listed)
        return settings

    def params(self, settings: Mapping[str, str]) -> dict[str, str]:
        """The choices that lead `suggest` to these settings."""
        params = {name: settings[name] for name in self._space if name not in self._families}
        for name, members in self._families.items():
            chosen = own if (own := family(name, settings[name])) in members else _POOL
            params |= {f"{name} family": chosen, f"{name} in {chosen}": settings[name]}
        return params


def suggest(
    trial: "BaseTrial",
    source: Source | str = "counts",
    *,
    space: Mapping[str, Any] | None = None,
    wide: bool = False,
    split: bool = False,
) -> dict[str, str]:
    """Let an Optuna trial choose a configuration, as a mapping that `evaluate` takes.

    `source` is what `load` returns, or its kind: "counts" or "vectors". `space` and `wide` are as in a study file.
    Each parameter is a categorical dimension of its own name. With `split`, VecSim and Weight are each chosen in two
    steps, family and variant.

    >>> import optuna
    >>> list(suggest(optuna.create_study().ask(), "vectors"))
    ['VecSim', 'FeatTransf', 'VecNorm', 'MinWFWeight']
    """
    kind = source if isinstance(source, str) else getattr(source, "kind", None)
    if kind not in _KINDS:
        raise DsmoptError(f'source must be "counts", "vectors" or what dsmopt.load returns, not {source!r}.')
    written = parse_study({"source": kind, "benchmarks": {"split": ""}, "space": space or {}}, "suggest").space
    choices = full_space(written, kind, wide=wide)
    if not isinstance(source, str):
        for name in choices.keys() - written.keys():
            choices[name] = [setting for setting in choices[name] if not source.why_not(name, setting)]
    return Dimensions(choices, split=split).suggest(trial)
