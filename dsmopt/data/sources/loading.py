"""Counts or vectors from a file or a Python object, told apart by content."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

import numpy as np

from dsmopt.data.corpora.formats import corpus_format
from dsmopt.data.counts.file import is_counts_file, load_counts
from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.triples import TripleFormat, read_triples
from dsmopt.data.demo import demo_counts_path
from dsmopt.data.sources import arrays, objects
from dsmopt.data.sources.source import Source
from dsmopt.data.sources.text_sources import UnknownTextError, WideFormat, text_format
from dsmopt.data.tables import files
from dsmopt.data.tables.labels import LabelsLike
from dsmopt.data.vectors.formats import VectorFormat, binary_format
from dsmopt.data.vectors.model_file import ModelFile, is_model_file
from dsmopt.data.vectors.reading import read_vectors
from dsmopt.data.vectors.saved_vectors import saved_vectors
from dsmopt.data.vectors.source import Vectors
from dsmopt.data.words.languages import language_code
from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    import pandas as pd
    import scipy.sparse as sp
    from numpy.typing import ArrayLike

_COUNT_IT = "{path} is a corpus ({corpus}), not counts or vectors. Run `dsmopt build` or `dsmopt count` on it first."
_IN_COLUMNS = "vertical", "conllu", "numbered", "ids"


class CorpusError(DsmoptError):
    """A corpus, given where counts or vectors belong."""


class KeyedVectors(Protocol):
    """What is used of gensim's class."""

    index_to_key: list[str]
    vectors: np.ndarray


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
    """Read counts or word vectors. A file's format is told by its content.

    Parameters
    ----------
    source : str, path, array, sparse matrix, data frame, mapping, Model or gensim's KeyedVectors
        What to read. "demo" names the bundled counts. A source that is already loaded comes back as it is.
    language : str, optional
        An ISO 639 code. It picks the stop list, and the words of a multilingual Numberbatch file.
    words, features : iterable of str or path, optional
        The labels of a bare matrix's rows and columns, as a collection or a file with one on each line.
    kind : {"counts", "vectors"}, optional
        What a dense matrix holds. By default it holds counts if its columns are named by words.

    Returns
    -------
    Counts or Vectors
        The source, ready for `evaluate`, `run` or `load_model`.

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
    elif hasattr(source, "as_source"):  # a model
        source = source.as_source()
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
    """Whether a file is text to count. Only its start is read. `load` refuses just these files as corpora."""
    try:
        _format(path)
    except CorpusError:
        return True
    except DsmoptError:
        pass
    return False


def is_a_source(path: Path) -> bool:
    """Return whether a file starts like counts or vectors."""
    try:
        _format(path)
    except DsmoptError:
        return False
    return True


def is_plainly_a_source(path: Path) -> bool:
    """Whether a file holds counts or vectors that no benchmark resembles. Triples look just like rated pairs."""
    try:
        return not isinstance(_format(path), TripleFormat | WideFormat)
    except DsmoptError:
        return False


def first_words(path: Path, most: int) -> Source:
    """The source, or for a file of vectors a stand-in with only its first words, which are usually the commonest."""
    found = _format(path)
    if not isinstance(found, VectorFormat):
        return load(path)
    with files.open_bytes(path) as stream:
        words = list(islice((word for block in found.blocks(stream) for word in block.words), most))
    return load(path) if not words or words[0].startswith("/c/") else Vectors(np.zeros((len(words), 1)), words)


def _format(path: Path, *, is_source: bool = False) -> VectorFormat | TripleFormat | WideFormat | None:
    """How the file's rows are read; None for a matrix that a library reads whole."""
    if path.suffix.lower() == ".toml":
        raise DsmoptError(f"{path} is a study file. Name its counts or vectors, or score it with `dsmopt compare`.")
    if is_model_file(path):
        return None
    members = files.archive_members(path)
    if members and (is_counts_file(path) or arrays.is_npz(path)):
        return None
    if any(member.endswith(".pkl") for member in members):
        raise DsmoptError(f"{path} is a PyTorch file, a pickle, which dsmopt never reads. Save the matrix as .npy.")
    try:
        if files.is_workbook(path):
            raise DsmoptError(f"{path} is an Excel workbook. Save its counts or vectors as CSV in UTF-8.")
        if arrays.is_matrix(head := files.read_head(path)):
            return None
        found = binary_format(path, head) or text_format(path, head)
    except DsmoptError as error:
        if not (corpus := corpus_format(path)):
            raise
        is_better_said = corpus == "raw" and not isinstance(error, UnknownTextError)
        raise CorpusError(str(error) if is_better_said else _COUNT_IT.format(path=path, corpus=corpus)) from None
    # Numbered tokens with their tags look like triples.
    if not (is_source or getattr(found, "declared_rows", None)) and (corpus := corpus_format(path)) in _IN_COLUMNS:
        raise CorpusError(_COUNT_IT.format(path=path, corpus=corpus) + " If it is not, set the option `kind`.")
    return found


def _load_file(path: Path, language: str | None, words: LabelsLike, features: LabelsLike, kind: str | None) -> Source:
    found = _format(path, is_source=kind is not None)
    if found is None:
        if is_model_file(path):
            return saved_vectors((saved := ModelFile(path)).about, saved, path)
        if is_counts_file(path):
            return load_counts(path)
        return arrays.read_array(path, words=words, features=features, kind=kind, language=language)
    if isinstance(found, TripleFormat):
        return read_triples(found, language)
    if isinstance(found, WideFormat):
        table, titles = objects.read_wide_table(found, language)
    else:
        table, titles = read_vectors(found, language), list(getattr(found, "titles", ()))
    # DISSECT's dense layout is GloVe's, so only its name can say that it holds counts.
    if ".dm" in path.suffixes and (kind == "counts" or (kind is None and (table.matrix[:] >= 0).all())):
        kind, features = "counts", arrays.list_beside(path, arrays.FEATURE_LISTS) if features is None else features
    return objects.from_table(table, titles, features, kind=kind, origin=path)
