"""What a setting means, in words and formulas."""

import re
from collections.abc import Iterator
from typing import Any

from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.config import NAMED
from dsmopt.model.formulas.catalogue import spelling_key
from dsmopt.model.formulas.formula import Language
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.language import FORMS_EXPLAINED
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.parameter import KINDS
from dsmopt.model.parameters import CATALOGUES, PARAMETERS, canonical, family, settings, why_not_on
from dsmopt.model.settings import parse
from dsmopt.model.words.description import describe, meaning
from dsmopt.model.words.glossary import GLOSSARY
from dsmopt.model.words.settings import CONFIGURATIONS

SYMBOLS = {
    "Lb": "sgn(x)*lb(1 + |x|)",
    "Sqrt": "sgn(x)*sqrt(|x|)",
    "Sq": "x*|x|",
    "Cu": "x^3",
    "Sigm": "1/(1 + exp(-x)) - 1/2",
    "UnLb": "the inverse of Lb, at most 2^100",
    "UnSigm": "the inverse of Sigm at x/n; 2^100 from n/2 on",
    "Pow": "x*sqrt(|x|)",
    "P1D2": "(x + 1)/2",
    "Rank": "the place in the row, largest first",
    "lb": "the logarithm to base 2",
    "lg": "the logarithm to base 10",
    "where": "the second argument if the first holds, else the third",
    "divide": "division in which x/0 is infinite",
    "harmonic": "1 + 1/2 + … + 1/x",
    "rbo_tail": "the sum of 0.995^(j - 1)/j from j = x on",
    "lnfact": "ln(x!)",
    "lnchoose": "the logarithm of the binomial coefficient",
    "TopNFeat": "keep the word's k largest weights",
    "IslamInkpen": "keep the word's lg(R)^2*lb(W)/δ largest weights",
    "SVD": "the first k columns of U·Σ, from rows of length 1",
    "Exp": "use U·Σ^p",
    "Skip": "leave out this many leading dimensions first",
    "Centre": "subtract the mean vector",
    "RemoveTop": "subtract the mean vector, and remove this many principal directions",
    "Zero": "a weight below m becomes 0",
    "Limit": "a weight below m becomes m",
    "KNS": "one discount",
    "MKNS": "a discount each for counts of 1, 2, and 3 or more",
    "MDKNSPOMD": "three discounts, which also decide each feature's share",
    "L1": "divide by the sum of the absolute values",
    "L2": "divide by the Euclidean length",
    "NN": "no normalisation",
}


def _symbols_in(language: Language, texts: list[str], forms: dict[str, str]) -> dict[str, str]:
    defined = language.glossary(" ".join(texts))
    used = set(re.findall(r"\w+", " ".join(texts)))
    for head, body in defined.items():
        arguments = re.findall(r"\w+", head)[1:]
        used |= set(re.findall(r"\w+", body)) - set(arguments)
    meanings = {**SYMBOLS, **forms, **language.symbols}
    return defined | {name: text for name, text in meanings.items() if name in used and name not in defined}


def _measure(name: str) -> dict[str, Any]:
    measure = MEASURES[name]
    traits = ["distance" if measure.distance else "similarity", "symmetric" if measure.symmetric else "asymmetric"]
    if measure.weight:
        traits.append(f"uses the weights of {measure.weight}, whatever Weight says; not after SVD")
    if measure.keep:
        traits.append(f"first keeps each word's {measure.keep} largest weights")
    return {
        "formula": f"1/(1 + |d|), with d = {measure.formula}" if measure.distance else measure.formula,
        "where": _symbols_in(measure.language, [measure.formula, measure.keep], FORMS_EXPLAINED),
        "traits": traits,
    }


