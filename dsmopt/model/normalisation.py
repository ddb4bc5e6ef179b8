"""The VecNorm parameter."""

import numpy as np

from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.jit import kernel


def normalise(rows: Rows, setting: str) -> Rows:
    if setting == "NN":
        return rows
    lengths = rows.totals.absolute if setting == "L1" else np.sqrt(rows.totals.squares)
    return rows.with_values(_divide_rows(rows.layout.starts, rows.values, lengths, setting == "L2"))


@kernel
def _divide_rows(starts: np.ndarray, values: np.ndarray, lengths: np.ndarray, euclidean: bool) -> np.ndarray:
    out = np.empty_like(values)
    for row in range(len(lengths)):
        begin, end, length = np.uint64(starts[row]), np.uint64(starts[row + 1]), lengths[row]
        if euclidean and not 1e-150 < length < 1e150:  # the squares left the range of floats, as likelihoods do
            length = 0.0
            for cell in range(begin, end):
                if values[cell] != 0:
                    length = np.hypot(length, values[cell])
        length = length if length > 0 else 1.0
        for cell in range(begin, end):
            out[cell] = values[cell] / length
    return out
