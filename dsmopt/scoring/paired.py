"""Models side by side on benchmarks, each tested against the first."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.model.config import Config
from dsmopt.scoring.known import counted
from dsmopt.scoring.phrases import fill_in_phrases
from dsmopt.scoring.scale import Scale
from dsmopt.scoring.score_row import ScoreRow
from dsmopt.scoring.signature import signature
from dsmopt.scoring.significance import holm
from dsmopt.scoring.tasks import task_of
from dsmopt.scoring.tasks.task import Task, TextTask


class Contender(NamedTuple):
    """A named configuration on a source, perhaps with its similarities put on the ratings' scale."""

    name: str
    engine: Engine
    config: Config | None  # None for TF-IDF, which takes only the source's language, and competes only on texts
    scale: Scale | None = None
    sample: Sequence[str] = ()  # the texts that it was fitted on; by default those that it is scored on

    @classmethod
    def of(cls, model: Model, name: str = "") -> "Contender":
        return cls(name or model.name, model.engine, model.config, sample=getattr(model.rows, "sample", ()))

    def answers(self, benchmark: Benchmark) -> np.ndarray:
        """Return its answers to a task that does not use the measure."""
        task = task_of(benchmark, self.sample)
        if self.config is None:
            return cast(TextTask, task).tf_idf_answers(self.engine.source.language)
        return task.answers(self.engine, [self.config])[0]


class SideBySide:
    """Some models' answers on some benchmarks."""

    def __init__(self, contenders: Sequence[Contender], benchmarks: Sequence[Benchmark]) -> None:
        self.contenders, benchmarks = contenders, list(dict.fromkeys(benchmarks))
        self.answers: dict[tuple[int, Benchmark], np.ndarray] = {}
        of_words = [benchmark for benchmark in benchmarks if task_of(benchmark).uses_measure]
        for engine in dict.fromkeys(each.engine for each in contenders if of_words):
            self._compare_words(engine, of_words)
        for at, each in enumerate(contenders):  # a model at a time, while its vectors are at hand
            for benchmark in benchmarks:
                if benchmark not in of_words and at in self._competing(benchmark):
                    self.answers[at, benchmark] = each.answers(benchmark)

    def _compare_words(self, engine: Engine, benchmarks: Sequence[Benchmark]) -> None:
        """One pass serves all of a source's models and all the sets, so that each SVD is computed once."""
        configs = {at: each.config for at, each in enumerate(self.contenders) if each.engine is engine and each.config}
        items = Comparisons.of([item for benchmark in benchmarks for item in benchmark.items])
        ends = np.cumsum([task_of(benchmark).comparisons for benchmark in benchmarks], dtype=int)
        found = engine.similarities(items, list(configs.values()))
        for benchmark, similarities in zip(benchmarks, np.split(found, ends, axis=1), strict=False):
            fill_in_phrases(engine, benchmark, list(configs.values()), similarities)
            for at, own in zip(configs, similarities, strict=True):
                scale = self.contenders[at].scale
                self.answers[at, benchmark] = scale(own) if scale else own

    def rows(self, benchmark: Benchmark, unknown: str = "drop", peers: Sequence[Engine] = ()) -> list[ScoreRow]:
        """Return a row for each metric and model; none if no item counts. Holm's correction is within a metric.

        `peers` are the engines of other models that these rows will stand beside.
        """
        engines = {*peers, *(each.engine for each in self.contenders)}
        whole, whole_answers = self._narrowed(benchmark, counted(benchmark, engines, "zero"))
        common, answers = self._narrowed(benchmark, counted(benchmark, engines, unknown))
        if not len(common.benchmark):
            return []
        scores, whole_scores = common.scores(answers), whole.values(whole_answers)
        facts = [_facts(self.contenders[at], whole, common.benchmark, unknown) for at in self._competing(benchmark)]
        rows = []
        for column, metric in enumerate(scores.metrics):
            differences = [scores.difference(0, other, metric) for other in range(1, len(facts))]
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

    def _competing(self, benchmark: Benchmark) -> list[int]:
        return [at for at, each in enumerate(self.contenders) if each.config or benchmark.holds_texts]

    def _narrowed(self, benchmark: Benchmark, kept: np.ndarray) -> tuple[Task, np.ndarray]:
        """Return the task of the kept items, and the competing models' answers to it."""
        task, competing = task_of(benchmark.subset(np.flatnonzero(kept))), self._competing(benchmark)
        if not (kept.all() or task.items_stand_alone):
            return task, np.array([self.contenders[at].answers(task.benchmark) for at in competing])
        answers = np.array([self.answers[at, benchmark] for at in competing])
        return task, answers if kept.all() else task_of(benchmark).of_items(answers, kept)


def _facts(contender: Contender, whole: Task, common: Benchmark, unknown: str) -> dict[str, str | int]:
    benchmark, covered = whole.benchmark, int(whole.covered(contender.engine).sum())
    # Where other sources have narrowed the items, the score is not the one that this source would have alone.
    signed = common if len(common) < covered else benchmark
    return {
        "benchmark": benchmark.name,
        "model": contender.name,
        "items": len(benchmark),
        "covered": covered,
        "scored": len(common),
        "signature": signature(contender.engine, signed, contender.config, unknown, contender.scale, contender.sample),
    }
