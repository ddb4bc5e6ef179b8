"""Whether a word's contexts differ between two corpora: a permutation test on blocks of whole documents."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dsmopt.engine.usage import ByBlock

SHUFFLES = 200
_LEAST_SKEW = 0.01
_ROUNDING = 1e-6


class Change(NamedTuple):
    """One word's evidence of change."""

    size: float  # about 1 - the cosine of the two sides' mean contexts, less what their noise explains
    score: float  # about standard normal where nothing changed
    shuffled: np.ndarray  # the score under each shuffle


def change_of(first: ByBlock, second: ByBlock, seed: int) -> Change:
    """Return the weaker evidence of two: that a word's contexts differ, and that they do so beyond the corpora's.

    The first alone would take a change of style for one of every word. The second alone would, where one subject
    has become commoner, find a change in the words whose contexts stayed the same.
    """
    means, typical, weights = map(np.concatenate, zip(first, second, strict=True))
    in_second = np.arange(len(weights)) >= len(first.weights)
    plain, relative = (difference(each, weights, in_second, seed) for each in (means, typical))
    return Change(relative.size, min(plain.score, relative.score), np.minimum(plain.shuffled, relative.shuffled))


def difference(means: np.ndarray, weights: np.ndarray, in_second: np.ndarray, seed: int) -> Change:
    """Return how a word's contexts differ, given their mean vector in each block that has the word.

    Only those blocks are shuffled, so that being commoner on one side counts for nothing. The statistic sums the
    products of different blocks, never of a block with itself, so that one odd document counts for nothing either
    (Chen and Qin, 2010). Each shuffle has its own standard error, as the side where a word is rarer is noisier.
    """
    shares, weighted = weights / weights.sum(), means * weights[:, None]
    deviations = weighted - np.outer(shares, weighted.sum(axis=0))
    products, variances = _without_noise(deviations @ deviations.T, shares)
    if (norm := np.linalg.norm(products)) <= _ROUNDING * np.sum(weighted**2):  # the same contexts in every block
        return Change(0.0, 0.0, np.zeros(SHUFFLES, np.float32))
    sides = np.vstack([in_second, _places(len(means), seed) < in_second.sum()]).astype(np.float32)
    sides -= (sides @ shares)[:, None]
    standardised = _quadratic(sides, products) / np.sqrt(2 * _quadratic(sides**2, products**2))
    # Wilson and Hilferty's cube root takes out the skew, which differs from word to word.
    skew = max(8**0.5 * np.sum(products @ products * products) / norm**3, _LEAST_SKEW)
    scores = 6 / skew * (np.cbrt(1 + skew * standardised / 2) - 1) + skew / 6

    averaging = np.array([side / weights[side].sum() for side in (~in_second, in_second)])
    first, second = averaging @ weighted
    excess = np.sum((first - second) ** 2) - np.sum(averaging**2 @ variances)
    return Change(float(max(excess, 0) / (first @ first + second @ second)), float(scores[0]), scores[1:])


def p_values(differences: list[Change]) -> np.ndarray:
    """Return the share of all words' shuffles that score as high as each word. Its own are too few for a small p."""
    shuffled = np.sort(np.concatenate([each.shuffled for each in differences]))
    as_high = len(shuffled) - np.searchsorted(shuffled, [each.score for each in differences])
    return (as_high + 1) / (len(shuffled) + 1)


def _without_noise(products: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the deviations' products less what each block's own variance adds to them, and those variances.

    Every product then has the expectation 0 where nothing changed. With equal shares this is U-centring.
    """
    own, remaining = np.diag(products), 1 - 2 * shares
    total = np.sum(own / remaining) / (1 + np.sum(shares**2 / remaining))
    variances = (own - shares**2 * total) / remaining
    through_mean = np.outer(shares, variances - shares * total / 2)
    return products - np.diag(variances) + through_mean + through_mean.T, variances


def _quadratic(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows @ matrix, rows)


@lru_cache(512)
def _places(blocks: int, seed: int) -> np.ndarray:
    """Return each block's place in each shuffle."""
    in_order = np.tile(np.arange(blocks, dtype=np.int16), (SHUFFLES, 1))
    return np.random.default_rng([seed, blocks]).permuted(in_order, axis=1)
