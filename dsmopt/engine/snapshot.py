"""A model's finished vectors of its commonest words, from which the engine gives the same similarities again."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from dsmopt.data.vectors.source import Vectors
from dsmopt.engine.comparisons import Comparisons, tiles
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import NEIGHBOUR_CANDIDATES, Model
from dsmopt.model.config import Config
from dsmopt.model.dense.pipeline import steps_of
from dsmopt.model.dense.step import Pairs, Rescaling
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.compare import CorpusFacts, compare
from dsmopt.model.sparse.rows import Matrix, Rows, row_cells

_MOST_VALUES = 60_000_000  # 720 MB, if they are sparse
_SAMPLED_WORDS = 16
_SINGLE_PRECISION = 1e-5  # that of the crowdedness
_SPARSE_PARTS = ("data", "indices", "indptr")


class Snapshot(NamedTuple):
    words: list[str]
    lemmas: list[str]
    language: str
    settings: dict[str, str]
    vectors: Matrix
    corpus_facts: list[Any] | None  # the fields of `CorpusFacts`, if the measure needs any
    context_weights: sp.csr_array | None  # for CoOccur
    crowdedness: np.ndarray | None

    def model(self) -> Model:
        model = Model(_SnapshotEngine(self), Config(**self.settings))
        model.stand_ins.lemmas.update(zip(self.words, self.lemmas, strict=True))
        return model

    def taken_apart(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """What can be stored as JSON, and plain arrays."""
        about, arrays = {}, {}
        for name, value in self._asdict().items():
            if isinstance(value, np.ndarray):
                arrays[name] = value
            elif sp.issparse(value):
                about[name] = value.shape
                arrays |= {f"{name}.{part}": getattr(value, part) for part in _SPARSE_PARTS}
            else:
                about[name] = value
        return about, arrays

    @classmethod
    def put_together(cls, about: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> "Snapshot":
        def field(name: str) -> Any:
            if f"{name}.data" in arrays:
                return sp.csr_array(tuple(arrays[f"{name}.{part}"] for part in _SPARSE_PARTS), tuple(about[name]))
            return arrays[name] if name in arrays else about[name]

        return cls._make(map(field, cls._fields))


class _SnapshotEngine(Engine):
    """Compares the snapshot's words under any measure. It reads only the rows that it is asked about."""

    def __init__(self, snapshot: Snapshot) -> None:
        rows: Any = snapshot.vectors
        super().__init__(Vectors.from_checked_rows(rows, snapshot.words, language=snapshot.language, digest=""))
        self._snapshot = snapshot

    def why_not(self, config: Config) -> str | None:
        return None

    def _similarities(self, comparisons: Comparisons, configs: list[Config]) -> np.ndarray:
        vectors, rows = self._snapshot.vectors, comparisons.rows(self.source.vocabularies[0])
        measures, out = [MEASURES[config.VecSim] for config in configs], np.zeros((len(configs), len(comparisons)))
        with np.errstate(all="ignore"):
            for tile in tiles(comparisons, rows, np.ones(len(comparisons), bool), row_cells(vectors)):
                finished = Rows.of_matrix(vectors[tile.words], tile.first, tile.second)
                out[:, tile.positions] = compare(finished, measures, self._facts(tile.words))
            self._rescale(comparisons, configs, out)
        return out

    def _facts(self, words: np.ndarray) -> CorpusFacts | None:
        if self._snapshot.corpus_facts is None:
            return None
        as_counted, transformed, tokens, types = self._snapshot.corpus_facts
        return CorpusFacts(np.take(as_counted, words), np.take(transformed, words), tokens, types)

    def _rescale(self, comparisons: Comparisons, configs: list[Config], out: np.ndarray) -> None:
        rows, config = comparisons.rows(self.source.vocabularies[0]), configs[0]
        first, second = rows[comparisons.first], rows[comparisons.second]
        for step in steps_of(config, Rescaling):
            out[:] = [step.rescaled(row, Pairs(first, second), self._snapshot._asdict()) for row in out]


def snapshot_of(model: Model) -> Snapshot | None:
    """None if the vectors are too large, or if the model's similarities depend on more than a snapshot holds."""
    engine, config = model.engine, model.config.effective()
    if len(engine.source.vocabularies) > 1 or config.VecSim in MEASURES.added:
        return None
    words = model.words(NEIGHBOUR_CANDIDATES)
    sample = words[len(words) // (2 * _SAMPLED_WORDS) :: 1 + len(words) // _SAMPLED_WORDS]
    if engine.features(config) and model.vectors(sample).size * len(words) > _MOST_VALUES * len(sample):
        return None
    vectors = model.vectors(words)
    if not 0 < vectors.size <= _MOST_VALUES or not np.isfinite(vectors.sum()):
        return None
    arrays = engine.finished(config, words).arrays
    weights, crowdedness = arrays.get("context_weights"), arrays.get("crowdedness")
    for matrix in filter(sp.issparse, (vectors, weights)):
        matrix.sort_indices()
    facts = None
    if MEASURES[config.VecSim].corpus_facts:
        facts = [arrays[name].squeeze().tolist() for name in "cRNW"]
    lemmas = list(map(model.stand_ins.lemma, words))
    snapshot = Snapshot(words, lemmas, model.stand_ins.language, config._asdict(), vectors, facts, weights, crowdedness)

    pairs = list(combinations([*words[1:_SAMPLED_WORDS], *sample], 2))  # the commonest words also occur together
    found, expected = snapshot.model().similarities(pairs), model.similarities(pairs)
    slack = 0 if crowdedness is None else _SINGLE_PRECISION
    return snapshot if np.allclose(found, expected, rtol=max(slack, 1e-9), atol=slack) else None
