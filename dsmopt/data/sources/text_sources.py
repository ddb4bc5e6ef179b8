"""Telling what a text file holds by its first lines: vectors, triples or a table of counts."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from dsmopt.data.counts.triples import TripleFormat
from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import SPACES, find_separator, is_remark, split_line, usual_width
from dsmopt.data.tables.files import HEAD_BYTES
from dsmopt.data.tables.headers import MAX_ROWS_ABOVE, find_header
from dsmopt.data.tables.numbers import decimal_mark, number
from dsmopt.data.tables.sheet import Sheet
from dsmopt.data.vectors.formats import TextFormat
from dsmopt.errors import DsmoptError, warn

_SAMPLE_LINES = 200
_SAMPLE_CELLS = 12  # a line's last few cells show as well as all whether it holds numbers
_MOST_FREQUENCY_COLUMNS = 6
_SIZE_LINE = re.compile(r'"?(\d{1,12})"?[ \t,;]+"?([1-9]\d{0,5})"?[ \t,;]*')
_FAILED_NUMBER = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#.*|\W*\d.*|", re.I)
_SENTENCE = re.compile(r"[^\W\d](\W? [^\W\d]+){4}")
_NUMBER_LIKE = re.compile(r"\W*\d[\d\WeE]*")
_WHAT_A_SOURCE_IS = "Each line of a source is a word and its vector, or a word, a feature and a count."
_Order = tuple[int, int, int]  # the columns of the word, the feature and the count


class UnknownTextError(DsmoptError):
    """Text in which no counts or vectors can be seen."""


class WideFormat(NamedTuple):
    """A row of numbers for each word under a header, with the words in a later column or other text beside them."""

    path: Path
    header_line: int
    word_column: int


def text_format(path: Path, head: bytes) -> TextFormat | TripleFormat | WideFormat:
    """Return how the rows are read of the file that starts with `head`."""
    if b"\0\0" in head:
        raise DsmoptError(f"{path} is a binary file in no format that dsmopt reads. Save it in word2vec format.")
    start = _FileStart(path, head)
    sheet = start.sheet
    if start.size:
        return start.vectors(sheet)
    columns = zip(*(cells[:_SAMPLE_CELLS] for cells in sheet.rows if len(cells) == sheet.width), strict=True)
    if any(_mostly(map(_SENTENCE.search, cells)) for cells in columns):
        raise UnknownTextError(f"{path} has a column of sentences. {_WHAT_A_SOURCE_IS}")
    if len(sheet.body) == 1 and sheet.width > 2 and sheet.separator != SPACES and _is_text(sheet.rows[0]):
        raise UnknownTextError(f"{path} has only one line, of words or titles, and no counts or vectors below it.")
    headed, doubts = find_header(sheet, _NumbersJudge(sheet, start.is_quoted))
    found = start.format_of(headed if headed.body else sheet)
    for doubt in doubts:
        warn(doubt)
    return found


class _FileStart:
    """A sheet of a file's top lines and a sample of the next, without empty ones and comments."""

    def __init__(self, path: Path, head: bytes) -> None:
        self._path = path
        self._line_end = b"\n" if b"\n" in head or b"\r" not in head else b"\r"
        pieces = head.removeprefix(BOM_UTF8).split(self._line_end)[: None if len(head) < HEAD_BYTES else -1]
        self._first_bytes = list(
            accumulate((len(piece) + 1 for piece in pieces), initial=3 * head.startswith(BOM_UTF8))
        )
        lines = [(at, piece.decode(errors="replace").rstrip("\r")) for at, piece in enumerate(pieces, 1)]
        lines = [(at, text) for at, text in lines if _is_row(text)]
        self.size = _SIZE_LINE.fullmatch(lines[0][1]) if lines else None
        lines = lines[1:] if self.size else lines
        if self.size and not lines:
            raise DsmoptError(f"{path} has a header but no vectors. Is the file cut short?")
        if not lines:
            raise UnknownTextError(f"{path} has no lines of counts or vectors, or its first is longer than 256 KB.")
        sample = lines[:MAX_ROWS_ABOVE] + lines[MAX_ROWS_ABOVE :: 1 + len(lines) // _SAMPLE_LINES]
        numbers, texts = zip(*sample, strict=True)
        if all(re.fullmatch(r"[^\t]*\t[^\t]+ [^\t]+", text) for text in texts):
            separator = "\t"  # a tab after the word, spaces between the numbers
            rows = [[word, *values.split()] for word, values in (text.split("\t") for text in texts)]
        else:
            separator = find_separator([text[:300] for text in texts])
            rows = [split_line(text, separator) for text in texts]
        self.sheet = Sheet(str(path), rows, numbers, range(len(rows)), separator)
        self._is_indented = texts[-1].startswith("  ")  # as `uniq -c` writes its counts
        # In CSV, or where every line has them, quotation marks enclose words. Elsewhere they are words.
        later = texts[0 if self.size else len(texts) // 4 :]
        self.is_quoted = separator in ",;" or (len(texts) > 1 and all(re.match(r'\s*".+"', text) for text in later))

    def format_of(self, sheet: Sheet) -> TextFormat | TripleFormat | WideFormat:
        """Return the layout, given this sheet under its header. What a header spells out comes first."""
        if order := _titled_triples(sheet):
            return self._triples(sheet, order)
        if sheet.header is not None and (word_column := _column_of_words(sheet)) is not None:
            return WideFormat(self._path, sheet.lines[sheet.header], word_column)
        if order := _untitled_triples(sheet, self._is_indented):
            return self._triples(sheet, order)
        _check_vectors(sheet)
        return self.vectors(sheet)

    def vectors(self, sheet: Sheet) -> TextFormat:
        first_line = sheet.lines[sheet.body[0]]
        dimension = int(self.size[2]) if self.size else usual_width(sheet.sample) - 1
        values = [cell for cells in sheet.sample for cell in cells[-min(dimension, _SAMPLE_CELLS) :]]
        return TextFormat(
            self._path,
            dimension,
            self._first_bytes[first_line - 1],
            first_line,
            declared_rows=int(self.size[1]) if self.size else None,
            separator=sheet.separator,
            line_end=self._line_end,
            quoted=self.is_quoted,
            decimal_mark=decimal_mark(values, sheet.separator),
            titles=tuple(sheet.titles[-dimension:]) if len(sheet.titles) - dimension in (0, 1) else (),
        )

    def _triples(self, sheet: Sheet, order: _Order) -> TripleFormat:
        first_line, mark = sheet.lines[sheet.body[0]], decimal_mark(sheet.sampled(order[2]), sheet.separator)
        return TripleFormat(self._path, sheet.separator, order, first_line, self.is_quoted, mark, sheet.width)


class _NumbersJudge:
    """Tells titles from words with their numbers. A row that may be damaged data is left for its reader to refuse."""

    def __init__(self, sheet: Sheet, is_quoted: bool) -> None:
        self._rows, self._width, self._is_quoted = sheet.rows, sheet.width, is_quoted
        self._numeric = list(filter(sheet.is_numeric, _telling_columns(sheet)))

    def is_header(self, row: int) -> bool:
        """Such as pandas's `,0,1,2`, R's `V1 V2 V3`, `word,x,y`, or the features above a table of counts."""
        cells = self._rows[row]
        if len(cells) < max(self._width - 1, 2 if len(self._numeric) > 1 else 3):
            return False
        if not any(cell[:1].isalnum() for cell in cells[1:]):
            return False
        if len(cells) > self._width:
            return _is_text(cells) and number(cells[-1]) is None
        numbers = [re.sub(r"^\D+", "", cell) for cell in cells[1:_SAMPLE_CELLS]]
        counts_up = any(numbers == [str(first + step) for step in range(len(numbers))] for first in (0, 1, 2))
        # But `word 0 1` is that word's vector.
        is_numbered = counts_up and (not cells[0] or (len(numbers) > 2 and titles.WORD.search(cells[0])))
        return bool(is_numbered) or _is_text(cells if 0 in self._numeric else cells[1:])

    def is_data(self, row: int, is_under_titles: bool) -> bool:
        cells = self._rows[row]
        if is_under_titles and len(self._numeric) < 2:  # text in place of the one number may be a mistake
            return not (self.is_header(row) and any(map(titles.COUNT.search, cells)))
        values = [cells[column] for column in self._numeric if column < len(cells)]
        has_number = any(number(value) is not None for value in values)
        has_spaced_word = len(cells) > self._width and _ends_in_numbers(cells[-len(self._numeric) - 1 :])
        is_damaged = len(cells) == self._width and all(map(_FAILED_NUMBER.fullmatch, values))
        opens_a_cell = self._is_quoted and any(cell.startswith('"') for cell in cells)
        return not self.is_header(row) and (has_number or has_spaced_word or is_damaged or opens_a_cell)


def _telling_columns(sheet: Sheet) -> list[int]:
    """Return the first columns and the last. Those between are numbers, if there are any."""
    return [column for column in range(sheet.width) if column < _SAMPLE_CELLS or column == sheet.width - 1]


def _texts_and_numbers(sheet: Sheet) -> tuple[list[int], list[int]]:
    """Return the columns of text and of numbers, without an untitled one that numbers the rows."""
    has_row_numbers = not sheet.title(0) and sheet.is_numeric(0)
    columns = list(filter(sheet.sampled, _telling_columns(sheet)[has_row_numbers:]))
    numeric = list(filter(sheet.is_numeric, columns))
    return [column for column in columns if column not in numeric], numeric


def _titled_triples(sheet: Sheet) -> _Order | None:
    if len(sheet.titles) < sheet.width:
        return None
    texts, numeric = _texts_and_numbers(sheet)
    words, features, counts = (
        sheet.titled(pattern, range(sheet.width)) for pattern in (titles.PAIR_MEMBER, titles.FEATURE, titles.COUNT)
    )
    words = [column for column in words if column not in features]
    labels = sorted(words, key=lambda column: bool(titles.SECOND.search(sheet.title(column)))) + features
    # A table of counts may have the features `word`, `context` and `n` too, but has only one column of text.
    if len(labels) == 2 and len(counts) == 1 and (len(texts) > 1 or sheet.width <= 4):
        return labels[0], labels[1], counts[0]
    if len(texts) == 2 and sheet.titled(titles.RATING, numeric):
        raise DsmoptError(
            f"{sheet.origin} holds rated pairs, by its header. If its numbers are counts, title them `count`."
        )
    if len(numeric) == 1 and (len(texts) == 1 or (len(texts) == 2 and sheet.titled(titles.TAG, texts[1:]))):
        raise _frequency_list(sheet)
    return (texts[0], texts[1], numeric[0]) if (len(texts), len(numeric)) == (2, 1) else None


def _untitled_triples(sheet: Sheet, is_indented: bool) -> _Order | None:
    rows = [cells for cells in sheet.sample if len(cells) == 3]
    if sheet.width != 3 or not rows:
        return None
    columns = first, second, third = list(zip(*rows, strict=True))
    numbers = [sum(number(cell) is not None for cell in column) for column in columns]
    if 2 * min(numbers[1:]) >= len(rows):
        # Two-dimensional vectors, unless the words repeat and the values are whole: then features are numbers too.
        are_whole = _mostly(a.isdigit() or b.isdigit() for a, b in zip(first, second, strict=True))
        if not are_whole or 3 * len(set(first)) > 2 * len(rows) or len(rows) < 4:
            return None
    if numbers[0] == numbers[2] > numbers[1] and _falls(third) and _falls(first[::-1]):
        raise _frequency_list(sheet)  # rank, word, frequency
    is_count_first = numbers[0] > numbers[2] or (numbers[0] == numbers[2] and is_indented)
    order = _, feature, count = (1, 2, 0) if is_count_first else (0, 1, 2)
    if all(re.fullmatch(r"[A-Z][A-Z\d$]{1,4}", cell) for cell in columns[feature]) and _falls(columns[count]):
        raise _frequency_list(sheet)  # word, part of speech, frequency
    return order if 2 * numbers[count] >= len(rows) else None


def _column_of_words(sheet: Sheet) -> int | None:
    """Return it where a header shows that it is not the first column, or not the only one of text."""
    texts, numeric = _texts_and_numbers(sheet)
    is_mostly_numbers = 2 * sum(number(cell) is not None for cell in sheet.sample[0]) > max(2, sheet.width - 1)
    if len(sheet.titles) < sheet.width or texts in ([], [0]) or len(numeric) < 2 or not is_mostly_numbers:
        return None
    words = sheet.titled(titles.WORD, texts) or texts[:1]
    return words[0] if len(words) == 1 and len(sheet.titled(titles.PAIR_MEMBER, texts)) < 2 else None


def _check_vectors(sheet: Sheet) -> None:
    """Refuse a table whose rows are not words with their vectors."""
    rows = sheet.sample
    if not (_mostly(map(_ends_in_numbers, rows)) and sheet.is_numeric(1)):
        raise UnknownTextError(
            f"{sheet.origin} is a word list, text or other table, as on {sheet.quote(0)}. {_WHAT_A_SOURCE_IS}"
        )
    if _mostly(re.fullmatch(r"-?\d*\.\d+(e.*)?", cells[0]) for cells in rows if cells):
        raise DsmoptError(f"{sheet.origin} has numbers but no words. Start each line with its word.")
    if sheet.width > _MOST_FREQUENCY_COLUMNS:
        return
    first, last = ([number(cell) or 0 for cell in rows[row][1:]] for row in (0, -1))
    all_fall = _falls(sheet.sampled(1)) and all(high > low > 0 for high, low in zip(first, last, strict=False))
    is_evident = any(map(titles.FREQUENCY.search, sheet.titles[1:])) if sheet.titles else all_fall
    if is_evident or usual_width(rows) == 2:
        raise _frequency_list(sheet)


def _frequency_list(sheet: Sheet) -> DsmoptError:
    return DsmoptError(f"{sheet.origin} is a frequency list: it says nothing of words' contexts. {_WHAT_A_SOURCE_IS}")


def _is_row(text: str) -> bool:
    """Whether a line is neither empty nor a comment. `#` and `##` are words in many vocabularies."""
    if not is_remark(text):
        return bool(text.strip(" \t,;"))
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
