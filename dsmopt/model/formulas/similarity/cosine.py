"""The cosine recipe: centre or not, transform, divide by the sizes, then finish."""

from collections.abc import Iterator
from itertools import product

from dsmopt.model.formulas.similarity.measure import FIVE, Measure, transform

PLAIN = (
    *("Cos", "AdjCos", "PFMod-1.No", "AdjCosPFMod", "Mb", "MbAdjCos", "MbPFMod", "MbAdjCosPFMod"),
    *("Pears", "PearsAdjCos", "PearsPFMod", "PearsAdjCosPFMod"),
    *("PearsMb", "PearsMbAdjCos", "PearsMbPFMod", "PearsMbAdjCosPFMod"),
)
FAMILIES = ("CosMod", "AdjCosMod", "PFMod", "MbMod", "PearsMod", "PearsMbMod", "PearsMbAdjCosMod", "PearsMbAdjCosPFMod")
SIZES = ("every(x^2)", "every(t(x)^2)", "g(every(t(x)^2))")
BLENDS = {
    "Am": "(p + q)/2",
    "Gm": "Sqrt(p*q)",
    "Hm": "2*p*q/(abs(p) + abs(q))",
    "Prod": "p*q",
    "LogProd": "Lb(p)*Lb(q)",
}


def _recipe(name: str, k: int = 1, x: str = "No") -> Measure:
    a, b = ("a", "b") if name.startswith("Pears") else ("u", "v")
    top = f"every(t({a})*t({b}))"
    definitions = {
        **transform(x),
        "T": top if k <= 3 else f"g({top})",
        "Z(x)": SIZES[(k - 1) % 3],
        "r": f"where(Z({a}) == 0 or Z({b}) == 0, 0, (T/Z({a}) + T/Z({b}))/2)"
        if "Mb" in name
        else f"T/(sqrt(Z({a}))*sqrt(Z({b})))",
        "F": "(rarity(u) + rarity(v))/2",
        "rarity(x)": "where(c(x) == 0, 0, lb(N/c(x)))",
    }
    formula = "r*F" if "PF" in name else "r"
    if "AdjCos" in name:
        formula = "min(1, r*F)" if "PF" in name else "min(1, r/0.1)"
    return Measure(name, formula, definitions)


def plain_cosines() -> Iterator[Measure]:
    yield from map(_recipe, PLAIN)
    for (stem, q), (ending, formula) in product([("MbCos", "cos"), ("MbAdjCos", "min(1, cos/0.1)")], BLENDS.items()):
        definitions = {"p": "(dot/Q(u) + dot/Q(v))/2", "q": q, "cos": "dot/(norm(u)*norm(v))"}
        yield Measure(stem + ending, formula, definitions, family=stem)


def cosine_families() -> Iterator[Measure]:
    for family, x, k in product(FAMILIES, FIVE, range(1, 7)):
        yield _recipe(f"{family}-{k}.{x}", k, x)
