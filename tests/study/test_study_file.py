from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

from dsmopt.errors import DsmoptError
from dsmopt.runs.launch import launch
from dsmopt.study.study import open_study
from tests.support.launching import edit


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("source =", "sorce =", "unknown key 'sorce'. Did you mean source"),
        ('source = "counts.tsv"', "", "either source"),
        ("counts.tsv", "nowhere.tsv", "nowhere.tsv"),
        ('"counts.tsv"', '"C:\\data\\counts.tsv"', "not valid TOML.*line 2.*write paths with /"),
        ('"tiny"', '"a/b"', "name: .*no slash"),
        ('"tiny"', '"tiny"\nobjective = "kendall"', "objective: .*'pearson'.*not 'kendall'"),
        ("svd_words = 100", "svd_words = 0", "svd_words: this should be greater than or equal to 1"),
        ("stop.txt", "none.txt", "stop_words: There is no file .*none.txt"),
        ("[benchmarks]", '[benchmarks]\nlanguage = "en"', "belongs at the top"),
        ('[benchmarks]\nsplit = "pairs.tsv"', "", "has nothing to search on"),
        ('[benchmarks]\nsplit = "pairs.tsv"', 'benchmarks = "men"', r"must be a table, written \[benchmarks\]"),
        ('split = "pairs.tsv"', 'split = "pairs.tsv"\nphase1 = "men"', "either split"),
        ('split = "pairs.tsv"', 'phase2 = "pairs.tsv"', "needs a phase-one set"),
        ('split = "pairs.tsv"', 'split = "mem"', "Did you mean men"),
        ('split = "pairs.tsv"', 'split = "men"', "knows no item of men"),
        ('split = "pairs.tsv"', "split = 3", "A benchmark is a name"),
        ('"pairs.tsv"', '{file = "pairs.tsv", colums = [1, 2, 3]}', "Did you mean columns"),
        ('"Pears"', '"Paers"', "space.VecSim: .*Did you mean Pears"),
        ('"Pears"', '"Zz*"', "space.VecSim: No setting"),
        ('Smooth = "NoSmooth"', "Smooth = []", "space.Smooth: the list is empty"),
        ("Smooth =", "Smoth =", "Did you mean Smooth"),
        ("Smooth =", 'vecsim = "Cos"\nSmooth =', "listed twice"),
        ("[basic]", '[basic]\nWindow = "2 Linear"', "wide = true"),
        ("[select]", '[select]\nSmooth = ["Kneser"]', "select.Smooth"),
        ("[select]", "[select]\nSmooth = 0", "at least one place"),
        ("[select]", "[select]\nSmooth = -1", "select.Smooth: give a number of places"),
        ("[select]", '[select]\npreset = "thesis"', "language"),
        ("[select]", '[corpus]\nfiles = ["a.txt"]\nwindw = 2\n[select]', "corpus.windw: .*Did you mean window"),
    ],
)
def test_a_mistake_gets_one_message_before_any_work(tiny, old, new, message):
    edit(tiny, old, new)
    with pytest.raises(DsmoptError, match=message) as error:
        launch(tiny)
    assert "\n" not in str(error.value)
    assert not Path("storage").exists()


def test_a_file_as_people_type_it(tiny):
    clean = open_study(tiny)
    expected = clean.space(*clean.sources), clean.basic(*clean.sources)
    edit(tiny, 'Weight = ["Pmi", "NPmi", "Freq"', 'weight = ["PMI", "npmi", "Freq", "pmi"')
    edit(tiny, "[space]", "[space]\nStopW = [false, true]")
    edit(tiny, "20]", "20.0]")
    edit(tiny, "[benchmarks]", 'objective = "H"\n[benchmarks]')
    tiny.write_bytes(b"\xef\xbb\xbf" + tiny.read_bytes().replace(b"\n", b"\r\n"))
    typed = open_study(tiny)
    assert (typed.space(*typed.sources), typed.basic(*typed.sources)) == expected


def test_paths_are_relative_to_the_file_which_also_gives_the_name(tiny, monkeypatch):
    edit(tiny, 'name = "tiny"', "")
    monkeypatch.chdir(tiny.parent.parent)
    study = open_study(tiny.rename(tiny.with_name("my study.toml")).relative_to(Path.cwd()))
    assert (study.name, study.sources[0].kind) == ("my study", "counts")
    assert sum(map(len, [*study.sets("phase1"), *study.sets("phase2"), *study.tests])) == 40


def test_a_split_follows_its_seed(tiny):
    first = open_study(tiny).tests
    assert open_study(tiny).tests == first
    edit(tiny, "[benchmarks]", "[benchmarks]\nseed = 1")
    assert open_study(tiny).tests != first


def test_tables_give_the_options_of_the_readers(tmp_path):
    sp.save_npz(tmp_path / "m.npz", sp.csr_array(np.eye(3)))
    (tmp_path / "labels.txt").write_text("a\nb\nc\n")
    (tmp_path / "r.csv").write_text("x,y,one,two\na,b,1,5\na,c,2,4\nb,c,3,0\n")
    (tmp_path / "s.toml").write_text(
        'source = {file = "m.npz", words = "labels.txt", features = "labels.txt"}\n[benchmarks]\n'
        'phase2 = [{file = "r.csv", columns = ["x", "y", "two"]}, {file = "r.csv", columns = [1, 2, 3]}]'
    )
    study = open_study(tmp_path / "s.toml")
    assert [part.ratings for part in study.sets("phase2")] == [(5, 4, 0), (1, 2, 3)]
    assert list(study.sources[0].data.spaces[0].vocabulary.words) == ["a", "b", "c"]


def test_a_corpus_is_counted_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "text.txt").write_text("The dogs chase a cat.\n" * 3)
    (tmp_path / "s.toml").write_text('language = "en"\n[corpus]\nfiles = "*.txt"\n[benchmarks]\nsplit = "men"')
    study = open_study(tmp_path / "s.toml")
    assert "dog" in study.sources[0].data.spaces[0].vocabulary.words
    written = study.sources[0].path.stat().st_mtime_ns
    assert open_study(tmp_path / "s.toml").sources[0].path.stat().st_mtime_ns == written


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("studies/*.toml")), ids=lambda path: path.name)
def test_the_shipped_studies_name_built_in_sets(path):
    from dsmopt.data.benchmarks.builtin import BENCHMARKS

    file = open_study(path).file
    sets = [*file.benchmarks.phase1, *file.benchmarks.phase2, *file.benchmarks.test]
    assert {BENCHMARKS[entry.file].language for entry in sets} == {file.language}


@pytest.mark.parametrize("kept_bytes", [0, 200, -30, None])
def test_a_corpus_is_counted_again_if_its_cache_is_damaged_or_deleted(tmp_path, kept_bytes):
    (tmp_path / "text.txt").write_text("p q")
    study = open_study({"corpus": {"files": tmp_path / "text.txt"}, "benchmarks": {"split": "men"}})
    cache = study.sources[0].path
    cache.unlink() if kept_bytes is None else cache.write_bytes(cache.read_bytes()[:kept_bytes])
    assert study.sources[0].data.words == ["p", "q"]
