"""Positions: the nearest words, each with its place, as contexts beside the window."""

from collections.abc import Mapping

from dsmopt.data.counts.source import POSITIONS
from dsmopt.model.dense.basis import LARGE_BASIS
from dsmopt.model.dense.step import Step
from dsmopt.model.parameter import Stage, weight_parameter


class Positions(Step):
    parameter = weight_parameter(
        "Positions",
        "word order",
        "How much weight goes to which words stand just before and just after a word, beside its window.",
        Stage.SOURCE,
        ["0.35", "0.5", "0.7", "1", "1.4"],
        needs=[LARGE_BASIS],
        when_off="does not mind on which side of a word its contexts stand",
        when_on="notes which words stand just before and after",
    )

    def contexts(self) -> Mapping[str, float]:
        return {POSITIONS: self.weight}
