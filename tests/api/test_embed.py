"""One vector for a text, whoever asks: `embed`, `similarities`, a benchmark, a saved winner or `TextVectors`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import dsmopt
from dsmopt import DsmoptError, DsmoptWarning, TextVectors
from dsmopt.engine.computed import model_of
from dsmopt.model.config import Config
from dsmopt.model.text_parameters import TEXT_PARAMETERS
from dsmopt.model.texts import Composition
from tests.support import topics

TEXTS, LABELS = map(list, zip(*topics.labelled(), strict=True))
SETTINGS = [
    {},
    *({each.name: each.listed[-1]} for each in TEXT_PARAMETERS),
    {each.name: each.listed[1] for each in TEXT_PARAMETERS},
]


@pytest.fixture(scope="module")
def counts():
    return dsmopt.count(texts=TEXTS, preset="wide", language="en")


@pytest.fixture(scope="module")
def built(counts):
    return dsmopt.build(counts)


@given(st.lists(st.sampled_from([*topics.WORDS, "unheard"]), min_size=1).filter(lambda words: words[0] != "unheard"))
def test_by_default_it_is_the_sum_in_which_common_words_count_less(built, words):
    known = [word for word in words if word in built]
    expected = 1e-3 / (1e-3 + built.frequencies(known) / built.corpus_tokens) @ built[known]
    found = built.embed([" ".join(words) + "!", words, *TEXTS[:3]])[:2]
    np.testing.assert_allclose(found, [expected / np.linalg.norm(expected)] * 2, atol=1e-5)


def test_an_unknown_compound_is_its_parts(built):
    np.testing.assert_allclose(*built.embed(["sportb-of", "sportb of"]), atol=1e-6)
    assert not built.embed(["sportb-unheard"], unknown="zero").any()


def test_the_defaults_are_the_parameters_own():
    assert Composition.of({}) == Composition.of(Config()._asdict())


def test_a_text_with_no_known_word_is_never_plausible(built):
    texts = pd.Series(["the sportb", "unheard words", "", None])
    with pytest.warns(DsmoptWarning, match="3 of 4 texts have no known word.* 1, 2"):
        assert np.isnan(built.embed(texts)).all(axis=1).tolist() == [False, True, True, True]
    assert not built.embed(texts, unknown="zero")[1:].any()
    with pytest.raises(DsmoptError, match="must come as a list"):
        built.embed("one text")


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_benchmark_a_saved_model_and_its_similarities_agree(counts, settings, tmp_path):
    rated = dsmopt.load_benchmark(
        [(f"{a} Unheard 7 sportb-of foodc's", b, rating) for a, b, rating in topics.rated(40)]
    )
    live = dsmopt.load_model(counts, "Recommended", settings=settings)
    model_of(live.engine, live.config, sample=rated.texts).save(tmp_path / "model.dsmopt")
    saved = pickle.loads(pickle.dumps(dsmopt.load_model(tmp_path / "model.dsmopt")))
    first, second = (saved.embed(side) for side in zip(*rated.items, strict=True))
    cosines = (first * second).sum(axis=1)
    np.testing.assert_allclose(saved.similarities(rated), cosines, atol=1e-5)
    for table in dsmopt.evaluate(counts, rated, live.config), dsmopt.evaluate(saved, rated):
        assert table.spearman[0] == pytest.approx(spearmanr(cosines, rated.ratings)[0])
    np.testing.assert_allclose(saved.embed(rated.items[0][:1]), first[:1], atol=1e-6)
    phrases = "the sportb", "spacec and moneyf"
    assert saved.similarities([phrases])[0] == pytest.approx(np.dot(*saved.embed(phrases)), abs=1e-5)


def test_whitening_without_texts_to_fit_it_on_is_refused(counts):
    with pytest.raises(DsmoptError, match="fitted on a study's texts"):
        dsmopt.load_model(counts, "Recommended,Whitening=1").embed(TEXTS)


def test_adaptation_moves_a_word_towards_its_texts_if_there_are_three():
    plain = dsmopt.load_model(dsmopt.Vectors(np.eye(3), ["a", "b", "c"]), settings={"Adaptation": 2})
    sample = ["a new", "new a", "a new new", "b rare", "rare b", "c"]
    model = model_of(plain.engine, plain.config, sample=sample)
    shift = 3 * (np.array([1, 0, 0]) - np.array([3, 2, 1]) / 6) / (3 + 3)
    moved = np.array([0, 0, 1]) + 2 * shift
    found = model.embed(["c new", "c rare", "new"], unknown="zero")
    np.testing.assert_allclose(found, [moved / np.linalg.norm(moved), [0, 0, 1], [0, 0, 0]], atol=1e-6)


def test_a_sparse_model_keeps_its_cosines(counts):
    model, words = dsmopt.load_model(counts), topics.WORDS[:20]
    vectors = model.embed(words)
    np.testing.assert_allclose(
        vectors[1:] @ vectors[0], model.similarities([(words[0], w) for w in words[1:]]), atol=0.1
    )


def test_rated_phrases_are_scored_as_similarities_answers_them(counts):
    words = np.random.default_rng(0).choice(topics.WORDS, (30, 3))
    rated = dsmopt.load_benchmark([*((f"{a} {b}", c, at) for at, (a, b, c) in enumerate(words)), ("the yak", "of", 3)])
    configs = ["Recommended", "Recommended,Crowding=CSLS 10", "Cos-PPmi", "VecSim=L1"]
    table = dsmopt.evaluate(counts, rated, configs, unknown="drop")
    assert set(table.covered) == {30}
    for config, score in zip(configs, table.pearson, strict=True):
        similarities = dsmopt.load_model(counts, config).similarities(rated.items[:30])
        assert score == pytest.approx(np.corrcoef(similarities, range(30))[0, 1], abs=1e-5)
    assert dsmopt.compare(counts, configs, rated).query("metric == 'pearson'").score.tolist() == pytest.approx(
        table.pearson
    )


def test_the_transformer_builds_unless_it_has_a_model(built):
    pipeline = make_pipeline(TextVectors(language="en"), LogisticRegression())
    assert cross_val_score(pipeline, TEXTS, LABELS, cv=2).min() > 0.8
    given = clone(TextVectors(built))
    with pytest.raises(NotFittedError):
        given.transform(TEXTS)
    np.testing.assert_array_equal(given.fit_transform(iter(TEXTS)), built.embed(TEXTS))
    assert given.model_ is built
    columns = ColumnTransformer([("text", given, ["text"])]).set_output(transform="pandas")
    np.testing.assert_array_equal(columns.fit_transform(pd.DataFrame({"text": TEXTS})), built.embed(TEXTS))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(given)).transform(TEXTS), built.embed(TEXTS))
    with pytest.raises(DsmoptError, match="dimensions is for building"):
        TextVectors(built, dimensions=5).fit(TEXTS)


@pytest.mark.filterwarnings("ignore:Can't test estimator")
def test_scikit_learns_own_checks(built):
    """As for its own vectorisers, it skips those that feed numbers."""
    for estimator in TextVectors(), TextVectors(built):
        estimator_checks.check_estimator(estimator)
        for check in (
            estimator_checks.check_parameters_default_constructible,
            estimator_checks.check_no_attributes_set_in_init,
            estimator_checks.check_get_params_invariance,
            estimator_checks.check_set_params,
            estimator_checks.check_estimator_repr,
            estimator_checks.check_mixin_order,
            estimator_checks.check_valid_tag_types,
            estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        ):
            check("TextVectors", estimator)


@pytest.mark.parametrize(("step", "are_equal"), [(1, True), (-1, False)])
def test_a_download_tells_common_words_by_their_order_unless_that_is_the_alphabet(step, are_equal):
    words = [f"w{number:04}" for number in range(2000)][::step]
    model = dsmopt.load_model(dsmopt.Vectors(np.eye(2)[[0] + [1] * 1999], words))
    ((first, last),) = model.embed([[words[0], words[-1]]])
    assert first == last if are_equal else first < last / 50
