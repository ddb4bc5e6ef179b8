"""A launch that maximises a user's function, whose calls may take any time and may fail."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import cast

import numpy as np
import pandas as pd

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.planning import Batch, Workload
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.runs.session import BATCH_SECONDS, Batched, Session
from dsmopt.scoring.function import FunctionObjective
from dsmopt.search.dimensions import conventional, settled_in
from dsmopt.search.sampling import random_configs
from dsmopt.search.session import Plan
from dsmopt.study.study import PHASES, Phase

_FIRST_TRIES = 8  # unlike configurations. If the function fails on all, it is taken to be broken
_USUAL_WORDS = 1000  # that a function is guessed to ask for


class FunctionSession(Session):
    """It hands out one trial at a time, so that a slow function's results are stored as they come."""

    @property
    def _objective(self) -> FunctionObjective:
        return cast(FunctionObjective, self.study.objective("phase2"))

    def announce(self, *plans: Plan) -> None:
        if self.run.trials()["score"].isna().all():
            self._try_function()
        super().announce(*plans)
        if self.study.benchmarks.of("phase2"):
            self.display.tell("  The function takes the place of the study's development sets.")

    def _try_function(self) -> None:
        """Raise, before anything is stored, if the function gives no score for any of a few configurations."""
        engine, objective, kind = self.source.engine, self._objective, self.run.kind
        draws = chain([conventional(self.space, self.recommended)], random_configs(self.space, self.source.baseline, 0))
        settled = dict.fromkeys(settled_in(self.space, config, kind) for config in islice(draws, 100))
        configs = [config for config in settled if not engine.why_not(config)][:_FIRST_TRIES]
        if configs:  # the first model's fit is no part of a call's time
            engine.vectors(configs[0], self.source.data.ranked_words()[:1])
        if configs and all(objective.why_not(engine, config) for config in configs):
            reason = objective.why_not(engine, configs[0])
            message = f"The function failed on each of the first {len(configs)} models, so the run stops. {reason}"
            raise DsmoptError(message) from objective.last_error

    def evaluate(self, phase: Phase, configs: Sequence[Config], *, group: str = "") -> np.ndarray:
        scores: list[float] = []
        size = self.cores
        while part := configs[len(scores) : len(scores) + size]:
            began = time.monotonic()
            scores += super().evaluate(phase, part, group=group).tolist()
            size *= 4 if time.monotonic() - began < BATCH_SECONDS / 4 else 1
        return np.array(scores)

    def _seconds_of(self, plan: Plan) -> float:
        return super()._seconds_of(plan) + plan.pending * (self._objective.quickest_call or 0) / self.cores

    @cached_property
    def _workloads(self) -> dict[Phase, list[Workload]]:
        pairs = tuple(pairwise(self.source.data.ranked_words()[:_USUAL_WORDS]))
        usual = Workload.of(self.source.data, Benchmark("usual", pairs, (0.0,) * len(pairs)), self.source.svd_words)
        return {phase: [usual] for phase in PHASES}

    def _results(self, phase: Phase, batched: Batched) -> Iterator[tuple[np.ndarray, pd.DataFrame]]:
        singles = [
            Batch([index], batch.seconds / len(batch.indices), batch.memory)
            for batch in batched.batches
            for index in batch.indices
        ]
        return super()._results(phase, Batched(batched.configs, singles))
