"""The measures on two plain vectors, written without the engine's formulas or shortcuts: an independent check."""

import math

import numpy as np
from scipy.stats import rankdata

CAP = 2.0**100
T = {
    "No": lambda z: z,
    "Sqrt": lambda z: np.sign(z) * np.sqrt(abs(z)),
    "Sq": lambda z: z * abs(z),
    "Cu": lambda z: z**3,
    "Lb": lambda z: np.sign(z) * np.log1p(abs(z)) / math.log(2),
    "Sigm": lambda z: np.tanh(z / 2) / 2,
}


def partner(x, n):
    return {
        "No": T["No"],
        "Sqrt": T["Sq"],
        "Sq": T["Sqrt"],
        "Cu": np.cbrt,
        "Lb": lambda z: np.sign(z) * np.minimum(np.expm1(abs(z) * math.log(2)), CAP),
        "Sigm": lambda z: np.where(abs(z) < n / 2, 2 * np.arctanh(2 * z / n), np.sign(z) * CAP),
    }[x]


def over(top, bottom):
    return np.where(bottom == 0, 0.0, top / np.where(bottom == 0, 1, bottom))


def closeness(top, bottom=1.0):
    return 1 / (1 + abs(0.0 if top == 0 else np.float64(top) / bottom))


def centred(u):
    return u * 0 if (u == u[0]).all() else u - u.mean()


def keep_top(u, k):
    cells = np.flatnonzero(u)
    out = u.copy()
    out[cells[np.argsort(-u[cells], kind="stable")][int(min(k, len(u))) :]] = 0
    return out


def places(u, method="average"):
    out = np.zeros(len(u))
    out[u != 0] = rankdata(-u[u != 0], method=method)
    return out


def cosine_type(stem, k, x, u, v, facts):
    t, g = T[x], partner(x, len(u))
    a, b = (centred(u), centred(v)) if stem.startswith("Pears") else (u, v)
    top = (t(a) * t(b)).sum()
    top = top if k <= 3 else g(top)
    za, zb = (((z * z).sum(), (t(z) ** 2).sum(), g((t(z) ** 2).sum()))[(k - 1) % 3] for z in (a, b))
    r = 0 if za == 0 or zb == 0 else (top / za + top / zb) / 2 if "Mb" in stem else top / (np.sqrt(za) * np.sqrt(zb))
    if "PF" in stem:
        r *= sum(np.log2(facts["N"] / c) if c else 0 for c in facts["counted"]) / 2
    return min(1, r / (1 if "PF" in stem else 0.1)) if "AdjCos" in stem else r


def denominator(code, u, v, t, outer):
    def size(z):
        q, a = (t(z) ** 2).sum(), abs(t(z)).sum()
        sizes = {"n": np.sqrt(z @ z), "q": z @ z, "N": np.sqrt(outer(q)), "Q": outer(q), "r": np.sqrt(outer(a))}
        return {**sizes, "a": outer(a), "s": outer(t(z).sum())}[code[0]]

    return 1.0 if code == "1" else size(u) + size(v) if code[1] == "+" else size(u) * size(v)


