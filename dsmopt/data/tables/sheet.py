"""A user's table, whole, as cells of text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from unicodedata import normalize

from dsmopt.data.tables.cells import trimmed, usual_width
from dsmopt.data.tables.numbers import ambiguity, decimal_mark, number
from dsmopt.errors import DsmoptError, did_you_mean, listed

Columns = Sequence[str | int]

_SAMPLED_ROWS = 1000
_SPREADSHEET_ERRORS = frozenset(["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"])


@dataclass(frozen=True)
class Sheet:
    """Every row of a table, and which of them hold data. Rows and columns are numbered from 0."""

    origin: str  # what messages call it
    rows: list[list[str]]  # as saved: with titles, comments and empty rows, and of any length
    lines: Sequence[int]  # where each row starts in its file, from 1
    body: Sequence[int]  # the rows of data
    separator: str = ""  # empty unless it came from text
    tab: str | None = None  # its name in a workbook
    header: int | None = None  # the row of titles
    titles: Sequence[str] = ()  # one for each column, although R writes none for its row names
    uncalculated: Mapping[tuple[int, int], str] = field(default_factory=dict)  # formulas with no stored value

    @cached_property
    def sample(self) -> list[list[str]]:
        """Trimmed rows from all over the body, enough to tell what each column holds."""
        return [trimmed(self.rows[row]) for row in self.body[:: 1 + len(self.body) // _SAMPLED_ROWS]]

    @cached_property
    def width(self) -> int:
        return max(usual_width(self.sample), len(trimmed(self.titles)))

    @property
    def decimal_comma(self) -> bool:
        """Whether a number that is added to this table should be written with a comma."""
        mark = decimal_mark((cell for cells in self.sample for cell in cells), self.separator)
        return mark == "," or (not mark and self.separator == ";")

    def cell(self, row: int, column: int) -> str:
        cells = self.rows[row]
        return normalize("NFC", cells[column].strip()) if column < len(cells) else ""

    def column(self, column: int) -> list[str]:
        """The body's cells, trimmed. One that a spreadsheet failed to work out is an error."""
        cells = [self.cell(row, column) for row in self.body]
        if self.uncalculated or not _SPREADSHEET_ERRORS.isdisjoint(cells):
            for row, cell in zip(self.body, cells, strict=True):
                self._check_calculated(row, column, cell)
        return cells

    def numbers(self, column: int) -> list[float | None]:
        """The body's values, with None for a cell that holds no number. An ambiguous number is an error."""
        cells = self.column(column)
        mark = decimal_mark(cells, self.separator)
        for row, cell in zip(self.body, cells, strict=True):
            if problem := ambiguity(cell, mark):
                raise self.fail(f"in {self.quote(row)}, {problem}.")
        return list(map(number, cells))

    def sampled(self, column: int) -> list[str]:
        """The sample's cells that are not empty."""
        return [cells[column] for cells in self.sample if column < len(cells) and cells[column]]

    def is_numeric(self, column: int) -> bool:
        cells = self.sampled(column)
        formulas = set(self.uncalculated.values())
        return bool(cells) and 2 * sum(cell in formulas or number(cell) is not None for cell in cells) >= len(cells)

    def title(self, column: int) -> str:
        return self.titles[column] if column < len(self.titles) else ""

    def titled(self, pattern: re.Pattern[str], columns: Iterable[int]) -> list[int]:
        return [column for column in columns if pattern.search(self.title(column))]

    def position(self, column: str | int) -> int:
        """Of a column given by its title, or by its number from 1."""
        folded = [title.casefold() for title in self.titles]
        if isinstance(column, str) and (name := normalize("NFC", column.strip()).casefold()) in folded:
            if folded.count(name) > 1:
                raise self.fail(f"several columns are titled {column!r}. Give the number of the one you mean, from 1.")
            return folded.index(name)
        if str(column).strip().isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        hint = did_you_mean(str(column), self.titles)
        raise self.fail(f"there is no column {column!r}.{hint} Columns: {self.describe(range(self.width))}.")

    def describe(self, columns: Iterable[int]) -> str:
        return listed([f"{at + 1} ({self.title(at) or self.cell(self.body[0], at)!r})" for at in columns], 12)

    def quote(self, row: int) -> str:
        text = " | ".join(trimmed(self.rows[row]))
        return f"line {self.lines[row]} ({text[:70] + '...' * (len(text) > 70)!r})"

    def require(self, are_sound: Iterable[object], problem: str) -> None:
        """Refuse the first row of the body that is not sound. In the message, `problem` follows the row."""
        for row, is_sound in zip(self.body, are_sound, strict=True):
            if not is_sound:
                raise self.fail(f"{self.quote(row)} {problem}")

    def require_within(self, width: int, problem: str) -> None:
        """Refuse the first row of the body that has anything after so many cells."""
        self.require((not "".join(self.rows[row][width:]).strip() for row in self.body), problem)

    def fail(self, problem: str) -> DsmoptError:
        return DsmoptError(f"{self.origin}: {problem}")

    def _check_calculated(self, row: int, column: int, cell: str) -> None:
        if (row, column) in self.uncalculated:
            problem = f"the formula {cell} but not its value. Open the workbook in a spreadsheet and save it again"
        elif cell in _SPREADSHEET_ERRORS:
            problem = f"the error {cell}. Correct it, or remove the row"
        else:
            return
        from openpyxl.utils import get_column_letter

        raise self.fail(
            f"cell {get_column_letter(column + 1)}{self.lines[row]}, on {self.quote(row)}, holds {problem}."
        )


def as_columns(columns: Columns | str | None) -> Columns:
    """Columns as a list, or typed as `prime,target`."""
    return columns.split(",") if isinstance(columns, str) else list(columns or ())
