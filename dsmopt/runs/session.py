"""One launch as a search sees it: planning trials, and having them scored and recorded."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from rich.filesize import decimal

from dsmopt.engine.planning import Batch, Workload, batches
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.parameters import Choices
from dsmopt.model.reduction import is_svd
from dsmopt.runs.assessment import named_rivals
from dsmopt.runs.progress import PHASE_TITLES, Display, duration
from dsmopt.runs.recording import Recorder
from dsmopt.runs.resuming import keep_counts
from dsmopt.runs.scorers import Scorer
from dsmopt.runs.watching.overview import SAMPLE
from dsmopt.runs.watching.settings import SettingViews
from dsmopt.runtime.jit import first_run_notice
from dsmopt.scoring.names import UNKNOWN_RULES
from dsmopt.search.session import Plan
from dsmopt.store import grids
from dsmopt.store.grids import Block
from dsmopt.store.runs import Run
from dsmopt.store.store import BYTES_PER_TRIAL
from dsmopt.study.study import PHASES, Phase, Study

if TYPE_CHECKING:
    from dsmopt.runs.callbacks import Callbacks

MAX_TRIALS = 5_000_000  # in a phase
BATCH_SECONDS = 2.0
_SURELY_WORTH_WORKERS = 50_000  # trials
_WORTH_SHARING = 0.2  # seconds of work, among several workers
_RECORDING_SECONDS = 1e-4  # for each trial
_SETUP_SECONDS = 5  # starting workers, selecting, testing the winner
_SPARE_BYTES = 20_000_000  # for SQLite's log


@dataclass(frozen=True)
class Batched:
    """Configurations, in batches that share work."""

    configs: Sequence[Config]
    batches: list[Batch]

    @property
    def seconds(self) -> float:
        return sum(batch.seconds for batch in self.batches)

    def shares(self) -> np.ndarray:
        """Each configuration's part of the time."""
        seconds = np.zeros(len(self.configs))
        for batch in self.batches:
            seconds[batch.indices] = batch.seconds / len(batch.indices)
        return seconds / self.seconds


@dataclass(frozen=True)
class _GridPlan(Plan):
    blocks: list[Block]
    block_of: np.ndarray  # for each of the batched configurations
    cells: np.ndarray
    batched: Batched


def check_size(trials: int, what: str) -> None:
    if trials > MAX_TRIALS:
        raise DsmoptError(
            f"{what} has {trials:,} trials, and the limit is {MAX_TRIALS:,}. "
            "Shorten the lists in the study file, or use another --search."
        )


class StoppedError(Exception):
    """The time limit has passed, or a callback has stopped the search. Every finished trial is stored."""


