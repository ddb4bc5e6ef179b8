"""From similarities to scores: Pearson's P, Spearman's S, their harmonic mean H, accuracy, and the AUC."""

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.runtime.jit import kernel
from dsmopt.scoring.names import TIE_DIGITS


def correlations(similarities: np.ndarray, ratings: np.ndarray | tuple[float, ...]) -> np.ndarray:
    """P, S and H for each row of similarities. All three are 0 where either list is constant."""
    similarities = np.ascontiguousarray(similarities, dtype=np.float64)
    gold = np.array(ratings, dtype=np.float64, ndmin=2)
    if gold.shape[1] < 2:
        return np.zeros((len(similarities), 3))
    p, s = _correlations(similarities, mean_ranks(similarities), gold[0], mean_ranks(gold)[0])
    size = abs(p) + abs(s)
    h = np.where((p < 0) & (s < 0), -2, 2) * p * s / np.where(size > 0, size, 1)
    return np.column_stack([p, s, h]) + 0.0


def mean_ranks(values: np.ndarray) -> np.ndarray:
    """The ranks within each row, smallest first; tied values share their mean rank."""
    return _mean_ranks(values, values.argsort(axis=1))


def correct(similarities: np.ndarray, questions: Benchmark) -> np.ndarray:
    """For each row and question, whether the right answer beats every other choice. A tie is wrong."""
    starts = np.cumsum([0, *(len(item) - 1 for item in questions.items)])
    return _correct(np.ascontiguousarray(similarities, dtype=np.float64), starts)


def auc(similarities: np.ndarray, related: np.ndarray) -> np.ndarray:
    """For each row, the chance that a related pair is more similar than an unrelated one. A tie counts half."""
    yes, no = int(related.sum()), int((~related).sum())
    if not yes or not no:
        return np.full(len(similarities), 0.5)
    ranks = mean_ranks(np.ascontiguousarray(similarities, dtype=np.float64))
    return (ranks @ related.astype(np.float64) - yes * (yes + 1) / 2) / (yes * no)


@kernel
def _tied(a: float, b: float) -> bool:
    if a == b:
        return True
    if abs(a - b) > abs(a) * 10.0 ** (1 - TIE_DIGITS):
        return False
    unit = 10.0 ** (np.floor(np.log10(min(abs(a), abs(b)))) + 1 - TIE_DIGITS)
    return np.rint(a / unit) == np.rint(b / unit)


@kernel
def _mean_ranks(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    out = np.empty_like(values)
    for row in range(len(values)):
        row_values, row_order, ranks = values[row], order[row], out[row]
        first = 0
        for end in range(1, len(ranks) + 1):
            if end == len(ranks) or not _tied(row_values[row_order[end - 1]], row_values[row_order[end]]):
                for i in range(first, end):
                    ranks[row_order[i]] = (first + end + 1) / 2
                first = end
    return out


@kernel
def _pearson(x: np.ndarray, y: np.ndarray) -> float:
    x_mean = y_mean = xx = xy = yy = 0.0
    for i in range(len(x)):
        x_mean += x[i]
        y_mean += y[i]
    x_mean, y_mean = x_mean / len(x), y_mean / len(x)
    for i in range(len(x)):
        xx += (x[i] - x_mean) ** 2
        xy += (x[i] - x_mean) * (y[i] - y_mean)
        yy += (y[i] - y_mean) ** 2
    if not (1e-280 < xx < 1e280 and 1e-280 < yy < 1e280):
        return np.nan
    return min(1.0, max(-1.0, xy / (np.sqrt(xx) * np.sqrt(yy))))


@kernel
def _rescaled(values: np.ndarray) -> np.ndarray:
    largest, out = 0.0, np.empty_like(values)
    for value in values:
        largest = max(largest, abs(value))
    for i in range(len(values)):
        out[i] = values[i] / largest
    return out


@kernel
def _correlations(values: np.ndarray, ranks: np.ndarray, gold: np.ndarray, gold_ranks: np.ndarray) -> np.ndarray:
    out = np.zeros((2, len(values)))
    for row in range(len(values)):
        spearman = _pearson(ranks[row], gold_ranks)
        if not np.isnan(spearman):  # neither list is constant
            pearson = _pearson(values[row], gold)
            if np.isnan(pearson):  # the squares left the range of floats
                pearson = _pearson(_rescaled(values[row]), _rescaled(gold))
            out[0, row], out[1, row] = pearson, spearman
    return out


@kernel
def _correct(similarities: np.ndarray, starts: np.ndarray) -> np.ndarray:
    out = np.ones((len(similarities), len(starts) - 1), np.bool_)
    for row in range(len(similarities)):
        for question in range(len(starts) - 1):
            right = similarities[row, starts[question]]
            for other in similarities[row, starts[question] + 1 : starts[question + 1]]:
                if right <= other or _tied(right, other):
                    out[row, question] = False
    return out
