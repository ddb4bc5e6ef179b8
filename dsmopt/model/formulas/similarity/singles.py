"""The measures that have a formula of their own."""

from collections.abc import Iterator

from dsmopt.model.formulas.functions import RBO_DEPTH, RBO_PERSISTENCE
from dsmopt.model.formulas.similarity.measure import FIVE, Measure

ASYMMETRIC = {"ZklMod", "ASkewMod", "ChiSquareMod", "RenyiDivMod2", "RenyiDivModInf", "Lsmq"}

HELPERS = {
    "K(z, y)": "where(z == 0 or y == 0, 0, sgn(z - y)*abs(z*ln(abs(z/y))))",
    "Y(z, y)": "where(z*y > 0, z*ln(abs(z/y)), 5*z)",
    "E(z)": "where(z == 0, 0, z*ln(abs(z)))",
    "flat(z)": "sgn(z)*abs(z)^0.05",
    "place(x)": "where(x == 0, total(x > 0) + (n - size(x) + 1)/2, rank(x) + (x < 0)*(n - size(x))) - (n + 1)/2",
}

SIMILARITIES = {
    "InnerProd": "dot",
    "SmoothCos": "(dot + 0.01)/(sqrt(Q(u) + 0.01)*sqrt(Q(v) + 0.01))",
    "NormCosMod": "min(1, shared(flat(u)*flat(v))/(norm(flat(u))*norm(flat(v)))/0.01)",
    "PseudoCos": "dot/(S(u)*S(v))",
    "PseudoCosMod-1": "dot/(A(u)*A(v))",
    "PseudoCosMod-2": "where(S(u) > 0 and S(v) > 0, dot/(sqrt(S(u))*sqrt(S(v))), 0)",
    "PseudoCosMod-3": "dot/(sqrt(A(u))*sqrt(A(v)))",
    "Dice-1": "2*union(lo)/(S(u) + S(v))",
    "Dice-1Mod": "2*union(lo)/(A(u) + A(v))",
    "Dice-2": "2*dot/(Q(u) + Q(v))",
    "Jaccard-1": "dot/(S(u) + S(v))",
    "Jaccard-1Mod": "dot/(A(u) + A(v))",
    "Jaccard-2": "dot/(Q(u) + Q(v) - dot)",
    "Jaccard-3": "union(lo)/union(hi)",
    "Tanimoto-2": "dot/(norm(u) + norm(v) - dot)",
    "Overlap": "union(lo)/min(S(u), S(v))",
    "Simpson-1": "dot/min(A(u), A(v))",
    "Simpson-2Mod": "shared(Lb(u*v))/min(A(Lb(u)), A(Lb(v)))",
    **dict.fromkeys(["Kulczynski", "Rsssn"], "union(lo)/where(union(delta) == 0, 1e-6, union(delta))"),
    "LinKiela": "(S(u) + S(v))/(norm(u) + norm(v))",
    "Covariance": "every(a*b)",
    "CorrKiela": "every(a*b)/(norm(u)*norm(v))",
    "HarmMeanMod": "2*shared(u*v/w1)",
    "FidelityMod": "shared(Sqrt(u*v))",
    "ChenCorr": "shared(u*v/(u + v - u*v))/n",
    "RobersMod": "shared((u + v)*lo/hi)/(A(u) + A(v))",
    "Rms": "union(sqrt((u^2 + v^2)/2))",
    "ContraHMeanMod": "union((u^2 + v^2)/w1)",
    "Spline": "n + union(u*v + u*v*lo - m*lo^2 + lo^3/3)",
    "Srsn": "union(lo/delta)",
    "Sdsn": "union(lo) - union(delta)",
    "Srsmv": "shared(lo/hi)",
    "Srsm": "union(lo/m)",
    "Spearm": "every(place(u)*place(v))/(sqrt(every(place(u)^2))*sqrt(every(place(v)^2)))",
    "ApSynP": "shared(2/(rank(u)^0.1 + rank(v)^0.1))",
    "Wo": "shared(1/(rank(u) + rank(v)))/(harmonic(h)/2)",
}

