"""Sheets from text files, Excel workbooks and Python objects. Their headers are yet to be found."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from dsmopt.data.tables import files, titles
from dsmopt.data.tables.cells import (
    SEPARATORS,
    SPACES,
    find_separator,
    is_remark,
    saved_cells,
    table_lines,
    trimmed,
    usual_width,
)
from dsmopt.data.tables.json_records import json_records
from dsmopt.data.tables.numbers import number
from dsmopt.data.tables.sheet import Sheet
from dsmopt.data.tables.signatures import key_of
from dsmopt.errors import DsmoptError, listed

MAX_CHARACTERS = 200_000_000
_JSON_LINES = re.compile(rb'\n\{ *"\w+" *:.*\}\s*\n\{ *"\w+" *:')


def read_sheet(path: Path, tab: str | None = None, encoding: str = "utf-8") -> Sheet:
    """Return a text table, JSON records, the one tab of a workbook that holds a table, or the tab that is named."""
    if files.is_workbook(path):
        return _workbook_sheet(path, tab)
    head = files.read_head(path, readable=["json"] if encoding == "utf-8" else ["json", "utf-16"])
    if b"\0\0" in head and encoding == "utf-8":
        raise DsmoptError(f"{path} is a binary file, not a text table or an Excel workbook.")
    with files.open_text(path, encoding) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise DsmoptError(f"{path} is larger than {MAX_CHARACTERS // 10**6} MB, the limit for a table of words.")
    if key_of(head) == "json":
        return _json_sheet(text, str(path))
    if _JSON_LINES.search(head):
        raise DsmoptError(f"{path} is JSON Lines, with something else before it. Remove that.")
    return text_sheet(text, str(path))


def _json_sheet(text: str, origin: str) -> Sheet:
    records = list(json_records([text], origin))
    if len(records) < 2 or not all(isinstance(record, dict) for record in records):
        raise DsmoptError(f"{origin} is JSON, but no list of records. Save it as JSON Lines, or as a text table.")
    return replace(object_sheet(records), origin=origin)


def text_sheet(text: str, origin: str) -> Sheet:
    lines = text.removesuffix("\n").split("\n")
    sample = table_lines(text)
    separator = _separator(sample)
    starts, records = _records(lines, separator) if '"' in text else (range(1, len(lines) + 1), lines)
    width = usual_width(trimmed(saved_cells(line, separator)) for line in sample if not line.startswith("#"))
    rows = [saved_cells(record, separator) for record in records]
    body: list[int] = []
    holds_texts = False  # which may start with any character
    for row, cells in enumerate(rows):
        if "".join(cells).strip() and (holds_texts or not _is_comment(records[row], cells, width, separator)):
            holds_texts |= not body and separator != SPACES and any(map(titles.TEXT.search, cells[:2]))
            body.append(row)
            if len(cells) < min(width, 3):
                rows[row] = _typed_with_another_separator(records[row]) or cells
    return Sheet(origin, rows, starts, body, separator)


def _separator(lines: list[str]) -> str:
    """The one that gives three columns, or else two. Spaces may lie inside cells, and a comma inside a number."""
    of_three, of_two = find_separator(lines, least=3), find_separator(lines, least=2)
    rows = [trimmed(saved_cells(line, of_three)) for line in lines]
    if usual_width(rows) < 3:
        return of_two
    has_decimal_commas = of_two == "," and all(number(cell) is not None for cell in rows[-1] if "," in cell)
    return of_two if of_three in (SPACES, ":") and not has_decimal_commas else of_three


def _records(lines: list[str], separator: str) -> tuple[list[int], list[str]]:
    """The numbers and the text of the lines, joined where a quoted cell holds a line break."""
    mark = re.escape(separator)
    opens_cell = re.compile(rf'(^|{mark})"((""|[^"{mark}])(""|[^"])*+)?$')
    closes_cell = re.compile(rf'(""|[^"])*+"({mark}|$)')
    starts, records, start = [], [], 0
    while start < len(lines):
        end = start + 1
        if separator != SPACES and lines[start].count('"') % 2 and opens_cell.search(lines[start]):
            last = next((at for at in range(end, len(lines)) if lines[at].count('"') % 2), None)
            end = last + 1 if last and closes_cell.match(lines[last]) else end
        starts.append(start + 1)
        records.append("\n".join(lines[start:end]))
        start = end
    return starts, records


def _typed_with_another_separator(line: str) -> list[str] | None:
    """The cells of a line that is plainly a rated pair."""
    for separator in SEPARATORS:
        cells = trimmed(saved_cells(line, separator))
        if len(cells) == 3 and number(cells[2]) is not None and not re.search(r"[\t;,:|]", cells[0] + cells[1]):
            return cells
    return None


def _is_comment(line: str, cells: list[str], width: int, separator: str) -> bool:
    """A line that starts with # is still a row if it fits the table: a hashtag's pair, or a header such as `#,a,b`."""
    if not line.startswith("#"):
        return is_remark(line)
    if line.startswith("#N/A"):
        return False
    return line.startswith("# ") or (separator == SPACES and is_remark(line)) or len(trimmed(cells)) != width


