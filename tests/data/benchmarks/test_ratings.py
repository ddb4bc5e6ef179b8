import csv
import warnings

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt import DsmoptError, DsmoptWarning
from dsmopt.data.tables.word_pairs import read_pair_sheet

pytestmark = pytest.mark.filterwarnings("error::dsmopt.errors.DsmoptWarning")

PAIRS = [("cat", "dog", 9), ("cat", "cow", 6), ("cat", "sun", 1)]
P = "cat\tdog\t9\ncat\tcow\t6\ncat\tsun\t1\n"
VECTORS = {"cat": [1, 0], "dog": [4, 3], "cow": [3, 4], "sun": [0, 1]}
QUESTIONS = (("cat", "dog", "cow", "sun"), ("sun", "dog", "cow", "cat"))


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "ratings.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        return dsmopt.load_benchmark(tmp_path / "ratings.txt", **options)

    return from_text


def load_pairs(path):
    return read_pair_sheet(path).pairs


def rows(benchmark):
    return [(*item, rating) for item, rating in zip(benchmark.items, benchmark.ratings, strict=True)]


def table(header, pattern):
    return header + "".join(pattern.format(*pair, n=number) + "\n" for number, pair in enumerate(PAIRS))


@pytest.mark.parametrize(
    "text",
    [
        *(P.replace("\t", separator) for separator in ("\t", " ", ",", ";", " | ", "   ", ", ")),
        "\ufeff" + P.replace("\n", "\r\n"),
        P.replace("\n", "\r"),
        "cat\tdog\t9\ncat cow 6\ncat\tsun\t1",
        table("", "{};{};{},0  "),
        table("", "{} {} {},0"),
        table("", '"{}","{}","{},0",,') + ",,,\n",
        table("# A comment\n# Word 1\tWord 2\tHuman (mean)\n\n", "{}\t{}\t{}"),
        table("sep=;\nPALABRA 1;PALABRA 2;similitud\n", "{};{};{}"),
        table(",word1,word2,similarity\n", "{n},{},{},{}"),
        table("#,word1,word2,score\n", "{n},{},{},{}"),
        table('"w1" "w2" "sim"\n', '"{n}" "{}" "{}" {}'),
        table("", "{n}\t{}\t{}\t{}"),
        table("", "p{n} {} N {} N {}"),
        table("", "{}\t{}\tV\t{}\tSYNONYMS"),
        table("", "{}-n {}-j {}"),
        table("", "{2}\t{0}\t{1}"),
        table("score,word2,word1\n", "{2},{1},{0}"),
        table("word1,word2,POS,SD(score),Score,conc(w1)\n", "{},{},N,0.5,{},4.2"),
        table("Word 1,Word 2,rating 1,rating 2,Mean\n", "{},{},3,4,{}"),
        table("word1,word2,score,note\n", '{},{},{},"two\nlines, ""quoted"""'),
    ],
)
def test_layouts_of_pairs(read, text):
    assert rows(read(text)) == PAIRS


def test_one_decimal_comma(read):
    assert rows(read(P.replace("\t", ";") + "dog;cow;0,5")) == [*PAIRS, ("dog", "cow", 0.5)]


def test_every_line_counts_once(read):
    extra = [("cat", "cat", 10), ("cat", "dog", 8), ("Cat", "DOG", 7), ("ice cream", "null", 2), ("#tag", "1984", 3)]
    assert rows(read(P + "".join("{}\t{}\t{}\n".format(*pair) for pair in extra))) == PAIRS + extra
    assert read("word\tterm\t9\n" + P).items[0] == ("word", "term")


def test_unknown_header_and_title_are_reported(read):
    with pytest.warns(DsmoptWarning, match="took line 1"):
        assert rows(read("eins\tzwei\turteil\n" + P)) == PAIRS
    with pytest.warns(DsmoptWarning, match="My ratings"):
        assert rows(read("My ratings\t\t\n\nword1\tword2\tscore\n" + P)) == PAIRS


