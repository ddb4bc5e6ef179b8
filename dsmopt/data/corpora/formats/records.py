"""JSON and JSON Lines. A field is its keys joined by full stops, such as `data.text`; lists are passed through."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from statistics import fmean
from typing import Any

from dsmopt.data.corpora.formats.fields import (
    WORDS_IN_PROSE,
    choice_in_words,
    is_text_name,
    text_elsewhere,
    text_fields,
    word_count,
)
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, EMPTY, Document, peek
from dsmopt.data.tables.json_records import json_records
from dsmopt.data.words.texts import as_line
from dsmopt.errors import DsmoptError, listed

_SAMPLE_RECORDS = 200
_MOST_FIELDS = 30
_DEEPEST = 50
_ANY_KEY = "*"
_WHOLE = "(all strings)"
_STRING_OR_ID = {str, int}
Keys = tuple[str, ...]


def json_document(blocks: Iterator[str], file: str, asked: str | None) -> Document:
    """Return the texts or lists of tokens in the field that is asked for, or that holds the text."""
    first, records = peek(json_records(blocks, file), _SAMPLE_RECORDS)
    values: dict[Keys, list[Any]] = defaultdict(list)
    for record in first:
        for keys, value in _fields(record, file, may_have_ids=len(first) == 1):
            values[keys].append(value)
    keys_of = {".".join(keys) or _WHOLE: keys for keys in values}
    # Lists of numbers are ids only where there is no other text. Elsewhere they are labels.
    has_words = any(word_count(_in_words(each[0], "")) >= 1.5 for each in values.values())
    samples = {name: [_in_words(each, "" if has_words else "id") for each in values[keys_of[name]]] for name in keys_of}
    names = text_fields(samples, asked, file, "json")
    chosen = [keys_of[name] for name in names]
    document = Document(file, "json", iter(()), details=choice_in_words(names, samples, "field"))
    if _are_tokens([value for keys in chosen for value in values[keys]], names[0]):
        document.kind = "given"
        document.details.append("lists of tokens")
    parents = (parent for record in first for parent in _at(record, chosen[0][:-1]) if isinstance(parent, dict))
    beside = {key for parent in parents if chosen[0] and parent.get(chosen[0][-1]) for key in parent if parent[key]}
    document.texts = _texts(document, records, chosen, None if asked else beside)
    return document


def _is_flat(value: object) -> bool:
    return isinstance(value, list) and all(map(_STRING_OR_ID.__contains__, map(type, value)))


def _fields(
    value: Any, file: str, may_have_ids: bool = False, keys: Keys = (), depth: int = 0
) -> Iterator[tuple[Keys, Any]]:
    """Yield the strings and flat lists in a value. Of long lists, and of documents under ids, only the first."""
    if depth > _DEEPEST:
        raise DsmoptError(f"{file} is JSON that is nested too deeply to read. Save a record on each line.")
    if value and (isinstance(value, str) or _is_flat(value)):
        yield keys, value
    elif isinstance(value, list):
        for inner in value[:_SAMPLE_RECORDS]:
            yield from _fields(inner, file, False, keys, depth + 1)
    elif isinstance(value, dict):
        has_ids = all(map(str.isdecimal, value)) or (may_have_ids and _has_ids(value))
        for key, inner in islice(value.items(), _SAMPLE_RECORDS):
            yield from _fields(
                inner, file, may_have_ids and not has_ids, (*keys, _ANY_KEY if has_ids else key), depth + 1
            )


def _has_ids(record: dict[str, Any]) -> bool:
    """Return whether documents stand under keys of their own, as in `{"a1": {"text": …}, "a2": {"text": …}}`."""
    if len(record) < 2 or len(set(map(type, record.values()))) > 1:
        return False
    first, second = islice(record.values(), 2)
    are_alike = isinstance(first, dict) and first.keys() == second.keys() and not all(map(str.isdecimal, first))
    return are_alike or len(record) > _MOST_FIELDS or all(re.search(r"\d", key) for key in record)


def _in_words(value: str | list[str | int], for_numbers: str) -> str:
    return (
        value if isinstance(value, str) else " ".join(each if isinstance(each, str) else for_numbers for each in value)
    )


def _are_tokens(values: list[Any], name: str) -> bool:
    """Return whether these are lists of tokens, and not strings or lists of sentences."""
    if not all(isinstance(value, list) for value in values):
        return False
    words = fmean(len(str(each).split()) for value in values for each in value[:100])
    return words < WORDS_IN_PROSE or "token" in name.lower()


def _at(value: Any, keys: Keys) -> Iterator[Any]:
    """Yield what stands under these keys. A record with nothing under one comes back itself."""
    pending = [(value, keys)]
    while pending:
        value, keys = pending.pop()
        if isinstance(value, list) and not _is_flat(value):
            pending += [(inner, keys) for inner in reversed(value)]
        elif keys and isinstance(value, dict) and keys[0] == _ANY_KEY:
            pending += [(inner, keys[1:]) for inner in reversed(value.values())]
        elif keys and isinstance(value, dict) and value.get(keys[0]):
            pending.append((value[keys[0]], keys[1:]))
        else:
            yield value


def _texts(document: Document, records: Iterator[Any], chosen: list[Keys], beside: set[str] | None) -> Iterator[str]:
    """Yield each text. `beside` has the keys that come with the text; None if the user chose the field."""
    for value in (value for record in records for keys in chosen for value in _at(record, keys)):
        if isinstance(value, dict):
            found = [] if beside is None else _text_elsewhere(document, value, beside)
        else:
            found = [value] if isinstance(value, str | list) else []
        text = "\n".join([_as_text(document, each) for each in found])
        if text and not text.isspace():
            yield text + DOCUMENT_END
        else:
            document.left_out[EMPTY] += 1


def _as_text(document: Document, value: str | list[str | int]) -> str:
    if document.kind != "given":
        return value if isinstance(value, str) else "\n".join(map(str, value))
    if value and isinstance(value, str):
        raise DsmoptError(f"{document.name} has lists of tokens, and then the string {value!r:.40}. Save them alike.")
    return as_line(list(map(str, value)))


def _text_elsewhere(document: Document, record: dict[str, Any], beside: set[str]) -> list[Any]:
    """Return the text of a record that lacks the usual field, if another's name says that it has the text."""
    others = [(".".join(keys), value) for keys, value in _fields(record, document.name) if keys[0] not in beside]
    if named := [value for name, value in others if is_text_name(name)]:
        return named
    if prose := [name for name, value in others if word_count(_in_words(value, "")) >= WORDS_IN_PROSE]:
        raise text_elsewhere(document, listed(prose))
    return []
