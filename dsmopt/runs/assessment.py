"""Putting a search's winner and its rivals to the test sets."""

from itertools import chain
from statistics import fmean

import numpy as np
import pandas as pd

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.configs import as_config
from dsmopt.model.config import RECOMMENDED, Config, baseline_name
from dsmopt.runs.importance import balanced_part
from dsmopt.runs.result import (
    ONE_AT_A_TIME,
    WINNER,
    Entrant,
    HeldOutTest,
    Result,
    Reviewed,
    SourceBest,
    SourceComparison,
)
from dsmopt.scoring.known import counted, counted_items
from dsmopt.scoring.names import TF_IDF, TIE_DIGITS
from dsmopt.scoring.paired import Contender, SideBySide
from dsmopt.scoring.scale import scale_of
from dsmopt.scoring.tasks import task_of
from dsmopt.scoring.ties import Ties, count_ties
from dsmopt.search.searches import stored_search
from dsmopt.store.runs import Run
from dsmopt.study.mixed_source import MIXTURE
from dsmopt.study.sources import StudySource
from dsmopt.study.study import Study

# After the conventional configuration: the one that needs no search, then the thesis's winners.
_RIVALS = {"counts": [RECOMMENDED, "BestCvbmDcBnc2", "BestCvbmDcBnc"], "vectors": ["BestPmMv2", "BestPmMv"]}
_MOST_REVIEWED = 5000  # items of a set that the store keeps
_FOR_LANGUAGE = {"es": "BestCvbmDcEsWiki", "hu": "BestCvbmDcHuWiki"}


def assess(study: Study, run: Run) -> Result:
    assert run.record.outcome and run.winner
    objective, score = study.objective("phase2"), run.record.outcome.score
    source = study.source_named(run.source)
    contenders = [Contender(WINNER, source.engine, run.winner), *_rivals(study, source, run)]
    scores = _scores_by_function(run) if study.function else {}
    contenders = [each._replace(sample=study.sample) for each in contenders if not scores or each.name in scores]
    tests = [(test, study.held_out(test)) for test in study.tests]
    scorer = SideBySide(contenders, [*objective.sets, *chain(*tests)])
    scores = scores or _development_scores(study, scorer) | {WINNER: score}
    candidates, ties = _ties(study, run, run.winner, score)
    return Result(
        study=run.name,
        search=run.search_label,
        metric=objective.metric,
        development=[part.name for part in objective.sets] or run.record.sets["phase2"],
        development_metrics=objective.metrics,
        development_items=sum(map(len, study.sets("phase2"))),
        development_scored=sum(map(len, objective.sets)),
        unknown=study.file.unknown,
        evaluations=run.joint.evaluations,
        cut_short=run.joint.cut_short,
        verdict=run.record.outcome.verdict,
        entrants=[_entrant(each, scores[each.name]) for each in contenders],
        tests=[_held_out_test(study, scorer, test, unseen, score) for test, unseen in tests],
        reviews=_reviews(study, source, run.winner, [unseen for _, unseen in tests] or study.sets("phase2")),
        candidates=candidates,
        tied=ties.tied,
        tied_is_exact=ties.is_exact,
        sources=_compare_sources(study, run, tests) if len(run.joint.runs) > 1 else None,
    )


def _entrant(contender: Contender, score: float) -> Entrant:
    settings = contender.config.effective().settings(contender.engine.source.kind) if contender.config else {}
    return Entrant(name=contender.name, settings=settings, score=score, rescaled=contender.scale is not None)


def _development_scores(study: Study, scorer: SideBySide) -> dict[str, float]:
    """Return each contender's objective on the phase-two sets."""
    objective = study.objective("phase2")
    rows = [
        row
        for part, metric in zip(objective.sets, objective.metrics, strict=True)
        for row in scorer.rows(part, study.file.unknown, study.engines)
        if row.metric == metric
    ]
    return {each.name: fmean(row.score for row in rows if row.model == each.name) for each in scorer.contenders}


def _scores_by_function(run: Run) -> dict[str, float]:
    """Return the scores that the search noted. `Recommended` is that of the corpus, where the study has one."""
    own, of_corpus = run.record.outcome, (_corpus_run(run) or run).record.outcome
    assert own and of_corpus
    scores = own.rivals | {WINNER: own.score, RECOMMENDED: of_corpus.rivals.get(RECOMMENDED)}
    return {name: score for name, score in scores.items() if score is not None}


def _corpus_run(run: Run) -> Run | None:
    """Return the run on the user's own counts: this one if it is such, or else the first."""
    return next((each for each in (run, *run.joint.runs) if each.kind == "counts"), None)


def _compare_sources(study: Study, run: Run, tests: list[tuple[Benchmark, Benchmark]]) -> SourceComparison:
    """`run` is that of the best source. No test score has a say in who stands for a source, or who comes first."""
    ranked = sorted(run.joint.runs, key=lambda each: (each is not run, -(each.score or 0)))
    mixed = [each for each in ranked if study.mixture and each.source == study.mixture.name]
    own = [*mixed, *(each for each in ranked if each.kind == "counts"), run][0]
    contenders, bests = [], []
    for each in sorted(ranked, key=lambda each: each is not own):
        assert each.source and each.winner and each.score is not None
        name, kind = each.source, MIXTURE if each in mixed else each.kind
        settings = each.winner.effective().settings(each.kind)
        contenders.append(Contender(name, study.source_named(name).engine, each.winner, sample=study.sample))
        bests.append(SourceBest(name=name, settings=settings, score=each.score, kind=kind, trials=each.evaluations))
    scorer = SideBySide(contenders, list(chain(*tests)))
    tested = [_held_out_test(study, scorer, test, unseen, bests[0].score) for test, unseen in tests]
    return SourceComparison(winner=run.source or "", sources=bests, tests=tested)


