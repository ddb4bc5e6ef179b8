"""How many settings the thesis takes to phase two, and those of its own choices that it names."""

from dsmopt.model.parameters import Choices

# A parameter that is not listed has one place.
PLACES = {
    "counts": {
        "main": {"VecSim": 13, "Weight": 13, "FeatTransf": 4, "DimRed": 2, "VecNorm": 3, "StopW": 2, "MinWFWeight": 5},
        "svd": {"VecSim": 5, "Weight": 5, "FeatTransf": 2, "VecNorm": 2, "MinWFWeight": 3},
    },
    "vectors": {"main": {"VecSim": 16, "FeatTransf": 6, "VecNorm": 2, "MinWFWeight": 8}},
}
# Ours. One factorisation serves every rank, exponent and skip, so places for SVD's variants are nearly free.
WIDE_PLACES = {"counts": {"svd": {"DimRed": 12}}, "vectors": {"main": {"DimRed": 4}}}
# The grid around Recommended. Only Positions needs another fit.
ANCHORED_PLACES = {
    "DimRed": 8,
    "Positions": 2,
    "ContextVec": 2,
    "Blend": 2,
    "Isolation": 2,
    "CoOccur": 3,
    "Crowding": 2,
    **dict.fromkeys(["CommonWords", "Repeats", "Adaptation", "Centring", "Whitening", "Identity"], 2),
}

_OFF = {"Smooth": ["NoSmooth"], "MinWFFreq": ["NoLimit"]}
_ALL_NORMS = ["NN", "L1", "L2"]
_SPANISH = {
    "VecSim": ["Cos", "PearsMbAdjCosMod-5.Lb"],
    "Weight": ["Pmi-Tc1Tw3S2P0", "PmiAl-Tc3Tw3S2P0", "NPmiAl-Tc4Tw4S0P0", "Pmi"],
    "FeatTransf": ["Weight AftNorm Lb", "NoTransf"],
    "StopW": ["false", "true"],
    "MinWFWeight": ["NoLimit", "Zero -0.2", "Zero 0"],
    **_OFF,
}
_HUNGARIAN = {
    "VecSim": ["MbCosAm", "Cos", "PearsMbMod-1.Lb"],
    "Weight": ["NPmiAl-Tc4Tw4S0P4", "Unis-Tc4Tw4S0P1", "Pmi"],
    "FeatTransf": ["Weight AftNorm Sqrt", "NoTransf"],
    "MinWFWeight": ["NoLimit", "Zero 0"],
    "MinFFreq": ["NoLimit", "2"],
    **_OFF,
}

# The thesis gives its full lists only in figures. Phase one fills the places that these leave open.
THESIS_CHOICES: dict[str, dict[str, Choices]] = {
    "en": {
        "main": {
            "VecSim": ["PearsMbAdjCosMod-3.Lb", "PearsMbAdjCosMod-4.Lb", "Cos"],
            "Weight": ["PmiAl-Tc3Tw0S2P0", "Pmi"],
            "FeatTransf": ["NoTransf", "Weight AftNorm Lb"],
            "DimRed": ["NoDimRed", "IslamInkpen 0.05"],
            "VecNorm": _ALL_NORMS,
            "StopW": ["false", "true"],
            "MinWFWeight": ["Zero 0", "Zero 0.05", "Zero -0.05", "NoLimit"],
            "MinFFreq": ["NoLimit"],
            **_OFF,
        },
        "svd": {
            "VecSim": ["Cos"],
            "Weight": ["PmiAl-Tc3Tw0S2P0", "WPmi-7"],
            "FeatTransf": ["Weight AftNorm Lb"],
            "DimRed": ["SVD 200"],
            "VecNorm": ["L1", "L2"],
            "StopW": ["false"],
            "MinWFWeight": ["Zero 0"],
            "MinFFreq": ["NoLimit"],
            **_OFF,
        },
    },
    "es": {
        "main": {**_SPANISH, "DimRed": ["NoDimRed"], "VecNorm": _ALL_NORMS, "MinFFreq": ["NoLimit", "100"]},
        "svd": {**_SPANISH, "DimRed": ["SVD 100"], "VecNorm": ["L1", "L2"], "MinFFreq": ["3"]},
    },
    "hu": {
        "main": {**_HUNGARIAN, "DimRed": ["NoDimRed"], "VecNorm": _ALL_NORMS},
        "svd": {**_HUNGARIAN, "DimRed": ["SVD 200"], "VecNorm": ["L1", "L2"], "StopW": ["false"]},
    },
    "vectors": {
        "main": {
            "VecSim": ["MbAdjCosLogProd", "Cos", "SmoothCos"],
            "FeatTransf": ["NoTransf", *(f"Weight {at} {g}" for at in ("BefNorm", "AftNorm") for g in ("Lb", "Sigm"))],
            "VecNorm": ["L1", "L2"],
            "MinWFWeight": ["NoLimit", "Limit -0.2", "Limit -0.5", "Zero -0.5", "Zero 0"],
        }
    },
}
