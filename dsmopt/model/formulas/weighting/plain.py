"""The schemes that have a formula of their own."""

from collections.abc import Iterator, Mapping

from dsmopt.model.formulas.weighting.scheme import Scheme

# A formula, or a formula and the condition under which the weight is 0.
Formulas = Mapping[str, str | tuple[str, str]]

_CONDITIONAL = (
    "a/{Q}",
    "g(a/(1 + {Q}))",
    "1/lb(1 + {Q}/a)",
    "tf*g(a/(1 + {Q}))",
    "tf/lb(1 + {Q}/a)",
    "tf*a/{Q}",
    "-({Q}/a)*lb({Q}/a)",
    "-(a/{Q})*lb(a/{Q})",
)

FREQUENCIES: Formulas = {
    "Freq": "a",
    "LogFreq": "tf",
    "Identity": ("1", "a <= 0"),
    "JointProb": "a/N",
    **{
        f"CondProb-{i}.{k}": formula.format(Q=total)
        for i, total in enumerate("RC", 1)
        for k, formula in enumerate(_CONDITIONAL, 1)
    },
}

TF_IDF: Formulas = {
    "TfIdf-1": "a/n",
    "TfIdf-2": "tf/lb(1 + F/n)",
    "TfIdf-3": "a*lb(N/C)",
    "TfIdf-4": "lb(a)*lb(N/n)",
    "TfIdf-5": "tf*lb(N/n)",
    "TfIdf-6": "1 + lb(a)",
    "TfIdf-7": "(1 + lb(a))*lb(N/n)",
    "TfIdf-8": "(1 + lb(a))*max(0, lb((N - n)/n))",
    "TfIdf-9": "lb(1 + a/(n*L)*Z*0.15/0.85)",
    "TfIcf-1": "lb(a)*lb(N/C)",
    "TfIcf-2": "tf*lb(N/C)",
    "TfIcf-3": "tf*lb((1 + N)/(1 + n))",
    **dict.fromkeys(["Qlflnw", "Gref-1"], "tf/lb(1 + n)"),
    "Plffi": "tf*ln(W/n)",
    "Okapi-1": "a/(0.5 + 1.5*L/Lavg + a)*lb((N - n + 0.5)/(a + 0.5))",
    "Okapi-2": "3*a/(0.5 + 1.5*L/Lavg + a)*lb((N - n + 0.5)/(n + 0.5))",
    "Okapi-3": "2.2*a/(1.2*(0.05 + 0.95*L/Lavg) + a)*lb((N - n + 0.5)/(n + 0.5))",
    "Ltu": "(1 + lb(a))*lb(N/n)/(0.8 + 0.2*L/Lavg)",
    "Lin-1.1": "W/n",
    "Lin-1.2": "ln(1 + W/n)",
    "Lin-1.3": "ln(W/n)",
    "Lin-1.4": "ln(1 + a)*ln(1 + W/n)",
    "Lin-1.5": "ln(1 + a)*ln(W/n)",
    "Lin-1.6": "(W/n)*ln(1 + W/n)",
    "Lin-1.7": "(n/W)*ln(W/n)",
    "Lin-1.8": "-(W/n)*ln(W/n)",
    "Lin-2": "ln(N/n)",
    "Lin-3": "X",
}

