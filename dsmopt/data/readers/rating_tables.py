"""Finding rated pairs or synonym questions in a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

from dsmopt.data.benchmark import Benchmark
from dsmopt.data.readers.files import listed, warn
from dsmopt.data.readers.tables import Row, number, usual_width
from dsmopt.errors import DsmoptError, did_you_mean

Columns = Sequence[str | int]

_WORD_TITLE = re.compile(
    r"(first|second|left|right)?[ _]?(w|word|term|lemma|concept|wort|mot|palabra|sz[oó])[ _.#-]?(\d|a|b|one|two)?", re.I
)
_MEAN_TITLE = re.compile(r"\b(mean|average|avg|media|promedio|átlag)\b", re.I)
_RATING_TITLE = re.compile(
    r"\b(score|rating|sim|similarity|relatedness|gold|human|simlex\d*|similitud|puntuación|hasonlóság|pontszám)\b", re.I
)
_SPREAD_TITLE = re.compile(r"\b(sd|std|stdev|dev|deviation|var|variance|se|error|rank|count|n|id)\b", re.I)
_ANSWER_TITLE = re.compile(r"\b(answer|correct|right|key|synonym|solution|respuesta|válasz)\b", re.I)
_CHOICE_TITLE = re.compile(r"(choice|option|distractor|alternative|wrong|foil|opción)[ _]?\w?|[a-e]", re.I)
_MISSING = re.compile(r"|[-+]?(nan|inf|infinity)|n/?a|null|none|[-?.]+|#.*|(.*\W)?\d[\d.,]*(\W.*)?", re.I)
_LABEL = re.compile(r"[nvajr]|nn|vb|jj|rb|nouns?|verbs?|adj(ectives?)?|adv(erbs?)?|[a-z_-]*\d+", re.I)
_NAME_THEM = "Name the two word columns and the rating column with the option `columns`"


@dataclass
class Table:
    """Rows that are neither empty nor comments. `origin` names them in messages."""

    origin: str
    rows: list[Row]
    header: Row | None = None
    cut_at: str = ""  # the separator, for a table that came from text

    def fail(self, problem: str) -> DsmoptError:
        return DsmoptError(f"{self.origin}: {problem}")

    def column(self, position: int) -> list[str]:
        return [_cell(row, position) for row in self.rows]

    def title(self, position: int) -> str:
        return _cell(self.header, position).replace("_", " ") if self.header else ""

    def describe(self, positions: Sequence[int]) -> str:
        return listed([f"{at + 1} ({self.title(at) or _cell(self.rows[0], at)!r})" for at in positions], 12)


def read_benchmark(table: Table, name: str, columns: Columns | None) -> Benchmark:
    """Every row below the header becomes an item, or an error that gives its line."""
    if not table.rows:
        raise table.fail("there are no pairs or questions.")
    if table.header is None:
        _take_header(table, columns or ())
    width = max(usual_width(row.cells for row in table.rows), len(table.header.cells) if table.header else 0)
    chosen = [_position(table, column, width) for column in columns] if columns else range(width)
    filled = [at for at in chosen if any(table.column(at))]
    numeric = [at for at in filled if _is_numeric(table.column(at))]
    texts = [at for at in filled if at not in numeric]
    if columns:
        if len(chosen) < 3 or len(set(chosen)) < len(chosen):
            raise table.fail("`columns` needs three different columns: two of words, then one of ratings.")
        if len(chosen) > 3:
            return _questions(table, name, list(chosen))
        return _pairs(table, name, list(chosen[:2]), chosen[2], width)
    numeric = [at for at in numeric if not _is_row_number(table, at, texts, numeric)]
    if _holds_questions(table, texts, numeric):
        return _questions(table, name, _question_columns(table, texts, numeric, width))
    if len(texts) < 2 or not numeric:
        raise table.fail(
            f"{table.rows[0]} is neither a rated pair (two words and a number) nor a synonym question "
            f"(word | answer | other choices). Columns of words: {len(texts)}; of numbers: {len(numeric)}."
        )
    rating = _rating_column(table, numeric)
    return _pairs(table, name, _word_columns(table, texts, rating), rating, width)


def _cell(row: Row, position: int) -> str:
    return row.cells[position] if position < len(row.cells) else ""


def _is_numeric(cells: Sequence[str]) -> bool:
    sample = [cell for cell in cells if cell][:200]
    return bool(sample) and 2 * sum(number(cell) is not None for cell in sample) >= len(sample)


def _is_row_number(table: Table, position: int, texts: list[int], numeric: list[int]) -> bool:
    """Whole numbers to the left of the words count the rows, unless nothing else could be the rating."""
    in_front = bool(texts) and position < texts[0] and all(cell.isdigit() for cell in table.column(position))
    return in_front and not _RATING_TITLE.search(table.title(position)) and (len(numeric) > 1 or len(texts) > 3)


def _has_known_titles(row: Row, columns: Columns) -> bool:
    named = {column.casefold() for column in columns if isinstance(column, str) and not column.isdigit()}
    if named & {cell.casefold() for cell in row.cells}:
        return True
    words = sum(bool(_WORD_TITLE.fullmatch(cell) or _CHOICE_TITLE.fullmatch(cell)) for cell in row.cells)
    return words >= 2 or (words == 1 and any(_ANSWER_TITLE.search(cell) for cell in row.cells))


def _take_header(table: Table, columns: Columns) -> None:
    """Remove what stands above the data, and keep the last such row as the header if it is as wide."""
    width = usual_width(row.cells for row in table.rows)
    numeric = [at for at in range(width) if _is_numeric(table.column(at)[-200:])]

    def is_data(row: Row) -> bool:
        if sum(map(bool, row.cells)) < min(width, 3):
            return False
        if numeric and all(number(_cell(row, at)) is not None for at in numeric):
            return True
        return not _has_known_titles(row, columns) and all(_MISSING.fullmatch(_cell(row, at)) for at in numeric)

    start = next((index for index, row in enumerate(table.rows[:30]) if is_data(row)), 0)
    above, table.rows = table.rows[:start], table.rows[start:]
    if above and len(above[-1].cells) >= max(3, width - 1):
        table.header = above.pop()
        if len(table.header.cells) == width - 1 and numeric[:1] == [0]:  # R gives its row names no title
            table.header.cells.insert(0, "")
        if not (_has_known_titles(table.header, columns) or _RATING_TITLE.search(" ".join(table.header.cells))):
            warn(f"{table.origin}: took {table.header} for the header.")
    elif above and numeric and len(above[-1].cells) == width - 1 and above[-1].line + 1 == table.rows[0].line:
        table.rows.insert(0, above.pop())  # a first pair that lacks its rating must not pass for a title
    if above:
        warn(f"{table.origin}: skipped the text above the table: {listed(above)}.")


def _position(table: Table, column: str | int, width: int) -> int:
    titles = table.header.cells if table.header else []
    folded = [title.casefold() for title in titles]
    if isinstance(column, str) and column.strip().casefold() in folded:
        return folded.index(column.strip().casefold())
    if str(column).isdecimal() and 1 <= int(column) <= width:
        return int(column) - 1
    raise table.fail(
        f"there is no column {column!r}.{did_you_mean(str(column), titles)} Columns: {table.describe(range(width))}."
    )


def _rating_column(table: Table, numeric: list[int]) -> int:
    if len(numeric) == 1:
        return numeric[0]
    plausible = [at for at in numeric if not _SPREAD_TITLE.search(table.title(at))]
    means = [at for at in plausible if _MEAN_TITLE.search(table.title(at))]
    ratings = [at for at in plausible if _RATING_TITLE.search(table.title(at))]
    both = [at for at in means if at in ratings]
    bare_means = [at for at in means if _MEAN_TITLE.fullmatch(table.title(at))]
    for candidates in (both, bare_means, ratings, [] if ratings else means, plausible):
        if len(candidates) == 1:
            return candidates[0]
    comma = " If these are decimal commas, separate the columns with semicolons." if table.cut_at == "," else ""
    raise table.fail(f"the rating could be in any of the columns {table.describe(numeric)}. {_NAME_THEM}.{comma}")


def _without_labels(table: Table, texts: list[int]) -> list[int]:
    return [at for at in texts if not all(_LABEL.fullmatch(cell) for cell in table.column(at))]


def _word_columns(table: Table, texts: list[int], rating: int) -> list[int]:
    titled = [at for at in texts if _WORD_TITLE.fullmatch(table.title(at))]
    words = _without_labels(table, texts)
    for candidates in (texts, titled, words, [at for at in words if at < rating]):
        if len(candidates) == 2:
            return candidates
    raise table.fail(f"the words could be in any two of the columns {table.describe(texts)}. {_NAME_THEM}.")


def _pairs(table: Table, name: str, words: list[int], rating: int, width: int) -> Benchmark:
    items, ratings = [], []
    for row in table.rows:
        if len(row.cells) > width and table.cut_at in (",", " "):
            raise table.fail(
                f"{row} has {len(row.cells)} cells, not {width}. A decimal comma, or a space inside an entry, "
                "needs tabs or semicolons between the columns."
            )
        pair = tuple(normalize("NFC", _cell(row, at)) for at in words)
        value = number(_cell(row, rating))
        if not all(pair):
            raise table.fail(f"{row} lacks a word. Complete it, or remove it if it is a total or a note.")
        if value is None:
            raise table.fail(f"{row} has no number as its rating. Correct or remove the line.")
        items.append(pair)
        ratings.append(value)
    return Benchmark(name, tuple(items), tuple(ratings))


def _holds_questions(table: Table, texts: list[int], numeric: list[int]) -> bool:
    if numeric:
        return len(texts) >= 3 and all(_ANSWER_TITLE.search(table.title(at)) for at in numeric)
    if table.cut_at == " " and len({len(row.cells) for row in table.rows}) > 1:
        return False  # running text
    titled = any(_ANSWER_TITLE.search(table.title(at)) for at in texts)
    return len(_without_labels(table, texts)) >= (3 if titled or table.cut_at == "|" else 4)


def _question_columns(table: Table, texts: list[int], numeric: list[int], width: int) -> list[int]:
    """The word, the answer, the choices. The answer is second unless a title or a repeated choice says otherwise."""
    words = _without_labels(table, texts)
    titled = [at for at in texts + numeric if _ANSWER_TITLE.search(table.title(at))]
    last = words[-1]
    repeats_a_choice = all(_cell(row, last) in row.cells[words[1] : last] for row in table.rows)
    is_letter = all(len(cell) == 1 for cell in table.column(texts[-1]))
    answer = titled[0] if titled else texts[-1] if is_letter else last if repeats_a_choice else words[1]
    longer_rows = range(width, max(len(row.cells) for row in table.rows))
    word, *choices = (at for at in words if at != answer)
    return [word, answer, *choices, *longer_rows]


def _questions(table: Table, name: str, positions: list[int]) -> Benchmark:
    keys = [key.lower() for key in table.column(positions[1])]
    labels = next((labels for labels in ("abcdefgh", "12345678") if set(keys) <= set(labels)), None)
    if labels is None and _is_numeric(keys):
        raise table.fail("the answers must be words, letters from A, or positions from 1.")
    items = []
    for row in table.rows:
        word, answer, *choices = (normalize("NFC", _cell(row, at)) for at in positions)
        if labels:
            answer = "".join(choices[labels.index(answer.lower()) :][:1])
        others = [choice for choice in choices if choice and choice != answer]
        if not (word and answer and others):
            raise table.fail(f"{row} needs a word, its right answer and at least one other choice.")
        items.append((word, answer, *others))
    return Benchmark(name, tuple(items))
