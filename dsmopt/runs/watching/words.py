"""What the dashboard says about a run, in a study's attributes and its note."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
from pydantic import ValidationError

from dsmopt.errors import DsmoptError
from dsmopt.model.words.description import describe
from dsmopt.runs.progress import PHASE_TITLES
from dsmopt.runs.result import Result
from dsmopt.scoring.names import TITLES
from dsmopt.search.searches import stored_search
from dsmopt.store.ranking import metrics_of
from dsmopt.store.runs import Run
from dsmopt.study.study import Phase

_READING_THE_CHARTS = (
    "Trials have their true numbers and times. These are each trial that raised the best score, and a uniform sample "
    "of the others. `dsmopt results` gives all. Optuna's timeline cannot show a sample."
)
_PHASE_ONE = "Phase one tries settings on a set of its own. Its trials give way here once phase two has begun."
_IMPORTANCE = {
    True: "*What matters in phase two* is exact, over the full grid. Optuna's own importance is an estimate.",
    False: "This search has no full grid, so Optuna's importance and slices show where it looked, not what matters.",
}


def objective_title(run: Run, phase: Phase, trials: pd.DataFrame) -> str:
    """Such as "H on men-dev2"."""
    metrics = [metric for metric in metrics_of(trials) if np.allclose(trials[metric], trials["score"], equal_nan=True)]
    metric = run.objective if run.objective in metrics else next(iter(metrics), None)
    name = "Score" if metric is None else TITLES[metric][0].upper() + TITLES[metric][1:]
    return f"{name} on {' and '.join(run.record.sets[phase])}"


def about_run(run: Run, phase: Phase, count: int) -> tuple[dict[str, str], str]:
    """The attributes of the overview, and its note."""
    search, planned = stored_search(run.search), sum(run.record.planned.values())
    progress = f"{PHASE_TITLES[phase]}, at {count:,} of about {max(planned, count):,} trials in all"
    attributes = {"Progress": f"Finished after {count:,} trials" if run.finished else progress}
    if run.finished and run.record.outcome and run.winner:  # the dashboard shows five attributes at a time
        with suppress(DsmoptError):  # a user's own setting, which this process has not registered
            attributes["Winner in words"] = " ".join(describe(run.winner.effective().settings(run.kind), run.kind))
        attributes |= dict(_test_scores(run))
        attributes["Winner"] = ", ".join(f"{name}={setting}" for name, setting in run.winner.settings(run.kind).items())
        if run.record.outcome.cut_short:
            attributes["Progress"] = f"Stopped after {count:,} trials"
        if run.record.outcome.verdict:
            attributes["Why this winner"] = run.record.outcome.verdict
    attributes["Search"] = f"{run.label}: {search.method}"
    paragraphs = [f"**{markdown_text(key)}.** {markdown_text(text)}" for key, text in attributes.items()]
    reading = _PHASE_ONE if phase == "phase1" else _IMPORTANCE[search.balanced]
    return attributes, "\n\n".join([*paragraphs, "### Reading the charts", _READING_THE_CHARTS, reading])


def _test_scores(run: Run) -> Iterator[tuple[str, str]]:
    try:
        result = Result.model_validate(run.notes["result"]["value"])
    except (KeyError, ValidationError):
        yield "Test", "`dsmopt run` tests the winner, and adds its scores here."
        return
    for test in result.tests:
        if rows := test.rows(test.metric, known=bool(test.known)):
            winner, rival, *_ = rows
            score = f"{TITLES[winner.metric]} {winner.score:.3f} (95% interval {winner.low:.3f} to {winner.high:.3f})"
            chance = (
                "" if rival.p_holm is None else ", p < 0.001" if rival.p_holm < 0.001 else f", p = {rival.p_holm:.3f}"
            )
            known = f"On the {winner.covered:,} known {test.unit} of {test.items:,}"
            yield (
                f"Test on {test.name}",
                f"{known}: {score}, against {rival.score:.3f} for the conventional model{chance}.",
            )
    if not result.tests:
        yield "Test", "The study has no test set. The best of many scores flatters the winner."


def markdown_text(text: str) -> str:
    """Text that stays text in a note, which the dashboard reads as Markdown with mathematics."""
    return re.sub(r"[\\`*_\[\]<>$&|~#:@]", r"\\\g<0>", " ".join(text.split()))
