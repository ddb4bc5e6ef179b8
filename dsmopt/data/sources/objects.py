"""Matrices, data frames and mappings that are already in Python, or that pandas reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.source import Source
from dsmopt.data.sources.text_sources import FrameLayout
from dsmopt.data.tables.files import open_text
from dsmopt.data.tables.labels import LabelsLike, read_labels
from dsmopt.data.tables.numbers import number
from dsmopt.data.vectors.reading import warn_of_repeats
from dsmopt.data.vectors.source import Vectors
from dsmopt.errors import DsmoptError


def read_frame(path: Path, layout: FrameLayout, language: str | None) -> Source:
    """Vectors in a table whose other columns of text, and whose untitled index, are no part of them."""
    import pandas as pd

    with open_text(path) as stream:
        try:
            frame = pd.read_csv(
                stream, sep=layout.separator, skiprows=layout.header_line - 1, dtype=str, na_filter=False
            )
        except pd.errors.ParserError as error:
            raise DsmoptError(f"{path} has rows of unequal length: {error}") from None
    if frame.shape[1] <= layout.word_column:
        raise DsmoptError(f"{path} has a line break inside its header.")
    words = frame.pop(frame.columns[layout.word_column])
    numbers = frame.loc[:, ~frame.columns.str.startswith("Unnamed: ")].map(lambda cell: number(cell.strip()))
    return from_matrix(numbers.dropna(axis=1, how="all"), words, None, kind="vectors", language=language)


def from_matrix(
    matrix: Any, words: LabelsLike, features: LabelsLike, *, kind: str | None, language: str | None
) -> Source:
    """Counts if the matrix is sparse or its features have names; vectors otherwise."""
    words, features = read_labels(words), read_labels(features)
    if words is None:
        raise DsmoptError("A matrix needs its words: pass words=, one for each row.")
    if kind == "vectors" or (kind is None and features is None and not sp.issparse(matrix)):
        vectors = Vectors(matrix, words, language=language)
        warn_of_repeats("The list of words", words)
        return vectors
    if not sp.issparse(matrix):
        matrix = Vectors(matrix, words).matrix
    return Counts(matrix, words, features or [f"#{column}" for column in range(matrix.shape[1])], language=language)


def from_object(
    data: Any, words: LabelsLike, features: LabelsLike, *, kind: str | None, language: str | None
) -> Source:
    data = getattr(data, "wv", data)  # a whole gensim model
    if hasattr(data, "index_to_key"):
        data, words = data.vectors, data.index_to_key
    elif hasattr(data, "itertuples"):
        data, words, features, kind = _frame_parts(data, words, features, kind)
    elif isinstance(data, Mapping):
        data, words = list(data.values()), list(data)
    elif not (sp.issparse(data) or hasattr(data, "__array__") or isinstance(data, list)):
        raise DsmoptError(
            "A source is a path, an array, a sparse matrix, a data frame, a mapping of words to vectors "
            f"or gensim's KeyedVectors; got {type(data).__name__}."
        )
    return from_matrix(data, words, features, kind=kind, language=language)


def _frame_parts(
    frame: Any, words: LabelsLike, features: LabelsLike, kind: str | None
) -> tuple[Any, LabelsLike, LabelsLike, Any]:
    """A frame holds triples, or a row per word with the words as its index or its one column of text."""
    import pandas as pd

    if words is None and not pd.api.types.is_numeric_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    numbers, texts = frame.select_dtypes("number"), frame.select_dtypes(exclude="number")
    if texts.isna().any(axis=None):
        raise DsmoptError("The data frame lacks some words. Read it with keep_default_na=False: 'null' is a word.")
    if texts.shape[1] == 2 and numbers.shape[1] == 1:
        (rows, words), (columns, features) = (pd.factorize(labels) for _, labels in texts.items())
        return sp.coo_array((numbers.iloc[:, 0].to_numpy(float), (rows, columns))), words, features, kind
    if texts.shape[1] != (words is None):
        raise DsmoptError(
            "A data frame needs the words as its index or in its only column of text, or else the three columns "
            "word, feature and count."
        )
    matrix = numbers.to_numpy(float, na_value=np.nan)
    # A cross table: its columns are named by words, not numbered, and it holds whole counts.
    is_named = any(isinstance(title, str) and len(title) > 1 and not title[-1].isdigit() for title in numbers)
    if kind == "counts" or (is_named and (matrix >= 0).all() and not (matrix % 1).any()):
        features = numbers.columns if features is None else features
    return matrix, texts.iloc[:, 0] if words is None else words, features, kind
