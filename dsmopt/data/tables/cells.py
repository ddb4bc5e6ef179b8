"""Lines of text to cells, whichever separator was used."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from unicodedata import normalize

SPACES = " "
DELIMITERS = ("\t", "|", ";", ",")
SEPARATORS = (*DELIMITERS, SPACES, ":")  # of two that fit equally well, the earlier is meant
_SPACED_CELL = re.compile(r'"([^"\s][^"]*)"(?![^ \t])|([^ \t]+)')
_REMARK = re.compile(r"#+(\s|$)|```\w*\s*$|sep=.\s*$|[|: ]*---[-|: ]*$")
_QUOTED_CELL = re.compile(r'(?<![^\t|;,\n])"(?![\t|;,])(?:[^"]++|"")*+"(?![^\t|;,\n])')
_SAMPLE_CHARACTERS = 1 << 20
_SAMPLE_ROWS = 200
_JOINED_NUMBERS = re.compile(r"-?\d+[ \t;:]+-?\d+")


def saved_cells(line: str, separator: str) -> list[str]:
    """The cells of a line, unquoted but otherwise as they were saved."""
    if separator == SPACES:
        return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line.strip("\r\n"))]
    if '"' in line:
        csv.field_size_limit(2**31 - 1)
        with suppress(csv.Error):  # a lone quotation mark is a word like any other
            return next(csv.reader([line.strip(" \r\n")], delimiter=separator, skipinitialspace=True, strict=True))
    return line.split(separator)


def split_line(line: str, separator: str) -> list[str]:
    """The cells, unquoted and trimmed, without the empty ones at the end."""
    cells = saved_cells(line, separator)
    return cells if separator == SPACES else trimmed(cells)


def literal_cells(line: str, separator: str) -> list[str]:
    """As `split_line`, in a file where quotation marks are letters like any others."""
    return re.findall(r"[^ \t\r\n]+", line) if separator == SPACES else trimmed(line.split(separator))


def trimmed(cells: Iterable[str]) -> list[str]:
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def unquoted(cell: str) -> str:
    """The cell without the quotation marks around it, if it has them."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def keyword(cell: str) -> str:
    """A label without the differences that typing makes: case, full-width letters, a final full stop."""
    return normalize("NFKC", cell).casefold().removesuffix(".")


def table_lines(text: str) -> list[str]:
    """Return the first rows of a table, with quoted cells as one letter, so that only true separators show."""
    lines = _QUOTED_CELL.sub("q", text[:_SAMPLE_CHARACTERS]).split("\n", 5 * _SAMPLE_ROWS)[: 5 * _SAMPLE_ROWS]
    return [line[:1000] for line in lines if line.strip(" \t,;|") and not is_remark(line)][:_SAMPLE_ROWS]


def find_separator(lines: Sequence[str], least: int = 3, among: Sequence[str] = SEPARATORS) -> str:
    """The separator that cuts the most lines into `least` or more cells."""

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = [split_line(line, separator) for line in lines]
        # Decimal commas cut "cat 0,5 0,25" evenly too, but leave numbers joined by the true separator.
        whole = [cells for cells in rows if SPACES not in among or not any(map(_JOINED_NUMBERS.fullmatch, cells))]
        fitting = sum(len(cells) >= least for cells in whole)
        if 2 * fitting <= len(lines):
            return False, 0, fitting or -sum(len(cells) < 2 for cells in rows)
        # Spaces and colons also occur inside cells, so they yield to any other separator that fits.
        return True, {SPACES: 1, ":": 0}.get(separator, 2), fitting

    return max(among, key=fit)


def is_remark(line: str) -> bool:
    """A comment, a code fence, the rule under a Markdown header, or Excel's `sep=` line. A hashtag is a word."""
    return _REMARK.match(line) is not None


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The commonest number of cells; of equally common ones, the last to appear, since titles come first."""
    widths = Counter(map(len, rows))
    return max(reversed(widths), key=widths.__getitem__, default=0)
