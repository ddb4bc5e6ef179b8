"""optuna-dashboard on loopback. It runs in this process, so that no password passes through a command line."""

from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import optuna_dashboard

from dsmopt.errors import DsmoptError
from dsmopt.runtime.cluster import LOOPBACK
from dsmopt.store.database import Storage
from dsmopt.store.runs import load_runs

USUAL_PORT = 8080


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def dashboard(
    storage: Storage = None, port: int | None = None, study: str | None = None
) -> tuple[WSGIServer, dict[str, str]]:
    """A server that is ready to serve, and the address of each overview study's page."""
    runs = load_runs(study, storage)
    optuna_storage = runs[0].store.for_optuna()
    application = optuna_dashboard.wsgi(optuna_storage)
    try:
        server = make_server(LOOPBACK, USUAL_PORT if port is None else port, application, _Server, _QuietHandler)
    except OSError as error:
        if port is not None:
            raise DsmoptError(f"Cannot listen on port {port}: {error.strerror}. Name another with --port.") from None
        server = make_server(LOOPBACK, 0, application, _Server, _QuietHandler)
    studies = f"http://{LOOPBACK}:{server.server_port}/dashboard/studies"
    names = [name for run in runs for name in run.store.names(run.overview_name)]
    return server, {name: f"{studies}/{optuna_storage.get_study_id_from_name(name)}" for name in names}
