"""Pairs of words with a rating, or with a yes or a no, in a sheet."""

import re

from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import SPACES, keyword, trimmed
from dsmopt.data.tables.numbers import number
from dsmopt.data.tables.sheet import Sheet
from dsmopt.data.tables.word_pairs import without_tags, word_columns
from dsmopt.errors import listed, warn

_NAME_THEM = "Name the two word columns and the rating column with the option `columns`"
_YES = "1 1.0 1,0 yes y true t related rel synonym synonyms same positive ja oui sí si igen wahr vrai verdadero igaz"
_NO = "0 0.0 0,0 no n false f unrelated unrel different negative nein non nem falsch faux falso hamis"
_VERDICTS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_MISSING_CODE = re.compile(r"-[1789]|-?(9+[789]|77+|88+)(\.9+)?")
_FEWEST_FOR_A_SCALE = 20
# As spreadsheets shorten them where a point separates day and month: German, the Nordic languages and Finnish.
_MONTHS = [
    "jan|tammi",
    "feb|helmi",
    "mar|mär|mrz|maalis",
    "apr|huhti",
    "mai|maj|touko",
    "jun|kesä",
    "jul|heinä",
    "aug|elo",
    "sep|syys",
]


def number_columns(sheet: Sheet, texts: list[int]) -> list[int]:
    """The columns of numbers, but for those that only number the rows."""
    return [at for at in range(sheet.width) if sheet.is_numeric(at) and not _numbers_the_rows(sheet, at, texts)]


def find_columns(sheet: Sheet, texts: list[int], numeric: list[int]) -> list[int]:
    """The two words and the rating."""
    plausible = [column for column in numeric if not titles.NOT_A_RATING.search(sheet.title(column))]
    if len(texts) < 2 or not plausible:
        for _, column in sheet.uncalculated:
            sheet.column(column)  # what is missing may be a formula's value
        missing = "no second column of words" if len(texts) < 2 else "no rating column"
        raise sheet.fail(
            f"there is {missing}, so {sheet.quote(sheet.body[0])} is neither a rated pair (two words and a number) "
            "nor a synonym question (word | answer | other choices). "
            f"Columns: {sheet.describe(range(sheet.width))}. If they are there, name them with the option `columns`."
        )
    rating = _rating_column(sheet, plausible)
    return [*word_columns(sheet, texts, rating), rating]


def read_ratings(sheet: Sheet, column: int) -> tuple[float, ...]:
    ratings = sheet.numbers(column)
    if None in ratings:
        ratings = _with_dates_undone(sheet, column, ratings)
    sheet.require((each is not None for each in ratings), "has no number as its rating. Correct or remove the line.")
    numbers = tuple(rating for rating in ratings if rating is not None)
    if strays := _missing_codes(set(numbers)) or _slips(numbers):
        at, others = next(at for at, rating in enumerate(numbers) if rating in strays), set(numbers) - strays
        raise sheet.fail(
            f"{sheet.quote(sheet.body[at])} has the rating {numbers[at]:g} in column "
            f"{sheet.title(column) or column + 1!r}, but the others run from {min(others):g} to {max(others):g}. "
            "Correct it or, if it stands for a missing rating, remove the line."
        )
    return numbers


def _missing_codes(values: set[float]) -> set[float]:
    """Return the values that look like codes for a missing rating and lie off the others' scale."""
    codes = {value for value in values if _MISSING_CODE.fullmatch(f"{value:g}")}
    scale = values - codes
    if len(scale) < 2:
        return set()
    low, high = min(scale), max(scale)
    lowest = 0 if low >= 0 and len(scale) > 4 else low - (high - low)  # no scale goes from -1 to 7
    return {code for code in codes if not lowest <= code <= high + (high - low)}


