"""Symmetric counts that were stored as one triangle, as quanteda, text2vec and widyr can store them."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from dsmopt.data.counts.source import Counts
from dsmopt.errors import warn

_FEWEST_WORDS = 4  # fewer can form a triangle by chance
_WORDS_FOR_A_GLANCE = 200


def mirrored_if_triangular(counts: Counts, origin: object, *, has_features: bool = True) -> Counts:
    """Counts of words with words in which no two count for each other both ways, completed; any others as they are."""
    words, matrix = list(counts.words), counts.matrix
    features = list(counts.features) if has_features or matrix.shape[0] != matrix.shape[1] else words
    row_of = {word: row for row, word in enumerate(words)}
    columns = [column for column, feature in enumerate(features) if feature in row_of]
    rows = [row_of[features[column]] for column in columns]
    are_same = has_features and len(rows) == len(words) == len(features) > 2
    if not are_same and len(rows) < max(_FEWEST_WORDS, max(matrix.shape) / 3):
        return counts
    glance = slice(_WORDS_FOR_A_GLANCE)
    if _has_cycle(matrix, rows[glance], columns[glance]) or _has_cycle(matrix, rows, columns):
        return counts

    for feature in features:
        row_of.setdefault(feature, len(row_of))
    cells = matrix.tocoo()
    as_rows = np.array([row_of[feature] for feature in features])[cells.col]
    if (cells.row == as_rows).all():
        return counts
    half = sp.csr_array((cells.data.astype(float), (cells.row, as_rows)), shape=(len(row_of), len(row_of)))
    warn(f"{origin} holds only one triangle of a symmetric matrix, so each count was mirrored to the other word.")
    whole = half + half.T - sp.diags_array(half.diagonal())
    return Counts(whole, list(row_of), list(row_of), language=counts.language)


def _has_cycle(matrix: sp.csr_array, rows: Sequence[int], columns: Sequence[int]) -> bool:
    """Without one, some order of the words puts every count on one side of the diagonal."""
    return bool(connected_components(matrix[rows][:, columns], connection="strong", return_labels=False) < len(rows))
