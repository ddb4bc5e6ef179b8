"""A symmetric matrix as Q·T·Qᵀ in single precision, by Householder's method.

This is LAPACK's ssytrd with a quicker product of matrix and vector, which is where that spends its time.
"""

import numpy as np
from scipy.linalg import blas, lapack

from dsmopt.runtime.jit import compiled, kernel

_ROUND = 64  # rows are padded with zeros to a multiple of this, so that vector loops leave no rest
_DELAYED = 48  # reflections between two updates of the matrix
_JOINED = 192  # reflections that are stored, and later applied, as one
_TINY = 1e-15  # products of smaller numbers become subnormal, which is very slow on some processors


class Tridiagonal:
    """T's `diagonal` and the entries `beside` it, with the reflections that make up Q."""

    def __init__(self, lower: np.ndarray) -> None:
        """From a matrix whose upper triangle is zero."""
        size = len(lower)
        self.diagonal, self.beside = np.zeros(size), np.zeros(size)  # beside[i] joins i - 1 and i
        self._reflections: list[tuple[np.ndarray, np.ndarray]] = []
        for end in range(size, 0, -_JOINED):
            lower = _padded(lower[:end, :end])
            rows = np.arange(end - 1, max(end - _JOINED, 0) - 1, -1)
            normals = [self._reduce(lower, rows[at : at + _DELAYED]) for at in range(0, len(rows), _DELAYED)]
            self._reflections.append(_joined(np.vstack(normals)[:, :end]))

    def _reduce(self, lower: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Clear these rows by reflections I - v·vᵀ, each of which takes v·wᵀ + w·vᵀ from the matrix. Gives the v."""
        vs, ws = np.zeros((2, len(rows), len(lower)), np.float32)
        for done, row in enumerate(rows.tolist()):
            v, earlier_v, earlier_w = vs[done], vs[:done], ws[:done]
            entries = lower[row] - earlier_v[:, row] @ earlier_w - earlier_w[:, row] @ earlier_v
            self.diagonal[row] = entries[row]
            self.beside[row] = _reflection(entries[:row], v)
            w = _product(lower, row, v) - (earlier_v @ v) @ earlier_w - (earlier_w @ v) @ earlier_v
            ws[done, :row] = (w - (w @ v / 2) * v)[:row]
        blas.ssyr2k(-1.0, vs.T, ws.T, beta=1.0, c=lower.T, overwrite_c=True)
        return vs

    def outwards(self, columns: np.ndarray) -> np.ndarray:
        """Q times the columns."""
        return _reflected(columns, self._reflections[::-1])

    def inwards(self, columns: np.ndarray) -> np.ndarray:
        """Qᵀ times the columns."""
        return _reflected(columns, [(normals, mixing.T) for normals, mixing in self._reflections])

    def solve(self, shifts: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(T - shift)⁻¹ times each column, with its own shift."""
        return _solve(self.diagonal, self.beside, shifts, columns)

    def leading_eigenvectors(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """T's largest eigenvalues, by bisection, and their vectors, by inverse iteration."""
        bound = abs(self.diagonal).max() + 2 * abs(self.beside).max()
        values = _bisect(self.diagonal, self.beside, count, bound)
        vectors = np.random.default_rng(0).random((len(self.diagonal), count), np.float32) - np.float32(0.5)
        for _ in range(2):
            vectors = self.solve(values + 1e-14 * bound, vectors)
            vectors /= np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
        vectors[abs(vectors) < _TINY] = 0
        return values, vectors


def _padded(lower: np.ndarray) -> np.ndarray:
    size = len(lower)
    padded = np.zeros((size + -size % _ROUND,) * 2, np.float32)
    padded[:size, :size] = lower
    return padded


def _joined(normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """V and M, such that the reflections' product is I - Vᵀ·M·V."""
    return normals, lapack.strtri(np.triu(normals @ normals.T, 1) + np.eye(len(normals), dtype=np.float32))[0]


def _reflected(columns: np.ndarray, reflections: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    columns = np.array(columns, np.float32, order="C")
    for normals, mixing in reflections:
        touched = columns[: normals.shape[1]]
        blas.sgemm(-1.0, (mixing @ (normals @ touched)).T, normals.T, 1.0, touched.T, trans_b=True, overwrite_c=True)
    return columns


@compiled(error_model="numpy", fastmath={"reassoc", "nsz"})
def _reflection(entries: np.ndarray, normal: np.ndarray) -> float:
    """Set the `normal`, of length √2, that reflects the entries onto their last place. Gives the value there."""
    squares = 0.0
    for entry in entries:
        squares += np.float64(entry) ** 2
    if squares == 0:
        return 0.0
    last = entries[-1]
    length = np.copysign(np.sqrt(squares), last)
    scale = 1 / np.sqrt(squares + length * last)
    for i in range(len(entries)):
        normal[i] = entries[i] * scale
    normal[len(entries) - 1] = (last + length) * scale
    return -length


@compiled(error_model="numpy", fastmath={"reassoc", "nsz", "contract"})
def _product(lower: np.ndarray, size: int, x: np.ndarray) -> np.ndarray:
    """The first `size` rows and columns of the symmetric matrix times x, which is zero beyond them."""
    out = np.zeros_like(x)
    fours = (size + 3) // 4
    for four in range(fours):
        # Every other call runs backwards, and so begins with the rows that are still in the cache.
        i = 4 * (four if size % 2 else fours - 1 - four)
        a, b, c, d = lower[i], lower[i + 1], lower[i + 2], lower[i + 3]
        xa, xb, xc, xd = x[i], x[i + 1], x[i + 2], x[i + 3]
        ya = yb = yc = yd = np.float32(0)
        for k in range(np.uint64((i // _ROUND + 1) * _ROUND)):
            ya += a[k] * x[k]
            yb += b[k] * x[k]
            yc += c[k] * x[k]
            yd += d[k] * x[k]
            out[k] += a[k] * xa + b[k] * xb + c[k] * xc + d[k] * xd
        out[i] += ya - a[i] * xa  # the loop took the diagonal twice
        out[i + 1] += yb - b[i + 1] * xb
        out[i + 2] += yc - c[i + 2] * xc
        out[i + 3] += yd - d[i + 3] * xd
    return out


@kernel
def _bisect(diagonal: np.ndarray, beside: np.ndarray, count: int, bound: float) -> np.ndarray:
    """T - x has as many positive pivots as T has eigenvalues above x. All are sought side by side."""
    guesses, step = np.zeros(count), bound
    for _ in range(52):
        pivots, above = np.ones(count), np.zeros(count)
        for i in range(len(diagonal)):
            entry, square = diagonal[i], beside[i] ** 2 + 1e-300
            for k in range(count):
                pivots[k] = entry - guesses[k] - square / pivots[k]
                above[k] += pivots[k] >= 0
        step /= 2
        for k in range(count):
            guesses[k] += step if above[k] > k else -step
    return guesses


@kernel
def _solve(diagonal: np.ndarray, beside: np.ndarray, shifts: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Gaussian elimination for all columns side by side. Double precision has digits enough to do without swaps."""
    size, count = columns.shape
    inverses, sums = np.zeros((size + 1, count)), np.zeros((size + 1, count))  # of row i at i + 1
    for i in range(size):
        entry, coupling = diagonal[i], beside[i]
        for k in range(count):
            factor = coupling * inverses[i, k]
            inverses[i + 1, k] = 1 / (entry - shifts[k] - coupling * factor)
            sums[i + 1, k] = columns[i, k] - factor * sums[i, k]
    solved, later = np.empty_like(columns), np.zeros(count)
    for i in range(size - 1, -1, -1):
        coupling = beside[i + 1] if i + 1 < size else 0.0
        for k in range(count):
            later[k] = (sums[i + 1, k] - coupling * later[k]) * inverses[i + 1, k]
            solved[i, k] = later[k]
    return solved
