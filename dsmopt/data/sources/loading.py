"""Counts or vectors from a file or a Python object, told apart by content."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from dsmopt.data.counts.file import is_counts_file, load_counts
from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.triples import TripleLayout, read_triples
from dsmopt.data.demo import demo_counts_path
from dsmopt.data.sources import arrays, objects
from dsmopt.data.sources.source import Source
from dsmopt.data.sources.text_sources import FrameLayout, text_layout
from dsmopt.data.tables import files
from dsmopt.data.tables.labels import LabelsLike
from dsmopt.data.vectors.formats import Layout, binary_layout
from dsmopt.data.vectors.reading import read_vectors
from dsmopt.data.words.languages import guess_language, language_code
from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import scipy.sparse as sp
    from numpy.typing import ArrayLike


class KeyedVectors(Protocol):
    """What is used of gensim's class."""

    index_to_key: list[str]
    vectors: "np.ndarray"


class TrainedModel(Protocol):
    """gensim's Word2Vec or FastText."""

    wv: KeyedVectors


SourceLike: TypeAlias = (
    "Source | str | os.PathLike[str] | np.ndarray | sp.sparray | sp.spmatrix | pd.DataFrame "
    "| Sequence[Sequence[float]] | Mapping[str, ArrayLike] | KeyedVectors | TrainedModel"
)


def load(
    source: SourceLike,
    *,
    language: str | None = None,
    words: LabelsLike = None,
    features: LabelsLike = None,
    kind: str | None = None,
) -> Source:
    """Counts or vectors from a file, an array, a sparse matrix, a data frame, a mapping or gensim's KeyedVectors.

    `words` and `features` label a bare matrix, each as a collection or a file. `kind` says whether a dense matrix
    holds "counts" or "vectors". `language` picks the stop list, and the words of a multilingual Numberbatch file.
    "demo" names the bundled counts.

    >>> load({"cat": [1, 0], "dog": [4, 3]}).kind
    'vectors'
    """
    if kind not in (None, "counts", "vectors"):
        raise DsmoptError(f"kind must be 'counts' or 'vectors'; got {kind!r}.")
    language = language and language_code(language)
    if isinstance(source, str) and source == "demo":
        source = demo_counts_path()
    if isinstance(source, str | os.PathLike):
        source = _load_file(files.existing_file(Path(source)), language, words, features, kind)
    elif not isinstance(source, Source):
        source = objects.from_object(source, words, features, kind=kind, language=language)
    if kind not in (None, source.kind):
        raise DsmoptError(f"This source holds {source.kind}, not {kind}.")
    return source.in_language(language) if language and isinstance(source, Counts) else source


def source_files(path: Path, *, words: LabelsLike = None, features: LabelsLike = None) -> list[Path]:
    """The files that `load` reads for this path: itself, then its lists. Only its start is read."""
    found = [path]
    for given, names in ((words, arrays.WORD_LISTS), (features, arrays.FEATURE_LISTS)):
        if isinstance(given, str | os.PathLike):
            found.append(Path(given).expanduser())
        elif given is None and arrays.takes_lists(path) and (beside := arrays.list_beside(path, names)):
            found.append(beside)
    return found


def is_corpus(path: Path) -> bool:
    """Whether a file is text to count, rather than a source. Only its start is read."""
    try:
        _layout_unless_numpy(path)
    except files.CorpusError:
        return True
    return False


def language_of(path: Path) -> str:
    """A source's language, told from its commonest words if it names none. Vector files are read only at the start."""
    if isinstance(layout := _layout_unless_numpy(path), Layout):
        with files.open_bytes(path) as stream:
            return guess_language(islice((word for block in layout.blocks(stream) for word in block.words), 1000))
    source = load(path)
    return source.told_language() if isinstance(source, Counts) else guess_language(source.ranked_words(1000))


def _is_archive(path: Path) -> bool:
    members = files.archive_members(path)
    return bool(members) and (is_counts_file(path) or all(member.endswith(".npy") for member in members))


def _layout_unless_numpy(path: Path) -> Layout | TripleLayout | FrameLayout | None:
    if _is_archive(path) or (head := files.read_head(path)).startswith(arrays.NPY_SIGNATURE):
        return None
    return binary_layout(path, head) or text_layout(path, head, is_whole=len(head) < files.HEAD_BYTES)


def _load_file(path: Path, language: str | None, words: LabelsLike, features: LabelsLike, kind: str | None) -> Source:
    if path.suffix.lower() == ".toml":
        raise DsmoptError(f"{path} is a study file. Name its counts or vectors, or score it with `dsmopt compare`.")
    members = files.archive_members(path)
    if members and is_counts_file(path):
        return load_counts(path)
    if "xl/workbook.xml" in members:
        raise DsmoptError(f"{path} is an Excel workbook. Save its counts or vectors as CSV in UTF-8.")
    if any(member.endswith(".pkl") for member in members):
        raise DsmoptError(f"{path} is a PyTorch file, a pickle, which dsmopt never reads. Save the matrix as .npy.")
    if (layout := _layout_unless_numpy(path)) is None:
        return arrays.read_array(
            path, is_archive=_is_archive(path), words=words, features=features, kind=kind, language=language
        )
    if isinstance(layout, TripleLayout):
        return read_triples(layout, language)
    if isinstance(layout, FrameLayout):
        return objects.read_frame(path, layout, language)
    vectors = read_vectors(layout, language)
    # DISSECT's dense layout is GloVe's, so only its name can say that it holds counts.
    if kind == "counts" or features is not None or (kind is None and ".dm" in path.suffixes):
        matrix = vectors.matrix[:]
        if kind or features is not None or (matrix >= 0).all():
            if features is None and arrays.takes_lists(path):
                features = arrays.list_beside(path, arrays.FEATURE_LISTS)
            return objects.from_matrix(matrix, vectors.vocabulary.words, features, kind="counts", language=language)
    return vectors
