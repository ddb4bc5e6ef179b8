"""Which configuration a finished search answers with.

In the thesis's space it is the best of phase two. In the wider space the answer must also tell close words apart, and
`Recommended` stays the answer unless it is beaten by more than the luck of so many trials explains. Of those
that do beat it, the winner has the most lead left once that luck is taken off.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dsmopt.engine.engine import Engine
from dsmopt.model.config import RECOMMENDED, Config, baseline_name
from dsmopt.model.parameters import saturates
from dsmopt.scoring.metrics import mean_ranks
from dsmopt.scoring.objective import Objective
from dsmopt.search.variations import is_in
from dsmopt.store.record import Outcome
from dsmopt.store.runs import Run
from dsmopt.study.study import PHASES, Study

_FINALISTS = 8
_NEAR = 6  # further finalists, within two settings of Recommended, whose leads are surer
_MOST_EXAMINED = 200  # for saturation
_CLOSEST_SHARE = 0.1  # of the development pairs, by the model's own similarities
_FEWEST_DISTINCT = 0.8  # of those similarities
_NORMAL = NormalDist()


class _Lead(NamedTuple):
    value: float
    error: float  # the standard error

    def beyond(self, luck: float) -> float:
        return self.value - luck * self.error


def choose_winner(study: Study, run: Run) -> Outcome:
    """Phase two must have a trial that applies."""
    ranking = run.ranking().drop_duplicates(run.parameters)
    scores = dict(zip(run.configs(ranking), ranking["score"].tolist(), strict=True))
    if study.function:
        return _by_function(study, run, scores)
    is_wide = study.file.wide or study.tunes_vectors
    best, verdict = _in_the_wider_space(study, run, list(scores)) if is_wide else (next(iter(scores)), "")
    score = (
        scores[best]
        if best in scores
        else study.objective("phase2").scores(study.source_named(run.source).engine, [best])[0, 0]
    )
    return Outcome(best=best._asdict(), score=score, evaluations=run.evaluations, verdict=verdict)


def _by_function(study: Study, run: Run, scores: dict[Config, float]) -> Outcome:
    """A function has no standard error, so the highest score wins. `Recommended` wins a tie."""
    source = study.source_named(run.source)
    rivals = {baseline_name(run.kind): source.baseline, RECOMMENDED: (default := run.recommended(source))}
    new = [config for config in rivals.values() if config not in scores]
    known = scores | dict(zip(new, study.objective("phase2").scores(source.engine, new)[:, 0], strict=True))
    best = next(iter(scores))
    if is_in(run.record.space, default, source.baseline) and known[default] >= known[best]:
        best = default
    scored = {name: known[config] for name, config in rivals.items() if not math.isnan(known[config])}
    return Outcome(best=best._asdict(), score=known[best], evaluations=run.evaluations, rivals=scored)


def _in_the_wider_space(study: Study, run: Run, ranked: list[Config]) -> tuple[Config, str]:
    source = study.source_named(run.source)
    engine, default = source.engine, run.recommended(source)
    sets = dict.fromkeys(part for phase in PHASES if run.done(phase) for part in study.objective(phase).sets)
    development = Objective(list(sets), study.file.objective, study.sample)
    finalists = _graded(engine, development, ranked, _FINALISTS)
    if not is_in(run.record.space, default, source.baseline):
        return next(iter(finalists), ranked[0]), ""
    name, luck = "Recommended" if run.kind == "counts" else "the plain cosine", explained_by_luck(len(ranked))
    near = _graded(engine, development, [config for config in ranked if _changes(config, default) in (1, 2)], _NEAR)
    candidates = list(dict.fromkeys([*finalists, *near]))
    leads = dict(zip(candidates, _leads(engine, development, candidates, default), strict=True))
    trials = f"the luck of trying {len(ranked):,} configurations"
    if clear := [config for config in candidates if leads[config].beyond(luck) > 0]:
        winner = max(clear, key=lambda config: leads[config].beyond(luck))
        lead, error = leads[winner]
        return winner, (
            f"On the development sets the winner leads {name} by {lead:.3f}, "
            f"which is more than {trials} explains ({luck * error:.3f})."
        )
    if not any(lead.value > 0 for lead in leads.values()):
        return default, f"The answer is {name}, as the search found nothing better on the development sets."
    lead, error = max(leads.values())
    return default, (
        f"The answer is {name}: the search's best leads it by {lead:.3f} on the development sets, "
        f"and {trials} explains up to {luck * error:.3f}."
    )


def _changes(config: Config, other: Config) -> int:
    return sum(own != usual for own, usual in zip(config, other, strict=True))


def explained_by_luck(trials: int) -> float:
    """In standard errors, the lead that the luckiest of so many equally good, independent trials would show."""
    return _NORMAL.inv_cdf(1 - 1 / max(trials, 20))


def _leads(engine: Engine, development: Objective, configs: list[Config], other: Config) -> list[_Lead]:
    """Each configuration's mean lead over `other`."""
    by_set = []
    for task, metric in zip(development.tasks, development.metrics, strict=True):
        scores = task.scores(task.answers(engine, [other, *configs]))
        by_set.append([scores.difference(row, 0, metric) for row in range(1, len(configs) + 1)])
    found = []
    for differences in zip(*by_set, strict=True):
        errors = [(each.high - each.low) / (2 * _NORMAL.inv_cdf(0.975)) for each in differences]
        found.append(_Lead(float(np.mean([each.value for each in differences])), math.hypot(*errors) / len(errors)))
    return found


def _graded(engine: Engine, development: Objective, ranked: list[Config], count: int) -> list[Config]:
    """The first few that tell close words apart."""
    candidates = [config for config in ranked if not saturates(config.VecSim)][:_MOST_EXAMINED]
    if not (of_words := [task.benchmark for task in development.tasks if task.uses_measure]):
        return candidates[:count]
    largest = max(of_words, key=len)
    found: list[Config] = []
    for begin in range(0, len(candidates), count):
        batch = candidates[begin : begin + count]
        found += [
            config for config, row in zip(batch, engine.similarities(largest, batch), strict=True) if is_graded(row)
        ]
        if len(found) >= count:
            break
    return found[:count]


def is_graded(similarities: np.ndarray) -> bool:
    """Whether the highest of these differ. A few ties are natural: two spellings may share a row."""
    closest = np.sort(mean_ranks(similarities[None])[0])[::-1][: max(5, int(_CLOSEST_SHARE * len(similarities)))]
    return len(set(closest.tolist())) >= _FEWEST_DISTINCT * len(closest)
