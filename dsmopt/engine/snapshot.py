"""A model's finished vectors of its commonest words, from which the engine gives the same similarities again."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.spaces import Space
from dsmopt.data.vectors.source import Vectors
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.configs import as_config
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import NEIGHBOUR_CANDIDATES, Model
from dsmopt.engine.phrases import why_no_phrases
from dsmopt.model.config import Config
from dsmopt.model.crowding import discounted
from dsmopt.model.formulas.similarity import MEASURES

_MOST_VALUES = 20_000_000
_SAMPLED_WORDS = 16
_SINGLE_PRECISION = 1e-5  # that of the crowdedness
_SPARSE_PARTS = ("data", "indices", "indptr")


class Snapshot(NamedTuple):
    words: list[str]
    lemmas: list[str]
    language: str
    settings: dict[str, str]  # of the measure and the steps after it
    vectors: np.ndarray | sp.csr_array
    context_weights: sp.csr_array | None  # for CoOccur
    crowdedness: np.ndarray | None

    def model(self) -> Model:
        """The vectors as a source of their own, under settings that leave them as they are."""
        settings = {"VecSim": self.settings["VecSim"], "VecNorm": "NN"}
        source: Vectors | Counts
        if isinstance(self.vectors, np.ndarray):
            source = Vectors(self.vectors, self.words, language=self.language)
        else:
            height, width = self.vectors.shape
            space = Space(self.vectors, Vocabulary(self.words), [""] * width)
            space.feature_frequency, space.word_frequency = np.ones(width), np.arange(height, 0, -1)
            source = Counts.of_spaces([space], language=self.language)
            settings |= {"Weight": "Freq", "MinWFWeight": "NoLimit"}
        model = Model(_SnapshotEngine(source, self), as_config(settings, source))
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
    """Takes from the snapshot what the steps after the measure would take from the original source."""

    def __init__(self, source: Vectors | Counts, snapshot: Snapshot) -> None:
        super().__init__(source)
        self._snapshot = snapshot

    def _rescale(self, comparisons: Comparisons, configs: list[Config], out: np.ndarray) -> None:
        rows, settings = comparisons.rows(0, self.source.vocabularies[0]), self._snapshot.settings
        first, second = rows[comparisons.first], rows[comparisons.second]
        if (weights := self._snapshot.context_weights) is not None:
            out += float(settings["CoOccur"]) * np.add(weights[first, second], weights[second, first], dtype=float)
        if (crowdedness := self._snapshot.crowdedness) is not None:
            for row in out:
                row[:] = discounted(row, crowdedness[first], crowdedness[second], settings["Crowding"])


def snapshot_of(model: Model) -> Snapshot | None:
    """None if the vectors are too large, or if the model's similarities depend on more than a snapshot holds."""
    engine, config = model.engine, model.config.effective()
    if why_no_phrases(engine, config) or config.VecSim in MEASURES.added:
        return None
    words = model.words(NEIGHBOUR_CANDIDATES)
    sample = words[:: 1 + len(words) // _SAMPLED_WORDS]
    if engine.features(config) and model.vectors(sample).size * len(words) > _MOST_VALUES * len(sample):
        return None
    vectors = model.vectors(words)
    if not 0 < vectors.size <= _MOST_VALUES or not np.isfinite(vectors.sum()):
        return None
    weights = engine.context_weights(config, words) if config.CoOccur != "0" else None
    for matrix in filter(sp.issparse, (vectors, weights)):
        matrix.sort_indices()
    crowdedness = engine.crowdedness(config, vectors) if config.Crowding != "Ignore" else None
    lemmas = list(map(model.stand_ins.lemma, words))
    snapshot = Snapshot(words, lemmas, model.stand_ins.language, model.settings, vectors, weights, crowdedness)

    pairs = list(combinations([*words[1:_SAMPLED_WORDS], *sample], 2))  # the commonest words also occur together
    found, expected = snapshot.model().similarities(pairs), model.similarities(pairs)
    slack = 0 if crowdedness is None else _SINGLE_PRECISION
    return snapshot if np.allclose(found, expected, rtol=max(slack, 1e-9), atol=slack) else None
