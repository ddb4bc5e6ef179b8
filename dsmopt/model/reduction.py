"""The DimRed parameter: keeping a word's largest weights, SVD's coordinates, or removing what all vectors share."""

from collections.abc import Collection

import numpy as np

from dsmopt.model.settings import parse
from dsmopt.model.sparse.ordering import keep_largest
from dsmopt.model.sparse.rows import Rows

SVD_BASIS_WORDS = 4000  # by default, SVD is fitted on this many of the most frequent words
MAX_SVD_BASIS_WORDS = 20_000  # their Gram matrix takes 3.2 GB
VECTOR_BASIS_WORDS = 10_000  # by default, Centre and RemoveTop are fitted on this many of a file's first words
_USUAL_RANK = 512

BasisWords = Collection[str] | int | None  # the words, or how many of the most frequent, or the default


def basis_or_default(words: BasisWords, kind: str) -> Collection[str] | int:
    """The words that DimRed is fitted on, or how many of the most frequent."""
    usual = SVD_BASIS_WORDS if kind == "counts" else VECTOR_BASIS_WORDS
    return usual if words is None else words


def is_svd(setting: str) -> bool:
    return setting.startswith("SVD")


def needs_basis(setting: str) -> bool:
    """Whether the reduction is fitted on other words than those being compared."""
    return setting.startswith(("SVD", "Centre", "RemoveTop"))


def cut(rows: Rows, setting: str, word_totals: np.ndarray, word_types: float) -> Rows:
    """TopNFeat and IslamInkpen."""
    if setting == "NoDimRed":
        return rows
    parsed = parse(setting)
    if parsed.kind == "TopNFeat":
        sizes = np.full(len(word_totals), parsed.numbers[0])
    else:
        sizes = np.floor(np.log10(word_totals) ** 2 * np.log2(word_types) / parsed.numbers[0] + 0.5)
        sizes[~(word_totals > 0)] = 0
    kept = keep_largest(rows, sizes)
    return rows if kept is rows else kept.packed()


def fitted_rank(setting: str) -> int:
    """How many factors to find. All usual ranks get the same SVD, alone or in a batch."""
    return -(-used_rank(setting) // _USUAL_RANK) * _USUAL_RANK


def dimensions_of(setting: str) -> int:
    """Return how many dimensions a setting with SVD keeps."""
    return int(parse(setting).numbers[0])


def used_rank(setting: str) -> int:
    """How many leading factors the setting reads, skipped ones included."""
    parsed = parse(setting)
    return int(parsed.numbers[0] + parsed.after("Skip", 0))


def select_coordinates(coordinates: np.ndarray, singular: np.ndarray, setting: str) -> np.ndarray:
    """From U·Σ to the U·Σ^p of the wanted dimensions. Those past the rank are 0."""
    parsed = parse(setting)
    size, skipped = int(parsed.numbers[0]), int(parsed.after("Skip", 0))
    wanted = slice(skipped, skipped + size)
    scales = (singular[wanted] ** (parsed.after("Exp", 1) - 1)).astype(coordinates.dtype)
    out = np.zeros((len(coordinates), size), coordinates.dtype)
    np.multiply(coordinates[:, : len(singular)][:, wanted], scales, out=out[:, : len(scales)])
    return out


def common_directions(basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of some vectors, and their principal directions as columns, the strongest first."""
    mean = basis.mean(axis=0)
    centred = basis - mean
    return mean, np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


def remove_common(vectors: np.ndarray, mean: np.ndarray, directions: np.ndarray, setting: str) -> np.ndarray:
    """Centre, and RemoveTop k, which also removes k directions (Mu and Viswanath 2018). A zero vector stays zero."""
    removed = directions[:, : int(parse(setting).after("RemoveTop", 0))]
    centred = (vectors - mean) * vectors.any(axis=1, keepdims=True)
    return centred - (centred @ removed) @ removed.T


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return matrix / np.where(lengths > 0, lengths, 1)[:, None]
