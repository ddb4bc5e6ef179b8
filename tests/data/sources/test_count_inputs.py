"""Counts in other tools' files, NumPy files, and sources that are Python objects."""

import gzip

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt import DsmoptError
from dsmopt.data.counts import triples
from dsmopt.data.tables.labels import read_labels

pytestmark = pytest.mark.filterwarnings("error::dsmopt.errors.DsmoptWarning")

CELLS = {("cat", "purr"): 5, ("cat", "null"): 1, ("dog", "null"): 2, ("dog", "bark"): 7}
WORDS, FEATURES, MATRIX = ["cat", "dog"], ["purr", "null", "bark"], np.array([[5, 1, 0], [0, 2, 7]])


def lines(pattern, cells=CELLS):
    return "".join(pattern.format(w=word, f=feature, n=count) + "\n" for (word, feature), count in cells.items())


def cells_of(counts):
    (space,) = counts.spaces
    return {
        (space.vocabulary.words[row], space.features[column]): n for (row, column), n in space.matrix.todok().items()
    }


@pytest.mark.parametrize(
    "text",
    [
        lines("{w} {f} {n}"),
        lines("{w}\t{f}\t{n}"),
        lines("{n:7} {w} {f}"),
        lines("{w};{f};{n},0"),
        lines("{w}\t{f}\t{n:e}\t\r"),
        lines('"{w}" "{f}" {n}'),
        "\ufeffword,context,count\n" + lines("{w},{f},{n}") + ",,\n",
        "count,note,context,word\n" + lines("{n},seen,{f},{w}"),
        "# counted by hand\n\n" + lines("{w} {f} {n}"),
        lines("{w} {f} {n}").replace("cat purr 5", "cat purr 2\ncat purr 3"),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_layouts_of_triples(tmp_path, text, pack):
    (tmp_path / "counts").write_bytes(pack(text.encode()))
    assert cells_of(dsmopt.load(tmp_path / "counts")) == CELLS


@pytest.mark.parametrize("pattern", ["{w} {f} {n}", "{n:7} {w} {f}"])
def test_numbers_and_marks_can_be_words(tmp_path, pattern):
    for cells in (
        {(str(word), str(feature)): word + 1 for word in range(3) for feature in range(4)},
        CELLS | {('"', "#"): 3, ("#", '"'): 4, ("1984", "12"): 2, ("a\0b", "NA"): 1},
    ):
        (tmp_path / "counts").write_text(lines(pattern, cells))
        assert cells_of(dsmopt.load(tmp_path / "counts")) == cells


@pytest.mark.parametrize(
    "line", ["cow moo", "cow moo x 1", "cow moo nan", "cow moo -1", "cow moo 1,234", "cow moo few"]
)
@pytest.mark.parametrize("at", [1, 4])
def test_bad_triple_is_refused_with_its_line(tmp_path, monkeypatch, line, at):
    monkeypatch.setattr(triples, "_CHARACTERS_AT_ONCE", 15)
    rows = lines("{w} {f} {n}").splitlines()
    (tmp_path / "counts").write_text("\n".join([*rows[:at], line, *rows[at:]]))
    with pytest.raises(DsmoptError, match=f"line {at + 1} .*cow moo"):
        dsmopt.load(tmp_path / "counts")


labels = st.text("abñé'.-", min_size=1, max_size=4)


@given(st.dictionaries(st.tuples(labels, labels), st.integers(1, 10**9), min_size=1), st.sampled_from(" \t,;"))
def test_triples_come_back_as_written(tmp_path_factory, cells, separator):
    path = tmp_path_factory.getbasetemp() / "triples"
    path.write_text(lines(separator.join(["{w}", "{f}", "{n}"]), cells), encoding="utf-8")
    assert cells_of(dsmopt.load(path)) == cells


@pytest.mark.parametrize(
    ("rows", "columns"), [("m.rows", "m.cols"), ("m.words.vocab", "m.contexts.vocab"), ("words.txt", "features.txt")]
)
@pytest.mark.parametrize("saver", ["scipy", "hyperwords", "npy"])
def test_matrix_files_find_their_lists(tmp_path, rows, columns, saver):
    path, sparse = tmp_path / ("m.npy" if saver == "npy" else "m.npz"), sp.csr_array(MATRIX)
    if saver == "hyperwords":
        np.savez(path, data=sparse.data, indices=sparse.indices, indptr=sparse.indptr, shape=sparse.shape)
    else:
        np.save(path, MATRIX) if saver == "npy" else sp.save_npz(path, sparse.tocoo())
    with pytest.raises(DsmoptError, match=r"without its words.*m\.rows"):
        dsmopt.load(path)
    (tmp_path / rows).write_text("cat\r\ndog\r\n\r\n")
    (tmp_path / columns).write_text("purr 5\nnull 3\nbark 7")
    assert cells_of(dsmopt.load(path)) == CELLS
    (tmp_path / rows).write_text("cat\n")
    with pytest.raises(DsmoptError, match=r"2 rows.* 1 words"):
        dsmopt.load(path)


def test_dense_files_without_features_are_vectors(tmp_path):
    np.save(tmp_path / "v.npy", MATRIX)
    np.savez(tmp_path / "both.npz", vectors=MATRIX, words=WORDS)
    (tmp_path / "v.vocab").write_text("cat\ndog\n")
    (tmp_path / "v.npy.gz").write_bytes(gzip.compress((tmp_path / "v.npy").read_bytes()))
    for name in ("v.npy", "v.npy.gz", "both.npz"):
        assert dsmopt.load(tmp_path / name).fingerprint == dsmopt.Vectors(MATRIX, WORDS).fingerprint


def test_dissects_dense_file_holds_counts(tmp_path):
    (tmp_path / "m.dm").write_text("cat 5 1 0\ndog 0 2 7\n")
    (tmp_path / "m.cols").write_text("\n".join(FEATURES))
    assert cells_of(dsmopt.load(tmp_path / "m.dm")) == CELLS
    assert dsmopt.load(tmp_path / "m.dm", kind="vectors").dimension == 3


def test_pickled_arrays_are_never_read(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"cat": 1}]))
    np.savez(tmp_path / "b.npz", vectors=MATRIX, words=np.array(WORDS, dtype=object))
    for name in ("a.npy", "b.npz"):
        with pytest.raises(DsmoptError, match="pickled"):
            dsmopt.load(tmp_path / name, words=WORDS)


