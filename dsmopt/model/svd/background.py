"""The class cells of many smoothed rows, in a small part of the room that they would take.

They are smooth functions of a word's and a class's statistics, apart from the bend that a weight limit makes. So within
a strip of classes that bend alike, all rows are sums of a few patterns. Where they are not, it is kept as it is.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from dsmopt.model.sparse.filled import FeatureClasses

_STRIP = 512  # classes
_NEGLIGIBLE = 1e-11  # the length that a strip may lose of a row of length 1
_WORTH_PATTERNS = 0.25  # patterns for each class, at most


class Strip:
    """Some classes' cells in all rows: amounts @ patterns. The patterns are orthonormal; None stands for all."""

    def __init__(self, classes: np.ndarray) -> None:
        self.classes = classes
        self.patterns: np.ndarray | None = np.zeros((0, len(classes)))
        self._amounts: list[np.ndarray] = []  # for each group of rows, of the patterns that were known by then

    def append(self, cells: np.ndarray) -> None:
        """Take further rows."""
        if self.patterns is not None:
            patterns = _extended(self.patterns, cells)
            if patterns is None:
                self._amounts = [amounts @ self.patterns[: amounts.shape[1]] for amounts in self._amounts]
            self.patterns = patterns
        self._amounts.append(cells.copy() if self.patterns is None else cells @ self.patterns.T)

    @property
    def amounts(self) -> np.ndarray:
        """By row and pattern."""
        if len(self._amounts) > 1:
            whole, row = np.zeros((sum(map(len, self._amounts)), self._amounts[-1].shape[1])), 0
            for amounts in self._amounts:
                whole[row : row + len(amounts), : amounts.shape[1]] = amounts
                row += len(amounts)
            self._amounts = [whole]
        return self._amounts[0]


def _extended(patterns: np.ndarray, cells: np.ndarray) -> np.ndarray | None:
    """The patterns, with those that these rows need besides. None if that makes too many."""
    rest = cells - (cells @ patterns.T) @ patterns
    while True:
        squares = np.einsum("ij,ij->i", rest, rest)
        unexplained = squares > _NEGLIGIBLE**2
        if not unexplained.any():
            return patterns
        if len(patterns) >= _WORTH_PATTERNS * cells.shape[1]:
            return None
        new = rest[squares.argmax()]
        new = new - (patterns @ new) @ patterns  # again, as the rest may be little more than rounding
        new /= np.linalg.norm(new)
        patterns, rest = np.vstack([patterns, new]), rest[unexplained]
        rest -= np.outer(rest @ new, new)


class Background:
    """A value for each row and class, times the root of the class's size, so that lengths are those of the rows."""

    def __init__(self, classes: FeatureClasses, sample: Iterable[np.ndarray]) -> None:
        """`sample` has some typical rows, by class. They show which classes a limit cuts off in the same rows."""
        self.classes, self.roots = classes, np.sqrt(classes.sizes)
        times_cut = np.zeros(len(classes), np.int32)
        for values in sample:
            times_cut += (values == 0) | (values == values.min(initial=np.inf))
        order = np.argsort(times_cut, kind="stable")
        self._strips = [Strip(np.sort(order[begin : begin + _STRIP])) for begin in range(0, len(order), _STRIP)]

    def append(self, values: np.ndarray) -> None:
        """Take further rows, by row and class."""
        for strip in self._strips:
            strip.append(values.take(strip.classes, axis=1) * self.roots[strip.classes])

    def __iter__(self) -> Iterator[Strip]:
        """The strips that are not all zero."""
        return (strip for strip in self._strips if strip.patterns is None or len(strip.patterns))

    def by_class(self, by_row: np.ndarray) -> np.ndarray:
        """The transposed values times a matrix."""
        out = np.zeros((len(self.roots), by_row.shape[1]))
        for strip in self:
            sums = strip.amounts.T @ by_row
            out[strip.classes] = sums if strip.patterns is None else strip.patterns.T @ sums
        out /= self.roots[:, None]
        return out

    def add_by_row(self, by_class: np.ndarray, out: np.ndarray) -> None:
        """Add the values times a matrix to `out`."""
        for strip in self:
            sums = by_class[strip.classes] / self.roots[strip.classes, None]
            out += strip.amounts @ (sums if strip.patterns is None else strip.patterns @ sums)
