"""Counts as lines of word, feature and count: the layouts of DISSECT, wordspace and hyperwords."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import IO
from unicodedata import normalize

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.triangles import mirrored_if_triangular
from dsmopt.data.tables.cells import SPACES, is_remark, literal_cells, split_line
from dsmopt.data.tables.files import open_text
from dsmopt.data.tables.numbers import ambiguity, decimal_mark, number
from dsmopt.errors import DsmoptError

_CHARACTERS_AT_ONCE = 1 << 24
_THREE_DECIMALS = re.compile(r"\.\d{3}(?!\d)")


@dataclass(frozen=True)
class TripleFormat:
    path: Path
    separator: str
    order: tuple[int, int, int]  # the columns of the word, the feature and the count
    first_line: int
    quoted: bool
    decimal_mark: str  # empty if the first lines do not show it
    width: int  # more than three only under a header


def read_triples(triples: TripleFormat, language: str | None) -> Counts:
    """Words and features are numbered as they first appear. Repeated cells add up."""
    words: dict[str, int] = {}
    features: dict[str, int] = {}
    rows, columns, counts = [], [], []
    with open_text(triples.path) as stream:
        for first_line, text in _chunks(stream, triples.first_line):
            word, feature, count = _parse_plain(text, triples) or _parse_unusual(text, first_line, triples)
            rows.append(_numbered(word, words))
            columns.append(_numbered(feature, features))
            counts.append(count)
    cells = np.concatenate(counts), (np.concatenate(rows), np.concatenate(columns))
    del rows, columns, counts
    matrix = sp.coo_array(cells, shape=(len(words), len(features)))
    return mirrored_if_triangular(Counts(matrix, list(words), list(features), language=language), triples.path)


def _chunks(stream: IO[str], first_line: int) -> Iterator[tuple[int, str]]:
    for _ in range(first_line - 1):
        stream.readline()
    while text := stream.read(_CHARACTERS_AT_ONCE) + stream.readline():
        yield first_line, text
        first_line += text.count("\n")


def _numbered(labels: np.ndarray, numbers: dict[str, int]) -> np.ndarray:
    import pandas as pd  # slow to import, and vectors do without it

    codes, distinct = pd.factorize(labels)
    known = [numbers.setdefault(normalize("NFC", label.strip() or label), len(numbers)) for label in distinct]
    return np.array(known, dtype=np.int32)[codes]


def _parse_plain(text: str, triples: TripleFormat) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """The quick way, for a chunk with nothing unusual in it."""
    import pandas as pd

    if "\0" in text:  # pandas would end the word there
        return None
    if triples.decimal_mark != "." and _THREE_DECIMALS.search(text):  # pandas would not ask what 1.200 means
        return None
    try:
        frame = pd.read_csv(
            StringIO(text),
            sep=r"\s+" if triples.separator == SPACES else triples.separator,
            header=None,
            dtype=dict.fromkeys(range(triples.width), object) | {triples.order[2]: np.float64},
            na_filter=False,
            quoting=csv.QUOTE_MINIMAL if triples.quoted else csv.QUOTE_NONE,
        )
    except ValueError:
        return None
    if frame.shape[1] != triples.width:
        return None
    word, feature, count = (frame[column].to_numpy() for column in triples.order)
    is_sound = np.isfinite(count).all() and (count >= 0).all() and word.all() and feature.all()
    return (word, feature, count) if is_sound else None


def _parse_unusual(text: str, first_line: int, triples: TripleFormat) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    split = split_line if triples.quoted else literal_cells
    lines = text.split("\n")
    rows = [split(line, triples.separator) for line in lines]
    written_counts = (cells[triples.order[2]] for cells in rows if len(cells) > triples.order[2])
    mark = triples.decimal_mark or decimal_mark(written_counts, triples.separator)
    words, features, counts = [], [], []
    for line_number, (line, cells) in enumerate(zip(lines, rows, strict=True), first_line):
        fits = max(triples.order) < len(cells) <= triples.width
        word, feature, written = (cells[column] for column in triples.order) if fits else ("", "", "")
        count = number(written)
        if not cells or (count is None and is_remark(line)):
            continue
        if not (word and feature):
            problem: str | None = "expected a word, a feature and a count"
        elif count is None or count < 0:
            problem = f"the count {written!r} is not a finite number of 0 or more"
        else:
            problem = ambiguity(written, mark)
        if problem:
            raise DsmoptError(f"{triples.path}, line {line_number} ({line[:60]!r}): {problem}.")
        words.append(word)
        features.append(feature)
        counts.append(count)
    return np.array(words, dtype=object), np.array(features, dtype=object), np.array(counts, dtype=np.float64)
