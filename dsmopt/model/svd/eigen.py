"""The leading eigenvectors of a Gram matrix.

Making a matrix tridiagonal reads it once for each row, so memory sets the pace. A large one is therefore reduced in
single precision, and Newton's method then mends the vectors against the matrix itself (Dongarra, Moler and
Wilkinson 1983).
"""

import numpy as np
from scipy.linalg import LinAlgError, blas, eigh

from dsmopt.model.svd.tridiagonal import Tridiagonal

_LARGE = 1000  # rows; below this LAPACK takes a tenth of a second
_SPARE = 8  # further vectors, which take the errors that a close neighbour causes in the last one
_CONVERGED = 1e-4  # a Newton step of this length leaves an error of about its square
_MOST_STEPS = 3


def leading_eigenvectors(lower: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, descending, and their vectors as columns. Overwrites the lower triangle given."""
    size = len(lower)
    if size >= max(_LARGE, 2 * count):
        try:
            with np.errstate(all="ignore"):
                values, vectors = _mended(lower, count + _SPARE)
            return values[:count], vectors[:, :count]
        except LinAlgError:  # equal or vanishing eigenvalues, which single precision cannot tell apart
            pass
    wanted = (max(0, size - count), size - 1)
    values, vectors = eigh(lower.T, lower=False, overwrite_a=True, check_finite=False, subset_by_index=wanted)
    return values[::-1], vectors[:, ::-1]


def _mended(lower: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    reduced = Tridiagonal(lower)
    values, inner = reduced.leading_eigenvectors(count)
    if not np.isfinite(inner).all():
        raise LinAlgError("A pivot was zero.")
    vectors = reduced.outwards(inner).astype(np.float64)
    for _ in range(_MOST_STEPS):
        # The best vectors within the span (Rayleigh–Ritz), and what the matrix sends out of it.
        images = blas.dsymm(1.0, lower.T, vectors.T, side=1).T
        projected = vectors.T @ images
        exact, rotation = eigh(projected, vectors.T @ vectors, check_finite=False)
        exact, rotation = exact[::-1], np.ascontiguousarray(rotation[:, ::-1])
        images -= vectors @ (rotation @ (rotation.T @ projected))
        # The shift is moved off the eigenvalue, so that rounding along its own vector is not blown up.
        step = reduced.solve(values * (1 + 1e-7), reduced.inwards(images))
        step -= inner @ (inner.T @ step)
        vectors -= reduced.outwards(step)
        length = np.linalg.norm(step[:, :-_SPARE], axis=0).max()
        if length < _CONVERGED:
            return exact, vectors @ rotation
        if not length < 0.05:
            break
    raise LinAlgError("Newton's method did not converge.")
