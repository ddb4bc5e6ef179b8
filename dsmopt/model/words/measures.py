"""What each family of similarity measures does. A clause goes on from "It compares two words"."""

_CAPPED = "capped so that all close pairs tie at the top"
_RARE = "raised for rare words"
_COSINE = "by the angle between their vectors (the cosine)"
_PEARSON = "by the correlation of their weights"
_COVER = "by how much of each one's vector lies along the other's"
_CENTRED_COVER = "by a relative of the correlation of their weights"

# Families that share a clause are listed together.
MEASURE_CLAUSES = {
    "Cos": _COSINE,
    "CosMod": "by the cosine, after flattening or sharpening their weights",
    "SmoothCos": "by a cosine that is damped for very short vectors",
    "AdjCos AdjCosMod": f"by the cosine, {_CAPPED}",
    "NormCosMod": f"by the cosine of nearly flattened weights, {_CAPPED}",
    "PFMod": f"by the cosine, {_RARE}",
    "AdjCosPFMod": f"by the cosine, {_RARE} and {_CAPPED}",
    "Mb MbMod": _COVER,
    "MbCos": "by a blend of the cosine and of how much of each one's vector lies along the other's",
    "MbAdjCos": f"by a relative of the cosine, wholly or partly {_CAPPED}",
    "MbPFMod": f"{_COVER}, {_RARE}",
    "MbAdjCosPFMod": f"by a relative of the cosine, {_RARE} and {_CAPPED}",
    "Pears PearsMod": _PEARSON,
    "PearsAdjCos": f"{_PEARSON}, {_CAPPED}",
    "PearsPFMod": f"{_PEARSON}, {_RARE}",
    "PearsAdjCosPFMod": f"{_PEARSON}, {_RARE} and {_CAPPED}",
    "PearsMb PearsMbMod CorrKiela": _CENTRED_COVER,
    "PearsMbAdjCos PearsMbAdjCosMod": f"{_CENTRED_COVER}, {_CAPPED}",
    "PearsMbPFMod": f"{_CENTRED_COVER}, {_RARE}",
    "PearsMbAdjCosPFMod": f"{_CENTRED_COVER}, {_RARE} and {_CAPPED}",
    "Covariance": "by how their weights rise and fall together (the covariance)",
    "Spearm": "by the correlation of the ranks that they give their contexts",
    "InnerProd": "by the sum of the products of their weights (the inner product)",
    "InnerProdW ChenCorr": "by the products of their weights, each divided by the size of the two",
    "PseudoCos PseudoCosMod Simpson": "by the products of their weights, relative to their total weight",
    "Dice Jaccard": "by the weight that they share, relative to the weight of both",
    "Overlap": "by the weight that they share, relative to that of the lighter word",
    "Tanimoto SorensenMod": "by how much their weights agree or differ, relative to the weight of both",
    "Kulczynski Rsssn Srsn Sdsn": "by the weight that they share, set against the weight in which they differ",
    "Srsmv Srsm RobersMod": "by how near the smaller of their two weights comes to the larger, context by context",
    "HarmMeanMod": "by adding up the harmonic means of their weights in the contexts that they share",
    "FidelityMod": "by adding up the geometric means of their weights in the contexts that they share",
    "Rms ContraHMeanMod": "by adding up means of their weights that lean towards the larger one",
    "Spline": "by a polynomial of their weights that grows where both are large (the spline kernel)",
    "Lin LinMod": "by how much of their weight lies in the contexts that they share",
    "LinHindleRMod": "by adding up the smaller of their two weights in each context that they share",
    "LinKiela Dfvmb": "by the size and spread of each one's weights, whichever contexts they share",
    "ApSyn ApSynP Wo Rbo": "by how high their shared contexts rank among each one's strongest",
    "SocPmiMod": "by the weight of the contexts that are among the strongest of both",
    "NormModSocPmiMod": f"by the weight of the contexts that are among the strongest of both, {_CAPPED}",
    "L1": "by adding up the differences between their weights (the city-block distance)",
    "L2": "by the straight-line distance between their vectors",
    "LInf": "by the largest difference between their weights",
    "AvgL1LInf": "by both the sum and the largest of the differences between their weights",
    "L05 Lorentzian": "by the differences between their weights, with large ones damped",
    "L3": "by the differences between their weights, with large ones stressed",
    "LMod Dtv StdLike HellingerMod": "by a distance that adds up reshaped differences between their weights",
    "Multiplicative MultiplicativeMod1 MultiplicativeMod2": "by multiplying up the differences between their weights",
    "Canberra ClarkMod LW DtvW VicWhMod": "by the differences between their weights, each relative to their size",
    "ChiSquareMod MaxSymChiSqMod PsChiSquareMod VicSymChiSqMod1 VicSymChiSqMod2 VicSymChiSqMod3 KumarJohnsonMod": (
        "by the squared differences between their weights, each relative to their size (a chi-square distance)"
    ),
    "ZklMod ZklModSym ASkewMod ASkewModSym RenyiDivMod2 RenyiDivModInf Lsmq": (
        "by how badly one's weights predict the other's (a divergence)"
    ),
    "JensenShannonMod JensenMod TanejaMod": "by how far both lie from their average (a divergence)",
    "NcdMod NgdMod": "by a distance modelled on how much information one adds to the other",
    "MahalanobisMod": "by the differences between their weights, discounted where these are far from the average",
    "PenroseShape PenroseShapeMod": "by the differences between their weights, once each one's average is taken off",
}
