"""The families of measures that vary a sum, a denominator and a transform."""

from collections.abc import Iterator
from itertools import product

from dsmopt.model.formulas.similarity.measure import FIVE, SIX, Measure, transform

# A denominator adds or multiplies one of these for each word.
SIZES = {
    "norm": "norm(x)",
    "sq": "Q(x)",
    "tnorm": "sqrt(G(Q(t(x))))",
    "tsq": "G(Q(t(x)))",
    "rootabs": "sqrt(G(A(t(x))))",
    "abs": "G(A(t(x)))",
    "sum": "G(S(t(x)))",
}
L_MOD = (
    *("", "norm*", "norm+", "tnorm*", "tnorm+", "rootabs*", "rootabs+"),
    *("sq*", "sq+", "tsq*", "tsq+", "abs*", "abs+", "sum*", "sum+"),
)
DTV = ("", "abs+", "abs*", "tnorm+", "tnorm*", "norm+", "norm*")
LIN = (*DTV, "sum+", "sum*")
LIN_TERMS = {"LinMod": "t(u) + t(v)", "LinHindleRMod": "min(t(u), t(v))"}
GAP = "abs(t(u) - t(v))"
DIVISORS = ("w1", "(abs(t(u)) + abs(t(v)))")


def _ratio(name: str, top: str, denominator: str, x: str, j: int, *, distance: bool) -> Measure:
    if not denominator:
        return Measure(name, top, transform(x, j), distance)
    definitions = {**transform(x, j), "y(x)": SIZES[denominator[:-1]]}
    return Measure(name, f"{top}/(y(u) {denominator[-1]} y(v))", definitions, distance)


def _g_if(wanted: bool, text: str) -> str:
    return f"g({text})" if wanted else text


def _distances() -> Iterator[Measure]:
    for x, (k, denominator), j in product(SIX, enumerate(L_MOD, 1), (1, 2)):
        yield _ratio(f"LMod-{k}.{j}.{x}", "G(union(t(delta)))", denominator, x, j, distance=True)
    for x, (k, denominator), j in product(SIX, enumerate(DTV * 2, 1), (1, 2)):
        if j == 1 or k not in (8, 13, 14):
            top = f"G(union({GAP}))" if k <= 7 else f"union(g({GAP}))"
            yield _ratio(f"Dtv-{k}.{j}.{x}", top, denominator, x, j, distance=True)
    for x, k, j in product(SIX, (1, 2), (1, 2)):
        yield Measure(f"LW-{k}.{j}.{x}", f"G(union(t(delta)/{DIVISORS[k - 1]}))", transform(x, j), distance=True)
    for x, k, j in product(FIVE, range(1, 5), (1, 2)):
        formula = f"G(union({_g_if(k > 2, GAP)}/{DIVISORS[(k - 1) % 2]}))"
        yield Measure(f"DtvW-{k}.{j}.{x}", formula, transform(x, j), distance=True)


def variant_families() -> Iterator[Measure]:
    yield from _distances()
    for (family, term), x, (k, denominator), m, j in product(LIN_TERMS.items(), SIX, enumerate(LIN, 1), (1, 2), (1, 2)):
        top = f"G(shared({term}))" if m == 1 else f"G(shared(both_positive*({term})))"
        yield _ratio(f"{family}-{k}.{m}.{j}.{x}", top, denominator, x, j, distance=False)
    for x, k in [("No", 1), *product(FIVE, range(1, 5))]:
        yield Measure(f"InnerProdW-{k}.{x}", _g_if(k > 2, f"shared(t(u)*t(v)/{DIVISORS[(k - 1) % 2]})"), transform(x))
    for x, k in [("No", 1), *product(FIVE, range(1, 5))]:
        term = "t(abs(a - b))" if k % 2 else "abs(t(a) - t(b))"
        yield Measure(f"PenroseShapeMod-{k}.{x}", _g_if(k > 2, f"every({term})"), transform(x), distance=True)
