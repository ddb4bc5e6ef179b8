"""A finished search's final result. It is computed once, and then kept in the store beside the run."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from dsmopt import __version__
from dsmopt.errors import DsmoptError
from dsmopt.scoring.score_row import ScoreRow
from dsmopt.store.runs import Run
from dsmopt.study import identity
from dsmopt.study.study import Study

WINNER = "Winner"
ONE_AT_A_TIME = "One at a time"
_FORMAT = 2


class Entrant(BaseModel):
    """The winner or a rival, with its objective on the phase-two set."""

    name: str
    settings: dict[str, str]
    score: float


class HeldOutTest(BaseModel):
    """Scores on a test set, without the `left_out` items that are also in a development set."""

    name: str
    metric: str  # the one that stands for the study's objective
    left_out: int
    scores: list[ScoreRow]  # of all entrants; none if no item is left
    whole: list[ScoreRow]  # the winner's on all items, if some were left out
    gap: float | None  # this set's score less the phase-two score, where both are of one metric

    @property
    def unit(self) -> str:
        return "questions" if self.metric == "accuracy" else "pairs"

    @property
    def headline(self) -> list[ScoreRow]:
        """Each entrant's row for the objective, the winner's first."""
        return [row for row in self.scores if row.metric == self.metric]

    @property
    def winner(self) -> list[ScoreRow]:
        return [row for row in self.scores if row.model == WINNER]


class Result(BaseModel):
    """The winner of a search, and how it does on items that the search never saw."""

    study: str
    search: str
    metric: str  # of the phase-two scores
    development: list[str]
    unknown: str
    evaluations: int
    entrants: list[Entrant]  # the winner, the conventional configuration, then other rivals
    tests: list[HeldOutTest]
    candidates: int  # the distinct configurations that phase two scored
    tied: int
    tied_is_exact: bool

    @property
    def best(self) -> dict[str, str]:
        return self.entrants[0].settings

    @property
    def score(self) -> float:
        return self.entrants[0].score

    @property
    def test(self) -> dict[str, dict[str, Any]]:
        """The winner's scores on each test set, as `evaluate` gives them."""
        return {
            test.name: {
                **(_as_evaluated(test.winner) if test.winner else {test.metric: None, "items": 0, "covered": 0}),
                "left_out": test.left_out,
                **({"whole": _as_evaluated(test.whole)} if test.whole else {}),
            }
            for test in self.tests
        }

    def as_json(self) -> dict[str, Any]:
        summary = {"best": self.best, "score": self.score, "evaluations": self.evaluations, "test": self.test}
        return {**summary, "statistics": self.model_dump(exclude={"evaluations"})}


def _as_evaluated(rows: list[ScoreRow]) -> dict[str, Any]:
    return {**{row.metric: row.score for row in rows}, **rows[0].model_dump(include={"items", "covered", "signature"})}


def result_key(study: Study, run: Run) -> str:
    """Changes with anything that the result depends on. Test sets may change after the search has ended."""
    sets = [(part.name, part.fingerprint) for part in (*study.sets("phase1"), *study.tests)]
    return identity.digest((_FORMAT, __version__, run.digest, sets))


def stored_result(study: Study, run: Run) -> Result | None:
    with suppress(KeyError):
        if run.finished and run.notes["result"]["key"] == result_key(study, run):
            return Result.model_validate(run.notes["result"]["value"])
    return None


def final_result(study: Study, run: Run) -> Result:
    """Test scores with intervals, paired tests against the baselines, and the number of ties."""
    if not run.finished:
        raise DsmoptError(f"The {run.label} search of {run.name} has not finished. `dsmopt run` continues it.")
    if result := stored_result(study, run):
        return result
    from dsmopt.runs.assessment import assess  # brings in the engine, which a stored result has no use for

    run.verify(study)
    result = assess(study, run)
    with suppress(DsmoptError):  # a read-only store only costs time
        run.note("result", {"key": result_key(study, run), "value": result.model_dump()})
    return result