def _slips(ratings: tuple[float, ...]) -> set[float]:
    """Return the few values that lie far from the scale of all the others, as 75 typed for 7.5 does."""
    if len(ratings) < _FEWEST_FOR_A_SCALE:
        return set()
    ordered = sorted(ratings)
    margin = max(1, len(ordered) // 50)
    low, middle, high = ordered[margin], ordered[len(ordered) // 2], ordered[-1 - margin]
    span = high - low
    if not 0.15 * span < middle - low < 0.85 * span:  # counts have a long tail, and no scale
        return set()
    far = {rating for rating in ordered if not low - 2 * span <= rating <= high + 2 * span}
    near = [rating for rating in ordered if rating not in far]
    return {rating for rating in far if not near[0] - 3 * span <= rating <= near[-1] + 3 * span}


def holds_verdicts(sheet: Sheet, column: int) -> bool:
    """Whether nearly every cell says yes or no. A stray one is then an error, and no reason to read them otherwise."""
    cells = sheet.sampled(column)
    known = sum(keyword(cell) in _VERDICTS for cell in cells)
    if sheet.is_numeric(column):
        return known == len(cells) and len(set(cells)) > 1 and len(cells) > 2
    return bool(cells) and known >= 0.75 * len(cells) and not set(cells) <= {"n", "N"}  # N alone is a noun's tag


def find_verdict_columns(sheet: Sheet, texts: list[int], verdicts: list[int]) -> list[int]:
    """The two words and the yes or no."""
    words = without_tags(sheet, [column for column in texts if column not in verdicts])
    titled = sheet.titled(titles.PAIR_MEMBER, words)
    if len(verdicts) > 1 or 2 not in (len(words), len(titled)):
        raise sheet.fail(
            f"there is no rating column, and it is not clear which two of the columns {sheet.describe(words)} are "
            f"judged by the yes or no in {sheet.describe(verdicts)}. Name the two word columns and the yes-or-no "
            "column with the option `columns`."
        )
    return [*word_columns(sheet, words), verdicts[0]]


def read_verdicts(sheet: Sheet, column: int) -> tuple[float, ...]:
    cells = [keyword(cell) for cell in sheet.column(column)]
    sheet.require((cell in _VERDICTS for cell in cells), "says neither yes nor no. Write yes or no, or 1 or 0.")
    return tuple(_VERDICTS[cell] for cell in cells)


def read_pairs(sheet: Sheet, columns: list[int]) -> tuple[tuple[str, str], ...]:
    """The cells of the first two of these columns, none of them empty."""
    if sheet.separator in (",", SPACES):
        _check_for_stray_separators(sheet, columns)
    pairs = tuple(zip(sheet.column(columns[0]), sheet.column(columns[1]), strict=True))
    sheet.require(map(all, pairs), "lacks a word. Complete it, or remove it if it is a total or a note.")
    return pairs


def _with_dates_undone(sheet: Sheet, column: int, ratings: list[float | None]) -> list[float | None]:
    """A spreadsheet may take 1.8 for a date and save `1.aug`. As that could be 1.08, no rating may look like it."""
    cells = sheet.column(column)
    if any(re.fullmatch(r"\d+[.,]\d\d", cell) for cell in cells):
        return ratings
    undone = {}
    for month, names in enumerate(_MONTHS, 1):
        dates = (re.fullmatch(rf"(\d\d?)\. ?({names})", cell, re.IGNORECASE) for cell in cells)
        undone.update({date[0]: float(f"{date[1]}.{month}") for date in dates if date})
    if undone:
        readings = listed([f"{date!r} as {rating}" for date, rating in undone.items()])
        warn(f"{sheet.origin}: a spreadsheet has turned some ratings into dates. Read {readings}.")
    return [undone.get(cell, rating) for cell, rating in zip(cells, ratings, strict=True)]


def _check_for_stray_separators(sheet: Sheet, columns: list[int]) -> None:
    """A decimal comma in a file of commas, or a phrase in a file of spaces, pushes the later cells along."""
    width = max(len(sheet.titles) if sheet.titles and sheet.separator == "," else sheet.width, max(columns) + 1)
    # Single raters' scores after the mean, as many as there were, are no such thing.
    ends_raggedly = sheet.separator == SPACES and max(columns) < sheet.width - 1 and sheet.is_numeric(columns[-1])
    for row in sheet.body:
        if len(sheet.rows[row]) > width and len(cells := trimmed(sheet.rows[row])) > width:
            is_in_place = all((number(cells[at]) is not None) == sheet.is_numeric(at) for at in range(width))
            if not (ends_raggedly and is_in_place):
                raise sheet.fail(
                    f"{sheet.quote(row)} has {len(cells)} cells, not {width}. A decimal comma, or a space inside an "
                    "entry, needs tabs or semicolons between the columns."
                )


def _numbers_the_rows(sheet: Sheet, column: int, texts: list[int]) -> bool:
    """Whole numbers, each different, to the left of the words. Ratings can stand there too, but do not count up."""
    if not texts or column > texts[0] or titles.RATING.search(sheet.title(column)):
        return False
    cells = sheet.sampled(column)
    if not all(map(str.isdecimal, cells)) or len(set(cells)) < len(cells):
        return False
    has_rivals = len(texts) > 2 or any(sheet.is_numeric(other) for other in range(column + 1, sheet.width))
    is_untitled_index = bool(sheet.titles) and sheet.title(column) in ("", "#")
    return has_rivals or is_untitled_index or (len(cells) > 2 and cells == sorted(cells, key=int) and int(cells[0]) < 2)


def _rating_column(sheet: Sheet, plausible: list[int]) -> int:
    means, ratings = sheet.titled(titles.MEAN, plausible), sheet.titled(titles.RATING, plausible)
    mean_ratings = [column for column in means if column in ratings]
    bare_means = [column for column in means if titles.MEAN.fullmatch(sheet.title(column))]
    for found in (plausible, mean_ratings, bare_means, ratings):
        if len(found) == 1:
            return found[0]
    comma = " If these are decimal commas, separate the columns with semicolons." if sheet.separator == "," else ""
    raise sheet.fail(f"the rating could be in any of the columns {sheet.describe(plausible)}. {_NAME_THEM}.{comma}")
