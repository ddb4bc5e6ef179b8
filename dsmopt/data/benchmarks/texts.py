"""Labelled texts and rated pairs of texts in a sheet."""

import re
from statistics import fmean

from dsmopt.data.benchmarks import rated_pairs
from dsmopt.data.benchmarks.benchmark import LABELLED, LONGEST_PHRASE, TEXT_PAIRS, Benchmark
from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import SPACES
from dsmopt.data.tables.headers import headed_by
from dsmopt.data.tables.sheet import Sheet
from dsmopt.errors import DsmoptError, warn

_TEXTS = "text[eos]?|sentence|sent|document|doc|question|query|utterance|review|tweet|message|paragraph|szöveg"
_TEXT = re.compile(rf"(.*[ ._-])?({_TEXTS}|content|body|description|comment|abstract|title|headline|subject)s?$", re.I)
_ONE_OF_TWO = re.compile(rf"({_TEXTS}|s|q)[ _.-]?[12ab]$|premise$|hypothesis$", re.I)
_LABEL = re.compile(r"(.*[ ._-])?(label|category|class|topic|intent|sentiment|genre|target|tag|y)([ _.-]\w+)?$", re.I)
_NO_LABEL = re.compile(r"(.*[ ._-])?(year|date|month|time|id|url|file|split|lang|language)$", re.I)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")  # about two of these make a word
_MOST_ROWS_ABOVE = 4
_LENGTHS_OF_A_PAIR = 2  # a headline and its article differ by more than this factor


class UnclearTextsError(DsmoptError):
    """A table has texts and a column titled as labels or ratings, but cannot be read as it is."""


def read_texts(sheet: Sheet, name: str, chosen: list[int], kind: str | None) -> Benchmark | None:
    """Return the labelled texts or the pairs of texts; None if the sheet holds neither."""
    try:
        kind = kind or _kind_of(sheet, chosen)
        if kind == LABELLED:
            return _read_labelled(sheet, name, chosen)
        return _read_text_pairs(sheet, name, chosen) if kind == TEXT_PAIRS else None
    except DsmoptError as error:
        is_meant = sheet.titled(_LABEL, range(sheet.width)) or sheet.titled(titles.RATING, range(sheet.width))
        raise (UnclearTextsError(*error.args) if is_meant else error) from None


def with_titles(sheet: Sheet) -> Sheet:
    """Return the sheet under the first of its top rows that has titles such as `text,label`, if one has."""
    for row in sheet.body[: min(_MOST_ROWS_ABOVE, len(sheet.body) - 1)] if sheet.header is None else ():
        headed = headed_by(sheet, row)
        called_text = [
            at for at, title in enumerate(headed.titles) if len(title.split()) <= 2 and _is_called_text(headed, at)
        ]
        if called_text and sum(map(bool, headed.titles)) > 1 and not set(called_text).isdisjoint(prose_columns(headed)):
            if row != sheet.body[0]:
                warn(f"{sheet.origin}: skipped the text above {sheet.quote(row)}.")
            return headed
    return sheet


def prose_columns(sheet: Sheet) -> list[int]:
    """Return the columns whose cells are texts, and not words or phrases."""
    return [
        column
        for column in range(sheet.width)
        if _mean_words(sheet, column) > (1.5 if _is_called_text(sheet, column) else LONGEST_PHRASE)
        and not _LABEL.match(sheet.title(column))
        and not (_repeats(sheet, column) and not _is_called_text(sheet, column))
    ]


def _kind_of(sheet: Sheet, chosen: list[int]) -> str | None:
    """Return the kind of benchmark if the sheet, or its chosen columns, hold texts. Else None."""
    prose = [column for column in prose_columns(sheet) if column in chosen or not chosen]
    if not prose or sheet.separator == SPACES or len(chosen) > 3:
        return None
    if chosen:
        return LABELLED if len(chosen) == 2 else TEXT_PAIRS
    others = [column for column in range(sheet.width) if column not in prose]
    if sheet.titled(titles.WORD, others) or len(sheet.titled(titles.PAIR_MEMBER, others)) > 1:
        return None  # words, with a definition or an example
    if len(sheet.titled(_ONE_OF_TWO, range(sheet.width))) == 2:
        return TEXT_PAIRS
    labels = _label_columns(sheet, prose)
    if len(prose) > 1:
        return _kind_of_several(sheet, prose, others, labels)
    words = [column for column in others if sheet.sampled(column) and not sheet.is_numeric(column)]
    return LABELLED if labels and (sheet.titled(_LABEL, labels) or len(set(words) - set(labels)) < 2) else None


def _kind_of_several(sheet: Sheet, prose: list[int], others: list[int], labels: list[int]) -> str | None:
    """Tell whether several columns of texts are pairs, or the parts of one labelled text."""
    if not labels:
        return TEXT_PAIRS if any(map(sheet.is_numeric, others)) else None
    if sheet.titled(titles.RATING, others):
        return TEXT_PAIRS
    shorter, longer = sorted(_mean_words(sheet, column) for column in prose)[-2:]
    if longer > _LENGTHS_OF_A_PAIR * shorter:
        return LABELLED
    may_be_ratings = sheet.is_numeric(labels[0]) or rated_pairs.holds_verdicts(sheet, labels[0])
    if may_be_ratings and not sheet.titled(_LABEL, labels):
        return TEXT_PAIRS
    raise sheet.fail(
        f"the columns {sheet.describe(prose)} could be pairs of texts, or parts of one labelled text. "
        f'Set the option `kind` to "{TEXT_PAIRS}" or "{LABELLED}".'
    )


