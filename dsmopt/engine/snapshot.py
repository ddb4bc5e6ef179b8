"""A model's finished vectors of its commonest words, from which the engine gives the same similarities again."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.spaces import Space
from dsmopt.data.vectors.source import Vectors
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.engine.configs import as_config
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import NEIGHBOUR_CANDIDATES, Model
from dsmopt.engine.phrases import why_no_phrases
from dsmopt.model.formulas.similarity import MEASURES

_MOST_VALUES = 12_000_000
_SAMPLED_WORDS = 16


class Snapshot(NamedTuple):
    words: list[str]
    vectors: np.ndarray | sp.csr_array
    measure: str
    lemmas: list[str]

    def model(self) -> Model:
        """The vectors as a source of their own, under settings that leave them as they are."""
        settings = {"VecSim": self.measure, "VecNorm": "NN"}
        source: Vectors | Counts
        if isinstance(self.vectors, np.ndarray):
            source = Vectors(self.vectors, self.words)
        else:
            height, width = self.vectors.shape
            space = Space(self.vectors, Vocabulary(self.words), [""] * width)
            space.feature_frequency, space.word_frequency = np.ones(width), np.arange(height, 0, -1)
            source = Counts.of_spaces([space])
            settings |= {"Weight": "Freq", "MinWFWeight": "NoLimit"}
        model = Model(Engine(source), as_config(settings, source))
        model.stand_ins.lemmas.update(zip(self.words, self.lemmas, strict=True))
        return model


def snapshot_of(model: Model) -> Snapshot | None:
    """None if the vectors are too large, or if the model's similarities depend on more than them."""
    if why_no_phrases(model.engine, model.config) or model.config.VecSim in MEASURES.added:
        return None
    words = model.words(NEIGHBOUR_CANDIDATES)
    sample = words[:: 1 + len(words) // _SAMPLED_WORDS]
    if model.engine.features(model.config) and model.vectors(sample).size * len(words) > _MOST_VALUES * len(sample):
        return None
    vectors = model.vectors(words)
    if not 0 < vectors.size <= _MOST_VALUES or not np.isfinite(vectors.sum()):
        return None
    if not isinstance(vectors, np.ndarray):
        vectors.sort_indices()
    snapshot = Snapshot(words, vectors, model.config.VecSim, list(map(model.stand_ins.lemma, words)))
    pairs = list(combinations(sample, 2))
    is_faithful = np.allclose(snapshot.model().similarities(pairs), model.similarities(pairs), rtol=1e-9, atol=0)
    return snapshot if is_faithful else None
