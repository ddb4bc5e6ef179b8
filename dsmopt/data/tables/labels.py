"""Lists of words: the labels of a matrix, stop lists, the members of a category."""

import os
import re
from collections.abc import Iterable, Mapping
from unicodedata import normalize

from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import find_separator, is_remark, split_line, trimmed, unquoted
from dsmopt.data.tables.files import existing_file, is_workbook, open_text
from dsmopt.data.tables.headers import with_header
from dsmopt.data.tables.numbers import number
from dsmopt.data.tables.reading import read_sheet, text_sheet
from dsmopt.data.tables.word_pairs import text_columns

LabelsLike = str | os.PathLike[str] | Iterable[str] | None

_QUOTED = re.compile(r'"(?:[^"]|"")+"')
_SNOWBALL_COMMENT = re.compile(r"\s+\|.*")


def read_labels(labels: LabelsLike) -> list[str] | None:
    """One label for each row or column of a matrix, from a collection or a file. No line is skipped."""
    if labels is None:
        return None
    if isinstance(labels, Mapping):  # scikit-learn's vocabulary_: each word's position
        return sorted(map(str, labels), key=labels.__getitem__)
    if not isinstance(labels, str | os.PathLike):
        return [label.decode(errors="replace") if isinstance(label, bytes) else str(label) for label in labels]
    return _entries(_lines(labels))


def read_word_list(words: str | os.PathLike[str] | Iterable[str]) -> list[str]:
    """Words from a collection or a file, without its comments, empty lines and header."""
    if not isinstance(words, str | os.PathLike):
        return [str(word) for word in words]
    lines = _lines(words)
    sheet = text_sheet("\n".join(lines), str(words))
    if sheet.separator in ("\t", ",", ";") and any(map(sheet.is_numeric, range(sheet.width))) and text_columns(sheet):
        sheet = with_header(sheet, ["word", "x"])  # words with their frequencies, or with R's row numbers
        texts = text_columns(sheet) or [0]
        return list(filter(None, sheet.column((sheet.titled(titles.WORD, texts) or texts)[0])))
    lines = [line for line in lines if line.strip() and (len(line) == 1 or not (is_remark(line) or line[0] == "|"))]
    if len(lines) > 1:
        lines = [_SNOWBALL_COMMENT.sub("", line) for line in lines[lines[0] == '"x"' :]]  # R calls a bare list x
    entries = _entries([line.rstrip(",;\t") or line for line in lines]) if lines else []
    # Several words may share a line, but a mark or a number such as 1,000 is one entry.
    split = (re.split(r"[,;\t]", entry) if len(entry) > 1 and number(entry) is None else [entry] for entry in entries)
    return [normalize("NFC", word.strip()) for words_of_line in split for word in words_of_line if word.strip()]


def _lines(file: str | os.PathLike[str]) -> list[str]:
    path = existing_file(file)
    if is_workbook(path):
        return ["\t".join(trimmed(cells)) for cells in read_sheet(path).rows]
    with open_text(path) as stream:
        return [line.strip(" \t") or line for line in stream.read().rstrip("\n").split("\n")]


def _entries(lines: list[str]) -> list[str]:
    """One on each line, perhaps quoted, perhaps before its frequency or its number; or all on one line."""
    if len(lines) == 1 and len(row := split_line(lines[0], find_separator(lines))) > 2:
        return row
    counted = [re.fullmatch(r"(.+?)(?:\s*[,;]\s*|\s+)\"?\d+\"?", line) for line in lines]
    if all(match or not line.strip() for match, line in zip(counted, lines, strict=True)):
        lines = [match[1] if match else line for match, line in zip(counted, lines, strict=True)]
    is_quoted = all(_QUOTED.fullmatch(line) for line in lines if line.strip())
    return list(map(unquoted, lines)) if is_quoted else lines
