"""Counts in other tools' files, NumPy files, and sources that are Python objects."""

import gzip

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import example, given
from hypothesis import strategies as st

import dsmopt
from dsmopt import DsmoptError, DsmoptWarning
from dsmopt.data.counts import triples
from dsmopt.data.sources.loading import is_corpus, source_files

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
        lines("{w}\t{f}\t{n:.3E}"),
        lines('"{w}" "{f}" {n}'),
        "\ufeffword,context,count\n" + lines("{w},{f},{n}") + ",,\n",
        "count,note,context,word\n" + lines("{n},seen,{f},{w}"),
        '"","item1","item2","n"\n' + lines('"{n}","{w}","{f}",{n}'),
        '"Var1" "Var2" "Freq"\n' + lines('"{n}" "{w}" "{f}" {n}'),
        ",eins,zwei,mal\n" + lines("{n},{w},{f},{n}"),
        ",purr,null,bark\ncat,5,1,0\ndog,0,2,7\n",
        '"purr" "null" "bark"\n"cat" 5 1 0\n"dog" 0 2 7\n',
        '"","doc_id","purr","null","bark"\n"1","cat",5,1,0\n"2","dog",0,2,7\n',
        "# counted by hand\n\n" + lines("{w} {f} {n}"),
        lines("{w} {f} {n}").replace("cat purr 5", "cat purr 2\ncat purr 3"),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_layouts_of_counts(tmp_path, text, pack):
    (tmp_path / "counts").write_bytes(pack(text.encode()))
    assert cells_of(dsmopt.load(tmp_path / "counts")) == CELLS
    assert not is_corpus(tmp_path / "counts")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Details,Values,Values\nword,context,count\n" + lines("{w},{f},{n}"), 1),
        ("word,purr,null,bark\n,-,-,-\ncat,5,1,0\ndog,0,2,7\n", 2),
    ],
)
def test_a_second_row_of_titles_is_skipped_by_name(tmp_path, text, line):
    (tmp_path / "counts").write_text(text)
    with pytest.warns(DsmoptWarning, match=f"skipped the text above the table: line {line}"):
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
@example(cells={("a", "a"): 1, ("a", "."): 1, (".", "a"): 1}, separator="\t")  # no vertical text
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


def test_a_table_gives_the_same_counts_as_its_data_frame(tmp_path):
    (tmp_path / "fcm.csv").write_text('"","cat","dog","text"\n"cat",0,1.5,3\n"dog",1.5,0,0\n"text",3,0,0\n')
    frame = pd.read_csv(tmp_path / "fcm.csv", index_col=0)
    assert cells_of(dsmopt.load(tmp_path / "fcm.csv")) == cells_of(dsmopt.load(frame))
    assert dsmopt.load(tmp_path / "fcm.csv", kind="vectors").dimension == 3


MARKET = "%%MatrixMarket matrix coordinate integer general\n% a, b\n3 3 6\n1 1 5\n1 2 1\n2 1 4\n2 2 3\n3 2 1\n3 3 7\n"


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig"))]
)
def test_matrix_market(tmp_path, save):
    (tmp_path / "m.mtx").write_bytes(save(MARKET))
    with pytest.raises(DsmoptError, match="Matrix Market matrix without its words"):
        dsmopt.load(tmp_path / "m.mtx")
    counts = dsmopt.load(tmp_path / "m.mtx", words=["cat", "dog", "sun"])
    assert (len(counts.words), counts.matrix.sum(), counts.matrix[1, 0]) == (3, 21, 4)
    (tmp_path / "m.mtx").write_bytes(save(MARKET[:-6]))
    with pytest.raises(DsmoptError, match="damaged Matrix Market"):
        dsmopt.load(tmp_path / "m.mtx", words=["cat", "dog", "sun"])


