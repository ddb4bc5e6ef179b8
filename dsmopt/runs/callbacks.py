"""Optuna's callbacks, on trials that are scored in batches."""

from collections.abc import Callable, Sequence

import optuna
import pandas as pd
from optuna.trial import FrozenTrial

from dsmopt.model.config import Config
from dsmopt.scoring.names import LETTERS
from dsmopt.search.dimensions import finished_trial
from dsmopt.search.in_memory import StudyInMemory
from dsmopt.store.runs import Run
from dsmopt.study.study import PHASES, Phase

Callback = Callable[[optuna.Study, FrozenTrial], None]


class Callbacks:
    """Each phase has a study in memory, since the two score on different sets. Earlier launches' trials are in it."""

    def __init__(self, run: Run, callbacks: Sequence[Callback]) -> None:
        self._run, self._callbacks = run, callbacks
        self._studies = {phase: StudyInMemory(f"{run.prefix}{phase}") for phase in PHASES}
        for phase in PHASES:
            trials = run.trials(phase)
            self._add(phase, run.configs(trials), trials, [])

    @property
    def stopped(self) -> bool:
        return any(study.stopped for study in self._studies.values())

    def call(self, phase: Phase, configs: Sequence[Config], rows: pd.DataFrame) -> None:
        self._add(phase, configs, rows, self._callbacks)

    def _add(self, phase: Phase, configs: Sequence[Config], rows: pd.DataFrame, callbacks: Sequence[Callback]) -> None:
        study = self._studies[phase]
        for config, row in zip(configs, rows.to_dict("records"), strict=True):
            # Optuna would copy a list of thousands of settings for each trial, so each has only its own.
            choices = {name: (getattr(config, name), [getattr(config, name)]) for name in self._run.parameters}
            attributes = {key: row[key] for key in (["reason"] if row["reason"] else LETTERS) if key in row}
            trial = finished_trial(choices, row["score"], phase=phase, **attributes)
            trial.number = study.add_numbered(trial)
            for callback in callbacks:
                callback(study, trial)