_MD = "lb(a^2/(R*C))"
PMI_VARIANTS: Formulas = {
    "PmiWls": "lb((a + 1)*(N + 1)/((R + 1)*(C + 1)))",
    "PmiDisc": "lb((a - 0.95)*N/(R*C))",
    "PmiCurran": "lb(a*G/(T*C))",
    "PmiAlWithoutLog": "Xa",
    "PmiPow-2": "lb(a*X)",
    "PmiPow-3": "lb(a^2*X)",
    "WPmi-1": "(a/N)*lb(X)",
    "WPmi-2": "(a/C)*lb(X)",
    "WPmi-3": "X*lb(X)",
    "WPmi-4": "tf*lb(X)",
    "WPmi-5": "g(a/N)*lb(X)",
    "WPmi-6": "g(a/(1 + C))*lb(X)",
    "WPmi-7": "lb(1 + X)*lb(X)",
    "WPmi-8": "lb(X)^2",
    "WPmi-9": "lb(1 + X)",
    **{f"WPmi-{8 + power}": f"lb(1 + X)^{power}" for power in (2, 3, 4, 5)},
    "WPmi-14": "lb(0.1 + X)^2",
    "WPmi-15": "lb(2 + X)^2",
    "LPmi-1": "a*lb(X)",
    "LPmi-2": "(a/N)*lb(X)",
    "ModPmiLikeWithoutLog-1": "(a*N - R*C)/min(a*N, R*C)",
    "ModPmiLikeWithoutLog-2": "(X - 1)/X",
    "ModPmiLikeWithoutLog-3": "X - 1",
    "APmiMod": "sqrt(tf/(lb(1 + R)*lb(1 + C)))",
    "SimplPmi": "a^2/(R*C)",
    "Md": _MD,
    "LfbMd": f"{_MD} + lb(a/N)",
    "LfbMdMod-1": "lb(a*X) + lb(a/N)",
    "LfbMdMod-2": "lb(a*X) + tf",
    "SalienceMod-1": f"{_MD}*tf",
    "SalienceMod-2": "lb(a*X)*tf",
    "Cca": "a/sqrt(R*Ca)*sqrt(Na/N)",
}

_T_TEST_1, _T_TEST_2 = "(a - E)/sqrt(a)", "(a - E)/sqrt(R*C)"
_ALLR = "2*(a*ln(X) + xln(b, b*N/(R*(N - C))))"
_EMPTY_MARGIN = "b == 0 or c == 0"
TESTS: Formulas = {
    "TTest-1": _T_TEST_1,
    "TTest-2": _T_TEST_2,
    "TTest-3": "(a - E)/sqrt(a*(1 - a/N))",
    **dict.fromkeys(["ZTest-1", "ZTest-2"], "(a - E)/sqrt(E)"),
    "ZTest-3": "(a - E)/sqrt(E*(1 - E/N))",
    "MinPmiTTest-1": f"min(lb(X), {_T_TEST_1})",
    "MinPmiTTest-2": f"min(lb(X), {_T_TEST_2})",
    "ChiSquare": "N*D^2/V",
    "ChiSquareWYCC": "N*(abs(D) - N/2)^2/V",
    "SimpleLl": "2*(a*ln(a/E) - (a - E))",
    "Allr": _ALLR,
    "LogLhr": f"{_ALLR} + 2*(xln(c, c*N/((N - R)*C)) + xln(d, d*N/((N - R)*(N - C))))",
    "SqLogLhr": (
        "2*N*(ln(a^2)/(R*C) + ln(b^2)/(R*(N - C)) + ln(c^2)/((N - R)*C) + ln(d^2)/((N - R)*(N - C)))",
        _EMPTY_MARGIN,
    ),
    "BinLh": "exp(lnchoose(round(N), round(a)) + a*ln(E/N) + where(N == a, 0, (N - a)*ln1p(-E/N)))",
    "PoissonLh": "exp(a*ln(E) - E - lnfact(round(a)))",
    "PoissonStirlingLh": "a*(ln(a) - ln(E) - 1)",
    "PoissonSig": "(E - a*ln(E) + lnfact(round(a)))/ln(N)",
}

