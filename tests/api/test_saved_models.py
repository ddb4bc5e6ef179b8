import json
import pickle
import struct
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.data.vectors.model_file import ModelFile, write_model_file

LARGE_BASIS = "DimRed=SVD 6,Basis=2000"
TAGGED = "the_DT cat_NN can_MD run_VB fast_RB\nthe_DT dog_NN has_VBZ a_DT run_NN\na_DT dog_NN can_MD walk_VB far_RB\n"


def assert_same_answers(found, expected):
    words = expected.words()
    pairs = [*combinations(words[:12], 2), (f"{words[0]} {words[3]}", words[5]), (words[0], "yak")]
    assert (found.words(), found.settings, repr(found)) == (words, expected.settings, repr(expected))
    estimates = found.estimate(pairs)
    assert estimates.similarities == pytest.approx(expected.estimate(pairs).similarities, abs=1e-5, nan_ok=True)
    assert estimates.notes == expected.estimate(pairs).notes
    assert dict(found.neighbours(words[1], 40)) == pytest.approx(dict(expected.neighbours(words[1], 40)), abs=1e-5)
    assert found[words[2]] == pytest.approx(expected[words[2]], abs=1e-6)


@pytest.mark.parametrize(
    "config",
    [
        "Cos-PPmi",
        "BestCvbmDcBnc2",
        "VecSim=PFMod-1.No",
        "Smooth=Weight KNS",
        "DimRed=SVD 6",
        "VecSim=L1,DimRed=SVD 6",
        f"{LARGE_BASIS},CoOccur=1.5,Crowding=CSLS 5",
    ],
)
def test_a_saved_or_pickled_model_answers_as_the_search_does(topic_counts, tmp_path, config):
    model = dsmopt.load_model(topic_counts, config)
    model.save(tmp_path / "m.dsmopt")
    saved = dsmopt.load_model(tmp_path / "m.dsmopt")
    pickles = [pickle.dumps(each) for each in (model, saved)]
    assert_same_answers(saved, model)
    (tmp_path / "m.dsmopt").unlink()
    for pickled in pickles:
        assert_same_answers(pickle.loads(pickled), model)


def test_a_model_with_a_space_for_each_part_of_speech_is_saved(tmp_path):
    (tmp_path / "tagged.txt").write_text(TAGGED * 5)
    model = dsmopt.load_model(dsmopt.count(tmp_path / "tagged.txt", language="en", pos=True))
    assert len(model.rows.wordbook.lists) > 1
    model.save(tmp_path / "m.dsmopt")
    assert_same_answers(dsmopt.load_model(tmp_path / "m.dsmopt"), model)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "m.dsmopt"
    vectors = np.random.default_rng(0).normal(size=(600, 80))
    dsmopt.load_model(dsmopt.Vectors(vectors, [f"w{row}" for row in range(600)], language="en")).save(path)
    return path


def answers(path):
    model = dsmopt.load_model(path)
    return model.similarities([("w1", "w599")]).tolist(), model.neighbours("w7", 3, among=100), model.settings


@pytest.mark.parametrize("checked_at_once", [0, 1 << 25])
@given(place=st.floats(0, 1, exclude_max=True) | st.floats(0.97, 1, exclude_max=True), bit=st.integers(0, 7))
def test_a_flipped_bit_never_gives_a_wrong_answer(saved, checked_at_once, place, bit):
    content = bytearray(saved.read_bytes())
    content[int(place * len(content))] ^= 1 << bit
    (damaged := saved.with_name("damaged.dsmopt")).unlink(missing_ok=True)
    damaged.write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dsmopt.data.vectors.model_file._CHECKED_AT_ONCE", checked_at_once)
        try:
            assert answers(damaged) == answers(saved)
        except dsmopt.DsmoptError as error:
            assert "damaged" in str(error)


