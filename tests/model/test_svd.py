"""The solvers for large bases, against dense linear algebra. Limits are lowered so that small inputs reach them."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from dsmopt.engine.engine import Engine
from dsmopt.model.config import resolve
from dsmopt.model.sparse.filled import FeatureClasses
from dsmopt.model.svd import background, eigen, gram, stack
from dsmopt.model.svd.stack import Stack
from tests.engine import dense_pipeline


@pytest.fixture
def small_stages(monkeypatch):
    monkeypatch.setattr(eigen, "_STAGES", (8, 20, 32))
    monkeypatch.setattr(eigen, "_LARGE", 100)


def with_eigenvalues(values):
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(len(values),) * 2))[0]
    return rotation * values @ rotation.T


SPECTRA = {
    "flat": np.r_[70, 20, 1 + 2 / np.arange(3, 404) ** 0.5],
    "steep": 4000 / np.arange(1, 401) ** 3,
    "nearly parallel rows": np.r_[400, 1e-3 / np.arange(1, 400) ** 0.5],
    "twelve equal": np.r_[np.arange(30, 20, -1), np.full(12, 9.0), 5 / np.arange(1, 379)],
    "low rank": np.r_[np.arange(11, 0, -1), np.zeros(389)],
    "two values": np.r_[np.full(32, 2.0), np.ones(368)],
}


@pytest.mark.parametrize("name", SPECTRA)
def test_eigenvectors_are_exact_and_do_not_depend_on_how_many_are_needed(name, small_stages):
    matrix = with_eigenvalues(SPECTRA[name])
    values, vectors = eigen.leading_eigenvectors(np.tril(matrix), 32, 32)
    np.testing.assert_allclose(values, SPECTRA[name][:32], rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(32), atol=1e-8)
    assert (np.linalg.norm(matrix @ vectors - vectors * values, axis=0) < 1e-8 * abs(values) + 1e-11).all()
    for needed in (5, 20):
        np.testing.assert_array_equal(
            eigen.leading_eigenvectors(np.tril(matrix), needed, 32)[1][:, :needed], vectors[:, :needed]
        )


@pytest.mark.parametrize("name", ["flat", "steep", "nearly parallel rows"])
def test_usual_spectra_need_no_dense_solver(name, small_stages, monkeypatch):
    monkeypatch.delattr(eigen, "eigh")
    assert len(eigen.leading_eigenvectors(np.tril(with_eigenvalues(SPECTRA[name])), 20, 32)[0]) == 20


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 110), st.integers(1, 60), st.integers(0, 100))
def test_gram_matrix_equals_the_dense_product(words, features, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(words, features)) * (rng.random((words, features)) < rng.random(features) ** 2)
    np.testing.assert_allclose(gram.gram_matrix(Stack(sp.csc_array(rows))), np.tril(rows @ rows.T), atol=1e-12)


@pytest.mark.parametrize(
    "rest",
    [
        {"Smooth": "Freq KNS"},
        {"Smooth": "Freq MKNS", "MinWFWeight": "NoLimit"},
        {"Smooth": "Freq MDKNSPOMD", "Weight": "TTest-2", "MinWFWeight": "Limit -0.1"},
        {"Smooth": "Freq KNS", "Weight": "NPmi", "FeatTransf": "Weight BefNorm Rank", "MinWFWeight": "NoLimit"},
    ],
)
def test_smoothed_rows_keep_their_svd_when_stored_as_patterns(rest, monkeypatch):
    monkeypatch.setattr(background, "_STRIP", 64)
    monkeypatch.setattr(stack, "_WAITING_ROWS", 7)
    rng = np.random.default_rng(0)
    rates = np.outer(rng.uniform(0.5, 3, 60), 30 / np.arange(1, 301) ** 0.8)
    counts = rng.poisson(rates * rng.gamma(0.7, 1.5, rates.shape)) * rng.uniform(0.8, 1.2, rates.shape)
    words = [f"w{i}" for i in range(60)]
    source = dsmopt.Counts(counts, words, [f"f{i}" for i in range(300)])
    config = resolve({**rest, "DimRed": "SVD 5"}, "counts")
    wanted, _ = dense_pipeline.count_vectors(counts, config, np.zeros(300, bool), np.zeros(300), np.arange(50))
    np.testing.assert_allclose(Engine(source, svd_words=words[:50]).vectors(config, words), wanted, atol=1e-9)


def test_a_strip_keeps_rows_exactly_whether_or_not_they_have_patterns():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.random((20, 3)) @ rng.random((3, 40)), rng.random((20, 40))])
    strip = background.Strip(np.arange(40))
    for part in np.split(rows[:20], [1, 9]):
        strip.append(part)
    assert len(strip.patterns) == 3
    np.testing.assert_allclose(strip.amounts @ strip.patterns, rows[:20], atol=1e-12)
    strip.append(rows[20:])
    assert strip.patterns is None
    np.testing.assert_allclose(strip.amounts, rows, atol=1e-12)


@pytest.mark.parametrize("floor", [0.0, -0.1])
def test_rows_that_a_limit_bends_still_need_few_patterns(floor):
    rng = np.random.default_rng(0)
    rows = np.maximum(rng.random((200, 1)) - rng.random(4096), floor)
    classes = FeatureClasses(np.ones(4096, bool), [np.arange(4096)])
    stored = background.Background(classes, rows[::4])
    stored.append(rows)
    assert sum(strip.amounts.shape[1] for strip in stored) < 400
    np.testing.assert_allclose(stored.by_class(np.eye(200)).T, rows, atol=1e-11)