def _scheme(name: str) -> dict[str, Any]:
    scheme = SCHEMES[name]
    replaced = [f"{statistic} by {text}" for statistic, text in scheme.counts]
    traits = [f"first replaces {', '.join(replaced)}"] if replaced else []
    if scheme.zero_if:
        traits.append(f"0 if {scheme.zero_if}")
    texts = [scheme.formula, scheme.zero_if, *dict(scheme.counts).values()]
    return {"formula": scheme.formula, "where": _symbols_in(scheme.language, texts, {}), "traits": traits}


def _setting(parameter: str, setting: str) -> dict[str, Any]:
    entry: dict[str, Any] = {"parameter": parameter, "name": setting, "family": family(parameter, setting)}
    entry["meaning"] = meaning(parameter, setting)
    if parameter in CATALOGUES:
        catalogue = CATALOGUES[parameter]
        entry |= _measure(setting) if parameter == "VecSim" else _scheme(setting)
        same = [each.name for each in catalogue if each.identity == catalogue[setting].identity]
        entry["same_as"] = [other for other in same if other != setting]
    else:
        meanings = {word: SYMBOLS[word] for word in parse(setting).words if word in SYMBOLS}
        entry |= {"purpose": PARAMETERS[parameter].sentence, "where": meanings, "traits": []}
    kinds = [kind for kind in KINDS if why_not_on(kind, parameter, setting) is None]
    entry["traits"].append(f"applies to {' and '.join(kinds)}")
    return entry


def families(parameter: str) -> dict[str, list[str]]:
    """A parameter's settings on any kind of source, the wider space's too, by family."""
    members: dict[str, list[str]] = {}
    for setting in dict.fromkeys(each for kind in KINDS for each in settings(parameter, kind, wide=True)):
        members.setdefault(family(parameter, setting), []).append(setting)
    return members


def _settings_named(name: str) -> Iterator[dict[str, Any]]:
    for parameter in (each.name for each in PARAMETERS.values() if not each.is_open):
        try:
            setting = canonical(parameter, name)
        except DsmoptError:
            continue
        yield _setting(parameter, setting)


def _configurations_named(key: str) -> Iterator[dict[str, Any]]:
    for name, chosen in NAMED.items():
        if spelling_key(name) == key:
            steps = describe(chosen, "counts" if "Weight" in chosen else "vectors")
            yield {"name": name, "meaning": CONFIGURATIONS[name], "description": steps, "settings": chosen}


def _families_named(key: str) -> Iterator[dict[str, Any]]:
    for parameter in PARAMETERS:
        for name, members in families(parameter).items():
            if spelling_key(name) == key:
                example = meaning(parameter, members[0])
                yield {"name": name, "family_of": parameter, "meaning": example, "members": members}


def explain(name: str) -> list[dict[str, Any]]:
    """Say what a code or a term means.

    Parameters
    ----------
    name : str
        A parameter, a setting, a family of settings, a named configuration or a term of the glossary, in any case.

    Returns
    -------
    list of dict
        An entry for each thing of that name, with its `name` and a plain sentence as `meaning`. A setting also has
        `parameter`, `family`, `traits`, its symbols in `where`, and any `formula`. A configuration has `description`
        and `settings`, and a family has `family_of` and `members`.

    Examples
    --------
    >>> explain("npmi")[0]["formula"]
    'lb(X)/h'
    """
    key = spelling_key(name)
    for each in PARAMETERS.values():
        if spelling_key(each.name) == key:
            return [{"name": each.name, "meaning": each.sentence, "purpose": each.sentence}]
    if found := [*_settings_named(name), *_configurations_named(key)]:
        return found
    terms = [{"name": term, "meaning": text} for term, text in GLOSSARY.items() if spelling_key(term) == key]
    if found := [*terms, *_families_named(key)]:
        return found
    known = [*NAMED, *PARAMETERS, *GLOSSARY, *(each for parameter in PARAMETERS for each in settings(parameter))]
    advice = did_you_mean(name, known) or " `dsmopt list` shows what there is."
    raise DsmoptError(f"{name!r} is not a setting, a parameter, a named configuration or a term.{advice}")
