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
from dsmopt.data.tables import cells as tables
from dsmopt.data.tables.files import open_text
from dsmopt.data.tables.numbers import number as numbers_rule
from dsmopt.errors import DsmoptError

_CHARACTERS_AT_ONCE = 1 << 24
_GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class TripleLayout:
    path: Path
    separator: str
    order: tuple[int, int, int]  # the columns of the word, the feature and the count
    first_line: int
    quoted: bool
    width: int = 3  # more only under a header that names the three columns


def read_triples(layout: TripleLayout, language: str | None) -> Counts:
    """Words and features are numbered as they first appear. Repeated cells add up."""
    words: dict[str, int] = {}
    features: dict[str, int] = {}
    rows, columns, counts = [], [], []
    with open_text(layout.path) as stream:
        for first_line, text in _chunks(stream, layout.first_line):
            word, feature, count = _parse_plain(text, layout) or _parse_unusual(text, first_line, layout)
            rows.append(_numbered(word, words))
            columns.append(_numbered(feature, features))
            counts.append(count)
    cells = np.concatenate(counts), (np.concatenate(rows), np.concatenate(columns))
    del rows, columns, counts
    matrix = sp.coo_array(cells, shape=(len(words), len(features)))
    return Counts(matrix, list(words), list(features), language=language)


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


def _parse_plain(text: str, layout: TripleLayout) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """The quick way, for a chunk with nothing unusual in it."""
    import pandas as pd

    if "\0" in text:  # pandas would end the word there
        return None
    try:
        frame = pd.read_csv(
            StringIO(text),
            sep=r"\s+" if layout.separator == tables.SPACES else layout.separator,
            header=None,
            dtype=dict.fromkeys(range(layout.width), object) | {layout.order[2]: np.float64},
            na_filter=False,
            quoting=csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE,
        )
    except ValueError:
        return None
    if frame.shape[1] != layout.width:
        return None
    word, feature, count = (frame[column].to_numpy() for column in layout.order)
    is_sound = np.isfinite(count).all() and (count >= 0).all() and word.all() and feature.all()
    return (word, feature, count) if is_sound else None


def _parse_unusual(text: str, first_line: int, layout: TripleLayout) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    words, features, counts = [], [], []
    for number, line in enumerate(text.split("\n"), first_line):
        if layout.quoted:
            cells = tables.split_line(line, layout.separator)
        else:
            cells = tables.trimmed(
                re.findall(r"[^ \t]+", line) if layout.separator == " " else line.split(layout.separator)
            )
        fits = max(layout.order) < len(cells) <= layout.width
        word, feature, written = (cells[column] for column in layout.order) if fits else ("", "", "")
        count = numbers_rule(written)
        if not cells or (count is None and tables.is_remark(line)):
            continue
        if not (word and feature):
            problem = "expected a word, a feature and a count"
        elif count is None or count < 0:
            problem = f"the count {written!r} is not a finite number of 0 or more"
        elif _GROUPED.fullmatch(written):
            problem = (
                f"{written!r} may have a decimal comma or a thousands mark. Write it with a point, or with neither"
            )
        else:
            words.append(word)
            features.append(feature)
            counts.append(count)
            continue
        raise DsmoptError(f"{layout.path}, line {number} ({line[:60]!r}): {problem}.")
    return np.array(words, dtype=object), np.array(features, dtype=object), np.array(counts, dtype=np.float64)
