"""NumPy, SciPy and Matrix Market files with their word lists."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.file import is_counts_file
from dsmopt.data.sources.objects import from_matrix
from dsmopt.data.sources.source import Source
from dsmopt.data.tables.files import archive_members, open_bytes, open_text, read_head, reporting_damage
from dsmopt.data.tables.labels import LabelsLike, read_labels
from dsmopt.data.tables.signatures import key_of
from dsmopt.errors import DsmoptError

# What a list is called: beside `m.npz` as `m.rows` or `m.words.txt`, in its folder as `words.txt`, or inside it.
WORD_LISTS = ("rows", "words", "vocab", "vocabulary")
FEATURE_LISTS = ("cols", "features", "contexts", "columns")
_MARKET_COMMENT = re.compile(r"(?<=\n)%.*")
_MATRIX_SUFFIX = re.compile(r"\.(np[yz]|mtx|mm|dm)(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)


def read_array(path: Path, *, words: LabelsLike, features: LabelsLike, **options: Any) -> Source:
    """A `.npy` file, which stays on disk unless it is compressed, a dense or sparse `.npz` file, or Matrix Market."""
    inside: dict[str, np.ndarray] = {}
    is_market = not is_npz(path) and key_of(read_head(path)) == "market"
    if is_market:
        matrix = _read_matrix_market(path)
    else:
        with _refusing_pickles(path):
            matrix, inside = _read_npz(path) if is_npz(path) else (_read_npy(path), {})
    words = _labels(words, path, WORD_LISTS, inside)
    features = _labels(features, path, FEATURE_LISTS, inside)
    if words is None and path.with_name(f"{path.name}.words.list").is_file():
        raise DsmoptError(
            f"{path} was exported for SciPy. Export a .dsmopt file to use in dsmopt, or load this one with the options "
            f'words = "{path.name}.words.list" and kind = "vectors".'
        )
    if words is None:
        raise DsmoptError(
            f"{path} is a {'Matrix Market' if is_market else 'NumPy'} matrix without its words. "
            "Name their file with the option `words`, or list them, one a line in row order, in "
            f"{_stem(path)}.rows beside it (and, for counts, the features in {_stem(path)}.cols)."
        )
    if is_market and matrix.shape[0] != len(words) == matrix.shape[1]:  # gensim and R's tm put documents in rows
        matrix = matrix.T
    try:
        return from_matrix(matrix, words, features, origin=path, **options)
    except DsmoptError as error:
        raise DsmoptError(f"{path}: {error}") from None


def is_npz(path: Path) -> bool:
    members = archive_members(path)
    return bool(members) and all(member.endswith(".npy") for member in members)


def is_matrix(head: bytes) -> bool:
    return key_of(head) in ("npy", "market")


def _read_matrix_market(path: Path) -> Any:
    from scipy.io import mmread

    with open_text(path) as stream:
        text = _MARKET_COMMENT.sub("%", stream.read())
    if "," in text:  # SciPy would stop reading the number at its comma
        raise DsmoptError(f"{path} has commas in its numbers. Matrix Market needs decimal points.")
    try:
        return mmread(BytesIO(text.strip().encode() + b"\n"))
    except (ValueError, OverflowError) as error:
        raise DsmoptError(f"{path} is a damaged Matrix Market file: {error}") from None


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
        if key_of(file.read(8)) == "npy":
            return np.load(path, mmap_mode="r", allow_pickle=False)
    with open_bytes(path) as stream:
        return np.load(BytesIO(stream.read()), allow_pickle=False)


def _read_npz(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        lists = {name: archive[name] for name in (*WORD_LISTS, *FEATURE_LISTS) if name in archive}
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


def takes_lists(path: Path) -> bool:
    """Whether a file holds a matrix whose words or features may stand in other files."""
    try:
        if members := archive_members(path):
            return not is_counts_file(path) and all(map(_MATRIX_SUFFIX.search, members))
        with open_bytes(path) as stream:
            return ".dm" in path.suffixes or is_matrix(stream.read(32))
    except (OSError, DsmoptError):  # loading it will say what is wrong
        return False


def list_beside(path: Path, names: tuple[str, ...]) -> Path | None:
    """The file with a matrix's words or features, told by its name."""
    endings = ("", ".txt", ".vocab", ".txt.gz", ".gz")
    prefixes = [f"{_stem(path)}{joint}" for joint in "._-"] + [f"{path.name}."]
    files = [f"{prefix}{name}{ending}" for prefix in prefixes for name in names for ending in endings]
    # Lists that do not carry the matrix's name could belong to any matrix in the folder.
    if sum(bool(_MATRIX_SUFFIX.search(other.name)) for other in path.parent.iterdir()) <= 1:
        files += [f"{name}.txt" for name in names]
    return next((path.with_name(file) for file in files if path.with_name(file).is_file()), None)


def _stem(path: Path) -> str:
    suffix = _MATRIX_SUFFIX.search(path.name)
    return path.name[: suffix.start()] if suffix else path.stem


def _labels(given: LabelsLike, path: Path, names: tuple[str, ...], inside: dict[str, np.ndarray]) -> list[str] | None:
    if given is None:
        given = next((inside[name] for name in names if name in inside), list_beside(path, names))
    return read_labels(given)
