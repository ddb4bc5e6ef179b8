"""What the dashboard says about a run: the study's account, as attributes and as a note."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dsmopt.runs.account.account import Account
from dsmopt.runs.account.wording import search_title
from dsmopt.runs.final import kept_result
from dsmopt.scoring.names import TITLES
from dsmopt.store.ranking import metrics_of
from dsmopt.store.runs import Run, best_run, stored_runs
from dsmopt.study.study import Phase

RUNNING, STOPPED = "Running: ", "Stopped: "
_READING_THE_CHARTS = (
    "Trials have their true numbers and times. These are each trial that raised the best score, and a uniform sample "
    "of the others. `dsmopt results` gives all. The two phases score on different sets, so phase one is shown only "
    "until phase two begins. Charts group long lists of settings by family, and leave out what did not vary."
)


def objective_title(run: Run, phase: Phase, trials: pd.DataFrame) -> str:
    """Return a title such as "H on men-dev2"."""
    metrics = [metric for metric in metrics_of(trials) if np.allclose(trials[metric], trials["score"], equal_nan=True)]
    metric = run.objective if run.objective in metrics else next(iter(metrics), None)
    name = "Score" if metric is None else TITLES[metric][0].upper() + TITLES[metric][1:]
    return " on ".join(filter(None, [name, " and ".join(run.record.sets[phase])]))


def answer_of(run: Run, *, itself: bool = True) -> Account | None:
    """Return the account of the search that answers this run's study, if one has come to an end."""
    runs = [each for each in stored_runs(run.store, run.name) if itself or each.search_label != run.search_label]
    ended = [each for each in runs if each.concluded]
    return Account(lead := best_run(ended), kept_result(lead)) if ended else None


def answer_lines(answer: Account | None, *, is_best_trial: bool | None = False) -> dict[str, str]:
    """Return the attributes that stand beside the card Best Trial, which often shows another model."""
    if answer is None:
        return {"Answer": "None yet. Best Trial is only the highest score on this page."}
    card = {
        True: "Best Trial on this page",
        False: "Not Best Trial, which is only the highest score on this page",
        None: "Best Trial is only the highest score on this page",
    }[is_best_trial]
    settings = ", ".join(f"{name}={setting}" for name, setting in answer.settings.items())
    model = f"{card}. The {search_title(answer.run.search)} chose {settings}."
    return {"Answer": _plain(answer.headline), "Answer's model": model}


def about_run(run: Run, answer: Account | None, facts: Mapping[str, Any]) -> tuple[dict[str, str], str]:
    """Return the attributes of a run's overview, and its note. `facts` are the overview's."""
    gives_the_answer = answer is not None and answer.run.label == run.label
    if run.finished and not facts["running"]:
        progress = f"{'Cut short' if run.cut_short else 'Finished'} after {run.evaluations:,} trials."
    else:
        progress = f"{RUNNING if facts['running'] else STOPPED}{Account(run, None).progress}."
    attributes = answer_lines(answer, is_best_trial=gives_the_answer and facts["best_is_winner"])
    attributes["Progress"] = progress
    paragraphs = [progress]
    if answer:
        heading = f"### The study's answer, from the {markdown_text(search_title(answer.run.search))}"
        paragraphs += [heading, *note_of(answer)]
        if answer.verdict and gives_the_answer:
            attributes["Test"] = " ".join(answer.verdict.scores)
    attributes["What matters"] = facts["what_matters"]
    return attributes, "\n\n".join([*paragraphs, "### Reading the charts", _READING_THE_CHARTS])


def _plain(text: str) -> str:
    return text.replace("`", "")


def note_of(account: Account) -> list[str]:
    """Return the account's paragraphs in Markdown."""
    return [markdown_text(_plain(part.titled)) for part in account.parts]


def markdown_text(text: str) -> str:
    """Return text that stays text in a note, which the dashboard reads as Markdown with mathematics."""
    return re.sub(r"[\\`*_\[\]<>$&|~#:@]", r"\\\g<0>", " ".join(text.split()))
