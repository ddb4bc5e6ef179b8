"""Finding rated pairs or synonym questions in a table."""

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.rating_tables import Columns, Table
from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import number

_NAME_THEM = "Name the two word columns and the rating column with the option `columns`"


def read_benchmark(table: Table, name: str, columns: Columns | None) -> Benchmark:
    """Every row below the header becomes an item, or an error that gives its line."""
    if not table.rows:
        raise table.fail("there are no pairs or questions.")
    if table.header is None:
        table.take_header(columns or ())
    if columns:
        chosen = list(map(table.position, columns))
        if len(chosen) < 3 or len(set(chosen)) < len(chosen):
            raise table.fail("`columns` needs three different columns: two of words, then one of ratings.")
        return _questions(table, name, chosen) if len(chosen) > 3 else _pairs(table, name, chosen[:2], chosen[2])

    filled = [at for at in range(table.width) if any(table.column(at))]
    texts = [at for at in filled if not table.is_numeric(at)]
    numeric = [at for at in filled if at not in texts]
    if len(numeric) > 1 or len(texts) > 3:
        numeric = [at for at in numeric if not _is_row_number(table, at, texts)]
    if _holds_questions(table, texts, numeric):
        return _questions(table, name, _question_columns(table, texts, numeric))
    if len(texts) < 2 or not numeric:
        raise table.fail(
            f"{table.rows[0]} is neither a rated pair (two words and a number) nor a synonym question "
            f"(word | answer | other choices). Columns of words: {len(texts)}; of numbers: {len(numeric)}."
        )
    rating = _rating_column(table, numeric)
    words = sorted(_word_columns(table, texts, rating), key=lambda at: bool(titles.SECOND.search(table.title(at))))
    return _pairs(table, name, words, rating)


def read_unrated_pairs(table: Table) -> list[tuple[str, str]] | None:
    """The pairs in a table of just two columns of words, with or without a header; None for any other table."""
    words = [at for at in range(table.width) if not table.is_numeric(at)]
    if len(words) != 2 or words[1] != table.width - 1:
        return None
    first, second = (table.rows[0].cell(at) for at in words)
    has_header = titles.WORD.search(first) and titles.WORD.search(second) and titles.SECOND.search(second)
    rows = table.rows[1:] if has_header else table.rows
    for row in rows:
        if len(row.cells) > table.width or not all(map(row.cell, words)):
            raise table.fail(f"{row} is not a pair of words. Entries with spaces need tabs or commas between them.")
    return [(row.cell(words[0]), row.cell(words[1])) for row in rows]


def _is_row_number(table: Table, position: int, texts: list[int]) -> bool:
    """Whole numbers to the left of the words, each different."""
    cells = table.column(position)
    in_front = bool(texts) and position < texts[0] and not titles.RATING.search(table.title(position))
    return in_front and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)


def _rating_column(table: Table, numeric: list[int]) -> int:
    plausible = [at for at in numeric if not titles.NOT_A_RATING.search(table.title(at))]
    means, ratings = table.titled(titles.MEAN, plausible), table.titled(titles.RATING, plausible)
    both = [at for at in means if at in ratings]
    bare_means = [at for at in means if titles.MEAN.fullmatch(table.title(at))]
    for candidates in (numeric, both, bare_means, ratings, plausible):
        if len(candidates) == 1:
            return candidates[0]
    comma = " If these are decimal commas, separate the columns with semicolons." if table.cut_at == "," else ""
    raise table.fail(f"the rating could be in any of the columns {table.describe(numeric)}. {_NAME_THEM}.{comma}")


def _word_columns(table: Table, texts: list[int], rating: int) -> list[int]:
    words = table.without_labels(texts)
    for candidates in (texts, table.titled(titles.WORD, texts), words, [at for at in words if at < rating]):
        if len(candidates) == 2:
            return candidates
    raise table.fail(f"the words could be in any two of the columns {table.describe(texts)}. {_NAME_THEM}.")


def _pairs(table: Table, name: str, words: list[int], rating: int) -> Benchmark:
    items, ratings = [], []
    width = len(table.header.cells) + table.header.empty_ends if table.header and table.cut_at == "," else table.width
    for row in table.rows:
        if len(row.cells) > max(width, rating + 1) and table.cut_at in (",", " "):
            raise table.fail(
                f"{row} has {len(row.cells)} cells, not {width}. A decimal comma, or a space inside an entry, "
                "needs tabs or semicolons between the columns."
            )
        pair, value = tuple(map(row.cell, words)), number(row.cell(rating))
        if not all(pair):
            raise table.fail(f"{row} lacks a word. Complete it, or remove it if it is a total or a note.")
        if value is None:
            raise table.fail(f"{row} has no number as its rating. Correct or remove the line.")
        items.append(pair)
        ratings.append(value)
    return Benchmark(name, tuple(items), tuple(ratings))


def _holds_questions(table: Table, texts: list[int], numeric: list[int]) -> bool:
    if numeric:
        return len(texts) >= 3 and table.titled(titles.ANSWER, numeric) == numeric
    if table.titled(titles.RATING, range(table.width)):
        return False  # pairs whose ratings are missing or are not numbers
    is_ragged = table.cut_at == " " and len({len(row.cells) for row in table.rows}) > 1
    cells = [cell for row in table.rows[:200] for cell in row.cells]
    if is_ragged or sum(cell.count(" ") for cell in cells) > 2 * len(cells):
        return False  # running text
    is_plainly_questions = table.cut_at == "|" or table.titled(titles.ANSWER, texts)
    return len(table.without_labels(texts)) >= (3 if is_plainly_questions else 4)


def _question_columns(table: Table, texts: list[int], numeric: list[int]) -> list[int]:
    """The word, the answer, the choices. The answer is second unless a title, a letter or a repeat says otherwise."""
    words = table.without_labels(texts)
    if answers := table.titled(titles.ANSWER, texts + numeric):
        answer = answers[0]
    elif _key_labels(table, texts[-1], words[1]):
        answer = texts[-1]
    else:
        is_repeat = all(row.cell(words[-1]) in row.cells[words[1] : words[-1]] for row in table.rows)
        answer = words[-1] if is_repeat else words[1]
    others = [at for at in words if at != answer]
    word = (table.titled(titles.QUESTION, others) or others)[0]
    others.remove(word)
    if choices := table.titled(titles.CHOICE, others):
        return [word, answer, *sorted(choices, key=table.title)]
    return [word, answer, *others, *range(table.width, max(len(row.cells) for row in table.rows))]


def _key_labels(table: Table, answer: int, choice: int) -> str | None:
    """The letters or digits by which the answer column points at a choice; None if it holds words."""
    if all(len(cell) == 1 for cell in table.column(choice)):
        return None
    keys = {key.lower() for key in table.column(answer)}
    return next((labels for labels in ("abcdefgh", "12345678") if keys <= set(labels)), None)


def _questions(table: Table, name: str, positions: list[int]) -> Benchmark:
    labels = _key_labels(table, positions[1], positions[2])
    if labels is None and table.is_numeric(positions[1]):
        raise table.fail("the answers must be words, letters from A, or positions from 1.")
    items = []
    for row in table.rows:
        word, answer, *choices = map(row.cell, positions)
        if labels:
            answer = "".join(choices[labels.index(answer.lower()) :][:1])
        others = [choice for choice in choices if choice and choice != answer]
        if not (word and answer and others):
            raise table.fail(f"{row} needs a word, its right answer and at least one other choice.")
        items.append((word, answer, *others))
    return Benchmark(name, tuple(items))
