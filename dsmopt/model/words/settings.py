"""What a transformer's poolings and the named configurations are."""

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
    "Recommended": "As much of the dense model of `dsmopt build` as the counts allow, with no search.",
}
