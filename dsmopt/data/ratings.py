"""Benchmarks from names, files and Python objects."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsmopt.data import builtin
from dsmopt.data.benchmark import Benchmark
from dsmopt.data.readers import files, tables
from dsmopt.data.readers.rating_tables import Columns, Table, read_benchmark
from dsmopt.data.readers.tables import Row
from dsmopt.errors import DsmoptError, did_you_mean

MAX_CHARACTERS = 50_000_000
_TAGGED = re.compile(r"(.+)-[nvjar]")


def load_benchmark(benchmark: Any, *, columns: Columns | str | None = None, keep_tags: bool = False) -> Benchmark:
    """Rated pairs or synonym questions: a built-in name, a file, a data frame, or rows such as `(word, word, 7.5)`.

    `columns` gives titles, or positions from 1, where they cannot be told: two words and the rating, or a question's
    word, answer and other choices. Tags such as MEN's `sun-n` are removed unless `keep_tags` is set.

    >>> load_benchmark([("cat", "dog", 9), ("cat", "sun", 1)]).ratings
    (9.0, 1.0)
    """
    if isinstance(benchmark, Benchmark):
        return benchmark
    if isinstance(columns, str):
        columns = columns.split(",")
    if isinstance(benchmark, str) and (name := builtin.canonical_name(benchmark)):
        loaded = read_benchmark(_file_table(builtin.locate(name)), name, None)
        return builtin.repaired(loaded)
    if isinstance(benchmark, str | os.PathLike):
        path = _existing(Path(benchmark))
        loaded = read_benchmark(_file_table(path), path.stem, columns)
    else:
        loaded = read_benchmark(_object_table(benchmark), "ratings", columns)
    if keep_tags or not all(_TAGGED.fullmatch(word) for word in loaded.words):
        return loaded
    return replace(loaded, items=tuple(tuple(word[:-2] for word in item) for item in loaded.items))


def _existing(path: Path) -> Path:
    if not path.suffix and not path.exists():
        hint = did_you_mean(path.name, builtin.BENCHMARKS) or " `dsmopt list benchmarks` shows the names."
        raise DsmoptError(f"{path} is neither a file nor a built-in benchmark.{hint}")
    return files.existing_file(path)


def _file_table(path: Path) -> Table:
    if "xl/workbook.xml" in files.archive_members(path):
        return _workbook_table(path)
    if b"\0\0" in (head := files.read_head(path)) or head.startswith(b"\x93NUMPY"):
        raise DsmoptError(f"{path} is a binary file. Ratings come as a text table or an Excel workbook.")
    with files.open_text(path) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise DsmoptError(f"{path} is larger than {MAX_CHARACTERS // 10**6} MB, the limit for a file of ratings.")
    numbered = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;|\x1a")]
    lines = [(at, line) for at, line in numbered if not tables.is_remark(line)]
    separator = tables.find_separator([line for _, line in lines[:200]])
    rows = [Row(at, _cells(line, separator)) for at, line in lines]
    rows = [row for row in rows if row.cells]
    table = Table(str(path), rows, cut_at=separator)
    _use_commented_lines(table, [(at, line) for at, line in numbered if line.startswith("#")], separator)
    return table


def _cells(line: str, separator: str) -> list[str]:
    """A line typed with another separator than the rest still counts, if it is plainly a rated pair."""
    cells = tables.split_line(line, separator)
    if len(cells) < 3 and separator != tables.SPACES:
        for other in tables.SEPARATORS:
            pair = tables.split_line(line, other)
            if len(pair) == 3 and tables.number(pair[2]) is not None and not re.search(r"[\t;,:|]", "".join(pair[:2])):
                return pair
    return cells


def _use_commented_lines(table: Table, commented: list[tuple[int, str]], separator: str) -> None:
    """Tell `#tag sun 3` (a pair) from `#remark`, and keep a header whose first title is `#` or starts with it."""
    width = tables.usual_width(row.cells for row in table.rows)
    for at, line in commented:
        cells = tables.split_line(line, separator)
        if len(cells) != width:
            table.rows = [row for row in table.rows if row.line != at]
        elif separator != tables.SPACES and table.rows and at < table.rows[0].line:
            if all(tables.number(cell) is None for cell in cells) and any(map(tables.number, table.rows[0].cells)):
                table.rows.insert(0, Row(at, [cells[0].lstrip("# "), *cells[1:]]))


def _workbook_table(path: Path) -> Table:
    import pandas as pd

    with files.reporting_damage(path):
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    filled = {name: sheet for name, sheet in sheets.items() if not sheet.empty} or sheets
    name, sheet = next(iter(filled.items()))
    if len(filled) > 1:
        files.warn(f"{path} has several sheets; read only the first, {name!r}.")
    return Table(str(path), _rows(sheet.itertuples(index=False)))


def _object_table(data: Any) -> Table:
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
    rows = (Row(at, tables.trimmed(map(str, record))) for at, record in enumerate(records, 1))
    return [row for row in rows if row.cells]
