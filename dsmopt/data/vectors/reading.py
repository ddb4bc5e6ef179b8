"""Vector files of any size: one pass checks every row, and rows past the first few stay on disk."""

import re
import weakref
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from dsmopt.data.tables.files import open_bytes, reporting_damage
from dsmopt.data.vectors.formats import ParsedRows, VectorFormat
from dsmopt.data.vectors.source import ValuesDigest, Vectors
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.errors import DsmoptError, listed, warn

MEMORY_BYTES = 64 << 20  # files list frequent words first, so these rows answer most requests
_ROWS_AT_ONCE = 2048
_CONCEPT = re.compile(r"/c/([a-z-]+)/")


def read_vectors(file_format: VectorFormat, language: str | None) -> Vectors:
    scan = _Scan(file_format, language or "en")
    if scan.languages and not scan.words:
        if language or len(scan.languages) > 1:
            raise DsmoptError(
                f"{file_format.path} has no words in the language {language or 'en'!r}. "
                f"Set `language` to one of: {listed(sorted(scan.languages), 20)}."
            )
        scan = _Scan(file_format, *scan.languages)
    elif len(scan.languages) > 1 and not language:
        warn(f"{file_format.path} holds {len(scan.languages)} languages. Read English; `language` picks others.")
    scan.report()
    is_in_memory = len(scan.head) == len(scan.words)
    rows = scan.head if is_in_memory else FileRows(file_format, scan.head, np.concatenate(scan.spans))
    found = scan.language if scan.languages else language
    return Vectors.from_checked_rows(rows, Vocabulary(scan.words), language=found, digest=str(scan.digest))


def warn_of_repeats(origin: object, words: Sequence[str]) -> None:
    if len(set(words)) < len(words):
        repeated = [repr(word) for word, times in Counter(words).items() if times > 1]
        warn(f"{origin} repeats {listed(repeated)}. The first row of each word counts.")


class _Scan:
    """What one pass over the file learns. Of Numberbatch's `/c/en/word` keys, it keeps those of one language."""

    def __init__(self, file_format: VectorFormat, language: str) -> None:
        self.format, self.language = file_format, language
        self.words: list[str] = []
        self.spans: list[np.ndarray] = []
        self.languages: set[str] = set()
        self.digest = ValuesDigest()
        self.rows_seen = 0
        self.blank_lines: list[int] = []
        self.garbled_lines: list[int] = []
        with open_bytes(file_format.path) as stream:
            self.head = self._read(block for block in file_format.blocks(stream) if block.words)

    def _read(self, blocks: Iterable[ParsedRows]) -> np.ndarray:
        head = np.empty((0, self.format.dimension))
        for block in map(self._usable_rows, blocks):
            if not self.words:  # pages that are never written take no memory
                width = self.format.dimension
                head = np.empty((MEMORY_BYTES // block.values.itemsize // width, width), block.values.dtype)
            room = head[len(self.words) : len(self.words) + len(block.words)]
            room[:] = block.values[: len(room)]
            self.words += block.words
            self.spans.append(block.spans)
            self.digest.add(block.values)
        return head[: len(self.words)]

    def _usable_rows(self, block: ParsedRows) -> ParsedRows:
        words = block.words
        has_concepts = self.languages or (not self.rows_seen and _CONCEPT.match(words[0]))
        self.rows_seen += len(words)
        self.blank_lines += [line for line, word in zip(block.lines, words, strict=True) if not word]
        self.garbled_lines += [line for line, word in zip(block.lines, words, strict=True) if "\ufffd" in word]
        if has_concepts:
            self.languages.update(match[1] for match in map(_CONCEPT.match, words) if match)
            prefix = f"/c/{self.language}/"
            words = [word[len(prefix) :] if word.startswith(prefix) else "" for word in words]
        if all(words):
            return block._replace(words=words)
        kept = np.array(list(map(bool, words)))
        return ParsedRows(list(filter(None, words)), block.values[kept], block.spans[kept], block.lines[kept])

    def report(self) -> None:
        path, declared = self.format.path, self.format.declared_rows
        if declared is not None and self.rows_seen < declared:
            last = f", the last being {self.words[-1]!r} on line {self.rows_seen + 1}" if self.words else ""
            raise DsmoptError(
                f"{path} is cut short: its header promises {declared:,} words but it has {self.rows_seen:,}{last}. "
                "If you shortened it on purpose, correct its first line."
            )
        if not self.words:
            raise DsmoptError(f"{path} holds no vectors.")
        if declared is not None and self.rows_seen > declared:
            warn(f"{path} has {self.rows_seen:,} words, though its header says {declared:,}. All were read.")
        if self.blank_lines:
            warn(f"{path}: skipped the row without a word on line {listed(self.blank_lines)}.")
        if self.garbled_lines:
            warn(f"{path}: the word on line {listed(self.garbled_lines)} is not valid UTF-8, so it cannot be found.")
        warn_of_repeats(path, self.words)


class FileRows:
    """The rows of a large file: the first from memory, the others read again on request."""

    def __init__(self, file_format: VectorFormat, head: np.ndarray, spans: np.ndarray) -> None:
        self._format, self._head, self._spans = file_format, head, spans
        self._path = file_format.path.resolve()
        self._stamp = _stamp(self._path)
        self._paused: list[_ForwardReader] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_paused": []}

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._spans), self._format.dimension

    def __getitem__(self, rows: Any) -> np.ndarray:
        wanted, order = np.unique(np.arange(len(self._spans))[rows], return_inverse=True)
        values = np.empty((len(wanted), self.shape[1]), self._head.dtype)
        in_memory = int(np.searchsorted(wanted, len(self._head)))
        values[:in_memory] = self._head[wanted[:in_memory]]
        if in_memory < len(wanted):
            self._read(self._spans[wanted[in_memory:]], values[in_memory:])
        return values[order]

    def _read(self, spans: np.ndarray, values: np.ndarray) -> None:
        if _stamp(self._path) != self._stamp:
            raise DsmoptError(f"{self._path} has changed or gone since it was loaded. Load it again.")
        reader = self._paused.pop() if self._paused else None
        if reader is None or reader.position > spans[0, 0]:
            reader = _ForwardReader(self._path)
        for first in range(0, len(spans), _ROWS_AT_ONCE):
            rows = reader.read(spans[first : first + _ROWS_AT_ONCE])
            values[first : first + len(rows)] = self._format.values(rows)
        if len(spans) >= _ROWS_AT_ONCE and reader.position < self._spans[-1, 1]:  # a walk through the file may go on
            self._paused[:] = [reader]


class _ForwardReader:
    """Reads ever later parts of a file, so that a compressed one is unpacked once. The file closes with the reader."""

    def __init__(self, path: Path) -> None:
        self.position, self._path, stack = 0, path, ExitStack()
        self._stream = stack.enter_context(open_bytes(path))
        weakref.finalize(self, stack.close)

    def read(self, spans: np.ndarray) -> list[bytes]:
        rows = []
        with reporting_damage(self._path):
            for start, end in spans.tolist():
                self._stream.seek(start)
                rows.append(self._stream.read(end - start))
        self.position = end
        return rows


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
