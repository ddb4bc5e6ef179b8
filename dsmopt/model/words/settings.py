"""What the settings of the small parameters do, and what the named configurations are."""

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

# A clause goes on from "It". The first pattern that fits a setting counts; {0}, {1} and so on are its numbers.
SETTING_CLAUSES = {
    "FeatTransf": {
        "NoTransf": "leaves counts and weights in proportion",
        **{
            f"{place} {function}": clause.format(values)
            for place, values in _TRANSFORMED.items()
            for function, clause in _FUNCTIONS.items()
        },
    },
    "DimRed": {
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
    "Smooth": {
        "NoSmooth": "gives no weight to contexts that a word was never seen in",
        "Weight KNS*": f"shares out a little of each weight {_UNSEEN}",
        "Freq KNS*": f"shares out a little of each count {_UNSEEN}",
        "Freq MKNS*": f"shares out a part of each count, by its size, {_UNSEEN}",
        "Freq MDKNSPOMD*": f"shares out a part of each count, by its size and by what each context gave, {_UNSEEN}",
    },
    "VecNorm": {
        "L2": "scales all vectors to the same length",
        "L1": "scales all vectors to the same total weight",
        "NN": "leaves each vector at its own length",
    },
    "StopW": {"false": "keeps function words as contexts", "true": "ignores function words as contexts"},
    "MinWFFreq": {
        "NoLimit": "keeps even the contexts that occur once with a word",
        "*": "ignores contexts that occur at most {0} times with the word",
    },
    "MinWFWeight": {
        "NoLimit": "keeps small and negative weights",
        "Zero 0": "drops negative weights",
        "Zero *": "drops weights below {0}",
        "Limit *": "raises weights below {0} to that value",
    },
    "MinFFreq": {
        "NoLimit": "keeps even the rarest words as contexts",
        "*": "ignores context words that the corpus has at most {0} times",
    },
    "Window": {
        "AsCounted": "takes the contexts as they were counted",
        "Topics": "takes a wide window as context, looking past most function words",
        "1 *": "takes the next word on each side as context",
        "* Uniform": "takes {0} words on each side as context",
        "* Linear": "takes {0} words on each side as context (the nearer count more)",
        "* Quadratic": "takes {0} words on each side as context (the nearer count much more)",
    },
    "Positions": {
        "0": "does not mind on which side of a word its contexts stand",
        "*": "also notes which words stand just before and after (with weight {0})",
    },
    "Basis": {
        "Exact": "learns any dimensions from a few thousand common words",
        "*": "learns the dimensions from up to {0} common words",
    },
    "ContextVec": {
        "0": "describes a word by its contexts alone",
        "*": "adds what the word says as a context of others (with weight {0})",
    },
    "Blend": {
        "0": "rests on one set of dimensions",
        "*": "adds the dimensions of a second, smaller model of the window alone (with weight {0})",
    },
    "Isolation": {
        "0": "does not note how close a word's neighbours are",
        "*": "notes in one dimension whether the word has few close neighbours (with weight {0})",
    },
    "CoOccur": {
        "0": "gives no credit for occurring together",
        "*": "gives credit for occurring together (with weight {0})",
    },
    "Crowding": {
        "Ignore": "takes each similarity as it is",
        "Scale *": "divides each similarity by how close the two words are to their {0} nearest neighbours",
        "CSLS *": "subtracts from each similarity how close the two words are to their {0} nearest neighbours",
    },
}

POOLINGS = {
    "mean": "the mean of a word's pieces and the markers around them",
    "pieces": "the mean of a word's pieces",
    "cls": "the vector of the marker before a word",
}

CONFIGURATIONS = {
    "Cos-PPmi": "The conventional model of counts: the cosine of positive PMI weights.",
    "Cos-Pmi": "The cosine of PMI weights, the negative ones included.",
    "Cos": "The conventional model of vectors: the cosine of the vectors as they are.",
    "Cos-Zero0": "The cosine of vectors whose negative values are set to 0.",
    "BestCvbmDcBnc2": "The winner of Dobó (2019) on English counts, without SVD.",
    "BestCvbmDcBnc": "The winner of Dobó (2019) on English counts, with SVD.",
    "BestCvbmDcEsWiki": "The winner of Dobó (2019) on counts from the Spanish Wikipedia.",
    "BestCvbmDcHuWiki": "The winner of Dobó (2019) on counts from the Hungarian Wikipedia.",
    "BestPmMv2": "The later of the two winners of Dobó (2019) on word2vec vectors.",
    "BestPmMv": "The earlier of the two winners of Dobó (2019) on word2vec vectors.",
    "BestSv2": "The winner of Dobó (2019) on Numberbatch vectors.",
    "BestPmMv2OnCvbm": "A winner of Dobó (2019) on word2vec vectors, carried over to counts.",
    "BestCvbmDcBnc2OnPm": "A winner of Dobó (2019) on English counts, carried over to vectors.",
    "Recommended": "The dense model that `dsmopt build` makes, which needs no ratings and no search.",
}
