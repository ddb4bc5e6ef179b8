"""Telling what a text file holds by its first lines: vectors, triples or a table of counts."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from dsmopt.data.counts.triples import TripleFormat
from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import SPACES, find_separator, is_remark, split_line, usual_width
from dsmopt.data.tables.numbers import decimal_mark, number
from dsmopt.data.vectors.formats import TextFormat
from dsmopt.errors import DsmoptError, listed, warn

_SAMPLE_LINES = 200
_SAMPLE_CELLS = 12  # a line's last few cells show as well as all whether it holds numbers
_MAX_LINES_ABOVE = 30
_MOST_FREQUENCY_COLUMNS = 6
_SIZE_LINE = re.compile(r'"?(\d{1,12})"?[ \t,;]+"?([1-9]\d{0,5})"?[ \t,;]*')
_FAILED_NUMBER = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#.*|\W*\d.*|", re.I)
_SENTENCE = re.compile(r"[^\W\d](\W? [^\W\d]+){4}")
_NUMBER_LIKE = re.compile(r"\W*\d[\d\WeE]*")
_WHAT_A_SOURCE_IS = "Each line of a source is a word and its vector, or a word, a feature and a count."


class UnknownTextError(DsmoptError):
    """Text in which no counts or vectors can be seen."""


class WideFormat(NamedTuple):
    """A row of numbers for each word under a header, with the words in a later column or other text beside them."""

    path: Path
    header_line: int
    word_column: int


class _Line(NamedTuple):
    number: int
    start: int  # its first byte
    text: str


def text_format(path: Path, head: bytes, *, is_whole: bool) -> TextFormat | TripleFormat | WideFormat:
    if b"\0\0" in head:
        raise DsmoptError(f"{path} is a binary file in no format that dsmopt reads. Save it in word2vec format.")
    start = _FileStart(path, head, is_whole)
    if start.size:
        return start.vectors(0)
    if start.has_sentences():
        raise UnknownTextError(f"{path} has a column of sentences. {_WHAT_A_SOURCE_IS}")
    if found := start.titled_format() or start.untitled_triples():
        return found
    if len(start.lines) == 1 and start.width > 2 and start.separator != SPACES and _is_text(start.rows[0]):
        raise UnknownTextError(f"{path} has only one line, of words or titles, and no counts or vectors below it.")
    if start.width < 2 or not _mostly(map(_ends_in_numbers, start.rows)) or not start.is_numeric(1):
        first = start.lines[0]
        raise UnknownTextError(
            f"{path} is a word list, text or other table (line {first.number}: {first.text[:50]!r}). "
            f"{_WHAT_A_SOURCE_IS}"
        )
    if _mostly(re.fullmatch(r"-?\d*\.\d+(e.*)?", cells[0]) for cells in start.rows if cells):
        raise DsmoptError(f"{path} has numbers but no words. Start each line with its word.")
    if start.width == 2:
        raise start.frequency_list()
    first_row = start.first_row(range(1, start.width))
    start.refuse_frequency_list(first_row)
    return start.vectors(first_row)


class _FileStart:
    """The first lines that are neither empty nor comments, and a sample of them as cells."""

    def __init__(self, path: Path, head: bytes, is_whole: bool) -> None:
        self.path = path
        self.line_end = b"\n" if b"\n" in head or b"\r" not in head else b"\r"
        lines = _lines(head, self.line_end, is_whole)
        self.size = _SIZE_LINE.fullmatch(lines[0].text) if lines else None
        self.lines = lines[1:] if self.size else lines
        if self.size and not self.lines:
            raise DsmoptError(f"{path} has a header but no vectors. Is the file cut short?")
        if not self.lines:
            raise UnknownTextError(
                f"{path} has no lines of counts or vectors, or its first line is longer than 256 KB."
            )
        self.sample = [line.text for line in self.lines[:: 1 + len(self.lines) // _SAMPLE_LINES]]
        if all(re.fullmatch(r"[^\t]*\t[^\t]+ [^\t]+", text) for text in self.sample):
            self.separator = "\t"  # a tab after the word, spaces between the numbers
            self.rows = [[word, *numbers.split()] for word, numbers in (text.split("\t") for text in self.sample)]
        else:
            self.separator = find_separator([text[:300] for text in self.sample])
            self.rows = [split_line(text, self.separator) for text in self.sample]
        self.width = int(self.size[2]) + 1 if self.size else usual_width(self.rows)

    def cells(self, index: int) -> list[str]:
        return split_line(self.lines[index].text, self.separator)

    def column(self, column: int) -> list[str]:
        return [cells[column] for cells in self.rows if len(cells) == self.width]

    def is_numeric(self, column: int) -> bool:
        return _mostly(number(cell) is not None for cell in self.column(column))

    def has_sentences(self) -> bool:
        columns = (self.column(column) for column in range(min(self.width, _SAMPLE_CELLS)))
        return any(cells and _mostly(map(_SENTENCE.search, cells)) for cells in columns)

    @cached_property
    def is_quoted(self) -> bool:
        """In CSV, or where every line has them, quotation marks enclose words. Elsewhere they are words."""
        later = self.sample[0 if self.size else len(self.sample) // 4 :]
        return self.separator in ",;" or (len(self.sample) > 1 and all(re.match(r'\s*".+"', text) for text in later))

    def vectors(self, first_row: int) -> TextFormat:
        first = self.lines[first_row]
        above = [self.cells(at) for at in reversed(range(first_row))]
        header = next((cells for cells in above if _mostly(cell[:1].isalnum() for cell in cells[1:])), [])
        dimension = self.width - 1
        values = [cell for cells in self.rows for cell in cells[-min(dimension, _SAMPLE_CELLS) :]]
        return TextFormat(
            self.path,
            dimension,
            first.start,
            first.number,
            declared_rows=int(self.size[1]) if self.size else None,
            separator=self.separator,
            line_end=self.line_end,
            quoted=self.is_quoted,
            decimal_mark=decimal_mark(values, self.separator),
            titles=tuple(header[-dimension:]) if len(header) in (dimension, self.width) else (),
        )

    def triples(self, order: tuple[int, int, int], first_row: int, width: int) -> TripleFormat:
        mark = decimal_mark((cells[order[2]] for cells in self.rows if len(cells) > order[2]), self.separator)
        return TripleFormat(self.path, self.separator, order, self.lines[first_row].number, self.is_quoted, mark, width)

    def titled_format(self) -> TripleFormat | WideFormat | None:
        """What a header spells out: the columns of triples, or a column of words that is not the only or first text."""
        wide = (at for at in range(min(len(self.lines) - 1, _MAX_LINES_ABOVE)) if len(self.cells(at)) >= 3)
        at = next((at for at in wide if len(self.cells(at)) >= self.width - 1), None)
        if at is None or not _is_text(header := self.cells(at)):
            return None
        below = self.cells(at + 1)
        if len(header) == len(below) - 1 and below[0].isdigit():
            header.insert(0, "")  # R gives its row names no title
        has_row_numbers = not header[0] and self.is_numeric(0)
        columns = range(has_row_numbers, min(len(header), self.width, _SAMPLE_CELLS))
        texts = [column for column in columns if not self.is_numeric(column)]
        numeric = [column for column in columns if column not in texts]
        found: TripleFormat | WideFormat | None = None
        if len(header) >= self.width and (order := self._titled_triples(header, texts, numeric)):
            found = self.triples(order, at + 1, len(header))
        elif texts not in ([], [0]) and 2 * sum(number(cell) is not None for cell in below) > max(2, len(header) - 1):
            words = [column for column, title in enumerate(header) if titles.WORD.search(title)]
            words = [column for column in words if not self.is_numeric(column)] or texts[:1]
            are_pairs = sum(bool(titles.PAIR_MEMBER.search(header[column])) for column in texts) > 1
            if len(words) == 1 and len(header) >= len(below) and len(numeric) > 1 and not are_pairs:
                found = WideFormat(self.path, self.lines[at].number, words[0])
        if not found and has_row_numbers and len(texts) == len(numeric) == 1:
            raise self.frequency_list()
        if found and at:
            self._warn_of_skipping(at)
        return found

    def _titled_triples(self, header: list[str], texts: list[int], numeric: list[int]) -> tuple[int, int, int] | None:
        words, features, counts = (
            [column for column, title in enumerate(header) if pattern.search(title)]
            for pattern in (titles.PAIR_MEMBER, titles.FEATURE, titles.COUNT)
        )
        words = [column for column in words if column not in features]
        labels = sorted(words, key=lambda column: bool(titles.SECOND.search(header[column]))) + features
        # A table of counts may have the features `word`, `context` and `n` too, but has only one column of text.
        if len(labels) == 2 and len(counts) == 1 and (len(texts) > 1 or len(header) <= 4):
            return labels[0], labels[1], counts[0]
        if len(texts) == 2 and any(titles.RATING.search(header[column]) for column in numeric):
            raise DsmoptError(
                f"{self.path} holds rated pairs, by its header. If its numbers are counts, title them `count`."
            )
        if len(texts) == 2 and len(numeric) == 1:
            if titles.TAG.search(header[texts[1]]):
                raise self.frequency_list()
            return texts[0], texts[1], numeric[0]
        return None

    def untitled_triples(self) -> TripleFormat | None:
        if self.width != 3:
            return None
        numbers = [sum(number(cell) is not None for cell in self.column(column)) for column in range(3)]
        rows = len(self.column(0))
        if 2 * max(numbers) < rows:
            return None
        if 2 * min(numbers[1:]) >= rows:
            # Two-dimensional vectors, unless the words repeat and the values are whole: then features are numbers too.
            are_whole = _mostly(a.isdigit() or b.isdigit() for a, b in zip(self.column(0), self.column(1), strict=True))
            if not are_whole or 3 * len(set(self.column(0))) > 2 * rows or rows < 4:
                return None
        if numbers[0] == numbers[2] > numbers[1] and _falls(self.column(2)) and _falls(self.column(0)[::-1]):
            raise self.frequency_list()  # rank, word, frequency
        is_count_first = numbers[0] > numbers[2] or (numbers[0] == numbers[2] and self.sample[-1].startswith("  "))
        order = (1, 2, 0) if is_count_first else (0, 1, 2)
        if not self.is_numeric(order[2]):
            return None
        are_tags = all(re.fullmatch(r"[A-Z][A-Z\d$]{1,4}", cell) for cell in self.column(order[1]))
        if are_tags and _falls(self.column(order[2])):
            raise self.frequency_list()  # word, part of speech, frequency
        return self.triples(order, self.first_row([order[2]]), 3)

    def refuse_frequency_list(self, first_row: int) -> None:
        header = self.cells(first_row - 1)[1:] if first_row else []
        if self.width > _MOST_FREQUENCY_COLUMNS:
            return
        first, last = ([number(cell) or 0 for cell in self.rows[row][1:]] for row in (0, -1))
        all_fall = _falls(self.column(1)) and all(high > low > 0 for high, low in zip(first, last, strict=False))
        if all_fall or any(map(titles.FREQUENCY.search, header)):
            raise self.frequency_list()

    def frequency_list(self) -> DsmoptError:
        return DsmoptError(f"{self.path} is a frequency list: it says nothing of words' contexts. {_WHAT_A_SOURCE_IS}")

    def first_row(self, numeric: Sequence[int]) -> int:
        """Skip a title and a header. A line that may be damaged data is left for the reader to refuse."""
        for at in range(min(len(self.lines), _MAX_LINES_ABOVE)):
            if not self._is_header(self.cells(at), numeric) and self._may_be_data(at, numeric):
                if skipped := at - (at > 0 and self._is_header(self.cells(at - 1), numeric)):
                    self._warn_of_skipping(skipped)
                return at
        return 0

    def _is_header(self, cells: list[str], numeric: Sequence[int]) -> bool:
        """Such as pandas's `,0,1,2`, R's `V1 V2 V3`, `word,x,y`, or the features above a table of counts."""
        if len(numeric) < 2 or len(cells) not in (self.width - 1, self.width) or len(cells) < 2:
            return False
        numbers = [re.sub(r"^\D+", "", cell) for cell in cells[1:]]
        counts_up = any(numbers == [str(first + step) for step in range(len(numbers))] for first in (0, 1, 2))
        # But `word 0 1` is that word's vector.
        is_numbered = counts_up and (not cells[0] or (len(numbers) > 2 and titles.WORD.search(cells[0])))
        return bool(is_numbered) or _is_text(cells[1:])

    def _may_be_data(self, at: int, numeric: Sequence[int]) -> bool:
        cells = self.cells(at)
        values = [cells[column] for column in numeric if column < len(cells)]
        has_spaced_word = len(cells) > self.width and _ends_in_numbers(cells[-len(numeric) - 1 :])
        is_damaged = len(cells) == self.width and all(map(_FAILED_NUMBER.fullmatch, values))
        is_next_to_data = at + 1 < len(self.lines) and self.lines[at + 1].number == self.lines[at].number + 1
        is_short = len(cells) == self.width - 1 and is_next_to_data
        opens_a_cell = self.is_quoted and self.lines[at].text.count('"') % 2 == 1
        has_number = any(number(value) is not None for value in values)
        return has_number or has_spaced_word or is_damaged or is_short or opens_a_cell

    def _warn_of_skipping(self, count: int) -> None:
        above = [f"line {line.number} ({line.text[:40]!r})" for line in self.lines[:count]]
        warn(f"{self.path}: skipped the text above the table: {listed(above)}.")


def _lines(head: bytes, line_end: bytes, is_whole: bool) -> list[_Line]:
    start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
    pieces = head[start:].split(line_end)
    lines = []
    for line_number, piece in enumerate(pieces if is_whole else pieces[:-1], 1):
        text = piece.decode(errors="replace").rstrip("\r")
        if text.strip(" \t,;") and (not is_remark(text) or _is_data_about_a_hash(text)):
            lines.append(_Line(line_number, start, text))
        start += len(piece) + 1
    return lines


def _is_data_about_a_hash(text: str) -> bool:
    """`#` and `##` are words in many vocabularies."""
    cells = text.split()
    return len(cells) > 1 and number(cells[-1]) is not None and (len(cells) <= 3 or _ends_in_numbers(cells))


def _mostly(truths: Iterable[object]) -> bool:
    found = list(map(bool, truths))
    return 2 * sum(found) >= len(found)


def _ends_in_numbers(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and all(map(_NUMBER_LIKE.fullmatch, cells[1:][-_SAMPLE_CELLS:]))


def _is_text(cells: Sequence[str]) -> bool:
    """Whether these are titles. Among many features a few may be numbers; among a few titles, none."""
    numbers = sum(bool(cell and _FAILED_NUMBER.fullmatch(cell)) for cell in cells if cell != "null")
    return any(cells) and numbers <= (len(cells) // 3 if len(cells) > 5 else 0) and not _ends_in_numbers(cells)


def _falls(cells: Sequence[str]) -> bool:
    """Whether these are whole numbers in falling order, too many for that to be chance."""
    return all(map(str.isdecimal, cells)) and len(set(cells)) >= 6 and all(a >= b for a, b in pairwise(map(int, cells)))
