"""What a search maximises: the mean over some sets of each one's own metric."""

from collections.abc import Sequence

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.model.config import Config
from dsmopt.scoring.names import name_of_mean
from dsmopt.scoring.tasks import task_of


class Objective:
    """`sets` hold only the items that count. `preferred` is the metric of those whose task has it."""

    def __init__(self, sets: Sequence[Benchmark], preferred: str, sample: Sequence[str] = ()) -> None:
        self.sets, self.tasks = list(sets), [task_of(part, sample) for part in sets]
        self.metrics = [task.metric(preferred) for task in self.tasks]  # one for each set
        self.metric = name_of_mean(self.metrics)
        self.columns = ("score", *dict.fromkeys(metric for task in self.tasks for metric in task.metrics))
        self.is_coarse = any(task.is_coarse for task in self.tasks)

    def why_not(self, engine: Engine, config: Config) -> str | None:
        """Return why a configuration has no score, if it has none."""
        return engine.why_not(config)

    def scores(self, engine: Engine, configs: Sequence[Config]) -> np.ndarray:
        """An array [configuration, column]: the objective, then each metric's mean over the sets that have it."""
        found: dict[str, list[np.ndarray]] = {column: [] for column in self.columns}
        for task, own in zip(self.tasks, self.metrics, strict=True):
            values = dict(zip(task.metrics, task.batch_values(engine, configs).T, strict=True))
            for column, scores in {"score": values[own], **values}.items():
                found[column].append(scores)
        return np.column_stack([np.mean(by_set, axis=0) for by_set in found.values()])
