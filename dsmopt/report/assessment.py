"""Putting a search's winner and its rivals to the test sets."""

import numpy as np

from dsmopt.data.benchmark import Benchmark
from dsmopt.model.config import Config, resolve
from dsmopt.report.importance import balanced_part
from dsmopt.report.result import ONE_AT_A_TIME, WINNER, Entrant, HeldOutTest, Result
from dsmopt.scoring.model import Model
from dsmopt.scoring.paired import paired_scores
from dsmopt.scoring.significance import CORRELATIONS
from dsmopt.scoring.ties import count_ties
from dsmopt.search.runs import HEURISTIC, Run
from dsmopt.search.study import Study

# The conventional configuration, then the thesis's winners.
_BASELINES = {"counts": ["Cos-PPmi", "BestCvbmDcBnc2", "BestCvbmDcBnc"], "vectors": ["Cos", "BestPmMv2", "BestPmMv"]}
_FOR_LANGUAGE = {"es": "BestCvbmDcEsWiki", "hu": "BestCvbmDcHuWiki"}


def assess(study: Study, run: Run) -> Result:
    development, engine = study.sets("phase2"), study.engine
    ranking = run.ranking().drop_duplicates(run.parameters)
    ranked, scores = run.configs(ranking), ranking["score"].to_numpy()
    rivals = _rivals(study, run)
    models = [Model(engine, config, name) for name, config in {WINNER: ranked[0], **rivals}.items()]
    column = CORRELATIONS.index(run.objective)
    rival_scores = np.mean([engine.scores(part, list(rivals.values()))[:, column] for part in development], axis=0)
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
            Entrant(name=model.name, settings=model.settings, score=score)
            for model, score in zip(models, [scores[0], *rival_scores], strict=True)
        ],
        tests=[_held_out_test(study, models, test, metric, scores[0]) for test in study.tests],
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


def _held_out_test(study: Study, models: list[Model], test: Benchmark, tuned: str, tuned_score: float) -> HeldOutTest:
    unseen = study.held_out(test)
    metric = "accuracy" if test.is_questions else study.file.objective
    scores = paired_scores(models, unseen)
    return HeldOutTest(
        name=test.name,
        metric=metric,
        left_out=len(test) - len(unseen),
        scores=scores,
        whole=paired_scores(models[:1], test) if len(unseen) < len(test) else [],
        gap=next((row.score - tuned_score for row in scores if row.metric == metric == tuned), None),
    )
