"""Basis: a randomized SVD of tens of thousands of words, on which all other dense steps build."""

import numpy as np

from dsmopt.data.words.word_list import commonest_rows
from dsmopt.model.dense.step import Step
from dsmopt.model.parameter import Need, Parameter, Stage
from dsmopt.model.reduction import is_svd

_LEAST_FREQUENCY = 10  # of a basis word: rarer ones add more noise than meaning
_FEWEST_WORDS = 2000  # but a small corpus needs them
_RELIABLE_FREQUENCY, _RELIABILITY = 3000, 0.15

LARGE_BASIS = Need("Basis", "Exact".__ne__, "a number as Basis", ["counts"])


class Basis(Step):
    parameter = Parameter(
        "Basis",
        "words behind the dimensions",
        "How many of the commonest words the dimensions are learnt from: a few thousand exactly, or many more nearly.",
        Stage.FITTING,
        off="Exact",
        forms=["Exact", "b"],
        listed=["Exact"],
        wider={"counts": ["8000", "30000"]},
        in_thesis=False,
        needs=[Need("DimRed", is_svd, "SVD"), Need("Smooth", "NoSmooth".__eq__, "Smooth NoSmooth")],
        clauses={
            "Exact": "learns any dimensions from a few thousand common words",
            "*": "learns the dimensions from up to {0} common words",
        },
    )

    def rows(self, frequencies: np.ndarray) -> np.ndarray:
        """Return the rows that the SVD is fitted on."""
        return reliable_rows(frequencies, int(self.setting))

    def row_weights(self, frequencies: np.ndarray) -> np.ndarray:
        """Return how much each row counts in the fit: a commoner word's is less noisy, and counts a little more."""
        return np.minimum(frequencies / _RELIABLE_FREQUENCY, 1).astype(np.float32) ** _RELIABILITY

    def share_of_cells(self, table_words: int) -> float:
        """Return about how much of a table the basis holds. Its words are the commonest, so their rows are long."""
        return min(1, int(self.setting) / table_words) ** 0.2


def reliable_rows(frequencies: np.ndarray, most: int) -> np.ndarray:
    """Return the rows of at most so many of the commonest words, in order."""
    common = max(_FEWEST_WORDS, int(np.count_nonzero(frequencies >= _LEAST_FREQUENCY)))
    return np.sort(commonest_rows(frequencies, min(most, common)))
