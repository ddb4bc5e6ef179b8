"""The parameters' names and settings, as searches, tables and users ask for them."""

from fnmatch import fnmatchcase
from functools import cache

from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.definitions import DEFINITIONS
from dsmopt.model.formulas.catalogue import spelling_key
from dsmopt.model.formulas.similarity import MEASURES

Choices = dict[str, list[str]]  # some settings of each parameter

PARAMETERS = {parameter.name: parameter for parameter in DEFINITIONS}
THESIS_PARAMETERS = tuple(each.name for each in DEFINITIONS if each.in_thesis)
VECTOR_PARAMETERS = tuple(each.name for each in DEFINITIONS if each.in_thesis and "vectors" in each.kinds)
CATALOGUES = {each.name: each.catalogue for each in DEFINITIONS if each.catalogue is not None}
OFF = {each.name: each.off for each in DEFINITIONS}

_PARAMETER_OF = {spelling_key(name): name for name in PARAMETERS}


def parameter_name(text: str) -> str:
    """A parameter's name, from any spelling of it."""
    if (name := _PARAMETER_OF.get(spelling_key(str(text)))) is None:
        advice = did_you_mean(str(text), PARAMETERS) or f" They are {', '.join(PARAMETERS)}."
        raise DsmoptError(f"{text!r} is not a parameter.{advice}")
    return name


def applicable(kind: str, *, wide: bool = False) -> tuple[str, ...]:
    """The parameters that a search on counts or on vectors varies."""
    usual = THESIS_PARAMETERS if kind == "counts" else VECTOR_PARAMETERS
    return tuple(name for name, each in PARAMETERS.items() if name in usual or (wide and kind in each.wider))


def canonical(parameter: str, setting: object) -> str:
    """A setting as it is spelt in results."""
    if parameter == "Weight" and spelling_key(str(setting)) == "ppmi":
        raise DsmoptError("PPmi is not a setting of Weight. Use Weight Pmi with MinWFWeight 'Zero 0'.")
    return PARAMETERS[parameter].canonical(setting)


def why_not_on(kind: str, parameter: str, setting: str) -> str | None:
    """Why a setting means nothing on this kind of source, whatever the other settings."""
    uses_corpus = parameter == "VecSim" and (MEASURES[setting].corpus_facts or MEASURES[setting].weight)
    if _applies(kind, parameter, setting) and not (uses_corpus and kind == "vectors"):
        return None
    if kind == "counts":
        return f"{parameter} {setting} applies to word vectors only."
    return f"{parameter} {setting} needs counts; it does not apply to word vectors."


@cache
def _applies(kind: str, parameter: str, setting: str) -> bool:
    return PARAMETERS[parameter].applies(setting, kind)


def settings(parameter: str, kind: str = "counts", *, wide: bool = False) -> list[str]:
    """The thesis's settings that apply to the source, with users' own; if `wide`, also those of the wider space."""
    defined = PARAMETERS[parameter]
    wider = defined.wider.get(kind, [])
    if defined.catalogue is None:
        listed = [*defined.listed, *(wider if wide else [])]
    else:
        listed = [
            defined.catalogue.setting(entry.name) for entry in defined.catalogue if wide or entry.name not in wider
        ]
    return [setting for setting in listed if why_not_on(kind, parameter, setting) is None]


def basic_settings(kind: str) -> Choices:
    """The basic settings set, against which phase one tries each setting."""
    return {name: list(PARAMETERS[name].basic or [OFF[name]]) for name in applicable(kind)}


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
    return PARAMETERS[parameter].family(setting)


def representative(parameter: str, setting: str) -> str:
    """The first setting that computes the same as this one."""
    if parameter in CATALOGUES:
        return CATALOGUES[parameter].representative(setting)
    return "Zero 0" if setting == "Limit 0" else setting


def saturates(measure: str) -> bool:
    """Whether a measure gives all close words one value, as AdjCos does from a cosine of 0.1 on."""
    return "AdjCos" in measure and MEASURES.is_built_in(measure)
