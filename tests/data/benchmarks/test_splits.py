from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt import Benchmark, DsmoptError, DsmoptWarning
from dsmopt.data.benchmarks.splits import held_out

words = st.sampled_from("abcdefghijABC")
pairs = st.lists(st.tuples(words, words), min_size=30, max_size=60).filter(
    lambda items: len({frozenset(map(str.lower, item)) for item in items}) > 9
)


@given(pairs, st.integers(0, 99))
def test_parts_hold_every_item_once_and_share_none(items, seed):
    whole = Benchmark("all", tuple(items), tuple(map(float, range(len(items)))))
    parts = dsmopt.split(whole, seed=seed)
    assert sorted(rating for part in parts for rating in part.ratings) == list(whole.ratings)
    for first, second in combinations(parts, 2):
        assert held_out(first, [second]) == first
    reordered = dsmopt.split(whole.subset(reversed(range(len(whole)))), seed=seed)
    assert [set(part.ratings) for part in reordered] == [set(part.ratings) for part in parts]


def test_seed_decides():
    assert dsmopt.split("men", seed=1) == dsmopt.split("men", seed=1) != dsmopt.split("men", seed=2)
    assert list(map(len, dsmopt.split("men"))) == [1000] * 3


@pytest.mark.parametrize("seed", range(3))
def test_disjoint_words_keep_most_of_men(seed):
    with pytest.warns(DsmoptWarning, match="Left out"):
        parts = dsmopt.split("men", seed=seed, disjoint_words=True)
    assert all(set(first.words).isdisjoint(second.words) for first, second in combinations(parts, 2))
    assert min(map(len, parts)) > 600


def test_unlinked_questions_all_stay():
    questions = Benchmark("q", tuple((f"q{n}", f"a{n}", f"b{n}") for n in range(12)))
    assert list(map(len, dsmopt.split(questions, disjoint_words=True))) == [4, 4, 4]


def test_too_few_items():
    with pytest.raises(DsmoptError, match="too few"):
        dsmopt.split([("a", "b", 1), ("c", "d", 2)])


def test_held_out_ignores_order_and_case():
    test = dsmopt.load_benchmark([("Cat", "dog", 1), ("cat", "cow", 2)])
    assert held_out(test, [dsmopt.load_benchmark([("dog", "cat", 5)])]).items == (("cat", "cow"),)
