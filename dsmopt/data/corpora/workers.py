"""Sharing the work on a corpus among threads and local processes, or among the workers of a user's Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from dsmopt.errors import DsmoptError
from dsmopt.runtime.cluster import open_cluster
from dsmopt.runtime.processes import ProcessPool, may_start_processes
from dsmopt.runtime.threads import thread_count

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Shared = TypeVar("Shared")
_WAIT_FOR_WORKERS_SECONDS = 30
_TASKS_PER_WORKER = 3
_MOST_WAITING_PER_JOB = 8
_ITEMS_AHEAD = 4
_END: Any = object()


class Workers:
    """The calling process alone, with a thread for each core that it may use."""

    jobs = 1  # processes

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """Like the built-in `map`, for work in Python."""
        return map(function, items)

    def map_compiled(
        self, function: Callable[[Shared, Item], Outcome], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Outcome]:
        """For compiled work on something large. Threads do it, so that nothing is copied."""
        if (count := thread_count()) == 1:
            yield from (function(shared, item) for item in items)
            return
        with ThreadPoolExecutor(count) as threads:
            tasks = (threads.submit(function, shared, item) for item in items)
            yield from (task.result() for task in _started_ahead(tasks, count))

    def ahead(self, items: Iterator[Item]) -> Iterator[Item]:
        """The items. Given more than one core, a thread makes the next few meanwhile."""
        if thread_count() == 1:
            yield from items
            return
        with ThreadPoolExecutor(1) as thread:
            for task in _started_ahead(iter(lambda: thread.submit(next, items, _END), None), _ITEMS_AHEAD):
                if (item := task.result()) is _END:
                    return
                yield item


class _LocalWorkers(Workers):
    """The calling process with helpers, `jobs` in all."""

    def __init__(self, jobs: int, helpers: Executor) -> None:
        self.jobs, self._helpers = jobs, helpers

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        running: deque[Future[Outcome]] = deque()
        for item in items:
            if sum(not task.done() for task in running) < _TASKS_PER_WORKER * (self.jobs - 1):
                running.append(self._helpers.submit(function, item))
            else:
                running.append(Future())
                running[-1].set_result(function(item))
            while running and (running[0].done() or len(running) > _MOST_WAITING_PER_JOB * self.jobs):
                yield running.popleft().result()
        yield from (task.result() for task in running)


class _ClusterWorkers(Workers):
    def __init__(self, client: "Client") -> None:
        with _cluster_faults():  # a wrong address is reported before any reading
            client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_SECONDS)
        self.jobs, self._client = len(client.nthreads()), client

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        # Given a list as an argument, Dask would search each of its words for tasks.
        tasks = (self._client.submit(partial(function, item), pure=False) for item in items)
        return map(_result, _started_ahead(tasks, _MOST_WAITING_PER_JOB * self.jobs))

    def map_compiled(
        self, function: Callable[[Shared, Item], Outcome], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Outcome]:
        with _cluster_faults():  # every worker gets it once, so any of them can take over from one that is lost
            [sent] = self._client.scatter([shared], broadcast=True, hash=False, timeout=_WAIT_FOR_WORKERS_SECONDS)
        tasks = (self._client.submit(function, sent, item, pure=False) for item in items)
        return map(_result, _started_ahead(tasks, 2 * self.jobs))


def _started_ahead(tasks: Iterable[Any], ahead: int) -> Iterator[Any]:
    """The tasks in order, each once `ahead` later ones have been submitted."""
    running: deque[Any] = deque()
    for task in tasks:
        running.append(task)
        if len(running) > ahead:
            yield running.popleft()
    while running:
        yield running.popleft()


def _result(task: Any) -> Any:
    """Waits for as long as the cluster has workers."""
    with _cluster_faults():
        while True:
            try:
                return task.result(timeout=_WAIT_FOR_WORKERS_SECONDS)
            except TimeoutError:
                if not task.client.nthreads():
                    raise


@contextmanager
def open_workers(jobs: int, scheduler: str | None) -> Iterator[Workers]:
    if jobs < 1:
        raise DsmoptError(f"jobs must be at least 1, not {jobs}.")
    if scheduler:
        with open_cluster(scheduler) as client:
            yield _ClusterWorkers(client)
    elif jobs == 1:
        yield Workers()
    else:
        helpers = ProcessPool(jobs - 1) if may_start_processes() else ThreadPoolExecutor(jobs - 1)
        try:
            yield _LocalWorkers(jobs, helpers)
        except BrokenExecutor:
            raise DsmoptError("A helper process has died, perhaps for lack of memory. Try --jobs 1.") from None
        finally:
            helpers.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _cluster_faults() -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except (CancelledError, KilledWorker, OSError) as error:
        raise DsmoptError(f"The Dask cluster has no workers, or was lost ({error!r}). Count again.") from None
