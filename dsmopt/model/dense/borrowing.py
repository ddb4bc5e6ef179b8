"""A word borrows from others only as far as their vectors agree with its own, allowing for the noise in rare ones."""

import numpy as np

from dsmopt.runtime.jit import summing_kernel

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
