"""Words in categories: a table `word,category`, a column of words for each category, or a folder of lists."""

import re
from collections.abc import Iterable
from pathlib import Path

from dsmopt.data.benchmarks.rated_pairs import read_pairs
from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import SPACES, keyword
from dsmopt.data.tables.files import is_documentation, is_workbook, read_head
from dsmopt.data.tables.headers import headed_by
from dsmopt.data.tables.labels import read_word_list
from dsmopt.data.tables.sheet import Sheet
from dsmopt.errors import DsmoptError, warn

Members = list[tuple[str, str]]  # each word with its category

_MOST_QUESTION_COLUMNS = 6
_LONGEST_ENTRY = 8  # words; a longer line is a sentence


def list_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not is_documentation(path.name))


def members_of_lists(paths: Iterable[Path]) -> Members:
    """Each file lists the words of one category, and its name is the category's."""
    members = []
    for path in paths:
        words = [] if _is_running_text(path) else read_word_list(path)
        if not words:
            raise DsmoptError(f"{path} is not a list of words. A folder of categories has a word a line in each file.")
        members += [(word, re.sub(r"(\.\w{1,4})+$", "", path.name)) for word in words]
    return members


def _is_running_text(path: Path) -> bool:
    if is_workbook(path):
        return False
    entries = re.split(rb"[\r\n\t,;]", read_head(path))
    return any(len(entry.split()) > _LONGEST_ENTRY for entry in entries if not entry.startswith(b"#"))


def titled_columns(sheet: Sheet, texts: list[int]) -> list[int] | None:
    """The columns of the word and of its category, where the header names a category and not a pair."""
    categories = sheet.titled(titles.CATEGORY, range(sheet.width))
    others = [column for column in texts if column not in categories]
    words = sheet.titled(titles.PAIR_MEMBER, others) or others
    if not categories or len(words) != 1:
        return None
    if len(categories) > 1:
        raise sheet.fail(
            f"the category could be in any of the columns {sheet.describe(categories)}. "
            "Name the word's column and the category's with the option `columns`."
        )
    return [words[0], categories[0]]


def by_repeats(sheet: Sheet, columns: list[int]) -> list[int] | None:
    """Of two columns, the word's and then the category's, if one has few entries and the other hardly repeats any."""
    distinct = {column: len(set(sheet.column(column))) for column in columns}
    category, word = sorted(columns, key=distinct.__getitem__)
    rows = len(sheet.body)
    return [word, category] if 1 < distinct[category] <= rows / 3 and distinct[word] >= 0.8 * rows else None


def members_of_rows(sheet: Sheet, columns: list[int]) -> Members:
    sheet.require(sheet.column(columns[1]), "lacks its category. Write it in every row, and merge no cells.")
    pairs = read_pairs(sheet, columns)
    spellings = {keyword(category): category for _, category in reversed(pairs)}  # Fruit and fruit are one
    members = [(word, spellings[keyword(category)]) for word, category in pairs]
    if sheet.header is None and all(category != members[0][1] for _, category in members[1:]):
        warn(f"{sheet.origin}: took {sheet.quote(sheet.body[0])} for the header.")
        return members[1:]
    return members


def holds_columns(sheet: Sheet, texts: list[int]) -> bool:
    """Whether each column plainly lists a category. The sheet's first row may or may not have passed for a header."""
    if sheet.separator == SPACES or sheet.titled(titles.ANSWER, texts) or sheet.titled(titles.PAIR_MEMBER, texts):
        return False
    headed = with_names(sheet)
    texts = without_notes(sheet, texts)
    columns = [headed.sampled(column) for column in texts]
    if min(map(len, columns), default=0) < 2 or not all(map(headed.title, texts)) or len(texts) < 2:
        return False
    words = [word for column in columns for word in column]
    if len(set(words)) < 0.8 * len(words) or any(len(set(column)) < 0.8 * len(column) for column in columns):
        return False
    names = [headed.title(column) for column in texts]
    stand_out = all(name[0].isupper() for name in names) and 2 * sum(map(str.islower, words)) > len(words)
    if _are_known_names(names) or (stand_out and len(texts) > 2):
        return True
    if sheet.separator == "|" and not sheet.titles:
        return False
    if len(texts) == 2 or not all(_has_no_gaps(headed, column) for column in texts):
        return False
    return len(texts) == 3 or len(texts) > _MOST_QUESTION_COLUMNS or len(set(map(len, columns))) > 1


def refuse_a_row_for_each(sheet: Sheet) -> None:
    """Such a table would pass for questions, or for other categories in columns."""
    names = sheet.sampled(0)
    if sheet.separator == "|" or any(sheet.titles) or len(names) < 2 or _are_known_names(sheet.sample[0]):
        return
    lengths = list(map(len, sheet.sample))
    is_wide_and_ragged = max(lengths) > _MOST_QUESTION_COLUMNS and lengths != sorted(lengths, reverse=True)
    if _are_known_names(names) or is_wide_and_ragged:
        raise sheet.fail(
            "this seems to have a row for each category. Transpose it, so that each has a column under its name, "
            "or write a row for each word under the header `word,category`."
        )


def members_of_columns(sheet: Sheet, columns: list[int]) -> Members:
    headed = with_names(sheet)
    if nameless := [column for column in columns if not headed.title(column)]:
        raise sheet.fail(f"column {nameless[0] + 1} has no title. Write each category's name above its words.")
    headed.require_within(len(headed.titles), "has a word under no title. Write each category's name above it.")
    return [(word, headed.title(column)) for column in columns for word in headed.column(column) if word]


def with_names(sheet: Sheet) -> Sheet:
    """The sheet with its first row for a header, unless it has one."""
    return sheet if any(sheet.titles) else headed_by(sheet, sheet.body[0])


def without_notes(sheet: Sheet, columns: list[int]) -> list[int]:
    headed = with_names(sheet)
    return [column for column in columns if not titles.NOTE.search(headed.title(column))]


def _are_known_names(names: list[str]) -> bool:
    return 2 * sum(bool(titles.CATEGORY_NAME.search(name)) for name in names) >= len(names)


def _has_no_gaps(sheet: Sheet, column: int) -> bool:
    cells = sheet.column(column)
    return all(cells[: len(cells) - cells.count("")])
