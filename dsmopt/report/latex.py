"""Tables for the booktabs package that fit the text block of an A4 article, at 10, 11 or 12 points."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from dsmopt.report.cells import column_title, format_cell

_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # these would be options of the \\ that ends the row above
    | dict.fromkeys(map(chr, range(32)), " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "×": r"$\times$",
        "−": "$-$",
        "–": "--",
    }
)

# Widths are in digits of Computer Modern, which is wider than Times, and heights are in lines.
_LETTER_WIDTHS = {
    **dict.fromkeys("il.,:;![]'", 0.56),
    **dict.fromkeys("fjrstI()- ", 0.8),
    **dict.fromkeys("0123456789acegoz/*", 1.0),
    **dict.fromkeys("bdhknpquvxySJ", 1.12),
    **dict.fromkeys("mMW%@", 2.06),
}
_OTHER_LETTER = 1.6
_NORMAL_WIDTH, _NORMAL_GAP, _NORMAL_HEIGHT = 66, 2.4, 34
_SMALL_WIDTH, _SMALL_GAP, _SMALL_HEIGHT = 80, 1.32, 57
_WIDEST_CELL = 30
_RULE_LINES = 1.7  # what a tabular's three rules take, with the space below it


@dataclass(frozen=True)
class _Column:
    """The head and each cell are lists of lines."""

    alignment: str
    head: list[str]
    cells: list[list[str]]

    @property
    def width(self) -> float:
        return max(_width(line) for lines in [self.head, *self.cells] for line in lines)


def to_latex(frame: pd.DataFrame, *, cut: bool = False) -> str:
    """A plain `tabular` if that fits. Otherwise the type is smaller, and further columns go in parts below.

    Rows that do not fit on a page follow in further blocks; with `cut` they are left out, and a last line says so.
    Signatures are always left out.
    """
    frame = frame.drop(columns="signature", errors="ignore")
    shown = frame.head(_SMALL_HEIGHT) if cut else frame
    columns = [_column(str(name), cells) for name, cells in shown.items()]
    rows = range(len(shown))
    height = _head_height(columns) + sum(_row_height(columns, row) for row in rows)
    if _total_width(columns, _NORMAL_GAP) <= _NORMAL_WIDTH and height <= _NORMAL_HEIGHT:
        return _tabular(columns, rows) + "\n"
    parts = _parts(columns, _naming_columns(shown))
    pages = list(_pages(parts, rows))
    if cut and len(pages[0]) < len(frame):
        return _block(parts, pages[0], f"The first {len(pages[0])} of {len(frame):,} rows.")
    notes = [f"Rows {page[0] + 1} to {page[-1] + 1} of {len(frame):,}." if len(pages) > 1 else "" for page in pages]
    return "\n\\medskip\n".join(_block(parts, page, note) for page, note in zip(pages, notes, strict=True))


def escaped(text: str) -> str:
    """Return text that LaTeX prints as it is."""
    return text.translate(_LATEX)


def _width(text: str) -> float:
    return sum(_LETTER_WIDTHS.get(letter, _OTHER_LETTER) for letter in text)


def _total_width(columns: Sequence[_Column], gap: float) -> float:
    return sum(column.width + gap for column in columns)


def _head_height(columns: Sequence[_Column]) -> float:
    return max(len(column.head) for column in columns) + _RULE_LINES


def _row_height(columns: Sequence[_Column], row: int) -> int:
    return max(len(column.cells[row]) for column in columns)


def _wrapped(text: str, width: float) -> list[str]:
    lines, letters = [text], len(text)
    while max(map(_width, lines)) > width and letters > 1:
        letters = min(letters - 1, 2 * _WIDEST_CELL)
        lines = textwrap.wrap(text, letters, break_on_hyphens=False) or [""]
    return lines


def _column(name: str, values: pd.Series) -> _Column:
    cells = [_wrapped(format_cell(name, value), _WIDEST_CELL) for value in values]
    title = column_title(name)
    unbroken = [*title.split(), *(line for lines in cells for line in lines)]
    width = min(max(map(_width, unbroken), default=0), _WIDEST_CELL)
    return _Column("r" if pd.api.types.is_numeric_dtype(values) else "l", _wrapped(title, width), cells)


def _naming_columns(frame: pd.DataFrame) -> int:
    """How many leading columns it takes to tell the rows apart."""
    return next((count for count in (1, 2) if not frame.iloc[:, :count].duplicated().any()), 3)


def _parts(columns: list[_Column], naming: int) -> list[list[_Column]]:
    """The columns in groups that fit the width, each led by those that name the rows."""
    while _total_width(columns[:naming], _SMALL_GAP) + _WIDEST_CELL + _SMALL_GAP > _SMALL_WIDTH:
        naming -= 1
    parts = [columns[:naming]]
    for column in columns[naming:]:
        if _total_width([*parts[-1], column], _SMALL_GAP) > _SMALL_WIDTH:
            parts.append(columns[:naming])
        parts[-1].append(column)
    return parts


def _pages(parts: list[list[_Column]], rows: range) -> Iterator[range]:
    room = _SMALL_HEIGHT - sum(map(_head_height, parts))
    first = used = 0
    for row in rows:
        height = sum(_row_height(part, row) for part in parts)
        if used + height > room and row > first:
            yield range(first, row)
            first, used = row, 0
        used += height
    yield range(first, len(rows))


def _stacked(lines: list[str], alignment: str, anchor: str) -> str:
    text = r"\\".join(map(escaped, lines))
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{alignment}@{{}}}}{text}\end{{tabular}}" if len(lines) > 1 else text


def _tabular(columns: Sequence[_Column], rows: range) -> str:
    head = " & ".join(_stacked(column.head, column.alignment, "b") for column in columns)
    body = [" & ".join(_stacked(column.cells[row], column.alignment, "t") for column in columns) for row in rows]
    opening = rf"\begin{{tabular}}{{{''.join(column.alignment for column in columns)}}}"
    lines = [opening, r"\toprule", rf"{head} \\", r"\midrule", *(rf"{line} \\" for line in body)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _block(parts: list[list[_Column]], rows: range, note: str) -> str:
    """One box, so that it can be centred or scaled like a plain tabular."""
    pieces = [*(_tabular(part, rows) for part in parts), *([note] if note else [])]
    opening = r"\noindent{\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{2.8pt}\begin{tabular}{@{}l@{}}"
    return "\n".join([opening, " \\\\\\addlinespace\n".join(pieces), r"\end{tabular}}", ""])
