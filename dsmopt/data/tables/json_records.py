"""The records of JSON Lines, of a JSON list or of values one after another, read as a stream."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from dsmopt.errors import DsmoptError

_LARGEST_RECORD = 1 << 29
_LONGEST_LITERAL = 12  # a fault this near the end of a block may be a value that is cut in two
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_LIST_OF_RECORDS = re.compile(r'\s*\[(?=\s*[{\[]|\s*\n|\s*"[^"]{0,1000} )(?!.*\][ \t]*\n\s*\[)')
_decode = json.JSONDecoder(strict=False).raw_decode


def json_records(blocks: Iterable[str], file: object) -> Iterator[Any]:
    """Yield each value of the text. Of one long list, yield the items."""
    blocks = iter(blocks)
    text, lines = next(blocks, ""), 1
    opening = _LIST_OF_RECORDS.match(text)
    at, is_in_list = opening.end() if opening else 0, bool(opening)
    while True:
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if is_in_list and text.startswith("]", at):
            at, is_in_list = at + 1, False
            continue
        try:
            record, at = _decode(text, at)
        except RecursionError:
            raise DsmoptError(
                f"{file} is JSON that is nested too deeply to read. Save a record on each line."
            ) from None
        except ValueError as error:
            position, cause = getattr(error, "pos", at), getattr(error, "msg", "a number is too long")
            may_be_cut = position > len(text) - _LONGEST_LITERAL or cause.startswith("Unterminated")
            if not (may_be_cut and (more := _at_least(blocks, len(text) - at))):
                if at == len(text) and not is_in_list:
                    return
                line = lines + text.count("\n", 0, position)
                raise DsmoptError(f"{file}, line {line}, is not valid JSON: {cause}.") from None
            if len(text) - at > _LARGEST_RECORD:
                raise DsmoptError(f"{file} has a JSON value of over 500 MB. Save a record on each line.") from None
            text, at, lines = text[at:] + more, 0, lines + text.count("\n", 0, at)
        else:
            yield record


def _at_least(blocks: Iterator[str], size: int) -> str:
    """Return the next blocks. Doubling the text keeps a long record from being parsed often."""
    taken = []
    for block in blocks:
        taken.append(block)
        if (size := size - len(block)) < 0:
            break
    return "".join(taken)
