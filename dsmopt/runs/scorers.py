"""Having batches of configurations scored, in this process or by workers. Workers return numbers and write nothing."""

import heapq
import math
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dsmopt.data.counts.source import Counts
from dsmopt.engine.planning import Batch, engine_memory
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.runs.batch_scoring import RESUME, Scored, WorkerData, score_batch
from dsmopt.runtime.allocator import release_freed_memory
from dsmopt.runtime.memory import shared_free_memory
from dsmopt.runtime.processes import ProcessPool, available_cores, may_start_processes, shared_object
from dsmopt.runtime.shared_memory import SharedObject
from dsmopt.study.sources import StudySource
from dsmopt.study.study import Phase, Study

_WORTH_WORKERS = 8.0  # estimated seconds of work
_QUEUED_PER_WORKER = 3  # keeps workers busy while this process writes
_GATHER_SECONDS = 2.0  # fewer, larger transactions are cheaper; this is also the most that a kill loses
_SHARE_FOR_ENGINES = 0.8  # of the free memory
_LONG_BATCH_SECONDS = 4.0


class Scorer:
    """Hands batches out and gathers their scores. Its subclasses score them elsewhere than in the caller's thread.

    That thread is where a user's function belongs, as its state, its connections and Ctrl-C work there as usual.
    """

    count = 1  # how many batches are scored at once
    has_workers = False
    has_local_workers = False  # they share this process's cache folder
    _spare_memory = math.inf  # for SVDs

    def __init__(self, study: Study, source: StudySource) -> None:
        self._study, self._source, self._stack = study, source, ExitStack()
        self._stack.enter_context(threadpool_limits(1))  # one BLAS thread everywhere gives the same last bits

    def close(self) -> None:
        self._stack.close()

    def expect(self, seconds: float) -> None:
        """Note that so much work is coming, which may be worth starting workers for."""

    def _submit(self, phase: Phase, configs: list[Config], *, afresh: bool = False) -> Future[Scored]:
        done: Future[Scored] = Future()
        done.set_result(score_batch(self._source.engine, self._study.objective(phase), configs))
        return done

    def _recover(self, error: Exception) -> None:
        """Make ready to score the unfinished batches again, or raise."""
        raise error

    def _while_waiting(self, seconds: float) -> None:
        """Is called about once a second, with the time since the last result."""

    def score_aside(self, phase: Phase, configs: Sequence[Config], batches: Sequence[Batch]) -> list[Future[Scored]]:
        """Hand these out beside the search's batches, if there is memory to spare."""
        if self.count * sum(each.memory for each in batches) > self._spare_memory:
            return []
        return [self._submit(phase, [configs[at].bound() for at in batch.indices], afresh=True) for batch in batches]

    def scores(
        self, phase: Phase, configs: Sequence[Config], batches: Sequence[Batch]
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """Yield, every few seconds, the positions in `configs` that are newly done, their scores and their reasons."""
        waiting = list(batches)
        if self.has_workers:  # long ones first, or one worker would still be at the last when the others have finished
            waiting.sort(key=lambda batch: -max(batch.seconds, _LONG_BATCH_SECONDS))
            release_freed_memory()  # planning and writing leave much of it, and the workers need the room
        running: dict[Future[Scored], Batch] = {}
        while waiting or running:
            done: list[tuple[Any, ...]] = []
            try:
                self._gather(phase, configs, waiting, running, done)
                failure = None
            except (Exception, KeyboardInterrupt) as error:  # what is done is still stored
                failure = error
            if done:
                yield tuple(map(np.concatenate, zip(*done, strict=True)))
            if isinstance(failure, KeyboardInterrupt):
                raise failure
            if failure:
                self._recover(failure)
                waiting[:0], running = running.values(), {}
            if self.has_workers:
                release_freed_memory()

    def _gather(
        self, phase: Phase, configs: Sequence[Config], waiting: list[Batch], running: dict[Future, Batch], done: list
    ) -> None:
        """Move batches from `waiting` to `running` and on to `done`, until it is time to store some."""
        began = time.monotonic()
        while (waiting or running) and not (done and time.monotonic() > began + _GATHER_SECONDS):
            room = _QUEUED_PER_WORKER * self.count if self.has_workers else 1
            while len(running) < room and (at := self._next(waiting, running.values())) is not None:
                future = self._submit(phase, [configs[index].bound() for index in waiting[at].indices])
                running[future] = waiting.pop(at)
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                done.append((running[future].indices, *future.result()))
                del running[future]
            self._while_waiting(0 if done else time.monotonic() - began)

    def _next(self, waiting: Sequence[Batch], running: Collection[Batch]) -> int | None:
        """Return the place of the first batch that fits in memory beside any of those that were handed out."""
        beside = sum(heapq.nlargest(self.count - 1, (batch.memory for batch in running)))
        fits = (not (beside and batch.memory) or beside + batch.memory <= self._spare_memory for batch in waiting)
        return next((at for at, does_fit in enumerate(fits) if does_fit), None)


class LocalScorer(Scorer):
    """Scores in this process until the work is worth a pool of workers, or at once on those that the user asked for."""

    def __init__(self, study: Study, source: StudySource, jobs: int | None = None) -> None:
        super().__init__(study, source)
        if jobs != 1 and may_start_processes():
            each, free = engine_memory(source.data), shared_free_memory()
            self.count = jobs or max(1, min(available_cores(), int(_SHARE_FOR_ENGINES * free / each)))
            self._spare_memory = free - self.count * each
        self._patience = 0.0 if jobs else _WORTH_WORKERS
        self._thread = ThreadPoolExecutor(1)  # leaves this one free to answer Ctrl-C
        self._stack.callback(self._thread.shutdown, wait=False, cancel_futures=True)

    def expect(self, seconds: float) -> None:
        self._patience -= seconds
        if self._patience >= 0 or self.count == 1 or self.has_workers:
            return
        source, data = self._source, WorkerData(self._study, self._source)
        # The matrix of the counted window is shared too, although it could be made again from the rest.
        self._shared = self._stack.enter_context(closing(SharedObject(data, whole=(Counts,))))
        is_whole = data.source is source.data
        del data
        source.unload()
        if is_whole and "data" not in vars(source):  # the final test then need not load it again
            source.data = self._shared.mapped().source
        self._start_pool()
        self.has_workers = self.has_local_workers = True

    def _start_pool(self) -> None:
        self._pool = ProcessPool(self.count, self._shared)
        self._stack.callback(self._pool.kill)
        for _ in range(self.count):  # each task starts a worker, while this process goes on planning
            self._pool.submit(int)

    def _submit(self, phase: Phase, configs: list[Config], *, afresh: bool = False) -> Future[Scored]:
        if self.has_workers:
            return self._pool.submit(_score_in_pool, phase, configs, afresh)
        return self._thread.submit(score_batch, self._source.engine, self._study.objective(phase), configs)

    def _recover(self, error: Exception) -> None:
        """A worker mostly dies for lack of memory, so the pool starts again with one fewer."""
        if not isinstance(error, BrokenExecutor):
            raise error
        if self.count == 1:
            raise DsmoptError(f"All workers have died, perhaps for lack of memory: try --jobs 1. {RESUME}") from None
        self._pool.kill()
        self.count -= 1
        self._start_pool()


def _score_in_pool(phase: Phase, configs: list[Config], afresh: bool) -> Scored:
    return shared_object().score(phase, configs, afresh=afresh)
