"""Ranking many candidates for many queries, without sorting more than the few that are looked at."""

from collections.abc import Iterator

import numpy as np

_SCORES_AT_ONCE = 1 << 25
_GROUPS = 512
_DIGITS = 6  # equal vectors get scores that differ beyond these


class CosineIndex:
    """Dense candidates, against which one matrix product scores a whole block of queries."""

    def __init__(self, vectors: np.ndarray) -> None:
        # Rows in single precision may be a whole mapped file, which is not worth copying.
        self._vectors = vectors if vectors.dtype == np.float32 else _unit(vectors)
        self._inverse_lengths = _inverse_lengths(self._vectors)

    def rankings(self, queries: np.ndarray, expected: int) -> Iterator[Iterator[int]]:
        """Yield for each query the candidates' positions, nearest first. Use each before asking for the next."""
        step = max(1, _SCORES_AT_ONCE // len(self._vectors))
        block = np.empty((min(step, len(queries)), len(self._vectors)), np.float32)
        for start in range(0, len(queries), step):
            some = _unit(queries[start : start + step])
            for scores in np.matmul(some, self._vectors.T, out=block[: len(some)]):
                scores *= self._inverse_lengths
                yield _best_first(scores, expected)


def cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the cosine of each row of `first` with that of `second`; 0 where either is all zeros."""
    first, second = first.astype(np.float64, copy=False), second.astype(np.float64, copy=False)
    lengths = np.sqrt(np.vecdot(first, first)) * np.sqrt(np.vecdot(second, second))
    return np.divide(np.vecdot(first, second), lengths, out=np.zeros(lengths.shape), where=lengths > 0)


def _inverse_lengths(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return (vectors * _inverse_lengths(vectors)[:, None]).astype(np.float32)


def _best_first(scores: np.ndarray, expected: int) -> Iterator[int]:
    """Of equal scores the earlier comes first. The rest is sorted only if more than `expected` are taken."""
    threshold = np.float32(np.inf)
    if expected <= _GROUPS <= len(scores):
        # So many groups reach this threshold, and therefore at least so many scores.
        maxima = scores[: len(scores) // _GROUPS * _GROUPS].reshape(-1, _GROUPS).max(axis=0)
        threshold = np.partition(maxima, -expected)[-expected]
        yield from _in_order(scores, np.flatnonzero(scores >= threshold))
    yield from _in_order(scores, np.flatnonzero(scores < threshold))


def _in_order(scores: np.ndarray, positions: np.ndarray) -> list[int]:
    return positions[np.argsort(-scores[positions].round(_DIGITS), kind="stable")].tolist()
