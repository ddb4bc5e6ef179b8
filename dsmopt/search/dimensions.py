"""The parameters as Optuna's categorical dimensions, for TPE and for users' own objectives."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from dsmopt.data.sources.source import Source
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config, settled
from dsmopt.model.parameter import KINDS
from dsmopt.model.parameters import CATALOGUES, OFF, Choices, family
from dsmopt.study.spaces import full_space
from dsmopt.study.study_file import parse_study

if TYPE_CHECKING:
    from optuna.trial import BaseTrial, FrozenTrial

_SMALLEST_FAMILY = 10  # smaller ones are pooled: a sampler learns nothing about a family that it hardly ever draws
_POOL = "other"
_NAME_PART = re.compile(r"^[^-]+|[A-Za-z]*\d+|[A-Za-z]+")


def conventional(space: Choices, baseline: Config) -> Config:
    """The baseline with L2, as far as the space has its settings; otherwise the first listed."""
    usual = baseline._replace(VecNorm="L2")
    return usual._replace(**{name: listed[0] for name, listed in space.items() if getattr(usual, name) not in listed})


def settled_in(space: Choices, config: Config, kind: str) -> Config:
    """A draw with the parameters off that mean nothing beside the others, if the space allows that."""
    plain = settled(config, kind)
    turned_off = [name for name in space if getattr(plain, name) != getattr(config, name)]
    return plain if all(getattr(plain, name) in space[name] for name in turned_off) else config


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

    def trial(self, settings: Mapping[str, str], score: float) -> "FrozenTrial":
        """A finished trial that chose these settings. It is for dimensions that are not split."""
        return finished_trial({name: (settings[name], listed) for name, listed in self._space.items()}, score)


class NameParts:
    """One parameter as a few short dimensions: the family, then each part of a name such as Pmi-Tc3Tw0S2P0.

    Families whose parts have the same values share those dimensions, so what is learnt of one serves the others.
    """

    def __init__(self, name: str, settings: list[str]) -> None:
        self._name = name
        self._families = families(name, settings) if name in CATALOGUES else {_POOL: settings}
        self._family_of = {setting: kin for kin, members in self._families.items() for setting in members}
        self._parts = {
            each: [each] if kin == _POOL else _NAME_PART.findall(each) for each, kin in self._family_of.items()
        }
        self._dimensions = {kin: list(self._dimensions_of(members)) for kin, members in self._families.items()}

    def suggest(self, trial: "BaseTrial") -> str:
        kin = str(trial.suggest_categorical(self._name, list(self._families)))
        left = self._families[kin]
        for at, dimension, values in self._dimensions[kin]:
            if len(left) > 1:
                value = trial.suggest_categorical(dimension, values)
                left = [each for each in left if self._part(each, at) == value] or left
        return left[0]

    def trial(self, setting: str, score: float) -> "FrozenTrial":
        """A finished trial whose choices lead `suggest` to this setting."""
        kin = self._family_of[setting]
        choices = {dimension: (self._part(setting, at), values) for at, dimension, values in self._dimensions[kin]}
        return finished_trial({self._name: (kin, list(self._families)), **choices}, score)

    def _part(self, setting: str, at: int) -> str:
        return self._parts[setting][at] if at < len(self._parts[setting]) else ""

    def _dimensions_of(self, members: list[str]) -> Iterator[tuple[int, str, list[str]]]:
        for at in range(max(len(self._parts[each]) for each in members)):
            values = sorted({self._part(each, at) for each in members})
            if len(values) > 1:
                yield at, f"{at} {values}", values


def finished_trial(
    choices: Mapping[str, tuple[str, Sequence[str]]], score: float, **attributes: object
) -> "FrozenTrial":
    """Return a trial, which has failed if its score is NaN. `choices` has each dimension's value and its list."""
    import optuna  # slow to import

    return optuna.create_trial(
        params={name: chosen for name, (chosen, _) in choices.items()},
        distributions={name: optuna.distributions.CategoricalDistribution(each) for name, (_, each) in choices.items()},
        state=optuna.trial.TrialState.FAIL if math.isnan(score) else optuna.trial.TrialState.COMPLETE,
        value=None if math.isnan(score) else score,
        user_attrs=attributes,
    )


def suggest(
    trial: "BaseTrial",
    source: Source | str = "counts",
    *,
    space: Mapping[str, str | float | Sequence[str | float]] | None = None,
    wide: bool = False,
    split: bool = False,
) -> dict[str, str]:
    """Let an Optuna trial choose a configuration. Each parameter is a categorical dimension of its own name.

    Parameters
    ----------
    trial : optuna.trial.Trial
        The trial that your objective was given.
    source : Source or str, default "counts"
        What `load` returns, or its kind: ``"counts"`` or ``"vectors"``.
    space : mapping, optional
        The settings or patterns to choose from, as in a study file's `[space]`. Other parameters have all theirs.
    wide : bool, default False
        Include the settings beyond the thesis's.
    split : bool, default False
        Choose VecSim and Weight in two steps, family and variant.

    Returns
    -------
    dict
        A setting for each parameter, as `evaluate` takes them. One that means nothing beside the others is off.

    Examples
    --------
    >>> import optuna
    >>> list(suggest(optuna.create_study().ask(), "vectors"))
    ['VecSim', 'FeatTransf', 'VecNorm', 'MinWFWeight']
    """
    kind = source if isinstance(source, str) else getattr(source, "kind", None)
    if kind not in KINDS:
        raise DsmoptError(f'source must be "counts", "vectors" or what dsmopt.load returns, not {source!r}.')
    written = parse_study({"source": kind, "space": space or {}}, "suggest").space
    choices = full_space(written, kind, wide=wide)
    if not isinstance(source, str):
        for name in choices.keys() - written.keys():
            choices[name] = [setting for setting in choices[name] if not source.why_not(name, setting)]
    drawn = Dimensions(choices, split=split).suggest(trial)
    config = settled(Config(**(OFF | drawn)), kind)
    return {name: getattr(config, name) for name in drawn}
