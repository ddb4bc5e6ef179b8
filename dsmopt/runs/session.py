"""What a search works with during one launch: it names configurations, and they are scored and recorded."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pandas as pd
from rich.filesize import decimal

from dsmopt.engine.planning import Batch, Workload, batches
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.parameters import Choices
from dsmopt.runs.progress import PHASE_TITLES, Display, duration
from dsmopt.runs.workers import Workers
from dsmopt.runtime.jit import first_run_notice
from dsmopt.scoring.names import CORRELATIONS
from dsmopt.search.session import GridPlan, Plan
from dsmopt.store import grids
from dsmopt.store.grids import Block
from dsmopt.store.runs import Run
from dsmopt.store.store import BYTES_PER_TRIAL, BlockResults
from dsmopt.study.study import PHASES, Phase, Study

MAX_TRIALS = 5_000_000  # in a phase
_RECORDING_SECONDS = 1e-4  # for each trial
_SETUP_SECONDS = 5  # starting workers, selecting, testing the winner
_SPARE_BYTES = 20_000_000  # for SQLite's log and the overview


@dataclass(frozen=True)
class _Batched:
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
class _OpenCells(GridPlan):
    block_of: np.ndarray  # for each of the batched configurations
    cells: np.ndarray
    batched: _Batched


def check_size(trials: int, what: str) -> None:
    if trials > MAX_TRIALS:
        raise DsmoptError(
            f"{what} has {trials:,} trials, and the limit is {MAX_TRIALS:,}. "
            "Shorten the lists in the study file, or use another --search."
        )


def _now() -> np.datetime64:
    return np.datetime64(datetime.now(UTC).replace(tzinfo=None), "us")


class Session:
    """A search first calls `announce`, and then `complete` or `evaluate` until it is done."""

    def __init__(self, study: Study, run: Run, workers: Workers, display: Display) -> None:
        self.study, self.run, self.workers, self.display = study, run, workers, display
        self.space, self.basic = run.record.space, run.record.basic
        self._done = Counter({phase: run.done(phase) for phase in PHASES})
        self._clock = _now()

    @property
    def cores(self) -> int:
        return self.workers.count

    def seconds(self, phase: Phase, configs: Sequence[Config]) -> float:
        return self._batched(phase, configs).seconds

    def estimate(self, phase: Phase, trials: int, sample: Sequence[Config]) -> Plan:
        """A plan for `trials` trials, done ones included, that cost what the sample's do."""
        check_size(trials, PHASE_TITLES[phase])
        pending = max(0, trials - self._done[phase])
        return Plan(phase, trials, pending, self._batched(phase, sample).seconds / len(sample) * pending)

    def plan(self, phase: Phase, groups: Mapping[str, Sequence[Choices]]) -> GridPlan:
        """What is left of these grids. A group's blocks are named `<phase>/<group>/<number>`; "" is no group."""
        check_size(sum(grids.size(grid) for group in groups.values() for grid in group), PHASE_TITLES[phase])
        blocks = [
            Block(self._block_name(phase, name, number), shard)
            for name, group in groups.items()
            for number, shard in enumerate(shard for grid in group for shard in grids.shards(grid))
        ]
        return self._plan(phase, blocks)

    def _plan(self, phase: Phase, blocks: list[Block]) -> _OpenCells:
        pending = self.run.store.pending(blocks)
        configs = [
            config
            for block, cells in zip(blocks, pending, strict=True)
            for config in grids.configs_at(block.choices, cells, self.study.baseline)
        ]
        batched = self._batched(phase, configs)
        block_of = np.repeat(np.arange(len(blocks)), [len(cells) for cells in pending])
        trials = sum(grids.size(block.choices) for block in blocks)
        return _OpenCells(
            phase, trials, len(configs), batched.seconds, blocks, block_of, np.concatenate(pending), batched
        )

    def announce(self, *plans: Plan) -> None:
        """Show the plan, and refuse if the disk cannot hold it. Only then is the run put in the store."""
        run, pending = self.run, sum(plan.pending for plan in plans)
        self.display.say(f"Study {run.name}: {run.label} search on {run.kind}, stored in {run.store}")
        for plan in plans:
            done = f", {plan.trials - plan.pending:,} of them done" if plan.pending < plan.trials else ""
            sets = " and ".join(run.record.sets[plan.phase])
            self.display.say(f"  {PHASE_TITLES[plan.phase]}: {plan.trials:,} trials on {sets}{done}")
        needed, free = pending * BYTES_PER_TRIAL, run.store.database.free_bytes()
        workers = f" on up to {self.workers.count} cores" * (self.workers.count > 1)
        estimate = f"{self._duration(*plans)}{workers} and {decimal(needed)} of disk"
        self.display.say(f"  Estimate: {estimate}. Ctrl-C loses nothing.")
        if notice := first_run_notice():
            self.display.say(f"  {notice}")
        if pending and free is not None and free < needed + _SPARE_BYTES:
            raise DsmoptError(
                f"This run needs about {decimal(needed + _SPARE_BYTES)} of disk space, and {decimal(free)} is free at "
                f"{run.store}. Free some, or name another place with --storage."
            )
        run.record.outcome, run.record.notes = None, {}
        self.expect({plan.phase: plan.trials for plan in plans})
        self._clock = _now()

    def revise(self, plan: Plan) -> None:
        """Replace the guess at a phase. Its time follows its number of SVDs, which may be far from the guess's."""
        self.expect({plan.phase: plan.trials})
        if plan.pending:
            self.display.say(f"{PHASE_TITLES[plan.phase]}: {plan.pending:,} trials to go, about {self._duration(plan)}")

    def _duration(self, *plans: Plan) -> str:
        seconds = sum(plan.seconds / self.workers.count + plan.pending * _RECORDING_SECONDS for plan in plans)
        return duration(seconds + _SETUP_SECONDS)

    def expect(self, trials: Mapping[Phase, int]) -> None:
        """Revise the totals that `status` and the progress bar show."""
        self.run.record.planned.update(trials.items())
        self.run.save()

    def complete(self, plan: GridPlan) -> None:
        """Score and record the cells that are left."""
        assert isinstance(plan, _OpenCells)
        while plan.pending:
            self._show(plan.phase, 0)
            work = plan.batched.shares() * plan.pending / plan.trials
            for done, rows in self._results(plan.phase, plan.batched):
                rows, owners = self._timed(rows), plan.block_of[done]
                self.run.store.fill(
                    [
                        BlockResults(plan.blocks[block], plan.cells[done[mine]], rows.iloc[mine])
                        for block in np.unique(owners)
                        for mine in [np.flatnonzero(owners == block)]
                    ]
                )
                work[done] = 0
                self._show(plan.phase, len(done), work.sum())
            plan = self._plan(plan.phase, plan.blocks)  # other code may have deleted a block meanwhile
            self._done[plan.phase] -= plan.pending

    def score(self, phase: Phase, configs: Sequence[Config]) -> pd.DataFrame:
        """A row for each configuration, in order: `score` (NaN if it does not apply), its metrics and `reason`."""
        parts = [rows.set_axis(done) for done, rows in self._results(phase, self._batched(phase, configs))]
        return pd.concat(parts).sort_index() if parts else self._rows(phase, np.zeros((0, 3)), "")

    def record(
        self,
        phase: Phase,
        configs: Sequence[Config],
        rows: pd.DataFrame,
        *,
        group: str = "",
        choices: Choices | None = None,
    ) -> None:
        """Store the rows of `score` as trials, all or none. A group holds either such trials or grids, never both.

        With `choices`, which must not change, calls go on filling the same blocks. Without, each call starts new
        blocks that list only the settings used, which takes far less disk than lists of thousands.
        """
        prefix = self._block_name(phase, group, 0).rpartition("/")[0] + "/"
        sizes = {name.removeprefix(prefix): count for name, count in self.run.store.counts(prefix).items()}
        last, filled = max(((int(name), count) for name, count in sizes.items() if name.isdecimal()), default=(-1, 0))
        room = grids.BLOCK_TRIALS - filled if choices and last >= 0 else 0
        rows, entries, start = self._timed(rows), [], 0
        while start < len(configs):
            if room <= 0:
                last += 1
                room = grids.BLOCK_TRIALS if choices else grids.fitting(configs[start : start + grids.BLOCK_TRIALS])
            part = configs[start : start + room]
            block = Block(self._block_name(phase, group, last), choices or grids.used_choices(part, list(self.space)))
            entries.append(BlockResults(block, grids.cells_of(block.choices, part), rows.iloc[start : start + room]))
            start, room = start + room, 0
        if entries:
            self.run.store.append(entries)
            self._show(phase, len(configs))

    def evaluate(
        self, phase: Phase, configs: Sequence[Config], *, group: str = "", choices: Choices | None = None
    ) -> np.ndarray:
        """Score and record; returns the objective's values."""
        rows = self.score(phase, configs)
        self.record(phase, configs, rows, group=group, choices=choices)
        return rows["score"].to_numpy()

    def _block_name(self, phase: Phase, group: str, number: int) -> str:
        return self.run.prefix + "/".join(filter(None, [phase, group, f"{number:03}"]))

    @cached_property
    def _workloads(self) -> dict[Phase, list[Workload]]:
        source, basis = self.study.source, self.study.svd_words
        return {phase: [Workload.of(source, part, basis) for part in self.study.sets(phase)] for phase in PHASES}

    def _batched(self, phase: Phase, configs: Sequence[Config]) -> _Batched:
        workloads = self._workloads[phase]
        planned = batches(configs, size=workloads[0])
        return _Batched(configs, [batch._replace(seconds=batch.seconds * len(workloads)) for batch in planned])

    def _results(self, phase: Phase, batched: _Batched) -> Iterator[tuple[np.ndarray, pd.DataFrame]]:
        self.workers.expect(batched.seconds)
        for done, scores, reasons in self.workers.scores(phase, batched.configs, batched.batches):
            yield done, self._rows(phase, scores, reasons)

    def _rows(self, phase: Phase, scores: np.ndarray, reasons: np.ndarray | str) -> pd.DataFrame:
        questions = all(part.is_questions for part in self.study.sets(phase))
        metrics = {"accuracy": scores[:, 0]} if questions else dict(zip(CORRELATIONS, scores.T, strict=True))
        return pd.DataFrame({"score": scores[:, CORRELATIONS.index(self.run.objective)], **metrics, "reason": reasons})

    def _timed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Share the time since the last write evenly among these trials, so that durations add up to the run's."""
        step = max((_now() - self._clock) // max(len(rows), 1), np.timedelta64(1, "us"))
        times = self._clock + step * np.arange(len(rows) + 1)
        self._clock = times[-1]
        return rows.assign(started=times[:-1], finished=times[1:])

    def _show(self, phase: Phase, gained: int, work_left: float | None = None) -> None:
        self.run.refresh()
        self._done[phase] += gained
        done, total = self._done[phase], max(self.run.record.planned[phase], self._done[phase])
        self.display.show(phase, done, total, done / total if work_left is None else 1 - work_left)
