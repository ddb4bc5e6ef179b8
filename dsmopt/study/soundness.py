"""Refusing, before any search, the sets on which a winner would mean nothing."""

from collections.abc import Mapping, Sequence

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config, baseline_name
from dsmopt.scoring.known import are_enough, counted, counted_items
from dsmopt.scoring.names import TITLES
from dsmopt.scoring.tasks import task_of

_ENOUGH_SHARED = 100  # items, or else half of those that the best source knows


def check_searchable(engines: Sequence[Engine], whole: Benchmark, unknown: str, label: str) -> None:
    """Raise unless the known items of a development set can tell models apart."""
    if reason := task_of(whole).why_useless():
        raise DsmoptError(f"All models would score alike on {whole.name}, as {reason}.")
    known, advice = counted_items(whole, engines), f"`dsmopt check {label}` shows the missing words."
    knowing = "The source knows" if len(engines) == 1 else "The sources have in common"
    if not len(known):
        raise DsmoptError(f"{knowing} no item of {whole.name}, so all models would score alike. {advice}")
    if unknown == "drop" and (not are_enough(len(known), whole) or task_of(known).why_useless()):
        raise DsmoptError(
            f"{knowing} {len(known):,} of the {len(whole):,} {whole.unit} of {whole.name}, "
            f"which are too few to search on. {advice}"
        )


def check_shared(engines: Mapping[str | None, Engine], whole: Benchmark) -> None:
    """Raise if some source knows so little of a set that the others would be compared on a remnant of it."""
    known = {name: int(counted(whole, [engine]).sum()) for name, engine in engines.items()}
    shared, most = int(counted(whole, engines.values()).sum()), max(known.values())
    if shared < min(_ENOUGH_SHARED, most / 2):
        few = [name for name in known if known[name] < most / 2] or [min(known, key=known.__getitem__)]
        raise DsmoptError(
            f"Sources are compared on the items that all know, which leaves {shared:,} of the {len(whole):,} "
            f"{whole.unit} of {whole.name}: {', '.join(f'{name} knows only {known[name]:,}' for name in few)}, "
            f"where {max(known, key=known.__getitem__)} knows {most:,}. Leave {' and '.join(map(str, few))} out of "
            'the study, use sets that all sources know, or set unknown = "zero".'
        )


def check_direction(engine: Engine, conventional: Config, whole: Benchmark) -> None:
    """Raise if the conventional model clearly runs against the ratings: a search would reward doing the opposite."""
    task = task_of(counted_items(whole, [engine]))
    if task.order_metric is None:
        return
    similarities = task.answers(engine, [conventional])
    if task.runs_backwards(similarities[0]):
        score = task.values(similarities)[0, task.metrics.index(task.order_metric)]
        remedy = (
            "Remove lower_is_similar from this set."
            if whole.lower_is_similar
            else "If they are distances or reaction times, name the set as "
            '{ file = "FILE", lower_is_similar = true }. If not, check that the right column was read.'
        )
        raise DsmoptError(
            f"The ratings of {whole.name} run against the conventional model {baseline_name(engine.source.kind)} "
            f"({TITLES[task.order_metric]} {score:.2f}), so a search would pick a model that runs backwards. {remedy}"
        )
