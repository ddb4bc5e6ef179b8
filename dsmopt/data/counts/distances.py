"""Co-occurrences kept apart by distance, from which the counts of any narrower window follow."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from dsmopt.errors import DsmoptError

Weights = Literal["quadratic", "linear", "uniform"]
BYTE_LIMIT = 255
_CELLS_IN_CACHE = 1 << 16


def distance_weights(size: int, weights: str) -> np.ndarray:
    """What a neighbour adds at each distance from 1 to `size`."""
    if weights not in get_args(Weights):
        raise DsmoptError(f"Distance weights must be one of {', '.join(get_args(Weights))}, not {weights!r}.")
    return np.arange(size, 0, -1) ** {"quadratic": 2, "linear": 1, "uniform": 0}[weights]


@dataclass(frozen=True, eq=False)
class Distances:
    """A sparse word × feature pattern with a number for each cell and distance.

    Nearly all of these numbers are small, so each takes one byte, and what does not fit is listed apart.
    """

    indptr: np.ndarray
    indices: np.ndarray
    capped: np.ndarray  # uint8 [distance - 1, cell]
    excess: np.ndarray  # int64 rows of distance - 1, cell, and the amount above BYTE_LIMIT

    @property
    def max_window(self) -> int:
        return len(self.capped)

    def weighted_sum(self, weights: np.ndarray) -> np.ndarray:
        """For each cell, the sum over the nearest `len(weights)` distances of weight × occurrences."""
        total = np.zeros(self.capped.shape[1], np.int32)
        for start in range(0, len(total), _CELLS_IN_CACHE):
            part = slice(start, start + _CELLS_IN_CACHE)
            for weight, occurrences in zip(weights.astype(np.int32), self.capped, strict=False):
                total[part] += occurrences[part] if weight == 1 else weight * occurrences[part]
        distance, cell, amount = self.excess[self.excess[:, 0] < len(weights)].T
        if (amount.max(initial=0) + BYTE_LIMIT) * weights.sum() > np.iinfo(np.int32).max:
            total = total.astype(np.int64)
        np.add.at(total, cell, (amount * weights[distance]).astype(total.dtype))
        return total