_DICE, _RISK, _ODDS = "2*a/(R + C)", "a*(N - C)/(b*C)", "a*d/(b*c)"
COEFFICIENTS: Formulas = {
    "Dice": _DICE,
    "Jaccard": "a/(R + C - a)",
    **dict.fromkeys(["Ochiai", "DriverKroeber", "GMean"], "a/sqrt(R*C)"),
    "Fager": "a/sqrt(R*C) - max(b, c)/2",
    "Me": f"{_DICE}*a/N",
    "MinSens": "min(a/R, a/C)",
    **dict.fromkeys(["Simpson-2", "Confidence"], "a/min(R, C)"),
    "Simpson-1Mod": "tf/min(lb(1 + R), lb(1 + C))",
    "Laplace": "max((a + 1)/(R + 2), (a + 1)/(C + 2))",
    "Kulczynski-1": "a/(b + c)",
    "Kulczynski-2": "(a/R + a/C)/2",
    "SokalMichiner": "(a + d)/N",
    "RogersTanimoto": "(a + d)/(N + b + c)",
    "Hamann": "(a + d - b - c)/N",
    "SokalSneath-1": "(a + d)/(b + c)",
    "SokalSneath-2": "a/(a + 2*(b + c))",
    "SokalSneath-3": "(a/R + a/C + d/(N - C) + d/(N - R))/4",
    "YulleW": "(sqrt(a*d) - sqrt(b*c))/(sqrt(a*d) + sqrt(b*c))",
    "YulleQ": "D/(a*d + b*c)",
    **dict.fromkeys(["Pears", "Phi"], "D/sqrt(V)"),
    "Liddell": "D/(C*(N - C))",
    "PiaterskyShapiro": "(a - E)/N",
    "AddedValue": "max(a/R - C/N, a/C - R/N)",
    "Certainty": "max((a/R - C/N)/(1 - C/N), (a/C - R/N)/(1 - R/N))",
    "Gini": "2*(D/N)^2*max(1/(R*(N - R)), 1/(C*(N - C)))",
    "J": ("(a*lb(X) + max(b*lb(b*N/(R*(N - C))), c*lb(c*N/(C*(N - R)))))/N", _EMPTY_MARGIN),
    "TCombCost": (
        "sqrt(lb(1 + min(R, C)/max(R, C))*lb(1 + a/R)*lb(1 + a/C)/sqrt(lb(1 + min(b, c)/(a + 1))))",
        _EMPTY_MARGIN,
    ),
    "RelRisk-1": (_RISK, "b == 0"),
    "RelRisk-2": (f"lb({_RISK})", f"b == 0 or {_RISK} == 0"),
    "OddsRatio-1": (_ODDS, _EMPTY_MARGIN),
    "OddsRatio-2": (f"ln({_ODDS})", f"{_EMPTY_MARGIN} or {_ODDS} == 0"),
    "OddsRatio-3": "ln((a + 0.5)*(d + 0.5)/((b + 0.5)*(c + 0.5)))",
    **dict.fromkeys(["Kappa", "CohenKappa"], "2*D/(R*(N - C) + C*(N - R))"),
    "ScottPi": "1 - 2*N*(b + c)/((R + C)*(2*N - R - C))",
    "KrippendorffAlpha": "1 - (2*N - 1)*(b + c)/((R + C)*(2*N - R - C))",
    "Ncd": "1/(1 + abs((a - min(R, C))/max(R, C)))",
    "NgdMod": "1/(1 + abs(ngd))",
    "ANgdMod": "exp(-2*ngd)",
}

# The thesis's count of 2907 leaves these out: they need a pass over every column's cells.
EXTRA: Formulas = {
    "Rapp-1": "H",
    "Rapp-2": "tf*H",
    "Rapp-3": "(a/R)*H",
    "Rapp-4": "(a/C)*H",
    "Rapp-5": "g(a/(1 + R))*H",
    "Rapp-6": "g(a/(1 + C))*H",
    **dict.fromkeys(["PmiXRapp-1", "PmiXRapp-4"], "lb(X)*(a/C)*H"),
    "PmiXRapp-6": "lb(X)*g(a/(1 + C))*H",
    "Atc": "(0.5 + 0.5*a/M)*sgn(lb(N/n))/K",
    "Gref-2": ("tf/(1 - H)", "H == 1"),
}

_TIMES_PMI = (
    *("TTest-1", "TTest-2", "ChiSquare", "TfIdf-1", "RelRisk-1", "RelRisk-2", "Liddell", "OddsRatio-3", "Okapi-1"),
    *("Ltu", "CondProb-2.1", "CondProb-2.2", "CondProb-2.4", "CondProb-2.6"),
    *(f"Lin-1.{k}" for k in range(1, 7)),
)


def schemes_of(formulas: Formulas) -> Iterator[Scheme]:
    for name, row in formulas.items():
        yield Scheme(name, row) if isinstance(row, str) else Scheme(name, row[0], row[1])


def plain_schemes() -> Iterator[Scheme]:
    schemes = {
        each.name: each for each in schemes_of({**FREQUENCIES, **TF_IDF, **PMI_VARIANTS, **TESTS, **COEFFICIENTS})
    }
    yield from schemes.values()
    for name in _TIMES_PMI:
        yield Scheme(f"PmiX{name}", f"lb(X)*{schemes[name].guarded}", family="PmiX")
