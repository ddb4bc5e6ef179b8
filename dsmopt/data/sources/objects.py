"""Sources from matrices, data frames, mappings and tables with a row for each word."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.triangles import mirrored_if_triangular
from dsmopt.data.sources.source import Source
from dsmopt.data.sources.text_sources import WideFormat
from dsmopt.data.tables.files import open_text
from dsmopt.data.tables.headers import headed_by
from dsmopt.data.tables.labels import LabelsLike, read_labels
from dsmopt.data.tables.reading import text_sheet
from dsmopt.data.tables.titles import TOTAL
from dsmopt.data.vectors.reading import warn_of_repeats
from dsmopt.data.vectors.source import Vectors, blocks_of_rows
from dsmopt.errors import DsmoptError

_DOCUMENT = re.compile(r"(doc|document|text|file|context)[ _.]?\d+", re.IGNORECASE)


def read_wide_table(found: WideFormat, language: str | None) -> tuple[Vectors, list[str]]:
    """The rows, and the titles of their columns. Other columns of text, and an untitled index, are no part of them."""
    with open_text(found.path) as stream:
        sheet = text_sheet(stream.read(), str(found.path))
    sheet = headed_by(sheet, sheet.lines.index(found.header_line))
    columns = [at for at in range(sheet.width) if at != found.word_column and sheet.title(at) and sheet.is_numeric(at)]
    words = sheet.column(found.word_column)
    matrix = np.column_stack([np.array(sheet.numbers(column), dtype=float) for column in columns])
    problem = f"is not a word with {len(columns)} numbers."
    sheet.require(map(all, zip(words, np.isfinite(matrix).all(axis=1), strict=True)), problem)
    sheet.require_within(sheet.width, problem)
    warn_of_repeats(found.path, words)
    return Vectors(matrix, words, language=language), list(map(sheet.title, columns))


def from_table(
    table: Vectors, titles: Sequence[object], features: LabelsLike, *, kind: str | None, origin: object
) -> Source:
    """A row of numbers for each word: counts if the user says so or it is a cross table, and else vectors."""
    if titles:
        _refuse_totals(table, titles, origin)
    if kind == "vectors" or not (kind or features is not None or _is_cross_table(table, titles)):
        return table
    matrix = sp.vstack([sp.csr_array(block) for _, block in blocks_of_rows(table.matrix)])
    features = [str(title) for title in titles] or None if features is None else features
    return from_matrix(matrix, table.vocabulary.words, features, kind="counts", language=table.language, origin=origin)


def _refuse_totals(table: Vectors, titles: Sequence[object], origin: object) -> None:
    """The margins of a pivot table would pass for a word and a feature."""
    last_word = table.vocabulary.words[-1]
    if not (TOTAL.search(last_word) or TOTAL.search(str(titles[-1]))):
        return
    whole = table.matrix[:]
    for name, values in ((last_word, whole), (str(titles[-1]), whole.T)):
        if TOTAL.search(name) and len(values) > 2 and np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-3):
            raise DsmoptError(f"{origin} ends in sums, named {name!r}. Remove the row and the column of totals.")


def _is_cross_table(table: Vectors, titles: Sequence[object]) -> bool:
    """Its columns are named by words or documents, and it holds whole counts, or weighted ones of words with words."""
    names = [title for title in titles if isinstance(title, str)]
    if not any((len(name) > 1 and not name[-1].isdigit()) or _DOCUMENT.fullmatch(name) for name in names):
        return False
    may_be_weighted = 2 * len(set(names) & set(table.vocabulary.words)) >= len(names)
    blocks = (block for _, block in blocks_of_rows(table.matrix))
    return all((block >= 0).all() and (may_be_weighted or not (block % 1).any()) for block in blocks)


def from_matrix(
    matrix: Any,
    words: LabelsLike,
    features: LabelsLike,
    *,
    kind: str | None,
    language: str | None,
    origin: object = "The matrix",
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
    counts = Counts(matrix, words, features or [f"#{column}" for column in range(matrix.shape[1])], language=language)
    return mirrored_if_triangular(counts, origin, has_features=features is not None)


def from_object(
    data: Any, words: LabelsLike, features: LabelsLike, *, kind: str | None, language: str | None
) -> Source:
    data = getattr(data, "wv", data)  # a whole gensim model
    if hasattr(data, "itertuples"):
        return _from_frame(data, words, features, kind, language)
    if hasattr(data, "index_to_key"):
        data, words = data.vectors, data.index_to_key
    elif isinstance(data, Mapping):
        data, words = list(data.values()), list(data)
    elif not (sp.issparse(data) or hasattr(data, "__array__") or isinstance(data, list | tuple)):
        raise DsmoptError(
            "A source is a path, an array, a sparse matrix, a data frame, a mapping of words to vectors "
            f"or gensim's KeyedVectors; got {type(data).__name__}."
        )
    return from_matrix(data, words, features, kind=kind, language=language)


def _from_frame(frame: Any, words: LabelsLike, features: LabelsLike, kind: str | None, language: str | None) -> Source:
    """A frame holds triples, or a row per word with the words as its index or its one column of text."""
    import pandas as pd

    origin = "The data frame"
    if words is None and not pd.api.types.is_numeric_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    numbers, texts = frame.select_dtypes("number"), frame.select_dtypes(exclude="number")
    numbers = numbers.drop(columns="Unnamed: 0", errors="ignore")  # row numbers that went through a CSV file
    if texts.isna().any(axis=None):
        raise DsmoptError("The data frame lacks some words. Read it with keep_default_na=False: 'null' is a word.")
    if texts.shape[1] == 2 and numbers.shape[1] == 1:
        (rows, words), (columns, features) = (pd.factorize(labels) for _, labels in texts.items())
        matrix = sp.coo_array((numbers.iloc[:, 0].to_numpy(float), (rows, columns)))
        return from_matrix(matrix, words, features, kind=kind, language=language, origin=origin)
    if texts.shape[1] != (words is None):
        raise DsmoptError(
            "A data frame needs the words as its index or in its only column of text, or else the three columns "
            "word, feature and count."
        )
    labels: Iterable[str] = texts.iloc[:, 0] if words is None else read_labels(words) or ()
    table = Vectors(numbers.to_numpy(float, na_value=np.nan), labels, language=language)
    warn_of_repeats(origin, table.vocabulary.words)
    return from_table(table, list(numbers), features, kind=kind, origin=origin)