class Session:
    """The `Session` of `search/session.py`, which documents these methods."""

    def __init__(
        self, study: Study, run: Run, scorer: Scorer, display: Display, deadline: float, callbacks: "Callbacks | None"
    ) -> None:
        self.study, self.run, self.scorer, self.display = study, run, scorer, display
        self.source = study.source_named(run.source)
        self.recommended = run.recommended(self.source)
        self.space, self.basic = run.record.space, run.record.basic
        self._deadline, self._callbacks = deadline, callbacks
        self.recorder = Recorder(run, display, callbacks)
        self._rival_fits: list[Future] = []

    @property
    def cores(self) -> int:
        return self.scorer.count

    def seconds(self, phase: Phase, configs: Sequence[Config]) -> float:
        return self._batched(phase, configs).seconds

    def estimate(self, phase: Phase, trials: int, sample: Sequence[Config]) -> Plan:
        check_size(trials, PHASE_TITLES[phase])
        pending = max(0, trials - self.recorder.done[phase])
        return Plan(phase, trials, pending, self._batched(phase, sample).seconds / len(sample) * pending)

    def plan(self, phase: Phase, groups: Mapping[str, Sequence[Choices]]) -> Plan:
        check_size(sum(grids.size(grid) for group in groups.values() for grid in group), PHASE_TITLES[phase])
        blocks = [
            Block(self.recorder.block_name(phase, name, number), shard)
            for name, group in groups.items()
            for number, shard in enumerate(shard for grid in group for shard in grids.shards(grid))
        ]
        return self._plan(phase, blocks)

    def _plan(self, phase: Phase, blocks: list[Block]) -> _GridPlan:
        pending = self.run.store.pending(blocks)
        if sum(map(len, pending)) > _SURELY_WORTH_WORKERS:
            self.scorer.expect(math.inf)
        configs = [
            config
            for block, cells in zip(blocks, pending, strict=True)
            for config in grids.configs_at(block.choices, cells, self.source.baseline)
        ]
        batched = self._batched(phase, configs)
        block_of = np.repeat(np.arange(len(blocks)), [len(cells) for cells in pending])
        trials = sum(grids.size(block.choices) for block in blocks)
        return _GridPlan(
            phase, trials, len(configs), batched.seconds, blocks, block_of, np.concatenate(pending), batched
        )

    def announce(self, *plans: Plan) -> None:
        run, pending = self.run, sum(plan.pending for plan in plans)
        self.display.tell(f"Study {run.name}: {run.label} search on {run.kind}, stored in {run.store}")
        for plan in plans:
            done = f", {plan.trials - plan.pending:,} of them done" if plan.pending < plan.trials else ""
            sets = " and ".join(run.record.sets[plan.phase])
            self.display.tell(f"  {PHASE_TITLES[plan.phase]}: {plan.trials:,} trials on {sets}{done}")
        self.study.warn_of_missing(self.source)
        if run.unknown == "zero":
            self.display.tell(f"  Items with an unknown word {UNKNOWN_RULES[run.unknown]}, in all runs of this study.")
        needed, free = (pending + min(pending, SAMPLE)) * BYTES_PER_TRIAL, run.store.database.free_bytes()
        workers = f" on up to {self.scorer.count} cores" * (self.scorer.count > 1)
        estimate = f"{self._duration(*plans)}{workers} and {decimal(needed)} of disk"
        self.display.tell(f"  Estimate: {estimate}. Ctrl-C loses nothing.")
        if notice := first_run_notice():
            self.display.tell(f"  {notice}")
        if pending and free is not None and free < needed + _SPARE_BYTES:
            raise DsmoptError(
                f"This run needs about {decimal(needed + _SPARE_BYTES)} of disk space, and {decimal(free)} is free at "
                f"{run.store}. Free some, or name another place with --storage."
            )
        keep_counts(run, self.study)
        run.forget_outcome()
        self.expect({plan.phase: plan.trials for plan in plans})
        self.recorder.overview.write()
        self.recorder.start_clock()

    def revise(self, plan: Plan) -> None:
        """A phase's time follows its number of SVDs, which may be far from the guess's."""
        self.expect({plan.phase: plan.trials})
        if plan.pending:
            self.display.tell(
                f"{PHASE_TITLES[plan.phase]}: {plan.pending:,} trials to go, about {self._duration(plan)}"
            )

    def _duration(self, *plans: Plan) -> str:
        return duration(sum(map(self._seconds_of, plans)) + _SETUP_SECONDS)

    def _seconds_of(self, plan: Plan) -> float:
        return plan.seconds / (1 if plan.in_turn else self.cores) + plan.pending * _RECORDING_SECONDS

    def expect(self, trials: Mapping[Phase, int]) -> None:
        self.run.record.planned.update(trials.items())
        self.run.save()

    def complete(self, plan: Plan) -> None:
        assert isinstance(plan, _GridPlan)
        is_selected = plan.phase == "phase2" and plan.pending and self.run.record.selection
        views = SettingViews(self.run) if is_selected else None
        if plan.phase == "phase2" and plan.pending:
            self._fit_rivals()
        while plan.pending:
            self._go_on()
            self.recorder.show(plan.phase)
            work, left = plan.batched.shares() * plan.pending / plan.trials, plan.pending
            for done, rows in self._results(plan.phase, plan.batched):
                configs = [plan.batched.configs[at] for at in done]
                self.recorder.fill(plan.phase, configs, rows, plan.blocks, (plan.block_of[done], plan.cells[done]))
                work[done], left = 0, left - len(done)
                self.recorder.show(plan.phase, work.sum())
                if views:
                    views.write()
                    views = None
                if left:
                    self._go_on()
            plan = self._plan(plan.phase, plan.blocks)  # other code may have deleted a block meanwhile
            self.recorder.done[plan.phase] -= plan.pending
        if plan.phase == "phase1":  # the workers would stand idle while this process selects for phase two
            self._fit_rivals()
        else:
            wait(self._rival_fits)

    def _fit_rivals(self) -> None:
        """The final test runs on one core. It finds its rivals' SVDs in the cache if the workers fit them now."""
        if self._rival_fits or not self.scorer.has_local_workers:
            return
        named = named_rivals(self.source, self.run).values()
        rivals = self._batched("phase2", [each for each in named if is_svd(each.DimRed)])
        if rivals.seconds > 1:
            self._rival_fits = self.scorer.score_aside("phase2", rivals.configs, rivals.batches)

    def _go_on(self) -> None:
        """Raise if the search is to stop. Each launch gains some trials first, however short its time."""
        if self.recorder.gained and (
            time.monotonic() > self._deadline or (self._callbacks and self._callbacks.stopped)
        ):
            raise StoppedError

    def evaluate(self, phase: Phase, configs: Sequence[Config], *, group: str = "") -> np.ndarray:
        self._go_on()
        if not configs:
            return np.zeros(0)
        batched = self._batched(phase, configs)
        if len(batched.batches) < self.cores and batched.seconds > _WORTH_SHARING:
            batched = self._batched(phase, configs, batched.seconds / self.cores)
        rows = pd.concat([part.set_axis(done) for done, part in self._results(phase, batched)]).sort_index()
        self.recorder.append(phase, group, configs, rows)
        self.recorder.show(phase)
        return rows["score"].to_numpy()

    @cached_property
    def _workloads(self) -> dict[Phase, list[Workload]]:
        source, basis = self.source.data, self.source.svd_words
        return {
            phase: [Workload.of(source, part, basis) for part in self.study.objective(phase).sets]
            for phase in PHASES
            if self.study.sets(phase)
        }

    def _batched(self, phase: Phase, configs: Sequence[Config], seconds: float | None = None) -> Batched:
        workloads = self._workloads[phase]
        planned = batches(configs, size=workloads[0], seconds=(seconds or BATCH_SECONDS) / len(workloads))
        return Batched(configs, [batch._replace(seconds=batch.seconds * len(workloads)) for batch in planned])

    def _results(self, phase: Phase, batched: Batched) -> Iterator[tuple[np.ndarray, pd.DataFrame]]:
        self.scorer.expect(batched.seconds)
        for done, scores, reasons in self.scorer.scores(phase, batched.configs, batched.batches):
            yield done, pd.DataFrame(scores, columns=self.study.objective(phase).columns).assign(reason=reasons)
