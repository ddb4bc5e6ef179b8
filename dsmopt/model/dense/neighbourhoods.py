"""How close a word's neighbours are. A cosine of 0.5 means little among the names of towns, and much between verbs."""

import numpy as np
from threadpoolctl import threadpool_limits

from dsmopt.model.reduction import unit_rows

_ITSELF = 1 - 1e-5
_LEAST = 0.01
_ROWS_AT_ONCE = 1000


def as_reference(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors as `crowdedness` takes them: of length 1, in single precision."""
    return unit_rows(vectors).astype(np.float32, copy=False)


def crowdedness(vectors: np.ndarray, reference: np.ndarray, neighbours: int) -> np.ndarray:
    """Return each vector's mean cosine with its nearest rows of `reference`, itself apart; 0 for a zero vector."""
    own = as_reference(vectors)
    neighbours = max(1, min(neighbours, len(reference) - 1))
    out = np.empty(len(own))
    with threadpool_limits(1):  # the last digits must not depend on the number of cores
        for begin in range(0, len(own), _ROWS_AT_ONCE):
            cosines = own[begin : begin + _ROWS_AT_ONCE] @ reference.T
            cosines[cosines > _ITSELF] = 0
            cosines.partition(-neighbours, axis=1)
            out[begin : begin + _ROWS_AT_ONCE] = cosines[:, -neighbours:].mean(axis=1, dtype=np.float64)
    return np.maximum(out, _LEAST) * vectors.any(axis=1)
