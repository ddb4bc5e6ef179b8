"""Crowding: local scaling (Jégou et al., 2007) or CSLS (Conneau et al., 2018) of the cosine."""

from collections.abc import Hashable

import numpy as np

from dsmopt.model.dense.basis import LARGE_BASIS
from dsmopt.model.dense.neighbourhoods import as_reference, crowdedness
from dsmopt.model.dense.step import PLAIN_COSINE, Facts, Measured, Pairs, Rescaling
from dsmopt.model.parameter import KINDS, Parameter, Stage, first_word
from dsmopt.model.settings import parse


class Crowding(Rescaling):
    parameter = Parameter(
        "Crowding",
        "crowded neighbourhoods",
        "Whether a similarity counts for less when both words have many close neighbours anyway.",
        Stage.RESCALING,
        off="Ignore",
        forms=["Ignore", "Scale n", "CSLS n"],
        listed=["Ignore"],
        wider=dict.fromkeys(KINDS, ("Scale 10", "CSLS 10")),
        in_thesis=False,
        kinds=KINDS,
        family=first_word,
        needs=[LARGE_BASIS, PLAIN_COSINE],
        clauses={
            "Ignore": "takes each similarity as it is",
            "Scale *": "divides each similarity by how close the two words are to their {0} nearest neighbours",
            "CSLS *": "subtracts from each similarity how close the two words are to their {0} nearest neighbours",
        },
    )
    seconds_per_word = 1.2e-4

    @property
    def neighbours(self) -> int:
        return int(parse(self.setting).numbers[0])

    @property
    def facts_key(self) -> Hashable:
        return self.parameter.name, self.neighbours

    def facts(self, words: Measured) -> Facts:
        reference = as_reference(words.commonest_vectors())
        return {"crowd": reference, "crowdedness": crowdedness(words.vectors, reference, self.neighbours)}

    def rescaled(self, similarities: np.ndarray, pairs: Pairs, facts: Facts) -> np.ndarray:
        crowded = facts["crowdedness"]
        if pairs.phrases:
            crowded = crowdedness(pairs.phrases.vectors, facts["crowd"], self.neighbours)
        first, second = crowded[pairs.first], crowded[pairs.second]
        is_known = (first > 0) & (second > 0)
        if parse(self.setting).kind == "Scale":
            return np.divide(similarities, np.sqrt(first * second), out=np.zeros_like(similarities), where=is_known)
        return np.where(is_known, 2 * similarities - first - second, 0.0)
