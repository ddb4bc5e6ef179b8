"""Settings and configurations in plain sentences."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from dsmopt.model.parameters import CATALOGUES, PARAMETERS, family
from dsmopt.model.settings import parse
from dsmopt.model.words.measures import MEASURE_CLAUSES
from dsmopt.model.words.schemes import SCHEME_CLAUSES
from dsmopt.model.words.settings import POOLINGS

_OPENINGS = {"VecSim": "compares two words", "Weight": "weighs each context"}
_BY_FAMILY = {
    parameter: {name: clause for names, clause in clauses.items() for name in names.split()}
    for parameter, clauses in (("VecSim", MEASURE_CLAUSES), ("Weight", SCHEME_CLAUSES))
}
_LONGEST_SENTENCE = 20  # words, up to which two steps share one


def own_clause(parameter: str, setting: str) -> str | None:
    """What a setting does, to follow "It". None if no words were written for it."""
    if parameter in _OPENINGS:
        catalogue = CATALOGUES[parameter]
        if not catalogue.is_built_in(setting):
            return f"{_OPENINGS[parameter]} by your own formula, {setting}"
        found = _BY_FAMILY[parameter].get(family(parameter, setting))
        return found and f"{_OPENINGS[parameter]} {found}"
    if parameter == "Source" and (layer := re.fullmatch(rf"(.+) (layer \d+) ({'|'.join(POOLINGS)})", setting)):
        return f"takes {POOLINGS[layer[3]]} in {layer[2]} of {layer[1]}"
    if parameter == "Source" and (shares := re.fullmatch(r"mixture\S* (\d+% .+)", setting)):
        return f"aligns and averages {joined([part.replace('% ', '% of ', 1) for part in shares[1].split(' + ')])}"
    for pattern, template in PARAMETERS[parameter].clauses.items():
        if fnmatchcase(setting, pattern):
            numbers = parse(setting).numbers if "{" in template else ()
            return template.format(*(f"{number:,g}" for number in numbers))
    return None


def _clause(parameter: str, setting: str) -> str:
    return own_clause(parameter, setting) or f"uses {setting} as its {PARAMETERS[parameter].title}"


def meaning(parameter: str, setting: str) -> str:
    """One sentence on a setting. The variants of a measure or scheme share their family's.

    >>> meaning("DimRed", "SVD 300")
    'Condenses the contexts into 300 dimensions (SVD).'
    >>> meaning("Source", "bert layer 3 pieces")
    "Takes the mean of a word's pieces in layer 3 of bert."
    """
    clause = _clause(parameter, setting)
    return f"{clause[0].upper()}{clause[1:]}."


def describe(settings: Mapping[str, str], kind: str) -> list[str]:
    """Return short sentences on what a configuration does to counts or to vectors, step by step.

    >>> describe({"VecSim": "L1", "MinWFWeight": "Zero 0", "VecNorm": "NN"}, "vectors")[0]
    'It drops negative weights.'
    """
    always = ("VecSim", "Weight") if kind == "counts" else ("VecSim",)
    active = [name for name, each in PARAMETERS.items() if name in always or settings.get(name, each.off) != each.off]
    active = sorted(filter(settings.__contains__, active), key=lambda name: PARAMETERS[name].stage_of(settings[name]))
    clauses, sentences = [_clause(name, settings[name]) for name in active], []
    while clauses:
        two = " and ".join(clauses[:2])
        is_simple = two.count(" and ") == 1 and "," not in two and _OPENINGS["VecSim"] not in two
        count = 2 if is_simple and len(two.split()) < _LONGEST_SENTENCE else 1
        sentences.append(f"It {' and '.join(clauses[:count])}.")
        del clauses[:count]
    return sentences


def joined(parts: Sequence[str]) -> str:
    """As in a sentence: "a, b and c"."""
    if len(parts) < 2:
        return "".join(parts)
    comma = "," if any("," in part or " and " in part for part in parts) else ""
    return f"{', '.join(parts[:-1])}{comma} and {parts[-1]}"
