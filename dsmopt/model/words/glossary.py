"""The terms that the manual, the terminal and the report use."""

GLOSSARY = {
    "distributional model": "A way to tell how similar two words are from the contexts that they occur in.",
    "context": "What a word occurs with: a word nearby, or one that it is grammatically related to. Also: feature.",
    "counts": "How often each word occurs in each context in a corpus.",
    "vector": "The list of numbers that stands for a word: a weight for each context, or a few hundred dimensions.",
    "parameter": "One of the choices that make up a model, such as how contexts are weighted.",
    "setting": "One of a parameter's options. Settings that differ only in detail form a family.",
    "configuration": "One setting of each parameter: a whole recipe for a model.",
    "study": "Your data, your task and the settings to search, as named in a study file.",
    "trial": "One configuration, scored once.",
    "conventional model": "What most people use: the cosine of PPMI weights (Cos-PPmi), or of the given vectors (Cos).",
    "Recommended": "As much of the model of `dsmopt build` as the counts allow. A wide search has to beat it.",
    "wide study": "A study that also searches settings beyond the thesis's.",
    "mixture": "One model made of several sources, such as your corpus and downloaded vectors.",
    "TF-IDF": "Weighted counts of each text's own words, with no word vectors.",
    "cosine": "A measure of the angle between two vectors: 1 if they point the same way, 0 if they share nothing.",
    "PMI": (
        "Pointwise mutual information: the logarithm of how much more often a word and a context occur together than "
        "chance would have it."
    ),
    "PPMI": "Positive PMI, in which negative values become 0.",
    "SVD": ("Singular value decomposition, which condenses many thousands of contexts into a few hundred dimensions."),
    "MEN": "3000 English word pairs, rated for relatedness (Bruni, Tran and Baroni, 2014).",
    "development set": "Items that the search chooses by. They flatter the winner, which is the best of many.",
    "test set": "Items that are held out of the search, so that the score on them is a fair one.",
    "phase one": "The part of a search that tries out each parameter's settings.",
    "phase two": "The part of a search that picks the best whole configuration, on another development set.",
    "coverage": "The share of a set's items in which the model knows every word.",
    "S": "Spearman's correlation: 1 if the model orders the pairs as people do, 0 if the orders are unrelated.",
    "P": "Pearson's correlation: 1 if the similarities lie on a straight line with people's ratings, 0 if unrelated.",
    "H": "The harmonic mean of P and S, 2PS/(P + S), which is high only if both are. 1 is perfect and 0 is chance.",
    "A": "Accuracy: the share of questions answered rightly, or of texts whose nearest text has their label.",
    "P@5": "The share of a text's five nearest texts that have its label.",
    "AUC": (
        "The chance that two words of one category are more similar than two words of different categories. "
        "1 is perfect and 0.5 is chance."
    ),
    "95% interval": "The range in which the score would plausibly lie on other items of the same kind.",
    "lead": "The winner's score less a rival's, on the same items.",
    "p-value": (
        "How often a lead this large would arise by chance between equally good models. Below 0.05 it is called "
        "significant. Holm's correction raises it to allow for testing several rivals."
    ),
    "TPE": "The tree-structured Parzen estimator, a search that tries more of what has done well so far.",
    "signature": "A line that names everything a score depends on. Scores with equal signatures are equal.",
}
