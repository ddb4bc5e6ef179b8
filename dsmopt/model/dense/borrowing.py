"""A word borrows from others only as far as their vectors agree with its own, allowing for the noise in rare ones."""

import numpy as np

from dsmopt.runtime.intrinsics import prefetch
from dsmopt.runtime.jit import polynomial_kernel, summing_kernel

_HALF_RELIABLE = 50  # occurrences
_MARGIN = 0.2  # so far below the expected cosine, nothing is borrowed


def reliability(frequencies: np.ndarray) -> np.ndarray:
    """Return the cosine to expect between the vector from so many occurrences and the one from endless text."""
    return np.sqrt(frequencies / (frequencies + _HALF_RELIABLE)).astype(np.float32)


def agreement(cosines: np.ndarray, expected: np.ndarray | float) -> np.ndarray:
    """Return 1 for a cosine that is as high as expected, falling to 0 for one that is clearly lower."""
    return np.clip(1 - (expected - cosines) / _MARGIN, 0, 1).astype(np.float32)


@summing_kernel
def row_products(vectors: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the inner product of each pair of rows."""
    out = np.empty(len(first), np.float32)
    for pair in range(len(first)):
        one, other, total = vectors[first[pair]], vectors[second[pair]], np.float32(0)
        for at in range(len(one)):
            total += one[at] * other[at]
        out[pair] = total
    return out


@polynomial_kernel
def weighted_sums(vectors: np.ndarray, starts: np.ndarray, lenders: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return for each borrower the sum of its lenders' vectors, each times its share. They begin at its `starts`."""
    out = np.zeros((len(starts) - 1, vectors.shape[1]), np.float32)
    for row in range(len(out)):
        total = out[row]
        for at in range(starts[row], starts[row + 1]):
            for ahead in range(0, len(total), 16):  # the vectors lie far apart in memory
                prefetch(vectors, np.int64(lenders[min(at + 2, starts[-1] - 1)]) * len(total) + ahead)
            vector, share = vectors[lenders[at]], np.float32(shares[at])
            for dimension in range(len(total)):
                total[dimension] += share * vector[dimension]
    return out
