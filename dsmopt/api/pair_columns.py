"""What can stand beside a similarity: its interval, and each word's frequency and neighbourhood density."""

from collections.abc import Iterable, Sequence
from math import isnan
from statistics import fmean

import numpy as np

from dsmopt.engine.model import Estimates, Model
from dsmopt.engine.neighbours import NEIGHBOUR_CANDIDATES
from dsmopt.engine.spread import interval, unguessed_similarities
from dsmopt.errors import warn

DENSITY_NEIGHBOURS = 10
Column = Sequence[float | None]


def with_columns(model: Model, estimates: Estimates, *, norms: bool, resampled: Iterable[Model] | None) -> Estimates:
    """Return the estimates with these further columns, which hold None where there is no value."""
    columns: dict[str, Column] = {}
    if resampled is not None:
        values = np.array([unguessed_similarities(each, estimates.pairs) for each in resampled])
        ends = interval(estimates.similarities, values)
        columns["low"], columns["high"] = map(without_nan, ends)
        if too_rare := np.count_nonzero(np.isnan(ends[0]) & ~np.isnan(estimates.similarities)):
            warn(f"{too_rare:,} of {len(estimates.pairs):,} pairs have a word that is too rare for an interval.")
    if norms:
        for number, words in enumerate(zip(*estimates.pairs, strict=True), 1):
            columns |= {f"{title}{number}": values for title, values in norms_of(model, words).items()}
    return estimates._replace(columns=columns)


def without_nan(values: np.ndarray) -> Column:
    return [None if isnan(value) else value for value in values.tolist()]


def norms_of(model: Model, words: Sequence[str]) -> dict[str, Column]:
    """Return the words' frequencies, and their mean similarities with their nearest words (Shaoul and Westbury, 2010).

    Ready-made vectors have no frequencies, and a guessed vector has no density.
    """
    unguessed = {word: each for word, each in model.stand_ins(words).items() if not each.is_guess}
    lists = model.neighbours_of(unguessed, DENSITY_NEIGHBOURS, NEIGHBOUR_CANDIDATES)
    density = {word: fmean(value for _, value in found) for word, found in lists.items() if found}
    densities = {"density": list(map(density.get, words))}
    if not model.rows.wordbook.has_frequencies:
        warn("Ready-made vectors do not say how often their words occur, so there are no frequencies.")
        return {**densities}
    # A phrase with no row of its own was not counted, which is not the same as 0.
    is_counted = [word in model or len(word.split()) == 1 for word in words]
    frequencies = zip(model.frequencies(words).tolist(), is_counted, strict=True)
    return {"frequency": [frequency if counted else None for frequency, counted in frequencies], **densities}
