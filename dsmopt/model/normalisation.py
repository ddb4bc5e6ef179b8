"""The VecNorm parameter."""

import numpy as np

from dsmopt.model.sparse.rows import Rows
from dsmopt.model.sparse.scaled import ScaledRows, divide_rows
from dsmopt.runtime.jit import kernel

_SMALLEST, _LARGEST = 1e-100, 1e100  # beyond these, squares lose digits or leave the range of floats, as likelihoods do


def normalise(rows: Rows, setting: str) -> Rows:
    if setting == "NN":
        return rows
    totals = rows.totals
    lengths = np.where(totals.size == 0, 1.0, totals.absolute if setting == "L1" else np.sqrt(totals.squares))
    if lengths.min(initial=1) > _SMALLEST and lengths.max(initial=1) < _LARGEST:
        return ScaledRows(rows, lengths)
    if setting == "L2":
        _mend_lengths(rows.layout.starts, rows.values, rows.layout.multiplicity, lengths)
    return rows.with_values(divide_rows(rows.layout.starts, rows.values, lengths, False))


@kernel
def _mend_lengths(starts: np.ndarray, values: np.ndarray, multiplicity: np.ndarray | None, lengths: np.ndarray) -> None:
    for row in range(len(lengths)):
        if not 1e-150 < lengths[row] < 1e150:
            lengths[row] = 0.0
            for cell in range(starts[row], starts[row + 1]):
                if values[cell] != 0:
                    times = 1.0 if multiplicity is None else multiplicity[cell]
                    lengths[row] = np.hypot(lengths[row], np.sqrt(times) * values[cell])
