"""Scoring one batch of configurations, wherever that happens."""

import threading
from collections.abc import Sequence
from itertools import compress

import numpy as np
from threadpoolctl import threadpool_limits

from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.reduction import needs_basis
from dsmopt.runtime.allocator import release_freed_memory
from dsmopt.runtime.threads import use_threads
from dsmopt.scoring.objective import Objective
from dsmopt.study.sources import StudySource
from dsmopt.study.study import PHASES, Phase, Study

RESUME = "All finished trials are saved, and the same command continues."

Scored = tuple[np.ndarray, np.ndarray]


def score_batch(engine: Engine, objective: Objective, configs: Sequence[Config]) -> Scored:
    """For each configuration: the objective's columns; and why it does not apply, or ""."""
    reasons = np.array([objective.why_not(engine, config) or "" for config in configs], dtype=object)
    scores = np.full((len(configs), len(objective.columns)), np.nan)
    scores[reasons == ""] = _scores(engine, objective, list(compress(configs, reasons == "")))
    return scores, reasons


def _scores(engine: Engine, objective: Objective, configs: Sequence[Config]) -> np.ndarray:
    try:
        return objective.scores(engine, configs)
    except Exception as error:
        if len(configs) > 1:  # halve the batch, to name the one that raises
            halves = configs[: len(configs) // 2], configs[len(configs) // 2 :]
            return np.concatenate([_scores(engine, objective, half) for half in halves])
        settings = ", ".join(f"{name}={setting}" for name, setting in configs[0].settings(engine.source.kind).items())
        raise DsmoptError(f"Scoring {settings} raised {type(error).__name__}: {error}. {RESUME}") from error


class WorkerData:
    """What a worker needs of a study, with an engine for each of its threads."""

    def __init__(self, study: Study, source: StudySource) -> None:
        self.objectives = {phase: study.objective(phase) for phase in PHASES if study.can_score(phase)}
        words = [word for objective in self.objectives.values() for part in objective.sets for word in part.words]
        space = study.space(source)
        looks_beyond = any(map(needs_basis, space.get("DimRed", []))) or "Crowding" in space
        basis = source.basis(source.kind) if looks_beyond else 0
        first, listed = (basis, []) if isinstance(basis, int) else (0, basis)
        needs_all = study.function or study.tunes_vectors or any(part.phrase_pairs for part in study.development)
        # A file of gigabytes need not travel, unless its words' ranks or its commonest words matter.
        self.source = source.data if needs_all else source.data.subset([*words, *listed], first=first)
        self.options = source.engine_options
        self._engines: dict[int, Engine] = {}

    def score(self, phase: Phase, configs: Sequence[Config], *, afresh: bool = False) -> Scored:
        """`afresh` is for large fits that share nothing with the search, so that neither holds the other's caches."""
        if afresh:
            self._forget_engine()
        scored = score_batch(self._engine(), self.objectives[phase], configs)
        if afresh:
            self._forget_engine()
        return scored

    def _engine(self) -> Engine:
        if (thread := threading.get_ident()) not in self._engines:
            threadpool_limits(1)
            use_threads(1)
            self._engines[thread] = Engine(self.source, **self.options)
        return self._engines[thread]

    def _forget_engine(self) -> None:
        self._engines.pop(threading.get_ident(), None)
        release_freed_memory()
