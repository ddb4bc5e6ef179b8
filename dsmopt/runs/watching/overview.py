"""One study that is small enough for the dashboard, and stands for a whole run from its first batch on.

Its trials keep their numbers and times. They are each trial that raised the best score, and a uniform sample, so that
Optuna's charts of it are those of the whole. The two phases score on different sets, so phase one is shown only until
phase two has a trial.
"""

import time
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dsmopt.model.config import Config
from dsmopt.model.parameters import PARAMETERS
from dsmopt.runs.account import influence
from dsmopt.runs.account.account import Account
from dsmopt.runs.importance import phase_two_grid, variance_shares
from dsmopt.runs.watching import charts
from dsmopt.runs.watching.notes import about_run, answer_lines, answer_of, note_of, objective_title
from dsmopt.scoring.names import LETTERS, TIE_DIGITS
from dsmopt.search.searches import stored_search
from dsmopt.store.runs import Run, best_run
from dsmopt.store.views import Description, write_view
from dsmopt.study.study import Phase

FORMAT = 2  # of the facts; an overview of another is written again
SAMPLE = 600
_SAMPLE_WHILE_RUNNING = {"phase1": 100, "phase2": 300}
_SHARE_OF_TIME = 0.01  # that rewriting it may take
_JOINT_NOTE = (
    "The sources are searched one after another, on the items that all know. These are a sample of each one's trials "
    "in phase two; `-` marks a parameter that does not apply. Each source has an overview of its own, which is live."
)
_NO_GRID = (
    "There is no chart of importance, as this search has no full grid, and an estimate would only show where it "
    "looked. The report gives the effect of single changes."
)
_TIE = 10.0**-TIE_DIGITS


class LiveOverview:
    """The overview while a launch adds trials. It keeps only those that it shows."""

    def __init__(self, run: Run) -> None:
        self._run, self._random, self._due = run, np.random.default_rng(0), 0.0
        self._phase, trials = _latest_phase(run)
        self._count, self._answer = run.evaluations, answer_of(run, itself=False)
        self._shown = trials[self._chosen(trials["score"], best=-np.inf)]

    def add(self, phase: Phase, configs: Sequence[Config], rows: pd.DataFrame) -> None:
        """Take in trials that were just recorded, and show them if that is due."""
        first, self._count = self._count, self._count + len(rows)
        if (phase, self._phase) == ("phase2", "phase1"):
            self._phase, self._shown, self._due = phase, self._shown.head(0), 0.0
        if phase == self._phase:
            chosen = np.flatnonzero(self._chosen(rows["score"], max(self._shown["score"], default=-np.inf)))
            settings = {name: [getattr(configs[at], name) for at in chosen.tolist()] for name in self._run.parameters}
            new = _shown_columns(rows.iloc[chosen].set_axis(first + chosen).assign(**settings), self._run)
            self._shown = pd.concat([self._shown, new]) if len(self._shown) else new
        if time.monotonic() >= self._due:
            self.write()

    def write(self) -> None:
        start = time.monotonic()
        _write(self._run, self._phase, self._shown, self._answer, running=True)
        self._due = start + (time.monotonic() - start) / _SHARE_OF_TIME

    def _chosen(self, scores: pd.Series, best: float) -> np.ndarray:
        rate = _SAMPLE_WHILE_RUNNING[self._phase] / max(self._run.record.planned.get(self._phase, 0), len(scores), 1)
        is_drawn = self._random.random(len(scores)) < rate
        return _raises_the_best(scores, best) | (is_drawn & scores.notna().to_numpy())


def write_overview(run: Run) -> None:
    """The overview of a run as it is stored."""
    phase, trials = _latest_phase(run)
    trials = trials.dropna(subset="score")
    chosen = _sampled(trials, SAMPLE)
    if run.finished and run.winner:
        is_winner = (trials[run.parameters] == [getattr(run.winner, name) for name in run.parameters]).all(axis=1)
        if is_winner.any():
            trials = _with_winner(trials, is_winner.idxmax())
            chosen |= trials["winner"].notna().to_numpy()
    _write(run, phase, trials[chosen], answer_of(run), running=False)


