"""What a Dask worker holds: the study's data, and an engine for each of its threads."""

import threading
from collections.abc import Sequence

from distributed import WorkerPlugin, get_worker
from threadpoolctl import threadpool_limits

from dsmopt.engine.engine import Engine
from dsmopt.model import parameters
from dsmopt.model.config import Config
from dsmopt.model.reduction import needs_basis
from dsmopt.runs.batch_scoring import Scored, score_batch
from dsmopt.runtime.allocator import release_freed_memory
from dsmopt.study.sources import StudySource
from dsmopt.study.study import PHASES, Phase, Study


class WorkerData(WorkerPlugin):
    """Our own workers share one copy. A user's scheduler hands one to each worker, also to those that join later."""

    def __init__(self, study: Study, source: StudySource, name: str) -> None:
        self.name = name
        self.objectives = {phase: study.objective(phase) for phase in PHASES if study.sets(phase)}
        words = [word for objective in self.objectives.values() for part in objective.sets for word in part.words]
        space = study.space(source)
        looks_beyond = any(map(needs_basis, space.get("DimRed", []))) or "Crowding" in space
        basis = source.basis(source.kind) if looks_beyond else 0
        first, listed = (basis, []) if isinstance(basis, int) else (0, basis)
        self.source = source.data.subset([*words, *listed], first=first)  # a file of gigabytes need not travel
        self.options = source.engine_options
        self.registered = parameters.registered()
        self.engines: dict[int, Engine] = {}

    def setup(self, worker: object) -> None:
        parameters.restore(self.registered)
        threadpool_limits(1)

    def engine(self) -> Engine:
        thread = threading.get_ident()
        if thread not in self.engines:
            self.engines[thread] = Engine(self.source, **self.options)
        return self.engines[thread]

    def forget_engine(self) -> None:
        self.engines.pop(threading.get_ident(), None)
        release_freed_memory()


def score_on_worker(key: str, phase: Phase, configs: Sequence[Config], *, afresh: bool = False) -> Scored:
    """`afresh` is for large fits that share nothing with the search, so that neither holds the other's caches."""
    data = get_worker().plugins[key]
    assert isinstance(data, WorkerData)
    if afresh:
        data.forget_engine()
    scored = score_batch(data.engine(), data.objectives[phase], configs)
    if afresh:
        data.forget_engine()
    return scored
