"""The commands that use a winner, and those that repeat or continue its search."""

import shlex

from dsmopt.engine.configs import config_text
from dsmopt.model.config import why_not_dense
from dsmopt.search.searches import SAMPLERS, SEARCHES
from dsmopt.store.runs import Run, stored_runs
from dsmopt.study.identity import SOURCES
from dsmopt.study.study import DEMO, Study


def _line(command: str, study: Study, *arguments: str, **options: object) -> str:
    label = f"./{study.label}" if study.label.startswith("-") else study.label
    given = [part for name, value in options.items() if value is not None for part in (f"--{name}", str(value))]
    return shlex.join(["dsmopt", command, label, *arguments, *given])


def _has_file(study: Study) -> bool:
    return study.path is not None or study.label == DEMO


def using(study: Study, run: Run) -> list[str]:
    """Return the commands that query and export this run's winner."""
    if not (_has_file(study) and run.concluded and run.winner):
        return []
    is_alone = len({each.search_label for each in stored_runs(run.store, run.name)}) == 1
    options = {"search": None if is_alone else run.search_label, "storage": run.storage}
    words = _sample_words(run)
    queries = [("neighbours", words[0]), ("similarity", *words)] if len(words) == 2 else []
    file = "winner.npz" if why_not_dense(run.winner, run.kind) else "winner.vec"
    return [_line(name, study, *rest, **options) for name, *rest in [*queries, ("export", "--output", file)]]


def _sample_words(run: Run) -> list[str]:
    return []


def repeating(study: Study, run: Run) -> dict[str, str]:
    """Return, by what they do, the commands that lead to this result again or take it further.

    Where a search was cut short, no command stops at the same trials. None can name a sampler that was an object.
    """
    lines = {}
    if _has_file(study) and (run.search in SEARCHES or run.search in SAMPLERS):
        is_over = run.concluded and not run.joint.cut_short
        lines["Repeat the search" if is_over else "Continue the search"] = _line(
            "run",
            study,
            search=None if run.search == study.file.search else run.search,
            trials=_budget(run),
            seed=run.seed,
            storage=run.storage,
        )
    if _has_file(study) and run.concluded and run.winner and study.file.benchmarks:
        lines["Score the winner without a search"] = _line("compare", study, config=config_text(run.winner, run.kind))
    return lines


def _budget(run: Run) -> int | None:
    """Return the budget of all sources together. One that the search has not reached gets as much as the last."""
    if not run.budget:
        return None
    budgets = [each.budget or 0 for each in run.joint.runs]
    unreached = len(run.record.identity.get(SOURCES, budgets)) - len(budgets)
    return sum(budgets) + unreached * min(budgets)
