"""A table's cells and heads, as people read them."""

from typing import Any

import pandas as pd

_TITLES = {
    "difference": "lead",
    "difference_low": "lead low",
    "difference_high": "lead high",
    "p_holm": "p (Holm)",
    "p_williams": "p (Williams)",
}


def format_cell(column: str, cell: Any) -> str:
    """A cell for people to read: three decimals, and a bound for the smallest p-values."""
    if pd.isna(cell):
        return ""
    if not isinstance(cell, float):
        return f"{cell:,}" if type(cell) is int else str(cell)
    if column in ("rating", "seconds", "mean_rank"):
        return f"{round(cell, 3 if column == 'rating' else 1):,.10g}"
    if cell and not 1e-4 <= abs(cell) < 1e6 and "similarity" in column:  # measures have scales of their own
        return f"{cell:.2e}"
    is_p_value = column == "p" or column.startswith(("p ", "p_"))
    return "<0.001" if is_p_value and cell < 0.001 else f"{cell:z.3f}"


def column_title(name: str) -> str:
    return _TITLES.get(name) or (name.replace("_", " ") if name.islower() else name)
