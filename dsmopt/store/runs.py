"""Reading the runs in a store, finished or not. A run is one search of one study."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.config import Config, baseline_name, resolve
from dsmopt.model.parameters import family
from dsmopt.store import grids, ranking
from dsmopt.store.database import Database, Storage
from dsmopt.store.record import HEURISTIC, Record, read_record, run_label
from dsmopt.store.store import Store
from dsmopt.store.trial_frames import trial_frame
from dsmopt.study import identity
from dsmopt.study.study import PHASES, Phase, Study, StudyLike, open_study


class Run:
    """One search's record and trials."""

    def __init__(self, store: Store, record: Record, stored: str | None = None) -> None:
        self.store, self.record, self._stored = store, record, stored
        self.name, self.search, self.seed = record.name, record.search, record.seed
        self.kind, self.objective, self.parameters = record.kind, record.objective, list(record.space)
        self.label = run_label(record.search, record.seed)
        self.prefix = f"{self.name}/" if self.search == HEURISTIC else f"{self.name}/{self.label}/"
        self._trials: dict[Phase | None, pd.DataFrame] = {}

    def __repr__(self) -> str:
        return f"<Run {self.label} of {self.name}>"

    @property
    def budget(self) -> int | None:
        return self.record.budget

    @property
    def storage(self) -> str | None:
        """What to give --storage to find this run, with no password; None for the default store."""
        file = self.store.database.file
        if file and file.is_relative_to(Path.cwd()):
            return None if file == Database().file else f"sqlite:///{file.relative_to(Path.cwd())}"
        return f"sqlite:///{file}" if file else str(self.store)

    @cached_property
    def _counts(self) -> dict[str, int]:
        return self.store.counts(self.prefix + "phase")

    def refresh(self) -> None:
        """Forget what was read, as the store has changed."""
        self._trials.clear()
        self.__dict__.pop("_counts", None)

    def studies(self, phase: Phase | None = None) -> list[str]:
        """The names of the Optuna studies that hold the trials."""
        return [name for name in self._counts if name.startswith(f"{self.prefix}{phase or ''}")]

    def done(self, phase: Phase | None = None) -> int:
        return sum(self._counts[name] for name in self.studies(phase))

    def progress(self) -> dict[Phase, tuple[int, int]]:
        """Trials done and planned in each phase that the search has."""
        planned = self.record.planned
        return {
            phase: (self.done(phase), max(planned[phase], self.done(phase))) for phase in PHASES if phase in planned
        }

    @property
    def evaluations(self) -> int:
        return self.done()

    @property
    def finished(self) -> bool:
        return self.record.outcome is not None and self.record.outcome.evaluations == self.evaluations

    @property
    def running(self) -> bool:
        return self.store.database.is_locked((self.name, self.label))

    @property
    def digest(self) -> str:
        """Changes whenever the trials do."""
        return identity.digest((self.record.identity, self.record.selection, self.record.outcome, self._counts))

    def trials(self, phase: Phase | None = None) -> pd.DataFrame:
        """A row per trial, in order of evaluation. `seconds` is the running time until then, without pauses."""
        if phase not in self._trials:
            if None in self._trials:
                return self._trials[None][self._trials[None]["phase"] == phase].reset_index(drop=True)
            trials = trial_frame(self.store.read(f"{self.prefix}{phase or 'phase'}"), self.prefix, self.record.space)
            if phase == "phase2" and self.done("phase1"):
                trials["seconds"] += self.store.seconds(f"{self.prefix}phase1/")
            self._trials[phase] = trials
        return self._trials[phase]

    def measures(self) -> pd.DataFrame:
        """Phase one's nine measures of each setting, and why it went to the main grid or the SVD grid, if it did."""
        table = ranking.nine_measures(self.trials("phase1"), self.record.space)
        settings = list(zip(table["parameter"], table["setting"], strict=True))
        table.insert(2, "family", [_family(name, setting) for name, setting in settings])
        for column, grid in (("selected", "main"), ("selected_svd", "svd")):
            chosen = (self.record.selection or {}).get(grid, {})
            table[column] = [chosen.get(name, {}).get(setting, "") for name, setting in settings]
        return table

    def ranking(self) -> pd.DataFrame:
        """Phase two's trials that apply, best first."""
        return ranking.best_first(self.trials("phase2"), self.parameters, self.record.phase_one)

    def configs(self, trials: pd.DataFrame) -> list[Config]:
        columns = {name: trials[name].tolist() for name in self.parameters}
        return grids.configs_of(columns, resolve(baseline_name(self.kind), self.kind))

    @property
    def winner(self) -> Config | None:
        """The best of phase two so far."""
        if self.record.outcome and self.finished:
            return Config(**self.record.outcome.best)
        return next(iter(self.configs(self.ranking().head(1))), None)

    @property
    def score(self) -> float | None:
        if self.record.outcome and self.finished:
            return self.record.outcome.score
        return next(iter(self.ranking()["score"].head(1).tolist()), None)

    def changes(self, study: Study) -> list[str]:
        """In what the study's data differs from this run's. Loads the source only if its file was touched."""
        record = self.record
        untouched = record.source_stamp and record.source_stamp == identity.source_stamp(study)
        source = record.identity["the source"] if untouched else None
        new = identity.identity(study, self.kind, [record.space, record.basic], phase_one=True, source=source)
        return identity.changed_data(record.identity, new)

    def verify(self, study: Study) -> None:
        """Raise unless the study's data is still this run's."""
        if changes := self.changes(study):
            raise self.refusal(study, changes)

    def refusal(self, study: Study, changes: Sequence[str], *, phase_two_only: bool = False) -> DsmoptError:
        storage = f" --storage {self.storage}" if self.storage else ""
        delete = f"dsmopt delete {study.label}{' --phase-two' if phase_two_only else ''}{storage}"
        return DsmoptError(
            f"Since the {self.label} run of {self.name!r} began, this has changed: {'; '.join(changes)}. "
            "The old results are kept. To go on, undo the change, give the study a new name, "
            f"or drop {'phase two alone' if phase_two_only else 'them'} with `{delete}`."
        )

    @property
    def notes(self) -> dict[str, Any]:
        return self.record.notes

    def note(self, key: str, value: Any) -> None:
        """Keep a JSON value until the run gains trials. It is not stored if a launch has moved on meanwhile."""
        self.record.notes[key] = value
        self.save(only_if_unchanged=True)

    def save(self, *, only_if_unchanged: bool = False) -> None:
        text = self.record.model_dump_json()
        self.store.save_record(self.name, self.label, text, replacing=self._stored if only_if_unchanged else None)
        self._stored = text


