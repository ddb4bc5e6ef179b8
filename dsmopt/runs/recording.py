"""Putting scored trials into the store, and telling all who follow the run."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dsmopt.model.config import Config
from dsmopt.runs.progress import Display
from dsmopt.runs.watching.overview import LiveOverview
from dsmopt.store import grids
from dsmopt.store.grids import Block
from dsmopt.store.runs import Run
from dsmopt.store.writing import BlockResults
from dsmopt.study.study import PHASES, Phase

if TYPE_CHECKING:
    from dsmopt.runs.callbacks import Callbacks


def _now() -> np.datetime64:
    return np.datetime64(datetime.now(UTC).replace(tzinfo=None), "us")


class Recorder:
    """Keeps the store, the progress bar, the overview and users' callbacks in step."""

    def __init__(self, run: Run, display: Display, callbacks: "Callbacks | None") -> None:
        self._run, self._display, self._callbacks = run, display, callbacks
        self.done = Counter({phase: run.done(phase) for phase in PHASES})
        self.gained = 0  # in this launch
        self.overview = LiveOverview(run)
        self._next_block: dict[str, int] = {}
        self.start_clock()

    def start_clock(self) -> None:
        self._clock = _now()

    def block_name(self, phase: Phase, group: str, number: int) -> str:
        return self._run.prefix + "/".join(filter(None, [phase, group, f"{number:03}"]))

    def fill(
        self,
        phase: Phase,
        configs: Sequence[Config],
        rows: pd.DataFrame,
        blocks: Sequence[Block],
        places: tuple[np.ndarray, np.ndarray],
    ) -> None:
        """Store cells of grids. `places` has, for each row, its position in `blocks` and its cell there."""
        rows, (block_of, cells) = self._timed(rows), places
        members = pd.Series(block_of).groupby(block_of).indices
        self._run.store.fill([BlockResults(blocks[block], cells[at], rows.iloc[at]) for block, at in members.items()])
        self._tell(phase, configs, rows)

    def append(self, phase: Phase, group: str, configs: Sequence[Config], rows: pd.DataFrame) -> None:
        """Store trials in new blocks that list only the settings used, since lists of thousands cost much disk."""
        rows, results, start = self._timed(rows), [], 0
        while start < len(configs):
            part = slice(start, start + grids.fitting(configs[start : start + grids.BLOCK_TRIALS]))
            block = Block(self._new_block_name(phase, group), grids.used_choices(configs[part], self._run.parameters))
            results.append(BlockResults(block, grids.cells_of(block.choices, configs[part]), rows.iloc[part]))
            start = part.stop
        self._run.store.append(results)
        self._tell(phase, configs, rows)

    def show(self, phase: Phase, work_left: float | None = None) -> None:
        done, total = self.done[phase], max(self._run.record.planned[phase], self.done[phase])
        self._display.show(phase, done, total, done / total if work_left is None else 1 - work_left)

    def _new_block_name(self, phase: Phase, group: str) -> str:
        prefix = self.block_name(phase, group, 0).rpartition("/")[0] + "/"
        if prefix not in self._next_block:
            endings = (name.removeprefix(prefix) for name in self._run.store.names(prefix))
            self._next_block[prefix] = max(map(int, filter(str.isdecimal, endings)), default=-1) + 1
        self._next_block[prefix] += 1
        return self.block_name(phase, group, self._next_block[prefix] - 1)

    def _timed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Share the time since the last write evenly among these trials, so that durations add up to the run's."""
        step = max((_now() - self._clock) // max(len(rows), 1), np.timedelta64(1, "us"))
        times = self._clock + step * np.arange(len(rows) + 1)
        self._clock = times[-1]
        return rows.assign(started=times[:-1], finished=times[1:])

    def _tell(self, phase: Phase, configs: Sequence[Config], rows: pd.DataFrame) -> None:
        self._run.refresh()
        self.done[phase] += len(rows)
        self.gained += len(rows)
        self.overview.add(phase, configs, rows)
        if self._callbacks:
            self._callbacks.call(phase, configs, rows)
