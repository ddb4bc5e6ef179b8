"""The server that `dsmopt dashboard` starts."""

import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

import dsmopt
from dsmopt.api.runs import dashboard
from dsmopt.runs.importance import phase_two_grid, variance_shares
from dsmopt.runs.session import Session
from dsmopt.runs.watching import overview
from dsmopt.runs.watching.notes import markdown_text
from dsmopt.store.runs import load_runs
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
        for path in ("/dashboard/", study, "/csv/1", "/dsmopt/dashboard.js", study + "?key=wrong"):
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
        [terms] = json.loads(ask(server, f"/api/studies/{studies['tiny/overview']}/param_importances")[1])[
            "param_importances"
        ]
        shares = variance_shares(phase_two_grid(run), run.parameters, "score")
        assert {tuple(each["name"].split(" × ")): each["importance"] for each in terms} == shares
    with serving(dashboard(storage=str(run.store), port=0, blocks=True)) as server:
        assert set(listed(server)) == {*studies, *run.studies()}


def test_it_waits_for_a_run_that_is_starting(tiny):
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(dashboard, tiny, port=0)
        run_alone(tiny, search="random", trials=2)
        with waiting.result() as server:
            assert list(server.pages) == ["tiny/random-0/overview"]


def shown(server, name):
    """A study as the dashboard's page gets it, with its attributes as a mapping."""
    detail = json.loads(ask(server, f"/api/studies/{listed(server)[name]}")[1])
    return detail | {"user_attrs": {each["key"]: each["value"] for each in detail["user_attrs"]}}


def test_a_busy_port_is_not_taken_where_reusing_addresses_would_allow_it(uninterrupted, monkeypatch):
    monkeypatch.setattr("dsmopt.runs.watching.dashboard.os", SimpleNamespace(name="nt"))
    with dashboard(storage=str(uninterrupted.store), port=0) as server:
        assert not server._server.socket.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)


def test_charts_have_families_for_long_lists_and_no_axis_with_one_setting(world):
    study = world.vector_study()
    study["space"] |= {"VecSim": ["CosMod*", "PearsMod*", "L1"]}
    result = world.run(study, search="random", trials=60)
    with serving(dashboard(storage=world.storage, port=0)) as server:
        detail = shown(server, "vectors/random-0/overview")
    axes = {each["name"]: len(each["distribution"]["choices"]) for each in detail["union_search_space"]}
    assert set(axes) == {"VecSim family", "VecNorm", "MinWFWeight"}
    assert all(1 < labels <= 3 for labels in axes.values())
    for trial in detail["trials"]:
        [setting] = [each["value"] for each in trial["user_attrs"] if each["key"] == "VecSim"]
        [family] = [each["param_external_value"] for each in trial["params"] if each["name"] == "VecSim family"]
        assert setting.startswith(family)
    assert {each["name"]: each["param_external_value"] for each in detail["best_trials"][0]["params"]} == result.best
    assert "no full grid" in detail["user_attrs"]["What matters"]


def test_every_page_names_the_answer_whichever_search_found_it(tiny):
    dsmopt.run(tiny, search="random", trials=2, jobs=1, quiet=True)
    result = dsmopt.run(tiny, jobs=1, quiet=True)
    with serving(dashboard(port=0)) as server:
        pages = {name: shown(server, name) for name in listed(server)}
    assert {"tiny/random-0/overview", "tiny/overview", "tiny/phase1/VecSim"} < set(pages)
    for name, page in pages.items():
        assert page["user_attrs"]["Answer"] == str(result).splitlines()[0].replace("`", "")
        model = page["user_attrs"]["Answer's model"]
        assert model.startswith("Best Trial on this page" if name == "tiny/overview" else "Not Best Trial")
        assert all(f"{parameter}={setting}" in model for parameter, setting in result.best.items())
    for paragraph in str(result).replace("`", "").splitlines()[:3]:
        assert markdown_text(paragraph) in pages["tiny/overview"]["note"]["body"]


def test_a_run_that_is_killed_while_it_is_watched_does_not_look_live(tiny, monkeypatch):
    with ExitStack() as stack:
        servers = []

        def look_and_die(*_):
            servers.append(stack.enter_context(serving(dashboard(port=0))))
            assert shown(servers[0], "tiny/overview")["user_attrs"]["Progress"].startswith("Running: ")
            raise KeyboardInterrupt

        monkeypatch.setattr(Session, "revise", look_and_die)
        with pytest.raises(KeyboardInterrupt):
            run_alone(tiny)
        detail = shown(servers[0], "tiny/overview")
    assert detail["user_attrs"]["Progress"].startswith("Stopped: ")
    assert detail["note"]["body"].startswith("Stopped: ")


def test_an_overview_opened_from_the_list_is_right_through_a_whole_run(tiny, storage, browser, monkeypatch):
    paused, go_on, complete = threading.Semaphore(0), threading.Semaphore(0), Session.complete

    def pausing(session, plan):
        complete(session, plan)
        paused.release()
        go_on.acquire(timeout=120)

    def wait_for_phase(phase, progress):
        tab.get_by_text(progress).first.wait_for()
        chart = "document.getElementById('plot-history')"
        dots = f"{chart}?.data?.filter(trace => trace.mode === 'markers').flatMap(trace => trace.x)"
        [run] = load_runs(tiny, storage)
        numbers = [trial.number for trial in run.overview().trials]
        assert set(run.trials().loc[numbers, "phase"]) == {phase}
        # The chart is drawn a moment after the text.
        tab.wait_for_function(f"numbers => String({dots}) === String(numbers)", arg=numbers)
        axis = tab.evaluate(f"{chart}.querySelector('.ytitle').textContent")
        assert axis.endswith(run.record.sets[phase][0])

    monkeypatch.setattr(Session, "complete", pausing)
    monkeypatch.setattr(overview, "_SHARE_OF_TIME", float("inf"))
    tab, errors = browser.new_page(), []
    tab.set_default_timeout(60_000)
    tab.on("pageerror", lambda error: errors.append(error))
    tab.add_init_script("{ const every = setInterval; setInterval = (task, ms) => every(task, Math.min(ms, 500)); }")
    with ThreadPoolExecutor(1) as pool, ExitStack() as stack:
        stack.callback(go_on.release, 2)
        running = pool.submit(dsmopt.run, tiny, storage=storage, jobs=1, quiet=True)
        assert paused.acquire(timeout=120)
        tab.goto(stack.enter_context(serving(dashboard(storage=storage, port=0))).address)
        tab.get_by_text("tiny/overview").click()
        wait_for_phase("phase1", re.compile("Running: 152 of 152 trials in phase one and 0 of"))
        go_on.release()
        assert paused.acquire(timeout=120)
        wait_for_phase("phase2", re.compile(r"Running: .* and (\d+) of \1 trials in phase two"))
        go_on.release()
        score = running.result().tests[0].headline[0].score
        wait_for_phase("phase2", f"{score:.3f} (95% interval")
        tab.get_by_text("What matters in phase two").wait_for()
        tab.get_by_text("Finished after").first.wait_for()
        tab.close()
    assert not errors
