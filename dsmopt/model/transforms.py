"""The FeatTransf parameter: a function of each count, or of each weight before or after normalisation."""

import numpy as np

from dsmopt.model.elementwise import ODD_TRANSFORMS, store_finite
from dsmopt.model.sparse.ordering import ranks
from dsmopt.model.sparse.rows import Rows

_FUNCTIONS = {**ODD_TRANSFORMS, "Pow": lambda x: x * np.sqrt(abs(x))}
_CAN_OVERFLOW = ("Sq", "Cu", "Pow")


def function_at(place: str, setting: str) -> str:
    """The function that a FeatTransf setting applies at `place`; empty if it acts elsewhere."""
    return setting.removeprefix(f"{place} ") if setting.startswith(place) else ""


def apply_transform(rows: Rows, setting: str) -> Rows:
    return rows if setting == "NoTransf" else transform(rows, setting.rpartition(" ")[2])


def transform(rows: Rows, function: str) -> Rows:
    """P1D2 and Rank would move 0. They do so on dense vectors; in a count model a zero stays absent."""
    if not function:
        return rows
    dense = rows.layout.frame.dense
    if function == "Rank":
        return rows.with_values(ranks(rows, with_zeros=dense))
    if function == "Lb":
        return rows.under_logarithm()
    if function == "P1D2":
        moved = (rows.values + 1) / 2
        return rows.with_values(moved if dense else np.multiply(moved, rows.values != 0, out=moved))
    values = _FUNCTIONS[function](rows.values)
    if function in _CAN_OVERFLOW:
        store_finite(values, values)
    return rows.with_values(values)
