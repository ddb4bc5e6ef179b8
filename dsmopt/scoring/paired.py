"""Models side by side on benchmarks, each tested against the first."""

from collections.abc import Sequence

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.scoring.score_row import ScoreRow
from dsmopt.scoring.significance import QuestionScores, RatedScores, holm, scores_of


def scored_items(benchmark: Benchmark, engines: Sequence[Engine]) -> Benchmark:
    """The items that count. A paired test needs the same for every model, so what one engine drops, all do."""
    kept = np.ones(len(benchmark), dtype=bool)
    for engine in engines:
        if engine.unknown == "drop":
            kept &= engine.covered(benchmark)
    return benchmark.subset(np.flatnonzero(kept))


def paired_scores(models: Sequence[Model], benchmarks: Sequence[Benchmark]) -> list[list[ScoreRow]]:
    """For each benchmark, a row for each metric and model; none if no item counts."""
    scored = [scored_items(benchmark, [model.engine for model in models]) for benchmark in benchmarks]
    by_benchmark = zip(*(model.similarities_on(scored) for model in models), strict=True)
    return [
        _rows(models, benchmark, scores_of(np.vstack(similarities), items)) if len(items) else []
        for benchmark, items, similarities in zip(benchmarks, scored, by_benchmark, strict=True)
    ]


def _rows(models: Sequence[Model], benchmark: Benchmark, scores: RatedScores | QuestionScores) -> list[ScoreRow]:
    """Holm's correction is over the comparisons on one metric."""
    rows = []
    for metric in scores.metrics:
        differences = [scores.difference(0, other, metric) for other in range(1, len(models))]
        adjusted = holm([difference.p for difference in differences])
        for at, model in enumerate(models):
            score, low, high = scores.interval(at, metric)
            row = ScoreRow(
                benchmark=benchmark.name,
                model=model.name,
                metric=metric,
                score=score,
                low=low,
                high=high,
                items=len(benchmark),
                covered=int(model.engine.covered(benchmark).sum()),
                signature=model.engine.signature(benchmark, model.config),
            )
            if at:
                row.difference, row.difference_low, row.difference_high, row.p = differences[at - 1]
                row.p_holm, row.p_williams = adjusted[at - 1], scores.williams_p(0, at, metric)
            rows.append(row)
    return rows
