"""The two columns of words in a table of pairs, rated or not."""

import os
import re
from typing import NamedTuple

from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import SPACES
from dsmopt.data.tables.files import existing_file
from dsmopt.data.tables.headers import headed_by, with_header
from dsmopt.data.tables.reading import read_sheet
from dsmopt.data.tables.sheet import Columns, Sheet, as_columns

_TAG_OR_IDENTIFIER = re.compile(r"[nvajr]|nn|vb|jj|rb|nouns?|verbs?|adj(ectives?)?|adv(erbs?)?|[a-z_-]*\d+", re.I)


class PairSheet(NamedTuple):
    sheet: Sheet
    columns: tuple[int, ...]
    pairs: list[tuple[str, ...]]  # one for each row in `sheet.body`; a word is empty where its cell is


def read_pair_sheet(
    file: str | os.PathLike[str],
    columns: Columns | str | None = None,
    tab: str | None = None,
    *,
    or_words: bool = False,
) -> PairSheet:
    """A text table or workbook, whole, with its pairs. `columns` gives two titles or positions from 1.

    With `or_words`, it may have one word a row.
    """
    columns = as_columns(columns)
    sheet = with_header(read_sheet(existing_file(file), tab), columns)
    chosen = list(map(sheet.position, columns))
    if or_words and len(single := chosen or _lone_word_column(sheet)) == 1:
        if sheet.header is None and titles.PAIR_MEMBER.search(sheet.cell(sheet.body[0], single[0])):
            sheet = headed_by(sheet, sheet.body[0])
        return PairSheet(sheet, tuple(single), [(word,) for word in sheet.column(single[0])])
    chosen = chosen or word_columns(sheet, text_columns(sheet))
    if len(chosen) != 2 or chosen[0] == chosen[1]:
        raise sheet.fail("`columns` needs two different columns of words.")
    if sheet.separator == SPACES and sheet.width == 2:
        are_pairs = (len(sheet.rows[row]) == 2 for row in sheet.body)
        sheet.require(are_pairs, "is not a pair. Entries with spaces need tabs or commas between.")
    if sheet.separator == "," and sheet.titles:
        sheet.require_within(len(sheet.titles), "has more cells than the header. Quote an entry with a comma.")
    first, second = chosen
    return PairSheet(sheet, (first, second), list(zip(sheet.column(first), sheet.column(second), strict=True)))


def _lone_word_column(sheet: Sheet) -> list[int]:
    """Return the columns that may hold words: those whose titles say so, or else all that hold text."""
    words = without_tags(sheet, text_columns(sheet), least=0)
    return sheet.titled(titles.PAIR_MEMBER, words) or words


def text_columns(sheet: Sheet) -> list[int]:
    """The columns that hold text, but for those of notes."""
    columns = [column for column in range(sheet.width) if not titles.NOTE.search(sheet.title(column))]
    return [column for column in columns if sheet.sampled(column) and not sheet.is_numeric(column)]


def without_tags(sheet: Sheet, columns: list[int], least: int = 2) -> list[int]:
    """Leave out columns of parts of speech and of identifiers. If too few are left, the words look like those."""
    words = [column for column in columns if not all(map(_TAG_OR_IDENTIFIER.fullmatch, sheet.sampled(column)))]
    return words if len(words) >= least else columns


def word_columns(sheet: Sheet, texts: list[int], rating: int | None = None) -> list[int]:
    """The two of these columns of text that hold the words, in the pair's order."""
    if len(texts) < 2:
        raise sheet.fail(f"{sheet.quote(sheet.body[0])} is not a pair of words.")
    words = without_tags(sheet, texts)
    before_rating = [column for column in words if rating is not None and column < rating]
    for found in (
        texts,
        sheet.titled(titles.WORD, texts),
        sheet.titled(titles.PAIR_MEMBER, texts),
        words,
        before_rating,
    ):
        if len(found) == 2:
            return sorted(found, key=lambda column: bool(titles.SECOND.search(sheet.title(column))))
    raise sheet.fail(
        f"the words could be in any two of the columns {sheet.describe(texts)}. Name them with the option `columns`."
    )
