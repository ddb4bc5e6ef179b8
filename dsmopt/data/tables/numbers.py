"""The one rule for numbers in users' tables.

A point or a comma may mark decimals. `1,234` and `1.234` could also mean 1234, so they count only where the table
shows that this mark is its decimal mark.
"""

import math
import re
from collections.abc import Iterable
from unicodedata import normalize

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([,. '’])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[+−-]?[1-9]\d{0,2}([.,])\d{3}")


def number(cell: str) -> float | None:
    """The finite value of a cell; None if it holds anything else. Ask `ambiguity` before you trust it."""
    if not cell.isascii():
        cell = normalize("NFKC", cell).replace("−", "-")
    if not _PLAIN.fullmatch(cell):
        if not (grouped := _GROUPED.fullmatch(cell)):
            return None
        cell = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The decimal mark that these cells show, in a table with this separator; empty if they show none, or both."""
    numbers = [cell for cell in set(cells) if number(cell) is not None]
    clear = [cell for cell in numbers if not _EITHER_WAY.fullmatch(cell)]
    marks = {_decimal_mark_of(cell) for cell in clear} - {""}
    if marks:
        return marks.pop() if len(marks) == 1 else ""
    if separator in (",", ""):  # no program writes decimal commas between commas, or for a cell that is a number
        return "."
    if numbers and not clear:  # every number has three decimals
        return "," if separator == ";" else "."
    return ""


def ambiguity(cell: str, mark: str) -> str | None:
    """What is unclear about a number in a table with this decimal mark; None if nothing is."""
    either_way = _EITHER_WAY.fullmatch(cell)
    if not either_way or either_way[1] == mark:
        return None
    whole = cell.replace(either_way[1], "")
    return f"{cell!r} may have a decimal or a thousands mark. Write {whole} with no mark, or {cell}0 with four decimals"


def _decimal_mark_of(cell: str) -> str:
    if grouped := _GROUPED.fullmatch(cell):
        return (grouped[3] or "")[:1]
    return "," if "," in cell else "." if "." in cell else ""
