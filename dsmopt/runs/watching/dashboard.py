"""optuna-dashboard on loopback, read-only. It runs in this process, so that no password is in a command line."""

import json
import os
import re
import secrets
from collections.abc import Callable, Iterable
from importlib.resources import files
from socketserver import ThreadingMixIn
from typing import Any, Self
from urllib.parse import parse_qs
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

import optuna_dashboard
from optuna.storages import RDBStorage
from optuna.study._frozen import FrozenStudy

from dsmopt.errors import DsmoptError
from dsmopt.runs.watching.axes import make_readable
from dsmopt.runs.watching.notes import RUNNING, STOPPED
from dsmopt.runtime.cluster import LOOPBACK
from dsmopt.store.sql import BLOCK_NAME
from dsmopt.store.store import Store
from dsmopt.store.views import view_facts

USUAL_PORT = 8080
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)  # any port: it may be forwarded
_STUDY = re.compile(r"/api/studies/(\d+)(/param_importances)?")
_ADDED_TO_PAGE = b'<script src="/dsmopt/dashboard.js"></script><link rel="stylesheet" href="/dsmopt/dashboard.css">'
_OWN_FILES = {"/dsmopt/dashboard.js": "text/javascript", "/dsmopt/dashboard.css": "text/css"}

_Answer = tuple[str, list[tuple[str, str]], bytes]  # the status, the headers and the body


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def server_bind(self) -> None:
        # On POSIX that frees a port just closed; on Windows it takes a busy one.
        self.allow_reuse_address = os.name == "posix"
        super().server_bind()


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class _SomeStudies(RDBStorage):
    is_shown: Callable[[str], bool]

    def get_all_studies(self) -> list[FrozenStudy]:
        return [study for study in super().get_all_studies() if self.is_shown(study.study_name)]


class Dashboard:
    """A server that listens on loopback, and answers once `serve` is called.

    Attributes
    ----------
    address : str
        The list of studies. It holds the key, without which the server answers nobody.
    """

    def __init__(self, store: Store, port: int | None, name: str | None, *, blocks: bool) -> None:
        prefix = f"{name}/" if name else ""
        self._store, self._key = store, secrets.token_urlsafe(24)
        self._storage = store.for_optuna(_SomeStudies)
        self._storage.is_shown = lambda study: study.startswith(prefix) and (blocks or not BLOCK_NAME.fullmatch(study))
        try:
            self._server = self._listen(USUAL_PORT if port is None else port)
        except OSError as error:
            if port is not None:
                raise DsmoptError(
                    f"Cannot listen on port {port}: {error.strerror}. Name another with --port."
                ) from None
            self._server = self._listen(0)
        self._cookie = f"dsmopt-{self._server.server_port}={self._key}"
        self.address = self._address("")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.server_close()
        self._storage.engine.dispose()

    @property
    def pages(self) -> dict[str, str]:
        """The address of each overview, by its name."""
        studies = (study for study in self._storage.get_all_studies() if study.study_name.endswith("/overview"))
        return {study.study_name: self._address(f"studies/{study._study_id}") for study in studies}

    def serve(self) -> None:
        """Answer requests until Ctrl-C, or until another thread calls `stop`."""
        self._server.serve_forever(0.1)

    def stop(self) -> None:
        """End `serve`, from another thread."""
        self._server.shutdown()

    def _listen(self, port: int) -> WSGIServer:
        return make_server(LOOPBACK, port, self._guarded, _Server, _QuietHandler)

    def _address(self, page: str) -> str:
        return f"http://{LOOPBACK}:{self._server.server_port}/dashboard/{page}?key={self._key}"

    def _guarded(self, request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        """Other users of the machine reach loopback, and so does a web page whose own name was made to point there."""
        key = parse_qs(request.get("QUERY_STRING", "")).get("key", [""])[0]
        cookies = [cookie.strip() for cookie in request.get("HTTP_COOKIE", "").split(";")]
        if not _OWN_HOST.fullmatch(request.get("HTTP_HOST", "")):
            return _refuse(respond, "403 Forbidden", f"This dashboard answers only at {LOOPBACK} and localhost.")
        if not (_is_same(key, self._key) or any(_is_same(cookie, self._cookie) for cookie in cookies)):
            return _refuse(respond, "403 Forbidden", "Open the whole address that `dsmopt dashboard` printed.")
        if request["REQUEST_METHOD"] not in ("GET", "HEAD"):
            return _refuse(respond, "405 Method Not Allowed", "This dashboard is read-only.")
        status, headers, body = self._answer(request)
        headers = [header for header in headers if header[0].lower() != "content-length"]
        headers += [("Content-Length", str(len(body))), ("Referrer-Policy", "no-referrer")]
        respond(status, [*headers, ("Set-Cookie", f"{self._cookie}; Path=/; HttpOnly; SameSite=Strict")])
        return [body]

    def _answer(self, request: WSGIEnvironment) -> _Answer:
        path = request["PATH_INFO"].rstrip("/")
        if path in _OWN_FILES:
            content = (files(__package__) / path.split("/")[-1]).read_bytes()
            return "200 OK", [("Content-Type", _OWN_FILES[path])], content
        if path.startswith("/dashboard"):  # the browser may hold the page as another server gave it
            afresh = {key: request[key] for key in request if not key.startswith("HTTP_IF_")}
            status, headers, body = self._stock(afresh)
            return status, headers, body.replace(b"</head>", _ADDED_TO_PAGE + b"</head>")
        if path == "/api/studies":  # a page prefers the list's attributes to its own, and never refreshes them
            studies = json.loads(self._stock(request)[2])["study_summaries"]
            return _as_json({"study_summaries": [study | {"user_attrs": None} for study in studies]})
        if (match := _STUDY.fullmatch(path)) and (facts := self._facts(int(match[1]))) is not None:
            return _as_json(_importances(facts) if match[2] else self._view(request, facts))
        return self._stock(request)

    def _stock(self, request: WSGIEnvironment) -> _Answer:
        """Return optuna-dashboard's own answer. An application that lived on would keep trials that were replaced."""
        answer: list = []
        pieces = optuna_dashboard.wsgi(self._storage)(request, lambda *start: answer.extend(start))
        body = b"".join(pieces)
        getattr(pieces, "close", lambda: None)()
        return answer[0], answer[1], body

    def _facts(self, study: int) -> dict[str, Any] | None:
        """Return what is kept about a view; None for any other study."""
        try:
            return view_facts(self._store)[self._storage.get_study_name_from_id(study)]
        except KeyError:
            return None

    def _view(self, request: WSGIEnvironment, facts: dict[str, Any]) -> dict[str, Any]:
        """Return a view as the dashboard is to show it. A launch that was killed could not say that it has stopped."""
        body = self._stock(request)[2].decode()
        if facts.get("running") and not self._store.database.is_locked(tuple(facts["running"])):
            body = body.replace(f'"{RUNNING}', f'"{STOPPED}')
        make_readable(detail := json.loads(body))
        return detail


def _importances(facts: dict[str, Any]) -> dict[str, Any]:
    """Return the true shares, or none where there is no full grid. Optuna's estimate would mislead there."""
    shares = facts.get("shares", {}).items()
    return {"param_importances": [[{"name": name, "importance": share} for name, share in shares]]}


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _as_json(value: object) -> _Answer:
    return "200 OK", [("Content-Type", "application/json")], json.dumps(value).encode()


def _refuse(respond: StartResponse, status: str, reason: str) -> list[bytes]:
    respond(status, [("Content-Type", "application/json")])
    return [json.dumps({"reason": reason}).encode()]
