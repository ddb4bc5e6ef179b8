"""Lists of words: the labels of a matrix, stop lists, the members of a category."""

import os
import re
from collections.abc import Iterable, Mapping
from unicodedata import normalize

from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import find_separator, is_remark, split_line, trimmed
from dsmopt.data.tables.files import existing_file, is_workbook, open_text
from dsmopt.data.tables.numbers import number
from dsmopt.data.tables.reading import read_sheet

LabelsLike = str | os.PathLike[str] | Iterable[str] | None

_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_ROW_NUMBER = re.compile(r'"?\d+"?[,;\t]')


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
    lines = [line for line in _lines(words) if line.strip(" \t,;") or line == ","]
    lines = [line for line in lines if len(line) == 1 or not (is_remark(line) or line.startswith("|"))]
    lines = [re.sub(r"\s+\|.*", "", line) if len(lines) > 1 else line for line in lines]  # Snowball's comments
    if len(lines) > 1 and _is_header(lines[0], lines[1]):
        lines = lines[1:]
    if len(lines) > 1 and all(_ROW_NUMBER.match(line) and not line.rstrip('"')[-1].isdigit() for line in lines):
        lines = [_ROW_NUMBER.sub("", line, count=1) for line in lines]
    entries = _entries([line.rstrip(",;\t") or line for line in lines])
    if any(re.search(r"\w[,;\t] ?\w", entry) and number(entry) is None for entry in entries):  # several on a line
        entries = [word for entry in entries for word in trimmed(re.split(r"[,;\t]", entry)) or [entry]]
    return [normalize("NFC", entry.strip()) for entry in entries if entry.strip()]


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
    quoted = [_QUOTED.fullmatch(line) for line in lines]
    if all(match or not line.strip() for match, line in zip(quoted, lines, strict=True)):
        return [match[1].replace('""', '"') if match else line for match, line in zip(quoted, lines, strict=True)]
    return lines


def _is_header(line: str, next_line: str) -> bool:
    """Titles above words with their numbers. A lone `word` may be one of the words, but R's `"x"` is not."""
    cells = re.split(r"[,;\t]", line.replace('"', ""))
    if len(cells) == 1:
        return line == '"x"' and next_line.startswith('"')
    has_title = cells[0] == "" or any(map(titles.WORD.search, cells))
    return has_title and any(number(cell) is not None for cell in re.split(r"[,;\t]", next_line.replace('"', "")))
