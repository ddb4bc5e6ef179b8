"""Telling which of a token's fields are its form, its tag and its lemma."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from dsmopt.data.corpora.tags import is_known, tag_set_of
from dsmopt.data.tables.cells import usual_width
from dsmopt.data.words.languages import are_running_words
from dsmopt.data.words.tokens import TAGGED_TOKEN, Columns, is_punctuation
from dsmopt.errors import DsmoptError

_SAMPLE_TOKENS = 300
_CODE = re.compile(r"[^a-z]*[A-Z][^a-z]*|[A-Z]+[:(.]\S+|[a-z]+(:[a-z0-9.]+)+")  # NOM, VER:pres, subst:sg:nom
_SPAN_LABEL = re.compile(r"O|[BIESLU]-\S+")  # chunks and named entities
_NUMBER = re.compile(r"[-+]?\d[\d.,:eE+-]*")
_LEMMA_SUFFIX = re.compile(r".+-[a-z]")


def share(test: Callable[[Any], object], values: Sequence[Any]) -> float:
    return sum(map(bool, map(test, values))) / max(len(values), 1)


def is_number(field: str) -> bool:
    return bool(_NUMBER.fullmatch(field))


def columns_of(rows: Sequence[Sequence[str]], separator: str) -> Columns | None:
    """For tokens with equally many fields. None if no field can be the form."""
    fields = [list(values) for values in zip(*rows, strict=True)]
    filled = [at for at, values in enumerate(fields) if not _are_places(values)]
    if not filled:
        return None
    starts_with_tags = len(filled) > 1 and _are_tags(fields[filled[0]]) and not _are_tags(fields[filled[1]])
    form = filled[starts_with_tags]
    words = [row for row in rows if not is_punctuation(row[form])]
    others = {at: [row[at] for row in words] for at in range(filled[0], len(fields)) if at != form}
    forms = [row[form] for row in words]
    likeness = {at: _likeness(forms, values) for at, values in others.items()}
    tags = {at: _tagness(values) for at, values in others.items() if likeness[at] < 0.5}
    tag = max(filter(tags.__getitem__, tags), key=tags.__getitem__, default=None)
    # A column that only repeats the word in lower case is the lemma only if there is no other.
    lemma = min((at for at in others if likeness[at] >= 0.5), key=lambda at: _repeats(forms, others[at]), default=None)
    has_suffix = lemma is not None and share(_LEMMA_SUFFIX.fullmatch, others[lemma]) > 0.9
    if lemma is not None and not has_suffix and len(set(others[lemma])) > 1.05 * len(set(forms)):
        form, lemma = lemma, form  # a text has fewer lemmas than forms
    return Columns(separator, len(fields), form, tag, lemma, has_suffix)


def _are_tags(values: Sequence[str]) -> bool:
    words = [value for value in values if not is_punctuation(value)]
    return share(str.isupper, words) > 0.9 and _tagness(words) == 2


def _are_places(values: Sequence[str]) -> bool:
    """Numbers of tokens, or names of their sentences and documents."""
    if share(lambda value: re.search(r"\d", value), values) > 0.9:
        return True
    return len(values) > 10 and len(set(values)) == 1


def _likeness(forms: Sequence[str], values: Sequence[str]) -> float:
    alike = [
        form[:2].lower() == value[:2].lower() or value == "<unknown>" for form, value in zip(forms, values, strict=True)
    ]
    return sum(alike) / max(len(alike), 1)


def _repeats(forms: Sequence[str], values: Sequence[str]) -> bool:
    return all(form.lower() == value.lower() for form, value in zip(forms, values, strict=True))


def _tagness(values: Sequence[str]) -> int:
    """2 for tags of a set that we know, 1 for other codes, 0 for anything else."""
    if share(_SPAN_LABEL.fullmatch, values) > 0.9:
        return 0
    known = {value for value in set(values) if is_known(value.upper())}
    # Many words begin like a MULTEXT tag, but they do not all begin with a capital.
    is_coded = share(lambda value: value[:1].isupper() or re.search(r"\d", value), values) > 0.8
    if share(known.__contains__, values) > (0.8 if is_coded else 0.97) and (is_coded or len(known) <= 60):
        return 2
    is_small_set = len(values) >= 100 and 3 <= len(set(values)) <= len(values) / 5 and share(is_number, values) < 0.1
    return int(share(_CODE.fullmatch, values) > 0.8 or (is_small_set and is_coded))


def joined_columns(text: str, is_expected: bool = False) -> Columns | None:
    """Return the fields of tokens such as `dogs_NNS_dog` and `dogs|dog|NOUN`; None unless most have three or more."""
    start = text[: 20 * _SAMPLE_TOKENS]
    for separator in "_/|￨":
        if start.count(separator) <= start.count(" "):  # a quick answer counts where a corpus has many small files
            continue
        rows = [token.split(separator) for token in start.split()[:_SAMPLE_TOKENS]]
        even = [row for row in rows if len(row) == width] if (width := usual_width(rows)) > 2 else []
        if len(even) > 0.7 * len(rows) and (columns := columns_of(even, separator)):
            forms, tags = ([row[at or 0] for row in even] for at in (columns.form, columns.tag))
            return columns if is_expected or (columns.tag is not None and _are_tagged(forms, tags)) else None
    return None


def is_tagged(text: str) -> bool:
    """Return whether most tokens are like `dogs_NNS`, and not like `sea_level` or `toy_D23`."""
    start = text[: 20 * _SAMPLE_TOKENS]
    if 4 * sum(map(start.count, "_/|")) <= start.count(" "):
        return False
    tokens = start.split()[:_SAMPLE_TOKENS]
    matches = [match for token in tokens if "://" not in token and (match := TAGGED_TOKEN.fullmatch(token))]
    return 2 * len(matches) > len(tokens) and _are_tagged(*zip(*(match.groups() for match in matches), strict=True))


def _are_tagged(forms: Sequence[str], tags: Sequence[str]) -> bool:
    """Return whether the tags are of one set that we know, or are codes on the words of real sentences."""
    of_words = [tag for form, tag in zip(forms, tags, strict=True) if not is_punctuation(form)]
    if len(set(tags)) > 1 and share(lambda tag: tag[1:], of_words) > 0.5 and _tagness(of_words) == 2:
        with suppress(DsmoptError):
            return bool(tag_set_of(Counter(map(str.upper, of_words)), None))
    has_punctuation = 0 < len(of_words) < 0.98 * len(tags)
    return share(_CODE.fullmatch, of_words) > 0.6 and (has_punctuation or are_running_words(forms))
