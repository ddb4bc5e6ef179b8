"""Reading the runs in a store, finished or not. A run is one search of one source of a study."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

import pandas as pd

from dsmopt import __version__
from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.config import Config, baseline_name, resolve
from dsmopt.model.formulas.catalogue import OwnFormula, in_scope
from dsmopt.model.parameters import PARAMETERS, family
from dsmopt.runtime.caches import digest
from dsmopt.scoring.names import TIE_DIGITS
from dsmopt.store import grids, kept_files, migrations, ranking
from dsmopt.store.database import Database, Storage
from dsmopt.store.ownership import check_owner
from dsmopt.store.record import FORMAT, HEURISTIC, Record, run_label
from dsmopt.store.store import Store
from dsmopt.store.trial_frames import ReadBlock, cached, trial_frame
from dsmopt.study import identity
from dsmopt.study.sources import StudySource
from dsmopt.study.study import PHASES, Phase, Study, StudyLike, open_study

if TYPE_CHECKING:
    import optuna

_WORTH_CACHING = 100_000  # trials


class NoRunError(DsmoptError):
    """The store has no run of the study, or none at all."""


class Run:
    """One search's record and trials."""

    def __init__(self, store: Store, record: Record, stored: str | None = None) -> None:
        self.store, self.record, self._stored = store, record, stored
        self.name, self.search, self.seed = record.name, record.search, record.seed
        self.kind, self.objective, self.parameters = record.kind, record.objective, list(record.space)
        self.unknown: str = record.identity["unknown"]
        self.source: str | None = record.identity.get(identity.SEARCHED)  # its name, where the study has several
        self.joint = JointRun([self])
        self.formulas: list[OwnFormula] = []  # its study's own, if that is at hand
        self.search_label = run_label(record.search, record.seed)
        self.label = f"{self.search_label}@{self.source}" if self.source else self.search_label
        self.prefix, self.lock_key = self._prefix(self.label), (self.name, self.label)
        self.overview_name = f"{self.prefix}overview"
        self.joint_overview_name = f"{self._prefix(self.search_label)}overview"
        self.setting_views = {name: f"{self.prefix}phase1/{name}" for name in self.parameters}
        self._read: dict[Phase, tuple[dict[str, int], list[ReadBlock]]] = {}
        self._trials: dict[Phase | None, pd.DataFrame] = {}

    def _prefix(self, label: str) -> str:
        return f"{self.name}/" if label == HEURISTIC else f"{self.name}/{label}/"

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

    def overview(self) -> "optuna.Study":
        """The Optuna study that stands for the whole run, as `optuna.visualization` takes it."""
        import optuna  # slow to import

        return optuna.load_study(study_name=self.overview_name, storage=self.store.for_optuna())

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
    def cut_short(self) -> bool:
        """Whether a time limit or a callback ended it, so that the next launch goes on."""
        return self.record.outcome is not None and self.record.outcome.cut_short

    @property
    def concluded(self) -> bool:
        """Whether the search has finished on every source of the study."""
        return self.joint.concluded

    @property
    def running(self) -> bool:
        return self.store.database.is_locked(self.lock_key)

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keep launches away from this run. Raises if one is at work."""

        def refuse() -> None:
            raise DsmoptError(f"The {self.label} search of {self.name} is running. Stop it first.")

        with self.store.database.lock(self.lock_key, refuse):
            self.refresh()
            yield

    @property
    def digest(self) -> str:
        """Changes whenever the trials do."""
        return digest((self.record.identity, self.record.selection, self.record.outcome, self._counts))

    def trials(self, phase: Phase | None = None, *, with_times: bool = False) -> pd.DataFrame:
        """A row per trial, in order of evaluation. `seconds` is the running time until then, without pauses."""
        if phase not in self._trials:
            is_cached = self.finished and self.evaluations >= _WORTH_CACHING
            self._trials[phase] = self._cached(phase) if is_cached else self._from_the_store(phase)
        return self._trials[phase] if with_times else self._trials[phase].drop(columns=["started", "finished"])

    def _from_the_store(self, phase: Phase | None) -> pd.DataFrame:
        blocks = [block for each in ([phase] if phase else PHASES) for block in self._blocks(each)]
        trials = trial_frame(blocks, self.prefix, self.record.space)
        if phase == "phase2" and self.done("phase1"):
            trials["seconds"] += self.store.seconds(f"{self.prefix}phase1/")
        return trials

    def _cached(self, phase: Phase | None) -> pd.DataFrame:
        """Its last trial's time tells a run from an equal one that was deleted."""
        if phase:
            trials = self.trials(with_times=True)
            return trials[trials["phase"] == phase].reset_index(drop=True)
        key = digest((FORMAT, self.prefix, self.digest, self.store.last_finished(f"{self.prefix}phase2/")))
        return cached(key, lambda: self._from_the_store(None))

    def _blocks(self, phase: Phase) -> list[ReadBlock]:
        """Phase one takes seconds to read, and stays as it is while phase two gains trials."""
        counts = {name: self._counts[name] for name in self.studies(phase)}
        if phase not in self._read or self._read[phase][0] != counts:
            self._read[phase] = counts, self.store.read(f"{self.prefix}{phase}/") if counts else []
        return self._read[phase][1]

    def measures(self) -> pd.DataFrame:
        """Phase one's nine measures of each setting, and why it went to the main grid or one with SVD, if it did."""
        table = ranking.nine_measures(self.trials("phase1"), self.record.space)
        settings = list(zip(table["parameter"], table["setting"], strict=True))
        table.insert(2, "family", [family_of(name, setting) for name, setting in settings])
        why: dict[str, dict[tuple[str, str], str]] = {"selected": {}, "selected_svd": {}}
        for grid, chosen in (self.record.selection or {}).items():
            for name, reasons in chosen.items():
                for setting, reason in reasons.items():
                    why["selected" if grid == "main" else "selected_svd"].setdefault((name, setting), reason)
        for column, found in why.items():
            table[column] = [found.get(setting, "") for setting in settings]
        return table

    def ranking(self) -> pd.DataFrame:
        """Phase two's trials that apply, best first."""
        return ranking.best_first(self.trials("phase2"), self.parameters, self.record.phase_one)

    def ranked_scores(self) -> dict[Config, float]:
        """Return the score of each distinct configuration of phase two that applies, best first."""
        ranking = self.ranking().drop_duplicates(self.parameters)
        return dict(zip(self.configs(ranking), ranking["score"].tolist(), strict=True))

    def configs(self, trials: pd.DataFrame) -> list[Config]:
        columns = {name: trials[name].tolist() for name in self.parameters}
        return self._bound(grids.configs_of(columns, resolve(baseline_name(self.kind), self.kind)))

    def _bound(self, configs: list[Config]) -> list[Config]:
        with in_scope(self.formulas):
            return [config.bound() for config in configs] if self.formulas else configs

    @property
    def winner(self) -> Config | None:
        """The best of phase two so far."""
        if self.record.outcome and self.finished:
            return self._bound([Config(**self.record.outcome.best)])[0]
        return next(iter(self.configs(self.ranking().head(1))), None)

    @property
    def score(self) -> float | None:
        if self.record.outcome and self.finished:
            return self.record.outcome.score
        return next(iter(self.ranking()["score"].head(1).tolist()), None)

    def study_for(self, study: Study) -> Study:
        """Return the study as this run scored it: under the defaults that it began with, and on its own counts."""
        study = self.record.as_scored(study)
        if study.is_checked:  # a launch has just found its corpora unchanged
            return study
        return study.on_counts(self.counts_files)

    @property
    def counts_files(self) -> dict[str, Path]:
        """The counts that the run has kept of each corpus, as far as they are still there."""
        folder = kept_files.folder_of(self.store)
        files = {source: folder / name for source, name in (self.record.counts_files or {}).items()}
        return {source: file for source, file in files.items() if file.is_file()}

    def winner_path(self) -> Path:
        """Return where the present winner is to be saved."""
        content = self.record.identity, self.winner
        return kept_files.folder_of(self.store) / kept_files.file_name(
            self.store, f"{self.name}-{self.label}", content, ".dsmopt"
        )

    @property
    def winner_file(self) -> Path | None:
        """The saved winner, if the run has one."""
        if not (self.record.winner_file and self.concluded):
            return None
        path = kept_files.folder_of(self.store) / self.record.winner_file
        return path if path.is_file() else None

    def recommended(self, source: StudySource) -> Config:
        """`Recommended` on the run's source, as it was when the run began."""
        if self.record.recommended is None:
            self.record.recommended = migrations.recommended_before_format_3(source)._asdict()
        return Config(**self.record.recommended)._replace(Source=source.baseline.Source)

    def verify(self, study: Study) -> None:
        """Raise unless the study's data is still this run's."""
        if changes := self.record.changes(study):
            raise self.refusal(study, changes)

    def refusal(self, study: Study, changes: Sequence[str], *, phase_two_only: bool = False) -> DsmoptError:
        storage = f" --storage {self.storage}" if self.storage else ""
        delete = f"dsmopt delete {study.label}{' --phase-two' if phase_two_only else ''}{storage}"
        source = self._about_the_source(study) if identity.SOURCE in changes else ""
        has_winner = self.finished and (self.winner_file or self.counts_files)
        kept = "trials and the winner" if has_winner else "results"
        return DsmoptError(
            f"Since the {self.label} run of {self.name!r} began, this has changed: {'; '.join(changes)}. {source}"
            f"The old {kept} are kept. To search on, undo the change, give the study a new name, "
            f"or drop {'phase two alone' if phase_two_only else 'them'} with `{delete}`."
        )

    def _about_the_source(self, study: Study) -> str:
        """Return sentences that say which files have changed, or else why a corpus has other counts now."""
        known, about = self.record.source_files, ""
        if known and (files := identity.changed_files(known, identity.source_files(study))):
            about = f"Of its files: {'; '.join(files)}. "
        elif any(source.table.corpus for source in study.sources):
            causes = ["its files have changed"] * (known is None) + ["its [corpus] options have changed"]
            if self.record.version != __version__:
                causes.append(f"dsmopt {__version__} reads it differently from {self.record.version}")
            about = f"The corpus now counts differently: {', or '.join(causes)}. `dsmopt check` shows what is read. "
        if counts := [str(file) for file in self.counts_files.values()]:
            about += f"The run goes on if its old counts, {' and '.join(counts)}, are named as the study's source. "
        return about

    def forget_outcome(self) -> None:
        """Drop the winner and all that was made of it, as the run is to gain or lose trials."""
        kept_files.remove(self.store, filter(None, [self.record.winner_file]))
        self.record.outcome, self.record.notes, self.record.winner_file = None, {}, None

    def save(self, *, only_if_unchanged: bool = False) -> None:
        text = self.record.model_dump_json()
        self.store.save_record(self.name, self.label, text, replacing=self._stored if only_if_unchanged else None)
        self._stored = text


