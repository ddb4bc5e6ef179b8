"""What release 0.3.0 stored opens whole. `fixtures/make_project.py` made the project and noted its answers."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import dsmopt
from dsmopt.runtime.caches import cache_folder

PROJECT = Path(__file__).with_name("fixtures") / "project-0.3.0.tar.xz"
QUIETLY = {"jobs": 1, "quiet": True}


@pytest.fixture
def expected(tmp_path, monkeypatch):
    """The answers of 0.3.0, in a working directory that holds its project, with its cache."""
    with tarfile.open(PROJECT) as archive:
        archive.extraction_filter = lambda member, path: member
        archive.extractall(tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cache_folder("counts").parent.mkdir(parents=True)
    Path("cached-counts").rename(cache_folder("counts"))
    return json.loads(Path("expected.json").read_text())


def similarities(target, expected, within=1e-5):
    return pytest.approx(dsmopt.load_model(target).similarities(expected["pairs"]).tolist(), abs=within)


def test_counts_and_an_export_give_their_similarities(expected):
    assert similarities("counts.npz", expected) == expected["counts"]
    assert similarities("export.txt", expected) == expected["export"]


@pytest.mark.parametrize("name", ["thesis", "several"])
def test_a_finished_run_keeps_its_trials_and_its_answer(expected, name):
    result, before = dsmopt.run(f"{name}.toml", **QUIETLY), expected[name]
    assert dsmopt.results(f"{name}.toml")["score"].tolist() == before["scores"]
    assert result.best == before["best"]
    assert result.test["pairs-part3"]["h"] == pytest.approx(before["test"]["pairs-part3"]["h"])
    Path("counts.npz").unlink()
    Path("export.txt").unlink()
    assert similarities(f"{name}.toml", expected) == before["similarities"]


def test_a_stopped_run_goes_on_with_the_recommended_that_it_had(expected):
    result, before = dsmopt.run("stopped.toml", **QUIETLY), expected["stopped"]
    scores = dsmopt.results("stopped.toml")["score"].tolist()
    assert len(scores) > len(before["scores"])
    assert scores[: len(before["scores"])] == before["scores"]
    assert {each.name: each.settings for each in result.entrants}["Recommended"] == before["recommended"]


def test_a_corpus_that_now_counts_differently_is_told_so_and_its_winner_stays(expected):
    with pytest.raises(dsmopt.DsmoptError, match=r"now counts differently.*old counts, \S+npz"):
        dsmopt.run("wide.toml", **QUIETLY)
    shutil.rmtree("corpus")
    shutil.rmtree(cache_folder("counts"))
    assert "Mistakes" in dsmopt.write_report("wide.toml").read_text()
    for counts in Path("storage").glob("*.npz"):
        counts.unlink()
    # Its large basis is fitted again, with products of 16 bits.
    assert similarities("wide.toml", expected, within=1e-3) == expected["wide"]["similarities"]
    assert dsmopt.results("wide.toml")["score"].tolist() == expected["wide"]["scores"]
