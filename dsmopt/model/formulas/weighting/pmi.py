"""The schemes that are recipes around pointwise mutual information."""

from collections.abc import Iterator
from itertools import product

from dsmopt.model.formulas.weighting.scheme import Scheme

_NO_ODDS = "b <= 0 or c <= 0 or d <= 0"
_NO_FLAT_ODDS = "b <= 0 or ca <= 0 or da <= 0"

# Each base is a formula over the function f, and the condition under which it is 0.
BASES = {
    "Pmi": ("f(X)", ""),
    "PmiAl": ("f(Xa)", ""),
    "Unis": ("f(a*d/(b*c)) - pen(a, b, c, d)", _NO_ODDS),
    "PmiAlUnis": ("f(a*da/(b*ca)) - pen(a, b, ca, da)", _NO_FLAT_ODDS),
    "NPmiAl": ("f(Xa)/h", ""),
    "PmiAlUnisAm": ("(f(Xa) + f(a*d/(b*c)) - pen(a, b, c, d))/2", _NO_ODDS),
}
TC: tuple[dict[str, str], ...] = (
    {},
    {"C": "Ca", "N": "Na"},
    {"a": "a - 0.95"},
    {"a": "a + 1", "R": "R + 1", "C": "C + 1", "N": "N + 1", "Na": "Na + 1"},
    {"R": "b", "C": "c", "N": "d", "Na": "Na - R - C + a"},
)
TW = ("lb(y)", "lb(1 + y)", "lb(1 + y)^2", "lb(y)*lb(1 + y)", "lb(y)")
SCALES = ("", "tf", "1 + lb(a)", "lb(1 + X)", "wdf", "h")

MEANS = {
    "Am": "(x + y)/2",
    "Gm": "Sqrt(x*y)",
    "Hm": "2*x*y/(abs(x) + abs(y))",
    "Prod": "x*y",
    "LogProd": "Lb(x)*Lb(y)",
}


def _core(base: str) -> str:
    formula, zero_if = BASES[base]
    formula = formula.replace("f(", "lb(")
    return f"where({zero_if}, 0, {formula})" if zero_if else formula


def switched_schemes() -> Iterator[Scheme]:
    """N? S? Pmi Al? Wdf? Unis?"""
    for unis, wdf, shifted, normalised, al in product(["", "Unis"], ["", "Wdf"], ["", "S"], ["", "N"], ["", "Al"]):
        base = f"Pmi{al}{unis}".replace("PmiUnis", "Unis")
        formula, zero_if = (f"{_core(base)} - lb(5)", "") if shifted else BASES[base]  # S shifts a core of 0 too
        formula = formula.replace("f(", "lb(")
        if normalised or wdf:
            formula = (
                (f"({formula})" if " - " in formula else formula)
                + ("/h" if normalised else "")
                + ("*wdf" if wdf else "")
            )
        name = f"{normalised}{shifted}Pmi{al}{wdf}{unis}"
        yield Scheme("Unis" if name == "PmiUnis" else name, formula, zero_if, family=base)


def mean_schemes() -> Iterator[Scheme]:
    for (stem, other), (ending, formula) in product(
        [("PmiAlUnis", _core("Unis")), ("NPmiAl", "lb(X)/h")], MEANS.items()
    ):
        yield Scheme(stem + ending, formula, definitions={"x": _core("PmiAl"), "y": other}, family=stem)


def _suffixed(base: str, tc: int, tw: int, s: int, p: int) -> Scheme:
    core, core_zero_if = BASES[base]
    definitions = {"f(y)": TW[tw], "w": f"damped({core})" if tw == 4 else core, "damped(y)": "y*lb(1 + abs(y))"}
    shift = ("", "lb(5)", "pen(a, R, C, N)" if tc == 4 else "pen(a, b, c, d)")[s]
    formula = f"w - {shift}" if shift else "w"
    if p:
        formula = f"({formula})" if shift else formula
        formula += {2: f"*({SCALES[p]})", 5: f"/{SCALES[p]}"}.get(p, f"*{SCALES[p]}")

    # Totals can only fall to 0 or below under Tc4, which subtracts from them.
    conditions = [
        "R <= 0 or C <= 0" if tc == 4 else "",
        "Na <= 0" if tc == 4 and "PmiAl" in base else "",
        "N <= 0" if tc == 4 and (s == 2 or (p == 3 and (base, tw) != ("Pmi", 0))) else "",  # lb(X) sees to it itself
        core_zero_if,
        _NO_ODDS if tc != 4 and s == 2 else "",
    ]
    zero_if = " or ".join(dict.fromkeys(filter(None, conditions)))
    name = f"{base}-Tc{tc}Tw{tw}S{s}P{p}"
    return Scheme(name, formula, zero_if, definitions, tuple(TC[tc].items()), ("w", shift, SCALES[p], zero_if))


def suffixed_schemes() -> Iterator[Scheme]:
    """Base-Tc·Tw·S·P·: replace the counts, take the base under a function, subtract, then scale."""
    for variant in product(BASES, range(len(TC)), range(len(TW)), range(3), range(len(SCALES))):
        yield _suffixed(*variant)
