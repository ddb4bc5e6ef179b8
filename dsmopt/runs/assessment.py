"""Putting a search's winner and its rivals to the test sets."""

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.model import Model
from dsmopt.model.config import Config, resolve
from dsmopt.runs.importance import balanced_part
from dsmopt.runs.result import ONE_AT_A_TIME, WINNER, Entrant, HeldOutTest, Result
from dsmopt.scoring.paired import paired_scores
from dsmopt.scoring.score_row import ScoreRow
from dsmopt.scoring.ties import count_ties
from dsmopt.store.record import HEURISTIC
from dsmopt.store.runs import Run
from dsmopt.study.study import Study

# The conventional configuration, then the thesis's winners.
_BASELINES = {"counts": ["Cos-PPmi", "BestCvbmDcBnc2", "BestCvbmDcBnc"], "vectors": ["Cos", "BestPmMv2", "BestPmMv"]}
_FOR_LANGUAGE = {"es": "BestCvbmDcEsWiki", "hu": "BestCvbmDcHuWiki"}


def assess(study: Study, run: Run) -> Result:
    development, engine = study.sets("phase2"), study.engine
    ranking = run.ranking().drop_duplicates(run.parameters)
    ranked, scores = run.configs(ranking), ranking["score"].to_numpy()
    rivals = _rivals(study, run)
    models = [Model(engine, config, name) for name, config in {WINNER: ranked[0], **rivals}.items()]
    tests = [(test, study.held_out(test)) for test in study.tests]
    sets = list(dict.fromkeys([*development, *(part for both in tests for part in both)]))
    rows = dict(zip(sets, paired_scores(models, sets), strict=True))
    rival_scores = [
        np.mean([_objective(rows[part], model, run.objective) for part in development]) for model in models[1:]
    ]
    metric = "accuracy" if all(part.is_questions for part in development) else run.objective
    ties = count_ties(engine, development, ranked, scores, run.objective)
    return Result(
        study=run.name,
        search=run.label,
        metric=metric,
        development=[part.name for part in development],
        unknown=engine.unknown,
        evaluations=run.evaluations,
        entrants=[
            Entrant(name=model.name, settings=model.settings, score=float(score))
            for model, score in zip(models, [scores[0], *rival_scores], strict=True)
        ],
        tests=[_held_out_test(*both, rows, run.objective, metric, scores[0]) for both in tests],
        candidates=len(ranked),
        tied=ties.tied,
        tied_is_exact=ties.is_exact,
    )


def _rivals(study: Study, run: Run) -> dict[str, Config]:
    names = list(_BASELINES[run.kind])
    if run.kind == "counts" and (own := _FOR_LANGUAGE.get(study.source.language or "")):
        names.append(own)
    rivals = {name: resolve(name, run.kind) for name in names}
    if leaders := _leaders(run):
        rivals[ONE_AT_A_TIME] = study.baseline._replace(**leaders)
    return {name: config for name, config in rivals.items() if not study.engine.why_not(config)}


def _leaders(run: Run) -> dict[str, str]:
    """Each parameter's best setting, judged alone: phase one's leader, or the best on average over a full grid."""
    if run.search == HEURISTIC:
        leaders = run.measures().drop_duplicates("parameter")
        return dict(zip(leaders["parameter"], leaders["setting"], strict=True))
    if run.search == "grid":
        grid = balanced_part(run.ranking(), run.parameters)
        return {name: grid.groupby(name, observed=True)["score"].mean().round(12).idxmax() for name in run.parameters}
    return {}


def _held_out_test(
    test: Benchmark, unseen: Benchmark, rows: dict[Benchmark, list[ScoreRow]], objective: str, tuned: str, score: float
) -> HeldOutTest:
    """`tuned` is the metric of the winner's phase-two `score`."""
    metric = "accuracy" if test.is_questions else objective
    return HeldOutTest(
        name=test.name,
        metric=metric,
        left_out=len(test) - len(unseen),
        scores=rows[unseen],
        whole=[row for row in rows[test] if row.model == WINNER and len(unseen) < len(test)],
        gap=next((row.score - score for row in rows[unseen] if row.metric == metric == tuned), None),
    )


def _objective(rows: list[ScoreRow], model: Model, objective: str) -> float:
    return next((row.score for row in rows if row.model == model.name and row.metric in (objective, "accuracy")), 0.0)
