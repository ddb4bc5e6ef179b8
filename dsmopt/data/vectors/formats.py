"""The two formats of vector files, text and word2vec binary, read a block at a time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from dsmopt.data.tables.cells import SPACES, is_remark, literal_cells, split_line, unquoted
from dsmopt.data.tables.numbers import ambiguity, decimal_mark, number
from dsmopt.errors import DsmoptError

BLOCK_BYTES = 1 << 20
_MAX_ROW_BYTES = 1 << 24
_SWAPPED_MARKS = bytes.maketrans(b".,", b",.")


class ParsedRows(NamedTuple):
    words: list[str]  # empty for a row without a word
    values: np.ndarray
    spans: np.ndarray  # [row, 2]: the bytes of the content that each row takes up
    lines: np.ndarray


@dataclass(frozen=True)
class VectorFormat:
    path: Path
    dimension: int
    start: int  # the first row's byte
    first_line: int
    declared_rows: int | None

    def blocks(self, stream: IO[bytes]) -> Iterator[ParsedRows]:
        """Every row, checked."""
        raise NotImplementedError

    def values(self, rows: list[bytes]) -> np.ndarray:
        """The numbers in some of the spans that `blocks` gave."""
        raise NotImplementedError


@dataclass(frozen=True)
class TextFormat(VectorFormat):
    """word2vec text, GloVe, fastText .vec, Numberbatch, and tables saved from a spreadsheet or a data frame."""

    separator: str = " "
    line_end: bytes = b"\n"
    quoted: bool = False  # whether quotation marks enclose words, or belong to them
    decimal_mark: str = "."  # empty if the first lines do not show it
    titles: tuple[str, ...] = ()  # of the columns of numbers

    def blocks(self, stream: IO[bytes]) -> Iterator[ParsedRows]:
        stream.read(self.start)
        offset, line, rest = self.start, self.first_line, b""
        while fresh := stream.read(BLOCK_BYTES) or (b"\n" if rest else b""):
            text = rest + (fresh if self.line_end == b"\n" else fresh.replace(self.line_end, b"\n"))
            cut = text.rfind(b"\n") + 1
            rest = text[cut:]
            if len(rest) > _MAX_ROW_BYTES:
                raise DsmoptError(f"{self.path}: line {line} is too long to be a word's vector.")
            lines = text[:cut].split(b"\n")[:-1]
            starts = np.cumsum([offset, *(len(each) + 1 for each in lines)])
            words, values = self._rows(lines, line)
            kept = np.flatnonzero([word is not None for word in words])
            spans = np.column_stack([starts[kept], starts[kept + 1] - 1])
            yield ParsedRows([word for word in words if word is not None], values, spans, line + kept)
            offset, line = offset + cut, line + len(lines)

    def values(self, rows: list[bytes]) -> np.ndarray:
        return self._rows(rows, 0)[1]

    def _rows(self, lines: list[bytes], first_line: int) -> tuple[list[str | None], np.ndarray]:
        """Return each line's word, or None if it is no row, and the rows. Halving finds the unusual lines."""
        if not lines:
            return [], np.empty((0, self.dimension))
        with suppress(ValueError):
            return self._parse_usual(lines)
        if len(lines) == 1:
            word, values = self._parse_unusual(lines[0].decode(errors="replace"), first_line) or (None, [])
            return [word], np.reshape(values, (-1, self.dimension))
        half = len(lines) // 2
        first, second = self._rows(lines[:half], first_line), self._rows(lines[half:], first_line + half)
        return first[0] + second[0], np.concatenate([first[1], second[1]])

    def _parse_usual(self, lines: list[bytes]) -> tuple[list[str | None], np.ndarray]:
        separator = self.separator.encode()
        starts, _, numbers = zip(*(line.rstrip(b" \r" + separator).partition(separator) for line in lines), strict=True)
        if not (self.decimal_mark and all(numbers) and all(word and word == word.strip() for word in starts)):
            raise ValueError
        if self.decimal_mark == ",":
            numbers = tuple(line.translate(_SWAPPED_MARKS) for line in numbers)
        is_spaced = self.separator == SPACES or (self.separator == "\t" and separator not in numbers[0])
        values = np.loadtxt(numbers, delimiter=None if is_spaced else self.separator, comments=None, ndmin=2)
        if values.shape != (len(lines), self.dimension) or not np.isfinite(values).all():
            raise ValueError
        words = [word.decode(errors="replace") for word in starts]
        return [unquoted(word) if self.quoted else word for word in words], values

    def _parse_unusual(self, line: str, line_number: int) -> tuple[str, list[float]] | None:
        """A word that is blank, quoted or holds spaces; numbers in a rare notation; or a mistake. None if no row."""
        cells = (split_line if self.quoted else literal_cells)(line, self.separator)
        if len(cells) == 2 and self.separator == "\t":
            cells = [cells[0], *cells[1].split()]
        if not cells:
            return None
        numbers = [number(cell) for cell in cells]
        if len(cells) == self.dimension and numbers[0] is not None and line[0] in " \t":
            cells, numbers = ["", *cells], [None, *numbers]
        word, values = cells[: -self.dimension], numbers[-self.dimension :]
        spaced_word = self.separator == SPACES and all(value is None for value in numbers[1 : len(word)])
        if None not in values and (len(word) == 1 or (word and spaced_word)):
            self._refuse_ambiguous(cells[-self.dimension :], line_number)
            return " ".join(word), [value for value in values if value is not None]
        if is_remark(line):
            return None
        wrong = [cell for cell, value in zip(cells[1:], numbers[1:], strict=True) if value is None]
        problem = f"has {len(cells) - 1} values, not {self.dimension}. Is the file cut short or damaged?"
        if wrong:
            problem = f"holds {wrong[-1][:30]!r}, which is not a finite number. Correct or remove the line."
        raise DsmoptError(f"{self.path}, line {line_number}: the vector of {cells[0][:50]!r} {problem}")

    def _refuse_ambiguous(self, cells: list[str], line_number: int) -> None:
        mark = self.decimal_mark or decimal_mark(cells, self.separator)
        for cell in cells:
            if problem := ambiguity(cell, mark):
                raise DsmoptError(f"{self.path}, line {line_number}: {problem}.")


