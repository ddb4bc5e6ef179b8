"""CSV, TSV and workbooks with a column of text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import IO

from dsmopt.data.corpora.formats.fields import is_text_name, text_field, word_count
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, NotACorpusError, Reading
from dsmopt.data.corpora.streams import lines
from dsmopt.errors import DsmoptError

SUFFIXES = (".csv", ".tsv", ".tab")
_DELIMITERS = "\t,;|"
_SAMPLE_ROWS = 200
_MISSING = {"NA", "N/A", "#N/A", "NULL", "null", "None", "nan", "NaN", r"\N"}
_VALUE = re.compile(r"[-+]?[\d.,:/ -]*\d|\w+://\S+|.*[.!?]")
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    is_quoted: bool

    def rows(self, text_lines: Iterable[str]) -> "csv._reader":  # type: ignore[name-defined]
        csv.field_size_limit(2**31 - 1)
        quoting = csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE
        ended = (f"{line}\n" for line in text_lines)
        return csv.reader(ended, delimiter=self.delimiter, quoting=quoting, strict=True, skipinitialspace=True)  # type: ignore[arg-type]


@dataclass(frozen=True)
class _TextColumn:
    name: str
    place: int
    width: int
    first_row: int
    header: tuple[str, ...] = ()


def table_reading(start: str, file: str, asked: str | None, is_expected: bool) -> Reading | None:
    """None if the text is no table. Unless a table `is_expected`, prose must not pass for one by its commas."""
    found = _dialect(start.split("\n")[: 20 * _SAMPLE_ROWS], is_expected or asked is not None)
    if found is None:
        return None
    dialect, rows = found
    column = _text_column(rows, asked, file)
    read = partial(_read_delimited, file=file, dialect=dialect, column=column)
    return Reading("table", read, details=(f"column {column.name}",))


def _dialect(text_lines: list[str], is_expected: bool) -> tuple[_Dialect, Rows] | None:
    """The delimiter that gives the most rows of one width."""
    first = next((line for line in text_lines if line.strip()), "")
    if is_expected and is_text_name(first.strip('"')) and not re.search(f"[{_DELIMITERS}]", first):
        return _Dialect("\0", is_quoted=False), [[line.strip('"')] for line in text_lines[:_SAMPLE_ROWS]]
    best, best_fit = None, (0.0, False)
    for delimiter in _DELIMITERS:
        unspaced = re.compile(rf"\{delimiter}[^\s\d]")
        is_prose = delimiter in ",;" and not (is_expected or unspaced.search(first))
        if is_prose or not any(delimiter in line for line in text_lines[:10]):
            continue
        dialect, rows = _sampled(text_lines, delimiter)
        filled = [row for row in rows if any(row) and not row[0].startswith(("#", "sep="))]
        width = _usual_width(filled)
        if width < 2:
            continue
        has_names = any(map(is_text_name, next(row for row in filled if len(row) == width)))
        fit = sum(len(row) == width for row in filled) / len(filled)
        if delimiter == "\t":  # indented prose has tabs too, but nothing before them
            is_table = fit >= 0.6 and sum(sum(map(bool, row)) > 1 for row in filled) > len(filled) / 2
        else:
            first_lines = [line for line in text_lines if line.strip()][: 1 if has_names else 2]
            is_unspaced = all(map(unspaced.search, first_lines))
            is_evident = delimiter == "|" or (is_unspaced and (has_names or len(filled) >= 3))
            is_table = is_expected or (is_evident and len(filled) >= 2 and fit >= 0.9)
        if is_table and (fit + has_names, delimiter == "\t") > best_fit and (has_names or fit >= 0.6):
            best, best_fit = (dialect, rows), (fit + has_names, delimiter == "\t")
    return best


def _sampled(text_lines: list[str], delimiter: str) -> tuple[_Dialect, Rows]:
    """Tab-separated text is often saved with no quoting, so that a quotation mark there is only punctuation."""
    rows: list[list[str]] = []
    is_quoted = delimiter != "\t" or any(line.startswith('"') or '\t"' in line for line in text_lines)
    try:
        rows.extend(islice(_Dialect(delimiter, is_quoted).rows(text_lines), _SAMPLE_ROWS))
    except csv.Error as error:
        is_cut_short = "end of data" in str(error) and len(text_lines) - len(rows) > 3 and len(rows) > 1
        if not is_cut_short and (delimiter == "\t" or len(rows) < 2):
            unquoted = _Dialect(delimiter, is_quoted=False)
            return unquoted, list(islice(unquoted.rows(text_lines), _SAMPLE_ROWS))
    return _Dialect(delimiter, is_quoted), rows


def _usual_width(rows: Rows) -> int:
    """That of a header which names the text; else the commonest."""
    for row in rows[:5]:
        if len(row) > 1 and any(map(is_text_name, row)) and all(word_count(cell) <= 3 for cell in row):
            return len(row)
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _text_column(rows: Rows, asked: str | None, file: str) -> _TextColumn:
    """Titles and comments may stand above the header, and there may be no header."""
    filled = [(place, row) for place, row in enumerate(rows) if any(cell.strip() for cell in row)]
    width = _usual_width([row for _, row in filled])
    most_cells = max((sum(map(bool, row)) for _, row in filled), default=0)
    full = [(place, row) for place, row in filled if len(row) == width and sum(map(bool, row)) >= min(2, most_cells)]
    if not full:
        raise NotACorpusError(f"{file} is an empty table.")
    named = [(place, row) for place, row in filled[:10] if len(row) == width and _names_the_text(row, asked)]
    first_row, first = named[0] if named else full[0]
    has_header = bool(named) or all(word_count(cell) <= 3 and not _VALUE.fullmatch(cell) for cell in first)
    names = [cell.strip() if has_header and cell.strip() else str(place) for place, cell in enumerate(first, 1)]
    names = [name if names.count(name) == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]
    body = rows[first_row + has_header :]
    samples = {name: [row[place] for row in body if place < len(row)] for place, name in enumerate(names)}
    name = text_field(samples, asked, file, "table")
    return _TextColumn(name, names.index(name), width, first_row + has_header, tuple(first) if has_header else ())


def _names_the_text(row: Sequence[str], asked: str | None) -> bool:
    if asked and not asked.isdecimal():
        return asked.casefold() in (cell.strip().casefold() for cell in row)
    return any(is_text_name(cell) and " " not in cell.strip() for cell in row) and not any(map(_VALUE.fullmatch, row))


def _read_delimited(blocks: Iterable[str], file: str, dialect: _Dialect, column: _TextColumn) -> Iterator[str]:
    rows = dialect.rows(lines(blocks))
    place, width, is_last = column.place, column.width, column.place == column.width - 1
    header = list(column.header)
    try:
        for row in islice(rows, column.first_row, None):
            if len(row) == width:
                text = row[place]
            elif len(row) > width and is_last:  # the text has the delimiter in it, and no quotation marks
                text = f"{dialect.delimiter} ".join(row[place:])
            elif len(row) > place and not any(row[width:]):
                text = row[place]
            elif any(word_count(cell) > 3 for cell in row) and not row[0].startswith("#"):
                raise csv.Error(f"it has {len(row)} fields, and the rows before it have {width}")
            else:
                continue
            if text not in _MISSING and row != header:  # joined files repeat the header
                yield text + DOCUMENT_END
    except csv.Error as error:
        raise DsmoptError(
            f"{file}, line {rows.line_num}: {error}. Check its quotation marks, or save the table again as CSV."
        ) from None


def workbook_texts(content: IO[bytes], file: str, asked: str | None) -> tuple[str, Iterator[str]]:
    """The name of the text column, and its texts in every sheet that has one."""
    from openpyxl import load_workbook

    try:
        workbook = load_workbook(content, read_only=True, data_only=True)
    except (KeyError, ValueError, SyntaxError) as error:
        raise DsmoptError(f"{file} cannot be read as a workbook ({error}). Save it again, as .xlsx or CSV.") from None
    sheets, faults = [], []
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
        sample = list(islice(rows, _SAMPLE_ROWS))
        width = max(map(len, sample), default=0)
        try:
            column = _text_column([row + [""] * (width - len(row)) for row in sample], asked, file)
        except DsmoptError as error:
            faults.append(error)
            continue
        sheets.append((column, islice(chain(sample, rows), column.first_row, None)))
    if not sheets:
        raise max(faults, key=lambda fault: not isinstance(fault, NotACorpusError))
    # A sheet of notes is no part of the corpus where another has a column that is called text.
    sheets = [(column, rows) for column, rows in sheets if is_text_name(column.name)] or sheets

    def texts() -> Iterator[str]:
        with closing(workbook):
            for column, rows in sheets:
                cells = (row[column.place] for row in rows if column.place < len(row))
                yield from (cell.replace("_x000D_", "") + DOCUMENT_END for cell in cells if cell not in _MISSING)

    return sheets[0][0].name, texts()
