"""Where building, mixing, querying and scikit-learn meet."""

import numpy as np
import pandas as pd
import pytest

import dsmopt
from dsmopt import DsmoptError, DsmoptWarning

RANDOM = np.random.default_rng(0)
WALKS = (RANDOM.integers(1, 11, (300, 8)) + 10 * RANDOM.integers(0, 4, (300, 1))).tolist()


@pytest.fixture(scope="module")
def ids():
    return dsmopt.build(WALKS)


def test_ids_are_asked_for_as_they_were_given(ids):
    assert 7 in ids
    assert 77 not in ids
    assert np.array_equal(ids[7], ids["7"])
    assert ids.neighbours(7) == ids.neighbours("7")
    with pytest.raises(KeyError, match=r"'77' was never seen in the corpus\."):
        ids[77]


def test_a_sum_that_cancels_out_has_no_neighbours(ids):
    assert ids.neighbours("7 - 7") == []


def test_a_lower_case_download_makes_no_copies_of_names():
    names = [f"Name{a}{b}" for a in "abcde" for b in "abcdefgh"]
    download = {name.lower(): RANDOM.normal(size=8) for name in names}
    model = dsmopt.build([[names[at - 1] for at in walk] for walk in WALKS], pretrained=download)
    assert set(model) == {*names, *download}
    assert len(np.unique(model.vectors(model.words()), axis=0)) == len(model)


def test_text_vectors_keep_the_index_of_a_series(ids):
    texts = pd.Series(["1 2", "11 12"], index=[9, 4])
    assert dsmopt.TextVectors(ids).set_output(transform="pandas").fit_transform(texts).index.tolist() == [9, 4]


def test_a_model_is_no_corpus_to_compare(ids):
    with pytest.raises(DsmoptError, match="A model holds no text"):
        dsmopt.changes(ids, ids)


def test_svd_words_that_cannot_act_are_refused():
    pairs = dsmopt.Benchmark("tiny", (("1", "2"), ("1", "12"), ("3", "25")), (9, 2, 1))
    counts = dsmopt.count(WALKS, preset="wide")
    with pytest.raises(DsmoptError, match="svd_words does not go with Basis"):
        dsmopt.evaluate(counts, pairs, "Recommended", svd_words=10)
    with pytest.raises(DsmoptError, match="svd_words does not go with Basis"):
        dsmopt.WordSimilarity(counts, "Recommended", svd_words=10).fit()
    assert len(dsmopt.evaluate(counts, pairs, ["Recommended", "DimRed=SVD 5"], svd_words=10)) == 2


def test_ids_may_have_commas_between_them(ids, tmp_path):
    (tmp_path / "walks.csv").write_text("".join(",".join(map(str, walk)) + "\n" for walk in WALKS))
    assert np.array_equal(dsmopt.build(tmp_path / "walks.csv").frequencies(ids), ids.frequencies(ids))


def test_one_word_alone_is_refused():
    with pytest.raises(DsmoptError, match="only one distinct word"):
        dsmopt.build(texts=["the the the"] * 5)


def test_an_export_for_scipy_says_how_to_read_it_back(ids, tmp_path):
    dsmopt.export(ids, file := tmp_path / "m.npz")
    with pytest.raises(DsmoptError, match="exported for SciPy"):
        dsmopt.load_model(file)
    again = dsmopt.load_model(dsmopt.load(file, words=tmp_path / "m.npz.words.list", kind="vectors"))
    assert again["7"] == pytest.approx(ids["7"], abs=1e-6)


def test_a_possessive_that_is_a_token_keeps_its_spelling():
    tagged = ["The/DT king/NN 's/POS dog/NN barks/VBZ ./.", "A/DT cat/NN sees/VBZ the/DT dog/NN 's/POS bone/NN ./."]
    words = dsmopt.build(texts=tagged * 3, format="tagged", language="en").words()
    assert "'s" in words
    assert "" not in words


def test_an_export_keeps_both_of_two_words_that_differ_in_their_joint(tmp_path):
    with pytest.warns(DsmoptWarning, match="no room for spaces"):
        dsmopt.export({"ice cream": [1, 0], "ice_cream": [0, 1]}, tmp_path / "v.txt")
    again = dsmopt.load_model(tmp_path / "v.txt")
    assert again[["ice_cream_", "ice_cream"]].tolist() == [[1, 0], [0, 1]]
