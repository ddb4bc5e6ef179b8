"""A table of ratings or questions, and where its header ends."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import Row, number, usual_width
from dsmopt.errors import DsmoptError, did_you_mean, listed, warn

Columns = Sequence[str | int]

_FAILED_NUMBER = re.compile(r"|[-+]?(nan|inf|infinity)|n/?a|null|none|[-?.]+|#.*|(.*\W)?\d[\d.,]*(\W.*)?", re.I)
_LABEL = re.compile(r"[nvajr]|nn|vb|jj|rb|nouns?|verbs?|adj(ectives?)?|adv(erbs?)?|[a-z_-]*\d+", re.I)
_MAX_ROWS_ABOVE = 30


@dataclass
class Table:
    """Rows that are neither empty nor comments. `origin` names them in messages."""

    origin: str
    rows: list[Row]
    header: Row | None = None
    cut_at: str = ""  # the separator, for a table that came from text

    @property
    def width(self) -> int:
        return max(usual_width(row.cells for row in self.rows), len(self.header.cells) if self.header else 0)

    def fail(self, problem: str) -> DsmoptError:
        return DsmoptError(f"{self.origin}: {problem}")

    def column(self, position: int) -> list[str]:
        return [row.cell(position) for row in self.rows]

    def title(self, position: int) -> str:
        return self.header.cell(position) if self.header else ""

    def titled(self, pattern: re.Pattern[str], positions: Iterable[int]) -> list[int]:
        return [at for at in positions if pattern.search(self.title(at))]

    def is_numeric(self, position: int) -> bool:
        sample = [cell for cell in self.column(position) if cell][-200:]
        return bool(sample) and 2 * sum(number(cell) is not None for cell in sample) >= len(sample)

    def without_labels(self, positions: list[int]) -> list[int]:
        """Leave out columns of parts of speech and of identifiers, unless the words themselves look like those."""
        words = [at for at in positions if not all(map(_LABEL.fullmatch, self.column(at)))]
        return words if len(words) >= 2 else positions

    def describe(self, positions: Iterable[int]) -> str:
        return listed([f"{at + 1} ({self.title(at) or self.rows[0].cell(at)!r})" for at in positions], 12)

    def position(self, column: str | int) -> int:
        """Of a column given by its title, or by its number from 1."""
        known = self.header.cells if self.header else []
        folded = [title.casefold() for title in known]
        if isinstance(column, str) and column.strip().casefold() in folded:
            return folded.index(column.strip().casefold())
        if str(column).strip().isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        hint = did_you_mean(str(column), known)
        raise self.fail(f"there is no column {column!r}.{hint} Columns: {self.describe(range(self.width))}.")

    def take_header(self, columns: Columns) -> None:
        """Remove what stands above the data, and keep the last such row as the header if it is as wide."""
        width = self.width
        numeric = list(filter(self.is_numeric, range(width)))
        names = {column.casefold() for column in columns if isinstance(column, str) and not column.isdigit()}
        # Words such as w1 and w2 look like titles; the last row shows whether they are the table's words.
        by_titles = bool(numeric) or len(self.rows) == 1 or not _has_titles(self.rows[-1], is_rated=False)

        def is_header(row: Row) -> bool:
            is_named = bool(names & {cell.casefold() for cell in row.cells})
            return is_named or (by_titles and _has_titles(row, is_rated=bool(numeric) or len(self.rows) == 1))

        def is_data(row: Row) -> bool:
            if sum(map(bool, row.cells)) < min(width, 3):
                return False
            if numeric and all(number(row.cell(at)) is not None for at in numeric):
                return True
            return not is_header(row) and all(_FAILED_NUMBER.fullmatch(row.cell(at)) for at in numeric)

        starts = (index for index, row in enumerate(self.rows[:_MAX_ROWS_ABOVE]) if is_data(row))
        start = next(starts, int(is_header(self.rows[0])))
        above, self.rows = self.rows[:start], self.rows[start:]
        if not self.rows:
            raise self.fail("there is a header, but no pairs or questions below it.")
        if above and len(above[-1].cells) >= max(3, width - 1):
            self.header = above.pop()
            if len(self.header.cells) == width - 1 and self.rows[0].cell(0).isdigit() and self.title(0):
                self.header.cells.insert(0, "")  # R gives its row names no title
            if not is_header(self.header):
                warn(f"{self.origin}: took {self.header} for the header.")
        elif above and numeric and len(above[-1].cells) == width - 1 and above[-1].line + 1 == self.rows[0].line:
            self.rows.insert(0, above.pop())  # a first pair that lacks its rating must not pass for a title
        if above:
            warn(f"{self.origin}: skipped the text above the table: {listed(above)}.")


def _has_titles(row: Row, *, is_rated: bool) -> bool:
    def titled(*patterns: re.Pattern[str]) -> int:
        return sum(any(pattern.search(cell) for pattern in patterns) for cell in row.cells)

    if is_rated and (titled(titles.WORD, titles.RATING) >= 2 or any(map(titles.RATING.search, row.cells[2:]))):
        return True
    has_more_than_letters = any(len(cell) > 1 for cell in row.cells)
    return has_more_than_letters and 3 * titled(titles.QUESTION, titles.ANSWER, titles.CHOICE) >= 2 * len(row.cells)
