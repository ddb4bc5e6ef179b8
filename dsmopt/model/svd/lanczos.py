"""Block Lanczos with full reorthogonalisation: an orthonormal basis in which a symmetric matrix is a narrow band."""

import numpy as np
from scipy.linalg import LinAlgError, qr

from dsmopt.model.svd.lanes import FEW_LANES, add_strip_product, add_transposed_product, zero_lanes
from dsmopt.runtime.jit import kernel

WIDTH = FEW_LANES  # vectors added in a step, which share one reading of the matrix; also the band's diagonals
_CHUNK = 256  # columns at a time, whose vectors and sums fit the first cache
_MOST_VECTORS = 4000
_CANCELLED = 1e-3  # what is left of a new vector, below which it is orthogonalised again
_EXHAUSTED = 1e-10


class Lanczos:
    """The first `size` rows of `basis`, and the matrix in that basis."""

    def __init__(self, lower: np.ndarray) -> None:
        """From a matrix whose upper triangle is zero."""
        self._lower, self._diagonal = lower, lower.diagonal()[:, None].copy()
        room = min(len(lower), _MOST_VECTORS) // WIDTH * WIDTH
        self.size, self.basis = 0, np.empty((room, len(lower)))
        self._band = np.zeros((WIDTH + 1, room))
        self._next, self._image = zero_lanes(len(lower), WIDTH), zero_lanes(len(lower), WIDTH)
        self._next[:] = qr(np.random.default_rng(0).standard_normal(self._next.shape), mode="economic")[0]
        self._coupling = np.zeros((WIDTH, WIDTH))  # from the last vectors to the next

    @property
    def band(self) -> np.ndarray:
        """The diagonal and those below it, as LAPACK stores them."""
        return self._band[:, : self.size]

    def residual(self, vector: np.ndarray) -> float:
        """How far an eigenvector of the band, of length 1, is from being one of the matrix."""
        return float(np.linalg.norm(self._coupling @ vector[-WIDTH:]))

    def grow(self, vectors: int) -> None:
        """By about this many."""
        if self.size == len(self.basis):
            raise LinAlgError("The basis is full.")
        for _ in range(self.size, min(self.size + vectors, len(self.basis)), WIDTH):
            self._step()

    def _step(self) -> None:
        begin, end = self.size, self.size + WIDTH
        self.size, self.basis[begin:end] = end, self._next.T
        self._multiply()
        within = self.basis[begin:end] @ self._image
        _remove(self.basis[max(0, begin - WIDTH) : end], self._image)  # all that there is, but for rounding
        self._coupling = self._orthonormalise(end)
        left = abs(self._coupling.diagonal())
        if left.min() <= _EXHAUSTED * abs(within).max():
            raise LinAlgError("The matrix has no further directions.")
        if left.min() < _CANCELLED * left.max():
            self._image[:] = self._next
            self._coupling = self._orthonormalise(end) @ self._coupling
        columns = np.vstack([within, self._coupling])
        self._band[:, begin:end] = [columns.diagonal(-below) for below in range(WIDTH + 1)]

    def _multiply(self) -> None:
        """The matrix times the next vectors: L + Lᵀ, less the diagonal that both have."""
        np.multiply(self._next, -self._diagonal, out=self._image)
        done = _add_triangle_products(self._lower, self._next, self._image)
        if len(rest := self._lower[done:]):
            self._image[done:] += rest @ self._next
            self._image += rest.T @ self._next[done:]

    def _orthonormalise(self, end: int) -> np.ndarray:
        _remove(self.basis[:end], self._image)
        self._next[:], triangle = qr(self._image, mode="economic", check_finite=False)
        return triangle


@kernel
def _add_triangle_products(lower: np.ndarray, vectors: np.ndarray, sums: np.ndarray) -> int:
    """For all whole groups of rows. Gives their number."""
    size = len(lower) // WIDTH * WIDTH
    for begin in range(0, size, _CHUNK):
        for first in range(begin, size, WIDTH):
            strip, end = lower[first:], min(begin + _CHUNK, first + WIDTH)
            add_strip_product(sums[first:], strip, vectors, begin, end)
            add_transposed_product(sums, strip, vectors[first:], begin, end)
    return size


@kernel
def _remove(basis: np.ndarray, vectors: np.ndarray) -> None:
    """Take the basis's directions out of the vectors."""
    size = len(vectors)
    for first in range(0, len(basis), WIDTH):
        amounts = np.zeros((WIDTH, WIDTH))
        add_strip_product(amounts, basis[first:], vectors, 0, size)
        add_transposed_product(vectors, basis[first:], -amounts, 0, size)
