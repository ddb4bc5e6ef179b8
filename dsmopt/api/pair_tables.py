"""Giving a user's table of pairs back whole, with a column of similarities."""

import codecs
import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import IO

from dsmopt.api.pair_columns import norms_of, with_columns, without_nan
from dsmopt.data.sources.outputs import check_output_file
from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import trimmed
from dsmopt.data.tables.files import existing_file, read_head
from dsmopt.data.tables.numbers import number
from dsmopt.data.tables.sheet import Columns, Sheet
from dsmopt.data.tables.word_pairs import PairSheet, read_pair_sheet
from dsmopt.engine.model import Estimates, Model
from dsmopt.errors import DsmoptError
from dsmopt.report.tables import as_text
from dsmopt.runtime.writing import replacing

Value = str | float | None

_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_LABEL_TITLE = re.compile(r"(?<![a-z])(id|no|nr|item|code|section|version)(?![a-z])", re.IGNORECASE)
_FORMULA_AFTER_SEPARATOR = re.compile(r"[;,\t]\s*[=+\-@]")


def add_similarities(
    model: Model,
    file: str | os.PathLike[str],
    output: str | os.PathLike[str] | IO[str] | None,
    *,
    columns: Columns | str | None = None,
    sheet: str | None = None,
    norms: bool = False,
    resampled: Iterable[Model] | None = None,
    overwrite: bool = False,
) -> Estimates:
    """Give a table of word pairs back whole and in order, with a column `similarity`, empty where a word is unknown.

    If a lemma or a phrase's parts stood in for any word, a column `similarity_note` says where.

    Parameters
    ----------
    model
        What `load_model` returns.
    file
        A text table or an Excel workbook, with any further columns.
    output
        A file that ends in .csv, .tsv, .txt or .xlsx; an open text stream, for CSV; or None, to write nothing.
        A workbook keeps its other sheets, formats and formulas.
    columns
        The two columns of words, as titles or positions from 1, where they cannot be told.
    sheet
        The workbook's sheet, where several hold tables.
    norms
        Also add each word's frequency, and its density: the mean similarity with its ten nearest words. The table may
        then have one word a row, and gets no similarity.
    resampled
        The models of `resample` for the corpus that `model` was built on. They add a 95% interval, `low` to `high`.
    overwrite
        Replace `output` if it exists.

    Returns
    -------
    Estimates
        The `pairs`, their `similarities` and `notes`, and the `unknown` words, as from `Model.estimate`. Any
        intervals and norms are in `columns`, by title.
    """
    inputs = [file, model.inputs]
    target = _checked(Path(output).expanduser(), inputs, overwrite) if isinstance(output, str | os.PathLike) else output
    original = existing_file(file)
    table = read_pair_sheet(original, columns, sheet, or_words=norms and resampled is None)
    values: dict[str, Sequence[Value]]
    if len(table.columns) == 1:
        words = [word for (word,) in table.pairs]
        with_themselves = model.estimate(zip(words, words, strict=True))
        estimates = with_themselves._replace(pairs=table.pairs, columns=norms_of(model, words))
        values = {**estimates.columns}
    else:
        estimates = with_columns(model, model.estimate(table.pairs), norms=norms, resampled=resampled)
        values = {"similarity": without_nan(estimates.similarities), **estimates.columns}
    if any(estimates.notes):
        values["similarity_note" if "similarity" in values else "density_note"] = estimates.notes
    added = _AddedColumns(table, values)
    if isinstance(target, Path):
        with replacing(target) as partial:
            _write_file(partial, target.suffix.lower(), original, added)
    elif target is not None:
        _write_text(target, added, _separator(table.sheet, ".csv"))
    return estimates


class _AddedColumns:
    """What stands to the right of a table's last filled column."""

    def __init__(self, table: PairSheet, values: Mapping[str, Sequence[Value]]) -> None:
        self.sheet, self.word_columns = table.sheet, table.columns
        self.place = _filled_width(self.sheet)
        self.titles, columns = _free_titles(self.sheet, list(values)), values.values()
        self.of_row: dict[int, Sequence[Value]] = dict(zip(self.sheet.body, zip(*columns, strict=True), strict=True))
        if self.sheet.header is not None:
            self.of_row[self.sheet.header] = self.titles

    def rows(self) -> Iterator[tuple[list[str], Sequence[Value]]]:
        """Each row's own cells, and those added to it. A table without a header gets one."""
        sheet, place = self.sheet, self.place
        for row, cells in enumerate(sheet.rows):
            if sheet.header is None and row == sheet.body[0]:
                heads = ["word1", "word2"] if len(self.word_columns) == 2 else ["word"]
                names = dict(zip(self.word_columns, heads, strict=True))
                yield [names.get(column, f"column{column + 1}") for column in range(place)], self.titles
            if row == sheet.header and len(sheet.titles) > len(cells):  # R gives its row names no title
                cells = ["", *cells]
            if row not in self.of_row:
                yield cells if any(cells) else [], ()
            else:
                yield cells if len(cells) == place else (cells + [""] * place)[:place], self.of_row[row]


