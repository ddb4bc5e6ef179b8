"""Scoring batches of configurations, in this process or on Dask workers. Workers return numbers and write nothing."""

import heapq
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from dsmopt.data.counts.source import Counts
from dsmopt.engine.planning import Batch, engine_memory
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.runs.batch_scoring import RESUME, Scored, score_batch
from dsmopt.runtime.allocator import release_freed_memory
from dsmopt.runtime.cluster import available_cores, open_cluster
from dsmopt.runtime.memory import shared_free_memory
from dsmopt.runtime.shared_memory import mapped, shared_file
from dsmopt.study.sources import StudySource
from dsmopt.study.study import Phase, Study

if TYPE_CHECKING:
    from distributed import Client

    from dsmopt.runs.worker_data import WorkerData

_WORTH_A_CLUSTER = 8.0  # estimated seconds of work
_QUEUED_PER_THREAD = 3  # keeps workers busy while this process writes
_GATHER_SECONDS = 2.0  # fewer, larger transactions are cheaper; this is also the most that a kill loses
_SHARE_FOR_ENGINES = 0.8  # of the free memory
_LONG_BATCH_SECONDS = 4.0
_QUIET_SECONDS = 5.0  # without a result, after which we ask a cluster how its workers are
_PAUSED_SECONDS = 60.0


def _fitted(source: StudySource, jobs: int | None) -> tuple[int, float]:
    """How many local workers there are, and the memory that they leave for SVDs."""
    each, free = engine_memory(source.data), shared_free_memory()
    count = jobs or max(1, min(available_cores(), int(_SHARE_FOR_ENGINES * free / each)))
    return count, free - count * each


