"""`dsmopt init` and `dsmopt check`."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from typer.testing import CliRunner

import dsmopt
from dsmopt import DsmoptError
from dsmopt.cli import app
from dsmopt.data.benchmarks.builtin import BENCHMARKS
from dsmopt.data.corpora.formats import corpus_format
from dsmopt.data.sources.loading import is_corpus
from dsmopt.data.sources.missing_words import MissingWords
from dsmopt.study.starter_sets import DEFAULT_ROLES
from dsmopt.study.study import open_study

SPANISH = re.findall(r"\w+", "el la de que y en los se del las por con una para como pero sus")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my vectors.txt").write_text("cat 1 0\ndog 4 3\ncow 3 4\nsun 0 1\n")
    Path("a.tsv").write_text("cat\tdog\t9\ncat\tcow\t6\ncat\tsun\t1\ncat\tyak\t8\ndog\tyak\t2\n")
    Path("b.csv").write_text("dog,cow,7\ncow,dog,6\nsun,cow,1\n")
    Path("c.csv").write_text("dog,cat,9\ndog,sun,2\n")


def run(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False).stdout


def test_init_then_check():
    run("init", "my vectors.txt", "a.tsv", "b.csv", "c.csv", "--output", "studies/mine.toml")
    first, second, test = json.loads(run("check", "studies/mine.toml", "--json"))["sets"]
    assert (first["role"], first["covered"], first["items"], first["too_small"]) == ("phase1", 3, 5, True)
    assert [(entry["word"], entry["items"]) for entry in first["missing"]] == [("yak", 2)]
    assert second["repeated"] == [{"words": ["dog", "cow"], "times": 2, "ratings": [7, 6]}]
    assert test["also_in_development"] == 1
    assert re.search(r"3 of 5.*yak +2 +not in the source", run("check", "studies/mine.toml"), re.DOTALL)


def test_every_commented_example_is_valid():
    Path("corpus.txt").write_text("The cat sat on the mat.\nSo did the dog.\n")
    run("init", "corpus.txt", "a.tsv")
    Path("study.toml").write_text(re.sub(r"^# (\w+ = )", r"\1", Path("study.toml").read_text(), flags=re.MULTILINE))
    file = open_study("study.toml").file
    assert (file.corpus.files, file.benchmarks.split.file, file.wide) == (("corpus.txt",), "a.tsv", True)


@pytest.mark.parametrize("line", ["{word} ", "{word}_NC ", "1\t{word}\t_\tX\t_\t_\t0\troot\t_\t_\n\n"])
def test_init_picks_the_languages_sets(line):
    Path("texto").write_text("".join(line.format(word=word) for word in SPANISH) + "\n")
    run("init", "texto")
    assert tomllib.loads(Path("study.toml").read_text())["benchmarks"]["phase2"] == "moldovan-es"


@pytest.mark.parametrize("file", ["counts.npz", "sparse.npz", "dense.npy", "triples.tsv", "vectors.txt", "vectors.bin"])
def test_init_tells_the_language_of_any_source(file):
    matrix = np.eye(len(SPANISH)) + 1
    dsmopt.save_counts(dsmopt.Counts(matrix, SPANISH, SPANISH), "counts.npz")
    sp.save_npz("sparse.npz", sp.csr_array(matrix))
    np.save("dense.npy", matrix)
    for labels in ("sparse.rows", "sparse.cols", "dense.rows"):
        Path(labels).write_text("\n".join(SPANISH))
    Path("triples.tsv").write_text("".join(f"perro\t{word}\t2\n" for word in SPANISH))
    for name in ("vectors.txt", "vectors.bin"):
        dsmopt.export(dsmopt.load_model("dense.npy"), name)
    run("init", file)
    assert tomllib.loads(Path("study.toml").read_text())["language"] == "es"


def test_init_loses_nothing():
    Path("study.toml").write_text("mine")
    with pytest.raises(DsmoptError, match="exists already"):
        run("init")
    with pytest.raises(DsmoptError, match="no file"):
        run("init", "my vectors.txt", "absent.csv", "--force")
    assert Path("study.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("word", "reason", "near"),
    [
        ("telefono", "accents", ["teléfono"]),
        ("teléfono".encode().decode("cp1250"), "encoded twice", ["teléfono"]),
        ("ice-cream", "space", ["ice_cream"]),
        ("sun", "tag", ["sun-n"]),
        ("hot dog", "several words", []),
        ("horses", "inflected", ["horse"]),
        ("hrose", "not in the source", ["horse"]),
        ("zebra", "not in the source", []),
    ],
)
def test_reasons_and_near_matches(word, reason, near):
    source = dsmopt.load({known: [1, 0] for known in ("teléfono", "ice_cream", "sun-n", "horse")})
    found = MissingWords(source.vocabularies, "en").explain(word)
    assert reason in found[0] and found[1] == near


def test_word_under_the_limit_is_too_rare():
    counts = dsmopt.Counts([[1], [9]], ["yak", "cat"], ["fur"]).with_word_limit(5)
    assert "too rare" in MissingWords(counts.vocabularies, "en").explain("yak")[0]


def written():
    return tomllib.loads(Path("study.toml").read_text())


def test_init_writes_a_wide_adaptive_study_for_order():
    Path("corpus.txt").write_text("The cat sat on the mat.\nSo did the dog.\n")
    file = open_study(dsmopt.init("corpus.txt", "a.tsv")).file
    assert (file.wide, file.search, file.objective, file.dense) == (True, "adaptive", "spearman", True)
    assert written()["corpus"]["preset"] == "wide"


def test_the_default_sets_exist_and_no_test_set_chooses_the_winner():
    assert DEFAULT_ROLES.keys() == {listed.language for listed in BENCHMARKS.values()}
    for language, roles in DEFAULT_ROLES.items():
        names = [name for names in roles.values() for name in names]
        assert {BENCHMARKS[name].language for name in names} == {language} and len(set(names)) == len(names)


def test_english_develops_on_men_and_works_offline(real_data, monkeypatch):
    started = dsmopt.init()
    assert (started.understood["phase2"], started.advice) == (["men-dev2"], [])
    assert {"men-test", "simlex-999"} <= set(started.understood["test"])
    monkeypatch.setenv("DSMOPT_DATA", ".")
    assert "bundled" in str(dsmopt.init(force=True)) and written()["benchmarks"] == {"split": "men"}


def test_without_usable_ratings_init_points_to_build_and_categories():
    assert re.search(
        r"too few.*dsmopt build.*word,category", CliRunner().invoke(app, ["init", "my vectors.txt"]).output
    )
    with pytest.raises(DsmoptError, match=r"no built-in ratings.*dsmopt build.*word,category"):
        dsmopt.init("my vectors.txt", language="nl", force=True)


@pytest.mark.parametrize("given", ["classes.csv", "lists"])
def test_categories_beside_a_corpus_are_its_benchmark_and_are_not_split(given):
    Path("corpus.txt").write_text("The cat sat on the mat.\nSo did the dog.\n")
    Path("classes.csv").write_text("word,category\ncat,pet\ndog,pet\nsun,sky\nmoon,sky\n")
    Path("lists").mkdir()
    Path("lists/pet.txt").write_text("cat\ndog\n")
    Path("lists/sky.txt").write_text("sun\nmoon\n")
    dsmopt.init(["corpus.txt", given])
    assert (written()["corpus"]["files"], written()["benchmarks"]) == (
        ["corpus.txt"],
        {"phase1": given, "phase2": given},
    )


def test_triples_from_r_are_a_source():
    cells = ['"cat","pet",5', '"dog","pet",4', '"dog","farm",3', '"cow","pet",3', '"cow","farm",4', '"sun","farm",1']
    Path("counts.csv").write_text('"","item1","item2","n"\n' + "".join(f'"{n}",{c}\n' for n, c in enumerate(cells, 1)))
    assert repr(open_study(dsmopt.init(["counts.csv", "a.tsv"])).sources[0].data) == "<Counts: 4 words, 6 cells>"


def test_a_studys_own_files_are_not_its_corpus():
    Path("data").mkdir()
    Path("data/text.txt").write_text("The cat sat on the mat.\nSo did the dog.\n")
    Path("data/ratings.txt").write_text("cat dog 9\ncat mat 2\nzebra dog 5\ndog mat 1\nzebra mat 1\nsat mat 3\n")
    counts = open_study(dsmopt.init(["data", "data/ratings.txt"])).sources[0].data
    assert "cat" in counts.words and "zebra" not in counts.words


def test_init_runs_twice_in_its_corpus_folder(monkeypatch):
    Path("data").mkdir()
    monkeypatch.chdir("data")
    Path("text.txt").write_text("The cat sat on the mat.\nSo did the dog.\n")
    first, second = (open_study(dsmopt.init([".", "men"], force=True)).sources[0].data for _ in range(2))
    assert first.fingerprint == second.fingerprint and "adaptive" not in second.words


def test_init_says_why_a_text_cannot_be_counted():
    Path("chinese.txt").write_text("今天天气很好我们一起去公园散步然后回家吃饭再看一部电影。\n" * 20, encoding="utf-8")
    with pytest.raises(DsmoptError, match="no spaces between words"):
        dsmopt.init("chinese.txt")


def test_init_load_and_count_agree_on_real_files(real_data):
    for path in filter(Path.is_file, (real_data / "formats").rglob("*")):
        assert (path.name, is_corpus(path)) == (path.name, corpus_format(path) is not None)
        assert not is_corpus(path) or "corpora" in path.parts


def test_ratings_by_many_raters_are_no_second_source():
    Path("raters.csv").write_text("word1,word2,mean" + ",r" * 15 + "\n" + ("cat,dog,9" + ",9" * 15 + "\n") * 3)
    Path("more.txt").write_text("cat 2 0\ndog 4 3\n")
    understood = dsmopt.init(["my vectors.txt", "more.txt", "raters.csv"]).understood
    assert (understood["source"], understood["split"]) == (["my vectors.txt", "more.txt"], ["raters.csv"])
