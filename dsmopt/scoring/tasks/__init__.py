"""One task for each kind of benchmark."""

from collections.abc import Iterable, Sequence

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.errors import DsmoptError, warn
from dsmopt.model.config import Config
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import OFF, PARAMETERS
from dsmopt.scoring.tasks.analogies import Analogies
from dsmopt.scoring.tasks.labelled import LabelledTexts
from dsmopt.scoring.tasks.questions import Questions
from dsmopt.scoring.tasks.rated import RatedPairs, RatedTexts
from dsmopt.scoring.tasks.related import Categories, YesOrNoPairs
from dsmopt.scoring.tasks.task import Task

TASKS: dict[str, type[Task]] = {  # by the kind of benchmark
    task.kind: task for task in (RatedPairs, Questions, YesOrNoPairs, Categories, LabelledTexts, RatedTexts, Analogies)
}


def task_of(benchmark: Benchmark, sample: Sequence[str] = ()) -> Task:
    if benchmark.kind not in TASKS:
        raise DsmoptError(f"{benchmark.name} is of the kind {benchmark.kind!r}. The kinds are {', '.join(TASKS)}.")
    return TASKS[benchmark.kind](benchmark, sample)


def warn_of_idle_settings(configs: Iterable[Config], benchmarks: Sequence[Benchmark]) -> None:
    """Warn of the settings that act on none of these sets."""
    configs, idle = list(configs), list[Stage]()
    if not any(task_of(benchmark).uses_measure for benchmark in benchmarks):
        idle += [Stage.COMPARISON, Stage.RESCALING]
    if not any(benchmark.holds_texts for benchmark in benchmarks):
        idle += [Stage.TEXT]
    parameters = [each for each in PARAMETERS.values() if each.stage in idle]
    names = {each.name for config in configs for each in parameters if getattr(config, each.name) != each.off}
    if any(config.Numbers != OFF["Numbers"] and config.Identity == OFF["Identity"] for config in configs):
        warn("Numbers has no effect while Identity is 0.")
    if names:
        warn(
            f"{', '.join(sorted(names))}: no effect on {', '.join(each.name for each in benchmarks)}. Texts and "
            "analogies are compared by the cosine, and the settings of texts leave words alone."
        )
