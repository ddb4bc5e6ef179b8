import json
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp

import dsmopt
from dsmopt.api.exporting import check_output

SVD = "DimRed=SVD 6"
TEXT = "The cats chased a mouse in Paris.\nThe cat chases the mice.\nThe cats sleep in Paris with a dog.\n" * 5


@pytest.mark.parametrize("name", ["out.txt", "out.bin"])
def test_gensim_loads_an_export_and_gives_the_same_similarities(finished, tmp_path, name, gensim):
    model, pairs = dsmopt.load_model(finished.counts, SVD), [pair[:2] for pair in finished.first]
    dsmopt.export(model, tmp_path / name)
    loaded = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / name, binary=name.endswith("bin"))
    assert [loaded.similarity(*pair) for pair in pairs] == pytest.approx(model.similarities(pairs), abs=1e-5)
    description = json.loads((tmp_path / f"{name}.json").read_text())
    assert (description["settings"], description["caveat"]) == (model.settings, None)


def test_a_sparse_export_says_where_the_cosine_is_not_the_measure(finished, tmp_path):
    model = dsmopt.load_model(finished.counts, "BestCvbmDcBnc2")
    with pytest.warns(dsmopt.DsmoptWarning, match="cosine of other tools"):
        dsmopt.export(model, tmp_path / "out.npz", model.words(7))
    words = (tmp_path / "out.npz.words.list").read_text().splitlines()
    assert words == model.words(7)
    assert (sp.load_npz(tmp_path / "out.npz") != model.vectors(words)).nnz == 0
    assert (tmp_path / "out.npz.features.list").read_text().splitlines() == list(finished.counts.features)
    with pytest.raises(dsmopt.DsmoptError):  # weights must not pass for counts
        dsmopt.load(tmp_path / "out.npz")


@pytest.fixture
def lemma_model(tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    return dsmopt.load_model(dsmopt.count(tmp_path / "text.txt", language="en"), "DimRed=SVD 4")


def exported(model, path, *words, **options):
    dsmopt.export(model, path, *words, overwrite=True, **options)
    return {line.split()[0]: line.split()[1:] for line in path.read_text("utf-8").splitlines()[1:]}


def test_forms_have_their_lemma_s_vector_and_follow_it(lemma_model, tmp_path):
    rows = exported(lemma_model, tmp_path / "out.txt")
    assert set(TEXT.lower().replace(".", "").split()) <= set(rows)
    assert (rows["cats"], rows["mice"]) == (rows["cat"], rows["mouse"])
    assert rows["cat"] != rows["mouse"]
    assert list(rows).index("cat") < list(rows).index("cats") < list(rows).index("dog")
    assert np.array(rows["cat"], np.float32).tolist() == lemma_model.vectors(["cat"])[0].astype(np.float32).tolist()


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("en", TEXT, {"The": "the", "Paris": "paris"}),
        ("de", "Die Bäume stehen im Wald.\nEin Baum steht am Weg.\n" * 3, {"Bäume": "baum", "bäume": "baum"}),
        ("tr", "Işık her zaman güzel.\nBu ışık çok parlak.\n" * 3, {"Işık": "ışık"}),
    ],
)
def test_words_are_found_as_they_were_written(tmp_path, language, text, lemmas):
    (tmp_path / "text.txt").write_text(text, encoding="utf-8")
    rows = exported(dsmopt.load_model(dsmopt.count(tmp_path / "text.txt", language=language)), tmp_path / "out.txt")
    assert {form: rows.get(form) for form in lemmas} == {form: rows[lemma] for form, lemma in lemmas.items()}


def test_a_word_without_a_direction_is_left_out_unless_it_is_asked_for(tmp_path):
    model = dsmopt.load_model({"cat": [1, 0], "void": [0, 0], "dog": [4, 3]})
    assert list(exported(model, tmp_path / "out.txt")) == ["cat", "dog"]
    assert list(exported(model, tmp_path / "out.txt", ["void", "dog"])) == ["void", "dog"]


def test_top_gives_the_start_of_the_whole_file_and_forms_can_be_left_out(lemma_model, tmp_path):
    path = tmp_path / "out.txt"
    whole = list(exported(lemma_model, path))
    for top in range(1, len(whole), 3):
        assert list(exported(lemma_model, path, top=top)) == whole[:top]
    assert list(exported(lemma_model, path, forms=False)) == lemma_model.words()
    assert list(exported(lemma_model, path, ["mouse", "cats"])) == ["mouse", "cats"]
    assert list(exported(lemma_model, path, ["mouse"], forms=True)) == ["mouse", "mice"]


def test_smoothed_rows_are_announced_and_written_a_few_at_a_time(tmp_path, monkeypatch):
    matrix = sp.random_array((400, 4000), density=0.01, rng=0, format="csr").ceil()
    model = dsmopt.load_model(dsmopt.Counts(matrix, [f"w{row}" for row in range(400)]), "Smooth=Weight KNS")
    expected, told = model.vectors(model.words()), []
    monkeypatch.setattr("dsmopt.api.exporting._VALUES_AT_ONCE", 50_000)
    tracemalloc.start()
    dsmopt.export(model, tmp_path / "out.npz", notify=told.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = (tmp_path / "out.npz").stat().st_size
    assert peak < size / 3
    assert f"about {size / 1e6:.0f} MB" in told[0]
    assert (sp.load_npz(tmp_path / "out.npz") != expected).nnz == 0


@pytest.mark.parametrize("name", ["out.npz", "out.bin"])
@pytest.mark.parametrize("lacking", ["memory", "disk"])
def test_an_export_that_cannot_fit_is_refused_and_leaves_nothing(finished, tmp_path, monkeypatch, name, lacking):
    model = dsmopt.load_model(finished.counts)
    if lacking == "memory":
        monkeypatch.setattr("dsmopt.runtime.memory.free_memory", lambda: 100)
    else:
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(dsmopt.DsmoptError, match="is free"):
        dsmopt.export(model, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_bad_output_is_refused_before_any_work(tmp_path):
    (tmp_path / "taken.bin.json").touch()
    (tmp_path / "folder.bin").mkdir()
    problems = {"v.csv": "must end", "taken.bin": "exists", "folder.bin": "a folder", "taken.bin.json/v.bin": "not a"}
    for name, problem in problems.items():
        with pytest.raises(dsmopt.DsmoptError, match=problem):
            check_output(tmp_path / name)
    assert check_output(tmp_path / "new/v.bin") == tmp_path / "new/v.bin"
    assert not (tmp_path / "new").exists()


def test_an_export_says_that_other_tools_skip_the_steps_after_the_cosine(topic_counts, tmp_path):
    model = dsmopt.load_model(topic_counts, "DimRed=SVD 6,Basis=2000,Crowding=CSLS 5")
    with pytest.warns(dsmopt.DsmoptWarning, match="adjusts each cosine"):
        assert dsmopt.export(model, tmp_path / "out.bin")["caveat"]
