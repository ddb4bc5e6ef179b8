"""A change to only a few rows. Pairs of the other rows keep the similarities that they have without it."""

from dataclasses import replace

import numpy as np

from dsmopt.model.sparse.layout import Layout
from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.jit import kernel

_WORTH_PATCHING = 0.3  # the share of all cells that the changed pairs may hold


class Patch(Rows):
    """The pairs that changed, which the frame's `among` names. Rows that are in none of them are left empty."""


def patch_if_small(whole: Rows, cut: Rows) -> Rows:
    """`cut`, which is `whole` less some cells; or a patch, if the pairs that lost cells are few."""
    frame = whole.layout.frame
    if cut is whole or not len(frame.first) or whole.layout.multiplicity is not None:
        return cut
    is_changed = cut.totals.size != whole.totals.size
    among = np.flatnonzero(is_changed[frame.first] | is_changed[frame.second])
    frame = replace(frame, first=frame.first[among], second=frame.second[among], among=among)
    is_used = np.zeros(len(is_changed), bool)
    is_used[frame.first] = is_used[frame.second] = True
    if cut.totals.size[is_used].sum() > _WORTH_PATCHING * cut.non_zero_features:
        return cut
    starts, columns, values = _non_zero_cells(cut.layout.starts, cut.layout.columns, cut.values, is_used)
    return Patch(Layout(frame, starts, columns), values)


@kernel
def _non_zero_cells(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, is_used: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    new_starts, size = np.zeros_like(starts), np.uint64(0)
    new_columns, new_values = np.empty(len(values) + 1, np.int32), np.empty(len(values) + 1)
    for row in range(len(is_used)):
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + is_used[row]])):
            new_columns[size], new_values[size] = columns[cell], values[cell]
            size += np.uint64(values[cell] != 0)
        new_starts[row + 1] = size
    return new_starts, new_columns[:size], new_values[:size]