def _workbook_sheet(path: Path, tab: str | None) -> Sheet:
    with (
        files.reporting_damage(path),
        path.open("rb") as file,
        opened_workbook(file, path) as stored,
        opened_workbook(file, path, stored_values=False) as written,
    ):
        name = _chosen_tab(stored, tab, path)
        rows, formulas = [], {}
        for row, cells in enumerate(written[name].iter_rows()):
            rows.append([cell_text(cell.value) for cell in cells])
            formulas.update({(row, at): rows[row][at] for at, cell in enumerate(cells) if cell.data_type == "f"})
        for row, cells in enumerate(stored[name].iter_rows() if formulas else ()):
            for at, cell in enumerate(cells):
                if (row, at) in formulas and (cell.value is not None or cell.data_type == "str"):
                    rows[row][at] = cell_text(cell.value)
                    del formulas[row, at]
    return Sheet(str(path), rows, range(1, len(rows) + 1), _filled(rows), tab=name, uncalculated=formulas)


def _chosen_tab(tabs: dict[str, Any], tab: str | None, path: Path) -> str:
    widths = {}
    for name, each in tabs.items():
        first_rows = each.iter_rows(max_row=50, values_only=True)
        widths[name] = max((len(trimmed(map(cell_text, row))) for row in first_rows), default=0)
    # Beside a table of three columns, a tab of two is a legend or notes.
    least = max(1, min(3, max(widths.values(), default=0)))
    fitting = [name for name, width in widths.items() if (name == tab if tab else width >= least)]
    if len(fitting) != 1:
        problem = f"no sheet {tab!r}" if tab else f"{len(fitting)} sheets with {least} or more columns"
        names = listed(list(map(repr, widths)), 12)
        raise DsmoptError(f"{path} has {problem}. Name one of {names} with the option `sheet`, or save it as CSV.")
    return fitting[0]


@contextmanager
def opened_workbook(content: IO[bytes], name: object, stored_values: bool = True) -> Iterator[dict[str, Any]]:
    """Yield openpyxl's sheets by name, which give either the formulas or the values that were stored for them."""
    from openpyxl import load_workbook

    try:
        book = load_workbook(content, read_only=True, data_only=stored_values)
    except (KeyError, ValueError, SyntaxError) as error:
        raise DsmoptError(f"{name} cannot be read as a workbook ({error}). Save it again, as .xlsx or CSV.") from None
    with closing(book):
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write wrong ones
        yield {sheet.title: sheet for sheet in book.worksheets}


def object_sheet(data: Any) -> Sheet:
    """A data frame, rows, or a mapping of pairs to ratings or of categories to words. The header is the first row."""
    if hasattr(data, "itertuples"):
        frame = data.reset_index() if any(data.index.names) else data
        names = [title if isinstance(title, str) else "" for title in frame.columns]
        return _headed("The data frame", names, frame.astype(object).fillna("").itertuples(index=False))
    if isinstance(data, Mapping) and all(isinstance(key, str) for key in data):
        if all(isinstance(category, str) for category in data.values()):
            return _headed("The mapping", ["word", "category"], data.items())
        return _headed("The mapping", ["word", "category"], ((word, name) for name in data for word in data[name]))
    records: list[Any] = [(*pair, rating) for pair, rating in data.items()] if isinstance(data, Mapping) else list(data)
    if records and all(isinstance(record, Mapping) for record in records):
        keys = list(dict.fromkeys(key for record in records for key in record))
        return _headed("The rows", list(map(str, keys)), (map(record.get, keys) for record in records))
    return _headed("The rows", [], (record.split() if isinstance(record, str) else record for record in records))


def _headed(origin: str, names: list[str], records: Iterable[Iterable[object]]) -> Sheet:
    rows = [names, *(list(map(cell_text, record)) for record in records)]
    return Sheet(origin, rows, range(len(rows)), [row for row in _filled(rows) if row], header=0, titles=names)


def cell_text(value: object) -> str:
    """Return a value as text. Excel spells out the carriage return in a cell's line break."""
    return "" if value is None else str(value).replace("_x000D_", "")


def _filled(rows: list[list[str]]) -> list[int]:
    return [row for row, cells in enumerate(rows) if "".join(cells).strip()]
