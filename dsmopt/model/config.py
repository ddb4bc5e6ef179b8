"""A configuration: one setting of each parameter. Also the thesis's named ones."""

from collections import namedtuple
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.formulas.catalogue import OwnFormula, spelling_key
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.parameter import Need, Stage
from dsmopt.model.parameters import (
    CATALOGUES,
    OFF,
    PARAMETERS,
    THESIS_PARAMETERS,
    VECTOR_PARAMETERS,
    canonical,
    parameter_name,
    why_not_on,
)
from dsmopt.model.reduction import is_svd

if TYPE_CHECKING:

    class _Settings(tuple[str, ...]):
        _fields: tuple[str, ...]

        def __new__(cls, *settings: str, **by_name: str) -> Self: ...
        def __getattr__(self, parameter: str) -> str: ...
        def _replace(self, **settings: str) -> Self: ...
        def _asdict(self) -> dict[str, str]: ...
        @classmethod
        def _make(cls, settings: Iterable[str]) -> Self: ...

else:
    _Settings = namedtuple("_Settings", PARAMETERS, defaults=OFF.values())


class Config(_Settings):
    """A setting of each parameter, in its canonical spelling. Those that are not given are off."""

    __slots__ = ()

    def settings(self, kind: str | None = None) -> dict[str, str]:
        """The settings to show: those of the thesis that apply to this kind of source, and any other that is on."""
        usual = VECTOR_PARAMETERS if kind == "vectors" else THESIS_PARAMETERS
        return {name: value for name, value in self._asdict().items() if name in usual or value != OFF[name]}

    def own_formulas(self) -> dict[str, dict[str, Any]]:
        """Return the definitions of the user's own settings by parameter, in a form that JSON can hold."""
        return {name: own.fields for name, own in self._asdict().items() if isinstance(own, OwnFormula)}

    def with_formulas(self, formulas: Mapping[str, Mapping[str, Any]]) -> "Config":
        """Return the configuration with the settings that `own_formulas` gave."""
        return self._replace(**{name: OwnFormula(CATALOGUES[name].kind, fields) for name, fields in formulas.items()})

    def bound(self) -> "Config":
        """Return the configuration with the user's formulas that its names stand for now."""
        if MEASURES.is_built_in(self.VecSim) and SCHEMES.is_built_in(self.Weight):
            return self
        named = ((name, catalogue, getattr(self, name)) for name, catalogue in CATALOGUES.items())
        return self._replace(**{name: catalogue.setting(text) for name, catalogue, text in named if text in catalogue})

    def before(self, stage: Stage) -> "Config":
        """With all that acts at or after `stage` turned off: equal for configurations that share the earlier work."""
        return Config._make(
            [
                setting if _stage_of(name, setting) < stage else off
                for (name, off), setting in zip(OFF.items(), self, strict=True)
            ]
        )

    def effective(self) -> "Config":
        """The settings that are really used: the measure Lin brings its own weights."""
        weight = MEASURES[self.VecSim].weight
        return self._replace(Weight=weight) if weight else self


@cache
def _stage_of(parameter: str, setting: str) -> Stage:
    return PARAMETERS[parameter].stage_of(setting)


def _on_vectors(measure: str, transform: str, norm: str, limit: str) -> dict[str, str]:
    return dict(zip(VECTOR_PARAMETERS, (measure, transform, norm, limit), strict=True))


def _on_counts(four: dict[str, str], weight: str, reduction: str = "NoDimRed", **filters: str) -> dict[str, str]:
    return Config(**four, Weight=weight, DimRed=reduction, **filters).settings()


_BNC_2 = _on_vectors("PearsMbAdjCosMod-3.Lb", "NoTransf", "L1", "Zero 0")
_BNC_2_COUNTING = ("PmiAl-Tc3Tw0S2P0", "IslamInkpen 0.05")
_MV_2 = _on_vectors("MbAdjCosLogProd", "Weight BefNorm Lb", "L2", "Limit -0.2")

