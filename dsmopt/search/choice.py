"""Which configuration a finished search answers with.

In the thesis's space it is the best of phase two. In the wider space the answer must also tell close words apart, and
`Recommended` stays the answer unless it is beaten by more than the luck of so many trials explains. Of those
that do beat it, the winner has the most lead left once that luck is taken off. Where the study's space lacks some of
its settings, the nearest model within the space takes its place.
"""

import math
from collections.abc import Iterable, Sequence
from operator import ne
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.errors import listed
from dsmopt.model.config import RECOMMENDED, Config, baseline_name
from dsmopt.model.parameters import saturates
from dsmopt.scoring.metrics import mean_ranks
from dsmopt.scoring.objective import Objective
from dsmopt.scoring.paired import Contender, SideBySide
from dsmopt.search.dimensions import settled_in
from dsmopt.search.variations import outside
from dsmopt.store.record import Outcome
from dsmopt.store.runs import Run
from dsmopt.study.study import PHASES, Study

_FINALISTS = 8
_NEAR = 6  # further finalists, within two settings of Recommended, whose leads are surer
_MOST_EXAMINED = 200  # for saturation
_CLOSEST_SHARE = 0.1  # of the development pairs, by the model's own similarities
_FEWEST_DISTINCT = 0.8  # of those similarities
_LUCK_OF_A_CLIMB = 2000  # independent trials; a few dozen that each keep the luck of the last gain as much
_NORMAL = NormalDist()


class _Lead(NamedTuple):
    value: float
    error: float  # the standard error

    def beyond(self, luck: float) -> float:
        return self.value - luck * self.error


def choose_winner(study: Study, run: Run, *, cut_short: bool = False) -> Outcome:
    """Return the answer of a run whose phase two has a trial with a score."""
    source, scores = study.source_named(run.source), run.ranked_scores()

    def score_of(config: Config) -> float:
        return scores[config] if config in scores else study.objective("phase2").scores(source.engine, [config])[0, 0]

    best, verdict, rivals, default = next(iter(scores)), "", {}, run.recommended(source)
    if study.function:  # it has no standard error, so the highest score wins, and Recommended a tie
        rivals = {baseline_name(run.kind): score_of(source.baseline), RECOMMENDED: score_of(default)}
        if not outside(run.record.space, default, source.baseline) and rivals[RECOMMENDED] >= scores[best]:
            best = default
    elif study.file.wide or study.tunes_vectors:
        best, verdict = _in_the_wider_space(study, run, list(scores), cut_short=cut_short)
    return Outcome(
        best=best._asdict(),
        score=score_of(best),
        evaluations=run.evaluations,
        cut_short=cut_short,
        verdict=verdict,
        rivals={name: score for name, score in rivals.items() if not math.isnan(score)},
    )


class _Development:
    """The answers of some configurations on all development sets. Each one's vectors are made only once."""

    def __init__(self, engine: Engine, objective: Objective, sample: Sequence[str]) -> None:
        self._engine, self._objective, self._sample = engine, objective, sample
        self._answers: dict[Config, dict[Benchmark, np.ndarray]] = {}

    def answer(self, configs: Iterable[Config]) -> None:
        new = [config for config in dict.fromkeys(configs) if config not in self._answers]
        contenders = [Contender("", self._engine, config, sample=self._sample) for config in new]
        together = SideBySide(contenders, self._objective.sets)
        for at, config in enumerate(new):
            self._answers[config] = {part: together.answers[at, part] for part in self._objective.sets}

    def graded(self, ranked: list[Config], count: int) -> list[Config]:
        """Return the first few that tell close words apart."""
        if not (of_words := [task.benchmark for task in self._objective.tasks if task.uses_measure]):
            return ranked[:count]
        largest, found = max(of_words, key=len), list[Config]()
        for begin in range(0, min(len(ranked), _MOST_EXAMINED), count):
            self.answer(batch := ranked[begin : begin + count])
            found += [config for config in batch if is_graded(self._answers[config][largest])]
            if len(found) >= count:
                break
        return found[:count]

    def finalists(self, ranked: list[Config], default: Config) -> list[Config]:
        """Return the best few, and the best of those that are near `default`."""
        near = [config for config in ranked if sum(map(ne, config, default)) in (1, 2)]
        self.answer([default, *ranked[:_FINALISTS], *near[:_NEAR]])  # together, so that they share work
        return list(dict.fromkeys([*self.graded(ranked, _FINALISTS), *self.graded(near, _NEAR)]))

    def leads(self, configs: list[Config], other: Config) -> dict[Config, _Lead]:
        """Return each configuration's mean lead over `other`."""
        self.answer([other, *configs])
        by_set = []
        for task, metric in zip(self._objective.tasks, self._objective.metrics, strict=True):
            scores = task.scores(np.array([self._answers[config][task.benchmark] for config in (other, *configs)]))
            by_set.append([scores.difference(row, 0, metric) for row in range(1, len(configs) + 1)])
        leads = {}
        for config, differences in zip(configs, zip(*by_set, strict=True), strict=True):
            errors = [(each.high - each.low) / (2 * _NORMAL.inv_cdf(0.975)) for each in differences]
            leads[config] = _Lead(fmean(each.value for each in differences), math.hypot(*errors) / len(errors))
        return leads


