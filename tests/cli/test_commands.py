import csv
import io
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import dsmopt
from dsmopt.cli import app
from dsmopt.store.runs import load_runs
from tests.support.launching import after_writes, run_alone


def dsmopt_command(*arguments, input=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)


def test_run_prints_the_winner_and_its_test_as_python_returns_them(tiny, storage, uninterrupted):
    output = dsmopt_command("run", tiny, "--storage", storage, "--jobs", 1, "--json")
    printed = json.loads(output.stdout)
    assert (printed["best"], printed["score"]) == (uninterrupted.winner.settings(), uninterrupted.score)
    assert printed["evaluations"] == len(uninterrupted.trials())
    assert "Phase one: 152 trials on pairs-part1" in output.stderr
    assert Path(printed["report"]).is_file()

    test = dsmopt.split("pairs.tsv")[2]
    [expected] = dsmopt.evaluate(
        "counts.tsv", test, [printed["best"]], stop_words=Path("stop.txt").read_text().split(), unknown="drop"
    )["h"]
    assert printed["test"][test.name]["h"] == pytest.approx(expected)
    assert dsmopt.run(tiny, storage=storage).test == printed["test"]


def test_status_and_results_work_during_a_run(tiny, storage, monkeypatch):
    seen = {}

    def look():
        [seen["status"]] = json.loads(dsmopt_command("status", tiny, "--storage", storage, "--json").stdout)
        seen["rows"] = list(csv.DictReader(io.StringIO(dsmopt_command("results", tiny, "--storage", storage).stdout)))

    after_writes(monkeypatch, 1, look)
    run = run_alone(tiny, storage)
    assert (seen["status"]["state"], seen["status"]["best"]) == ("running", None)
    assert seen["status"]["phases"]["phase1"] == {"done": 152, "planned": 152}
    assert {(row["search"], row["phase"]) for row in seen["rows"]} == {("heuristic", "phase1")}
    assert [float(row["h"]) for row in seen["rows"]] == run.trials("phase1")["h"].tolist()
    assert f"finished  152 of 152  {run.done('phase2')} of" in dsmopt_command("status", "--storage", storage).stdout


def test_delete_asks_first(tiny):
    run_alone(tiny)
    for answer in ("n\n", ""):
        assert dsmopt_command("delete", "tiny", input=answer).exit_code == 1
        assert load_runs(tiny)[0].finished
    assert dsmopt_command("delete", "tiny", input="y\n").exit_code == 0
    with pytest.raises(dsmopt.DsmoptError, match="no run of 'tiny'"):
        load_runs(tiny)


def test_reading_creates_no_store(tiny):
    for command in (["status"], ["results", tiny], ["dashboard", "--wait", 0], ["delete", tiny]):
        with pytest.raises(dsmopt.DsmoptError, match="has no run"):
            dsmopt_command(*command)
    assert not Path("storage").exists()


def test_a_tilde_means_the_home_folder_wherever_a_path_is_taken(tiny, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("HOME", str(tiny.parent))
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    (tiny.parent / "text.txt").write_text("Mice hide from cats")
    study = ["~/tiny.toml", "--storage=~/store.db"]
    dsmopt.run("~/tiny.toml", storage="~/store.db", jobs=1, quiet=True)
    written = {
        "counts.npz": ["count", "~/text.txt"],
        "new.toml": ["init", "~/counts.tsv", "~/pairs.tsv"],
        "page": ["report", *study],
        "model.npz": ["export", *study],
        "tables/compared.csv": ["compare", *study],
    }
    for name, arguments in written.items():
        dsmopt_command(*arguments, f"--output=~/{name}")
        assert (tiny.parent / name).exists()
    assert dsmopt_command("check", "~/new.toml").exit_code == 0
    assert not list(Path().iterdir())


def test_a_study_file_in_place_of_a_source_is_named_as_such(tiny):
    with pytest.raises(dsmopt.DsmoptError, match="is a study file"):
        dsmopt.evaluate(tiny, "pairs.tsv")


def test_only_the_first_run_says_that_it_compiles_even_after_a_check(tiny, tmp_path, monkeypatch):
    def messages(*arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0
        return " ".join(done.stderr.split())

    monkeypatch.setattr("numba.core.config.CACHE_DIR", str(tmp_path / "jit"))  # as after a new install
    messages("check", tiny)
    assert "first run compiles" in messages("run", tiny, "--search", "random", "--trials", "1", "--jobs", "1")
    assert "first run compiles" not in messages("evaluate", "counts.tsv", "pairs.tsv")
