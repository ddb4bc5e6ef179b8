"""The commands that use a winner, and those that repeat or continue its search."""

import shlex
from pathlib import Path

from dsmopt.engine.configs import config_text
from dsmopt.engine.saved import open_model
from dsmopt.model.config import why_not_dense
from dsmopt.model.parameter import Stage
from dsmopt.runs.result import Result
from dsmopt.search.searches import SAMPLERS, SEARCHES
from dsmopt.store.runs import Run, stored_runs
from dsmopt.study.identity import SOURCES
from dsmopt.study.study import DEMO, Study

_COMMON_WORDS = 200


def _line(command: str, target: object, *arguments: str, **options: object) -> str:
    path = f"./{target}" if str(target).startswith("-") else str(target)
    given = [part for name, value in options.items() if value is not None for part in (f"--{name}", str(value))]
    return shlex.join(["dsmopt", command, path, *arguments, *given])


def _has_file(study: Study) -> bool:
    return study.path is not None or study.label == DEMO


def using(study: Study, run: Run, result: Result | None) -> list[str]:
    """Return the commands that query and export this run's winner. A study made in Python is named by its winner."""
    saved, options = run.winner_file, {}
    is_encoder = run.winner and " layer " in run.winner.Source  # a transformer, which no saved model can hold
    if not (result and run.winner and (saved or (is_encoder and _has_file(study)))):
        return []
    if _has_file(study):
        is_alone = len({each.search_label for each in stored_runs(run.store, run.name)}) == 1
        options = {"search": None if is_alone else run.search_label, "storage": run.storage}
    words = _sample_words(result, saved)
    commands = [("neighbours", words[0]), ("similarity", *words)] if len(words) == 2 else []
    if saved:
        is_plain = not why_not_dense(run.winner, run.kind) and run.winner.before(Stage.RESCALING) == run.winner
        commands.append(("export", "--output", "winner.vec" if is_plain else "winner.dsmopt"))
    return [_line(name, study.label if _has_file(study) else saved, *rest, **options) for name, *rest in commands]


def _sample_words(result: Result, saved: Path | None) -> list[str]:
    """Return two words that the winner knows: a pair that it finds close, or else two of its commoner words."""
    for columns in (review.columns for review in result.reviews if {"word 2", "similarity"} <= set(review.columns)):
        items = zip(*(columns[name] for name in ("similarity", "known", "word 1", "word 2")), strict=True)
        if pairs := [(value, words) for value, known, *words in items if known and "".join(words).isalpha()]:
            return max(pairs)[1]
    return sorted(filter(str.isalpha, open_model(saved).words(_COMMON_WORDS)), key=len)[-2:] if saved else []


def repeating(study: Study, run: Run) -> dict[str, str]:
    """Return, by what they do, the commands that lead to this result again or take it further.

    Where a search was cut short, no command stops at the same trials. None can name an object of Python.
    """
    if not _has_file(study) or run.record.function:
        return {}
    lines = {}
    if run.search in SEARCHES or run.search in SAMPLERS:
        is_over = run.concluded and not run.joint.cut_short
        lines["Repeat the search" if is_over else "Continue the search"] = _line(
            "run",
            study.label,
            search=None if run.search == study.file.search else run.search,
            trials=_budget(run),
            seed=run.seed,
            storage=run.storage,
        )
    if run.concluded and run.winner:
        lines["Score the winner without a search"] = _line(
            "compare", study.label, config=config_text(run.winner, run.kind)
        )
    return lines


def _budget(run: Run) -> int | None:
    """Return the budget of all sources together. One that the search has not reached gets as much as the last."""
    if not run.budget:
        return None
    budgets = [each.budget or 0 for each in run.joint.runs]
    searched = len(run.record.identity.get(SOURCES, [None])) + bool(run.record.defaults.get("mixture"))
    return sum(budgets) + max(searched - len(budgets), 0) * min(budgets)
