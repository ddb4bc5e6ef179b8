"""One line of a table of scores. It has a file of its own so that reading stored results imports no statistics."""

from pydantic import BaseModel


class ScoreRow(BaseModel):
    """One metric of one model on one benchmark, with its 95% interval.

    `difference` is the first model's score less this one's; it and the p-values are None for the first model.
    """

    benchmark: str
    model: str
    metric: str
    score: float
    low: float
    high: float
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None
    p: float | None = None
    p_holm: float | None = None
    p_williams: float | None = None
    items: int
    covered: int  # the items that this model knows
    scored: int  # the items that `score` rests on
    whole_score: float  # on all items, with similarity 0 for an unknown word, as the thesis has it
    signature: str
