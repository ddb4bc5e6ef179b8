"""Synonym questions in a sheet: a word, its right answer, and other choices."""

from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import SPACES
from dsmopt.data.tables.sheet import Sheet
from dsmopt.data.tables.word_pairs import without_tags

_FEWEST_IN_A_CATEGORY = 3
_FEWEST_QUESTIONS = 30  # no set that can choose a model is smaller
_INCOMPLETE = "needs a word, its right answer and at least one other choice."


def holds_questions(sheet: Sheet, texts: list[int], numeric: list[int]) -> bool:
    if numeric:
        return len(texts) >= 3 and sheet.titled(titles.ANSWER, numeric) == numeric
    if sheet.titled(titles.RATING, range(sheet.width)) or len(sheet.titled(titles.WORD, texts)) > 1:
        return False  # pairs whose ratings are missing or are not numbers
    is_ragged = sheet.separator == SPACES and len(set(map(len, sheet.sample))) > 1
    cells = [cell for cells in sheet.sample for cell in cells]
    if is_ragged or sum(cell.count(" ") for cell in cells) > 2 * len(cells):
        return False  # running text
    if sheet.titled(titles.PAIR_MEMBER, texts)[1:] and not sheet.titled(titles.CHOICE, texts):
        return False  # such as a glossary's term, synonym and definition
    are_python_rows = sheet.header is not None and not sheet.titles
    is_plainly_questions = sheet.separator == "|" or are_python_rows or sheet.titled(titles.ANSWER, texts)
    words = [column for column in without_tags(sheet, texts) if not _holds_labels(sheet, column, texts)]
    return len(words) >= (3 if is_plainly_questions else 4)


def check_for_doubt(sheet: Sheet, texts: list[int]) -> None:
    """Refuse a short table of different words that could as well be a column for each category."""
    words = [cell for column in texts for cell in set(sheet.sampled(column))]
    is_plain = sheet.separator in ("|", SPACES) or sheet.header is not None or len(set(words)) < 0.95 * len(words)
    if not is_plain and _FEWEST_IN_A_CATEGORY < len(sheet.body) < _FEWEST_QUESTIONS:
        raise sheet.fail(
            "each line could be a synonym question, or each column a category under its name. "
            'Set the option `kind` to "questions" or "categories", or write the header `word,answer,a,b` for questions.'
        )


def find_columns(sheet: Sheet, texts: list[int], numeric: list[int]) -> list[int]:
    """The word, the answer, the choices. The answer is second unless a title, a letter or a repeat says otherwise."""
    words = [column for column in without_tags(sheet, texts) if not _holds_labels(sheet, column, texts)] or texts
    if len(words) < 2:
        raise sheet.fail(f"{sheet.quote(sheet.body[0])} {_INCOMPLETE}")
    if _lacks_its_first_column(sheet):
        words = [0, *words]
    if answers := sheet.titled(titles.ANSWER, texts + numeric):
        answer = answers[0]
    elif _key_labels(sheet, texts[-1], words[1]):
        answer = texts[-1]
    else:
        last = words[-1]
        repeats_a_choice = all(len(cells) > last and cells[last] in cells[words[1] : last] for cells in sheet.sample)
        answer = last if repeats_a_choice else words[1]
    others = [column for column in words if column != answer]
    word = (sheet.titled(titles.QUESTION, others) or others)[0]
    others.remove(word)
    if choices := sheet.titled(titles.CHOICE, others):
        return [word, answer, *sorted(choices, key=sheet.title)]
    return [word, answer, *others, *range(sheet.width, max(len(sheet.rows[row]) for row in sheet.body))]


def read_questions(sheet: Sheet, columns: list[int]) -> tuple[tuple[str, ...], ...]:
    labels = _key_labels(sheet, columns[1], columns[2])
    if labels is None and sheet.is_numeric(columns[1]):
        raise sheet.fail("the answers must be words, letters from A, or positions from 1.")
    items = []
    for word, answer, *choices in zip(*map(sheet.column, columns), strict=True):
        if labels and answer:
            position = labels.find(answer.lower())
            answer = choices[position] if 0 <= position < len(choices) else ""
        items.append((word, answer, *(choice for choice in choices if choice and choice != answer)))
    sheet.require((len(item) > 2 and all(item) for item in items), _INCOMPLETE)
    return tuple(items)


def _holds_labels(sheet: Sheet, column: int, texts: list[int]) -> bool:
    """Whether a column has percentages, or a few entries over and over that no other column has. No choices do."""
    cells = sheet.sampled(column)
    if all(cell.endswith("%") for cell in cells):
        return True
    if sheet.separator == "|" or sheet.titled(titles.CHOICE, [column]) or len(set(cells)) > len(cells) / 5:
        return False
    return set(cells).isdisjoint(cell for other in texts if other != column for cell in sheet.sampled(other))


def _lacks_its_first_column(sheet: Sheet) -> bool:
    """An empty first column is the missing word, unless it is a margin: under an empty title, or Markdown's."""
    if sheet.sampled(0):
        return False
    if sheet.titles:
        return bool(sheet.title(0))
    return not (sheet.separator == "|" and not sheet.rows[sheet.body[0]][-1].strip())


def _key_labels(sheet: Sheet, answer: int, choice: int) -> str | None:
    """The letters or digits by which the answer column points at a choice; None if it holds words."""
    if all(len(cell) == 1 for cell in sheet.sampled(choice)):
        return None
    keys = {key.lower() for key in sheet.sampled(answer)}
    return next((labels for labels in ("abcdefgh", "12345678") if keys <= set(labels)), None)