def variant(stem, numbers, x, u, v):
    t, g, k = T[x], partner(x, len(u)), numbers[0]
    outer = g if numbers[-1] == 2 else T["No"]
    gap, w1, w2 = abs(t(u) - t(v)), abs(u) + abs(v), abs(t(u)) + abs(t(v))
    w, lin = w1 if k % 2 else w2, ["1", "a+", "a*", "N+", "N*", "n+", "n*", "s+", "s*"]
    if stem == "LMod":
        code = ["1", "n*", "n+", "N*", "N+", "r*", "r+", "q*", "q+", "Q*", "Q+", "a*", "a+", "s*", "s+"][k - 1]
        return closeness(outer(t(abs(u - v)).sum()), denominator(code, u, v, t, outer))
    if stem == "Dtv":
        return closeness(outer(gap.sum()) if k <= 7 else g(gap).sum(), denominator(lin[(k - 1) % 7], u, v, t, outer))
    if stem == "LW":
        return closeness(outer(over(t(abs(u - v)), w).sum()))
    if stem == "DtvW":
        return closeness(outer(over(gap if k <= 2 else g(gap), w).sum()))
    if stem.startswith("Lin"):
        chosen = (u != 0) & (v != 0) if numbers[1] == 1 else (u > 0) & (v > 0)
        terms = t(u) + t(v) if stem == "LinMod" else np.minimum(t(u), t(v))
        return over(outer(terms[chosen].sum()), denominator(lin[k - 1], u, v, t, outer))
    outer, a, b = g if k > 2 else T["No"], centred(u), centred(v)
    if stem == "InnerProdW":
        return outer(over(t(u) * t(v), w).sum())
    return closeness(outer((t(abs(a - b)) if k % 2 else abs(t(a) - t(b))).sum()))


def soc_pmi(u, v, facts, gamma, mu):
    betas = [np.log10(c) ** 2 * np.log2(facts["W"]) / mu if c > 0 else 0 for c in facts["current"]]
    u, v = (keep_top(z, beta + 0.5) for z, beta in zip((u, v), betas, strict=True))
    both = (u > 0) & (v > 0)
    return (u[both] ** gamma).sum() / betas[0] + (v[both] ** gamma).sum() / betas[1] if both.any() else 0


def rank_sum(u, v, power=1.0):
    both = (u != 0) & (v != 0)
    return (1 / (places(u)[both] ** power + places(v)[both] ** power)).sum()


def rbo(u, v):
    both = (u != 0) & (v != 0)
    deeper = np.maximum(places(u, "ordinal"), places(v, "ordinal"))[both]
    return 0.005 * sum(0.995 ** (i - 1) * (deeper <= i).sum() / i for i in range(1, both.sum() + 1))


