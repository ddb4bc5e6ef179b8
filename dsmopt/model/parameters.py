"""The parameters, and the settings of each that a search goes through."""

from fnmatch import fnmatchcase
from itertools import product

from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.catalogue import Catalogue, spelling_key
from dsmopt.model.settings import DISTANCE_WEIGHTS, FORMS, parse
from dsmopt.model.similarity import MEASURES, Measure
from dsmopt.model.weighting import EXTRA, SCHEMES, Scheme

PARAMETERS = (
    *("VecSim", "Weight", "FeatTransf", "DimRed", "Smooth"),
    *("VecNorm", "StopW", "MinWFFreq", "MinWFWeight", "MinFFreq"),
)
ALL_PARAMETERS = (*PARAMETERS, "Window")
VECTOR_PARAMETERS = ("VecSim", "FeatTransf", "VecNorm", "MinWFWeight")
CATALOGUES: dict[str, Catalogue] = {"VecSim": MEASURES, "Weight": SCHEMES}

# What a parameter is set to when it does nothing.
OFF = {
    "Weight": "Freq",
    "DimRed": "NoDimRed",
    "Smooth": "NoSmooth",
    "StopW": "false",
    "MinWFFreq": "NoLimit",
    "MinFFreq": "NoLimit",
    "Window": "AsCounted",
}

