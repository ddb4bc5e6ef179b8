"""The VecSim parameter: measures that turn two vectors into a similarity."""

from collections.abc import Mapping
from unicodedata import normalize

from dsmopt.model.formulas.catalogue import Catalogue
from dsmopt.model.formulas.similarity.cosine import cosine_families, plain_cosines
from dsmopt.model.formulas.similarity.families import variant_families
from dsmopt.model.formulas.similarity.measure import Measure
from dsmopt.model.formulas.similarity.singles import single_measures

__all__ = ["MEASURES", "Measure", "register_measure"]

_OTHER_PARTS = {"linhrmod": "linhindlermod", "vicsymchi2": "vicsymchisq", "chi2": "chisquare", "é": "e", "∞": "inf"}
_OTHER_NAMES = {"spearman": "spearm", "pfmod": "pfmod1no", "roberstmod": "robersmod"}


def _respell(key: str) -> str:
    key = normalize("NFKC", key)  # raised and lowered digits become plain ones
    for theirs, ours in _OTHER_PARTS.items():
        key = key.replace(theirs, ours)
    return _OTHER_NAMES.get(key, key)


MEASURES: Catalogue[Measure] = Catalogue(
    "VecSim", [*plain_cosines(), *single_measures(), *cosine_families(), *variant_families()], _respell
)


def register_measure(
    name: str,
    formula: str,
    *,
    distance: bool = False,
    symmetric: bool = True,
    definitions: Mapping[str, str] | None = None,
) -> None:
    """Add a setting of VecSim, written as sums over the weights `u` and `v`.

    Parameters
    ----------
    name : str
        The setting's name: a letter, then letters, digits, "-" and ".". Models that use it keep their formula.
    formula : str
        A pair's similarity, in the language of the formula reference.
    distance : bool, default False
        Whether the formula is a distance d, so that the similarity is 1/(1 + |d|).
    symmetric : bool, default True
        Whether swapping the two words leaves the score the same.
    definitions : mapping of str to str, optional
        Names or functions that the formula uses, such as ``{"half(x)": "x/2"}``.

    Examples
    --------
    >>> register_measure("RootDice", "2*shared(Sqrt(u*v))/(A(u) + A(v))")
    """
    own = MEASURES.define(name, formula=formula, definitions=definitions, distance=distance, symmetric=symmetric)
    MEASURES.registered[name] = own
