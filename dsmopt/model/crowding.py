"""Crowding and Isolation. A cosine of 0.5 means little among the names of towns, and much between two verbs."""

import numpy as np
from threadpoolctl import threadpool_limits

from dsmopt.model.reduction import unit_rows
from dsmopt.model.settings import parse

_ITSELF = 1 - 1e-5
ISOLATION_WORDS, _ISOLATION_NEIGHBOURS = 5000, 10
_LEAST = 0.01
_ROWS_AT_ONCE = 1000


def crowdedness(vectors: np.ndarray, reference: np.ndarray, neighbours: int) -> np.ndarray:
    """Each vector's mean cosine with its nearest rows of `reference`, itself apart; 0 for a zero vector."""
    own, others = (unit_rows(matrix).astype(np.float32) for matrix in (vectors, reference))
    neighbours = max(1, min(neighbours, len(others) - 1))
    out = np.empty(len(own))
    with threadpool_limits(1):  # the last digits must not depend on the number of cores
        for begin in range(0, len(own), _ROWS_AT_ONCE):
            cosines = own[begin : begin + _ROWS_AT_ONCE] @ others.T
            cosines[cosines > _ITSELF] = 0
            cosines.partition(-neighbours, axis=1)
            out[begin : begin + _ROWS_AT_ONCE] = cosines[:, -neighbours:].mean(axis=1, dtype=np.float64)
    return np.maximum(out, _LEAST) * vectors.any(axis=1)


def discounted(cosines: np.ndarray, first: np.ndarray, second: np.ndarray, setting: str) -> np.ndarray:
    """From the two words' crowdedness: local scaling (Jégou et al., 2007) or CSLS (Conneau et al., 2018)."""
    is_known = (first > 0) & (second > 0)
    if parse(setting).kind == "Scale":
        return np.divide(cosines, np.sqrt(first * second), out=np.zeros_like(cosines), where=is_known)
    return np.where(is_known, 2 * cosines - first - second, 0.0)


def with_isolation(vectors: np.ndarray, reference: np.ndarray, setting: str) -> np.ndarray:
    """The last coordinate gives way to one that is larger for a word with few close neighbours.

    Two words' cosine gains the product of theirs, which acts like a mild CSLS but needs only the plain cosine.
    """
    out = np.array(vectors)
    out[:, -1] = 0
    out = unit_rows(out)
    isolation = 1 - crowdedness(vectors, reference, _ISOLATION_NEIGHBOURS)
    out[:, -1] = float(setting) * isolation * vectors.any(axis=1)
    return out
