"""How close a word's neighbours are. A cosine of 0.5 means little among the names of towns, and much between verbs."""

import numpy as np

from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.jit import summing_kernel
from dsmopt.runtime.threads import by_blocks

_ITSELF = 1 - 1e-5
_LEAST = 0.01


def as_reference(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors as `crowdedness` takes them: of length 1, in single precision."""
    return unit_rows(vectors).astype(np.float32, copy=False)


def crowdedness(vectors: np.ndarray, reference: np.ndarray, neighbours: int, leading: int | None = None) -> np.ndarray:
    """Return each vector's mean cosine with its nearest rows of `reference`, itself apart; 0 for a zero vector.

    If the strongest dimensions come first, as after an SVD, so many `leading` ones can find the candidates.
    """
    neighbours = max(1, min(neighbours, len(reference) - 1))
    shortened = np.ascontiguousarray(reference[:, :leading])
    candidates = min(len(reference), 2 * neighbours + 4)

    def of_block(rows: slice) -> np.ndarray:
        own = as_reference(vectors[rows])
        cosines = _cosines_with_candidates(own, reference, own[:, :leading] @ shortened.T, candidates)
        cosines.sort(axis=1)
        return np.maximum(cosines[:, -neighbours:].mean(axis=1, dtype=np.float64), _LEAST) * own.any(axis=1)

    return by_blocks(of_block, np.empty(len(vectors)))


@summing_kernel
def _cosines_with_candidates(own: np.ndarray, reference: np.ndarray, rough: np.ndarray, count: int) -> np.ndarray:
    """Return each row's cosines with the `count` rows of `reference` that have its largest `rough` cosines."""
    out = np.zeros((len(own), count), np.float32)
    best, places = np.empty(count, np.float32), np.empty(count, np.int64)  # in ascending order
    for row in range(len(own)):
        best[:], places[:] = -np.inf, -1
        least = best[0]
        for other, value in enumerate(rough[row]):
            if least < value <= _ITSELF:
                at = 1
                while at < count and best[at] < value:
                    best[at - 1], places[at - 1] = best[at], places[at]
                    at += 1
                best[at - 1], places[at - 1] = value, other
                least = best[0]
        for at in range(count):
            cosine, first, second = np.float32(0), own[row], reference[places[at]]
            for dimension in range(len(first)):
                cosine += first[dimension] * second[dimension]
            out[row, at] = cosine if places[at] >= 0 and cosine <= _ITSELF else 0
    return out
