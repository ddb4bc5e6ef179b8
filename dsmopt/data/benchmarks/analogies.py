"""Analogies in a sheet: four words on a line, of which the first is to the second as the third is to the fourth."""

from dataclasses import replace

from dsmopt.data.benchmarks.benchmark import ANALOGIES, Benchmark
from dsmopt.data.tables.cells import trimmed
from dsmopt.data.tables.headers import headed_by
from dsmopt.data.tables.sheet import Columns, Sheet

_HEADERS = ("a b c d", "word1 word2 word3 word4", "w1 w2 w3 w4", "a a* b b*", "word1 word2 word3 target")


def holds_analogies(sheet: Sheet) -> bool:
    """Tell whether a table of four words has sections, as word2vec's file has, or uses its pairs on both sides."""
    questions = _without_sections(sheet)
    if sheet.separator == "|" or questions.width != 4 or any(map(questions.is_numeric, range(4))):
        return False
    rows = [trimmed(sheet.rows[row]) for row in questions.body]
    shared = {tuple(cells[:2]) for cells in rows} & {tuple(cells[2:]) for cells in rows}
    has_sections = any(_is_section(cells) for cells in sheet.rows)
    return has_sections or _has_header(questions) or 2 * sum(tuple(cells[2:]) in shared for cells in rows) > len(rows)


def read_analogies(sheet: Sheet, name: str, columns: Columns) -> Benchmark:
    """Return the analogies of all sections together."""
    sheet = _without_sections(sheet)
    is_named = any(isinstance(column, str) and not column.isdecimal() for column in columns)
    if sheet.header is None and (is_named or _has_header(sheet)):
        sheet = headed_by(sheet, sheet.body[0])
    chosen = list(map(sheet.position, columns))
    if len(chosen) not in (0, 4):
        raise sheet.fail("`columns` needs the four words of an analogy.")
    items = tuple(zip(*map(sheet.column, chosen or range(4)), strict=True))
    problem = "is not an analogy of four words, such as `man woman king queen`."
    sheet.require(map(all, items), problem)
    if not chosen:
        sheet.require_within(4, problem)
    return Benchmark(name, items, kind=ANALOGIES)


def _has_header(sheet: Sheet) -> bool:
    return bool(sheet.body) and " ".join(trimmed(sheet.titles or sheet.rows[sheet.body[0]])).casefold() in _HEADERS


def _is_section(cells: list[str]) -> bool:
    return " ".join(cells).startswith(": ") and len(trimmed(cells)) < 4


def _without_sections(sheet: Sheet) -> Sheet:
    return replace(sheet, body=[row for row in sheet.body if not _is_section(sheet.rows[row])])
