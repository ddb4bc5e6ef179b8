"""What there is to choose from: parameters, settings, named configurations, benchmarks and terms."""

from collections.abc import Callable
from fnmatch import fnmatchcase

from dsmopt.data.benchmarks.builtin import BENCHMARKS
from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.config import NAMED
from dsmopt.model.explanation import families
from dsmopt.model.parameter import KINDS
from dsmopt.model.parameters import PARAMETERS, THESIS_PARAMETERS, applicable, family, parameter_name, settings
from dsmopt.model.words.description import meaning
from dsmopt.model.words.glossary import GLOSSARY
from dsmopt.model.words.settings import CONFIGURATIONS

Listed = dict[str, str | int]


def catalogue(
    what: str = "parameters", pattern: str = "*", *, kind: str = "counts", wide: bool = False
) -> list[Listed]:
    """List a parameter's settings, or the parameters, families, named configurations, benchmarks or terms.

    Parameters
    ----------
    what : str, default "parameters"
        A parameter's name, "parameters", "families", "configs", "benchmarks" or "glossary".
    pattern : str, default "*"
        Part of a name, or a whole name with * and ?. For families, it may also be their parameter.
    kind : {"counts", "vectors"}, default "counts"
        The kind of source that the parameters and settings must apply to.
    wide : bool, default False
        Include what lies beyond the thesis's space. A pattern that matches nothing else reaches there anyway.

    Returns
    -------
    list of dict
        A record for each match, with its `name` and what it is. `pandas.DataFrame` makes a table of them.

    Examples
    --------
    >>> catalogue("VecNorm", "L2")
    [{'name': 'L2', 'family': 'L2', 'meaning': 'Scales all vectors to the same length.'}]
    """
    if kind not in KINDS:
        raise DsmoptError(f"`kind` is {' or '.join(KINDS)}, not {kind!r}.")
    glob = pattern.casefold() if set(pattern) & set("*?[") else f"*{pattern.casefold()}*"

    def matches(name: object) -> bool:
        return fnmatchcase(str(name).casefold(), glob)

    if records := LISTS.get(what.casefold()):
        return [each for each in records(kind, wide) if matches(each["name"]) or matches(each.get("parameter", ""))]
    parameter = parameter_name(what)
    for listed in (settings(parameter, kind, wide=wide), settings(parameter, kind, wide=True)):
        if names := list(filter(matches, listed)):
            return [
                {"name": name, "family": family(parameter, name), "meaning": meaning(parameter, name)} for name in names
            ]
    raise DsmoptError(f"No setting of {parameter} matches {pattern!r}.{did_you_mean(pattern, listed)}")


def _parameters(kind: str, wide: bool) -> list[Listed]:
    return [
        {"name": name, "settings": len(settings(name, kind, wide=wide)), "purpose": PARAMETERS[name].sentence}
        for name in applicable(kind, wide=wide)
    ]


def _families(kind: str, wide: bool) -> list[Listed]:
    records: list[Listed] = []
    for parameter in applicable(kind, wide=wide):
        offered = set(settings(parameter, kind, wide=wide))
        for name, members in families(parameter).items():
            if own := [setting for setting in members if setting in offered]:
                first = {"first": own[0], "meaning": meaning(parameter, own[0])}
                records.append({"parameter": parameter, "name": name, "settings": len(own), **first})
    return records


def _configurations(kind: str, wide: bool) -> list[Listed]:
    unset = dict.fromkeys(THESIS_PARAMETERS, "-")
    return [{"name": name, "meaning": CONFIGURATIONS[name], **unset, **chosen} for name, chosen in NAMED.items()]


def _benchmarks(kind: str, wide: bool) -> list[Listed]:
    facts = ("size", "kind", "rates", "language", "terms", "credit")
    by_language = sorted(BENCHMARKS.items(), key=lambda item: item[1].language)
    return [{"name": name, **{fact: getattr(each, fact) for fact in facts}} for name, each in by_language]


def _terms(kind: str, wide: bool) -> list[Listed]:
    return [{"name": term, "meaning": text} for term, text in GLOSSARY.items()]


LISTS: dict[str, Callable[[str, bool], list[Listed]]] = {
    "parameters": _parameters,
    "families": _families,
    "configs": _configurations,
    "configurations": _configurations,
    "benchmarks": _benchmarks,
    "glossary": _terms,
}