def singles(u, v, facts):
    n, both, either = len(u), (u != 0) & (v != 0), (u != 0) | (v != 0)
    d, lo, hi, m, w1, a, b = (
        abs(u - v),
        np.minimum(u, v),
        np.maximum(u, v),
        (u + v) / 2,
        abs(u) + abs(v),
        *map(centred, (u, v)),
    )
    dot, su, sv, au, av, qu, qv, lb = u @ v, u.sum(), v.sum(), abs(u).sum(), abs(v).sum(), u @ u, v @ v, T["Lb"]
    nu, nv, flat = np.sqrt(qu), np.sqrt(qv), [np.sign(z) * abs(z) ** 0.05 for z in (u, v)]

    def ratios(top, bottom, among=either):
        return over(top, bottom)[among].sum()

    def k(z, y):
        return np.where((z == 0) | (y == 0), 0, np.sign(z - y) * abs(z * np.log(abs(z / y)))).sum()

    def y(z, other):
        return np.where(z * other > 0, z * np.log(z / other), 5 * z).sum()

    def e(z):
        return np.where(z == 0, 0, z * np.log(abs(z)))

    return {
        "InnerProd": lambda: dot,
        "SmoothCos": lambda: (dot + 0.01) / np.sqrt((qu + 0.01) * (qv + 0.01)),
        "NormCosMod": lambda: min(1, cosine_type("Cos", 1, "No", *flat, facts) / 0.01),
        "PseudoCos": lambda: over(dot, su * sv),
        "PseudoCosMod-1": lambda: over(dot, au * av),
        "PseudoCosMod-2": lambda: dot / np.sqrt(su * sv) if su > 0 and sv > 0 else 0,
        "PseudoCosMod-3": lambda: over(dot, np.sqrt(au * av)),
        "Dice-1": lambda: over(2 * lo.sum(), su + sv),
        "Dice-1Mod": lambda: over(2 * lo.sum(), au + av),
        "Dice-2": lambda: over(2 * dot, qu + qv),
        "Jaccard-1": lambda: over(dot, su + sv),
        "Jaccard-1Mod": lambda: over(dot, au + av),
        "Jaccard-2": lambda: over(dot, qu + qv - dot),
        "Jaccard-3": lambda: over(lo.sum(), hi.sum()),
        "Tanimoto-2": lambda: over(dot, nu + nv - dot),
        "Overlap": lambda: over(lo.sum(), min(su, sv)),
        "Simpson-1": lambda: over(dot, min(au, av)),
        "Simpson-2Mod": lambda: over(lb(u * v).sum(), min(abs(lb(u)).sum(), abs(lb(v)).sum())),
        **dict.fromkeys(["Kulczynski", "Rsssn"], lambda: lo.sum() / (d.sum() or 1e-6)),
        "Lin": lambda: over((u + v)[both].sum(), su + sv),
        "LinKiela": lambda: over(su + sv, nu + nv),
        "Covariance": lambda: a @ b,
        "CorrKiela": lambda: over(a @ b, nu * nv),
        "HarmMeanMod": lambda: 2 * ratios(u * v, w1),
        "FidelityMod": lambda: T["Sqrt"](u * v).sum(),
        "ChenCorr": lambda: ratios(u * v, u + v - u * v) / n,
        "RobersMod": lambda: ratios((u + v) * lo, hi, both) / (au + av),
        "Rms": lambda: np.sqrt((u * u + v * v) / 2).sum(),
        "ContraHMeanMod": lambda: ratios(u * u + v * v, w1),
        "Spline": lambda: n + (u * v + u * v * lo - m * lo**2 + lo**3 / 3).sum(),
        "Srsn": lambda: ratios(lo, d),
        "Sdsn": lambda: (lo - d).sum(),
        "Srsmv": lambda: ratios(lo, hi),
        "Srsm": lambda: ratios(lo, m),
        "Spearm": lambda: cosine_type("Pears", 1, "No", rankdata(-u), rankdata(-v), facts),
        "ApSyn": lambda: 2 * rank_sum(keep_top(u, 500), keep_top(v, 500)),
        "ApSynP": lambda: 2 * rank_sum(u, v, 0.1),
        "Wo": lambda: over(rank_sum(u, v), sum(1 / (2 * i) for i in range(1, both.sum() + 1))),
        "Rbo": lambda: rbo(u, v),
        "SocPmiMod": lambda: soc_pmi(u, v, facts, 3, 6.5),
        "NormModSocPmiMod": lambda: min(1, np.log1p(soc_pmi(u, v, facts, 1, 0.3)) / 0.125),
        "L05": lambda: closeness(np.sqrt(d).sum() ** 2),
        "L1": lambda: closeness(d.sum()),
        "L2": lambda: closeness(np.sqrt(d @ d)),
        "L3": lambda: closeness(np.cbrt((d**3).sum())),
        "LInf": lambda: closeness(d.max()),
        "AvgL1LInf": lambda: closeness(d.sum() + d.max(), 2),
        "Lorentzian": lambda: closeness(np.log1p(d).sum()),
        "Canberra": lambda: closeness(ratios(d, w1)),
        "ClarkMod": lambda: closeness(np.sqrt((over(d, w1) ** 2).sum())),
        "SorensenMod": lambda: closeness(d.sum(), au + av),
        "Tanimoto-1": lambda: closeness(d.sum(), hi.sum()),
        "Tanimoto-1Mod": lambda: closeness(d.sum(), abs(hi).sum()),
        **{f"StdLike-{i}": lambda x=x: closeness(np.sqrt(T[x](d / 2).sum() / n)) for i, x in enumerate(T) if i},
        "Multiplicative": lambda: closeness(np.prod(1 + d) - 1),
        "MultiplicativeMod1": lambda: closeness(np.prod((1 + d) ** 0.1) - 1),
        "MultiplicativeMod2": lambda: closeness(np.exp(np.log(lb(d)[either]).sum()) - 1),
        "HellingerMod": lambda: closeness(np.sqrt(2 * ((T["Sqrt"](u) - T["Sqrt"](v)) ** 2).sum())),
        "ChiSquareMod": lambda: closeness(ratios(d * d, abs(v))),
        "MaxSymChiSqMod": lambda: closeness(max(ratios(d * d, abs(u)), ratios(d * d, abs(v)))),
        "PsChiSquareMod": lambda: closeness(2 * ratios(d * d, w1)),
        "VicWhMod": lambda: closeness(ratios(d, abs(lo))),
        "VicSymChiSqMod1": lambda: closeness(ratios(d * d, lo * lo)),
        "VicSymChiSqMod2": lambda: closeness(ratios(d * d, abs(lo))),
        "VicSymChiSqMod3": lambda: closeness(ratios(d * d, abs(hi))),
        "ZklMod": lambda: closeness(y(u, v)),
        "ZklModSym": lambda: closeness(y(u, v) + y(v, u)),
        "ASkewMod": lambda: closeness(k(u, 0.99 * v + 0.01 * u)),
        "ASkewModSym": lambda: closeness(k(u, 0.99 * v + 0.01 * u) + k(v, 0.99 * u + 0.01 * v)),
        "JensenShannonMod": lambda: closeness(k(u, m) + k(v, m), 2),
        "JensenMod": lambda: closeness((e(u) / 2 + e(v) / 2 - e(m)).sum()),
        "TanejaMod": lambda: closeness((m * np.log(abs(m) / np.sqrt(abs(u * v))))[both & (m != 0)].sum()),
        "KumarJohnsonMod": lambda: closeness(ratios((T["Sq"](u) - T["Sq"](v)) ** 2, 2 * abs(u * v) ** 1.5)),
        "RenyiDivMod2": lambda: closeness(np.log2(ratios(u * u, abs(v)))),
        "RenyiDivModInf": lambda: closeness(np.log2(abs(over(u, v)).max())),
        "Lsmq": lambda: closeness(np.log2((ratios(abs(u), abs(v)) + (n - either.sum())) / n)),
        "NcdMod-1": lambda: closeness(ratios(u * v - lo, hi, both)),
        "NcdMod-2": lambda: closeness(dot - lo.sum(), hi.sum()),
        "NgdMod": lambda: 0 if (lo == n).any() else closeness(((lb(hi) - lb(u * v)) / (lb(n) - lb(lo))).sum()),
        "MahalanobisMod": lambda: closeness(np.sqrt(ratios(d * d, abs(a * b)))),
        "PenroseShape": lambda: closeness(np.sqrt((a - b) @ (a - b))),
        "Dfvmb": lambda: closeness(np.sqrt((a @ a + b @ b) / (2 * n))),
    }


def _similarity(name, u, v, facts):
    stem, _, suffix = name.partition("-")
    if "." in suffix:
        *numbers, x = suffix.split(".")
        if any(part in stem for part in ("Cos", "PF", "Mb", "Pears")):
            return cosine_type(stem, int(numbers[0]), x, u, v, facts)
        return variant(stem, [int(number) for number in numbers], x, u, v)
    if measure := singles(u, v, facts).get(name):
        return measure()
    first, _, ending = name.partition("Cos")
    if ending in ("", "PFMod"):
        return cosine_type(name, 1, "No", u, v, facts)
    p, q = (cosine_type(each, 1, "No", u, v, facts) for each in ("Mb", f"{first[2:]}Cos"))
    blends = {"Am": (p + q) / 2, "Gm": T["Sqrt"](p * q), "Hm": over(2 * p * q, abs(p) + abs(q)), "Prod": p * q}
    return blends.get(ending, T["Lb"](p) * T["Lb"](q))


def similarity(name, u, v, facts):
    with np.errstate(all="ignore"):
        score = float(_similarity(name, u, v, facts)) if u.any() and v.any() else 0.0
    return score if math.isfinite(score) else 0.0
