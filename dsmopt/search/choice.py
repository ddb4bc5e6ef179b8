"""Which configuration a finished search answers with.

In the thesis's space it is the best of phase two. In the wider space the answer must also tell close words apart, and
`Recommended` stays the answer unless it is beaten by more than the luck of so many trials explains.
"""

import math
from statistics import NormalDist

import numpy as np

from dsmopt.engine.engine import Engine
from dsmopt.engine.recommended import recommended
from dsmopt.model.config import Config
from dsmopt.model.parameters import saturates
from dsmopt.scoring.metrics import mean_ranks
from dsmopt.scoring.objective import Objective
from dsmopt.search.variations import is_in
from dsmopt.store.record import Outcome
from dsmopt.store.runs import Run
from dsmopt.study.study import PHASES, Study

_FINALISTS = 8
_MOST_EXAMINED = 200  # for saturation
_CLOSEST_SHARE = 0.1  # of the development pairs, by the model's own similarities
_FEWEST_DISTINCT = 0.8  # of those similarities
_NORMAL = NormalDist()


def choose_winner(study: Study, run: Run) -> Outcome:
    """Phase two must have a trial that applies."""
    ranking = run.ranking().drop_duplicates(run.parameters)
    scores = dict(zip(run.configs(ranking), ranking["score"].tolist(), strict=True))
    best, verdict = _in_the_wider_space(study, run, list(scores)) if study.file.wide else (next(iter(scores)), "")
    score = scores[best] if best in scores else study.objective("phase2").scores(study.engine, [best])[0, 0]
    return Outcome(best=best._asdict(), score=score, evaluations=run.evaluations, verdict=verdict)


def _in_the_wider_space(study: Study, run: Run, ranked: list[Config]) -> tuple[Config, str]:
    engine, default = study.engine, recommended(study.source)._replace(Source=study.baseline.Source)
    sets = dict.fromkeys(part for phase in PHASES if run.done(phase) for part in study.objective(phase).sets)
    development = Objective(list(sets), study.file.objective)
    finalists = _graded(engine, development, ranked)
    if not is_in(run.record.space, default, study.baseline):
        return next(iter(finalists), ranked[0]), ""
    name, luck = "Recommended" if run.kind == "counts" else "the plain cosine", explained_by_luck(len(ranked))
    # Both development sets together are less lucky than the one that ranked the finalists.
    leads = dict(zip(finalists, _leads(engine, development, finalists, default), strict=True))
    ahead = sorted((config for config in leads if leads[config][0] > 0), key=leads.__getitem__, reverse=True)
    trials = f"the luck of trying {len(ranked):,} configurations"
    for config in ahead:
        lead, error = leads[config]
        if lead > luck * error:
            return config, (
                f"On the development sets the winner leads {name} by {lead:.3f}, "
                f"which is more than {trials} explains ({luck * error:.3f})."
            )
    if not ahead:
        return default, f"The answer is {name}, as the search found nothing better on the development sets."
    lead, error = leads[ahead[0]]
    return default, (
        f"The answer is {name}: the search's best leads it by {lead:.3f} on the development sets, "
        f"and {trials} explains up to {luck * error:.3f}."
    )


def explained_by_luck(trials: int) -> float:
    """In standard errors, the lead that the luckiest of so many equally good, independent trials would show."""
    return _NORMAL.inv_cdf(1 - 1 / max(trials, 20))


def _leads(engine: Engine, development: Objective, configs: list[Config], other: Config) -> list[tuple[float, float]]:
    """Each configuration's mean lead over `other`, with its standard error."""
    by_set = []
    for task, metric in zip(development.tasks, development.metrics, strict=True):
        scores = task.scores(engine.similarities(task.benchmark, [other, *configs]))
        by_set.append([scores.difference(row, 0, metric) for row in range(1, len(configs) + 1)])
    found = []
    for differences in zip(*by_set, strict=True):
        errors = [(each.high - each.low) / (2 * _NORMAL.inv_cdf(0.975)) for each in differences]
        found.append((float(np.mean([each.value for each in differences])), math.hypot(*errors) / len(errors)))
    return found


def _graded(engine: Engine, development: Objective, ranked: list[Config]) -> list[Config]:
    """The first few that tell close words apart."""
    candidates = [config for config in ranked if not saturates(config.VecSim)][:_MOST_EXAMINED]
    largest = max(development.sets, key=len)
    found: list[Config] = []
    for begin in range(0, len(candidates), _FINALISTS):
        batch = candidates[begin : begin + _FINALISTS]
        found += [
            config for config, row in zip(batch, engine.similarities(largest, batch), strict=True) if is_graded(row)
        ]
        if len(found) >= _FINALISTS:
            break
    return found[:_FINALISTS]


def is_graded(similarities: np.ndarray) -> bool:
    """Whether the highest of these differ. A few ties are natural: two spellings may share a row."""
    closest = np.sort(mean_ranks(similarities[None])[0])[::-1][: max(5, int(_CLOSEST_SHARE * len(similarities)))]
    return len(set(closest.tolist())) >= _FEWEST_DISTINCT * len(closest)