def test_counts_from_python():
    long = pd.DataFrame([(*cell, count) for cell, count in CELLS.items()])
    assert cells_of(dsmopt.load(long)) == CELLS
    assert cells_of(dsmopt.load(pd.DataFrame(MATRIX, WORDS, FEATURES))) == CELLS
    assert cells_of(dsmopt.load(sp.csc_matrix(MATRIX), words={"dog": 1, "cat": 0}, features=FEATURES)) == CELLS


def test_vectors_from_python(gensim):
    keyed = gensim.models.KeyedVectors(3)
    keyed.add_vectors(WORDS, MATRIX)
    frame = pd.DataFrame(MATRIX, WORDS)
    expected = dsmopt.load(MATRIX, words=WORDS)
    for source in (keyed, frame, frame.reset_index(), frame.add_prefix("d"), dict(zip(WORDS, MATRIX, strict=True))):
        assert dsmopt.load(source).fingerprint == expected.fingerprint
    assert dsmopt.Vectors(frame).fingerprint == expected.fingerprint
    assert dsmopt.load(expected) is expected


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (MATRIX, {}, "needs its words"),
        (MATRIX, {"words": ["cat"]}, "2 rows"),
        ({"cat": [1, np.nan]}, {}, "'cat'.*NaN"),
        ({"cat": [1, 2], "dog": [1]}, {}, "table of numbers"),
        (np.ones(3), {"words": WORDS}, "shape"),
        (7, {}, "got int"),
        ("no-such-file.txt", {}, "no file"),
    ],
)
def test_mistakes_in_python(source, options, message):
    with pytest.raises(DsmoptError, match=message):
        dsmopt.load(source, **options)


def test_real_count_files(real_data):
    folder = real_data / "formats/counts"
    assert cells_of(dsmopt.load(folder / "dissect-ex10.sm"))["bike", "blue"] == 4
    assert cells_of(dsmopt.load(folder / "hyperwords-layout.counts"))["a", "as"] == 5
    assert cells_of(dsmopt.load(folder / "wordspace-term_context_triplets.gz"))["animal", "Pet"] == 15
    assert dsmopt.load(folder / "dissect-mat3.dm").spaces[0].matrix[2, 1] == 675
    with pytest.raises(DsmoptError, match="wordspace table of marginal"):
        dsmopt.load(folder / "wordspace-term_context_marginals.txt.gz")


@pytest.mark.parametrize("text", ["the\nof\nand", "the, of, and\n", "the;of;and", "the of and", "the 9\n\nof 7\nand 5"])
def test_a_word_list_as_people_type_it(tmp_path, text):
    (tmp_path / "stop.txt").write_text(text)
    assert list(filter(None, read_labels(tmp_path / "stop.txt"))) == ["the", "of", "and"]
