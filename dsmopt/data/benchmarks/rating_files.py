"""Tables of ratings from text files, Excel workbooks and Python objects."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from dsmopt.data.benchmarks.rating_tables import Table
from dsmopt.data.tables import cells as tables
from dsmopt.data.tables import files
from dsmopt.data.tables.cells import Row
from dsmopt.errors import DsmoptError, listed

MAX_CHARACTERS = 50_000_000
_MAX_LINES_IN_A_CELL = 20


def file_table(path: Path, sheet: str | None = None, least_columns: int = 3) -> Table:
    if "xl/workbook.xml" in files.archive_members(path):
        return _workbook_table(path, sheet, least_columns)
    if b"\0\0" in (head := files.read_head(path)) or head.startswith(b"\x93NUMPY"):
        raise DsmoptError(f"{path} is a binary file. Ratings come as a text table or an Excel workbook.")
    with files.open_text(path) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise DsmoptError(f"{path} is larger than {MAX_CHARACTERS // 10**6} MB, the limit for a file of ratings.")
    lines = text.split("\n")
    sample = [line[:1000] for line in lines[:1000] if line.strip(" \t,;|") and not tables.is_remark(line)]
    separator = tables.find_separator(sample[:200], least_columns)
    records = [(_row(at, record, separator), record) for at, record in _records(lines, separator)]
    width = tables.usual_width(row.cells for row, record in records if row.cells and not record.startswith("#"))
    rows = [row for row, record in records if row.cells and not _is_comment(row, record, width, separator)]
    return Table(str(path), rows, cut_at=separator)


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, joined where a quoted cell holds a line break."""
    mark = re.escape(separator)
    opens, closes = re.compile(rf'(^|{mark})"(""|[^"{mark}])(""|[^"])*$'), re.compile(rf'(""|[^"])*"({mark}|$)')
    end = 0
    for start, line in enumerate(lines):
        if start < end:
            continue
        end = start + 1
        if separator != tables.SPACES and line.count('"') % 2 and opens.search(line):
            following = range(end, min(len(lines), end + _MAX_LINES_IN_A_CELL))
            end = next((at + 1 for at in following if closes.match(lines[at])), end)
        yield start + 1, " ".join(lines[start:end])


def _row(at: int, line: str, separator: str) -> Row:
    return Row(at, _cells(line, separator), len(line) - len(line.rstrip(separator)))


def _cells(line: str, separator: str) -> list[str]:
    """A line typed with another separator than the rest still counts, if it is plainly a rated pair."""
    cells = tables.split_line(line, separator)
    if len(cells) < 3:
        for other in tables.SEPARATORS:
            pair = tables.split_line(line, other)
            if len(pair) == 3 and tables.number(pair[2]) is not None and not re.search(r"[\t;,:|]", "".join(pair[:2])):
                return pair
    return cells


def _is_comment(row: Row, line: str, width: int, separator: str) -> bool:
    """A line that starts with # is still a row if it fits the table: a hashtag's pair, or a header such as `#,a,b`."""
    if not line.startswith("#"):
        return tables.is_remark(line)
    is_remark = line.startswith("# ") or (separator == tables.SPACES and tables.is_remark(line))
    return is_remark or len(row.cells) != width


def _workbook_table(path: Path, sheet: str | None, least_columns: int) -> Table:
    import pandas as pd

    with files.reporting_damage(path):
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    fitting = [name for name, frame in sheets.items() if (name == sheet if sheet else frame.shape[1] >= least_columns)]
    if len(fitting) != 1:
        names = listed([repr(name) for name in sheets], 12)
        problem = f"no sheet {sheet!r}" if sheet else f"{len(fitting)} sheets with {least_columns} or more columns"
        raise DsmoptError(f"{path} has {problem}. Name one of {names} with the option `sheet`, or save it as CSV.")
    return Table(str(path), _rows(sheets[fitting[0]].itertuples(index=False)))


def object_table(data: Any) -> Table:
    if hasattr(data, "itertuples"):
        if any(data.index.names):
            data = data.reset_index()
        header = Row(0, [title if isinstance(title, str) else "" for title in data.columns])
        return Table("The data frame", _rows(data.astype(object).fillna("").itertuples(index=False)), header)
    try:
        records = [(*pair, rating) for pair, rating in data.items()] if isinstance(data, Mapping) else data
        return Table("The rows", _rows(records), Row(0, []), cut_at="|")
    except TypeError:
        raise DsmoptError(
            f"A benchmark is a name, a path, a data frame or rows of words and ratings; got {type(data).__name__}."
        ) from None


def _rows(records: Iterable[Iterable[object]]) -> list[Row]:
    rows = []
    for at, record in enumerate(records, 1):
        cells = (
            record.split() if isinstance(record, str) else record.values() if isinstance(record, Mapping) else record
        )
        rows.append(Row(at, tables.trimmed("" if cell is None else str(cell) for cell in cells)))
    return [row for row in rows if row.cells]
