"""Standard errors that allow for pairs sharing words.

A score is close to a sum of one term per pair, the pair's *influence*. Influences of pairs with a word in common
move together, so the variance of the sum takes in their products: the dyadic estimate of Aronow, Samii and
Assenova (2015).
"""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
import scipy
import scipy.sparse as sp

from dsmopt.scoring.metrics import mean_ranks

# Influences have heavy tails, so their variance is less certain than Satterthwaite's formula says. In simulation
# this cap brings false positives on large sets from about 5.5% down to 5%.
_MOST_DEGREES_OF_FREEDOM = 30.0


def _incidence(labels_of_items: Sequence[Sequence[Hashable]]) -> sp.csr_array:
    """An item × label matrix with a 1 where the item has the label."""
    column_of: dict[Hashable, int] = {}
    columns = [column_of.setdefault(label, len(column_of)) for labels in labels_of_items for label in labels]
    starts = np.cumsum([0, *map(len, labels_of_items)])
    return sp.csr_array((np.ones(len(columns)), columns, starts), shape=(len(labels_of_items), len(column_of)))


class SharedWords:
    """Which pairs of a benchmark have a word in common.

    The pair × pair matrix A of that relation is never built. It equals W Wᵀ − D Dᵀ, where W marks each pair's words
    and D takes back the double count of pairs that share both.
    """

    def __init__(self, pairs: Sequence[Sequence[str]]) -> None:
        size = len(pairs)
        folded = [sorted({word.casefold() for word in pair}) for pair in pairs]
        uses = Counter(word for pair in folded for word in pair)
        # A word in most pairs is the frame of the set, not a draw from the vocabulary.
        words = [[word for word in pair if 2 * uses[word] <= size] for pair in folded]
        self._words = _incidence([own or [position] for position, own in enumerate(words)])
        self._doubles = _incidence([[tuple(own)] if len(own) == 2 else [] for own in words])
        related = self._words @ self._words.sum(axis=0) - self._doubles @ self._doubles.sum(axis=0)
        # The traces of centred A and of its square give the estimate's bias and Satterthwaite's degrees of freedom.
        trace = size - related.sum() / size
        trace_of_square = related.sum() - 2 * (related @ related) / size + (related.sum() / size) ** 2
        self._unbiasing = (size - 1) / trace if trace > 0 else 1.0
        self.degrees_of_freedom = min(max(1.0, trace**2 / max(trace_of_square, 1e-9)), _MOST_DEGREES_OF_FREEDOM)

    def critical(self, level: float) -> float:
        """How many standard errors a two-sided test at this level needs."""
        return float(-scipy.special.stdtrit(self.degrees_of_freedom, level / 2))

    def standard_error(self, influences: np.ndarray) -> np.ndarray:
        """For each row of influences, that of their sum: never less than if the pairs were independent."""
        centred = influences - influences.mean(axis=-1, keepdims=True)
        shared = np.square(centred @ self._words).sum(axis=-1) - np.square(centred @ self._doubles).sum(axis=-1)
        return np.sqrt(np.maximum(shared * self._unbiasing, np.square(centred).sum(axis=-1)))


class SharedClasses(SharedWords):
    """The same for pairs of classes. Most of the variance comes from the pairs within each class, as from clusters."""

    def __init__(self, pairs: Sequence[Sequence[str]], sizes: Sequence[int]) -> None:
        super().__init__(pairs)
        within = np.array(sizes) * (np.array(sizes) - 1.0)
        # Where some classes are much larger than the others, there are in effect fewer.
        classes = max(3.0, within.sum() ** 2 / max(within @ within, 1))
        self.degrees_of_freedom = min(classes - 1, _MOST_DEGREES_OF_FREEDOM)
        self._unbiasing = (classes / (classes - 1)) ** 3  # the exponent and the 3.0 come from simulation


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows centred and scaled to length 1 (a constant row is all 0), and the factor that scaled them."""
    peak = np.abs(values).max(axis=-1, keepdims=True)
    peak[peak == 0] = 1  # dividing by the peak first keeps the squares of huge similarities finite
    centred = values / peak - (values / peak).mean(axis=-1, keepdims=True)
    length = np.linalg.norm(centred, axis=-1, keepdims=True)
    factor = np.divide(1, length, out=np.zeros_like(length), where=length > 1e-12)
    return centred * factor, factor / peak


def _jackknife(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How much each pair adds to the correlation of standardised x and y: its value less that without the pair."""
    whole, share = (x * y).sum(axis=-1, keepdims=True), x.shape[-1] / max(x.shape[-1] - 1, 1)
    spread = np.sqrt(np.clip(1 - share * x**2, 0, None) * np.clip(1 - share * y**2, 0, None))
    return whole - np.divide(whole - share * x * y, spread, out=np.zeros_like(spread), where=spread > 1e-6)


def _sum_above(ranks: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each entry of a row, the sum of the row's values at higher ranks, and half of that at its own rank."""
    rows, size = values.shape
    slots = (2 * ranks - 2).astype(np.intp) + 2 * size * np.arange(rows)[:, None]  # mean ranks are whole or halves
    sums = np.bincount(slots.ravel(), values.ravel(), minlength=2 * size * rows).reshape(rows, -1)
    return (sums.sum(axis=1, keepdims=True) - sums.cumsum(axis=1) + sums / 2).ravel()[slots]


def influences(similarities: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """Each pair's influence on P, S and H, as an array [configuration, 3, pair]."""
    x, y = _standardised(similarities)[0], _standardised(ratings[None])[0]
    pearson, on_pearson = (x * y).sum(axis=1, keepdims=True), _jackknife(x, y)

    x_ranks, y_ranks = mean_ranks(similarities), mean_ranks(ratings[None])
    (x, x_step), (y, y_step) = _standardised(x_ranks), _standardised(y_ranks)
    spearman = (x * y).sum(axis=1, keepdims=True)
    # A pair also moves S by lifting the rank of every pair above it.
    lifting = x_step * _sum_above(x_ranks, y - spearman * x) + y_step * _sum_above(y_ranks, x - spearman * y)
    on_spearman = x * y - spearman * (x**2 + y**2) / 2 + lifting

    total = np.maximum(np.abs(pearson) + np.abs(spearman), 1e-12)
    on_h = 2 * (spearman**2 * on_pearson + pearson**2 * on_spearman) / total**2
    return np.stack([on_pearson, on_spearman, on_h], axis=1)


def auc_influences(similarities: np.ndarray, related: np.ndarray) -> np.ndarray:
    """Each pair's influence on the AUC, from the share of the other group that it is rightly ordered with."""
    ranks, out = mean_ranks(similarities), np.zeros(similarities.shape)
    for own, others, sign in ((related, ~related, -1), (~related, related, 1)):
        share_above = _sum_above(ranks, np.broadcast_to(others / others.sum(), ranks.shape))[:, own]
        out[:, own] = sign * (share_above - share_above.mean(axis=1, keepdims=True)) / max(own.sum() - 1, 1)
    return out
