import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from typer.testing import CliRunner

import dsmopt
from dsmopt.cli import app
from dsmopt.data.corpora import read_corpus
from dsmopt.data.corpora.blocks import blocks_of
from dsmopt.scoring.shuffles import difference, p_values

pytestmark = pytest.mark.filterwarnings("ignore:The corpus's language")

TOPICS = [[stem + letter for letter in "abcdefghijkl"] for stem in ("sea", "law", "farm", "war", "song", "coin")]


def documents(seed, number=60, mouse=2, chances=None):
    """Each sentence has one topic. In half of one topic's sentences, `mouse` stands in the middle."""
    random = np.random.default_rng(seed)

    def sentence():
        topic = random.choice(len(TOPICS), p=chances)
        words = random.choice(TOPICS[topic], 8).tolist()
        return " ".join(words[:4] + ["mouse"] * int(topic == mouse and random.random() < 0.5) + words[4:]) + "."

    return pd.Series([" ".join(sentence() for _ in range(30)) for _ in range(number)])


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def early():
    return documents(1)


@pytest.fixture(scope="module")
def late():
    return documents(2, mouse=5)


@pytest.fixture(scope="module")
def files(early, late, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    for name, texts in (("early.txt", early), ("late.txt", late)):
        (folder / name).write_text("\n\n".join(texts))
    return folder / "early.txt", folder / "late.txt"


def test_the_changed_word_comes_first_with_its_old_and_new_neighbours(early, late):
    first = dsmopt.changes(early, late).iloc[0]
    assert (first.word, first.frequency_a) == ("mouse", early.str.count("mouse").sum())
    assert first.q < 0.01 and first.change > 0.8
    assert {word[:-1] for word in first.lost.split(", ")} == {"farm"}
    assert {word[:-1] for word in first.gained.split(", ")} == {"coin"}


def test_a_copy_shows_no_change(early):
    table = dsmopt.changes(early, early.copy())
    assert (table["change"] == 0).all() and (table["p"] > 0.5).all()
    assert set(table["gained"]) == set(table["lost"]) == {""}


def test_frequency_size_and_one_odd_document_are_no_change(early):
    odd = " ".join(["seaa seab mouse seac sead."] * 300)
    little_farming = documents(3, number=180, chances=[0.55, 0.1, 0.05, 0.1, 0.1, 0.1])
    table = dsmopt.changes(early, pd.Series([*little_farming, odd])).set_index("word")
    assert table["p"]["mouse"] > 0.05 and (table["p"] < 0.05).mean() < 0.15


@pytest.mark.parametrize("counts", [(5, 5), (20, 1), (1, 20)])
def test_a_twentieth_of_unchanged_words_are_at_five_percent_however_noisy_either_side(counts):
    random, in_second = np.random.default_rng(0), np.arange(40) >= 28
    weights = np.sqrt(np.where(in_second, *counts))
    noise = np.hypot(1 / weights, 0.5)[:, None]  # documents differ too
    words = [difference(3 + noise * random.normal(size=(40, 12)), weights, in_second, 0) for _ in range(1000)]
    assert 0.03 < np.mean(p_values(words) < 0.05) < 0.075


@given(st.lists(st.integers(1, 900), min_size=1, max_size=60), st.integers(10, 100))
def test_blocks_cover_the_corpus_and_cut_no_document_unless_they_say_so(lengths, number):
    corpus = read_corpus([["a"] * length for length in [*lengths, 5000]], lemmas=False, jobs=1, language="en")
    blocks = blocks_of(corpus, number)
    assert (blocks.bounds[0], blocks.bounds[-1]) == (0, len(corpus.tokens))
    assert blocks.number >= 10 and (np.diff(blocks.bounds) > 0).all()
    assert not blocks.keeps_documents or set(blocks.bounds[1:-1]) <= set(corpus.document_starts)


def test_a_table_s_column_gives_the_two_corpora(early, late, tmp_path):
    frame = pd.DataFrame({"year": np.repeat([1900, 2000, 2020], [60, 60, 1]), "speech": [*early, *late, "Thank you."]})
    frame.to_csv(table := tmp_path / "speeches.csv", index=False)
    with pytest.raises(dsmopt.DsmoptError, match=r"1900, 2000, 2020.*--groups"):
        dsmopt.changes(frame, by="year")
    command("changes", table, "--by", "year", "--groups", 1900, 2000, "-o", tmp_path / "out")
    written = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(written, dsmopt.changes(early, late))
    with pytest.raises(dsmopt.DsmoptError, match="one of the inputs"):
        dsmopt.changes(table, by="year", output=table, overwrite=True)


def test_users_words_stay_text_on_the_page_and_in_the_table(early, late, tmp_path):
    odd = "=<script>alert(1)</script>"
    sides = [
        [each.replace("mouse", odd).split() for text in texts for each in text.split(". ")] for texts in (early, late)
    ]
    dsmopt.changes(*sides, output=tmp_path / "out")
    page = html.fromstring((tmp_path / "out.html").read_text(encoding="utf-8"))
    assert not any("alert" in script.text for script in page.iter("script"))
    assert [mark.text for mark in page.get_element_by_id("word-1").iter("mark")] == [odd] * 4
    assert len(page.get_element_by_id("word-1").findall(".//text")) > 10
    assert not (tmp_path / "out.csv").read_text().split("\n")[1].lstrip('"').startswith("=")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"b": pd.Series(["A few words."])}, "Too little text.* has 3 tokens"),
        ({"b": pd.Series(["other words only. " * 3000])}, "Too little shared text"),
        ({"b": "demo"}, "holds no text"),
        ({}, "Give two corpora"),
        ({"window": 3}, "no option window"),
    ],
)
def test_what_cannot_be_tested_is_refused(early, options, message):
    with pytest.raises(dsmopt.DsmoptError, match=message):
        dsmopt.changes(early, **options)


