"""Lines of text to rows of cells, whichever separator was used."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple
from unicodedata import normalize

SPACES = " "
SEPARATORS = ("\t", "|", ";", ",", SPACES)  # of two that fit equally well, the earlier is meant
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_SPACED_CELL = re.compile(r'"([^"\s][^"]*)"(?![^ \t])|([^ \t]+)')


class Row(NamedTuple):
    line: int
    cells: list[str]
    empty_ends: int = 0  # the empty cells that followed these

    def cell(self, position: int) -> str:
        return normalize("NFC", self.cells[position]) if position < len(self.cells) else ""

    def __str__(self) -> str:
        text = " | ".join(self.cells)
        return f"line {self.line} ({text[:70] + '...' * (len(text) > 70)!r})"


def number(cell: str) -> float | None:
    """The finite value of a cell, with a decimal point or comma; None if it holds anything else."""
    if not cell.isascii():
        cell = normalize("NFKC", cell).replace("−", "-")
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def split_line(line: str, separator: str) -> list[str]:
    """The cells, unquoted and trimmed, without the empty ones at the end."""
    if separator == SPACES:
        return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line.strip("\r\n"))]
    cells = line.split(separator)
    if '"' in line:
        with_quotes_read = csv.reader([line.strip(" \r\n")], delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):  # a lone quotation mark is a word like any other
            cells = next(with_quotes_read)
    return trimmed(cells)


def trimmed(cells: Iterable[str]) -> list[str]:
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def find_separator(lines: Sequence[str], least: int = 3) -> str:
    """The separator that cuts the most lines into `least` or more cells."""

    def fit(separator: str) -> tuple[bool, bool, int]:
        rows = [split_line(line, separator) for line in lines]
        wide = [cells for cells in rows if len(cells) >= least]
        # Decimal commas cut "cat 0,5 0,25" evenly too, but leave numbers joined by the true separator.
        clean = [cells for cells in wide if not any(re.fullmatch(r"-?\d+[ \t;]+-?\d+", cell) for cell in cells)]
        most = 2 * len(clean) > len(lines)
        return most, most and separator != SPACES, len(clean) or -sum(len(cells) < 2 for cells in rows)

    return max(SEPARATORS, key=fit)


def is_remark(line: str) -> bool:
    """A comment, a code fence or Excel's `sep=` line. A hashtag is a word."""
    return re.match(r"#+(\s|$)|```\w*\s*$|sep=.\s*$", line) is not None


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The commonest number of cells; of equally common ones, the last to appear, since titles come first."""
    widths = Counter(map(len, rows))
    return max(reversed(widths), key=widths.__getitem__, default=0)