def _family(parameter: str, setting: str) -> str:
    try:
        return family(parameter, setting)
    except DsmoptError:  # a user's own setting, which this process has not registered
        return setting


def stored_runs(store: Store, name: str | None = None) -> list[Run]:
    """The runs of one study or of all, the heuristic first."""
    runs = [Run(store, read_record(text, store), text) for text in (store.records(name) if store.exists() else ())]
    return sorted(runs, key=lambda run: (run.name, run.search != HEURISTIC, run.search, run.seed))


def load_runs(study: StudyLike | None, storage: Storage = None, search: str | None = None) -> list[Run]:
    """The runs of a study, given as its file or its name, or of all. `search` may also be a label such as `tpe-3`."""
    is_name = isinstance(study, str) and not Path(study).is_file() and not study.endswith(".toml")
    name = None if study is None else str(study) if is_name else open_study(study).name
    store = Store(storage)
    runs = stored_runs(store, name)
    if not runs:
        hint = did_you_mean(name or "", {run.name for run in stored_runs(store)}) or " `dsmopt run` starts one."
        raise DsmoptError(f"The store {store} has no run{f' of {name!r}' if name else ''}.{hint}")
    if not (chosen := [run for run in runs if search is None or search.lower() in (run.search, run.label)]):
        raise DsmoptError(f"There is no {search} run, only {', '.join(dict.fromkeys(run.label for run in runs))}.")
    return chosen


def results(study: StudyLike, *, storage: Storage = None, search: str | None = None) -> pd.DataFrame:
    """Every trial of a study's runs: `search`, `seed`, `phase`, `group`, the settings, the scores, and `reason`."""
    frames = [run.trials().assign(search=run.search, seed=run.seed) for run in load_runs(study, storage, search)]
    trials = pd.concat(frames, ignore_index=True).astype({"search": "category", "seed": "Int64"})
    return trials[["search", "seed", *trials.columns.drop(["search", "seed", "reason", "seconds"]), "reason"]]