_LIMITS = (-0.5, -0.2, -0.1, -0.05, -0.02, -0.01, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
_LISTED = {
    "FeatTransf": list(FORMS["FeatTransf"]),
    "DimRed": [
        "NoDimRed",
        *(f"TopNFeat {k}" for k in (100, 200, 500, 1000, 2000, 5000, 10000, 20000)),
        *(f"IslamInkpen {delta}" for delta in (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1)),
        *(f"SVD {k}" for k in (100, 200, 300, 500)),
    ],
    "Smooth": ["NoSmooth", "Weight KNS", "Freq KNS", "Freq MKNS", "Freq MDKNSPOMD"],
    "VecNorm": list(FORMS["VecNorm"]),
    "StopW": list(FORMS["StopW"]),
    "MinWFFreq": ["NoLimit", *map(str, (2, 3, 5, 7, 10))],
    "MinWFWeight": ["NoLimit", "Zero 0", *(f"{kind} {m}" for kind in ("Zero", "Limit") for m in _LIMITS)],
    "MinFFreq": ["NoLimit", *map(str, (2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000))],
    "Window": ["AsCounted"],
}
_SVD_VARIANTS = ("Skip 1", *(f"Exp {p}{skip}" for p in (0.5, 0.25, 0) for skip in ("", " Skip 1", " Skip 5")))
_WIDER = {
    ("counts", "DimRed"): [f"SVD {k} {variant}" for k, variant in product((100, 200, 300, 500), _SVD_VARIANTS)],
    ("counts", "Window"): [
        "1 Uniform",
        *(f"{size} {weights}" for size, weights in product((2, 3, 5, 10), DISTANCE_WEIGHTS)),
    ],
    ("vectors", "DimRed"): ["Centre", *(f"RemoveTop {k}" for k in (1, 2, 3, 5, 7, 10))],
}
_BASIC = {
    "VecSim": ["Cos", "AdjCos", "Overlap", "HarmMeanMod", "L1"],
    "Weight": ["Pmi", "NPmi", "TTest-2", "OddsRatio-3", "PoissonStirlingLh"],
    "FeatTransf": ["NoTransf", "Weight AftNorm Lb"],
    "DimRed": ["NoDimRed", "IslamInkpen 0.1"],
    "VecNorm": ["L2", "L1"],
    "MinWFWeight": ["NoLimit", "Zero 0"],
}
_PARAMETER_OF = {spelling_key(name): name for name in ALL_PARAMETERS}


def parameter_name(text: str) -> str:
    """A parameter's name, from any spelling of it."""
    if (name := _PARAMETER_OF.get(spelling_key(str(text)))) is None:
        advice = did_you_mean(str(text), ALL_PARAMETERS) or f" They are {', '.join(ALL_PARAMETERS)}."
        raise DsmoptError(f"{text!r} is not a parameter.{advice}")
    return name


def applicable(kind: str, *, wide: bool = False) -> tuple[str, ...]:
    """The parameters that a search on counts or on vectors varies."""
    if kind == "counts":
        return ALL_PARAMETERS if wide else PARAMETERS
    return tuple(name for name in PARAMETERS if name in VECTOR_PARAMETERS or (wide and name == "DimRed"))


def canonical(parameter: str, setting: object) -> str:
    """A setting as it is spelt in results."""
    if parameter not in CATALOGUES:
        return parse(parameter, str(setting)).text
    if parameter == "Weight" and spelling_key(str(setting)) == "ppmi":
        raise DsmoptError("PPmi is not a setting of Weight. Use Weight Pmi with MinWFWeight 'Zero 0'.")
    return CATALOGUES[parameter][str(setting)].name


def why_not_on(kind: str, parameter: str, setting: str) -> str | None:
    """Why a setting means nothing on this kind of source, whatever the other settings."""
    if parameter == "DimRed" and parse(parameter, setting).kind in ("Centre", "RemoveTop"):
        return f"DimRed {setting} applies to word vectors only." if kind == "counts" else None
    if kind == "counts":
        return None
    needs_counts = (
        setting != OFF.get(parameter, setting)
        or (parameter == "FeatTransf" and setting.startswith("Freq"))
        or (parameter == "VecSim" and bool(MEASURES[setting].corpus_facts or MEASURES[setting].weight))
    )
    return f"{parameter} {setting} needs counts; it does not apply to word vectors." if needs_counts else None


def settings(parameter: str, kind: str = "counts", *, wide: bool = False) -> list[str]:
    """The thesis's settings that apply to the source, with users' own; if `wide`, also those of the wider space."""
    if parameter in CATALOGUES:
        listed = [
            entry.name for entry in CATALOGUES[parameter] if wide or parameter == "VecSim" or entry.name not in EXTRA
        ]
    else:
        listed = _LISTED[parameter] + (_WIDER.get((kind, parameter), []) if wide else [])
    return [setting for setting in listed if why_not_on(kind, parameter, setting) is None]


def basic_settings(kind: str) -> dict[str, list[str]]:
    """The basic settings set, against which phase one tries each setting."""
    return {name: list(_BASIC.get(name) or [OFF[name]]) for name in applicable(kind)}


def matching(parameter: str, pattern: object, kind: str = "counts") -> list[str]:
    """The settings that a name, or a pattern with * and ?, stands for."""
    text = str(pattern)
    if not set(text) & set("*?[") or text in CATALOGUES.get(parameter, ()):
        return [canonical(parameter, text)]
    for wide in (False, True):  # a pattern reaches into the wider space only if it must
        found = [name for name in settings(parameter, kind, wide=wide) if fnmatchcase(name.casefold(), text.casefold())]
        if found:
            return found
    raise DsmoptError(f"No setting of {parameter} for {kind} matches {text!r}. `dsmopt list {parameter}` shows them.")


def family(parameter: str, setting: str) -> str:
    """The name that a setting shares with its variants."""
    if parameter in CATALOGUES:
        return CATALOGUES[parameter][setting].family or setting.split("-")[0]
    if parameter == "FeatTransf":
        return setting.rsplit(" ", 1)[0]
    if parameter in ("DimRed", "MinWFWeight"):
        return parse(parameter, setting).kind
    return setting


def representative(parameter: str, setting: str) -> str:
    """The first setting that computes the same as this one."""
    if parameter in CATALOGUES:
        return CATALOGUES[parameter].representative(setting)
    return "Zero 0" if setting == "Limit 0" else setting


def registered() -> tuple[Measure | Scheme, ...]:
    """Users' own measures and schemes, as plain text that can go to a worker or into a fingerprint."""
    measures = [
        Measure(each.name, each.formula, each.definitions, each.distance, each.symmetric)
        for each in MEASURES.added.values()
    ]
    return *measures, *(
        Scheme(each.name, each.formula, each.zero_if, each.definitions) for each in SCHEMES.added.values()
    )


def restore(entries: tuple[Measure | Scheme, ...]) -> None:
    """Register what `registered` returned in another process."""
    for entry in entries:
        CATALOGUES["VecSim" if isinstance(entry, Measure) else "Weight"].add(entry)
