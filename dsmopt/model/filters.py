"""The four filters: StopW, MinFFreq and MinWFFreq on counts, and MinWFWeight on weights."""

from dataclasses import dataclass

import numpy as np

from dsmopt.model.settings import parse
from dsmopt.model.sparse.filled import FilledLayout
from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.jit import summing_kernel


@dataclass(frozen=True)
class CountFilters:
    """The settings of the first stage."""

    stop_words: str = "false"
    feature_frequency: str = "NoLimit"
    cell_frequency: str = "NoLimit"

    @property
    def min_feature_frequency(self) -> float:
        """A feature is kept if its token is more frequent than this."""
        return _limit(self.feature_frequency)

    @property
    def min_cell_frequency(self) -> float:
        """A cell is kept if it has more plain occurrences than this."""
        return _limit(self.cell_frequency)


def _limit(setting: str) -> float:
    return -np.inf if setting == "NoLimit" else parse(setting).numbers[0]


def limit_weights(rows: Rows, setting: str) -> Rows:
    """`Zero m` sets a weight below m to 0, and `Limit m` to m. Cells without a count stay 0."""
    if setting == "NoLimit":
        return rows
    limit = parse(setting)
    least = limit.numbers[0]
    if not _any_below(rows.values, least):
        return rows
    values = _replace_below(rows.values, least, least if limit.kind == "Limit" else 0.0)
    if isinstance(rows.layout, FilledLayout) and rows.layout.is_empty is not None:
        values[rows.layout.is_empty] = 0
    return rows.with_values(values).packed()


@summing_kernel
def _any_below(values: np.ndarray, least: float) -> bool:
    for begin in range(0, len(values), 1024):
        below = 0
        for value in values[begin : begin + 1024]:
            below += value < least
        if below:
            return True
    return False


@summing_kernel
def _replace_below(values: np.ndarray, least: float, replacement: float) -> np.ndarray:
    out = np.empty_like(values)
    for i in range(len(values)):
        out[i] = replacement if values[i] < least else values[i]
    return out
