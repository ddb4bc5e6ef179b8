"""Blend: the dimensions of a second model, correspondence analysis of the window, which errs in other ways than PMI."""

import numpy as np

from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.basis import LARGE_BASIS
from dsmopt.model.dense.step import Embedding, Step
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows

_MOST_DIMENSIONS = 300
_SECOND_MODEL = {"Weight": "Lin-3", "FeatTransf": "Weight BefNorm Sqrt", "MinWFWeight": "NoLimit", "Positions": "0"}


class Blend(Step):
    parameter = weight_parameter(
        "Blend",
        "second model",
        "How much weight goes to a second, smaller model that sees only which words share topics.",
        Stage.REDUCTION,
        ["0.5", "0.8"],
        needs=[LARGE_BASIS],
        when_off="rests on one set of dimensions",
        when_on="adds the dimensions of a second, smaller model of the window alone",
    )
    further_fits = 0.4

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        dimensions = min(_MOST_DIMENSIONS, max(1, before.fit.dimensions // 2))
        second = before.with_settings(DimRed=f"SVD {dimensions} Exp 0.4 Skip 1", **_SECOND_MODEL)
        return np.hstack([unit_rows(before.vectors(rows)), self.weight * unit_rows(second.vectors(rows))])