RECOMMENDED = "Recommended"  # as it is on a large corpus; `engine/recommended.py` fits it to a source
NAMED: dict[str, dict[str, str]] = {
    "Cos-PPmi": _on_counts(_on_vectors("Cos", "NoTransf", "NN", "Zero 0"), "Pmi"),
    "Cos-Pmi": _on_counts(_on_vectors("Cos", "NoTransf", "NN", "NoLimit"), "Pmi"),
    "BestCvbmDcBnc2": _on_counts(_BNC_2, *_BNC_2_COUNTING),
    "BestCvbmDcBnc": _on_counts(_on_vectors("Cos", "Weight AftNorm Lb", "L2", "Zero 0"), "WPmi-7", "SVD 200"),
    "BestPmMv2OnCvbm": _on_counts(_MV_2, *_BNC_2_COUNTING),
    "BestCvbmDcEsWiki": _on_counts(
        _on_vectors("Cos", "Weight AftNorm Lb", "L2", "NoLimit"),
        "Pmi-Tc1Tw3S2P0",
        "SVD 100",
        StopW="true",
        MinFFreq="3",
    ),
    "BestCvbmDcHuWiki": _on_counts(
        _on_vectors("MbCosAm", "Weight AftNorm Sqrt", "L2", "NoLimit"), "NPmiAl-Tc4Tw4S0P4", "SVD 200", MinFFreq="2"
    ),
    RECOMMENDED: Config(
        Weight="PmiAl",
        FeatTransf="Weight BefNorm Pow",
        DimRed="SVD 600 Exp 0.25 Skip 1",
        VecNorm="L2",
        MinWFWeight="Zero 0",
        Window="Topics",
        Positions="0.7",
        Basis="30000",
        Spellings="true",
        Phrases="true",
        ContextVec="0.4",
        Forms="0.7",
        Subwords="0.38",
        Grammar="0.42",
        Capitals="0.85",
        Isolation="0.25",
    ).settings(),
    "Cos": _on_vectors("Cos", "NoTransf", "L2", "NoLimit"),
    "Cos-Zero0": _on_vectors("Cos", "NoTransf", "L2", "Zero 0"),
    "BestPmMv2": _MV_2,
    "BestPmMv": _on_vectors("SmoothCos", "Weight AftNorm Sigm", "L2", "NoLimit"),
    "BestCvbmDcBnc2OnPm": _BNC_2,
    "BestSv2": _on_vectors("LMod-9.1.Cu", "Weight BefNorm P1D2", "L2", "Limit -0.2"),
}
_CONVENTIONAL = ("Cos", "Cos-Zero0")  # on counts, both are the cosine on the conventional weights
_NAME_OF = {spelling_key(name): name for name in NAMED}


def baseline_name(kind: str) -> str:
    """The conventional configuration, which also fills in parameters that are left out."""
    return "Cos-PPmi" if kind == "counts" else "Cos"


def configuration_name(text: str) -> str:
    """Return the name of a named configuration, from any spelling of it."""
    if (name := _NAME_OF.get(spelling_key(text))) is None:
        advice = did_you_mean(text, NAMED) or f" They are {', '.join(NAMED)}."
        raise DsmoptError(f"{text!r} is not a named configuration.{advice}")
    return name


@cache
def _named(text: str, kind: str) -> Config:
    name = configuration_name(text)
    if kind == "vectors":
        name = "Cos" if name == RECOMMENDED else name
        return Config(**{parameter: NAMED[name][parameter] for parameter in VECTOR_PARAMETERS})
    if name in _CONVENTIONAL:
        return Config(**NAMED["Cos-PPmi"])
    return Config(**{**NAMED["Cos-PPmi"], **NAMED[name]})


def resolve(config: str | Mapping[str, Any] | Config, kind: str, *, base: str | Config | None = None) -> Config:
    """The configuration that a name or a mapping stands for. What a mapping leaves out comes from `base`."""
    if isinstance(config, Config):
        return config
    if isinstance(config, str):
        return _named(config, kind)
    if not isinstance(config, Mapping):
        raise DsmoptError(f"A configuration is a name or a mapping of parameter to setting, not {config!r}.")
    chosen = resolve(base or baseline_name(kind), kind)._asdict()
    for key, setting in config.items():
        parameter = key if key in chosen else parameter_name(key)
        if setting is not None and setting not in ("-", "–"):
            chosen[parameter] = canonical(parameter, setting)
    return Config(**chosen)


def why_not(config: Config, kind: str) -> str | None:
    """Why the configuration does not apply to this kind of source; None if it does."""
    if kind == "counts":
        if is_svd(config.DimRed) and MEASURES[config.VecSim].weight:
            return f"VecSim {config.VecSim} needs the original features, so it does not apply after SVD."
        reason = why_not_on(kind, "DimRed", config.DimRed)
    else:
        reasons = (why_not_on(kind, *choice) for choice in zip(PARAMETERS, config, strict=True))
        reason = next(filter(None, reasons), None)
    if reason or _dependent_settings(config) == _ALL_DEPENDENT_OFF:
        return reason
    return next((f"{name} {getattr(config, name)} needs {need.words}." for name, need in _unmet(config, kind)), None)


def settled(config: Config, kind: str) -> Config:
    """The configuration with every parameter turned off that means nothing beside the others."""
    while idle := {name: OFF[name] for name, _ in _unmet(config, kind)}:
        config = config._replace(**idle)
    return config


def why_not_cosine(config: Config) -> str:
    """Return why the plain cosine of a model's vectors would not give its similarities; empty if it would."""
    if config.VecSim != "Cos":
        return f"compares vectors with {config.VecSim}"
    return "adjusts each cosine afterwards" if config.before(Stage.RESCALING) != config.before(Stage.TEXT) else ""


def why_not_dense(config: Config, kind: str) -> str | None:
    """Return why the plain cosine of dense exported vectors would not give the model's similarities, if so."""
    if reason := why_not_cosine(config):
        return f"it {reason}"
    return "its vectors are sparse" if kind == "counts" and not is_svd(config.DimRed) else None


_DEPENDENT = [name for name, parameter in PARAMETERS.items() if parameter.needs]
_dependent_settings = attrgetter(*_DEPENDENT)
_ALL_DEPENDENT_OFF = _dependent_settings(Config())


def _unmet(config: Config, kind: str) -> Iterator[tuple[str, Need]]:
    for name in _DEPENDENT:
        if getattr(config, name) != OFF[name]:
            for need in PARAMETERS[name].needs:
                if kind in need.kinds and not need.is_met(getattr(config, need.parameter)):
                    yield name, need
