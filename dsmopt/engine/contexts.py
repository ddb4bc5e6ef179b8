"""Words' weighted contexts, as the randomized SVD takes them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import commonest_rows
from dsmopt.engine.prepared import Prepared
from dsmopt.model.config import Config
from dsmopt.model.table import row_groups

MOST_FEATURES = 50_000  # of each kind of context; the directions have a row for each
_CELLS_AT_ONCE = 400_000


class Contexts:
    """One kind of context in one space: its commonest features, which are the SVD's columns."""

    def __init__(self, prepared: Prepared) -> None:
        self._space, kept = prepared.table.space, np.flatnonzero(prepared.counts.kept)
        self.features = np.sort(kept[commonest_rows(prepared.table.feature_totals[kept], MOST_FEATURES)])

    def columns_of(self, rows: np.ndarray) -> np.ndarray:
        """Return the column in which each of these rows' words is a context, or UNKNOWN."""
        words = self._space.vocabulary.words
        return np.array([self._column_of.get(words[row], UNKNOWN) for row in rows.tolist()], dtype=np.intp)

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {self._space.features[feature]: column for column, feature in enumerate(self.features.tolist())}

    def weights(self, prepared: Prepared, config: Config, words: np.ndarray, length: float) -> sp.csr_array:
        """Return the words' rows in single precision, each of this `length`."""
        pieces = [sp.csr_array((0, len(self.features)), dtype=np.float32)]
        for rows in prepared.rows(words, config, for_svd=True):
            piece = rows.without_zeros().to_sparse().astype(np.float32)
            if len(self.features) < piece.shape[1]:
                piece = piece[:, self.features]
                lengths = np.sqrt(piece.power(2).sum(axis=1))
                piece.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(piece.indptr))
            piece.data *= length
            pieces.append(piece)
        return sp.vstack(pieces, format="csr")


def side_by_side(kinds: Sequence[tuple[Prepared, Contexts, float]], config: Config, words: np.ndarray) -> sp.csr_array:
    """Return the words' weights of several kinds of context, each kind at its length."""
    cells = sum(prepared.lengths[words] for prepared, _, _ in kinds)
    # Room that is not used takes no memory, and filling one array is quicker than joining many.
    values, columns = np.empty(np.sum(cells), np.float32), np.empty(np.sum(cells), np.int32)
    starts = np.zeros(len(words) + 1, np.int32)
    for group in row_groups(np.asarray(cells), _CELLS_AT_ONCE):
        blocks = [contexts.weights(prepared, config, words[group], length) for prepared, contexts, length in kinds]
        piece, first = sp.hstack(blocks, format="csr"), starts[group.start]
        starts[group.start : group.stop + 1] = first + piece.indptr
        values[first : first + piece.nnz], columns[first : first + piece.nnz] = piece.data, piece.indices
    rows = sp.csr_array((len(words), sum(len(contexts.features) for _, contexts, _ in kinds)), dtype=np.float32)
    rows.data, rows.indices, rows.indptr = values[: starts[-1]], columns[: starts[-1]], starts  # no copy
    return rows
