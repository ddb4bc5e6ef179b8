"""The compiled part of reading files with one token on each line."""

import numpy as np

from dsmopt.data.words.tokens import FIELD_MARK, Columns
from dsmopt.runtime.jit import compiled

_TAB, _NEWLINE, _SPACE, _UNDERSCORE, _OPENING, _CLOSING, _HYPHEN = b"\t\n _<>-"
_MARK = ord(FIELD_MARK)
_STOPS = tuple(b".!?")


def joined_tokens(lines: str, columns: Columns, is_annotated: bool, stops_end_sentences: bool) -> str:
    """Whole lines of tokens as a line for each sentence. An empty line, or a tag such as `<s>`, ends one."""
    places = [columns.form, columns.tag, columns.lemma] if is_annotated else [columns.form]
    wanted = np.array([-1 if place is None else place for place in places])
    characters = np.frombuffer(lines.encode(), np.uint8)
    joined = np.empty(3 * len(characters), np.uint8)
    options = columns.separator == " ", columns.lemma_has_suffix, stops_end_sentences and is_annotated
    return joined[: _join(characters, wanted, columns.width, *options, joined)].tobytes().decode()


@compiled()
def _join(
    characters: np.ndarray,
    wanted: np.ndarray,
    width: int,
    by_spaces: bool,
    lemma_has_suffix: bool,
    stops_end_sentences: bool,
    joined: np.ndarray,
) -> int:
    starts, ends = np.zeros(width + 1, np.int64), np.zeros(width + 1, np.int64)
    written = fields = start = line = 0
    for position in range(len(characters)):
        character = characters[position]
        if character > _SPACE or not (by_spaces or character in (_TAB, _NEWLINE)):
            continue
        if (position > start or not by_spaces) and fields <= width:
            starts[fields], ends[fields] = start, position
            fields += 1
        start = position + 1
        if character != _NEWLINE:
            continue
        last = position - 1
        while last >= line and characters[last] <= _SPACE:
            last -= 1
        is_tag = last > line + 1 and characters[line] == _OPENING and characters[last] == _CLOSING
        is_title = fields == 1 and width > 1
        if last < line or is_title or (is_tag and (by_spaces or fields == 1)):
            joined[written] = _NEWLINE
            written += 1
        elif wanted[0] < fields:
            for role in range(len(wanted)):
                if 0 <= wanted[role] < fields:
                    first, end = starts[wanted[role]], ends[wanted[role]]
                    if role == 2 and lemma_has_suffix and end - first > 2 and characters[end - 2] == _HYPHEN:
                        end -= 2
                    written = _copy_field(characters, first, end, joined, written)
                joined[written] = _MARK
                written += 1
            form = starts[wanted[0]]
            is_stop = ends[wanted[0]] == form + 1 and characters[form] in _STOPS
            joined[written - 1] = _NEWLINE if is_stop and stops_end_sentences else _SPACE
        fields, line = 0, position + 1
    return written


@compiled(inline="always")
def _copy_field(characters: np.ndarray, first: int, end: int, joined: np.ndarray, written: int) -> int:
    """Without the spaces around it, and with underscores for those in it."""
    while first < end and characters[first] <= _SPACE:
        first += 1
    while first < end and characters[end - 1] <= _SPACE:
        end -= 1
    for position in range(first, end):
        joined[written] = _UNDERSCORE if characters[position] <= _SPACE else characters[position]
        written += 1
    return written
