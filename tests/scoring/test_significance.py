import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.significance import simulate
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.scoring.names import CORRELATIONS
from dsmopt.scoring.significance import holm, mcnemar, scores_of, williams
from dsmopt.scoring.uncertainty import SharedWords, influences


def rated_pairs(size, words, seed=0):
    random = np.random.default_rng(seed)
    pairs = tuple(tuple(f"w{word}" for word in random.choice(words, 2, replace=False)) for _ in range(size))
    return Benchmark("pairs", pairs, tuple(random.uniform(0, 10, size)))


def test_williams_gives_the_known_value():
    t, p = williams(0.80, 0.78, 0.90, 1000)
    assert t == pytest.approx(2.412186, abs=1e-6)
    assert p == pytest.approx(0.0160369, abs=1e-7)
    assert williams(0.5, 0.5, 1.0, 1000) == (0, 1)


@given(st.integers(0, 60), st.integers(0, 60))
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    expected = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1
    assert mcnemar(wins, losses) == pytest.approx(expected)


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1, 1]
    assert holm([]) == []


@pytest.mark.parametrize(("size", "words"), [(500, 250), (65, 48), (28, 39)], ids=["MEN", "RG-65", "MC-28"])
def test_the_default_test_holds_its_level_when_errors_are_tied_to_words(size, words):
    shares = simulate(rated_pairs(size, words), word_share=0.8, runs=600)
    assert max(shares[metric] for metric in CORRELATIONS) < 0.05 + 2 * np.sqrt(0.05 * 0.95 / 600)
    assert shares["covered"] > 0.93
    assert shares["williams"] > 0.05 + 2 * np.sqrt(0.05 * 0.95 / 600)  # so the simulation does bite


def test_the_default_test_finds_a_real_difference():
    assert simulate(rated_pairs(500, 250), word_share=0.5, handicap=2, runs=100)["h"] > 0.9


@given(st.lists(st.tuples(*[st.sampled_from("abcdefghijkl")] * 2), min_size=6, max_size=30))
def test_the_standard_error_equals_a_dense_version(pairs):
    size = len(pairs)
    frame = {word for word in "abcdefghijkl" if 2 * sum(word in pair for pair in pairs) > size}
    related = np.array([[bool(set(a) & set(b) - frame) for b in pairs] for a in pairs]) | np.eye(size, dtype=bool)
    centring = np.eye(size) - 1 / size
    kernel = centring @ related @ centring
    terms = np.random.default_rng(size).normal(size=size)
    shared = terms @ kernel @ terms * (size - 1) / kernel.trace() if not related.all() else 0
    assert SharedWords(pairs).standard_error(terms) ** 2 == pytest.approx(max(shared, terms @ centring @ terms))


def test_influences_match_leaving_a_pair_out():
    random = np.random.default_rng(0)
    ratings = random.integers(0, 10, 300).astype(float)
    similarities = np.maximum(0, ratings + random.normal(0, 3, 300)) ** 2
    on_pearson, on_spearman, _ = influences(similarities[None], ratings)[0]
    for found, correlation, tolerance in [(on_pearson, stats.pearsonr, 1e-12), (on_spearman, stats.spearmanr, 2e-4)]:
        without = [correlation(np.delete(similarities, at), np.delete(ratings, at))[0] for at in range(300)]
        assert found == pytest.approx(correlation(similarities, ratings)[0] - np.array(without), abs=tolerance)


@given(st.integers(1, 40), st.sampled_from([0, 1e-200, 1, 1e200]), st.sampled_from([0, 1]), st.integers(0, 99))
def test_intervals_are_finite_and_agree_with_the_test(size, scale, noise, seed):
    benchmark = rated_pairs(size, 20, seed)
    errors = np.random.default_rng(seed).normal(0, 3, (2, size))
    scores = scores_of((benchmark.ratings + errors * [[noise], [1]]) * [[scale], [1]], benchmark)
    for metric in CORRELATIONS:
        value, low, high = scores.interval(0, metric)
        assert -1 <= low <= value <= high <= 1
        gap, reverse = scores.difference(0, 1, metric), scores.difference(1, 0, metric)
        assert (gap.p < 0.05) == (gap.low > 0 or gap.high < 0)
        assert reverse == pytest.approx((-gap.value, -gap.high, -gap.low, gap.p))
        assert scores.difference(1, 1, metric).p == 1


def test_questions_get_wilson_intervals_and_mcnemar():
    questions = Benchmark("questions", tuple((f"q{number}", "right", "wrong") for number in range(20)))
    right = np.array([np.arange(20) < 16, np.arange(20) < 8])
    scores = scores_of(np.stack([right, ~right], axis=2).reshape(2, -1).astype(float), questions)
    assert scores.interval(0, "accuracy") == pytest.approx((0.8, 0.58398, 0.91934), abs=1e-5)
    difference = scores.difference(0, 1, "accuracy")
    assert (difference.value, difference.p) == pytest.approx((0.4, 2 / 2**8))
    assert 0 < difference.low < 0.4 < difference.high


@example(5, 0, 15)
@given(st.integers(0, 40), st.integers(0, 40), st.integers(1, 100))
def test_a_lead_on_questions_excludes_zero_only_if_the_exact_test_does(wins, losses, both):
    right = np.repeat([[True, False, True], [False, True, True]], [wins, losses, both], axis=1)
    questions = Benchmark("questions", (("word", "right", "wrong"),) * right.shape[1])
    lead = scores_of(np.stack([right, ~right], axis=2).reshape(2, -1).astype(float), questions).difference(0, 1, "")
    assert lead.low <= lead.value <= lead.high
    assert (lead.p < 0.05) == (lead.low > 0 or lead.high < 0)
