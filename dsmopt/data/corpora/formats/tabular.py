"""CSV, TSV and workbooks with a column of text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any, NamedTuple

from dsmopt.data.corpora.formats.fields import (
    WORDS_IN_PROSE,
    choice_in_words,
    is_text_name,
    text_elsewhere,
    text_fields,
    word_count,
)
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, EMPTY, Document, NotACorpusError, UnclearFieldError, peek
from dsmopt.data.corpora.streams import lines
from dsmopt.data.tables.cells import DELIMITERS, find_separator, table_lines, usual_width
from dsmopt.data.tables.reading import cell_text, opened_workbook
from dsmopt.errors import DsmoptError

SUFFIXES = (".csv", ".tsv", ".tab")
_ONE_COLUMN = "\0"
_SAMPLE_ROWS = 200
_MISSING = {"", "NA", "N/A", "#N/A", "NULL", "null", "None", "nan", "NaN", r"\N"}
_VALUE = re.compile(r"[-+]?[\d.,:/ -]*\d|\w+://\S+|.*[.!?]")
_UNSPACED = re.compile(r"[,;][^\s\d]")
Rows = Sequence[list[str]]


class _Layout(NamedTuple):
    places: list[int]  # of the text
    width: int
    first_row: int
    header: list[str] | None
    details: list[str]
    spare: dict[int, str]  # the columns that are empty beside the text, and so may hold it where it is missing


def table_document(
    start: str, blocks: Iterator[str], file: str, asked: str | None, is_expected: bool
) -> Document | None:
    """Return the texts of a table, or None if this is none. Prose must not pass for one by its commas."""
    delimiter = _delimiter(start, is_expected)
    if delimiter is None:
        return None
    is_quoted, rows = _sample(start.split("\n"), delimiter)
    if delimiter != _ONE_COLUMN and not _is_table(rows, delimiter, is_expected):
        return None
    layout = _layout(rows, asked, file)
    document = Document(file, "table", iter(()), details=layout.details)
    rows_of_text = _even_rows(_rows(lines(blocks), delimiter, is_quoted), layout, delimiter, file)
    document.texts = _texts(rows_of_text, layout, document)
    return document


def _delimiter(start: str, is_expected: bool) -> str | None:
    first = [line for line in start[:20_000].split("\n", 10)[:10] if line.strip()] or [""]
    if is_expected and is_text_name(first[0].strip('"')) and not any(each in first[0] for each in DELIMITERS):
        return _ONE_COLUMN
    has_bare_commas = is_expected or bool(_UNSPACED.search(first[0]))
    if has_bare_commas and not is_expected and not any(map(is_text_name, re.split('[,;"]', first[0][:1000]))):
        has_bare_commas = all(map(_UNSPACED.search, first[:2]))
    among = [each for each in DELIMITERS if (has_bare_commas or each not in ",;") and each in "".join(first)]
    return find_separator(table_lines(start), least=2, among=among) if among else None


def _rows(text_lines: Iterable[str], delimiter: str, is_quoted: bool) -> Any:
    csv.field_size_limit(2**31 - 1)
    quoting = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    ended = (f"{line}\n" for line in text_lines)
    return csv.reader(ended, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)  # type: ignore[arg-type]


def _sample(text_lines: list[str], delimiter: str) -> tuple[bool, Rows]:
    """Return whether cells are quoted, and the first rows. TSV is often saved with no quoting."""
    rows: list[list[str]] = []
    try:
        rows.extend(islice(_rows(text_lines, delimiter, is_quoted=True), _SAMPLE_ROWS))
    except csv.Error as error:
        is_cut_short = "end of data" in str(error) and len(text_lines) - len(rows) > 3 and len(rows) > 1
        if not is_cut_short and (delimiter in ("\t", _ONE_COLUMN) or len(rows) < 2):
            return False, list(islice(_rows(text_lines, delimiter, is_quoted=False), _SAMPLE_ROWS))
    return delimiter != "\t" or any(line.startswith('"') or '\t"' in line for line in text_lines), rows


def _is_table(rows: Rows, delimiter: str, is_expected: bool) -> bool:
    filled = [row for row in rows if any(row) and not row[0].startswith(("#", "sep="))]
    width = _width(filled)
    if width < 2:
        return False
    has_names = any(map(is_text_name, next(row for row in filled if len(row) == width)))
    fit = sum(len(row) == width for row in filled) / len(filled)
    if delimiter == "\t":  # indented prose has tabs too, but nothing before them
        return fit >= 0.6 and sum(sum(map(bool, row)) > 1 for row in filled) > len(filled) / 2
    if is_expected:
        return has_names or fit >= 0.6
    return fit >= 0.9 and len(filled) >= (2 if has_names or delimiter == "|" else 3)


def _width(rows: Rows) -> int:
    """Return the width of a header that names the text; else the commonest."""
    headers = (row for row in rows[:5] if len(row) > 1 and any(map(is_text_name, row)) and _are_titles(row))
    return len(next(headers, [])) or usual_width(rows)


def _are_titles(row: list[str]) -> bool:
    return all(word_count(cell) <= WORDS_IN_PROSE and not _VALUE.fullmatch(cell) for cell in row)


def _layout(rows: Rows, asked: str | None, file: str) -> _Layout:
    """Return where the text stands. Titles and comments may stand above the header, and there may be no header."""
    filled = {place: row for place, row in enumerate(rows) if "".join(row).strip()}
    width = _width(list(filled.values()))
    least_cells = min(2, max((sum(map(bool, row)) for row in filled.values()), default=0))
    whole = [place for place, row in filled.items() if len(row) == width]
    named = [place for place in whole[:10] if _names_the_text(rows[place], asked)]
    top = next(iter(named or [place for place in whole if sum(map(bool, rows[place])) >= least_cells]), None)
    if top is None:
        raise NotACorpusError(f"{file} is an empty table.")
    header = rows[top] if named or _are_titles(rows[top]) else None
    names, first_row = _column_names(header or [""] * width), top + bool(header)
    samples = {name: [row[place] for row in rows[first_row:] if place < len(row)] for place, name in enumerate(names)}
    chosen = text_fields(samples, asked, file, "table")
    places = list(map(names.index, chosen))
    beside = {
        at for row in rows[first_row:] if _cells(row, places) for at, cell in enumerate(row) if cell not in _MISSING
    }
    spare = {} if asked else {at: name for at, name in enumerate(names) if at not in beside}
    return _Layout(places, width, first_row, header, choice_in_words(chosen, samples, "column"), spare)


def _column_names(header: list[str]) -> list[str]:
    names = [cell.strip() or str(place) for place, cell in enumerate(header, 1)]
    return [name if names.count(name) == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]


def _names_the_text(row: list[str], asked: str | None) -> bool:
    if asked and not asked.replace(",", "").isdecimal():
        return not {asked.casefold(), asked.casefold().split(",")[0]}.isdisjoint(
            cell.strip().casefold() for cell in row
        )
    return any(is_text_name(cell) and " " not in cell.strip() for cell in row) and not any(map(_VALUE.fullmatch, row))


def _even_rows(rows: Any, layout: _Layout, delimiter: str, file: str) -> Iterator[list[str]]:
    """Yield the rows of the body. One of another width is an error if its text could be lost."""
    width, last = layout.width, max(layout.places)
    try:
        for row in islice(rows, layout.first_row, None):
            if len(row) > width and last == width - 1:  # the text has the delimiter in it, and no quotation marks
                yield [*row[:last], f"{delimiter} ".join(row[last:])]
            elif len(row) > last and not any(row[width:]):
                yield row
            elif any(word_count(cell) > WORDS_IN_PROSE for cell in row) and not row[0].startswith("#"):
                raise csv.Error(f"it has {len(row)} fields, and the rows before it have {width}")
    except csv.Error as error:
        raise DsmoptError(
            f"{file}, line {rows.line_num}: {error}. Check its quotation marks, or save the table again as CSV."
        ) from None


def _cells(row: list[str], places: Iterable[int]) -> list[str]:
    return [row[place] for place in places if place < len(row) and row[place] not in _MISSING]


def _texts(rows: Iterable[list[str]], layout: _Layout, document: Document) -> Iterator[str]:
    named = [place for place, name in layout.spare.items() if is_text_name(name)]
    for row in filter(any, rows):
        if row == layout.header:  # joined files repeat it
            continue
        if cells := _cells(row, layout.places) or _cells(row, named):
            yield "\n".join(cells) + DOCUMENT_END
            continue
        for place, name in layout.spare.items():
            if word_count("".join(_cells(row, [place]))) >= WORDS_IN_PROSE:
                raise text_elsewhere(document, name)
        document.left_out[EMPTY] += 1


def workbook_document(content: IO[bytes], file: str, asked: str | None) -> Document:
    """Return the texts of every sheet that has a column of them."""
    document = Document(file, "table", iter(()))

    def texts() -> Iterator[str]:
        faults = []
        with opened_workbook(content, file) as sheets:
            for name, sheet in sheets.items():
                cells = (list(map(cell_text, row)) for row in sheet.iter_rows(values_only=True))
                first, rows = peek(cells, _SAMPLE_ROWS)
                width = max(map(len, first), default=0)
                try:
                    layout = _layout([row + [""] * (width - len(row)) for row in first], asked, file)
                except UnclearFieldError:
                    raise
                except DsmoptError as fault:
                    faults.append(fault)
                    document.left_out[f"sheet without such text ({name})"] += any(map(any, first))
                    continue
                document.details += [detail for detail in layout.details if detail not in document.details]
                yield from _texts(islice(rows, layout.first_row, None), layout, document)
        if len(faults) == len(sheets):
            raise max(faults, key=lambda fault: not isinstance(fault, NotACorpusError))

    document.texts = texts()
    return document
