"""Every parameter, each defined once."""

from itertools import product

from dsmopt.model.filters import limit_weights
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.weighting import EXTRA, SCHEMES
from dsmopt.model.normalisation import normalise
from dsmopt.model.parameter import KINDS, Need, Parameter, Stage
from dsmopt.model.reduction import is_svd
from dsmopt.model.transforms import apply_transform

_TRANSFORMS = [
    f"{place} {function}"
    for place in ("Freq", "Weight BefNorm", "Weight AftNorm")
    for function in ("Lb", "Sqrt", "Sq", "Cu", "Sigm", "P1D2", "Rank")
]
_RANKS = (100, 200, 300, 500)
_SVD_VARIANTS = ["Skip 1", *(f"Exp {p}{skip}" for p in (0.5, 0.25, 0) for skip in ("", " Skip 1", " Skip 5"))]
_LIMITS = (-0.5, -0.2, -0.1, -0.05, -0.02, -0.01, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
_DISTANCE_WEIGHTS = ("Quadratic", "Linear", "Uniform")
_SHARPENED = "Weight BefNorm Pow"
_MORE_SVDS = [
    *(f"SVD {rank} Exp 0.25 Skip 1" for rank in (10, 25, 50)),
    *(f"SVD {rank} Exp {p} Skip 1" for rank in (400, 600) for p in (0.5, 0.25, 0)),
    *(f"SVD {rank} Exp {p} Skip 1" for rank in (100, 200, 300, 400, 500, 600) for p in (0.4, 0.1)),
]

_SVD = Need("DimRed", is_svd, "SVD")
_NO_SMOOTHING = Need("Smooth", "NoSmooth".__eq__, "Smooth NoSmooth")
_LARGE_BASIS = Need("Basis", "Exact".__ne__, "a number as Basis", ["counts"])
_COSINE = Need("VecSim", "Cos".__eq__, "VecSim Cos")


def _first_word(setting: str) -> str:
    return setting.split()[0]


# In the order of a configuration's settings, which stored trials and tables rely on. New ones go last.
DEFINITIONS = [
    Parameter(
        "VecSim",
        "similarity measure",
        "How two words' vectors are compared to give one number.",
        Stage.COMPARISON,
        off="Cos",
        catalogue=MEASURES,
        basic=["Cos", "AdjCos", "Overlap", "HarmMeanMod", "L1"],
        kinds=KINDS,
    ),
    Parameter(
        "Weight",
        "weighting scheme",
        "How a raw count becomes a weight that says how typical a context is of a word.",
        Stage.WEIGHTS,
        off="Freq",
        catalogue=SCHEMES,
        wider={"counts": list(EXTRA)},
        basic=["Pmi", "NPmi", "TTest-2", "OddsRatio-3", "PoissonStirlingLh"],
    ),
    Parameter(
        "FeatTransf",
        "transform",
        "A function that flattens or sharpens the differences between large and small counts or weights.",
        Stage.LATE_TRANSFORM,
        off="NoTransf",
        forms=["NoTransf", *_TRANSFORMS, _SHARPENED],
        wider={"counts": [_SHARPENED]},
        listed=["NoTransf", *_TRANSFORMS],
        basic=["NoTransf", "Weight AftNorm Lb"],
        kinds=KINDS,
        kinds_by_prefix={"Freq": ["counts"]},
        stage_by_prefix={"Freq": Stage.COUNTS, "Weight BefNorm": Stage.EARLY_TRANSFORM},
        family=lambda setting: setting.rsplit(" ", 1)[0],
        apply=apply_transform,
    ),
    Parameter(
        "DimRed",
        "reduction",
        "Whether a word keeps all its contexts, only its strongest, or a few hundred dimensions that sum them up.",
        Stage.REDUCTION,
        off="NoDimRed",
        forms=[
            *("NoDimRed", "TopNFeat k", "IslamInkpen δ"),
            *("SVD r", "SVD r Exp p", "SVD r Skip s", "SVD r Exp p Skip s"),
            *("Centre", "RemoveTop k"),
        ],
        listed=[
            "NoDimRed",
            *(f"TopNFeat {k}" for k in (100, 200, 500, 1000, 2000, 5000, 10000, 20000)),
            *(f"IslamInkpen {delta}" for delta in (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1)),
            *(f"SVD {rank}" for rank in _RANKS),
        ],
        wider={
            "counts": [f"SVD {rank} {variant}" for rank, variant in product(_RANKS, _SVD_VARIANTS)] + _MORE_SVDS,
            "vectors": ["Centre", *(f"RemoveTop {k}" for k in (1, 2, 3, 5, 7, 10))],
        },
        basic=["NoDimRed", "IslamInkpen 0.1"],
        kinds_by_prefix={"Centre": ["vectors"], "RemoveTop": ["vectors"]},
        family=_first_word,
    ),
    Parameter(
        "Smooth",
        "smoothing",
        "Whether a little of each count or weight is shared out among the contexts that a word was never seen in.",
        Stage.COUNTS,
        off="NoSmooth",
        forms=[
            *("NoSmooth", "Weight KNS", "Weight KNS f", "Freq KNS", "Freq KNS f", "Freq MKNS", "Freq MKNS f f f"),
            *("Freq MDKNSPOMD", "Freq MDKNSPOMD f f f"),
        ],
        listed=["NoSmooth", "Weight KNS", "Freq KNS", "Freq MKNS", "Freq MDKNSPOMD"],
        stage_by_prefix={"Weight": Stage.WEIGHT_SMOOTHING},
    ),
    Parameter(
        "VecNorm",
        "vector length",
        "Whether all vectors are scaled to one length, so that frequent and rare words are on a par.",
        Stage.NORMALISATION,
        off="NN",
        forms=["L2", "L1", "NN"],
        listed=["L2", "L1", "NN"],
        basic=["L2", "L1"],
        kinds=KINDS,
        apply=normalise,
    ),
    Parameter(
        "StopW",
        "stop words",
        "Whether function words such as 'the' and 'of' are ignored as contexts.",
        Stage.COUNTS,
        off="false",
        forms=["false", "true"],
        listed=["false", "true"],
    ),
    Parameter(
        "MinWFFreq",
        "rare pairings",
        "A context counts for a word only if the two occur together more often than this.",
        Stage.COUNTS,
        off="NoLimit",
        forms=["NoLimit", "f"],
        listed=["NoLimit", *map(str, (2, 3, 5, 7, 10))],
    ),
    Parameter(
        "MinWFWeight",
        "small weights",
        "Whether small or negative weights are kept, set to 0, or raised to a floor.",
        Stage.SMALL_WEIGHTS,
        off="NoLimit",
        forms=["NoLimit", "Zero m", "Limit m"],
        listed=["NoLimit", "Zero 0", *(f"{kind} {least}" for kind in ("Zero", "Limit") for least in _LIMITS)],
        basic=["NoLimit", "Zero 0"],
        kinds=KINDS,
        family=_first_word,
        apply=limit_weights,
    ),
    Parameter(
        "MinFFreq",
        "rare contexts",
        "A context word is used only if the corpus has it more often than this.",
        Stage.COUNTS,
        off="NoLimit",
        forms=["NoLimit", "f"],
        listed=["NoLimit", *map(str, (2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000))],
    ),
    Parameter(
        "Window",
        "window",
        "How many words on each side count as context, and how much more the nearer ones weigh.",
        Stage.SOURCE,
        off="AsCounted",
        forms=["AsCounted", "Topics", *(f"k {weights}" for weights in _DISTANCE_WEIGHTS)],
        listed=["AsCounted"],
        wider={
            "counts": [
                "1 Uniform",
                *(f"{size} {weights}" for size in (2, 3, 5, 10) for weights in _DISTANCE_WEIGHTS),
                "Topics",
            ]
        },
        in_thesis=False,
    ),
    Parameter(
        "Positions",
        "word order",
        "How much weight goes to which words stand just before and just after a word, beside its window.",
        Stage.SOURCE,
        off="0",
        forms=["f"],
        listed=["0"],
        wider={"counts": ["0.35", "0.5", "0.7", "1", "1.4"]},
        in_thesis=False,
        needs=[_LARGE_BASIS],
    ),
    Parameter(
        "Basis",
        "words behind the dimensions",
        "How many of the commonest words the dimensions are learnt from: a few thousand exactly, or many more closely.",
        Stage.FITTING,
        off="Exact",
        forms=["Exact", "b"],
        listed=["Exact"],
        wider={"counts": ["8000", "30000"]},
        in_thesis=False,
        needs=[_SVD, _NO_SMOOTHING],
    ),
    Parameter(
        "ContextVec",
        "context vector",
        "How much of what a word says about its neighbours is added to what its neighbours say about it.",
        Stage.REDUCTION,
        off="0",
        forms=["f"],
        listed=["0"],
        wider={"counts": ["0.2", "0.4", "0.7", "1"]},
        in_thesis=False,
        needs=[_LARGE_BASIS],
    ),
    Parameter(
        "Blend",
        "second opinion",
        "How much weight goes to a second, smaller model that sees only which words share topics.",
        Stage.REDUCTION,
        off="0",
        forms=["f"],
        listed=["0"],
        wider={"counts": ["0.5", "0.8"]},
        in_thesis=False,
        needs=[_LARGE_BASIS],
    ),
    Parameter(
        "Isolation",
        "few close neighbours",
        "How much two words gain in similarity when both have few close neighbours, noted in one dimension.",
        Stage.REDUCTION,
        off="0",
        forms=["f"],
        listed=["0"],
        wider={"counts": ["0.4"]},
        in_thesis=False,
        needs=[_LARGE_BASIS],
    ),
    Parameter(
        "CoOccur",
        "occurring together",
        "How much two words gain in similarity from occurring near each other.",
        Stage.RESCALING,
        off="0",
        forms=["f"],
        listed=["0"],
        wider={"counts": ["0.5", "1", "1.5", "2.5"]},
        in_thesis=False,
        needs=[_LARGE_BASIS, _COSINE],
    ),
    Parameter(
        "Crowding",
        "crowded neighbourhoods",
        "Whether a similarity counts for less when both words have many close neighbours anyway.",
        Stage.RESCALING,
        off="Ignore",
        forms=["Ignore", "Scale n", "CSLS n"],
        listed=["Ignore"],
        wider=dict.fromkeys(KINDS, ("Scale 10", "CSLS 10")),
        in_thesis=False,
        kinds=KINDS,
        family=_first_word,
        needs=[_LARGE_BASIS, _COSINE],
    ),
    Parameter(
        "Source",
        "source",
        "Which of a study's sources a model is made from, and for a transformer which layer and pooling.",
        Stage.SOURCE,
        off="Default",
        in_thesis=False,
        kinds=KINDS,
    ),
]