def write_joint_overview(runs: Sequence[Run]) -> None:
    """One search of several sources: a sample of each one's phase two, with Source among the dimensions."""
    parts, count = [], 0
    for run in runs:
        phase, trials = _latest_phase(run)
        if phase == "phase2" and len(trials := trials.dropna(subset="score")):
            shown = trials[_sampled(trials, SAMPLE // len(runs))]
            parts.append(shown.astype(dict.fromkeys(run.parameters, str)).set_axis(shown.index + count))
        count += run.evaluations
    if parts:
        lead, shown = best_run(runs), pd.concat(parts)
        parameters = [name for name in PARAMETERS if name in shown]
        objective = objective_title(lead, "phase2", shown)
        figures = {"progress": charts.progress(shown["score"], count, objective)}
        facts = {"format": FORMAT, "trials": count, "finished": lead.concluded}
        description = Description(objective, *about_sources(runs, answer_of(lead)), figures, facts)
        shown = shown.fillna(dict.fromkeys(parameters, "-"))
        write_view(lead.store, lead.joint_overview_name, shown, parameters, description)


def about_sources(runs: Sequence[Run], answer: Account | None) -> tuple[dict[str, str], str]:
    """Return the attributes of a joint overview, and its note."""
    attributes = answer_lines(answer, is_best_trial=None)
    attributes["Trials"] = ", ".join(f"{run.evaluations:,} on {run.source}" for run in runs)
    attributes["What matters"] = "Each source's own overview tells."
    return attributes, "\n\n".join([*(note_of(answer) if answer else []), _JOINT_NOTE])


def _latest_phase(run: Run) -> tuple[Phase, pd.DataFrame]:
    """The phase to show, and its trials under their numbers in the whole run."""
    phase: Phase = "phase2" if run.done("phase2") else "phase1"
    trials = run.trials(with_times=True)
    return phase, _shown_columns(trials[trials["phase"] == phase], run)


def _shown_columns(trials: pd.DataFrame, run: Run) -> pd.DataFrame:
    return trials.filter([*run.parameters, "score", "started", "finished", *LETTERS])


def _sampled(trials: pd.DataFrame, size: int) -> np.ndarray:
    """Mark so many trials at random, and each that raised the best score."""
    chosen = _raises_the_best(trials["score"], -np.inf)
    chosen[np.random.default_rng(0).permutation(len(trials))[:size]] = True
    return chosen


def _raises_the_best(scores: pd.Series, best: float) -> np.ndarray:
    best_before = np.fmax.accumulate([best, *scores])[:-1]
    return scores.to_numpy() > best_before + _TIE


def _with_winner(trials: pd.DataFrame, winner: int) -> pd.DataFrame:
    """Optuna calls any of the highest trials the best, so those that tie with the winner lose their last bit."""
    score = trials.loc[winner, "score"]
    is_winner = trials.index == winner
    ties = ((trials["score"] - score).abs() <= _TIE) & ~is_winner
    return trials.assign(score=trials["score"].mask(ties, np.nextafter(score, -1)), winner=pd.Series({winner: "yes"}))


def _write(run: Run, phase: Phase, shown: pd.DataFrame, answer: Account | None, *, running: bool) -> None:
    objective = objective_title(run, phase, shown)
    figures = {"progress": charts.progress(shown["score"], run.evaluations, objective)}
    is_over, shares = run.finished and not running, {}
    if not stored_search(run.search).balanced:
        what_matters = _NO_GRID
    elif not is_over:
        what_matters = "That is told once the grid of phase two is full."
    else:
        shares = variance_shares(phase_two_grid(run), run.parameters, "score")
        what_matters = influence.of_a_grid(shares)
    terms = {" × ".join(names): share for names, share in sorted(shares.items(), key=lambda term: -term[1])}
    if terms:
        figures["importance"] = charts.importance(terms)
    facts = {
        "format": FORMAT,
        "trials": run.evaluations,
        "finished": is_over,
        "running": run.lock_key if running else None,
        "best_is_winner": "winner" in shown and bool(shown["winner"].first_valid_index() == shown["score"].idxmax()),
        "shares": terms,
        "what_matters": what_matters,
    }
    description = Description(objective, *about_run(run, answer, facts), figures, facts)
    write_view(run.store, run.overview_name, shown, run.parameters, description)
