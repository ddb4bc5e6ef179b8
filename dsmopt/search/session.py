"""What a search works with during one launch: it names configurations, and they are scored and recorded."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from dsmopt.model.config import Config
from dsmopt.model.parameters import Choices
from dsmopt.scoring.names import TIE_DIGITS
from dsmopt.store.runs import Run
from dsmopt.study.sources import StudySource
from dsmopt.study.study import Phase, Study

_FAILED = -1e100  # finite, so that sums and differences stay numbers


def comparable(score: float) -> float:
    """Return a score without its rounding noise. A failed trial's is below any other."""
    return _FAILED if math.isnan(score) else round(float(score), TIE_DIGITS)


@dataclass(frozen=True)
class Plan:
    """A phase's trials, how many of them are still to do, and their estimated CPU time."""

    phase: Phase
    trials: int
    pending: int
    seconds: float
    in_turn: bool = field(default=False, kw_only=True)  # small batches follow each other, so workers gain little


class Session(Protocol):
    """A search first calls `announce`, and then `complete` or `evaluate` until it is done."""

    study: Study
    source: StudySource  # the one that is searched
    run: Run
    recommended: Config  # as it was at the run's first launch
    space: Choices  # the settings to search, as they were at the run's first launch
    basic: Choices

    @property
    def cores(self) -> int:
        """How many batches can be scored at once."""

    def seconds(self, phase: Phase, configs: Sequence[Config]) -> float:
        """The estimated CPU time of scoring these together. It depends on the data, and not on the machine."""

    def estimate(self, phase: Phase, trials: int, sample: Sequence[Config]) -> Plan:
        """A plan for `trials` trials, done ones included, that cost what the sample's do."""

    def plan(self, phase: Phase, groups: Mapping[str, Sequence[Choices]]) -> Plan:
        """What is left of these grids. A group's blocks are named `<phase>/<group>/<number>`; "" is no group."""

    def announce(self, *plans: Plan) -> None:
        """Show the plan, and refuse if the disk cannot hold it. Only then is the run put in the store."""

    def revise(self, plan: Plan) -> None:
        """Replace the guess at a phase."""

    def expect(self, trials: Mapping[Phase, int]) -> None:
        """Revise the totals that `status` and the progress bar show."""

    def complete(self, plan: Plan) -> None:
        """Score and record the cells that are left of what `plan` returned."""

    def evaluate(self, phase: Phase, configs: Sequence[Config], *, group: str = "") -> np.ndarray:
        """Score and record these, and return the objective's values. A group holds such trials or grids, not both."""
