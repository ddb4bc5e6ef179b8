"""The mixture of a study's sources."""

import pickle

import numpy as np
import pytest

import dsmopt
from dsmopt import DsmoptError, DsmoptWarning
from dsmopt.store.runs import JointRun, load_runs
from dsmopt.study.study import open_study
from tests.support.world import WORDS, World

SETS = '[benchmarks]\nphase1 = "first.tsv"\nphase2 = "second.tsv"\ntest = "=<u>test.tsv"\n'
SPACE = '[space]\nVecSim = ["Cos", "L1"]\nFeatTransf = "NoTransf"\nMinWFWeight = "NoLimit"\nVecNorm = "L2"\n'
BASIC = '[basic]\nVecSim = "Cos"\nFeatTransf = "NoTransf"\nMinWFWeight = "NoLimit"\nVecNorm = "L2"\n'


def with_two_noisy_sources(folder, keys=""):
    """Each has the true meanings with noise of its own, and lacks two words that the other has."""
    world = World(folder)
    meanings = np.random.default_rng(0).normal(size=(len(WORDS), 4))
    meanings /= np.linalg.norm(meanings, axis=1, keepdims=True)
    for seed, (name, kept) in enumerate({"a.txt": slice(2, None), "b.txt": slice(-2)}.items(), 1):
        matrix = meanings + np.random.default_rng(seed).normal(0, 0.35, meanings.shape)
        lines = [f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, matrix, strict=True)]
        (folder / name).write_text("".join(lines[kept]))
    world.study.write_text(
        f'name = "two"\nsource = ["a.txt", "b.txt"]\nobjective = "spearman"\n{keys}\n{SETS}{SPACE}{BASIC}'
    )
    return world


@pytest.fixture
def two(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return with_two_noisy_sources(tmp_path)


@pytest.mark.parametrize("search", ["heuristic", "grid", "adaptive", "tpe", "random"])
def test_every_search_tries_the_shares(two, search):
    result = two.run(search=search, trials=None if search in ("heuristic", "grid") else 45)
    trials = dsmopt.results(two.study, storage=two.storage)
    assert len({setting for setting in trials["Source"] if setting.startswith("mixture ")}) >= 5
    assert result.best["Source"].startswith("mixture ")
    assert result.sources.sources[0].kind == "mixture"


def test_the_winner_is_the_tested_mixture_and_the_summary_sets_it_against_each_source(two, cli, tmp_path):
    summary = " ".join(cli("run", two.study, "--storage", two.storage, "--search", "grid").split())
    assert summary.startswith("The mixture ") and "a.txt alone" in summary and "b.txt alone" in summary
    result = two.run(search="grid")
    mixed, *alone = result.sources.tests[0].rows("spearman")
    assert mixed.model == "mixture" and all(row.difference > 0 for row in alone)
    cli("export", two.study, "--storage", two.storage, "--output", tmp_path / "winner.dsmopt")
    (tmp_path / "a.txt").unlink()
    model = dsmopt.load_model(tmp_path / "winner.dsmopt")
    assert set(model) == set(WORDS) and model.settings == result.best
    known = [pair for pair in two.test[:-2] if set(pair[:2]) <= set(WORDS[2:-2])]
    similarities = model.similarities([pair[:2] for pair in known])
    pearson = np.corrcoef(similarities, [pair[2] for pair in known])[0, 1]
    assert pearson == pytest.approx(result.test["=<u>test"]["pearson"], abs=1e-6)


def test_the_file_can_narrow_the_shares_and_a_search_is_not_over_before_they_are_tried(two):
    two.study.write_text(two.study.read_text().replace("[space]", '[space]\nSource = ["30% a.txt *", "mixture 50%*"]'))
    two.run(search="grid")
    runs = load_runs(two.study, two.storage)
    assert JointRun(runs).concluded and not JointRun(run for run in runs if run.source != "mixture").concluded
    assert set(dsmopt.results(two.study, storage=two.storage)["Source"]) == {
        *("a.txt", "b.txt", "mixture 30% a.txt + 70% b.txt", "mixture 50% a.txt + 50% b.txt")
    }


def test_counts_take_part_as_recommended_and_a_worker_can_have_the_whole_mixture(two):
    study = open_study({"source": ["counts.npz", "a.txt"], "benchmarks": {"split": "first.tsv"}})
    mixture = study.mixture.data
    assert mixture.variants[0] == "mixture 90% a.txt + 10% counts.npz"
    rows = np.arange(len(WORDS))
    assert pickle.loads(pickle.dumps(mixture)).take(rows) == pytest.approx(mixture.take(rows), abs=1e-6)


def test_sources_that_cannot_be_mixed_are_searched_apart_unless_the_file_asks_for_a_mixture(two):
    lines = (two.folder / "a.txt").read_text().splitlines()
    (two.folder / "a.txt").write_text("".join(f"{line}{' 0' * 66}\n" for line in lines))
    text = two.study.read_text()
    two.study.write_text(f"mixture = true\n{text}")
    with pytest.raises(DsmoptError, match="share only 56 words, and mixing them takes 70"):
        two.run(search="grid")
    two.study.write_text(text)
    with pytest.warns(DsmoptWarning, match="searched only apart"):
        result = two.run(search="grid")
    assert sorted(best.name for best in result.sources.sources) == ["a.txt", "b.txt"]
    assert two.run(search="grid") == result
