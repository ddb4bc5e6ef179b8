"""Models side by side on benchmarks, each tested against the first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.engine import Engine
from dsmopt.model.config import Config
from dsmopt.scoring.known import counted, of_items
from dsmopt.scoring.scale import Scale
from dsmopt.scoring.score_row import ScoreRow
from dsmopt.scoring.signature import signature
from dsmopt.scoring.significance import holm
from dsmopt.scoring.tasks import task_of


class Contender(NamedTuple):
    """A named configuration on a source, perhaps with its similarities put on the ratings' scale."""

    name: str
    engine: Engine
    config: Config
    scale: Scale | None = None


class SideBySide:
    """Some models' similarities on some benchmarks. One pass serves all, so that each SVD is computed once."""

    def __init__(self, contenders: Sequence[Contender], benchmarks: Sequence[Benchmark]) -> None:
        self.contenders = contenders
        items = [item for benchmark in benchmarks for item in benchmark.items]
        found = np.zeros((len(contenders), sum(len(item) - 1 for item in items)))
        for engine in dict.fromkeys(each.engine for each in contenders):
            rows = [row for row, each in enumerate(contenders) if each.engine is engine]
            found[rows] = engine.similarities(Comparisons.of(items), [contenders[row].config for row in rows])
        for row, each in enumerate(contenders):
            if each.scale:
                found[row] = each.scale(found[row])
        ends = np.cumsum([task_of(benchmark).comparisons for benchmark in benchmarks], dtype=int)
        self._similarities = dict(zip(benchmarks, np.split(found, ends, axis=1), strict=False))

    def rows(self, benchmark: Benchmark, unknown: str = "drop", peers: Sequence[Engine] = ()) -> list[ScoreRow]:
        """A row for each metric and model; none if no item counts. Holm's correction is within a metric.

        `peers` are the engines of other models that these rows will stand beside.
        """
        engines = {*peers, *(each.engine for each in self.contenders)}
        fair = counted(benchmark, engines, "zero")
        everything = of_items(self._similarities[benchmark], benchmark, fair)
        benchmark = benchmark.subset(np.flatnonzero(fair))
        kept = counted(benchmark, engines, unknown)
        if not kept.any():
            return []
        common = benchmark.subset(np.flatnonzero(kept))
        scores = task_of(common).scores(of_items(everything, benchmark, kept))
        whole_scores = task_of(benchmark).values(everything)
        facts = [_facts(each, benchmark, common, unknown) for each in self.contenders]
        rows = []
        for column, metric in enumerate(scores.metrics):
            differences = [scores.difference(0, other, metric) for other in range(1, len(self.contenders))]
            adjusted = holm([difference.p for difference in differences])
            for at, own in enumerate(facts):
                score, low, high = scores.interval(at, metric)
                values = {"score": score, "low": low, "high": high, "whole_score": whole_scores[at, column]}
                row = ScoreRow.model_validate({"metric": metric, **values, **own})
                if at:
                    row.difference, row.difference_low, row.difference_high, row.p = differences[at - 1]
                    row.p_holm, row.p_williams = adjusted[at - 1], scores.williams_p(0, at, metric)
                rows.append(row)
        return rows


def _facts(contender: Contender, benchmark: Benchmark, common: Benchmark, unknown: str) -> dict[str, str | int]:
    covered = int(contender.engine.covered(benchmark).sum())
    # Where other sources have narrowed the items, the score is not the one that this source would have alone.
    signed = common if len(common) < covered else benchmark
    return {
        "benchmark": benchmark.name,
        "model": contender.name,
        "items": len(benchmark),
        "covered": covered,
        "scored": len(common),
        "signature": signature(contender.engine, signed, contender.config, unknown, contender.scale),
    }
