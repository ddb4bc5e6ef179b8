"""Every parameter, each defined once. Those of the dense model are with their steps, in `dense/`."""

from itertools import product

from dsmopt.model.dense.pipeline import STEPS
from dsmopt.model.filters import limit_weights
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.weighting import EXTRA, SCHEMES
from dsmopt.model.normalisation import normalise
from dsmopt.model.parameter import KINDS, Parameter, Stage, first_word
from dsmopt.model.text_parameters import TEXT_PARAMETERS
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

_FUNCTIONS = {
    "Lb": "flattens the {} by their logarithm",
    "Sqrt": "flattens the {} by their square root",
    "Sigm": "squeezes the {} into a fixed range",
    "Sq": "sharpens the {} by squaring them",
    "Cu": "sharpens the {} by cubing them",
    "Pow": "sharpens the {} by raising them to the power 1.5",
    "P1D2": "moves the {} halfway towards 1",
    "Rank": "replaces the {} by their ranks",
}
_TRANSFORMED = {"Freq": "counts", "Weight BefNorm": "weights", "Weight AftNorm": "final weights"}
_SVD = "condenses the contexts into {0} dimensions (SVD)"
_UNSEEN = "among contexts that the word was never seen in"

# In the order of a configuration's settings, which stored signatures rely on.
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
        clauses={
            "NoTransf": "leaves counts and weights in proportion",
            **{
                f"{place} {function}": clause.format(values)
                for place, values in _TRANSFORMED.items()
                for function, clause in _FUNCTIONS.items()
            },
        },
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
        family=first_word,
        clauses={
            "NoDimRed": "keeps all of a word's contexts",
            "TopNFeat *": "keeps each word's {0} strongest contexts",
            "IslamInkpen *": "keeps each word's strongest contexts (more of them for frequent words)",
            "SVD * Exp * Skip *": f"{_SVD} of more even weight, leaving out the first {{2}}",
            "SVD * Exp *": f"{_SVD} of more even weight",
            "SVD * Skip *": f"{_SVD}, leaving out the first {{1}}",
            "SVD *": _SVD,
            "Centre": "subtracts the average vector",
            "RemoveTop *": "removes the average vector and the top {0} of the directions that all words share",
        },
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
        clauses={
            "NoSmooth": "gives no weight to contexts that a word was never seen in",
            "Weight KNS*": f"shares out a little of each weight {_UNSEEN}",
            "Freq KNS*": f"shares out a little of each count {_UNSEEN}",
            "Freq MKNS*": f"shares out a part of each count, by its size, {_UNSEEN}",
            "Freq MDKNSPOMD*": f"shares out a part of each count, by its size and by what each context gave, {_UNSEEN}",
        },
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
        clauses={
            "L2": "scales all vectors to the same length",
            "L1": "scales all vectors to the same total weight",
            "NN": "leaves each vector at its own length",
        },
    ),
    Parameter(
        "StopW",
        "stop words",
        "Whether function words such as 'the' and 'of' are ignored as contexts.",
        Stage.COUNTS,
        off="false",
        forms=["false", "true"],
        listed=["false", "true"],
        clauses={"false": "keeps function words as contexts", "true": "ignores function words as contexts"},
    ),
    Parameter(
        "MinWFFreq",
        "rare pairings",
        "A context counts for a word only if the two occur together more often than this.",
        Stage.COUNTS,
        off="NoLimit",
        forms=["NoLimit", "f"],
        listed=["NoLimit", *map(str, (2, 3, 5, 7, 10))],
        clauses={
            "NoLimit": "keeps even the contexts that occur once with a word",
            "*": "ignores contexts that occur at most {0} times with the word",
        },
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
        family=first_word,
        apply=limit_weights,
        clauses={
            "NoLimit": "keeps small and negative weights",
            "Zero 0": "drops negative weights",
            "Zero *": "drops weights below {0}",
            "Limit *": "raises weights below {0} to that value",
        },
    ),
    Parameter(
        "MinFFreq",
        "rare contexts",
        "A context word is used only if the corpus has it more often than this.",
        Stage.COUNTS,
        off="NoLimit",
        forms=["NoLimit", "f"],
        listed=["NoLimit", *map(str, (2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000))],
        clauses={
            "NoLimit": "keeps even the rarest words as contexts",
            "*": "ignores context words that the corpus has at most {0} times",
        },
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
        clauses={
            "AsCounted": "takes the contexts as they were counted",
            "Topics": "takes a wide window as context, looking past most function words",
            "1 *": "takes the next word on each side as context",
            "* Uniform": "takes {0} words on each side as context",
            "* Linear": "takes {0} words on each side as context (the nearer count more)",
            "* Quadratic": "takes {0} words on each side as context (the nearer count much more)",
        },
    ),
    *(step.parameter for step in STEPS),
    *TEXT_PARAMETERS,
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
