"""The first model of a test against one other: how it stands, and the sentences that say so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from dsmopt.runs.account.wording import SIGNIFICANT, p_equals
from dsmopt.runs.result import HeldOutTest
from dsmopt.scoring.names import LETTERS, TITLES
from dsmopt.scoring.score_row import ScoreRow

ORDER = "spearman"  # the metric that a measure's scale cannot move


class Standing(Enum):
    BETTER = "better"
    BETTER_IN_SCALE = "better in scale only"
    UNCLEAR = "not clearly different"
    WORSE = "worse"


_VERBS = {
    Standing.BETTER: "beats {}",
    Standing.BETTER_IN_SCALE: "beats {} in scale only",
    Standing.UNCLEAR: "is not clearly better than {}",
    Standing.WORSE: "loses to {}",
}


def _sign(row: ScoreRow) -> int:
    if row.p_holm is None or row.p_holm >= SIGNIFICANT or not row.difference:
        return 0
    return 1 if row.difference > 0 else -1


@dataclass(frozen=True)
class Duel:
    """The first model against a rival on one test set. Leads are judged on the items whose words are known."""

    test: HeldOutTest
    name: str  # the rival's
    by_order_alone: bool = False  # for models that each spread their similarities in their own way

    @property
    def metric(self) -> str:
        return ORDER if self.by_order_alone and ORDER in self.test.shown else self.test.metric

    @property
    def first(self) -> ScoreRow:
        return self.test.rows(self.metric, known=self.by_order_alone and bool(self.test.known))[0]

    @property
    def rival(self) -> ScoreRow:
        return self.judged() if self.by_order_alone else self._row(self.test.headline)

    def judged(self, metric: str | None = None) -> ScoreRow:
        """Return the rival's row that holds the lead and its test."""
        return self._row(self.test.rows(metric or self.metric, known=bool(self.test.known)))

    def _row(self, rows: list[ScoreRow]) -> ScoreRow:
        return next(row for row in rows[1:] if row.model == self.name)

    @property
    def in_order(self) -> ScoreRow | None:
        """The lead in the order of the pairs alone, where the metric also rewards their scale."""
        return self.judged(ORDER) if self.metric != ORDER and ORDER in self.test.shown else None

    @property
    def deciding(self) -> ScoreRow:
        """The row that the standing rests on. A loss in order counts, whatever is gained in scale."""
        return self.in_order if self.in_order and _sign(self.in_order) < 0 <= _sign(self.judged()) else self.judged()

    @property
    def standing(self) -> Standing:
        sign = _sign(self.deciding)
        if sign > 0 and self.in_order and not _sign(self.in_order):
            return Standing.BETTER_IN_SCALE
        return {1: Standing.BETTER, 0: Standing.UNCLEAR, -1: Standing.WORSE}[sign]

    @property
    def standing_in_words(self) -> str:
        """For a table that shows only the test's own metric."""
        return self.standing.value if self.deciding.metric == self.metric else f"{self.standing.value} in order"

    @property
    def margin(self) -> str:
        """Such as "0.041 in Spearman's correlation"."""
        return f"{abs(self.deciding.difference or 0):.3f} in {TITLES[self.deciding.metric]}"

    def told(self, rival: str) -> list[str]:
        """Give the two scores, and say whether they differ. `rival` is what the sentences call it."""
        judged, subject = self.judged(), "The difference"
        if self.test.known:
            subject = f"On the known words alone, the difference is {judged.difference:+z.3f}, which"
        sentences = [
            score_sentence(self.test),
            f"{rival[0].upper()}{rival[1:]} scores {self.rival.score:z.3f}.",
            f"{subject} {'is significant' if _sign(judged) else 'could be chance'} ({p_equals(judged)}).",
        ]
        if self.in_order:
            but = _sign(judged) > 0 >= _sign(self.in_order)
            finding = {1: "the winner is better", 0: "there is no clear difference", -1: "the winner is worse"}
            sentences.append(
                f"{'But in' if but else 'In'} the order of the pairs alone, {finding[_sign(self.in_order)]}: "
                f"{self.in_order.difference:+z.3f} in Spearman's correlation ({p_equals(self.in_order)})."
            )
        return sentences


def score_sentence(test: HeldOutTest) -> str:
    row = test.headline[0]
    return (
        f"On {row.scored:,} {test.unit} of {test.name} that the search never saw, the winner scores "
        f"{LETTERS[test.metric]} = {row.score:z.3f} (95% interval {row.low:z.3f} to {row.high:z.3f})."
    )


def duels(tests: Sequence[HeldOutTest], name: str, *, by_order_alone: bool = False) -> list[Duel]:
    """Return a duel for each test set on which this rival has a score."""
    met = [test for test in tests if any(row.model == name for row in test.headline[1:])]
    return [Duel(test, name, by_order_alone) for test in met]


def outcome(duels: Sequence[Duel], verbs: Mapping[Standing, str] = _VERBS) -> str:
    """Sum up the duels with one rival, as in "beats {} on 2 of 3 test sets". The braces are for the rival's name."""
    standings = [duel.standing for duel in duels]
    won, lost, total = standings.count(Standing.BETTER), standings.count(Standing.WORSE), len(standings)

    def on(count: int) -> str:
        if count < total:
            return f" on {count} of {total} test sets"
        return {1: "", 2: " on both test sets"}.get(total, f" on all {total} test sets")

    if won:
        return verbs[Standing.BETTER] + on(won) + (f", but is worse on {lost}" if lost else "")
    if lost:
        return verbs[Standing.WORSE] + on(lost)
    if in_scale := standings.count(Standing.BETTER_IN_SCALE):
        return verbs[Standing.BETTER_IN_SCALE] + on(in_scale)
    return verbs[Standing.UNCLEAR]
