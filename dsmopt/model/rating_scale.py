"""The map from a model's similarities to the ratings' scale. `scoring/scale.py` fits it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Scale:
    """A strictly increasing map: straight between its knots, and nearing `lowest` and `highest` beyond them."""

    similarities: tuple[float, ...]
    ratings: tuple[float, ...]
    lowest: float
    highest: float

    def __call__(self, similarities: ArrayLike) -> np.ndarray:
        given, x, y = np.asarray(similarities, dtype=np.float64), self.similarities, self.ratings
        below = _nearing(x[0] - given, (y[1] - y[0]) / (x[1] - x[0]), y[0] - self.lowest)
        above = _nearing(given - x[-1], (y[-1] - y[-2]) / (x[-1] - x[-2]), self.highest - y[-1])
        return np.interp(given, x, y) - below + above


def _nearing(distance: np.ndarray, slope: float, room: float) -> np.ndarray:
    """A rise that starts with this slope and never quite fills the room."""
    straight = slope * np.maximum(distance, 0)
    return room * straight / (room + straight)
