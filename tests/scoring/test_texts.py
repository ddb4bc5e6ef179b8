"""Labelled texts, rated texts and analogies: reading, splitting, scoring and their statistics."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import dsmopt
from benchmarks.significance import simulate_analogies, simulate_labelled
from dsmopt import Benchmark, DsmoptError
from dsmopt.data.benchmarks.benchmark import text_key
from dsmopt.data.benchmarks.splits import divide, held_out, shared_parts
from dsmopt.engine.lexicon import bags_of
from dsmopt.model.texts import tf_idf
from dsmopt.scoring.tasks import labelled, task_of
from tests.support import topics

ROWS = [(f'{text[:-1]}, "so"\nthey say', label) for text, label in topics.labelled(40)]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])
ANALOGIES = [(f"a{i}", f"b{i}", f"a{j}", f"b{j}") for i in range(12) for j in range(12) if i != j]

WRITERS = {
    "plain.csv": lambda path: FRAME.to_csv(path, index=False),
    "index.csv": FRAME.to_csv,
    "reversed.tsv": lambda path: FRAME[["label", "text"]].to_csv(path, sep="\t", index=False),
    "excel.csv": lambda path: FRAME.to_csv(path, sep=";", index=False, encoding="utf-8-sig"),
    "bare.csv": lambda path: FRAME.to_csv(path, index=False, header=False),
    "titles.csv": lambda path: FRAME.to_csv(path, index=False, header=["Utterance", "Intent"]),
    "more.csv": lambda path: FRAME.assign(id=range(40), year=2020 + FRAME.index % 2).to_csv(path, index=False),
    "book.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "lines.jsonl": lambda path: path.write_text("".join(json.dumps({"label": b, "text": a}) + "\n" for a, b in ROWS)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_labelled_texts_are_read_however_they_were_saved(tmp_path, name):
    WRITERS[name](tmp_path / name)
    loaded = dsmopt.load_benchmark(tmp_path / name)
    assert (loaded.kind, loaded.items) == ("labelled", tuple(ROWS))


def test_a_title_above_the_header_is_skipped(tmp_path):
    (tmp_path / "set.csv").write_text("Our questions of last year\n\n" + FRAME.to_csv(index=False))
    with pytest.warns(UserWarning, match="skipped the text above line 3"):
        assert dsmopt.load_benchmark(tmp_path / "set.csv").items == tuple(ROWS)


def test_frames_rows_and_numbers_as_labels():
    assert dsmopt.load_benchmark(FRAME).items == dsmopt.load_benchmark(ROWS).items == tuple(ROWS)
    numbered = FRAME.assign(label=[0.0, 1.0] * 19 + [1.0, np.nan])
    with pytest.warns(UserWarning, match="1 rows lack a text or a label"):
        loaded = dsmopt.load_benchmark(numbered)
    assert ({label for _, label in loaded.items}, loaded.unlabelled) == ({"0", "1"}, (ROWS[-1][0],))


def test_words_with_labels_stay_categories_and_phrases_stay_pairs():
    words = pd.DataFrame([(word, topic) for topic, own in topics.TOPICS.items() for word in own], columns=FRAME.columns)
    assert dsmopt.load_benchmark(words.rename(columns={"text": "word"})).kind == "categories"
    assert dsmopt.load_benchmark([("ice cream", "frozen dessert", 9), ("hot dog", "cat", 1)]).kind == "pairs"


def test_pairs_of_texts_and_what_could_be_either():
    assert (
        dsmopt.load_benchmark(topics.rated(20)).kind
        == Benchmark("own", *zip(*[(row[:2], row[2]) for row in topics.rated(9)], strict=True)).kind
        == "text-pairs"
    )
    frame = pd.DataFrame([(a, b, int(rating > 2.5)) for a, b, rating in topics.rated(20)])
    assert dsmopt.load_benchmark(frame.set_axis(["sentence1", "sentence2", "label"], axis=1)).kind == "text-pairs"
    unclear = frame.set_axis(["title", "body", "label"], axis=1)
    with pytest.raises(DsmoptError, match="pairs of texts, or parts of one labelled text"):
        dsmopt.load_benchmark(unclear)
    assert dsmopt.load_benchmark(unclear, kind="labelled").texts[0] == f"{frame[0][0]} {frame[1][0]}"


def test_analogies_are_read_with_sections_or_without(tmp_path):
    lines = [" ".join(item) for item in ANALOGIES]
    for content in ([": one", *lines[:50], ": two", *lines[50:]], lines, ["a,b,c,d", *map(",".join, ANALOGIES)]):
        (tmp_path / "set.txt").write_text("\n".join(content))
        loaded = dsmopt.load_benchmark(tmp_path / "set.txt")
        assert (loaded.kind, loaded.items) == ("analogies", tuple(ANALOGIES))
    (tmp_path / "set.txt").write_text("\n".join([": one", *lines, "a b c"]))
    with pytest.raises(DsmoptError, match=r"line 134 .* is not an analogy"):
        dsmopt.load_benchmark(tmp_path / "set.txt")


@pytest.mark.parametrize(
    ("file", "kind", "size"),
    [
        ("texts/ag-news/test.csv", "labelled", 7600),
        ("texts/banking77/test.csv", "labelled", 3080),
        ("texts/stsb/stsb-en-dev.csv", "text-pairs", 1500),
        ("analogies/google/questions-words.txt.xz", "analogies", 19544),
    ],
)
@pytest.mark.filterwarnings("ignore:.*for the labels")
def test_published_sets(real_data, file, kind, size):
    loaded = dsmopt.load_benchmark(real_data / "sets" / file)
    assert (loaded.kind, len(loaded)) == (kind, size)


@given(st.integers(0, 999))
def test_duplicates_never_straddle_a_split(seed):
    rows = [*ROWS, *((text.upper().replace(",", " !"), "other") for text, _ in ROWS[::2])]
    pairs = [(rows[at][0], rows[at + 1 + at % 2 * 8][0]) for at in range(0, 50, 3)]
    for whole in Benchmark("set", rows, kind="labelled"), Benchmark("set", pairs, range(len(pairs))):
        parts = divide(whole, 3, [], seed=seed)
        keys = [set(map(text_key, part.texts)) for part in parts]
        assert sum(map(len, parts)) == len(whole)
        assert sum(map(len, keys)) == len(set.union(*keys))
        assert len(held_out(whole, parts[:2])) == len(parts[2])


def test_parts_of_analogies_share_no_pair():
    with pytest.warns(UserWarning, match="share no pair"):
        parts = divide(Benchmark("set", ANALOGIES, kind="analogies"), 3, [])
    pairs = [{pair for both in shared_parts(part, {w: w for w in part.words}) for pair in both} for part in parts]
    assert sum(map(len, pairs)) == len(set.union(*pairs)) == 12


def test_scores_are_those_of_a_plain_search_for_neighbours(monkeypatch):
    task = task_of(Benchmark("set", topics.labelled(), kind="labelled"))
    vectors = np.random.default_rng(0).normal(size=(240, 3))
    labels = np.array([dict(task.benchmark.items)[text] for text in task.texts])
    same = labels[np.argsort(-vectors @ vectors.T + 99 * np.eye(240))[:, :5]] == labels[:, None]
    assert task.values(task.answers_of(vectors)[None])[0] == pytest.approx([same.mean(), same[:, 0].mean()])
    monkeypatch.setattr(labelled, "POOL", 100)
    nearest = task_of(task.benchmark).answers_of(vectors).reshape(3, -1)
    assert (nearest // 80 == np.arange(3)[:, None]).all()


def test_copies_and_the_order_of_rows_change_no_score():
    rows, source = topics.labelled(), topics.vectors()
    copied = sorted([*rows, *((text.upper(), label) for text, label in rows[:100] * 3)], key=lambda row: row[1])
    plain, other = (dsmopt.evaluate(source, each).iloc[0] for each in (rows, copied))
    assert (plain.precision, plain.accuracy) == (other.precision, other.accuracy)
    assert 0.3 < plain.precision < 0.95


def test_a_text_with_no_known_word_is_left_out_or_wrong():
    rows = topics.labelled(80)
    known = dsmopt.evaluate(topics.vectors(), rows).precision[0]
    both = dsmopt.evaluate(topics.vectors(), [*rows, *((f"xx yy zz q{at}", "food") for at in range(20))]).iloc[0]
    assert (both.covered, both.known_precision, both.precision) == (80, known, pytest.approx(0.8 * known))


def test_analogies_are_answered_as_gensim_answers_them(gensim):
    random, words = np.random.default_rng(0), [f"{side}{number}" for number in range(40) for side in "ab"]
    matrix = np.repeat(random.normal(size=(40, 8)), 2, axis=0) + random.normal(0, 0.6, (80, 8)) + [[0], [1]] * 40
    keyed = gensim.models.KeyedVectors(8)
    keyed.add_vectors(words, matrix)
    right = np.mean([keyed.most_similar([b, c], [a])[0][0] == d for a, b, c, d in ANALOGIES])
    assert 0.1 < right < 0.9
    assert dsmopt.evaluate(dsmopt.Vectors(matrix, words), ANALOGIES).accuracy[0] == pytest.approx(right)


def test_tf_idf_is_scikit_learns():
    texts = [text.lower() for text, _ in ROWS]
    ours, theirs = tf_idf(bags_of(texts, "en")), TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-6)


def test_a_measure_has_no_effect_on_texts_and_says_so():
    with pytest.warns(UserWarning, match="VecSim: no effect"):
        dsmopt.evaluate(topics.vectors(), ROWS, "VecSim=L1")


def test_the_tests_hold_their_level_and_find_a_real_difference():
    for found in [*simulate_labelled(150, [3, 1, 1], 0.4, runs=200).values(), simulate_analogies(3, 10, runs=200)]:
        assert found["default"] < 0.05 + 2 * np.sqrt(0.05 * 0.95 / 200)
        assert found["covered"] > 0.91
    assert simulate_labelled(300, [1] * 4, 0.6, handicap=2.5, runs=20)["precision"]["default"] > 0.8
