"""Sets that would promise more than they hold: repeated pairs, forms of one word, and codes for missing ratings."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from dsmopt import Benchmark, DsmoptError, DsmoptWarning
from dsmopt.scoring.tasks import task_of

PAIRS = [(f"cat{n}x", f"dog{n}x") for n in range(60)]
NOUNS = "cat dog house tree river stone book chair lamp road cloud horse ship door wall bird man mouse city child"
PLURALS = {noun: f"{noun}s" for noun in NOUNS.split()} | {
    "man": "men", "mouse": "mice", "city": "cities", "child": "children",
}  # fmt: skip


@pytest.mark.parametrize("rater", ["rater", "participant"])
def test_a_row_for_each_rater_gives_each_pair_once(tmp_path, rater):
    rows = [
        (who, *pair[:: 1 if who % 2 else -1], n / 10 + who % 2) for who in range(1, 21) for n, pair in enumerate(PAIRS)
    ]
    pd.DataFrame(rows, columns=[rater, "word1", "word2", "answer"]).to_csv(tmp_path / "long.csv", index=False)
    with pytest.warns(DsmoptWarning, match="1,200 rows for 60 pairs"):
        merged = dsmopt.load_benchmark(tmp_path / "long.csv")
    assert merged.items == tuple(PAIRS)
    assert merged.ratings == pytest.approx([n / 10 + 0.5 for n in range(60)])


def test_the_smallest_gap_counts_distinct_pairs():
    once, often = Benchmark("once", PAIRS, range(60)), Benchmark("often", PAIRS * 20, range(1200))
    assert task_of(often).smallest_gap() == task_of(once).smallest_gap()


def test_repeated_verdicts_related_pairs_and_questions_count_once():
    votes = {("cat", "dog"): "yyyn", ("cat", "sun"): "nnyn", ("sun", "moon"): "ynyn"}
    with pytest.warns(DsmoptWarning, match="1 with a tied vote"):
        merged = dsmopt.load_benchmark([(*pair, vote) for pair in votes for vote in votes[pair]])
    assert (merged.items, merged.ratings) == ((("cat", "dog"), ("cat", "sun")), (1, 0))
    with pytest.warns(DsmoptWarning, match="180 rows for 60 pairs"):
        assert sum(dsmopt.load_benchmark(PAIRS * 3, kind="yes-no").ratings) == 60
    with pytest.warns(DsmoptWarning, match="9 rows for 1 questions"):
        assert len(dsmopt.load_benchmark([("cat", "dog", "sun", "cow")] * 9, kind="questions")) == 1


def test_a_directed_set_keeps_both_orders():
    rows = [(*pair, 9) for pair in PAIRS] + [(*pair[::-1], 2) for pair in PAIRS]
    assert len(dsmopt.load_benchmark(rows)) == 120


def test_forms_of_one_word_are_no_pair():
    """Plurals lie next to their singulars, and the classes mean nothing."""
    random = np.random.default_rng(0)
    vectors = {noun: random.normal(size=50) for noun in PLURALS}
    source = dsmopt.load(vectors | {PLURALS[noun]: row + 0.01 for noun, row in vectors.items()})
    members = [(form, f"class{n % 10}") for n, forms in enumerate(PLURALS.items()) for form in forms]
    arbitrary = Benchmark.from_categories("arbitrary", members)
    fair = arbitrary.subset(
        at for at, (a, b) in enumerate(arbitrary.items) if PLURALS.get(a) != b and PLURALS.get(b) != a
    )
    expected = dsmopt.evaluate(source, Benchmark("fair", fair.items, fair.ratings, kind="yes-no")).iloc[0]
    found = dsmopt.evaluate(source, arbitrary).iloc[0]
    assert (found["items"], found.auc) == (len(arbitrary) - 20, expected.auc)
    compared = dsmopt.compare(source, ["Cos", {"VecSim": "L1"}], arbitrary).iloc[0]
    assert compared.score == compared.whole_score == expected.auc


def rated(ratings):
    return [(*pair, rating) for pair, rating in zip(PAIRS, ratings, strict=False)]


@pytest.mark.parametrize("stray", [-999, -99, -9, -1, 99, 999, 9999, -999.99, 75, -250])
def test_a_rating_off_the_scale_is_named(stray):
    ratings = [n % 21 / 2 for n in range(60)]
    ratings[6] = stray
    with pytest.raises(DsmoptError, match=rf"line 7 .*cat6x.* {stray} in column 3.*from 0 to 10"):
        dsmopt.load_benchmark(rated(ratings))


def test_codes_are_found_in_short_tables_and_in_numbers():
    for ratings in ([1, 9, -999], [1, 5, -999, -998] * 15):
        with pytest.raises(DsmoptError, match=r"line 3 .*-999"):
            dsmopt.load_benchmark(rated(ratings))


@settings(max_examples=40, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([(0, 101), (-3, 4), (-1, 2), (1, 8), (400, 1100), "counts"]))
def test_true_scales_pass(seed, scale):
    random = np.random.default_rng(seed)
    ratings = random.zipf(1.5, 60) if scale == "counts" else random.integers(*scale, 60)
    assert len(dsmopt.load_benchmark(rated(ratings.tolist()))) == 60


def test_options_for_tables_are_refused_for_a_finished_set():
    with pytest.raises(DsmoptError, match="`columns`"):
        dsmopt.load_benchmark("men", columns="1,2,3")


def test_copies_say_how_they_differ():
    credits = {each["name"]: each["credit"] for each in dsmopt.catalogue("benchmarks")}
    assert "1,280 of the 1,360" in credits["supersim-sim-sv"] and "1,280 of the 1,360" in credits["supersim-rel-sv"]
    assert "machine-translated" in credits["men-de"]


def test_estonian_for_zero_is_restored(real_data):
    assert dsmopt.load_benchmark("multi-simlex-et").items[952] == ("lõpmatus", "null")
