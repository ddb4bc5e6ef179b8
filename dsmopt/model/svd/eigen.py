"""The leading eigenvectors of a Gram matrix.

Those of a large matrix are found in stages, since the first 300 take half the time of 512. A stage
comes out the same to the last bit, however many follow it.
"""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
from scipy.linalg import LinAlgError, eigh, eigvals_banded, lapack

from dsmopt.model.svd.lanczos import WIDTH, Lanczos

_STAGES = (128, 304, 512)  # the vectors found by the end of each
_LARGE = 2500  # rows; below this LAPACK is as quick
_CONVERGED = 1e-9  # the residual, relative to the eigenvalue
_EQUAL = 1e-12  # the gap between two eigenvalues, relative to the largest


def rounded_up(needed: int, most: int) -> int:
    """Return how many vectors come with the first `needed`."""
    return next((end for end in _STAGES if needed <= end <= most), most)


def leading_eigenvectors(lower: np.ndarray, needed: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """From `needed` to `most` of the largest eigenvalues, descending, and their vectors as columns.

    The matrix's upper triangle is zero, and it may be overwritten. The results do not depend on `needed`.
    """
    size = len(lower)
    values, vectors = np.zeros(0), np.zeros((size, 0))
    if size >= _LARGE and most <= _STAGES[-1]:
        try:
            for more_values, more_vectors in _stages(Lanczos(lower)):
                values, vectors = np.append(values, more_values), np.hstack([vectors, more_vectors])
                if len(values) >= needed:
                    return values, vectors
        except LinAlgError:  # equal eigenvalues, or too few: LAPACK finds the rest
            pass
    wanted = (max(0, size - most), size - 1 - len(values))
    more_values, more_vectors = eigh(lower.T, lower=False, overwrite_a=True, check_finite=False, subset_by_index=wanted)
    return np.append(values, more_values[::-1]), np.hstack([vectors, more_vectors[:, ::-1]])


def _stages(lanczos: Lanczos) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    begin = converged = 0
    cost = 3.5  # vectors of the basis for each eigenvector; it rises as the eigenvalues crowd together
    for end in _STAGES:
        while True:
            size, before = lanczos.size, converged
            lanczos.grow(int(cost * max(0, end + 1 - converged)) + 3 * WIDTH)
            band = _Band(lanczos)
            converged = band.converged()
            if size and converged > before + 2 * WIDTH:
                cost = min((lanczos.size - size) / (converged - before), 8)
            if converged <= end:
                continue
            if (-np.diff(band.values[: end + 1]) <= _EQUAL * band.values[0]).any():
                raise LinAlgError("Two eigenvalues are equal, so there may be more of them than a step can find.")
            vectors = [band.vector(index) for index in range(begin, end)]
            if all(map(band.has_converged, range(begin, end), vectors)):
                break
        yield band.values[begin:end], (np.array(vectors) @ lanczos.basis[: lanczos.size]).T
        begin = end


class _Band:
    """The eigenvalues of Lanczos's band as it now stands, descending, and their vectors on demand."""

    def __init__(self, lanczos: Lanczos) -> None:
        self._lanczos, band, size = lanczos, lanczos.band, lanczos.size
        self.values = eigvals_banded(band, lower=True, check_finite=False)[::-1]
        self._both_halves = np.zeros((3 * WIDTH + 1, size), order="F")  # with room for LAPACK's row swaps
        for offset in range(WIDTH + 1):
            self._both_halves[2 * WIDTH + offset, : size - offset] = band[offset, : size - offset]
            self._both_halves[2 * WIDTH - offset, offset:] = band[offset, : size - offset]
        self._start = np.random.default_rng(0).standard_normal(size)

    def vector(self, index: int) -> np.ndarray:
        """By inverse iteration."""
        shifted = self._both_halves.copy(order="F")
        shifted[2 * WIDTH] -= self.values[index] * (1 + 1e-14)
        factors, swaps, is_singular = lapack.dgbtrf(shifted, WIDTH, WIDTH, overwrite_ab=True)
        if is_singular:
            raise LinAlgError("A pivot is zero.")
        vector = self._start
        for _ in range(2):
            vector = lapack.dgbtrs(factors, WIDTH, WIDTH, vector, swaps)[0]
            vector /= np.linalg.norm(vector)
        return vector

    def has_converged(self, index: int, vector: np.ndarray) -> bool:
        return bool(self._lanczos.residual(vector) <= _CONVERGED * self.values[index])

    def converged(self) -> int:
        """About how many are eigenvalues of the matrix too. The largest converge first."""
        indices = range(len(self.values))
        return bisect_left(indices, True, key=lambda index: not self.has_converged(index, self.vector(index)))
