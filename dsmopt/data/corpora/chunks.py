"""Numbering the whitespace-separated chunks of a text, so that Python sees each distinct chunk only once."""

import numpy as np

from dsmopt.data.corpora.corpus import BREAK
from dsmopt.data.words.tokens import RECORD_MARK
from dsmopt.runtime.intrinsics import prefetch
from dsmopt.runtime.jit import compiled
from dsmopt.runtime.memory import require_memory

END = 1  # the number of RECORD_MARK
_SPACE, _NEWLINE, _RECORD_MARK = 32, 10, ord(RECORD_MARK)  # every byte up to the space separates chunks, NUL included
_KEY_BYTES = 8  # a chunk this short is its own key; a longer one is hashed, and compared in full
_KEY, _NUMBER = 0, 1
_AHEAD = 16


class ChunkTable:
    """A hash table of byte strings. Chunks 0 and 1 stand for a break and for RECORD_MARK."""

    def __init__(self) -> None:
        self._slots = np.zeros((1 << 12, 2), np.uint64)
        self._starts = np.ones(_room(len(self._slots)) + 1, np.int64)
        self._pool = np.full(1, _NEWLINE, np.uint8)  # the chunks in order, each followed by a newline
        self._size = 2
        self._keys, self._spans = np.empty(0, np.uint64), np.empty((0, 2), np.int32)  # kept, as fresh pages are slow

    def __len__(self) -> int:
        return self._size

    def lines_from(self, first: int) -> bytes:
        """The chunks from this number on, each followed by a newline."""
        return self._pool[self._starts[first] : self._starts[self._size]].tobytes()

    def number(self, text: bytes) -> np.ndarray:
        """The number of each chunk of UTF-8 text, with BREAK for a line end."""
        characters = np.frombuffer(text + b" ", np.uint8)
        if len(characters) > len(self._keys):
            self._keys, self._spans = np.empty(2 * len(text) + 2, np.uint64), np.empty((2 * len(text) + 2, 2), np.int32)
        numbers = np.empty(_split(characters, self._keys, self._spans), np.int32)
        self._pool = with_room(self._pool, self._starts[self._size] + len(characters))
        done = 0
        while True:
            table = (self._slots, self._starts, self._pool, self._size)
            done, self._size = _look_up(characters, self._keys, self._spans, numbers, done, *table)
            if done == len(numbers):
                return numbers
            require_memory(3 * self._slots.nbytes, "The corpus's vocabulary", "Count a part of the corpus.")
            self._slots = _rehash(self._slots, np.zeros((2 * len(self._slots), 2), np.uint64))
            self._starts = with_room(self._starts, _room(len(self._slots)) + 1)[: _room(len(self._slots)) + 1]


def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """The array, or a copy that is at least this long. The part that is never written takes no memory."""
    if size <= len(array):
        return array
    longer = np.zeros(2 * size, array.dtype)
    longer[: len(array)] = array
    return longer


def _room(slots: int) -> int:
    return slots * 2 // 3


@compiled(inline="always")
def _home(key: np.uint64, capacity: int) -> np.int64:
    mixed = (key ^ (key >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(32)) & (capacity - 1)


@compiled()
def _split(characters: np.ndarray, keys: np.ndarray, spans: np.ndarray) -> int:
    """Write the key, start and length of each chunk, and return how many there are. A break has length 0, END -1."""
    found = start = 0
    packed = hashed = np.uint64(0)
    for position in range(len(characters)):
        character = characters[position]
        if character > _SPACE:
            packed = packed << np.uint64(8) | np.uint64(character)
            hashed = (hashed ^ np.uint64(character)) * np.uint64(0x100000001B3)
            continue
        length = position - start
        if length:
            # No chunk ends in a zero byte, so a long one's key is never a short one's.
            keys[found] = packed if length <= _KEY_BYTES else hashed << np.uint64(8)
            spans[found, 0], spans[found, 1] = start, length
            found += 1
        if character == _NEWLINE:
            keys[found] = spans[found, 0] = spans[found, 1] = 0
            found += 1
        elif character == _RECORD_MARK:
            keys[found], spans[found, 0], spans[found, 1] = 0, 0, -END
            found += 1
        start = position + 1
        packed = hashed = np.uint64(0)
    return found


@compiled()
def _look_up(
    characters: np.ndarray,
    keys: np.ndarray,
    spans: np.ndarray,
    numbers: np.ndarray,
    done: int,
    slots: np.ndarray,
    starts: np.ndarray,
    pool: np.ndarray,
    size: int,
) -> tuple[int, int]:
    """Fill in `numbers` from `done` on, until the end or until `starts` is full."""
    for place in range(done, len(numbers)):
        if place + 3 * _AHEAD < len(numbers):  # the three loads of a look-up, each begun well before it is needed
            prefetch(slots, 2 * _home(keys[place + 3 * _AHEAD], len(slots)))
            prefetch(starts, slots[_home(keys[place + 2 * _AHEAD], len(slots)), _NUMBER])
            prefetch(pool, starts[slots[_home(keys[place + _AHEAD], len(slots)), _NUMBER]])
        start, length = spans[place, 0], spans[place, 1]
        if length <= 0:
            numbers[place] = END if length else BREAK
            continue
        slot = _home(keys[place], len(slots))
        while slots[slot, _NUMBER]:
            if slots[slot, _KEY] == keys[place]:
                if length <= _KEY_BYTES:
                    break
                stored, same = starts[slots[slot, _NUMBER]], 0
                while same < length and pool[np.uint64(stored + same)] == characters[np.uint64(start + same)]:
                    same += 1
                if same == length and pool[stored + length] == _NEWLINE:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot, _NUMBER]:
            if size + 1 >= len(starts):
                return place, size
            for offset in range(length):
                pool[starts[size] + offset] = characters[start + offset]
            pool[starts[size] + length] = _NEWLINE
            starts[size + 1] = starts[size] + length + 1
            slots[slot, _KEY], slots[slot, _NUMBER] = keys[place], size
            size += 1
        numbers[place] = slots[slot, _NUMBER]
    return len(numbers), size


@compiled()
def _rehash(old: np.ndarray, slots: np.ndarray) -> np.ndarray:
    for entry in range(len(old)):
        if old[entry, _NUMBER]:
            slot = _home(old[entry, _KEY], len(slots))
            while slots[slot, _NUMBER]:
                slot = (slot + 1) & (len(slots) - 1)
            slots[slot, _KEY], slots[slot, _NUMBER] = old[entry, _KEY], old[entry, _NUMBER]
    return slots


@compiled()
def expand(chunks: np.ndarray, starts: np.ndarray, types: np.ndarray, last: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the tokens of these chunks, and how many of them stand before each END.

    Those of one chunk are `types[starts[chunk]:starts[chunk + 1]]`. No break follows a break, nor a `last` that is one.
    """
    written = ended = 0
    for chunk in chunks:
        written += starts[chunk + 1] - starts[chunk]
        ended += chunk == END
    tokens, ends = np.empty(written, np.int32), np.empty(ended, np.int64)
    written = ended = 0
    for place, chunk in enumerate(chunks):
        if place + _AHEAD < len(chunks):
            prefetch(types, starts[chunks[place + _AHEAD]])
        for position in range(starts[chunk], starts[chunk + 1]):
            if last != BREAK or types[position] != BREAK:
                tokens[written] = last = types[position]
                written += 1
        if chunk == END:
            ends[ended] = written
            ended += 1
    return tokens[:written], ends
