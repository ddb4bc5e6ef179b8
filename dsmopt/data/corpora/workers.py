"""Sharing the work on a corpus among Dask workers, which start while the work goes on, and among threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from dsmopt.errors import DsmoptError
from dsmopt.runtime.cluster import open_cluster

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Shared = TypeVar("Shared")
_WAIT_FOR_WORKERS_SECONDS = 30
_TASKS_PER_WORKER = 3
_MOST_WAITING_PER_JOB = 8
_BLOCKS_AHEAD = 4


class Workers:
    """The calling process alone, with local Dask workers (`jobs` processes in all), or with the user's cluster."""

    def __init__(self, starting: "Future[Client] | None" = None, jobs: int = 1, is_local: bool = True) -> None:
        self._starting, self._is_local = starting, is_local
        self.jobs = jobs

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """Like the built-in `map`, for work in Python. This process helps while the workers start or are busy."""
        running: deque[Any] = deque()
        for item in items:
            if client := self._client_with_room(running):
                running.append(client.submit(_Call.result, _Call(function, item), pure=False))
            else:
                running.append(Future())
                running[-1].set_result(function(item))
            while running and (running[0].done() or len(running) > _MOST_WAITING_PER_JOB * self.jobs):
                yield _result(running.popleft())
        while running:
            yield _result(running.popleft())

    def _client_with_room(self, running: Iterable[Any]) -> "Client | None":
        if not (self._starting and self._starting.done()):
            return None
        is_busy = sum(not task.done() for task in running) >= _TASKS_PER_WORKER * (self.jobs - 1)
        return None if self._is_local and is_busy else self._starting.result()

    def map_compiled(
        self, function: Callable[[Shared, Item], Outcome], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Outcome]:
        """For compiled work on something large. On one machine threads do it, so that nothing is copied."""
        if self._starting is None:
            yield from (function(shared, item) for item in items)
        elif self._is_local:
            with ThreadPoolExecutor(self.jobs) as threads:
                tasks = (threads.submit(function, shared, item) for item in items)
                yield from (task.result() for task in _started_ahead(tasks, self.jobs))
        else:  # every worker gets it once, so any of them can take over from one that is lost
            client = self._starting.result()
            with _cluster_faults():
                [sent] = client.scatter([shared], broadcast=True, hash=False, timeout=_WAIT_FOR_WORKERS_SECONDS)
            remote = (client.submit(function, sent, item, pure=False) for item in items)
            yield from map(_result, _started_ahead(remote, 2 * self.jobs))

    def ahead(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """The blocks. Given more than one core, a thread makes the next few meanwhile."""
        if self._starting is None:
            yield from blocks
            return
        with ThreadPoolExecutor(1) as thread:
            for task in _started_ahead(iter(lambda: thread.submit(next, blocks, None), None), _BLOCKS_AHEAD):
                if (block := task.result()) is None:
                    return
                yield block


class _Call:
    """A function and its argument in one object, as Dask would search every item of a list for tasks."""

    def __init__(self, function: Callable, argument: object) -> None:
        self._function, self._argument = function, argument

    def result(self) -> object:
        return self._function(self._argument)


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
    if isinstance(task, Future):
        return task.result()
    with _cluster_faults():
        return _result_while_there_are_workers(task)


def _result_while_there_are_workers(task: Any) -> object:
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
    if jobs == 1 and not scheduler:
        yield Workers()
        return
    with ExitStack() as stack, ThreadPoolExecutor(1) as thread:
        starting = thread.submit(stack.enter_context, open_cluster(max(jobs - 1, 1), scheduler))
        if scheduler:  # a wrong address is reported before any reading
            with _cluster_faults():
                starting.result().wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_SECONDS)
            jobs = len(starting.result().nthreads())
        yield Workers(starting, jobs, is_local=not scheduler)


@contextmanager
def _cluster_faults() -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except (CancelledError, KilledWorker, OSError) as error:
        raise DsmoptError(f"The Dask cluster has no workers, or was lost ({error!r}). Count again.") from None