DISTANCES = {
    "L05": "union(Sqrt(delta))^2",
    "L1": "union(delta)",
    "L2": "sqrt(union(delta^2))",
    "L3": "cbrt(union(Cu(delta)))",
    "LInf": "largest(delta)",
    "AvgL1LInf": "(union(delta) + largest(delta))/2",
    "Lorentzian": "ln(2)*union(Lb(delta))",
    "Canberra": "union(delta/w1)",
    "ClarkMod": "sqrt(union((delta/w1)^2))",
    "SorensenMod": "union(delta)/(A(u) + A(v))",
    "Tanimoto-1": "union(delta)/union(hi)",
    "Tanimoto-1Mod": "union(delta)/union(abs(hi))",
    **{f"StdLike-{k}": f"sqrt(union({x}(delta/2))/n)" for k, x in enumerate(FIVE, 1)},
    "Multiplicative": "expm1(ln(2)*union(Lb(delta)))",
    "MultiplicativeMod1": "expm1(0.1*ln(2)*union(Lb(delta)))",
    "MultiplicativeMod2": "expm1(union(ln(Lb(delta))))",
    "HellingerMod": "sqrt(2*union((Sqrt(u) - Sqrt(v))^2))",
    "ChiSquareMod": "union(delta^2/abs(v))",
    "MaxSymChiSqMod": "max(union(delta^2/abs(u)), union(delta^2/abs(v)))",
    "PsChiSquareMod": "2*union(delta^2/w1)",
    "VicWhMod": "union(delta/abs(lo))",
    "VicSymChiSqMod1": "union(delta^2/lo^2)",
    "VicSymChiSqMod2": "union(delta^2/abs(lo))",
    "VicSymChiSqMod3": "union(delta^2/abs(hi))",
    "ZklMod": "union(Y(u, v))",
    "ZklModSym": "union(Y(u, v)) + union(Y(v, u))",
    "ASkewMod": "union(K(u, 0.99*v + 0.01*u))",
    "ASkewModSym": "union(K(u, 0.99*v + 0.01*u)) + union(K(v, 0.99*u + 0.01*v))",
    "JensenShannonMod": "union(K(u, m) + K(v, m))/2",
    "JensenMod": "union(E(u)/2 + E(v)/2 - E(m))",
    "TanejaMod": "shared(where(m == 0, 0, m*ln(abs(m)/sqrt(abs(u*v)))))",
    "KumarJohnsonMod": "shared((Sq(u) - Sq(v))^2/(2*abs(u*v)*sqrt(abs(u*v))))",
    "RenyiDivMod2": "lb(shared(u^2/abs(v)))",
    "RenyiDivModInf": "lb(largest_shared(abs(u/v)))",
    "Lsmq": "lb((shared(abs(u/v)) + (n - size(u) - size(v) + h))/n)",
    "NcdMod-1": "shared((u*v - lo)/hi)",
    "NcdMod-2": "(dot - union(lo))/union(hi)",
    "NgdMod": "union(divide(Lb(hi) - Lb(u*v), Lb(n) - Lb(lo)))",
    "MahalanobisMod": "sqrt(union(delta^2/abs(a*b)))",
    "PenroseShape": "Sqrt(every((a - b)^2))",
    "Dfvmb": "sqrt((every(a^2) + every(b^2))/(2*n))",
}


def _soc_pmi(name: str, formula: str, gamma: int, mu: float) -> Measure:
    definitions = {
        "y": f"shared(both_positive*u^{gamma})/beta(u) + shared(both_positive*v^{gamma})/beta(v)",
        "beta(x)": f"where(R(x) <= 0, 0, lg(R(x))^2*lb(W)/{mu})",
    }
    return Measure(name, formula, definitions, keep="floor(beta(u) + 0.5)")


def single_measures() -> Iterator[Measure]:
    for name, formula in {**SIMILARITIES, **DISTANCES}.items():
        yield Measure(name, formula, HELPERS, distance=name in DISTANCES, symmetric=name not in ASYMMETRIC)
    yield Measure("Lin", "shared(u + v)/(S(u) + S(v))", weight="Lin-1.3")
    yield Measure("ApSyn", "shared(2/(rank(u) + rank(v)))", keep="500")
    yield Measure(
        "Rbo",
        f"(1 - {RBO_PERSISTENCE})*shared(max(0, rbo_tail(max(position(u), position(v))) - rbo_tail(h + 1)))",
        keep=str(RBO_DEPTH),
    )
    yield _soc_pmi("SocPmiMod", "y", gamma=3, mu=6.5)
    yield _soc_pmi("NormModSocPmiMod", "min(1, ln1p(y)/0.125)", gamma=1, mu=0.3)