@dataclass(frozen=True)
class BinaryFormat(VectorFormat):
    """word2vec binary: a word, a space and float32 values, with or without a line end between the rows."""

    def blocks(self, stream: IO[bytes]) -> Iterator[ParsedRows]:
        stream.read(self.start)
        offset, line, data, size = self.start, self.first_line, b"", 4 * self.dimension
        while fresh := stream.read(BLOCK_BYTES):
            data += fresh
            words, starts, at = [], [], 0
            while 0 < (start := data.find(b" ", at) + 1) <= len(data) - size:
                words.append(data[at : start - 1].lstrip(b"\n").decode(errors="replace"))
                starts.append(start)
                at = start + size
            values = self.values([data[start : start + size] for start in starts])
            if not np.isfinite(values).all():
                row = int(np.isfinite(values).all(axis=1).argmin())
                raise DsmoptError(f"{self.path}, line {line + row}: the vector of {words[row]!r} is not finite.")
            spans = offset + np.array(starts, dtype=np.int64)[:, None] + [0, size]
            yield ParsedRows(words, values, spans, line + np.arange(len(words)))
            offset, line, data = offset + at, line + len(words), data[at:]
            if len(data) > _MAX_ROW_BYTES:
                break
        if data.strip():
            word = data.lstrip(b"\n").partition(b" ")[0][:50].decode(errors="replace")
            raise DsmoptError(f"{self.path}, line {line}: the vector of {word!r} is incomplete. The file is cut short.")
        if line - self.first_line > (self.declared_rows or 0):
            raise DsmoptError(f"{self.path} is longer than its header says. word2vec binary holds 32-bit floats.")

    def values(self, rows: list[bytes]) -> np.ndarray:
        return np.frombuffer(b"".join(rows), dtype="<f4").reshape(len(rows), self.dimension)


def binary_format(path: Path, head: bytes) -> BinaryFormat | None:
    """The format of a word2vec binary file; None if `head` starts anything else."""
    header = re.match(rb"(\d{1,12}) ([1-9]\d{0,5}) *\r?\n", head)
    if not header:
        return None
    rows, dimension = map(int, header.groups())
    body = head[header.end() :]
    # Text has only numbers after its words, however damaged its rows are; raw floats soon show other bytes.
    after_words = [line.partition(b" ")[2] for line in body[: 1 << 14].splitlines()]
    numbers = sum(len(line) for line in after_words if re.fullmatch(rb"[ -~\t]*", line))
    if 2 * numbers >= sum(map(len, after_words)):
        return None
    return BinaryFormat(path, dimension, header.end(), 2, rows)