@pytest.mark.parametrize("line", ["cat\tyak", "cat\tyak\tn/a", "cat\tyak\tNaN", "cat\tyak\tabout 5", "cat\tyak\t#REF!"])
@pytest.mark.parametrize("first", [True, False])
def test_no_line_is_dropped_in_silence(read, line, first):
    with pytest.raises(DsmoptError, match=f"line {1 if first else 4} .*yak"):
        read(f"{line}\n{P}" if first else P + line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (P + "Total\t\t16", "line 4.*total"),
        (P.replace("\t", ",") + "dog,cow,0,5", "line 4.*decimal comma"),
        (table("word1,word2,score\n", "{},{},{},5"), "line 2.*decimal comma"),
        (table("", "{},{},{},5"), "decimal commas"),
        (P.replace("\t", " ") + "ice cream cake 5", "line 4"),
        (table("word1,word2,anna,bela\n", "{},{},{},5"), "anna.*bela.*`columns`"),
        (table("", "{},{},pet,{}"), "any two of the columns"),
        (table("", "{}\t{}\thigh"), "neither a rated pair"),
        ("word1,word2,score\n", "no pairs"),
        (table("// exported\n", '{{"a":"{}","b":"{}","score":{}}}'), "JSON Lines, with something else before it"),
        ("It rained all day, as it does here, and so we stayed in, reading our books.\n" * 3, "neither a rated pair"),
        ("caña\tdog\t9\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_unclear_tables_are_refused(read, text, message):
    with pytest.raises(DsmoptError, match=message):
        read(text)


def test_columns_by_title_or_number(read):
    text = table("kind,eins,zwei,anna,bela\n", "pet,{},{},5,{}")
    assert rows(read(text, columns=["eins", "ZWEI", "bela"])) == rows(read(text, columns="eins,3,5")) == PAIRS
    assert rows(read("1 2 0.5\n2 3 4\n", columns=[1, 2, 3])) == [("1", "2", 0.5), ("2", "3", 4)]
    with pytest.raises(DsmoptError, match="Did you mean bela"):
        read(text, columns="eins,zwei,bella")
    assert read("sun-n hot-j 3\n", keep_tags=True).items == (("sun-n", "hot-j"),)


def test_workbook(tmp_path):
    frame = pd.DataFrame(PAIRS, columns=["word1", "word2", "score"])
    frame.to_excel(tmp_path / "one.xlsx")
    assert rows(dsmopt.load_benchmark(tmp_path / "one.xlsx")) == PAIRS
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        frame[:1].to_excel(book, sheet_name="pilot")
        frame.to_excel(book, sheet_name="main")
    assert rows(dsmopt.load_benchmark(tmp_path / "two.xlsx", sheet="main")) == PAIRS
    with pytest.raises(DsmoptError, match="'pilot', 'main'"):
        dsmopt.load_benchmark(tmp_path / "two.xlsx")


@pytest.mark.parametrize("header", ["", "word1{0}word2\n"])
@pytest.mark.parametrize("rest", ["", "{0}3.5"])
@pytest.mark.parametrize("separator", " \t,;")
def test_pairs_need_no_ratings(tmp_path, separator, rest, header):
    pairs = [("cat", "dog"), ("cat", "cow")] if separator == " " else [("ice cream", "hot dog"), ("cat", "sea cow")]
    header = header.replace("\n", "{0}score\n") if rest else header
    (tmp_path / "pairs").write_text((header + "".join(f"{a}{{0}}{b}{rest}\n" for a, b in pairs)).format(separator))
    assert load_pairs(tmp_path / "pairs") == pairs


def test_unrated_pairs_in_a_workbook_and_with_a_mistake(tmp_path):
    pd.DataFrame([("cat", "dog"), ("cat", "cow")], columns=["word1", "word2"]).to_excel(tmp_path / "pairs.xlsx")
    assert load_pairs(tmp_path / "pairs.xlsx") == [("cat", "dog"), ("cat", "cow")]
    (tmp_path / "pairs").write_text("cat dog\nsun\ncat cow\n")
    with pytest.raises(DsmoptError, match="line 2"):
        load_pairs(tmp_path / "pairs")


def test_python_objects():
    frame = pd.DataFrame(PAIRS, columns=["a", "b", "gold"])
    mapping = {pair[:2]: pair[2] for pair in PAIRS}
    for data in (PAIRS, iter(PAIRS), frame, frame.set_index(["a", "b"]), frame.to_dict("records"), mapping):
        assert rows(dsmopt.load_benchmark(data)) == PAIRS
    assert dsmopt.load_benchmark(QUESTIONS).items == QUESTIONS


@pytest.mark.parametrize(
    "text",
    [
        "cat | dog | cow | sun\r\nsun | dog | cow | cat\r\n",
        "cat dog cow sun\nsun dog cow cat\n",
        "question,answer,choice1,choice2,note\ncat,dog,cow,sun,easy\nsun,dog,cow,cat,\n",
        "id,word,a,b,c,answer\n1,cat,cow,dog,sun,B\n2,sun,cow,cat,dog,C\n",
        "word,a,b,c,correct\ncat,cow,dog,sun,2\nsun,cow,cat,dog,3\n",
        "cat\tcow\tdog\tsun\tdog\nsun\tdog\tcow\tcat\tdog\n",
    ],
)
def test_layouts_of_questions(read, text):
    benchmark = read(text)
    assert (benchmark.items, benchmark.ratings) == (QUESTIONS, None)


@pytest.mark.parametrize(
    "text",
    [
        "word | term | rock | sky\nbig | large | red\n",
        "w1 | w2 | w3 | w4\nw5 | w6 | w7 | w8\n",
        "a | b | c | d\ne | f | g | h\n",
    ],
)
def test_questions_that_look_like_titles(read, text):
    assert read(text).items == tuple(tuple(line.split(" | ")) for line in text.splitlines())


def test_scores_with_unknown_words_and_questions(read):
    def score(benchmark, **options):
        return dsmopt.evaluate(dsmopt.load(VECTORS), benchmark, ["Cos"], **options).iloc[0]

    row = score(read(P + "cat\tyak\t8\ndog\tyak\t2\n"))
    assert (row["covered"], row["items"]) == (3, 5)
    assert score(read(P + "cat\tyak\t8\n")).spearman == pytest.approx(0.6325, abs=1e-4)
    assert score(read(P + "cat\tyak\t8\n"), unknown="drop").spearman == pytest.approx(1)
    assert score(dsmopt.load_benchmark(QUESTIONS)).accuracy == 0.5


@given(st.permutations([("a", 1), ("b", 1), ("c", 2), ("d", 3)]))
def test_tied_ratings_in_any_order(rated):
    cosines = {"x": 1, "a": 0.2, "b": 0.1, "c": 0.3, "d": 0.4}
    vectors = dsmopt.load({word: [cosine, (1 - cosine**2) ** 0.5] for word, cosine in cosines.items()})
    frame = dsmopt.evaluate(vectors, dsmopt.load_benchmark([("x", *pair) for pair in rated]), ["Cos"])
    assert frame.spearman[0] == pytest.approx(0.948683, abs=1e-6)


words = st.from_regex(r"[bcñő猫]{1,3}([ ,;'\"-][bcñ]{1,3})?", fullmatch=True)


@given(st.lists(st.tuples(words, words, st.floats(-100, 100)), min_size=1, max_size=8), st.sampled_from("\t,;"))
def test_any_csv_export_comes_back(tmp_path_factory, pairs, separator):
    path = tmp_path_factory.getbasetemp() / "export.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("word1", "word2", "score"), *pairs])
    assert rows(dsmopt.load_benchmark(path)) == pairs


@pytest.mark.parametrize(
    ("file", "size", "first"),
    [
        ("MEN_dataset_lemma_form.dev", 2000, ("berry", "seed", 37)),
        ("MEN_dataset_lemma_form.test", 1000, ("display", "pond", 10)),
        ("MEN_dataset_natural_form_full", 3000, ("sun", "sunlight", 50)),
        ("SimLex-999.txt", 999, ("old", "new", 1.58)),
        ("SimVerb-3500.txt", 3500, ("take", "remove", 6.81)),
        ("gensim-simlex999.txt", 999, ("old", "new", 1.58)),
        ("gensim-wordsim353.tsv", 353, ("love", "sex", 6.77)),
        ("hyperwords-radinsky_mturk.txt", 287, ("episcopal", "russia", 2.75)),
        ("multilingual-simlex-german.txt", 999, ("alt", "neu", 0.076923077)),
        ("rg65-semicolons.csv", 65, ("cord", "smile", 0.02)),
        ("vecto-mturk-287.csv", 287, ("episcopal", "russia", 2.75)),
        ("wordsim353-combined.csv", 353, ("love", "sex", 6.77)),
        ("wordsim353-combined.tab", 353, ("love", "sex", 6.77)),
        ("wordsim353-set1.csv", 153, ("love", "sex", 6.77)),
    ],
)
def test_real_layouts(real_data, file, size, first):
    benchmark = dsmopt.load_benchmark(real_data / "formats/pairs" / file)
    assert (len(benchmark), rows(benchmark)[0]) == (size, first)


def test_ragged_single_ratings_and_colons(read):
    ragged = "WORD1 WORD2 POS TYPE AVG_SCORE STD SCORES..\n" + "".join(
        f"{first} {second} N cohyp {rating}.00 0.82{' 4' * rating}\n" for first, second, rating in PAIRS
    )
    assert rows(read(ragged, columns=[1, 2, 5])) == rows(read(ragged)) == PAIRS
    assert rows(read(table("#WORD1:WORD2:Value:POS1:POS2\n", "{}:{}:{}.0:n:n"))) == PAIRS
    assert rows(read(table("| word1 | word2 | score |\n|---|---|---|\n", "| {} | {} | {} |"))) == PAIRS


def test_a_rating_that_became_a_date_is_read_only_where_that_is_certain(read):
    with pytest.warns(DsmoptWarning, match=r"'1\.elo' as 1.8"):
        assert read("cat;dog;0.7090909\ncat;cow;3\ncat;sun;1.elo\n").ratings[2] == 1.8
    with pytest.raises(DsmoptError, match="line 3"):
        read("cat;dog;0.75\ncat;cow;3\ncat;sun;1.elo\n")


def test_every_published_file_of_pairs_loads(real_data):
    warnings.filterwarnings("ignore", ".*into dates")
    columns = {"rw-all.csv": "1,2,3", "MEN_dataset_de_full.tsv": "g1,g2,score"}
    for path in (real_data / "sets").glob("pairs/*/*"):
        if not path.name.startswith(("README", "LICENSE", "Vulic", "scores")):
            lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]
            assert len(lines) - len(dsmopt.load_benchmark(path, columns=columns.get(path.name))) in (0, 1)
    assert len(dsmopt.load_benchmark(real_data / "sets/hypernymy/hyperlex/hyperlex-data.zip", columns="1,2,5")) == 2616
