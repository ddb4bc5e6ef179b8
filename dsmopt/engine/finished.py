"""Comparing finished vectors, of words or of phrases, without their source. A saved model answers from here."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np
import scipy.sparse as sp

from dsmopt.engine.comparisons import Comparisons, Tile, tiles
from dsmopt.model.config import Config
from dsmopt.model.dense.pipeline import steps_of
from dsmopt.model.dense.step import Pairs, Phrases, Rescaling
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.compare import CorpusFacts, compare
from dsmopt.model.sparse.rows import Matrix, Rows, row_cells


@dataclass(frozen=True)
class Finished:
    """Some words of a model. `arrays` has their "vectors", and what the measure and the steps after it need."""

    config: Config
    arrays: Mapping[str, Matrix]

    def similarities(self, pairs: np.ndarray, shares: sp.csr_array | None = None) -> np.ndarray:
        """Return a similarity for each row of `pairs`, which names two words by their rows, or else two of `shares`.

        A row of `shares` is a phrase, or any other sum of the words' vectors. A measure that needs a word's frequency
        takes none.
        """
        cells = row_cells(self.arrays["vectors"])
        cells = cells if shares is None else abs(shares.sign()) @ cells
        comparisons, out = Comparisons.of_pairs((), pairs), np.zeros(len(pairs))
        with np.errstate(all="ignore"):  # NaN and infinity have their own rules
            for tile in tiles(comparisons, np.arange(len(cells)), np.ones(len(pairs), bool), cells):
                out[tile.positions] = self._of_words(tile) if shares is None else self._of_phrases(tile, shares)
        return out

    def _of_words(self, tile: Tile) -> np.ndarray:
        facts = None
        if MEASURES[self.config.VecSim].corpus_facts:
            c, R, N, W = (self.arrays[field.name] for field in fields(CorpusFacts))
            facts = CorpusFacts(c[tile.words], R[tile.words], N.item(), W.item())
        pairs = Pairs(tile.words[tile.first], tile.words[tile.second])
        return self._compared(self.arrays["vectors"][tile.words], tile, facts, pairs)

    def _of_phrases(self, tile: Tile, all_shares: sp.csr_array) -> np.ndarray:
        shares = all_shares[tile.words]
        words = np.unique(shares.indices)
        vectors, order = self.arrays["vectors"][words].astype(np.float64), 1 if self.config.VecNorm == "L1" else 2
        means = shares[:, words] @ vectors
        # A mean is shorter than its parts, which a measure of distance would take for meaning.
        usual, lengths = abs(shares[:, words]) @ _lengths(vectors, order), _lengths(means, order)
        stretch = np.divide(usual, lengths, out=np.ones(len(lengths)), where=lengths > 0)
        means = sp.diags_array(stretch, format="csr") @ means
        return self._compared(means, tile, None, Pairs(tile.first, tile.second, Phrases(shares, means)))

    def _compared(self, vectors: Matrix, tile: Tile, facts: CorpusFacts | None, pairs: Pairs) -> np.ndarray:
        rows = Rows.of_matrix(vectors.astype(np.float64, copy=False), tile.first, tile.second)
        similarities = compare(rows, [MEASURES[self.config.VecSim]], facts)[0]
        for step in steps_of(self.config, Rescaling):
            similarities = step.rescaled(similarities, pairs, self.arrays)
        return similarities


def _lengths(matrix: Matrix, order: int) -> np.ndarray:
    return (abs(matrix) ** order).sum(axis=1) ** (1 / order)
