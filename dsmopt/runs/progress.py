"""Telling the user, on standard error, how far a run is."""

import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

PHASE_TITLES = {"phase1": "Phase one", "phase2": "Phase two"}
_SECONDS_BETWEEN_LINES = 15
_STEPS = 1_000_000


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Display:
    """A bar for each phase on a terminal; a line now and then in a log."""

    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._live = not quiet and (self._console.is_interactive or self._console.is_jupyter)
        counts = TextColumn("{task.fields[trials]}")
        columns = TextColumn("{task.description}"), BarColumn(), counts, TimeRemainingColumn(elapsed_when_finished=True)
        self._bars = Progress(
            *columns, console=self._console, refresh_per_second=2, speed_estimate_period=120, redirect_stdout=False
        )
        self._last_line = time.monotonic()

    def tell(self, message: str) -> None:
        self._console.print(message)

    def show(self, phase: str, done: int, total: int, share: float) -> None:
        """The bar follows the `share` of the work that is done, as one SVD takes as long as thousands of trials."""
        title, trials = PHASE_TITLES[phase], f"{done:,} of {total:,} trials"
        if self._live:
            tasks = {task.description: task.id for task in self._bars.tasks}
            steps = round(share * _STEPS)
            if title not in tasks:
                tasks[title] = self._bars.add_task(title, total=_STEPS, completed=steps, trials=trials)
            self._bars.update(tasks[title], completed=steps, trials=trials)
            self._bars.start()
        elif done == total or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self.tell(f"{title}: {trials}, {share:.0%} of the work")

    def close(self) -> None:
        if self._live:
            self._bars.stop()
