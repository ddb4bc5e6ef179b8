"""A winner's wins and losses on the test sets, and the sentence that sums them up."""

from collections.abc import Mapping
from functools import cached_property

from dsmopt.model.config import RECOMMENDED, baseline_name
from dsmopt.model.parameter import KINDS
from dsmopt.model.parameters import OFF
from dsmopt.model.words.description import joined
from dsmopt.runs.account.duels import Duel, Standing, duels, outcome, score_sentence
from dsmopt.runs.account.sources import source_title
from dsmopt.runs.account.wording import described_rival, metric_sentence, number_of, p_equals
from dsmopt.runs.result import Result
from dsmopt.scoring.names import TF_IDF, TITLES

BUILD = "`dsmopt build`"
_GAINS = {
    Standing.BETTER: "gained over {}",
    Standing.BETTER_IN_SCALE: "gained over {} in scale only",
    Standing.UNCLEAR: "made no clear gain over {}",
    Standing.WORSE: "lost against {}",
}
_FEW = 5  # settings that a headline names


def differences(own: Mapping[str, str], other: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Return both settings of each parameter in which two configurations differ, or only their different sources."""
    pairs = {name: (own.get(name, off), other.get(name, off)) for name, off in OFF.items()}
    if "Source" not in other:  # a rival that is made from the winner's source need not name it
        del pairs["Source"]
    differing = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    return {"Source": differing["Source"]} if "Source" in differing else differing


def _is_narrowed(recommended: Mapping[str, str]) -> bool:
    """Return whether these settings lack a part of `Recommended` that only counts with the preset wide can give."""
    return recommended.get("Window") != "Topics" or not {"Positions", "Spellings"} <= set(recommended)


class Verdict:
    """The winner against its rivals, and first against the one that the user would take without a search.

    In the wider space that alternative is `Recommended`. In the thesis's it is the conventional model.
    """

    def __init__(self, result: Result, *, wide: bool, cut_short: bool) -> None:
        self.result, self._cut_short = result, cut_short
        self._rivals = {each.name: each for each in result.entrants[1:]}
        self._conventional = next((name for name in map(baseline_name, KINDS) if name in self._rivals), None)
        self.against_build = wide and RECOMMENDED in self._rivals
        self.alternative = self._rivals.get(RECOMMENDED if self.against_build else self._conventional or "")
        self._is_narrowed = RECOMMENDED in self._rivals and _is_narrowed(self._rivals[RECOMMENDED].settings)
        self._build = RECOMMENDED if self._is_narrowed else BUILD
        self.changes = differences(result.best, self.alternative.settings) if self.alternative else {}
        self.stays = self.alternative is not None and not self.changes  # the alternative is the answer
        self.tests = [test for test in result.tests if test.scores]
        self.duels = duels(self.tests, self.alternative.name) if self.alternative else []

    @property
    def introduction(self) -> str:
        """What `Recommended` is in this run."""
        if self._is_narrowed:
            return f"{RECOMMENDED} here has only some of the steps that {BUILD} takes on text."
        return f"{RECOMMENDED} is the model that {BUILD} makes without a search."

    def called(self, rival: str) -> str:
        """Beside a corpus, "the conventional model" would be taken for the corpus's."""
        if rival != self._conventional:
            return f"the rescaled {self._conventional}" if rival == f"{self._conventional}, rescaled" else rival
        if self.result.sources and rival == baseline_name("vectors"):
            return f"the plain cosine of {source_title(self.result.sources, self.result.sources.winner)}"
        return "the conventional model"

    def _described(self, rival: str) -> str:
        """`Recommended` gets a sentence of its own where it first appears."""
        return self.called(rival) if rival in (RECOMMENDED, self._conventional) else described_rival(rival)

    @property
    def headline(self) -> list[str]:
        if not (victors := list(dict.fromkeys(self.called(duel.name) for duel in self._losses))):
            return [self._against_the_alternative]
        loses = "also loses" if any(duel.standing is Standing.WORSE for duel in self.duels) else "loses"
        return [self._against_the_alternative, f"The winner {loses} to {joined(victors)}."]

    @property
    def _against_the_alternative(self) -> str:
        winner = "The search was cut short, and its winner" if self._cut_short else "The winner"
        other = self._build if self.against_build else self.called(self._conventional or "")
        if self.stays:
            gain = "was cut short before it gained anything" if self._cut_short else "gained nothing"
            return f"The search {gain} over {other}, so that model stays."
        if self.against_build and self.duels:
            search = "the search, which was cut short," if self._cut_short else "the search"
            units = joined(list(dict.fromkeys(test.unit for test in self.tests)))
            return f"On unseen {units}, {search} {self._gain}, {self._changed}."
        if self.against_build:
            lead = self.result.score - self._rivals[RECOMMENDED].score
            return f"{winner} is untested: its lead over {other} is {lead:+z.3f} where it was chosen, {self._changed}."
        if self.duels:
            return f"{winner} {outcome(self.duels).format(other)}."
        return f"{winner} {'has no rival to be tested against' if self.tests else 'is untested'}."

    @property
    def _changed(self) -> str:
        if "Source" in self.changes:
            return f"with {self.changes['Source'][0]} as the source"
        names = f": {joined(list(self.changes))}" if len(self.changes) <= _FEW else ""
        return f"with {number_of(len(self.changes), 'setting')} changed{names}"

    @property
    def _gain(self) -> str:
        if len(self.duels) > 1:
            leads = [duel.judged().difference or 0 for duel in self.duels]
            return f"{outcome(self.duels, _GAINS).format(self._build)} (from {min(leads):+z.3f} to {max(leads):+z.3f})"
        [duel] = self.duels
        margin = {Standing.BETTER: f"gained {duel.margin} over", Standing.WORSE: f"lost {duel.margin} against"}
        if duel.standing in margin:
            return f"{margin[duel.standing]} {self._build}"
        return (
            f"{_GAINS[duel.standing].format(self._build)} ({duel.judged().difference:+z.3f} in {TITLES[duel.metric]})"
        )

    @property
    def scores(self) -> list[str]:
        """The winner's score on each test set, against the alternative's."""
        if not self.tests:
            lack = "No test item could be scored" if self.result.tests else "The study has no test set"
            return [f"{lack}, so the result is untested. Its score flatters it, being the best of many."]
        if self.stays or not self.duels:
            return list(map(score_sentence, self.tests))
        return [sentence for duel in self.duels for sentence in duel.told(self.called(duel.name))]

    @cached_property
    def _losses(self) -> list[Duel]:
        """The significant losses to the other rivals. A rescaled one's order is that of its original."""
        others = [rival for rival in self._rivals.values() if rival is not self.alternative]
        return [
            duel
            for rival in others
            for duel in duels(self.tests, rival.name)
            if duel.standing is Standing.WORSE and not (rival.rescaled and duel.deciding.metric != duel.metric)
        ]

    @property
    def rivals(self) -> list[str]:
        """Every loss, and then the other models that a user might take."""
        sentences = [
            f"On {duel.test.name} the winner loses to {self._described(duel.name)} by {duel.margin} "
            f"({p_equals(duel.deciding)})."
            for duel in self._losses
        ]
        told = {duel.name for duel in [*self.duels, *self._losses]}
        for name in filter(None, [TF_IDF, RECOMMENDED, self._conventional]):
            if name not in told and (met := duels(self.tests, name)):
                score = f", which scores {met[0].rival.score:z.3f}" if len(met) == 1 else ""
                sentences.append(f"The winner {outcome(met).format(self._described(name) + score)}.")
        return sentences

    @property
    def notes(self) -> list[str]:
        """What the scores mean."""
        notes = [metric_sentence(metric) for metric in dict.fromkeys(test.metric for test in self.tests)]
        if self.tests and (empty := [test.name for test in self.result.tests if not test.scores]):
            notes.append(f"No item of {joined(empty)} could be scored.")
        if any(test.known for test in self.tests):
            notes.append("Unknown words count as 0 in these scores, but leads are judged without them.")
        met = [duel for name in (RECOMMENDED, self._conventional) for duel in duels(self.tests, name or "")]
        if any(duel.standing is Standing.BETTER_IN_SCALE for duel in met):
            notes.append("A lead in scale only comes from similarities that are spread more like the ratings.")
        return notes
