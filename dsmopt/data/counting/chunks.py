"""Numbering the whitespace-separated chunks of a text, so that Python sees each distinct chunk only once."""

import numpy as np
from numba import njit

from dsmopt.data.counting.corpus import BREAK

_SPACE, _NEWLINE = 32, 10  # every byte up to the space separates chunks, NUL included


class ChunkTable:
    """A hash table of byte strings. Chunk 0 is the empty one, which stands for a break."""

    def __init__(self, newlines_in_break: int) -> None:
        self._newlines_in_break = newlines_in_break
        self._slots = np.zeros(1 << 12, np.int32)
        self._starts = np.ones(len(self._slots), np.int64)
        self._pool = np.full(1, _NEWLINE, np.uint8)  # the chunks in order, each followed by a newline
        self._size = 1

    def chunks(self) -> list[str]:
        return self._pool[: self._starts[self._size] - 1].tobytes().decode().split("\n")

    def number(self, text: bytes) -> np.ndarray:
        """The number of each chunk of UTF-8 text, with BREAK at line ends."""
        characters = np.frombuffer(text + b" ", np.uint8)
        numbers = np.empty(len(characters), np.int32)
        if (needed := self._starts[self._size] + len(characters)) > len(self._pool):
            self._pool = np.pad(self._pool, (0, needed))
        read = written = 0
        while True:
            table = (self._slots, self._starts, self._pool, self._size)
            read, written, self._size = _number(characters, read, numbers, written, self._newlines_in_break, *table)
            if read == len(characters):
                return numbers[:written].copy()
            self._starts = np.pad(self._starts, (0, len(self._slots)))
            self._slots = _rehash(self._starts, self._pool, self._size, 2 * len(self._slots))


@njit(cache=True, inline="always")
def _hash_chunk(characters: np.ndarray, start: int) -> tuple[int, int]:
    """The FNV-1a hash of the chunk at `start`, and its end."""
    code, end = np.uint64(0xCBF29CE484222325), start
    while characters[end] > _SPACE:
        code = (code ^ np.uint64(characters[end])) * np.uint64(0x100000001B3)
        end += 1
    return np.int64((code ^ (code >> np.uint64(32))) >> np.uint64(1)), end  # type: ignore[return-value]


@njit(cache=True, nogil=True)
def _number(
    characters: np.ndarray,
    read: int,
    numbers: np.ndarray,
    written: int,
    newlines_in_break: int,
    slots: np.ndarray,
    starts: np.ndarray,
    pool: np.ndarray,
    size: int,
) -> tuple[int, int, int]:
    """Go on until the text ends or the table is half full."""
    mask, newlines = len(slots) - 1, 0
    while read < len(characters) and 2 * size < len(slots):
        if characters[read] <= _SPACE:
            if characters[read] == _NEWLINE:
                newlines += 1
                if newlines == newlines_in_break:
                    numbers[written] = BREAK
                    written += 1
            read += 1
            continue
        code, end = _hash_chunk(characters, read)
        slot, length = code & mask, end - read
        while slots[slot]:
            start, same = starts[slots[slot]], 0
            while same < length and pool[start + same] == characters[read + same]:
                same += 1
            if same == length and pool[start + length] == _NEWLINE:
                break
            slot = (slot + 1) & mask
        if not slots[slot]:
            for offset in range(length):
                pool[starts[size] + offset] = characters[read + offset]
            pool[starts[size] + length] = _NEWLINE
            starts[size + 1] = starts[size] + length + 1
            slots[slot] = size
            size += 1
        numbers[written] = slots[slot]
        written += 1
        read, newlines = end, 0
    return read, written, size


@njit(cache=True)
def _rehash(starts: np.ndarray, pool: np.ndarray, size: int, capacity: int) -> np.ndarray:
    slots = np.zeros(capacity, np.int32)
    for chunk in range(1, size):
        slot = _hash_chunk(pool, starts[chunk])[0] & (capacity - 1)
        while slots[slot]:
            slot = (slot + 1) & (capacity - 1)
        slots[slot] = chunk
    return slots


@njit(cache=True, nogil=True)
def expand(chunks: np.ndarray, starts: np.ndarray, types: np.ndarray, tokens: np.ndarray, written: int) -> int:
    """Write each chunk's tokens, `types[starts[chunk]:starts[chunk + 1]]`, and return how far `tokens` is filled."""
    for chunk in chunks:
        for position in range(starts[chunk], starts[chunk + 1]):
            tokens[written] = types[position]
            written += 1
    return written
