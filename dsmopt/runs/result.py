"""What a finished search answers with: its winner, and how that does against its rivals."""

from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import BaseModel, PrivateAttr

from dsmopt.errors import DsmoptError
from dsmopt.scoring.names import LETTERS, title_of_mean
from dsmopt.scoring.score_row import ScoreRow
from dsmopt.store.runs import Run

if TYPE_CHECKING:
    import optuna

WINNER = "Winner"
ONE_AT_A_TIME = "One at a time"
# H rewards the scale of a measure as much as its order, so a lead in one is never shown without that in the other.
_BESIDE = {"h": ["spearman"], "spearman": ["h"], "pearson": ["spearman", "h"]}


class Entrant(BaseModel):
    """The winner or a rival, with its objective on the phase-two set."""

    name: str
    settings: dict[str, str]
    score: float
    rescaled: bool = False  # put on the ratings' scale by an increasing map, fitted on the development sets


class HeldOutTest(BaseModel):
    """Scores on a test set, without the `left_out` items that are also in a development set."""

    name: str
    metric: str  # the one that stands for the study's objective
    unit: str
    method: str  # a sentence on the statistics
    items: int  # that are left
    left_out: int
    scores: list[ScoreRow]  # of all entrants, under the study's rule for unknown words; none if no item counts
    known: list[ScoreRow]  # of all entrants on the known items, if `scores` has unknown ones too
    whole: list[ScoreRow]  # the winner's on all items under the thesis's rule, if `scores` is on fewer
    gap: float | None  # this set's score less the phase-two score, where both are of one metric

    @property
    def shown(self) -> list[str]:
        """The metrics whose leads are shown, the objective first."""
        return [self.metric, *_BESIDE.get(self.metric, [])]

    def rows(self, metric: str, *, known: bool = False) -> list[ScoreRow]:
        """Each entrant's row for a metric, the winner's first: from `scores`, or from `known`."""
        return [row for row in (self.known if known else self.scores) if row.metric == metric]

    @property
    def headline(self) -> list[ScoreRow]:
        return self.rows(self.metric)

    @property
    def winner(self) -> list[ScoreRow]:
        return [row for row in self.scores if row.model == WINNER]


class SourceBest(Entrant):
    """The winner of one source's search, under that source's name."""

    kind: str
    trials: int


class SourceComparison(BaseModel):
    """Each source's best model, tested against the first: the best from a corpus or counts, or else the winner."""

    winner: str  # the source of the study's winner
    sources: list[SourceBest]
    tests: list[HeldOutTest]  # their rows are in the order of `sources`


class Reviewed(BaseModel):
    """The winner's answers on one set beside the right ones, the worst first."""

    name: str
    unit: str
    items: int  # that were scored; `columns` may hold only the worst of them
    mistakes: int  # so many of the first rows are wrong although their words are known
    columns: dict[str, list[Any]]