def test_one_triangle_is_mirrored(tmp_path):
    rows = ["pet,0,0,4,3,0", "sky,0,0,0,1,5", "cat,0,0,0,0,0", "dog,0,0,0,0,0", "sun,0,0,0,0,0"]
    (tmp_path / "fcm.csv").write_text("\n".join([",pet,sky,cat,dog,sun", *rows]))
    with pytest.warns(DsmoptWarning, match="one triangle"):
        model = dsmopt.load_model(tmp_path / "fcm.csv", {"Weight": "Freq", "VecSim": "Cos"})
    assert model.similarities([("cat", "dog")])[0] == pytest.approx(0.9487, abs=1e-4)


@given(st.integers(5, 9), st.integers(0, 99), st.booleans())
def test_any_triangle_of_triples_gives_the_symmetric_counts(size, seed, upper):
    half = np.random.default_rng(seed).integers(1, 9, (size, size))
    names = [f"w{at}" for at in range(size)]
    whole = cells_of(dsmopt.load(sp.csr_array(half + half.T), words=names, features=names))
    kept = [(*cell, count) for cell, count in whole.items() if (cell[0] <= cell[1] if upper else cell[0] >= cell[1])]
    with pytest.warns(DsmoptWarning, match="one triangle"):
        assert cells_of(dsmopt.load(pd.DataFrame(kept).sample(frac=1, random_state=seed))) == whole


FREQUENT = list(enumerate(zip(["the", "of", "and", "to", "in", "is"], (900, 700, 500, 300, 200, 100), strict=True), 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *(
            (header + "".join(pattern.format(rank, *entry) + "\n" for rank, entry in FREQUENT), "frequency list")
            for header, pattern in [
                ("", "{1} {2}"),
                ("word,count\n", "{1},{2}"),
                ("", "{}\t{}\t{}"),
                ("", "{1}\t{2}\t0.{2}"),
                ("", "{1}\tDET\t{2}"),
                ('"","word","n"\n', '"{}","{}",{}'),
            ]
        ),
        ("word1,word2,score\ncat,dog,9\ncat,sun,1\n", "rated pairs"),
        (",pet,sky,All\ncat,4,1,5\nsun,0,2,2\nAll,4,3,7\n", "totals"),
        ("!nounFrequencies\ncat\x1c5\n!nounNcmodTuples\ncat\x1cpurr\x1d3\n", "thesis author's"),
    ],
)
def test_other_tables_are_refused_by_name(tmp_path, text, message):
    (tmp_path / "table").write_text(text)
    with pytest.raises(DsmoptError, match=message):
        dsmopt.load(tmp_path / "table")
    assert not is_corpus(tmp_path / "table")


def test_the_files_that_a_source_is_read_from(tmp_path):
    np.save(tmp_path / "m.npy", MATRIX)
    for name in ("words.txt", "m.cols", "v.txt"):
        (tmp_path / name).write_text("cat 1 0\n")

    def names(file, **lists):
        return [path.name for path in source_files(tmp_path / file, **lists)]

    assert names("m.npy") == ["m.npy", "words.txt", "m.cols"]
    assert names("m.npy", words=tmp_path / "mine", features=FEATURES) == ["m.npy", "mine"]
    assert (names("v.txt"), names("absent.npy")) == (["v.txt"], ["absent.npy"])


@pytest.mark.parametrize(
    "text",
    [
        "text,stars,votes\n"
        + "The soup was cold and the waiter was rude.,1,7\nWe will gladly come here again.,5,2\n" * 4,
        "text,label,stars\n"
        + "The soup was cold and the waiter was rude.,bad,1\nWe will gladly come again.,good,5\n" * 4,
        "1\tThe\tDT\n2\tcat\tNN\n3\tsat\tVBD\n4\t.\t.\n\n" * 9,
    ],
)
def test_a_corpus_with_numbers_is_no_source(tmp_path, text):
    (tmp_path / "corpus").write_text(text)
    with pytest.raises(DsmoptError, match="dsmopt count"):
        dsmopt.load(tmp_path / "corpus")
    assert is_corpus(tmp_path / "corpus")