def test_a_large_file_s_rows_are_checked_as_they_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr("dsmopt.data.vectors.model_file._CHECKED_AT_ONCE", 0)
    matrix = np.arange(200_000, dtype=np.float32).reshape(4, -1)  # each row spans several blocks
    write_model_file(path := tmp_path / "m.dsmopt", {}, {"vectors": matrix})
    content = path.read_bytes()
    path.write_bytes(content.replace(struct.pack("<2f", 125_000, 125_001), bytes(8)))
    file = ModelFile(path)
    assert (file.take("vectors", np.array([0])) == matrix[:1]).all()
    for rows in (np.array([2]), slice(1, 3)):
        with pytest.raises(dsmopt.DsmoptError, match="checksum of its part 'vectors'"):
            file.take("vectors", rows)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content[:-100], "cut short"),
        (lambda content: b"", "not a saved model"),
        (lambda content: pickle.dumps({"vectors": [1] * 50}), "not a saved model"),
        (lambda content: content[:8] + b"\2" + content[9:], "format 2.*Upgrade dsmopt"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(saved, tmp_path, change, message):
    (tmp_path / "m.dsmopt").write_bytes(change(saved.read_bytes()))
    with pytest.raises(dsmopt.DsmoptError, match=message):
        dsmopt.load_model(tmp_path / "m.dsmopt")


def test_a_failed_save_leaves_the_older_file(saved, tmp_path, monkeypatch):
    (path := tmp_path / "m.dsmopt").write_text("older")
    model = dsmopt.load_model(saved)
    monkeypatch.setattr("dsmopt.data.vectors.model_file._END", None)
    with pytest.raises(AttributeError):
        model.save(path, overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]


def test_a_dense_model_answers_without_the_slow_imports(tmp_path):
    texts = ["The black cats saw a dog in Paris."] * 9
    dsmopt.build(texts=texts, output=(saved := tmp_path / "m.dsmopt"), language="en")
    script = f"""
import sys
from dsmopt.cli import app
for words in (["similarity", "black dog", "paris"], ["neighbours", "cats - dog + black"]):
    app([words[0], {str(saved)!r}, *words[1:]], standalone_mode=False)
assert not {{"numba", "scipy", "pandas", "simplemma", "optuna"}} & set(sys.modules)
app(["neighbours", {str(saved)!r}, "blackish"], standalone_mode=False)
assert not {{"numba", "scipy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_the_ratings_scale_is_saved(finished, tmp_path):
    model, pairs = dsmopt.load_model(finished.study, "Cos-PPmi", rating_scale=True), [("wordaa", "wordab")]
    model.save(tmp_path / "m.dsmopt")
    assert dsmopt.load_model(tmp_path / "m.dsmopt").similarities(pairs) == pytest.approx(model.similarities(pairs))


def test_export_saves_some_words_of_a_saved_model(saved, tmp_path, cli):
    written = json.loads(cli("export", saved, "-o", tmp_path / "few.dsmopt", "--top", 5, "--json"))
    few = dsmopt.load_model(tmp_path / "few.dsmopt")
    assert (written["words"], written["dimension"], list(few)) == (5, 80, ["w0", "w1", "w2", "w3", "w4"])
    assert (few["w3"] == dsmopt.load_model(saved)["w3"]).all()


@pytest.mark.parametrize("config", ["BestCvbmDcBnc2", "DimRed=SVD 6", "VecSim=L1,DimRed=SVD 6"])
def test_a_saved_model_is_scored_as_it_is(finished, tmp_path, cli, config):
    path, ratings = tmp_path / "m.dsmopt", finished.folder / "=<u>test.tsv"
    dsmopt.load_model(finished.counts, config).save(path)
    expected = dsmopt.evaluate(finished.counts, ratings, config).iloc[0]
    printed = json.loads(cli("evaluate", path, ratings, "--json"))
    assert (printed["h"], printed["covered"]) == (pytest.approx(expected.h), expected.covered)
    assert printed["signature"] == expected.signature
    assert dsmopt.evaluate(path, ratings).h[0] == printed["h"]
    for targets in (path, [dsmopt.load_model(path), finished.counts]):
        table = dsmopt.compare(targets, benchmarks=ratings).query("metric == 'h'")
        assert table["score"].iloc[0] == pytest.approx(expected.known_h)


def test_a_saved_model_is_a_source_of_vectors(world):
    model = dsmopt.load_model(world.counts, "DimRed=SVD 6")
    model.save("m.dsmopt")
    dsmopt.export(model, "m.bin")
    found, expected = (
        world.run(world.vector_study(name=each, source=each), search="grid") for each in ("m.dsmopt", "m.bin")
    )
    assert (found.best, found.score) == (expected.best, pytest.approx(expected.score))
    dsmopt.load_model(world.counts).save("sparse.dsmopt")
    with pytest.raises(dsmopt.DsmoptError, match="cannot serve as ready-made vectors"):
        dsmopt.load_model("sparse.dsmopt", settings="VecSim=L1")