class Result(BaseModel):
    """The winner of a search, and how it does on items that the search never saw.

    Attributes
    ----------
    best : dict
        The winner's settings.
    score : float
        Its phase-two score, which flatters it. `metric` names the metric, and is "mean" for unlike ones.
    verdict : str
        Why this is the answer, where the highest score alone did not decide.
    test : dict
        The winner's scores on each test set.
    table : pandas.DataFrame
        The winner and its rivals on each test set, with intervals and paired tests.
    sources : SourceComparison or None
        In a study of several sources, the best model of each, with paired tests between them.
    evaluations : int
        The number of trials.
    cut_short : bool
        Whether a time limit or a callback ended the search, on any source.
    """

    study: str
    search: str
    metric: str  # of the phase-two scores
    development: list[str]
    development_metrics: list[str]  # one for each of those sets
    development_items: int
    development_scored: int  # the items that the phase-two scores rest on
    unknown: str
    evaluations: int
    cut_short: bool = False
    verdict: str
    entrants: list[Entrant]  # the winner, the conventional configuration, then other rivals
    tests: list[HeldOutTest]
    candidates: int  # the distinct configurations that phase two scored
    tied: int
    tied_is_exact: bool
    sources: SourceComparison | None = None
    reviews: list[Reviewed] = []
    _run: Run | None = PrivateAttr(None)
    _account: list[str] = PrivateAttr([])

    @property
    def best(self) -> dict[str, str]:
        own = {str(formula): formula for formula in (self._run.formulas if self._run else ())}
        return {name: own.get(setting, setting) for name, setting in self.entrants[0].settings.items()}

    @property
    def score(self) -> float:
        return self.entrants[0].score

    @property
    def metric_title(self) -> str:
        """Such as "H", or "mean of H and accuracy"."""
        return title_of_mean(self.development_metrics)

    @property
    def test(self) -> dict[str, dict[str, Any]]:
        """The winner's scores on each test set, as `evaluate` gives them."""
        found = {}
        for test in self.tests:
            own = _as_evaluated(test.winner) if test.winner else {test.metric: None, "items": test.items, "covered": 0}
            others = {"whole": test.whole, "known": [row for row in test.known if row.model == WINNER]}
            more = {name: _as_evaluated(rows) for name, rows in others.items() if rows}
            found[test.name] = {**own, "left_out": test.left_out, **more}
        return found

    @property
    def table(self) -> pd.DataFrame:
        """The columns of `compare`, for the winner and its rivals."""
        rows = [row.model_dump() for test in self.tests for row in test.scores]
        return pd.DataFrame(rows, columns=list(ScoreRow.model_fields))

    @property
    def optuna_study(self) -> "optuna.Study":
        """The run's overview, for `optuna.visualization`."""
        if self._run is None:
            raise DsmoptError("This copy of a result has no store. `dsmopt.run` gives one that has.")
        return self._run.overview()

    def of(self, run: Run | None, account: list[str]) -> "Result":
        """Return this result, tied to the run that `optuna_study` reads and to the paragraphs that it prints."""
        self._run, self._account = run, account
        return self

    def as_json(self) -> dict[str, Any]:
        summary = {"best": self.best, "score": self.score, "evaluations": self.evaluations, "test": self.test}
        return {**summary, "verdict": self.verdict, "statistics": self.model_dump(exclude={"evaluations", "reviews"})}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.__dict__ == other.__dict__

    def __getstate__(self) -> dict[str, Any]:
        private = {"_run": None, "_account": self._account}  # a connection cannot travel
        return {**super().__getstate__(), "__pydantic_private__": private}

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> "Result":
        return Result.model_validate(self.model_dump()).of(None, self._account)

    def __repr__(self) -> str:
        return "\n".join(part if isinstance(part, str) else part.to_string(index=False) for part in self._display())

    __str__ = __repr__

    def _repr_html_(self) -> str:
        parts = self._display()
        return "".join(
            f"<p>{escape(part)}</p>" if isinstance(part, str) else part.to_html(index=False) for part in parts
        )

    def _display(self) -> list[str | pd.DataFrame]:
        settings = ", ".join(f"{name}={setting}" for name, setting in self.best.items())
        parts: list[str | pd.DataFrame] = [*self._account, f"Its settings: {settings}."]
        for test in self.tests:
            for known, rows in ((False, test.scores), (True, test.known)):
                if rows:
                    parts.append(f"Test ({test.name}), on {rows[0].scored:,} of {test.items:,} {test.unit}:")
                    parts.append(_leads(test, known))
        return parts


def _lead(row: ScoreRow) -> str:
    return f"{row.difference:+z.3f} (p {row.p_holm:.2g})"


def _leads(test: HeldOutTest, known: bool) -> pd.DataFrame:
    columns = {"model": [row.model for row in test.rows(test.metric, known=known)]}
    for metric in test.shown:
        rows, letter = test.rows(metric, known=known), LETTERS[metric]
        columns[letter] = [f"{row.score:z.3f}" for row in rows]
        columns[f"lead in {letter}"] = ["", *map(_lead, rows[1:])]
    return pd.DataFrame(columns)


def _as_evaluated(rows: list[ScoreRow]) -> dict[str, Any]:
    return {
        **{row.metric: row.score for row in rows},
        **rows[0].model_dump(include={"items", "covered", "scored", "signature"}),
    }
