"""One task for each kind of benchmark."""

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.errors import DsmoptError
from dsmopt.scoring.tasks.questions import Questions
from dsmopt.scoring.tasks.rated import RatedPairs
from dsmopt.scoring.tasks.related import Categories, YesOrNoPairs
from dsmopt.scoring.tasks.task import TASKS, Task

__all__ = ["Categories", "Questions", "RatedPairs", "Task", "YesOrNoPairs", "task_of"]


def task_of(benchmark: Benchmark) -> Task:
    if benchmark.kind not in TASKS:
        raise DsmoptError(f"{benchmark.name} is of the kind {benchmark.kind!r}. The kinds are {', '.join(TASKS)}.")
    return TASKS[benchmark.kind](benchmark)
