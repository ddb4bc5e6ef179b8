from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import dsmopt
from benchmarks.significance import categories, glossary, simulate_auc
from dsmopt import Benchmark
from dsmopt.scoring.metrics import auc
from dsmopt.scoring.uncertainty import auc_influences

quick = settings(max_examples=30, derandomize=True, deadline=None)


def by_answer(benchmark, answer):
    return [item for item, rating in zip(benchmark.items, benchmark.ratings, strict=True) if rating == answer]


def test_auc_and_influences_equal_their_definitions():
    random = np.random.default_rng(0)
    related = random.random(80) < 0.3
    similarities = np.round(related + random.normal(size=80))[None]  # with many ties
    u = stats.mannwhitneyu(similarities[0, related], similarities[0, ~related]).statistic
    assert auc(similarities, related)[0] == pytest.approx(u / related.sum() / (~related).sum())
    without = [auc(np.delete(similarities, at, axis=1), np.delete(related, at))[0] for at in range(80)]
    assert auc_influences(similarities, related)[0] == pytest.approx(auc(similarities, related) - np.array(without))


@pytest.mark.parametrize(
    ("items", "shares"), [(categories([8] * 12), (0.4, 0.3)), (glossary(300, 150), (0.8, 0))], ids=["classes", "pairs"]
)
def test_the_test_holds_its_level_although_pairs_share_words(items, shares):
    found, limit = simulate_auc(items, *shares, runs=300), 0.05 + 2 * np.sqrt(0.05 * 0.95 / 300)
    assert found["default"] < limit < found["independent"]
    assert found["covered"] > 0.92


@quick
@given(st.sets(st.tuples(st.sampled_from("abcdefghijkl"), st.sampled_from("XYZ")), max_size=12))
def test_small_categories_have_every_pair_once(members):
    members |= {("m", "X"), ("n", "X"), ("o", "Y")}
    made = Benchmark.from_categories("c", members)
    classes = {word: {name for each, name in members if each == word} for word, _ in members}
    expected = {(a, b): bool(classes[a] & classes[b]) for a, b in combinations(sorted(classes), 2)}
    assert sorted(zip(made.items, made.ratings, strict=True)) == sorted(expected.items())


@pytest.mark.parametrize(("classes", "size", "same"), [(21, 19, 21 * 171), (40, 100, 5000), (3, 7000, 5000)])
def test_large_categories_are_sampled_by_seed(classes, size, same):
    made = categories([size] * classes)
    assert len(set(made.items)) == len(made) == 2 * same
    assert all(
        (a.split("-")[0] == b.split("-")[0]) == rating for (a, b), rating in zip(made.items, made.ratings, strict=True)
    )
    assert made == Benchmark.from_categories(made.name, reversed(made.members))
    assert made.fingerprint != Benchmark.from_categories(made.name, made.members, seed=1).fingerprint


def test_drawn_pairs_use_the_same_words_and_are_not_related():
    related = [*((f"a{number % 70}", f"b{number}") for number in range(100)), ("b1", "c")]
    others = by_answer(Benchmark.from_related("glossary", related), 0)
    assert Counter(word for pair in others for word in pair) == Counter(word for pair in related for word in pair)
    assert not set(others) & {*related, ("a1", "c"), ("b1", "b71"), ("b1", "b1")}
    assert others == by_answer(Benchmark.from_related("glossary", related[::-1]), 0)
    assert others != by_answer(Benchmark.from_related("glossary", related, seed=1), 0)


@pytest.mark.parametrize(("classes", "are_apart"), [(12, True), (5, False)])
def test_splits_share_no_word_and_keep_classes_apart_where_there_are_enough(classes, are_apart):
    whole = Benchmark.from_categories("c", [*categories([9] * classes).members, ("w0-0", "c1"), ("w0-0", "c2")])
    parts = dsmopt.split(whole)
    assert sorted(word for part in parts for word in part.words) == sorted(whole.words)
    assert (sum(len(part.classes) for part in parts) == classes) == are_apart


def classes_of(world):
    words = world.vectors.ranked_words()
    meanings = dsmopt.load_model(world.vectors).vectors(words)
    members = [
        (word, f"{abs(row).argmax()}{row[abs(row).argmax()] > 0}") for word, row in zip(words, meanings, strict=True)
    ]
    return Benchmark.from_categories("kinds", [*members, ("yak", members[0][1])])


def test_categories_work_wherever_pairs_do(world):
    kinds = classes_of(world)
    study = world.vector_study(benchmarks={"split": kinds})
    result = world.run(study, search="grid")
    assert (result.metric, result.tests[0].shown) == ("auc", ["auc"])
    assert result.test["kinds-part3"]["auc"] > 0.8
    assert "AUC" in dsmopt.write_report(study, world.storage).read_text()
    assert "About 300 words" in dsmopt.check(study).sets[0].notes[-1]
    folds = dsmopt.cross_validate(study, folds=2, storage=world.storage, search="grid", jobs=1, quiet=True)
    assert (folds.metric, folds.held_out > 0.8) == ("auc", True)
    known = dsmopt.evaluate(world.vectors, kinds, "Cos").known_auc[0]
    assert dsmopt.compare(world.vectors, ["Cos", "Cos,VecSim=L1"], kinds).score[0] == pytest.approx(known)
    assert dsmopt.transfer(None, "Cos", world.vectors, kinds).auc[0] == pytest.approx(known)