def _filled_width(sheet: Sheet) -> int:
    """Empty cells at the ends of all rows are mere formatting, or trailing separators."""
    width = sheet.width
    return max([width, *(len(trimmed(cells)) for cells in sheet.rows if len(cells) > width)])


def _free_titles(sheet: Sheet, wanted: list[str]) -> list[str]:
    """A user's own column `similarity`, such as one of ratings, keeps its title and its values."""
    taken = {title.casefold() for title in sheet.titles}
    endings = chain([""], (f"_{number}" for number in count(2)))
    numbered = ([re.sub("(_note)?$", rf"{ending}\1", title, count=1) for title in wanted] for ending in endings)
    return next(filter(taken.isdisjoint, numbered))


def _checked(path: Path, inputs: object, overwrite: bool) -> Path:
    if path.suffix.lower() not in (*_TEXT_SUFFIXES, ".xlsx"):
        raise DsmoptError(f"{path} must end in .csv, .tsv, .txt or .xlsx.")
    check_output_file(path, inputs, overwrite=overwrite)
    return path


def _separator(sheet: Sheet, suffix: str) -> str:
    if suffix == ".csv":
        return ";" if sheet.separator == ";" else ","
    return sheet.separator if suffix == ".txt" and sheet.separator in (",", ";") else "\t"


def _write_file(path: Path, suffix: str, original: Path, added: _AddedColumns) -> None:
    if suffix == ".xlsx":
        _write_workbook(path, original, added)
        return
    is_marked = added.sheet.tab is None and read_head(original).startswith(codecs.BOM_UTF8)  # as Excel saves UTF-8
    with path.open("w", encoding="utf-8-sig" if is_marked else "utf-8", newline="") as stream:
        _write_text(stream, added, _separator(added.sheet, suffix))


def _write_text(stream: IO[str], added: _AddedColumns, separator: str) -> None:
    texts = set(chain.from_iterable(added.sheet.rows))
    escaped = {text: safe for text in texts if (safe := as_text(text)) != text and text != "-" and number(text) is None}
    # A spreadsheet that expects another separator would start a new cell there.
    quotes_all = any(map(_FORMULA_AFTER_SEPARATOR.search, texts))
    writer = csv.writer(
        stream, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL
    )
    has_decimal_comma = separator != "," and added.sheet.decimal_comma
    for cells, values in added.rows():
        if escaped:
            cells = [escaped.get(cell, cell) for cell in cells]
        if has_decimal_comma:
            values = [repr(value).replace(".", ",") if isinstance(value, float) else value for value in values]
        writer.writerow([*cells, *values])


def _write_workbook(path: Path, original: Path, added: _AddedColumns) -> None:
    from dsmopt.data.tables import workbooks  # openpyxl is slow to import

    sheet = added.sheet
    if sheet.tab is not None:
        by_line = {sheet.lines[row]: values for row, values in added.of_row.items()}
        workbooks.copy_with_cells(original, path, sheet.tab, added.place + 1, by_line)
        return
    longest = max(len(cell) for cells in sheet.rows for cell in cells)
    if len(sheet.rows) >= workbooks.MOST_ROWS or longest > workbooks.MOST_CHARACTERS:
        raise DsmoptError(
            f"A workbook has room for {workbooks.MOST_ROWS:,} rows, and {workbooks.MOST_CHARACTERS:,} characters in "
            "a cell. Write .csv instead."
        )
    mark = "," if sheet.decimal_comma else "."
    numeric = {column for column in range(added.place) if _holds_quantities(sheet, column, mark)}
    numeric -= set(added.word_columns)

    def typed(column: int, cell: str) -> Value:
        return float(cell.replace(mark, ".")) if column in numeric and _is_plain_number(cell, mark) else cell or None

    rows = ([*(typed(column, cell) for column, cell in enumerate(cells)), *values] for cells, values in added.rows())
    workbooks.write_workbook(path, rows)


def _holds_quantities(sheet: Sheet, column: int, mark: str) -> bool:
    """Tell whether a column's numbers can be written as numbers. Labels such as 1.10 or 007 keep it all as text."""
    title, cells = sheet.title(column), [sheet.cell(row, column) for row in sheet.body]
    if titles.RATING.search(title) or titles.MEAN.search(title):
        return True
    numbers = [cell for cell in cells if number(cell) is not None]
    has_decimals = any(mark in cell for cell in numbers)
    return not (has_decimals and _LABEL_TITLE.search(title)) and all(
        _is_plain_number(cell, mark) and not re.search(rf"[{mark}]\d+0$", cell) for cell in numbers
    )


def _is_plain_number(cell: str, mark: str) -> bool:
    """Tell whether a spreadsheet, which keeps 15 digits, would hold the same digits."""
    return bool(re.fullmatch(rf"-?(0|[1-9][0-9]{{0,14}})([{mark}][0-9]+)?", cell))
