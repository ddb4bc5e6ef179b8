"""A result in sentences, which open both the page and the terminal's summary."""

from dataclasses import dataclass
from enum import Enum

from dsmopt.model.config import baseline_name
from dsmopt.model.parameter import KINDS
from dsmopt.model.words.description import describe, joined
from dsmopt.report.wording import SIGNIFICANT, described_rival, lead_and_p, metric_sentence, p_equals
from dsmopt.runs.result import HeldOutTest, Result
from dsmopt.scoring.names import LETTERS, TITLES
from dsmopt.scoring.score_row import ScoreRow

_ORDER = "spearman"  # the metric that a measure's scale cannot move
_SCALES = {
    "h": "H is how well the similarities agree with people's ratings: 0 is chance, and 1 is perfect.",
    "pearson": "P is Pearson's correlation with people's ratings: 0 is chance, and 1 is perfect.",
    "spearman": "S is Spearman's correlation with people's ratings: 0 is chance, and 1 is perfect.",
}


class Standing(Enum):
    """The winner against a rival."""

    BETTER = "better"
    BETTER_IN_SCALE = "better in scale only"
    UNCLEAR = "not clearly different"
    WORSE = "worse"


@dataclass(frozen=True)
class Duel:
    """The winner against one rival on one test set. It is judged on the items whose words are known."""

    test: HeldOutTest
    place: int = 1  # of the rival among the entrants; the conventional model is next to the winner

    @property
    def winner(self) -> ScoreRow:
        return self.test.headline[0]

    @property
    def rival(self) -> ScoreRow:
        return self.test.headline[self.place]

    def judged(self, metric: str | None = None) -> ScoreRow:
        """The rival's row that holds the lead and its test."""
        return self.test.rows(metric or self.test.metric, known=bool(self.test.known))[self.place]

    @property
    def in_order(self) -> ScoreRow | None:
        """The lead in the order of the pairs alone, where the objective also rewards their scale."""
        return self.judged(_ORDER) if _ORDER in self.test.shown[1:] else None

    @property
    def standing(self) -> Standing:
        standing = _standing(self.judged())
        if standing is Standing.BETTER and self.in_order and _standing(self.in_order) is not Standing.BETTER:
            return Standing.BETTER_IN_SCALE
        return standing


def _standing(row: ScoreRow) -> Standing:
    if row.p_holm is None or row.p_holm >= SIGNIFICANT or not row.difference:
        return Standing.UNCLEAR
    return Standing.BETTER if row.difference > 0 else Standing.WORSE


class Answer:
    """What won, how well it does, and whether it beats the conventional model."""

    def __init__(self, result: Result) -> None:
        self.result, self._conventional = result, result.entrants[1]
        self.duels = [Duel(test) for test in result.tests if test.scores]
        self._is_conventional = result.best == self._conventional.settings

    @property
    def headline(self) -> str:
        if self._is_conventional:
            return "The conventional model is the winner"
        if not self.duels:
            return "The winner has not been tested"
        standings = [duel.standing for duel in self.duels]
        better, worse, total = standings.count(Standing.BETTER), standings.count(Standing.WORSE), len(standings)
        on_all = {1: "", 2: " on both test sets"}.get(total, f" on all {total} test sets")
        if better == total:
            return f"The winner beats the conventional model{on_all}"
        if worse == total:
            return f"The winner is worse than the conventional model{on_all}"
        if better:
            loss = f", and loses on {worse}" if worse else ""
            return f"The winner beats the conventional model on {better} of {total} test sets{loss}"
        if worse:
            return f"The winner is worse than the conventional model on {worse} of {total} test sets"
        if Standing.BETTER_IN_SCALE in standings:
            return "The winner does not order pairs clearly better than the conventional model"
        return "The winner is not clearly better than the conventional model"

    @property
    def scores(self) -> list[str]:
        """On the test scores. Several sets' numbers are left to a table of `duels`."""
        if not self.duels:
            lack = "No test item could be scored" if self.result.tests else "The study has no test set"
            return [f"{lack}, so there is no fair score: the development score is the best of many."]
        if len(self.duels) == 1:
            return self._on_one_set(self.duels[0])
        return ["Scores on unseen sets, with 95% intervals:"]

    def _on_one_set(self, duel: Duel) -> list[str]:
        test, row = duel.test, duel.winner
        score = (
            f"On {row.scored:,} {test.unit} of {test.name} that the search never saw, it scores "
            f"{LETTERS[test.metric]} = {row.score:z.3f} (95% interval {row.low:z.3f} to {row.high:z.3f})"
        )
        if self._is_conventional:
            return [f"{score}."]
        judged = duel.judged()
        subject = "The difference"
        if test.known:
            subject = f"On the known words alone, the difference is {judged.difference:+z.3f}, which"
        finding = "could be chance" if _standing(judged) is Standing.UNCLEAR else "is significant"
        sentences = [
            f"{score}, against the conventional {duel.rival.score:z.3f}.",
            f"{subject} {finding} ({p_equals(judged.p_holm)}).",
        ]
        if duel.in_order and duel.standing is Standing.BETTER_IN_SCALE:
            lead = lead_and_p(duel.in_order)
            sentences.append(
                f"But it has no clear lead in the order of the pairs alone: {lead} in Spearman's correlation."
            )
        elif duel.in_order:
            sentences.append(f"In the order of the pairs alone (Spearman), its lead is {lead_and_p(duel.in_order)}.")
        return sentences

    @property
    def notes(self) -> list[str]:
        """What the scores mean, and what else bears on the answer."""
        notes = [*self._losses(), self.result.verdict]
        if self.duels and (empty := [test.name for test in self.result.tests if not test.scores]):
            notes.append(f"No item of {joined(empty)} could be scored.")
        if any(duel.test.known for duel in self.duels):
            notes.append("Unknown words count as 0 in these scores, but leads are judged without them.")
        for metric in dict.fromkeys(duel.test.metric for duel in self.duels):
            notes.append(_SCALES.get(metric) or metric_sentence(metric))
        if any(duel.standing is Standing.BETTER_IN_SCALE for duel in self.duels):
            notes.append("Similarities that are only spread more like the ratings (their scale) also score higher.")
        return list(filter(None, notes))

    def _losses(self) -> list[str]:
        losses = []
        for place, rival in enumerate(self.result.entrants[2:], 2):
            lost = [duel.test.name for duel in self.duels if Duel(duel.test, place).standing is Standing.WORSE]
            if lost and not rival.rescaled:
                losses.append(f"On {joined(lost)}, it loses to {described_rival(rival.name)}.")
        return losses

    @property
    def description(self) -> list[str]:
        kind = next(kind for kind in KINDS if baseline_name(kind) == self._conventional.name)
        return describe(self.result.best, kind)

    @property
    def development(self) -> str:
        result = self.result
        title = result.metric_title if result.metric_title != TITLES.get(result.metric) else LETTERS[result.metric]
        return (
            f"The {result.search} search chose it in {result.evaluations:,} trials, by its {title} of "
            f"{result.score:z.3f} on {joined(result.development)} ({self._conventional.name}: "
            f"{self._conventional.score:z.3f})."
        )
