"""Telling a text file of vectors from one of triples, by its first lines."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dsmopt.data.counts.triples import TripleLayout
from dsmopt.data.tables import cells as tables
from dsmopt.data.tables import titles
from dsmopt.data.tables.files import CorpusError
from dsmopt.data.tables.numbers import number as numbers_rule
from dsmopt.data.vectors.formats import TextLayout
from dsmopt.errors import DsmoptError, listed, warn

_SAMPLE_LINES = 200
_SAMPLE_CELLS = 12  # a line's last few cells show as well as all whether it holds numbers
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#.*|.*\d.*|", re.I)
_NUMBER_LIKE = re.compile(r"\W*\d[\d\WeE]*")


class _Line(NamedTuple):
    number: int
    start: int  # its first byte
    text: str


class FrameLayout(NamedTuple):
    """Vectors under a header, with the words in a later column or with other text beside them."""

    separator: str
    header_line: int
    word_column: int


def text_layout(path: Path, head: bytes, *, is_whole: bool) -> TextLayout | TripleLayout | FrameLayout:
    if b"\0\0" in head:
        raise DsmoptError(f"{path} is a binary file in no format that dsmopt reads. Save it in word2vec format.")
    line_end = b"\n" if b"\n" in head or b"\r" not in head else b"\r"
    lines = _lines(head, line_end, is_whole)
    size = re.fullmatch(r'"?(\d{1,12})"?[ \t,;]+"?([1-9]\d{0,5})"?[ \t,;]*', lines[0].text) if lines else None
    if size:
        lines = lines[1:]
    if size and not lines:
        raise DsmoptError(f"{path} has a header but no vectors. Is the file cut short?")
    if not lines:
        raise CorpusError(f"{path} has no lines of counts or vectors. If it is a corpus, use `dsmopt count`.")
    sample = lines[:: 1 + len(lines) // _SAMPLE_LINES]
    separator = tables.find_separator([line.text[:300] for line in sample])
    if all(re.fullmatch(r"[^\t]*\t[^\t]+ [^\t]+", line.text) for line in sample):
        separator = "\t"  # a tab after the word, spaces between the numbers
        rows = [[word, *numbers.split()] for word, numbers in (line.text.split("\t") for line in sample)]
    else:
        rows = [tables.split_line(line.text, separator) for line in sample]
    width = int(size[2]) + 1 if size else tables.usual_width(rows)

    if not size and (titled := _titled_layout(path, lines, separator)):
        return titled
    if not size and width == 3 and (order := _triple_order(rows, sample[-1].text)):
        first = _first_data_line(path, lines, separator, width, [order[2]])
        return TripleLayout(path, separator, order, first.number, _is_quoted(sample, separator))
    if size or (width > 1 and _mostly([_ends_in_numbers(cells) for cells in rows])):
        if not size and _mostly([bool(re.fullmatch(r"-?\d*\.\d+(e.*)?", cells[0])) for cells in rows if cells]):
            raise DsmoptError(f"{path} has numbers but no words. Start each line with its word.")
        first = lines[0] if size else _first_data_line(path, lines, separator, width, range(1, width))
        declared = int(size[1]) if size else None
        return TextLayout(path, width - 1, first.start, first.number, declared, separator, line_end)
    raise CorpusError(
        f"{path} is running text, a word list or another table (line {lines[0].number}: {lines[0].text[:50]!r}). "
        "A source holds vectors (a word and its numbers on each line) or counts (a word, a feature and a count). "
        "If this is a corpus, count it first with `dsmopt count`."
    )


def _lines(head: bytes, line_end: bytes, is_whole: bool) -> list[_Line]:
    start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
    pieces = head[start:].split(line_end)
    lines = []
    for number, piece in enumerate(pieces if is_whole else pieces[:-1], 1):
        text = piece.decode(errors="replace").rstrip("\r")
        if text.strip(" \t,;") and (not tables.is_remark(text) or _is_data_about_a_hash(text)):
            lines.append(_Line(number, start, text))
        start += len(piece) + 1
    return lines


def _is_data_about_a_hash(text: str) -> bool:
    """`#` and `##` are words in many vocabularies."""
    cells = text.split()
    return len(cells) > 1 and numbers_rule(cells[-1]) is not None and (len(cells) <= 3 or _ends_in_numbers(cells))


def _mostly(truths: Sequence[bool]) -> bool:
    return 2 * sum(truths) >= len(truths)


def _ends_in_numbers(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and all(map(_NUMBER_LIKE.fullmatch, cells[1:][-_SAMPLE_CELLS:]))


def _titled_layout(path: Path, lines: list[_Line], separator: str) -> TripleLayout | FrameLayout | None:
    """The layout that a header spells out, where it names the columns of triples or a word column that is not first."""
    header, *below = (tables.split_line(line.text, separator) for line in lines[:10])
    words, features, counts = (
        [at for at, title in enumerate(header) if pattern.search(title)]
        for pattern in (titles.WORD, titles.FEATURE, titles.COUNT)
    )
    labels = sorted(words, key=lambda at: bool(titles.SECOND.search(header[at]))) + features
    if below and len(labels) == 2 and len(counts) == 1 and len(header) >= tables.usual_width(below):
        quoted = _is_quoted(lines[1:_SAMPLE_LINES], separator)
        return TripleLayout(path, separator, (labels[0], labels[1], counts[0]), lines[1].number, quoted, len(header))
    is_header = len(labels) == len(words) == 1 and not _ends_in_numbers(header)
    numbers = sum(numbers_rule(cell) is not None for cell in below[0]) if below else 0
    is_plain = words == [0] and numbers >= len(header) - 1
    if is_header and separator != tables.SPACES and not is_plain and numbers > max(1, len(header) / 2):
        return FrameLayout(separator, lines[0].number, words[0])
    return None


def _triple_order(rows: list[list[str]], last_line: str) -> tuple[int, int, int] | None:
    """The columns of the word, the feature and the count; None if these are not triples."""
    rows = [cells for cells in rows if len(cells) == 3]
    numbers = [sum(numbers_rule(cell) is not None for cell in column) for column in zip(*rows, strict=True)]
    if 2 * max(numbers) < len(rows):
        return None
    if 2 * min(numbers[1:]) >= len(rows):
        # Two-dimensional vectors, unless the words repeat and the values are whole: then the features are numbers too.
        words = {cells[0] for cells in rows}
        whole = _mostly([cells[1].isdigit() or cells[0].isdigit() for cells in rows])
        if not whole or 3 * len(words) > 2 * len(rows) or len(rows) < 4:
            return None
    count_first = numbers[0] > numbers[2] or (numbers[0] == numbers[2] and last_line.startswith("  "))
    return (1, 2, 0) if count_first else (0, 1, 2)


def _is_quoted(sample: list[_Line], separator: str) -> bool:
    """In CSV, or where every line has them, quotation marks enclose words. Elsewhere they are words."""
    return separator in ",;" or all(line.text.count('"') >= 4 for line in sample[len(sample) // 2 :])


def _first_data_line(path: Path, lines: list[_Line], separator: str, width: int, numeric: Sequence[int]) -> _Line:
    """Skip a title and a header. A line that may be damaged data is left for the reader to refuse."""
    for index, line in enumerate(lines[:30]):
        cells = tables.split_line(line.text, separator)
        values = [cells[at] for at in numeric if at < len(cells)]
        counts_up = len(numeric) > 1 and _is_header_of_dimensions(cells)
        has_spaced_word = len(cells) > width and _ends_in_numbers(cells[-len(numeric) - 1 :])
        has_number = any(numbers_rule(value) is not None for value in values)
        is_damaged = len(cells) == width and all(_NOT_FINITE.fullmatch(value) for value in values)
        is_short = len(cells) == width - 1 and lines[index + 1 :][:1] and lines[index + 1].number == line.number + 1
        if not counts_up and (has_number or has_spaced_word or is_damaged or is_short):
            is_plain_header = index == 1 and _is_header_of_dimensions(tables.split_line(lines[0].text, separator))
            if index and not is_plain_header:
                above = [f"line {line.number} ({line.text[:40]!r})" for line in lines[:index]]
                warn(f"{path}: skipped the text above the table: {listed(above)}.")
            return line
    return lines[0]


def _is_header_of_dimensions(cells: list[str]) -> bool:
    """Such as pandas's `,0,1,2`, R's `V1 V2 V3`, or `word,x,y`."""
    numbers = [re.sub(r"^\D+", "", cell) for cell in cells[1:]]
    counts_up = any(numbers == [str(first + step) for step in range(len(numbers))] for first in (0, 1, 2))
    named = all(numbers_rule(cell) is None for cell in cells[1:])
    if not cells[0]:
        return counts_up or named
    if titles.WORD.search(cells[0]):  # but `word 0 1` is that word's vector
        return (named and not any(map(_NOT_FINITE.fullmatch, cells[1:]))) or (counts_up and (named or len(numbers) > 2))
    return bool(numbers) and counts_up and named
