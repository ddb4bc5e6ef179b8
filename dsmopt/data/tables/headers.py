"""Where a sheet's header ends and its data begin."""

import re
from dataclasses import replace
from typing import Protocol

from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import trimmed
from dsmopt.data.tables.numbers import number
from dsmopt.data.tables.sheet import Columns, Sheet
from dsmopt.errors import listed, warn

_FAILED_NUMBER = re.compile(r"|[-+]?(nan|inf|infinity)|n/?a|null|none|[-?.]+|[#=].*|(.*\W)?\d[\d.,]*(\W.*)?", re.I)
MAX_ROWS_ABOVE = 30


class RowJudge(Protocol):
    """Knows the titles and the data of one kind of table."""

    def is_header(self, row: int) -> bool: ...

    def is_data(self, row: int, is_under_titles: bool) -> bool: ...


def with_header(sheet: Sheet, columns: Columns = ()) -> Sheet:
    """A table of words without what stands above its data. The user may have named some `columns`."""
    if not sheet.body:
        raise sheet.fail("there are no pairs, questions or categories.")
    if sheet.header is not None:
        return sheet
    sheet, doubts = find_header(sheet, _WordsJudge(sheet, columns))
    if not sheet.body:
        raise sheet.fail("there is a header, but no pairs or other words below it.")
    for doubt in doubts:
        warn(doubt)
    return sheet


def find_header(sheet: Sheet, judge: RowJudge) -> tuple[Sheet, list[str]]:
    """Return the sheet from its first row of data on, and the warnings that are due if it is then read.

    The last row above the data is the header, if it could be one.
    """
    first_rows = sheet.body[:MAX_ROWS_ABOVE]
    starts = (
        at for at, row in enumerate(first_rows) if judge.is_data(row, at > 0 and judge.is_header(first_rows[at - 1]))
    )
    start = next(starts, int(judge.is_header(sheet.body[0])))
    above, body = list(sheet.body[:start]), sheet.body[start:]
    headed, doubts = replace(sheet, body=body), []
    if above and body:
        last, filled = above[-1], len(trimmed(sheet.rows[above[-1]]))
        is_next_to_data = sheet.lines[last] + 1 == sheet.lines[body[0]]
        if judge.is_header(last):
            headed = headed_by(headed, above.pop())
        elif filled >= sheet.width and len(above) > 1 and judge.is_header(above[-2]):  # units stand under the titles
            headed = headed_by(headed, above.pop(-2))
        elif filled >= max(min(sheet.width, 3), sheet.width - 1):
            headed = headed_by(headed, above.pop())
            doubts.append(f"{sheet.origin}: took {sheet.quote(last)} for the header.")
        elif filled == sheet.width - 1 and is_next_to_data:  # a first row that lacks a cell must not pass for a title
            headed = replace(sheet, body=[above.pop(), *body])
    if above:
        doubts.append(f"{sheet.origin}: skipped the text above the table: {listed(list(map(sheet.quote, above)))}.")
    return headed, doubts


def headed_by(sheet: Sheet, header: int) -> Sheet:
    """The sheet with this row as its header."""
    names = [sheet.cell(header, column) for column in range(len(sheet.rows[header]))]
    body = [row for row in sheet.body if row > header]
    if body and names[0] and len(names) == len(sheet.rows[body[0]]) - 1 and sheet.cell(body[0], 0).isdigit():
        names.insert(0, "")  # R gives its row names no title
    return replace(sheet, header=header, titles=names, body=body)


class _WordsJudge:
    """Tells titles from data, by the names that the user gave, by well-known titles, and by where numbers belong."""

    def __init__(self, sheet: Sheet, columns: Columns) -> None:
        self._sheet = sheet
        self._numeric = list(filter(sheet.is_numeric, range(sheet.width)))
        self._names = {name.strip().casefold() for name in columns if isinstance(name, str) and not name.isdigit()}
        self._is_rated = bool(self._numeric) or len(sheet.body) == 1
        # Words such as w1 and w2 look like titles; the last row shows whether they are the table's words.
        self._trusts_titles = self._is_rated or not self._has_titles(sheet.body[-1])

    def is_header(self, row: int) -> bool:
        is_named = not self._names.isdisjoint(cell.strip().casefold() for cell in self._sheet.rows[row])
        return is_named or (self._trusts_titles and self._has_titles(row))

    def is_data(self, row: int, is_under_titles: bool) -> bool:
        """A short row is a title, unless it follows the header."""
        if not is_under_titles and sum(map(bool, trimmed(self._sheet.rows[row]))) < min(self._sheet.width, 3):
            return False
        values = [self._sheet.cell(row, column) for column in self._numeric]
        if values and all(number(value) is not None for value in values):
            return True
        return not self.is_header(row) and all(map(_FAILED_NUMBER.fullmatch, values))

    def _has_titles(self, row: int) -> bool:
        cells = trimmed(self._sheet.rows[row])

        def titled(*patterns: re.Pattern[str]) -> int:
            return sum(any(pattern.search(cell) for pattern in patterns) for cell in cells)

        if self._is_rated and (titled(titles.WORD, titles.RATING) >= 2 or any(map(titles.RATING.search, cells[2:]))):
            return True
        if titled(titles.PAIR_MEMBER) >= 2 and (self._sheet.separator != "|" or len(cells) == 2):
            return True
        if titled(titles.PAIR_MEMBER) and (titled(titles.CATEGORY) or (self._is_rated and titled(titles.COUNT))):
            return True
        if [cell.casefold() for cell in cells] in (["a", "b"], ["x", "y"]):
            return True
        has_more_than_letters = any(len(cell) > 1 for cell in cells)
        return has_more_than_letters and 3 * titled(titles.QUESTION, titles.ANSWER, titles.CHOICE) >= 2 * len(cells)