def _reviews(study: Study, source: StudySource, winner: Config, sets: list[Benchmark]) -> list[Reviewed]:
    """Return the winner's answers on these sets, so that a report needs no source."""
    reviews = []
    for scored in filter(len, (counted_items(part, study.engines, study.file.unknown) for part in sets)):
        task = task_of(scored, study.sample)
        known, review = task.covered(source.engine), task.review(task.answers(source.engine, [winner])[0])
        is_mistake = review.is_mistake & known  # no setting could mend an item with an unknown word
        worst = np.lexsort([-review.badness, ~is_mistake, ~known])[:_MOST_REVIEWED]
        columns = pd.DataFrame(review.columns).assign(known=known).iloc[worst].to_dict("list")
        reviews.append(
            Reviewed(name=scored.name, unit=scored.unit, items=len(scored), mistakes=is_mistake.sum(), columns=columns)
        )
    return reviews


def _ties(study: Study, run: Run, winner: Config, score: float) -> tuple[int, Ties]:
    """The number of distinct configurations, and of those tied with the winner, which need not rank first."""
    others = run.ranked_scores()
    others.pop(winner, None)
    scores = np.array([score, *others.values()])
    if study.function:
        return len(scores), Ties(int(np.isclose(scores[1:], score, rtol=0, atol=10**-TIE_DIGITS).sum()), True)
    engine = study.source_named(run.source).engine
    return len(scores), count_ties(engine, study.objective("phase2"), [winner, *others], scores)


def named_rivals(source: StudySource, run: Run) -> dict[str, Config]:
    """Some may not apply to the study's source."""
    names = list(_RIVALS[source.kind])
    if source.kind == "counts" and (own := _FOR_LANGUAGE.get(source.data.language or "")):
        names.append(own)
    return {name: run.recommended(source) if name == RECOMMENDED else as_config(name, source.data) for name in names}


def _rivals(study: Study, source: StudySource, run: Run) -> list[Contender]:
    engine, conventional = source.engine, baseline_name(run.kind)
    rivals = [Contender(conventional, engine, source.baseline)]
    if scale := scale_of(engine, source.baseline, study.development):
        rivals.append(Contender(f"{conventional}, rescaled", engine, source.baseline, scale))
    named = named_rivals(source, run)
    if not any(task.uses_measure for task in study.objective("phase2").tasks):  # the thesis's winners are measures
        named = {name: config for name, config in named.items() if name == RECOMMENDED}
    rivals += [Contender(name, engine, config) for name, config in named.items()]
    if any(part.holds_texts for part in study.sets("phase2")):
        rivals.append(Contender(TF_IDF, engine, None))
    if (own := _corpus_run(run)) and own is not run:
        corpus = study.source_named(own.source)  # what `build` makes of it is still the user's alternative
        rivals = [each for each in rivals if each.name != RECOMMENDED]
        rivals.append(Contender(RECOMMENDED, corpus.engine, own.recommended(corpus)))
    if leaders := _leaders(run):
        rivals.append(Contender(ONE_AT_A_TIME, engine, source.baseline._replace(**leaders)))
    return [rival for rival in rivals if not (rival.config and rival.engine.why_not(rival.config))]


def _leaders(run: Run) -> dict[str, str]:
    """Each parameter's best setting, judged alone: phase one's leader, or the best on average over a full grid."""
    search = stored_search(run.search)
    if search.screens:
        leaders = run.measures().drop_duplicates("parameter")
        return dict(zip(leaders["parameter"], leaders["setting"], strict=True))
    if search.balanced:
        grid = balanced_part(run.ranking(), run.parameters)
        means = {name: grid.groupby(name, observed=True)["score"].mean() for name in run.parameters}
        return {name: by_setting.round(TIE_DIGITS).idxmax() for name, by_setting in means.items()}
    return {}


def _held_out_test(study: Study, scorer: SideBySide, test: Benchmark, unseen: Benchmark, tuned: float) -> HeldOutTest:
    """`tuned` is the winner's phase-two score."""
    task, rule = task_of(test), study.file.unknown
    metric, scores = task.metric(study.file.objective), scorer.rows(unseen, rule, study.engines)
    winner = next((row for row in scores if row.metric == metric), None)
    counts_unknown = winner is not None and counted(unseen, study.engines).sum() < winner.scored
    is_whole = winner is not None and winner.scored == len(test)
    return HeldOutTest(
        name=test.name,
        metric=metric,
        unit=test.unit,
        method=task.method,
        items=len(unseen),
        left_out=len(test) - len(unseen),
        scores=scores,
        known=scorer.rows(unseen, "drop", study.engines) if counts_unknown else [],
        whole=[] if is_whole else [row for row in scorer.rows(test, "zero") if row.model == WINNER],
        gap=winner.score - tuned if winner and metric == study.objective("phase2").metric else None,
    )