class JointRun:
    """One search on all sources of a study: a run for each source that it has reached."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self.runs = sorted(runs, key=lambda run: run.source or "")
        for run in self.runs:
            run.joint = self

    @property
    def best(self) -> Run:
        return best_run(self.runs)

    @property
    def evaluations(self) -> int:
        return sum(run.evaluations for run in self.runs)

    @property
    def concluded(self) -> bool:
        """Whether every source of the study has a winner, and so has their mixture if it has one."""
        finished = {run.source for run in self.runs if run.finished}
        sources = set(self.runs[0].record.identity.get(identity.SOURCES, [None]))
        is_mixed = any(run.record.defaults.get("mixture") for run in self.runs)
        return finished > sources if is_mixed else finished >= sources

    @property
    def cut_short(self) -> bool:
        """Whether a time limit or a callback ended the search on any source."""
        return any(run.cut_short for run in self.runs)


def family_of(parameter: str, setting: str) -> str:
    """Return the name that a stored setting shares with its variants."""
    try:
        return family(parameter, setting)
    except DsmoptError:  # a user's own setting, which this process has not registered
        return setting


def stored_runs(store: Store, name: str | None = None) -> list[Run]:
    """The runs of one study or of all, the heuristic first."""
    texts = store.records(name) if store.exists() else []
    runs = [Run(store, *stored) for stored in zip(migrations.read_records(texts, store), texts, strict=True)]
    runs.sort(key=lambda run: (run.name, run.search != HEURISTIC, run.search, run.seed, run.source or ""))
    for _, of_one_search in groupby(runs, lambda run: (run.name, run.search_label)):
        JointRun(of_one_search)
    return runs


def own_runs(store: Store, study: Study) -> list[Run]:
    """The study's runs, if it has any. Raises if its name is taken by another study's."""
    runs = stored_runs(store, study.name)
    check_owner(study, store, [run.record for run in runs])
    for run in runs:
        run.formulas = study.formulas
        if run.record.counts_files is None:
            with suppress(DsmoptError, OSError):  # the store may be read-only, or another source gone
                run.record.counts_files = migrations.counts_before_format_3(store, study, run.record)
                if run.record.counts_files or any(source.table.corpus for source in study.sources):
                    run.save(only_if_unchanged=True)
    return runs


def best_run(runs: Sequence[Run]) -> Run:
    """The finished search with the best phase-two score, or else the best so far. No test score has a say."""

    def merit(run: Run) -> tuple[bool, bool, bool, float]:
        return run.concluded, run.finished, run.score is not None, round(run.score or 0, TIE_DIGITS)

    return max(runs, key=merit)


def load_runs(study: StudyLike | None, storage: Storage = None, search: str | None = None) -> list[Run]:
    """The runs of a study, given as its file or its name, or of all. `search` may also be a label such as `tpe-3`."""
    store = Store(storage)
    if study is None or (isinstance(study, str) and not Path(study).is_file() and not study.endswith(".toml")):
        name = study and normalize("NFC", study)
        runs = stored_runs(store, name)
    else:
        opened = open_study(study)
        name, runs = opened.name, own_runs(store, opened)
    if not runs:
        hint = did_you_mean(name or "", {run.name for run in stored_runs(store)}) or " `dsmopt run` starts one."
        raise NoRunError(f"The store {store} has no run{f' of {name!r}' if name else ''}.{hint}")
    wanted = search and search.lower()
    chosen = [run for run in runs if wanted in (None, run.search.lower(), run.search_label.lower(), run.label.lower())]
    if not chosen:
        raise DsmoptError(f"There is no {search} run, only {', '.join(dict.fromkeys(run.label for run in runs))}.")
    return chosen


def results(study: StudyLike, *, storage: Storage = None, search: str | None = None) -> pd.DataFrame:
    """Every trial of a study's runs, finished or not, in order of evaluation.

    Parameters
    ----------
    study : path, str or mapping
        The study as for `run`, or its name.
    storage : path or str, optional
        The store, as for `run`.
    search : str, optional
        Only this search, or one seed of it such as ``"tpe-3"``.

    Returns
    -------
    pandas.DataFrame
        A row for each trial: `search`, `seed`, `phase`, `group`, a column for each parameter, `score` (the study's
        objective), each metric, and `reason`, which says why a trial without a score does not apply.
    """
    frames = [run.trials().assign(search=run.search, seed=run.seed) for run in load_runs(study, storage, search)]
    trials = pd.concat(frames, ignore_index=True).astype({"search": "category", "seed": "Int64"})
    first = ["search", "seed", "phase", "group", *(name for name in PARAMETERS if name in trials)]
    return trials[[*first, *trials.columns.drop([*first, "reason", "seconds"]), "reason"]]
