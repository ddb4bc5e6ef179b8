import bz2
import gzip
import lzma
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt import DsmoptError, DsmoptWarning
from dsmopt.data.vectors import formats as vector_layouts
from dsmopt.data.vectors import reading as vector_files

pytestmark = pytest.mark.filterwarnings("error::dsmopt.errors.DsmoptWarning")

ROWS = "cat 1 0\ndog 4 3\ncow 3 4\nsun 0 1\n"
V = "4 2\n" + ROWS
EXPECTED = {"cat": [1, 0], "dog": [4, 3], "cow": [3, 4], "sun": [0, 1]}
PAIRS = [("cat", "dog", 9), ("cat", "cow", 6), ("cat", "sun", 1)]


@pytest.fixture
def load(tmp_path):
    def from_content(content, name="vectors", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return dsmopt.load(tmp_path / name, **options)

    return from_content


def as_dict(vectors):
    words = vectors.vocabulary.words
    return dict(zip(words, vectors.take([vectors.vocabulary.row(word) for word in words]).tolist(), strict=True))


def binary(rows, between=b"\n"):
    words = [word if isinstance(word, bytes) else word.encode() for word in rows]
    body = [word + b" " + np.array(row, "<f4").tobytes() for word, row in zip(words, rows.values(), strict=True)]
    return b"%d %d\n" % (len(rows), len(next(iter(rows.values())))) + between.join(body) + between


def scores(vectors, pairs=PAIRS):
    return dsmopt.evaluate(vectors, dsmopt.load_benchmark(pairs), ["Cos"]).iloc[0]


LAYOUTS = {
    "word2vec": V,
    "glove": ROWS,
    "byte-order mark": "\ufeff" + V,
    "byte-order mark, no header": "\ufeff" + ROWS,
    "fasttext": V.replace("\n", " \n"),
    "windows": V.replace("\n", "\r\n"),
    "old mac": V.replace("\n", "\r"),
    "no final line end": V.strip(),
    "empty lines": V.replace("\n", "\n\n"),
    "tabs": ROWS.replace(" ", "\t"),
    "tab, then spaces": "cat\t1 0\ndog\t4 3\ncow\t3 4\nsun\t0 1\n",
    "aligned": ROWS.replace(" ", "   "),
    "pandas": ",0,1\n" + ROWS.replace(" ", ","),
    "r": '"V1" "V2"\n"cat" 1 0\n"dog" 4 3\n"cow" 3 4\n"sun" 0 1\n',
    "decimal commas": "word;x;y\ncat;1,0;0,0\ndog;4,0;3,0\ncow;3,0;4,0\nsun;0,0;1,0\n",
    "decimal commas and spaces": "cat 1,0 0,0\ndog 4,0 3,0\ncow 3,0 4,0\nsun 0,0 1,0\n",
    "words last": "x,y,word\n1,0,cat\n4,3,dog\n3,4,cow\n0,1,sun\n",
    "notations": "cat +1. 0e0\ndog 40E-1 .3e+1\ncow 3 4\nsun 0 1\n",
    "numberbatch": "4 2\n" + "".join(f"/c/en/{line}\n" for line in ROWS.splitlines()),
    "binary": binary(EXPECTED),
    "binary without line ends": binary(EXPECTED, b""),
    "gzip": gzip.compress(V.encode()),
    "bzip2": bz2.compress(binary(EXPECTED)),
    "xz": lzma.compress(ROWS.encode()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_vectors(load, layout):
    vectors = load(LAYOUTS[layout])
    assert as_dict(vectors) == EXPECTED
    assert vectors.fingerprint == dsmopt.load(EXPECTED).fingerprint


def test_the_words_may_follow_many_columns(load):
    header = "".join(f"d{column}," for column in range(20)) + "word\n"
    assert as_dict(load(header + "0.5," * 20 + "cat\n" + "1.5," * 20 + "dog\n")) == {
        "cat": [0.5] * 20,
        "dog": [1.5] * 20,
    }


def test_scores_follow_from_the_cosines(load):
    row = scores(load(V))
    assert (row.spearman, row.pearson) == pytest.approx((1, np.corrcoef([0.8, 0.6, 0], [9, 6, 1])[0, 1]))


def test_zip_of_one_file_loads_and_of_several_lists_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("small.txt", V)
    assert as_dict(dsmopt.load(tmp_path / "v.zip")) == EXPECTED
    with zipfile.ZipFile(tmp_path / "v.zip", "a") as archive:
        archive.writestr("large.txt", V)
    with pytest.raises(DsmoptError, match=r"small\.txt, large\.txt"):
        dsmopt.load(tmp_path / "v.zip")


def test_row_whose_word_is_a_space_is_skipped_with_its_line(load):
    with pytest.warns(DsmoptWarning, match="line 3"):
        assert as_dict(load("5 2\ncat 1 0\n  7 7\ndog 4 3\ncow 3 4\nsun 0 1\n")) == EXPECTED


@pytest.mark.parametrize("word", [". . .", "new york", "#", "##", '"', ",", "nan", "1984", "\u00a0", "a\u2028b"])
@pytest.mark.parametrize("first", [True, False])
def test_odd_words_are_words(load, word, first):
    row = f"{word} 7 8\n"
    assert as_dict(load(row + ROWS if first else ROWS + row)) == EXPECTED | {word: [7, 8]}


def test_word_cut_inside_a_character_spares_the_others(load):
    with pytest.warns(DsmoptWarning, match="line 2 is not valid UTF-8"):
        found = as_dict(load(binary({"café".encode()[:-1]: [7, 7], **EXPECTED})))
    assert EXPECTED.items() <= found.items()


def test_first_of_repeated_rows_counts(load):
    with pytest.warns(DsmoptWarning, match="repeats 'cat'"):
        vectors = load("3 2\ncat 1 0\ncat 0 1\ndog 4 3\n")
    assert as_dict(vectors) == {"cat": [1, 0], "dog": [4, 3]}


def test_zero_vector_scores_zero(load):
    assert scores(load(V.replace("sun 0 1", "sun 0 0"))).pearson == pytest.approx(scores(load(V)).pearson)


def test_exact_spelling_beats_an_earlier_capital(load):
    assert scores(load("Cat 0 1\n" + ROWS)).spearman == pytest.approx(1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (V.replace("cow 3 4", "cow nan nan"), "line 4.*'cow'.*'nan'"),
        (ROWS.replace("cat 1 0", "cat nan nan"), "line 1.*'cat'.*'nan'"),
        (V.replace("cow 3 4", "cow 3 1e999"), "line 4.*'cow'"),
        (V.replace("cow 3 4", "cow 3"), "line 4.*'cow' has 1 values, not 2"),
        (ROWS.replace("cat 1 0", "cat 1"), "line 1.*'cat' has 1 values"),
        (V.replace("cow 3 4", "cow 3 4 5"), "line 4.*'cow' has 3 values"),
        (V[:-3], "line 5.*'sun'"),
        (V[:-8], "promises 4 words.*'cow' on line 4"),
        (binary(EXPECTED)[:-4], "line 5.*'sun' is incomplete"),
        (binary(EXPECTED | {"cow": [np.nan, 1]}), "line 4.*'cow'"),
        (gzip.compress(V.encode())[:-12], "cut short"),
        (lzma.compress(V.encode())[:-30] + b"x" * 30, "damaged"),
        (gzip.compress(V.encode())[:10] + b"\xff" * 30, "damaged"),
        ("", "empty"),
        ("4 2\n", "no vectors"),
        ("0.5 0.25 0.1\n0.1 0.2 0.3\n", "no words"),
        (V.encode("utf-16"), "UTF-16"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", r"fastText binary model.*\.vec"),
        (pickle.dumps(EXPECTED), "pickle"),
        (pickle.dumps(EXPECTED, protocol=0), "pickle"),
        ("<!DOCTYPE html><html>", "HTML"),
        ("The cat sat on the mat.\nSo did the dog, in 1984.\n", "dsmopt count"),
        ("1\tCats\tcat\tNOUN\tNNS\t_\t0\troot\t_\t_\n", r"corpus \(conllu\)"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_damage_and_other_formats_are_named(load, content, message):
    with pytest.raises(DsmoptError, match=message):
        load(content)


def test_multilingual_file_gives_one_language(load):
    content = "/c/de/gift 1 2\n/c/en/gift 3 4\n/c/es/don 5 6\n"
    assert as_dict(load(content, language="de")) == {"gift": [1, 2]}
    with pytest.warns(DsmoptWarning, match="3 languages"):
        assert as_dict(load(content)) == {"gift": [3, 4]}
    with pytest.raises(DsmoptError, match="de, en, es"):
        load(content, language="hu")
    assert load("/c/af/kat 1 2\n").language == "af"


@given(
    st.lists(st.floats(-1e300, 1e300) | st.floats(-9, 9, width=32), min_size=3, max_size=30),
    st.sampled_from(["{!r}", "{:.18e}", "{:.5f}", "{:g}", "{:.25f}", "{:.19f}"]),
)
def test_numbers_are_read_as_python_reads_them(tmp_path_factory, numbers, notation):
    written = [notation.format(number) for number in numbers]
    path = tmp_path_factory.getbasetemp() / "numbers.txt"
    path.write_text(f"1 {len(numbers)}\nword {' '.join(written)}\n")
    assert dsmopt.load(path).take([0])[0].tolist() == list(map(float, written))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
@pytest.mark.parametrize("layout", ["text", "windows", "old mac", "binary"])
def test_large_file_stays_on_disk(load, tmp_path, monkeypatch, pack, layout):
    monkeypatch.setattr(vector_files, "MEMORY_BYTES", 400)
    monkeypatch.setattr(vector_layouts, "BLOCK_BYTES", 97)
    matrix = np.random.default_rng(0).normal(size=(300, 5)).astype(np.float32).astype(float)
    rows = {f"w{row}": values for row, values in enumerate(matrix.tolist())}
    end = {"windows": "\r\n", "old mac": "\r"}.get(layout, "\n")
    text = end.join(" ".join([word, *map(repr, values)]) for word, values in rows.items())
    vectors = load(pack(binary(rows) if layout == "binary" else text.encode()))

    assert not isinstance(vectors.matrix, np.ndarray)
    wanted = [299, 0, 150, 150, 3, 298]
    assert (pickle.loads(pickle.dumps(vectors)).take(wanted) == matrix[wanted]).all()
    assert vectors.fingerprint == dsmopt.load(rows).fingerprint
    assert as_dict(vectors.subset(["W200", "yak"], first=2)) == {word: rows[word] for word in ("w0", "w1", "w200")}
    (tmp_path / "vectors").write_text(V)
    with pytest.raises(DsmoptError, match="has changed"):
        vectors.take([299])


def test_fingerprint_sees_values_and_words():
    changes = [{}, {"cat": [0, 1]}, {"cat": [-1, 0]}, {"cat": [1 + 1e-12, 0]}, {"dog": [-4, -3]}, {"yak": [0, 0]}]
    assert len({dsmopt.load(EXPECTED | change).fingerprint for change in changes}) == len(changes)


def test_real_vectors_equal_gensims(real_data, gensim):
    for path in (real_data / "formats/vectors").iterdir():
        if path.name not in ("crime-and-punishment.bin", "numberbatch-multilingual.txt"):
            theirs = gensim.models.KeyedVectors.load_word2vec_format(
                path, binary=path.suffix == ".bin", no_header="glove" in path.name
            )
            ours = dsmopt.load(path)
            assert ours.vocabulary.words == theirs.index_to_key
            assert (ours.matrix.astype(np.float32) == theirs.vectors).all()


def test_real_vectors_give_the_published_score(real_data):
    row = dsmopt.evaluate(
        real_data / "vectors/en_core_web_lg.300d.subset.txt.xz", real_data / "benchmarks/MENDatasetTest.txt", ["Cos"]
    ).iloc[0]
    assert (round(row.pearson, 3), round(row.spearman, 3)) == (0.798, 0.798)


@pytest.mark.parametrize("header", ["3 2\n", ""])
def test_quotation_marks_in_a_vec_file_belong_to_the_word(load, header):
    vectors = load(f'{header}"green" 1 0\ngreen 0 1\n"" 2 2\n')
    assert as_dict(vectors) == {'"green"': [1, 0], "green": [0, 1], '""': [2, 2]}


@pytest.mark.parametrize("tag", ["_NOUN", "|NOUN", "-n", "/NN"])
def test_keys_with_parts_of_speech(load, tag):
    vectors = load("".join(line.replace(" ", f"{tag} ", 1) + "\n" for line in ROWS.splitlines()) + "dog_VERB -1 0\n")
    row = scores(vectors)
    assert (row.covered, row.spearman) == (3, pytest.approx(1))
    assert vectors.vocabulary.row("dog_VERB") == 4


def test_a_rare_ending_is_no_tag(load):
    assert load(ROWS + "vitamin-a 1 1\n").vocabulary.row("vitamin") == -1


@pytest.mark.parametrize(
    ("key", "asked"), [("sea_lion", "sea lion"), ("Sea_Lion", "sea lion"), ("sea lion", "sea_lion")]
)
def test_phrases_are_found_however_they_are_joined(load, key, asked):
    row = scores(load(f"{ROWS}{key} 2 1\n"), [*PAIRS, ("cat", asked, 9.5)])
    assert (row.covered, row.spearman) == (4, pytest.approx(1))


def test_zip_with_metadata_gives_its_vectors(tmp_path):
    with zipfile.ZipFile(tmp_path / "0.zip", "w") as archive:
        for name, content in {"README": "Hi", "meta.json": "{}", "model.txt": V, "model.bin": binary(EXPECTED)}.items():
            archive.writestr(name, content)
    assert as_dict(dsmopt.load(tmp_path / "0.zip")) == EXPECTED