def _labelled_columns(sheet: Sheet, chosen: list[int]) -> list[int]:
    """Return the columns whose cells together make a text, and last that of the label."""
    prose = prose_columns(sheet)
    if chosen:
        return chosen[::-1] if chosen[1:] == prose and len(chosen) == 2 else chosen
    prose = prose or [max(range(sheet.width), key=lambda column: _mean_words(sheet, column))]
    prose = [column for column in prose if sheet.title(column).casefold() == "text"] or prose
    labels = _label_columns(sheet, prose)
    if sheet.width == 2 and len(prose) == 1:
        labels = [1 - prose[0]]
    if len(labels) != 1:
        found = f"could be in any of the columns {sheet.describe(labels)}" if labels else "is in no column"
        raise sheet.fail(f"the label {found}. Name the text's column and then the label's with the option `columns`.")
    if sheet.titled(titles.RATING, labels) or (not sheet.titled(_LABEL, labels) and sheet.width > 2):
        warn(f"{sheet.origin}: took column {sheet.describe(labels)} for the labels.")
    return [*prose, *labels]


def _read_labelled(sheet: Sheet, name: str, chosen: list[int]) -> Benchmark:
    """Return the rows that have both a text and a label."""
    *text_columns, label_column = _labelled_columns(sheet, chosen)
    sheet.require_within(sheet.width, f"has more than {sheet.width} cells. Quote a text that holds a separator.")
    texts = [" ".join(filter(None, cells)) for cells in zip(*map(sheet.column, text_columns), strict=True)]
    labels = [re.sub(r"(?<=\d)\.0$", "", cell) for cell in sheet.column(label_column)]
    spellings = {label.casefold(): label for label in reversed(labels)}  # Sport and sport are one
    items = [(text, spellings[label.casefold()]) for text, label in zip(texts, labels, strict=True)]
    if lacking := [row for row, item in zip(sheet.body, items, strict=True) if not all(item)]:
        warn(
            f"{sheet.origin}: {len(lacking):,} rows lack a text or a label and are not scored, "
            f"first {sheet.quote(lacking[0])}."
        )
    unlabelled = tuple(text for text, label in items if text and not label)
    return Benchmark(name, tuple(filter(all, items)), kind=LABELLED, unlabelled=unlabelled)


def _read_text_pairs(sheet: Sheet, name: str, chosen: list[int]) -> Benchmark:
    """Return pairs of texts with their ratings. Yes and no count as 1 and 0."""
    if not chosen:
        pair = sheet.titled(_ONE_OF_TWO, range(sheet.width)) or prose_columns(sheet)
        if len(pair) != 2:
            raise sheet.fail("name the two columns of texts and that of their ratings with the option `columns`.")
        others = [column for column in range(sheet.width) if column not in pair]
        numeric = [column for column in rated_pairs.number_columns(sheet, pair) if column in others]
        verdicts = [column for column in others if rated_pairs.holds_verdicts(sheet, column)]
        is_plain = len(verdicts) == 1 and not sheet.titled(titles.RATING, numeric)
        chosen = [*pair, *verdicts] if is_plain else rated_pairs.find_columns(sheet, pair, numeric)
    if len(chosen) != 3:
        raise sheet.fail("`columns` needs two texts and their rating.")
    read = rated_pairs.read_verdicts if rated_pairs.holds_verdicts(sheet, chosen[2]) else rated_pairs.read_ratings
    return Benchmark(name, rated_pairs.read_pairs(sheet, chosen), read(sheet, chosen[2]), kind=TEXT_PAIRS)


def _label_columns(sheet: Sheet, prose: list[int]) -> list[int]:
    """Return the columns that are titled as labels, or else those whose few entries come over and over."""
    others = [column for column in range(sheet.width) if column not in prose and sheet.sampled(column)]
    whole = [
        column
        for column in others
        if not any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in sheet.sampled(column))
    ]
    called_label = [column for column in whole if sheet.title(column).casefold() == "label"]
    titled = sheet.titled(_LABEL, whole)
    whole = [column for column in whole if not _NO_LABEL.match(sheet.title(column))]
    varied = [column for column in whole if _repeats(sheet, column) and len(set(sheet.sampled(column))) > 1]
    return called_label or titled or varied


def _is_called_text(sheet: Sheet, column: int) -> bool:
    return bool(_TEXT.match(sheet.title(column)) or _ONE_OF_TWO.match(sheet.title(column)))


def _repeats(sheet: Sheet, column: int) -> bool:
    cells = sheet.sampled(column)
    return 2 * len(set(cells)) <= len(cells)


def _mean_words(sheet: Sheet, column: int) -> float:
    return fmean([len(cell.split()) + len(_UNSPACED.findall(cell)) / 2 for cell in sheet.sampled(column)] or [0])
