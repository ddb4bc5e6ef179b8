"""What the metrics and the rules for unknown words are called. Importing this costs nothing."""

from collections.abc import Iterable

# Similarities and scores that agree this far are tied, so that rounding noise cannot order them.
TIE_DIGITS = 12

LETTERS: dict[str, str] = {}  # for the heads of columns
TITLES: dict[str, str] = {}  # for running text
SENTENCES: dict[str, str] = {}  # for those who meet the metric for the first time


def define_metric(name: str, letter: str, title: str, sentence: str) -> str:
    """Make a metric known to the store and the report, and return its name."""
    LETTERS[name], TITLES[name], SENTENCES[name] = letter, title, sentence
    return name


CORRELATIONS = (
    define_metric(
        "pearson", "P", "Pearson's correlation", "How closely the similarities follow the ratings on a straight line."
    ),
    define_metric(
        "spearman", "S", "Spearman's correlation", "How well the similarities put the pairs in the ratings' order."
    ),
    define_metric("h", "H", "H", "The harmonic mean of Pearson's and Spearman's correlation with the ratings."),
)
define_metric(
    "accuracy", "A", "accuracy", "The share of questions answered rightly, or of texts whose nearest has their label."
)
define_metric(
    "precision",
    "P@5",
    "precision",
    "The share of a text's five nearest texts that have its label. Guessing among n equally common labels gives 1/n.",
)
define_metric(
    "auc", "AUC", "AUC", "The chance that a related pair is more similar than an unrelated one. Guessing gives 0.5."
)
FUNCTION = define_metric("function", "Score", "score", "The value of the function that the search maximised.")
MEAN = define_metric("mean", "Mean", "mean score", "The mean over sets of different kinds, each by its own metric.")

TF_IDF = "TF-IDF"  # the rival on texts that needs no word vectors

# What becomes of items with an unknown word.
UNKNOWN_RULES = {"drop": "are dropped", "zero": "stay in, with similarity 0 for that word"}


def name_of_mean(metrics: Iterable[str]) -> str:
    """The metric that all these are, or else MEAN."""
    distinct = set(metrics)
    return distinct.pop() if len(distinct) == 1 else MEAN


def title_of_mean(metrics: Iterable[str]) -> str:
    """For running text, such as "H" or "mean of H and accuracy"."""
    *firsts, last = (TITLES[metric] for metric in dict.fromkeys(metrics))
    return f"mean of {', '.join(firsts)} and {last}" if firsts else last
