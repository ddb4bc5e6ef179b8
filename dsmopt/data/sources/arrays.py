"""NumPy and SciPy files with their word lists."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt.data.sources.objects import from_matrix
from dsmopt.data.sources.source import Source
from dsmopt.data.tables.files import open_bytes, reporting_damage
from dsmopt.data.tables.labels import Labels, read_labels
from dsmopt.errors import DsmoptError

NPY_SIGNATURE = b"\x93NUMPY"
# What a list is called: beside `m.npz` as `m.rows` or `m.words.txt`, in its folder as `words.txt`, or inside it.
_WORD_LISTS = ("rows", "words", "vocab", "vocabulary")
_FEATURE_LISTS = ("cols", "features", "contexts", "columns")


def read_array(path: Path, *, is_archive: bool, words: Labels, features: Labels, **options: Any) -> Source:
    """A `.npy` file, which stays on disk unless it is compressed, or a dense or sparse `.npz` file."""
    with _refusing_pickles(path):
        matrix, inside = _read_npz(path) if is_archive else (_read_npy(path), {})
    words = _labels(words, path, _WORD_LISTS, inside)
    features = _labels(features, path, _FEATURE_LISTS, inside)
    if words is None:
        raise DsmoptError(
            f"{path} is a NumPy matrix without its words. List them, one a line in row order, in "
            f"{_stem(path)}.rows beside it (and, for counts, the features in {_stem(path)}.cols)."
        )
    try:
        return from_matrix(matrix, words, features, **options)
    except DsmoptError as error:
        raise DsmoptError(f"{path}: {error}") from None


@contextmanager
def _refusing_pickles(path: Path) -> Iterator[None]:
    try:
        with reporting_damage(path):
            yield
    except DsmoptError:
        raise
    except (ValueError, KeyError, SyntaxError, TokenError) as error:
        if "pickle" in str(error) or "Python objects" in str(error):
            raise DsmoptError(
                f"{path} holds pickled Python objects, which dsmopt never reads because that can run code. "
                "Save numbers as a plain array, and words with dtype=str or in a text file."
            ) from None
        raise DsmoptError(f"{path} is a damaged NumPy file: {error}") from None


def _read_npy(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        if file.read(len(NPY_SIGNATURE)) == NPY_SIGNATURE:
            return np.load(path, mmap_mode="r", allow_pickle=False)
    with open_bytes(path) as stream:
        return np.load(BytesIO(stream.read()), allow_pickle=False)


def _read_npz(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        lists = {name: archive[name] for name in (*_WORD_LISTS, *_FEATURE_LISTS) if name in archive}
        if "format" in archive:
            matrix = sp.load_npz(path)
        elif "indptr" in archive:  # as hyperwords saves it
            matrix = sp.csr_array((archive["data"], archive["indices"], archive["indptr"]), tuple(archive["shape"]))
        else:
            matrices = [array for array in archive.values() if array.ndim == 2]
            if len(matrices) != 1:
                raise DsmoptError(f"{path} is a NumPy archive with {len(matrices)} matrices. It must hold just one.")
            return matrices[0], lists
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix, lists


def _stem(path: Path) -> str:
    return path.name[: at if (at := path.name.lower().rfind(".np")) > 0 else len(path.stem)]


def _labels(given: Labels, path: Path, names: tuple[str, ...], inside: dict[str, np.ndarray]) -> list[str] | None:
    if given is not None:
        return read_labels(given)
    for name in names:
        if name in inside:
            return read_labels(inside[name])
    endings = ("", ".txt", ".vocab", ".txt.gz", ".gz")
    prefixes = [f"{_stem(path)}{joint}" for joint in "._-"] + [f"{path.name}."]
    files = [f"{prefix}{name}{ending}" for prefix in prefixes for name in names for ending in endings]
    # Lists that do not carry the matrix's name could belong to any matrix in the folder.
    if len(list(path.parent.glob("*.np[yz]"))) <= 1:
        files += [f"{name}.txt" for name in names]
    return next((read_labels(path.with_name(file)) for file in files if path.with_name(file).is_file()), None)
