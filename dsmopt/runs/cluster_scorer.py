"""Having batches scored on a Dask cluster that the user runs."""

import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.runs.batch_scoring import RESUME, Scored, WorkerData
from dsmopt.runs.scorers import Scorer
from dsmopt.runtime.caches import digest
from dsmopt.runtime.cluster import open_cluster
from dsmopt.store.runs import Run
from dsmopt.study.sources import StudySource
from dsmopt.study.study import Phase, Study

_QUIET_SECONDS = 5.0  # without a result, after which we ask how the workers are
_PAUSED_SECONDS = 60.0


class ClusterScorer(Scorer):
    """The scheduler hands the study's data to each worker, also to those that join later."""

    def __init__(self, study: Study, source: StudySource, address: str, run: Run, tell: Callable[[str], None]) -> None:
        super().__init__(study, source)
        self._address, self._tell, self._told = address, tell, ""
        # The same key at a resume replaces the data that a killed launch has left on the cluster.
        self._key = f"dsmopt-{digest((socket.gethostname(), str(run.store), run.prefix))}"

    def expect(self, seconds: float) -> None:
        if self.has_workers or not seconds:
            return
        self._client = self._stack.enter_context(open_cluster(self._address))
        from distributed import WorkerPlugin

        plugin = WorkerPlugin()
        vars(plugin)["data"] = WorkerData(self._study, self._source)
        try:
            self._client.register_plugin(plugin, name=self._key)
        except Exception as error:
            raise DsmoptError(
                f"The workers cannot take the study's data ({type(error).__name__}: {error}). "
                "They need the same versions of Python and dsmopt as this process."
            ) from error
        self._stack.callback(self._release)
        self._source.unload()
        self._executor, self.has_workers = self._client.get_executor(pure=False), True
        self._while_waiting(0)

    def _release(self) -> None:
        """Free the data on the cluster, which outlives us. A busy or lost one must not hold up Ctrl-C."""

        def unregister() -> None:
            with suppress(Exception):
                self._client.unregister_worker_plugin(self._key)

        thread = threading.Thread(target=unregister, daemon=True)
        thread.start()
        thread.join(0.5)

    def _submit(self, phase: Phase, configs: list[Config], *, afresh: bool = False) -> Future[Scored]:
        # Given a list as an argument, Dask would search each of its settings for tasks.
        return self._executor.submit(partial(_score_on_worker, self._key, phase, configs))

    def _recover(self, error: Exception) -> None:
        if isinstance(error, DsmoptError):
            raise error
        cause = "Its workers kept dying" if type(error).__name__ == "KilledWorker" else "The scheduler is lost"
        raise DsmoptError(f"The Dask cluster has failed. {cause} ({type(error).__name__}). {RESUME}") from None

    def _while_waiting(self, seconds: float) -> None:
        """The cluster may have no worker, or only some that Dask has paused and may never let go on."""
        self.count = sum(self._client.nthreads().values()) or 1
        if seconds <= _QUIET_SECONDS:
            return
        assert self._client.scheduler is not None
        workers = self._client.sync(self._client.scheduler.identity)["workers"].values()
        reason = "" if workers else f"Waiting for workers to join {self._address}."
        if paused := [worker for worker in workers if worker["status"] == "paused"]:
            reason = (
                f"Dask has paused {len(paused)} of its {len(workers)} workers, which are near their --memory-limit. "
                "Start fewer workers with more memory each."
            )
            at_work = any(worker["metrics"].get("task_counts", {}).get("executing") for worker in workers)
            if seconds > _PAUSED_SECONDS and not at_work:
                raise DsmoptError(f"{reason} {RESUME}")
        if reason and reason != self._told:
            self._tell(reason)
        self._told = reason


def _score_on_worker(key: str, phase: Phase, configs: list[Config]) -> Scored:
    from distributed import get_worker

    return vars(get_worker().plugins[key])["data"].score(phase, configs)
