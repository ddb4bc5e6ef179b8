"""The Weight parameter: schemes that turn a cell's count into a weight."""

from collections.abc import Mapping

from dsmopt.model.formulas.catalogue import Catalogue
from dsmopt.model.formulas.weighting.plain import EXTRA, plain_schemes, schemes_of
from dsmopt.model.formulas.weighting.pmi import mean_schemes, suffixed_schemes, switched_schemes
from dsmopt.model.formulas.weighting.scheme import Scheme

__all__ = ["EXTRA", "SCHEMES", "Scheme", "register_scheme"]

_OTHER_PARTS = {
    "alpha": "al",
    "unisubtuples": "unis",
    "unisubt": "unis",
    "wolog": "withoutlog",
    "pmi*": "pmix",
    "chi²": "chisquare",
    "pmi²": "pmipow2",
    "pmi³": "pmipow3",
}
_OTHER_NAMES = {"wpmi": "wpmi1", "lin1": "lin13", "rapp": "rapp2", "pmiunis": "unis"}


def _respell(key: str) -> str:
    for theirs, ours in _OTHER_PARTS.items():
        key = key.replace(theirs, ours)
    return _OTHER_NAMES.get(key, key)


SCHEMES: Catalogue[Scheme] = Catalogue(
    "Weight",
    [*switched_schemes(), *plain_schemes(), *mean_schemes(), *suffixed_schemes(), *schemes_of(EXTRA)],
    _respell,
)


def register_scheme(
    name: str, formula: str, *, zero_if: str = "", definitions: Mapping[str, str] | None = None
) -> None:
    """Add a setting of Weight, written over a cell's count `a` and its statistics.

    Parameters
    ----------
    name : str
        The setting's name: a letter, then letters, digits, "-" and ".". Models that use it keep their formula.
    formula : str
        A cell's weight, in the language of the formula reference. A result that is not finite becomes 0.
    zero_if : str, optional
        A condition under which the weight is 0, such as ``"a < 2"``.
    definitions : mapping of str to str, optional
        Names or functions that the formula uses, such as ``{"half(x)": "x/2"}``.

    Examples
    --------
    >>> register_scheme("RootPmi", "sqrt(a)*lb(X)")
    """
    SCHEMES.registered[name] = SCHEMES.define(name, formula=formula, zero_if=zero_if, definitions=definitions)
