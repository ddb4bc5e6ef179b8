"""Intervals of similarities, from models of resampled text."""

from collections.abc import Sequence

import numpy as np

from dsmopt.engine.model import Model

_FEWEST_MODELS = 5


def unguessed_similarities(model: Model, pairs: Sequence[Sequence[str]]) -> np.ndarray:
    """Return the similarities, with NaN for a guess, whose error no resampling can show."""
    estimates = model.estimate(pairs)
    guessed = set(estimates.guessed)
    return np.where([guessed.isdisjoint(pair) for pair in pairs], estimates.similarities, np.nan)


def interval(cosines: np.ndarray, resampled: np.ndarray) -> np.ndarray:
    """Return the low and the high ends between which another such corpus puts each cosine 95 times in 100.

    `resampled` has a row for each model of a random half. Where too few have a value, the ends are NaN.
    """
    from scipy.stats import t  # it is slow to import

    values = np.ma.masked_invalid(resampled)
    models = values.count(axis=0)
    # Two corpora differ by the root of 2 times the standard error of either.
    reach = t.ppf(0.975, models - 1) * np.sqrt(2) * values.std(axis=0, ddof=1).filled(np.nan)
    return np.where(models >= _FEWEST_MODELS, np.clip([cosines - reach, cosines + reach], -1, 1), np.nan)