def test_resampled_models_are_of_other_halves_and_follow_the_seed(early):
    once, again = ([model.frequencies(["mouse"])[0] for model in dsmopt.resample(early, 3)] for _ in range(2))
    assert once == again and len(set(once)) > 1
    assert np.mean(once) == pytest.approx(early.str.count("mouse").sum() / 2, rel=0.3)


def test_an_interval_lies_around_build_s_similarity_and_why_quotes_both_words(files):
    asked = ["mouse", "farma", "mouse", "zzz", "--intervals", "--resamples", 5, "--why", "--json"]
    with pytest.warns(dsmopt.DsmoptWarning):
        known, unknown = json.loads(command("similarity", files[0], *asked))
    assert known["similarity"] == pytest.approx(dsmopt.build(files[0]).similarities([("mouse", "farma")])[0])
    assert known["low"] < known["similarity"] < known["high"]
    assert len(known["contexts"]) == 5 and all(context.startswith("farm") for context in known["contexts"])
    for context, (first, second) in zip(known["contexts"], known["sentences"], strict=True):
        assert "[mouse]" in first and "[farma]" in second and context in first and context in second
    assert (unknown["low"], unknown["contexts"]) == (None, [])


def test_why_without_text_names_the_contexts_of_counts_or_else_shared_neighbours(tmp_path):
    counts = dsmopt.Counts([[9, 0, 3, 0], [8, 1, 0, 0], [0, 9, 9, 9]], ["cat", "dog", "car"], ["fur", "x", "y", "z"])
    dsmopt.save_counts(counts, tmp_path / "counts.npz")
    assert "contexts that cat and dog share: fur\n" in command(
        "similarity", tmp_path / "counts.npz", "cat", "dog", "--why"
    )
    dsmopt.load_model({"cat": [1, 0], "dog": [4, 3], "pet": [4, 1], "car": [0, 1]}).save(saved := tmp_path / "m.dsmopt")
    assert "neighbours that cat and dog share: pet, car" in command("similarity", saved, "cat", "dog", "--why")


def test_neighbours_say_how_often_they_recur(files):
    rows = json.loads(command("neighbours", files[0], "seaa", "-n", 14, "--intervals", "--resamples", 5, "--json"))
    assert all(row["low"] <= row["similarity"] <= row["high"] for row in rows)
    own, strangers = (
        [row["recurs"] for row in rows if row["neighbour"].startswith("sea") == is_own] for is_own in (1, 0)
    )
    assert own == [1] * 11 and np.mean(strangers) < 0.7


def test_side_by_side_shows_frequencies_and_the_overlap_of_chance(early, late):
    models = {"early": dsmopt.build(early), "late": dsmopt.build(late)}
    (mouse,) = dsmopt.neighbours(models, "mouse")
    assert mouse.overlap < 0.3 and mouse.chance_overlap > 0.7
    assert mouse.frequencies["late"]["mouse"] == late.str.count("mouse").sum()
    assert dsmopt.neighbours({"early": models["early"], "copy": models["early"]}, "mouse")[0].chance_overlap == 1


def test_two_forms_of_one_word_are_a_shared_neighbour(early):
    texts = early.str.replace("farma", "horse").str.replace("farmc", "horses")
    models = dict.fromkeys(["one", "other"], dsmopt.build(texts, language="en"))
    (found,) = dsmopt.neighbours(models, "farmb", 3, among=["horses"])
    mixed = replace(found, lists={"one": [("horse", 0.9)], "other": [("horses", 0.8)]})
    assert (mixed.shared, mixed.overlap) == (["horse"], 1)


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("word\nmouse\nseaa\n", ["word", "frequency", "density"]),
        ("mouse\nseaa\n", ["word", "frequency", "density"]),
        ("stimulus,condition,frequency\nmouse,easy,1\nseaa,hard,2\n", ["frequency_2", "density_2"]),
        ("prime,target\nseab,mouse\nseab,seaa\n", ["similarity", "frequency1", "density1", "frequency2", "density2"]),
    ],
)
def test_stimuli_get_frequency_and_density(early, text, titles, tmp_path):
    (tmp_path / "stimuli.csv").write_text(text)
    dsmopt.add_similarities(model := dsmopt.build(early), tmp_path / "stimuli.csv", tmp_path / "out.csv", norms=True)
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table.columns[-len(titles) :]) == titles
    assert table[titles[-2]].tolist() == [early.str.count(word).sum() for word in ("mouse", "seaa")]
    assert table[titles[-1]][0] == pytest.approx(np.mean([value for _, value in model.neighbours("mouse")]))