def _in_the_wider_space(study: Study, run: Run, ranked: list[Config], *, cut_short: bool) -> tuple[Config, str]:
    source, space = study.source_named(run.source), run.record.space
    sets = dict.fromkeys(part for phase in PHASES if run.done(phase) for part in study.objective(phase).sets)
    development = _Development(source.engine, Objective(list(sets), study.file.objective, study.sample), study.sample)
    default, unsaturated = run.recommended(source), [config for config in ranked if not saturates(config.VecSim)]
    name, opening = "Recommended" if run.kind == "counts" else "the plain cosine", ""
    if lacking := outside(space, default, source.baseline):
        opening = f"The study's space leaves out {name}, by its {listed(lacking)}. "
        best = next(iter(development.graded(unsaturated, 1)), ranked[0])
        within = {each: getattr(default, each) for each in space if each not in lacking}
        default, name = settled_in(space, best._replace(**within), run.kind), f"the model nearest to {name}"
        if source.engine.why_not(default) or saturates(default.VecSim):
            return best, f"{opening}So the answer is the best of phase two, and its lead may be luck."
    leads = development.leads(development.finalists(unsaturated, default), default)
    luck = explained_by_luck(max(len(ranked), _LUCK_OF_A_CLIMB if study.tunes_vectors else 0))
    winner, verdict = _clear_winner(leads, luck, len(ranked), name, cut_short=cut_short)
    return winner or default, opening + verdict


def _clear_winner(
    leads: dict[Config, _Lead], luck: float, tried: int, name: str, *, cut_short: bool
) -> tuple[Config | None, str]:
    """Return the one that leads the model of this name by more than luck, if any does; and a sentence on why."""
    trials = f"the luck of trying {tried:,} configurations"
    if clear := [config for config, lead in leads.items() if lead.beyond(luck) > 0]:
        winner = max(clear, key=lambda config: leads[config].beyond(luck))
        lead, error = leads[winner]
        return winner, (
            f"On the development sets the winner leads {name} by {lead:.3f}, "
            f"which is more than {trials} explains ({luck * error:.3f})."
        )
    lead, error = max(leads.values(), default=(0, 0))
    if lead <= 0:
        ending = "was cut short before it found anything" if cut_short else "found nothing"
        return None, f"The answer is {name}, as the search {ending} better on the development sets."
    return None, (
        f"The answer is {name}: the search's best leads it by {lead:.3f} on the development sets, "
        f"and {trials} explains up to {luck * error:.3f}."
    )


def explained_by_luck(trials: int) -> float:
    """In standard errors, the lead that the luckiest of so many equally good, independent trials would show."""
    return _NORMAL.inv_cdf(1 - 1 / max(trials, 20))


def is_graded(similarities: np.ndarray) -> bool:
    """Whether the highest of these differ. A few ties are natural: two spellings may share a row."""
    closest = np.sort(mean_ranks(similarities[None])[0])[::-1][: max(5, int(_CLOSEST_SHARE * len(similarities)))]
    return len(set(closest.tolist())) >= _FEWEST_DISTINCT * len(closest)
