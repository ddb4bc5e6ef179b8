"""How close a word's neighbours are. A cosine of 0.5 means little among the names of towns, and much between verbs."""

import numpy as np

from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.jit import summing_kernel
from dsmopt.runtime.threads import by_blocks

_ITSELF = np.float32(1 - 1e-5)
_LEAST = 0.01
_GROUP = 16  # cosines whose largest decides whether any of them is looked at


def as_reference(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors as `crowdedness` takes them: of length 1, in single precision."""
    return unit_rows(vectors).astype(np.float32, copy=False)


def crowdedness(
    vectors: np.ndarray,
    reference: np.ndarray,
    neighbours: int,
    leading: int | None = None,
    rows: np.ndarray | None = None,
) -> np.ndarray:
    """Return the mean cosine of each vector, or of these `rows`, with its nearest others in `reference`; 0 for zeros.

    If the strongest dimensions come first, as after an SVD, so many `leading` ones can find the candidates.
    """
    neighbours, groups = max(1, min(neighbours, len(reference) - 1)), -(-len(reference) // _GROUP)
    shortened = np.pad(reference[:, :leading], ((0, _GROUP * groups - len(reference)), (0, 0)))
    candidates = 2 * neighbours + 4

    def of_block(some: slice) -> np.ndarray:
        own = as_reference(vectors[some if rows is None else rows[some]])
        rough = own[:, :leading] @ shortened.T
        rough[:, len(reference) :] = -np.inf
        rough = rough.reshape(len(own), _GROUP, groups)
        peaks, least = _peaks(rough), np.full(len(own), -2, np.float32)
        if groups > candidates:  # so many groups have a cosine this large, so the largest cosines are in those
            least = np.partition(peaks, -candidates, axis=1)[:, -candidates].copy()
        is_known = own.any(axis=1)
        least[~is_known] = 2
        return np.maximum(_mean_of_nearest(own, reference, rough, peaks, least, neighbours), _LEAST) * is_known

    return by_blocks(of_block, np.empty(len(vectors if rows is None else rows)))


@summing_kernel
def _peaks(rough: np.ndarray) -> np.ndarray:
    peaks = np.full((len(rough), rough.shape[2]), -1, np.float32)
    for row in range(len(rough)):
        largest = peaks[row]
        for member in range(_GROUP):
            values = rough[row, member]
            for group in range(len(values)):
                largest[group] = values[group] if largest[group] < values[group] <= _ITSELF else largest[group]
    return peaks


@summing_kernel
def _mean_of_nearest(
    own: np.ndarray, reference: np.ndarray, rough: np.ndarray, peaks: np.ndarray, least: np.ndarray, neighbours: int
) -> np.ndarray:
    """Return the mean of each row's largest exact cosines, among those whose rough ones reach its `least`."""
    out, groups = np.empty(len(own)), peaks.shape[1]
    best = np.empty(neighbours, np.float32)  # in ascending order
    for row in range(len(own)):
        best[:] = -1
        for group in range(groups):
            for member in range(_GROUP if peaks[row, group] >= least[row] else 0):
                if rough[row, member, group] < least[row]:
                    continue
                cosine, first, second = np.float32(0), own[row], reference[member * groups + group]
                for dimension in range(len(first)):
                    cosine += first[dimension] * second[dimension]
                cosine, at = cosine if cosine <= _ITSELF else np.float32(0), 0
                while at < neighbours and best[at] < cosine:
                    best[max(at - 1, 0)] = best[at]
                    best[at] = cosine
                    at += 1
        out[row] = best.sum() / neighbours
    return out