class Workers:
    """Scores in this process until the work is worth a cluster, or at once on one that the user asked for."""

    def __init__(
        self,
        study: Study,
        source: StudySource,
        key: str,
        say: Callable[[str], None],
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.count, self._spare_memory = (jobs or 1, math.inf) if scheduler or jobs == 1 else _fitted(source, jobs)
        self._source = source
        self._study, self._key, self._say, self._scheduler = study, key, say, scheduler
        self._patience = 0.0 if jobs or scheduler else _WORTH_A_CLUSTER
        self._client: Client | None = None
        self._starting: Future[Client] | None = None
        self._stack, self._said = ExitStack(), ""
        # A thread leaves this one free to answer Ctrl-C. One BLAS thread everywhere gives the same last bits.
        self._executor: Executor = ThreadPoolExecutor(1)
        self._stack.callback(self._executor.shutdown, wait=False, cancel_futures=True)
        self._stack.enter_context(threadpool_limits(1))

    def close(self) -> None:
        if self._starting:
            wait([self._starting])
        self._stack.close()

    def expect(self, seconds: float) -> None:
        """Start the cluster, once the work that is done or coming pays for it."""
        self._patience -= seconds
        if seconds > 0 > self._patience:
            self.start()
        if self._starting and self._client is None:
            self._client = self._starting.result()
            self._executor, self.count = self._client.get_executor(pure=False), self._threads() or 1

    def start(self) -> None:
        """Let the workers start up, if there are to be any, while this process goes on planning."""
        if self._starting or not (self._scheduler or self.count > 1):
            return
        from dsmopt.runs.worker_data import WorkerData  # Dask is slow to import

        source, data = self._source, WorkerData(self._study, self._source, self._key)
        if self._scheduler:
            client, self._starting = self._join(data), Future()
            self._starting.set_result(client)
            source.unload()
        else:
            # The matrix of the counted window is shared too, although it could be made again from the rest.
            file = self._stack.enter_context(shared_file(data, whole=(Counts,)))
            is_whole = data.source is source.data
            del data
            source.unload()
            if is_whole and "data" not in vars(source):  # the final test then need not load it again
                source.data = mapped(file.fileno()).source
            self._starting = self._executor.submit(self._stack.enter_context, open_cluster(self.count, plugin=file))

    @property
    def are_our_own(self) -> bool:
        """Whether workers are running that share this process's cache folder."""
        return self._client is not None and not self._scheduler

    def score_aside(self, phase: Phase, configs: Sequence[Config], batches: Sequence[Batch]) -> list[Future[Scored]]:
        """Hand these out beside the search's batches, if there is memory to spare."""
        if self.count * sum(each.memory for each in batches) > self._spare_memory:
            return []
        task = partial(self._task(phase), afresh=True)
        return [self._submit(task, configs, batch) for batch in batches]

    def _submit(self, task: Callable[..., Scored], configs: Sequence[Config], batch: Batch) -> Future[Scored]:
        # Given a list as an argument, Dask would search each of its settings for tasks.
        return self._executor.submit(partial(task, [configs[index] for index in batch.indices]))

    def _task(self, phase: Phase) -> Callable[..., Scored]:
        if self._client is None:
            return partial(score_batch, self._source.engine, self._study.objective(phase))
        from dsmopt.runs.worker_data import score_on_worker

        return partial(score_on_worker, self._key, phase)

    def _join(self, data: "WorkerData") -> "Client":
        client = self._stack.enter_context(open_cluster(scheduler=self._scheduler))
        try:
            client.register_plugin(data, name=self._key)
        except Exception as error:
            raise DsmoptError(
                f"The workers cannot take the study's data ({type(error).__name__}: {error}). "
                "They need the same versions of Python and dsmopt as this process."
            ) from error
        self._stack.callback(self._release, client)
        return client

    def _release(self, client: "Client") -> None:
        """Free the data on a cluster that outlives us. A busy or lost one must not hold up Ctrl-C."""

        def unregister() -> None:
            with suppress(Exception):
                client.unregister_worker_plugin(self._key)

        thread = threading.Thread(target=unregister, daemon=True)
        thread.start()
        thread.join(0.5)

    def _threads(self) -> int:
        assert self._client is not None
        return sum(self._client.nthreads().values())

    def scores(
        self, phase: Phase, configs: Sequence[Config], batches: Sequence[Batch]
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """Every few seconds, the positions in `configs` that are newly done, their scores and their reasons."""
        task, waiting = self._task(phase), list(batches)
        if self._client:  # long ones first, or one worker would still be at the last when the others have finished
            waiting.sort(key=lambda batch: -max(batch.seconds, _LONG_BATCH_SECONDS))
            release_freed_memory()  # planning and writing leave much of it, and the workers need the room
        running: dict[Future[Scored], Batch] = {}
        done: list[tuple[Any, ...]] = []
        last_result = time.monotonic()
        due = last_result + _GATHER_SECONDS
        while waiting or running:
            failure = None
            try:
                room = self._room()
                while len(running) < room and (batch := self._take(waiting, running.values())):
                    running[self._submit(task, configs, batch)] = batch
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    done.append((running.pop(future).indices, *future.result()))
                    last_result, self._said = time.monotonic(), ""
                if self._scheduler and (quiet := time.monotonic() - last_result) > _QUIET_SECONDS:
                    self._explain_the_wait(quiet)
            except Exception as error:
                failure = error
            if done and (failure or time.monotonic() >= due or not (waiting or running)):
                yield tuple(map(np.concatenate, zip(*done, strict=True)))
                done, due = [], time.monotonic() + _GATHER_SECONDS
                if self._client:
                    release_freed_memory()
            if failure:
                raise self._explained(failure)

    def _explain_the_wait(self, seconds: float) -> None:
        """A user's cluster may have no worker, or only some that Dask has paused and may never let go on."""
        assert self._client is not None and self._client.scheduler is not None
        workers = self._client.sync(self._client.scheduler.identity)["workers"].values()
        paused = [worker for worker in workers if worker["status"] == "paused"]
        reason = "" if workers else f"Waiting for workers to join {self._scheduler}."
        if paused:
            reason = (
                f"Dask has paused {len(paused)} of its {len(workers)} workers, which are near their --memory-limit. "
                "Start fewer workers with more memory each."
            )
            at_work = any(worker["metrics"].get("task_counts", {}).get("executing") for worker in workers)
            if seconds > _PAUSED_SECONDS and not at_work:
                raise DsmoptError(f"{reason} {RESUME}")
        if reason and reason != self._said:
            self._say(reason)
        self._said = reason

    def _take(self, waiting: list[Batch], running: Collection[Batch]) -> Batch | None:
        """The first batch that fits in memory beside any of those that were handed out."""
        beside = sum(heapq.nlargest(self.count - 1, (batch.memory for batch in running)))
        for at, batch in enumerate(waiting):
            if not (beside and batch.memory) or beside + batch.memory <= self._spare_memory:
                return waiting.pop(at)
        return None

    def _room(self) -> int:
        if self._client is None:
            return 1
        threads = self._threads()
        if not threads and not self._scheduler:
            raise DsmoptError(f"All workers have died, perhaps for lack of memory: try fewer --jobs. {RESUME}")
        return _QUEUED_PER_THREAD * max(threads, 1)

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, DsmoptError) or self._client is None:
            return error
        cause = "Its workers kept dying" if type(error).__name__ == "KilledWorker" else "The scheduler is lost"
        return DsmoptError(f"The Dask cluster has failed. {cause} ({type(error).__name__}). {RESUME}")
