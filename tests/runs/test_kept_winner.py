"""A finished run answers from its saved winner, whatever becomes of its corpus and of the cache."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import dsmopt
from dsmopt import DsmoptError
from tests.support.launching import edit
from tests.support.prose import rated_pairs, text

PAIRS = [("nounau", "nounav"), ("nounau", "verbbu")]
QUIETLY = {"jobs": 1, "quiet": True}
SPACE = {"VecSim": ["Cos", "Pears"], "Weight": "Pmi", "FeatTransf": "NoTransf", "DimRed": "NoDimRed", "VecNorm": "L2"}
SPACE |= {
    "Smooth": "NoSmooth",
    "StopW": "false",
    "MinWFFreq": "NoLimit",
    "MinWFWeight": "Zero 0",
    "MinFFreq": "NoLimit",
}
STUDY = """language = "en"
search = "grid"
[corpus]
files = ["."]
lemmas = false
[benchmarks]
split = "pairs.csv"
[space]
""" + "".join(f"{name} = {settings!r}\n" for name, settings in SPACE.items())


@pytest.fixture
def finished(tmp_path, monkeypatch):
    """The winner's similarities, after a run whose corpus is the working directory, store and all."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("a.txt").write_text(text(200))
    Path("b.txt").write_text(text(100, seed=1))
    pd.DataFrame(rated_pairs(90), columns=["word1", "word2", "rating"]).to_csv("pairs.csv", index=False)
    Path("s.toml").write_text(STUDY)
    best = dsmopt.run("s.toml", **QUIETLY).best
    return pytest.approx(dsmopt.load_model("s.toml", best).similarities(PAIRS), abs=1e-6)


def kept(suffix):
    return list(Path("storage").glob(f"*{suffix}"))


def test_the_winner_and_its_report_need_neither_corpus_nor_counts(finished):
    for file in [Path("a.txt"), Path("b.txt"), *kept(".npz")]:
        file.unlink()
    shutil.rmtree("../cache")
    [file] = kept(".dsmopt")
    assert dsmopt.status("s.toml")[0].model == str(file.resolve())
    assert dsmopt.load_model(file).similarities(PAIRS) == finished
    assert dsmopt.load_model("s.toml").similarities(PAIRS) == finished
    assert dsmopt.load_model("s.toml", rating_scale=True).similarities(PAIRS)[0] > 2
    assert len(pd.read_csv(dsmopt.write_report("s.toml").with_name("similarities-1.csv"))) == 30


def test_only_a_further_search_minds_a_changed_corpus_and_it_names_the_files(finished):
    assert dsmopt.run("s.toml", **QUIETLY).evaluations == 2
    Path("b.txt").rename("c.txt")
    Path("a.txt").write_text(text(210))
    with pytest.raises(DsmoptError, match=r"added c.txt; removed b.txt; changed a.txt") as refusal:
        dsmopt.run("s.toml", search="random", **QUIETLY)
    shutil.rmtree("../cache")
    kept(".dsmopt")[0].write_bytes(b"damaged")
    assert dsmopt.load_model("s.toml").similarities(PAIRS) == finished
    assert dsmopt.load_model("s.toml", settings="VecNorm=L1").similarities(PAIRS) == finished
    [counts] = kept(".npz")
    assert str(counts) in str(refusal.value)
    edit(Path("s.toml"), '[corpus]\nfiles = ["."]\nlemmas = false', f'source = "{counts}"')
    assert dsmopt.run("s.toml", search="random", trials=2, **QUIETLY).evaluations == 2


def test_deleting_the_last_run_removes_what_was_kept(finished):
    dsmopt.run("s.toml", search="random", trials=1, **QUIETLY)
    dsmopt.run("s.toml", search="random", trials=2, **QUIETLY)
    assert (len(kept(".dsmopt")), len(kept(".npz"))) == (2, 1)
    dsmopt.delete("s.toml", search="grid")
    assert (len(kept(".dsmopt")), len(kept(".npz"))) == (1, 1)
    dsmopt.delete("s.toml")
    assert kept(".dsmopt") + kept(".npz") == []


def test_text_in_memory_is_a_source_and_the_variable_names_the_store(storage, monkeypatch):
    monkeypatch.setenv("DSMOPT_STORAGE", storage)
    lists = [line.split() for line in text(200).splitlines()]
    study = {"benchmarks": {"split": dsmopt.load_benchmark(rated_pairs(90))}, "space": SPACE, "corpus": {"window": 2}}
    result = dsmopt.run(study | {"source": iter(lists)}, search="grid", **QUIETLY)
    for same in (lists, {"texts": lists}):
        assert dsmopt.run(study | {"source": same}, search="grid", storage=storage, **QUIETLY) == result
    expected = dsmopt.load_model(dsmopt.count(lists, window=2), result.best).similarities(PAIRS)
    assert dsmopt.load_model(study | {"source": iter([])}).similarities(PAIRS) == pytest.approx(expected, abs=1e-6)
