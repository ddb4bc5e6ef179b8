"""In sentences and a table: whether the user's own model beats the best of each other source."""

import pandas as pd

from dsmopt.model.words.description import joined
from dsmopt.report.wording import SIGNIFICANT, lead_and_p
from dsmopt.runs.result import HeldOutTest, SourceComparison
from dsmopt.scoring.names import LETTERS, TITLES
from dsmopt.scoring.score_row import ScoreRow

_FINDINGS = {1: "beats", 0: "does not clearly differ from", -1: "loses to"}
_STANDINGS = {1: "behind the first", 0: "not clearly different", -1: "ahead of the first"}


def judged_rows(test: HeldOutTest) -> list[ScoreRow]:
    """On the items that all sources know, and by order alone: each source spreads its similarities in its own way."""
    return test.rows("spearman" if "spearman" in test.shown else test.metric, known=bool(test.known))


def _sign(row: ScoreRow) -> int:
    if row.p_holm is None or row.p_holm >= SIGNIFICANT or not row.difference:
        return 0
    return 1 if row.difference > 0 else -1


def standing(row: ScoreRow) -> str:
    """Of this row's model against the first."""
    return "" if row.difference is None else _STANDINGS[_sign(row)]


class SourcesAnswer:
    """The first of the comparison's sources against the others."""

    def __init__(self, comparison: SourceComparison) -> None:
        self.comparison, (self.first, *self.others) = comparison, comparison.sources
        self.tests = [test for test in comparison.tests if test.scores]
        self.subject = "Your own model" if self.first.kind == "counts" else "The winner"

    @property
    def headline(self) -> str:
        named = f"{self.subject} ({self.first.name})"
        if not self.tests:
            return f"{named} was not tested against the other sources, for want of a test set"
        rivals: dict[str, list[str]] = {}
        for place, other in enumerate(self.others, 1):
            rivals.setdefault(self._finding(place), []).append(other.name)
        return f"{named} {joined([finding.format(joined(names)) for finding, names in rivals.items()])}"

    def _finding(self, place: int) -> str:
        signs = [_sign(judged_rows(test)[place]) for test in self.tests]
        if len(set(signs)) == 1:
            return f"{_FINDINGS[signs[0]]} {{}}"
        won, lost, total = signs.count(1), signs.count(-1), len(signs)
        if not won:
            return f"loses to {{}} on {lost} of {total} test sets"
        return f"beats {{}} on {won} of {total} test sets{f' (losing on {lost})' if lost else ''}"

    @property
    def method(self) -> str:
        chosen = f"{self.comparison.winner} did best on the development sets, so its model is the winner."
        if not self.tests:
            return chosen
        metrics = joined(list(dict.fromkeys(TITLES[judged_rows(test)[0].metric] for test in self.tests)))
        return f"Each source's best model is judged by {metrics}, on the test items that all sources know. {chosen}"

    @property
    def for_a_paper(self) -> list[str]:
        sentences = [
            f"We searched each of {len(self.comparison.sources)} sources "
            f"({joined([each.name for each in self.comparison.sources])}) apart, "
            "and compared their best models on the items that all of them know."
        ]
        for test in self.tests:
            first, *others = judged_rows(test)
            leads = joined([f"{lead_and_p(row)} over {row.model}" for row in others])
            sentences.append(
                f"On {first.scored:,} {test.unit} of {test.name}, the best of {first.model} scored "
                f"{LETTERS[first.metric]} = {first.score:z.3f}, and its lead was {leads}."
            )
        return sentences

    @property
    def table(self) -> pd.DataFrame:
        """A row for each test set and source."""
        kept = {"metric", "items", "covered", "scored", "score", "low", "high", "difference", "p_holm"}
        return pd.DataFrame(
            {"benchmark": test.name, "source": row.model, **row.model_dump(include=kept)}
            for test in self.tests
            for row in judged_rows(test)
        )
