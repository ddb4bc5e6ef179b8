"""Racing configurations: all run on the phase-one set, and the best few go on to the phase-two set."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from dsmopt.model.config import Config, why_not
from dsmopt.scoring.objective import Objective
from dsmopt.search.session import Plan, Session, comparable
from dsmopt.study.study import PHASES, Phase

Condition = Callable[[Config], bool]

_PROMOTED = 6  # of each race, at least
_PROMOTED_ONE_IN = 12
_FEWEST_RACES = 12  # a small budget thins each race at random, so that the first does not take it all
_WORTHWHILE = 0.3  # of a score's standard error: about twice that of the gap between two similar models
_PLAN_GROWTH = 1.25  # when a search outruns its estimate


class BudgetSpentError(Exception):
    """The run has all the trials that its budget allows."""


def _margin(objective: Objective) -> float:
    """About the standard error of a score. A user's function has none."""
    if not objective.tasks:
        return 0
    return 0.7 * sum(task.smallest_gap() ** -2 for task in objective.tasks) ** -0.5


class Races:
    """The scores that a search has asked for so far.

    A recorded trial is looked up, not run again, and stays out of sight until it is asked for. So a search that
    decides by these scores alone takes the same path however often it is stopped.
    """

    def __init__(self, session: Session) -> None:
        self._session, self.group = session, ""
        self._recorded: dict[Phase, dict[Config, float]] = {}
        for phase in PHASES:
            trials = session.run.trials(phase)
            self._recorded[phase] = dict(zip(session.run.configs(trials), trials["score"], strict=True))
        budget, self._generator = session.run.budget or 0, random.Random(session.run.seed)
        self._allowed, self._largest_race = budget - session.run.evaluations, max(_PROMOTED, budget // _FEWEST_RACES)
        self._space = {name: set(listed) for name, listed in session.space.items()}
        self.first: dict[Config, float] = {}
        self.second: dict[Config, float] = {}
        objective = session.study.objective("phase1")
        self._margin = _margin(objective)
        self._has_ties = objective.is_coarse

    def run(self, configs: Iterable[Config], rival: Config | None = None) -> list[Config]:
        """Race those that apply, and return them best first. None goes on that is far behind `rival`."""
        entrants = list(dict.fromkeys(configs))
        if len(entrants) > self._largest_race:
            entrants = self._generator.sample(entrants, self._largest_race)
        scores = self._scores("phase1", entrants, self.first)
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        best = self._distinct(ranked)[: max(_PROMOTED, len(ranked) // _PROMOTED_ONE_IN)]
        self.promote(config for config in best if not (rival and self.is_far_behind(config, rival)))
        return ranked

    def plan(self, phase: Phase, trials: int, sample: Sequence[Config]) -> Plan:
        """A plan for races whose trials cost what the sample's do."""
        return replace(self._session.estimate(phase, trials, sample), in_turn=True)

    def is_far_behind(self, config: Config, rival: Config) -> bool:
        return self.first[config] < self.first[rival] - self._margin

    def is_ahead(self, config: Config, rival: Config) -> bool:
        """Whether it leads, over the phases that both have run in, by enough to be worth a costly trial."""
        phases = [scores for scores in (self.first, self.second) if config in scores and rival in scores]
        return fmean(scores[config] - scores[rival] for scores in phases) > _WORTHWHILE * self._margin

    def promote(self, configs: Iterable[Config]) -> None:
        """Score on the phase-two set. Only configurations of the study's space may go there, since any may win."""
        self._scores("phase2", filter(self.is_in_space, configs), self.second)

    def is_in_space(self, config: Config) -> bool:
        return all(getattr(config, name) in listed for name, listed in self._space.items())

    def leaders(self, condition: Condition) -> list[Config]:
        """Best first: by the mean of the two phases, which is less lucky than either; then the rest by phase one."""

        def merit(config: Config) -> tuple[bool, float]:
            return config in self.second, self.first[config] + self.second.get(config, 0)

        return sorted(filter(condition, self.first), key=merit, reverse=True)

    def _distinct(self, ranked: list[Config]) -> list[Config]:
        """Equal correlations are the mark of one model under several names. Equal accuracies are not."""
        if self._has_ties:
            return ranked
        return list({self.first[config]: config for config in reversed(ranked)}.values())[::-1]

    def _scores(self, phase: Phase, configs: Iterable[Config], seen: dict[Config, float]) -> dict[Config, float]:
        recorded, kind = self._recorded[phase], self._session.run.kind
        wanted = [config for config in dict.fromkeys(configs) if not why_not(config, kind)]
        missing = [config for config in wanted if config not in recorded]
        if batch := missing[: max(self._allowed, 0)]:
            if (total := len(recorded) + len(batch)) >= self._session.run.record.planned[phase]:
                self._session.expect({phase: math.ceil(total * _PLAN_GROWTH)})
            recorded.update(zip(batch, self._session.evaluate(phase, batch, group=self.group), strict=True))
        self._allowed -= len(missing)
        if missing and self._allowed < 0:
            raise BudgetSpentError
        scores = {config: comparable(recorded[config]) for config in wanted}
        seen.update(scores)
        return scores
