"""Scoring batches of configurations, in this process or on Dask workers. Workers return numbers and write nothing."""

import heapq
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.engine import Engine
from dsmopt.engine.planning import Batch, engine_memory
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.runtime.allocator import release_freed_memory
from dsmopt.runtime.cluster import available_cores, available_memory, open_cluster
from dsmopt.scoring.batch_scores import batch_scores
from dsmopt.study.study import Phase, Study

if TYPE_CHECKING:
    from distributed import Client

_WORTH_A_CLUSTER = 8.0  # estimated seconds of work
_QUEUED_PER_THREAD = 3  # keeps workers busy while this process writes
_GATHER_SECONDS = 2.0  # fewer, larger transactions are cheaper; this is also the most that a kill loses
_SHARE_FOR_ENGINES = 0.8  # of the free memory
_LONG_BATCH_SECONDS = 4.0
_RESUME = "All finished trials are saved, and the same command continues."


Scored = tuple[np.ndarray, np.ndarray]


def score_batch(engine: Engine, sets: Sequence[Benchmark], configs: Sequence[Config]) -> Scored:
    """For each configuration: Pearson, Spearman and H as the mean over the sets; and why it does not apply, or ""."""
    reasons = np.array([engine.why_not(config) or "" for config in configs], dtype=object)
    scores = np.full((len(configs), 3), np.nan)
    scores[reasons == ""] = _scores(engine, sets, list(compress(configs, reasons == "")))
    return scores, reasons


def _scores(engine: Engine, sets: Sequence[Benchmark], configs: Sequence[Config]) -> np.ndarray:
    try:
        return np.mean([batch_scores(engine, benchmark, configs) for benchmark in sets], axis=0)
    except Exception as error:
        if len(configs) > 1:  # halve the batch, to name the one that raises
            halves = configs[: len(configs) // 2], configs[len(configs) // 2 :]
            return np.concatenate([_scores(engine, sets, half) for half in halves])
        settings = ", ".join(f"{name}={setting}" for name, setting in configs[0].settings(engine.source.kind).items())
        raise DsmoptError(f"Scoring {settings} raised {type(error).__name__}: {error}. {_RESUME}") from error


def _fitted(study: Study, jobs: int | None) -> tuple[int, float]:
    """How many local workers there are, and the memory that they leave for SVDs."""
    each, free = engine_memory(study.source), available_memory()
    count = jobs or max(1, min(available_cores(), int(_SHARE_FOR_ENGINES * free / each)))
    return count, free - count * each


class Workers:
    """Scores in this process until the work is worth a cluster, or at once on one that the user asked for."""

    def __init__(
        self, study: Study, key: str, say: Callable[[str], None], jobs: int | None = None, scheduler: str | None = None
    ) -> None:
        self.count, self._spare_memory = (jobs or 1, math.inf) if scheduler or jobs == 1 else _fitted(study, jobs)
        self._study, self._key, self._say, self._scheduler = study, key, say, scheduler
        self._patience = 0.0 if jobs or scheduler else _WORTH_A_CLUSTER
        self._client: Client | None = None
        self._stack = ExitStack()
        # A thread leaves this one free to answer Ctrl-C. One BLAS thread everywhere gives the same last bits.
        self._executor: Executor = ThreadPoolExecutor(1)
        self._stack.callback(self._executor.shutdown, wait=False, cancel_futures=True)
        self._stack.enter_context(threadpool_limits(1))

    def close(self) -> None:
        self._stack.close()

    def expect(self, seconds: float) -> None:
        """Start the cluster, once the work that is done or coming pays for it."""
        self._patience -= seconds
        if self._client is None and seconds > 0 > self._patience and (self._scheduler or self.count > 1):
            self._connect()

    def _connect(self) -> None:
        from dsmopt.runs.worker_data import WorkerData

        self._client = client = self._stack.enter_context(open_cluster(self.count, self._scheduler))
        try:
            client.register_plugin(WorkerData(self._study), name=self._key)
        except Exception as error:
            raise DsmoptError(
                f"The workers cannot take the study's data ({type(error).__name__}: {error}). "
                "They need the same versions of Python and dsmopt as this process."
            ) from error
        if self._scheduler:
            self._stack.callback(self._release, client)
        else:  # no worker joins a cluster of our own, so its scheduler, which is in this process, needs no copy
            client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.worker_plugins.clear())
        self._study.unload()
        self._executor = client.get_executor(pure=False)
        if not (threads := self._threads()):
            self._say(f"Waiting for workers to join {self._scheduler}.")
        self.count = threads or 1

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
        if self._client:
            from dsmopt.runs.worker_data import score_on_worker

            task = partial(score_on_worker, self._key, phase)
        else:
            task = partial(score_batch, self._study.engine, self._study.sets(phase))
        waiting = list(batches)
        if self._client:  # long ones first, or one worker would still be at the last when the others have finished
            waiting.sort(key=lambda batch: -max(batch.seconds, _LONG_BATCH_SECONDS))
            release_freed_memory()  # planning and writing leave much of it, and the workers need the room
        running: dict[Future[Scored], Batch] = {}
        done: list[tuple[Any, ...]] = []
        due = time.monotonic() + _GATHER_SECONDS
        while waiting or running:
            failure = None
            try:
                room = self._room()
                while len(running) < room and (batch := self._take(waiting, running.values())):
                    running[self._executor.submit(task, [configs[index] for index in batch.indices])] = batch
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    done.append((running.pop(future).indices, *future.result()))
            except Exception as error:
                failure = error
            if done and (failure or time.monotonic() >= due or not (waiting or running)):
                yield tuple(map(np.concatenate, zip(*done, strict=True)))
                done, due = [], time.monotonic() + _GATHER_SECONDS
                if self._client:
                    release_freed_memory()
            if failure:
                raise self._explained(failure)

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
            raise DsmoptError(f"All workers have died, perhaps for lack of memory: try fewer --jobs. {_RESUME}")
        return _QUEUED_PER_THREAD * max(threads, 1)

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, DsmoptError) or self._client is None:
            return error
        cause = "Its workers kept dying" if type(error).__name__ == "KilledWorker" else "The scheduler is lost"
        return DsmoptError(f"The Dask cluster has failed. {cause} ({type(error).__name__}). {_RESUME}")
