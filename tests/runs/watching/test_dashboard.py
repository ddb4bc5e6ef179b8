"""The server that `dsmopt dashboard` starts."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import dsmopt
from dsmopt.api.runs import dashboard
from dsmopt.runs.importance import parameter_shares
from dsmopt.runs.session import Session
from dsmopt.runs.watching import overview
from tests.support.launching import run_alone


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve, daemon=True).start()
        try:
            yield server
        finally:
            server.stop()


def ask(server, path, method="GET", *, key=True, **headers):
    address = urlsplit(server.address)
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request(method, f"{path}?{address.query}" if key else path, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.read(), answer.getheader("Set-Cookie")


def listed(server):
    return {
        each["study_name"]: each["study_id"] for each in json.loads(ask(server, "/api/studies")[1])["study_summaries"]
    }


def test_it_answers_only_those_with_the_key_and_changes_nothing(uninterrupted):
    with serving(dashboard(storage=str(uninterrupted.store), port=0)) as server:
        assert urlsplit(server.address).hostname == "127.0.0.1"
        studies = listed(server)
        study = f"/api/studies/{studies['tiny/overview']}"
        status, _, cookie = ask(server, "/dashboard/")
        assert (status, ask(server, study, key=False, Cookie=cookie.split(";")[0])[0]) == (200, 200)
        assert ask(server, study, Host="localhost:9999")[0] == 200  # a forwarded port
        for path in ("/dashboard/", study, "/csv/1", "/dsmopt/stages", study + "?key=wrong"):
            assert ask(server, path, key=False, Cookie="dsmopt=é")[::2] == (403, None)
        for host in ("example.org", "127.0.0.1.example.org", "localhost@example.org"):
            assert ask(server, study, Host=host)[::2] == (403, None)
        for method, path in [("DELETE", study), ("POST", study + "/rename"), ("PUT", study + "/note")]:
            assert ask(server, path, method)[0] == 405
        assert listed(server) == studies


def test_it_lists_the_views_with_the_true_importance_and_the_blocks_on_request(uninterrupted):
    run = uninterrupted
    with serving(dashboard("tiny", storage=str(run.store), port=0)) as server:
        studies = listed(server)
        assert set(studies) == {"tiny/overview", *(f"tiny/phase1/{name}" for name in run.parameters)}
        [shown] = json.loads(ask(server, f"/api/studies/{studies['tiny/overview']}/param_importances")[1])[
            "param_importances"
        ]
        assert {each["name"]: each["importance"] for each in shown} == parameter_shares(run)
    with serving(dashboard(storage=str(run.store), port=0, blocks=True)) as server:
        assert set(listed(server)) == {*studies, *run.studies()}


def test_it_waits_for_a_run_that_is_starting(tiny):
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(dashboard, tiny, port=0)
        run_alone(tiny, search="random", trials=2)
        with waiting.result() as server:
            assert list(server.pages) == ["tiny/random-0/overview"]


def test_a_browser_follows_a_run_to_its_end(tiny, storage, monkeypatch):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    between_phases, go_on, revise = threading.Event(), threading.Event(), Session.revise

    def pausing(session, plan):
        between_phases.set()
        go_on.wait(120)
        revise(session, plan)

    monkeypatch.setattr(Session, "revise", pausing)
    monkeypatch.setattr(overview, "_SHARE_OF_TIME", float("inf"))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(dsmopt.run, tiny, storage=storage, jobs=1, quiet=True)
        assert between_phases.wait(120)
        with serving(dashboard(storage=storage, port=0)) as server, playwright.sync_playwright() as driver:
            flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
            tab, errors = driver.chromium.launch(executable_path=chromium, args=flags).new_page(), []
            tab.set_default_timeout(90_000)
            tab.on("pageerror", lambda error: errors.append(error))
            tab.goto(server.address)
            tab.get_by_text("tiny/overview").click()
            try:
                tab.get_by_text("Phase one, at 152 of").wait_for()
                tab.get_by_text("Best score so far").wait_for()
            finally:
                go_on.set()
            result = running.result()
            tab.get_by_text("What matters in phase two").wait_for()
            tab.get_by_text(f"{result.tests[0].headline[0].score:.3f} (95% interval").wait_for()
            assert not errors
