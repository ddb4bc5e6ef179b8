"""CoOccur: two words' similarity gains the weight that each has as a context of the other."""

import numpy as np

from dsmopt.model.dense.basis import LARGE_BASIS
from dsmopt.model.dense.step import PLAIN_COSINE, Facts, Measured, Pairs, Rescaling
from dsmopt.model.parameter import Stage, weight_parameter


class CoOccur(Rescaling):
    parameter = weight_parameter(
        "CoOccur",
        "occurring together",
        "How much two words gain in similarity from occurring near each other.",
        Stage.RESCALING,
        ["0.5", "1", "1.5", "2.5"],
        needs=[LARGE_BASIS, PLAIN_COSINE],
        when_off="gives no credit for occurring together",
        when_on="gives credit for occurring together",
    )

    def facts(self, words: Measured) -> Facts:
        return {"context_weights": words.context_weights()}

    def rescaled(self, similarities: np.ndarray, pairs: Pairs, facts: Facts) -> np.ndarray:
        weights = facts["context_weights"]
        if pairs.phrases:  # the mean over each word of one phrase with each word of the other
            weights = pairs.phrases.shares @ weights @ pairs.phrases.shares.T
        together = np.add(weights[pairs.first, pairs.second], weights[pairs.second, pairs.first], dtype=np.float64)
        return similarities + self.weight * together
