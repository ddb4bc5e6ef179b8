"""All that is said about a search: its answer, what that model does, how the search ended, and its wins and losses."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from dsmopt.errors import DsmoptError
from dsmopt.model.config import RECOMMENDED
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.words.description import describe, joined, own_clause
from dsmopt.runs.account import sources
from dsmopt.runs.account.duels import Duel
from dsmopt.runs.account.verdict import Verdict
from dsmopt.runs.account.wording import number_of, search_title
from dsmopt.runs.result import Result
from dsmopt.scoring.names import LETTERS, TITLES
from dsmopt.store.runs import Run

_PHASES = {"phase1": "phase one", "phase2": "phase two"}
_FAILED = "The objective "  # how the reason of a failed trial begins


@dataclass(frozen=True)
class Part:
    """A paragraph. Backticks mark a command. Where there is room for a table, `duels` stands in for the sentences."""

    name: str
    sentences: Sequence[str]
    title: str = ""
    duels: Sequence[Duel] = ()

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @property
    def titled(self) -> str:
        return f"{self.title}: {self.text}" if self.title else self.text


def introduced(parts: Sequence[Part], verdict: Verdict | None) -> list[Part]:
    """Return the parts that say anything, with `Recommended` explained where it first appears."""
    parts = [part for part in parts if part.sentences]
    if not verdict:
        return parts
    for place, part in enumerate(parts):
        if first := next((at for at, sentence in enumerate(part.sentences, 1) if RECOMMENDED in sentence), None):
            if verdict.introduction not in part.sentences:
                sentences = [*part.sentences[:first], verdict.introduction, *part.sentences[first:]]
                parts[place] = replace(part, sentences=sentences)
            break
    return parts


class Account:
    """`run` is the best of one search's runs on a study's sources. It has no `result` until its winner is tested."""

    def __init__(self, run: Run, result: Result | None) -> None:
        self.run, self.result = run, result
        wide = bool(run.record.identity.get("wide"))
        self.verdict = Verdict(result, wide=wide, cut_short=run.joint.cut_short) if result else None

    @cached_property
    def parts(self) -> list[Part]:
        """The whole account, the headline first."""
        title = "What the winner does" if self.run.concluded else "The best so far"
        return introduced(
            [
                *self.findings,
                Part("changes", self.changes, "What the search changed"),
                Part("description", self.description, title),
                Part("ending", self.ending, "How it was found" if self.run.concluded else ""),
            ],
            self.verdict,
        )

    @property
    def headline(self) -> str:
        return self.parts[0].text

    @property
    def findings(self) -> list[Part]:
        """The headline, and the wins and losses behind it."""
        if not (verdict := self.verdict):
            return [Part("headline", [self._why_untested])]
        headline, between = verdict.headline, []
        if comparison := verdict.result.sources:
            headline.insert(len(headline) if verdict.against_build else 0, sources.finding(comparison))
            between = sources.evidence(comparison)
        table = verdict.duels if not verdict.stays and len(verdict.duels) > 1 else []
        return [
            Part("headline", headline),
            Part("introduction", [verdict.introduction] if table and verdict.against_build else []),
            Part("score", verdict.scores, duels=table),
            Part("rivals", [*verdict.rivals, *verdict.notes]),
            Part("between", between, "The sources"),
        ]

    @property
    def _why_untested(self) -> str:
        if self.run.concluded:
            return "The winner has not been tested yet."
        if self.run.done("phase2") and not self.run.winner:
            return "No winner: no trial of phase two has a score."
        return "The search has not finished, so nothing has been tested."

    @cached_property
    def settings(self) -> dict[str, str]:
        """What the winner really uses, or the best configuration so far."""
        if not (winner := self.run.winner):
            return {}
        with suppress(DsmoptError):  # a user's own measure, which this process has not registered
            winner = winner.effective()
        return self.result.best if self.result else winner.settings(self.run.kind)

    @property
    def description(self) -> list[str]:
        """What the model does. Where texts are scored, that includes the steps for them that no setting changed."""
        unchanged = [PARAMETERS[name] for name in self.run.parameters if self.settings and name not in self.settings]
        for_texts = [each for each in unchanged if each.stage is Stage.TEXT and each.off not in ("0", "false")]
        for_texts = [each for each in for_texts if each.name != "Numbers" or "Identity" in self.settings]
        return [
            *describe(self.settings, self.run.kind),
            *(f"It {own_clause(each.name, each.off)}." for each in for_texts),
        ]

    @property
    def changes(self) -> list[str]:
        """Each setting in which the winner differs from `Recommended`."""
        if not (self.verdict and self.verdict.against_build):
            return []
        return [
            f"{name} ({PARAMETERS[name].title}) is {own} in place of {usual}."
            for name, (own, usual) in self.verdict.changes.items()
        ]

    @property
    def progress(self) -> str:
        """Such as "152 of 152 trials in phase one and 20 of 300 trials in phase two"."""
        phases = self.run.progress().items()
        return joined([f"{done:,} of {planned:,} trials in {_PHASES[phase]}" for phase, (done, planned) in phases])

    @property
    def ending(self) -> list[str]:
        """How far the search went, and why this is its answer."""
        run, joint = self.run, self.run.joint
        on_each = joined([f"{each.evaluations:,} on {each.source}" for each in joint.runs])
        trials = number_of(joint.evaluations, "trial") + (f": {on_each}" if len(joint.runs) > 1 else "")
        search = f"The {search_title(run.search)}"
        if not run.concluded:
            sentences = [f"{search} has run {self.progress if len(joint.runs) == 1 else trials}."]
            if run.finished:
                sentences.append("It has further sources to go.")
        else:
            sentences = [f"{search} {'was cut short after' if joint.cut_short else 'ran'} {trials}."]
        if self.verdict:
            sentences += [*self._phases(self.verdict.result), *self._choice(self.verdict)]
        elif run.score is not None:
            sentences.append(f"Its best scores {run.score:z.3f} {self._scored_on('phase2')}, which flatters it.")
        return sentences + self._failures

    def _scored_on(self, phase: str) -> str:
        return f"{'by' if self.run.record.function else 'on'} {joined(self.run.record.sets[phase])}"

    def _phases(self, result: Result) -> list[str]:
        run, is_joint = self.run, len(self.run.joint.runs) > 1
        compared = f"compared {number_of(result.candidates, 'configuration')} {self._scored_on('phase2')}."
        if run.done("phase2") - result.candidates > 0:
            compared += " The other trials there were repeats, or had no score."
        if not (screened := run.done("phase1")):
            return [f"For {run.source} it {compared}" if is_joint else f"It {compared}"]
        those = f"those on {run.source}" if is_joint else "these"
        return [f"Of {those}, {screened:,} tried out settings {self._scored_on('phase1')}.", f"It then {compared}"]

    def _choice(self, verdict: Verdict) -> list[str]:
        result, other = verdict.result, None if verdict.stays else verdict.alternative
        metric = LETTERS[result.metric] if result.metric_title == TITLES.get(result.metric) else result.metric_title
        score = "The winner scores" if self.run.record.function else f"There the winner has {metric} ="
        rival = f", against {other.score:z.3f} for {verdict.called(other.name)}" if other else ""
        sentences = [f"{score} {result.score:z.3f}{rival}."]
        if others := result.candidates - 1:
            rounded = int(float(f"{result.tied:.2g}"))  # an estimate deserves two digits
            estimate = "nearly all" if rounded >= others else f"about {rounded:,}"
            tied = "none" if not result.tied else f"{result.tied:,}" if result.tied_is_exact else estimate
            alike = "scored the same" if self.run.record.function else "did about as well there"
            sentences.append(f"Of the others, {tied} {alike}.")
        if result.verdict and not (verdict.stays and self.run.joint.cut_short):  # "found nothing" would mislead
            sentences.append(result.verdict)
        return sentences

    @property
    def _failures(self) -> list[str]:
        """Only a user's function fails. Other trials lack a score where their settings do not apply together."""
        if not self.run.record.function:
            return []
        reasons = pd.concat([run.trials()["reason"] for run in self.run.joint.runs])
        failed = reasons[reasons.str.startswith(_FAILED)].value_counts()
        if failed.empty:
            return []
        return [
            f"The function failed in {number_of(failed.sum(), 'trial')}.",
            f"In {failed.iloc[0]:,}, t{str(failed.index[0])[1:].removesuffix('.')}.",
        ]
