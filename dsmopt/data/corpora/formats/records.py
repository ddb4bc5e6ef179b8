"""JSON and JSON Lines."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice

from dsmopt.data.corpora.formats.fields import text_field
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, Reading
from dsmopt.data.corpora.streams import lines
from dsmopt.errors import DsmoptError

_START = re.compile(r'\s*(\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\[\s*(\{\s*"|\[\s*["\d{]|"(?:[^"\\\n]|\\.)*"\s*[,\]]))')
_SAMPLE_VALUES = 2000
_MOST_FIELDS = 30
_ANY_KEY = "*"
_WHOLE = "(all strings)"
_parse = json.JSONDecoder(strict=False).decode


def looks_like_json(start: str) -> bool:
    return bool(_START.match(start))


def json_reading(start: str, file: str, asked: str | None) -> Reading:
    """A field is its keys joined by full stops, such as `data.text`; lists on the way are passed through."""
    is_lines = _is_json_lines(start)
    samples: dict[str, list[str]] = defaultdict(list)
    fault = None
    try:
        found = _all_strings(_records([start], file)) if is_lines else _streamed_strings([start], file)
        for field, text in islice(found, _SAMPLE_VALUES):
            samples[field].append(text)
    except DsmoptError as error:  # most likely the start is cut short; a true fault is met again in reading
        fault = error
    if fault and not samples:
        raise fault
    field = text_field(_merged_over_ids(samples), asked, file, "json")
    read = partial(_read_lines if is_lines else _read_streamed, file=file, field=field)
    return Reading("json", read, details=(f"field {field}",))


def _is_json_lines(start: str) -> bool:
    with suppress(ValueError):
        _parse(start.lstrip().partition("\n")[0])
        return True
    return False


def _merged_over_ids(samples: dict[str, list[str]]) -> dict[str, list[str]]:
    """Documents under keys of their own, `{"a1": {"text": …}, "a2": {"text": …}}`, share the field `*.text`."""
    merged: dict[str, list[str]] = defaultdict(list)
    for field, texts in samples.items():
        merged[".".join(_ANY_KEY if key.isdecimal() else key for key in field.split("."))] += texts
    if any(len(texts) > 1 for texts in merged.values()):
        return merged
    tails = Counter(field.partition(".")[2] for field in samples)
    first_keys = {field.partition(".")[0] for field in samples}
    is_numbered = all(re.search(r"\d", key) for key in first_keys)
    if not (is_numbered or "" not in tails or len(first_keys) > _MOST_FIELDS):
        return merged
    merged.clear()
    for field, texts in samples.items():
        tail = field.partition(".")[2]
        merged[f"{_ANY_KEY}.{tail}".rstrip(".") if tails[tail] > 1 else field] += texts
    return merged


def _records(blocks: Iterable[str], file: str) -> Iterator[object]:
    for number, line in enumerate(lines(blocks), 1):
        try:
            yield _parse(line)
        except ValueError as error:
            if line.strip():
                cause = str(error).partition(": line")[0]
                raise DsmoptError(f"{file}, line {number}, is not JSON like the lines before it: {cause}.") from None


def _all_strings(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _all_strings(inner, f"{field}.{key}" if field else key)
    elif isinstance(value, str) or (isinstance(value, list) and value and all(isinstance(v, str) for v in value)):
        yield field or _WHOLE, value if isinstance(value, str) else _joined(value)
    elif isinstance(value, list | Iterator):
        for inner in value:
            yield from _all_strings(inner, field)


def _joined(strings: Sequence[str]) -> str:
    """A list holds the tokens of one text, or else texts."""
    return (DOCUMENT_END if any(" " in string for string in strings) else " ").join(strings)


def _is_field(found: str, field: str) -> bool:
    return found == field or (_ANY_KEY in field and fnmatchcase(found, field))


def _read_lines(blocks: Iterable[str], file: str, field: str) -> Iterator[str]:
    for record in _records(blocks, file):
        if isinstance(record, dict) and isinstance(text := record.get(field), str):
            yield text + DOCUMENT_END
        else:
            yield from (text + DOCUMENT_END for found, text in _all_strings(record) if _is_field(found, field))


def _read_streamed(blocks: Iterable[str], file: str, field: str) -> Iterator[str]:
    return (text + DOCUMENT_END for found, text in _streamed_strings(blocks, file) if _is_field(found, field))


def _streamed_strings(blocks: Iterable[str], file: str) -> Iterator[tuple[str, str]]:
    """What `_all_strings` gives, for JSON that may be too large to hold."""
    field_of = cache(lambda prefix: ".".join(key for key in prefix.split(".") if key != "item") or _WHOLE)
    in_list: list[str] = []
    for prefix, event, value in _events(blocks, file):
        if event == "string" and prefix.rpartition(".")[2] == "item" and " " not in value:
            in_list.append(value)
        elif event == "string" or in_list:
            yield field_of(prefix), _joined([*in_list, value] if event == "string" else in_list)
            in_list = []


def _events(blocks: Iterable[str], file: str) -> Iterator[tuple[str, str, str]]:
    import ijson

    events = ijson.sendable_list()
    parser = ijson.parse_coro(events, multiple_values=True, use_float=True)
    try:
        for block in blocks:
            parser.send(block.encode())
            yield from events
            events.clear()
        parser.close()
    except (ijson.JSONError, UnicodeDecodeError) as error:
        yield from events
        raise DsmoptError(f"{file} is not valid JSON: {' '.join(str(error).split())[:120]}") from None
    finally:
        with suppress(ijson.JSONError):  # a reader that stops early leaves the text unfinished
            parser.close()
    yield from events
