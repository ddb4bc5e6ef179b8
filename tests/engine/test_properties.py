"""What must hold for the whole catalogue, on seeded random inputs."""

import itertools
import random
from unittest import mock

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.data.counts.spaces import Space
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.engine import comparisons
from dsmopt.engine.engine import Engine
from dsmopt.model.config import resolve, why_not
from dsmopt.model.formulas.functions import ODD
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.parameters import THESIS_PARAMETERS, applicable, settings
from dsmopt.model.sparse import patch, scaled
from dsmopt.scoring.tasks import task_of
from tests.engine import dense_measures, dense_pipeline

WORDS, FEATURES = [f"w{i}" for i in range(24)], [f"f{i}" for i in range(70)]
STOP_WORDS = FEATURES[:3]
PAIRS = [(0, 1), (2, 3), (4, 4), (5, 23), *[(i, (7 * i + 3) % 23) for i in range(23)]]
ALL_MEASURES = settings("VecSim")
SMALL = {
    "DimRed": ["NoDimRed"] * 4 + ["TopNFeat 5", "TopNFeat 30", "IslamInkpen 1", "SVD 3", "SVD 6 Exp 0.5 Skip 1"],
    "Smooth": ["NoSmooth"] * 4 + settings("Smooth")[1:] + ["Freq MKNS 0.5 0 1.6", "Weight KNS 0.1"],
    "MinFFreq": ["NoLimit", "NoLimit", "3", "20"],
    "MinWFFreq": ["NoLimit", "NoLimit", "2"],
}


def benchmark_of(pairs):
    items = tuple((WORDS[i], WORDS[j]) for i, j in pairs)
    return dsmopt.Benchmark("random", items, tuple(float(k * 7 % 11) for k in range(len(items))))


def random_counts(seed):
    """Zipf-like counts with a word that has none, two identical words and two that differ in one cell."""
    rng = np.random.default_rng(seed)
    rates = np.outer(rng.uniform(0.5, 3, len(WORDS)), 30 / np.arange(1, len(FEATURES) + 1) ** 1.3)
    counts = rng.poisson(rates * rng.gamma(0.7, 1.5, rates.shape)).astype(float)
    counts[1], counts[3], counts[23] = counts[0], counts[2], 0
    counts[3, np.flatnonzero(counts[3] == 0)[0]] = 1
    return counts


def random_configs(seed, kind, count):
    rng = random.Random(seed)
    space = {name: settings(name, kind, wide=True) for name in applicable(kind, wide=True) if name in THESIS_PARAMETERS}
    space |= SMALL if kind == "counts" else {"DimRed": ["NoDimRed", "NoDimRed", "Centre", "RemoveTop 2"]}
    drawn = (resolve({name: rng.choice(listed) for name, listed in space.items()}, kind) for _ in itertools.count())
    return list(itertools.islice((config for config in drawn if why_not(config, kind) is None), count))


def dense_similarities(name, vectors, pairs, counted=None, current=None, **facts):
    def one(i, j):
        known = {} if counted is None else {"counted": counted[[i, j]], "current": current[[i, j]]}
        return dense_measures.similarity(name, vectors[i], vectors[j], {**facts, **known})

    return np.array([one(i, j) for i, j in pairs])


def assert_equal_where_defined(got, name, vectors, label, **facts):
    """Compare, but for the pairs whose dense score itself jumps when the last digits change (x/≈0, a split tie)."""
    wanted = dense_similarities(name, vectors, PAIRS, **facts)
    differs = np.flatnonzero(~np.isclose(got, wanted, rtol=1e-8, atol=1e-11))
    for pair in differs:
        rng = np.random.default_rng(0)
        nudged = (vectors * (1 + 1e-15 * rng.integers(-2, 3, vectors.shape)) for _ in range(8))
        # A saturated sigmoid does not feel its input, so nudge its output too.
        with mock.patch.dict(dense_measures.T, Sigm=lambda z: np.tanh(z / 2) / 2 * (1 - 1e-15)):
            others = [dense_similarities(name, each, [PAIRS[pair]], **facts)[0] for each in nudged]
        assert not np.allclose(others, wanted[pair], rtol=1e-9, atol=1e-12), (
            label,
            PAIRS[pair],
            got[pair],
            wanted[pair],
        )
    return len(differs)


@pytest.mark.parametrize("seed", range(6))
def test_engine_equals_the_dense_version_on_counts(seed):
    counts, blocks = random_counts(seed), np.arange(len(FEATURES)) % (3 if seed == 5 else 1)
    space = Space(sp.csr_array(counts), Vocabulary(WORDS), FEATURES, relations=blocks if blocks.any() else None)
    basis = np.arange(24) if seed % 2 else np.arange(2, 18)
    engine = Engine(dsmopt.Counts.of_spaces([space]), stop_words=STOP_WORDS, svd_words=[WORDS[i] for i in basis])
    configs, unstable, undefined = random_configs(seed, "counts", 150), 0, 0
    for config, got in zip(configs, engine.similarities(benchmark_of(PAIRS), configs), strict=True):
        try:
            wanted, totals = dense_pipeline.count_vectors(counts, config, np.isin(FEATURES, STOP_WORDS), blocks, basis)
        except dense_pipeline.UndefinedError:
            undefined += 1
            continue
        vectors = engine.vectors(config, WORDS)
        vectors = vectors.toarray() if sp.issparse(vectors) else vectors
        np.testing.assert_allclose(vectors, wanted, rtol=1e-7, atol=1e-7 * abs(wanted).max(), err_msg=str(config))
        facts = {"counted": counts.sum(1), "current": counts.sum(1) if blocks.any() else totals}
        unstable += assert_equal_where_defined(got, config.VecSim, vectors, config, N=counts.sum(), W=23, **facts)
    assert undefined < 0.15 * len(configs)
    assert unstable < 0.01 * len(configs) * len(PAIRS)


def test_engine_equals_the_dense_version_on_vectors():
    matrix = np.random.default_rng(0).normal(0, 0.4, (len(WORDS), 12))
    matrix[1], matrix[3], matrix[23] = matrix[0], matrix[2] * (1 + 1e-7), 0
    engine, configs, unstable = Engine(dsmopt.Vectors(matrix, WORDS)), random_configs(0, "vectors", 300), 0
    for config, got in zip(configs, engine.similarities(benchmark_of(PAIRS), configs), strict=True):
        vectors = engine.vectors(config, WORDS)
        np.testing.assert_allclose(vectors, dense_pipeline.word_vectors(matrix, config), atol=1e-9, err_msg=str(config))
        unstable += assert_equal_where_defined(got, config.VecSim, vectors, config)
    assert unstable < 0.01 * len(configs) * len(PAIRS)


@pytest.mark.parametrize("case", ["one tiny extra feature", "one dominant feature", "last digits", "disjoint"])
def test_every_measure_on_nearly_identical_vectors(case):
    rng = np.random.default_rng(3)
    u = rng.normal(0.5, 1, 40) * (rng.random(40) < 0.6)
    v, absent = u.copy(), np.flatnonzero(u == 0)
    if case == "one tiny extra feature":
        v[absent[0]] = 1e-9
    elif case == "one dominant feature":
        u[absent[0]] = v[absent[0]] = 1e6
        v[absent[1]] = 0.3
    elif case == "last digits":
        v *= 1 + 1e-6 * rng.normal(size=40)
    else:
        v = (u == 0) * rng.random(40)
    facts = {"counted": [50, 900], "current": [50, 900], "N": 1e5, "W": 2000}
    got = [dsmopt.similarity(name, u, v, 50, 900, 1e5, 2000) for name in ALL_MEASURES]
    wanted = [dense_measures.similarity(name, u, v, facts) for name in ALL_MEASURES]
    assert [
        name for name, *both in zip(ALL_MEASURES, got, wanted, strict=True) if not np.isclose(*both, 1e-8, 1e-12)
    ] == []


@pytest.fixture(scope="module")
def engine():
    return Engine(dsmopt.Counts(random_counts(9), WORDS, FEATURES), stop_words=STOP_WORDS)


@pytest.mark.parametrize("rest", [{}, {"Weight": "PoissonLh", "MinWFWeight": "NoLimit"}, {"Smooth": "Weight KNS"}])
def test_every_measure_is_finite_and_as_symmetric_as_declared(engine, rest):
    configs = [resolve({**rest, "VecSim": name}, "counts") for name in ALL_MEASURES]
    forwards = engine.similarities(benchmark_of(PAIRS), configs)
    backwards = engine.similarities(benchmark_of([pair[::-1] for pair in PAIRS]), configs)
    assert np.isfinite(forwards).all()
    assert np.isfinite(task_of(benchmark_of(PAIRS)).batch_values(engine, configs)).all()
    same = np.isclose(forwards, backwards, rtol=1e-9, atol=1e-12).all(axis=1)
    asymmetric = {name for name, is_same in zip(ALL_MEASURES, same, strict=True) if not is_same}
    declared = {name for name in ALL_MEASURES if not MEASURES[name].symmetric}
    assert asymmetric <= declared if rest else asymmetric == declared


@pytest.mark.parametrize("parameter", ["VecSim", "Weight", None])
def test_a_configuration_scores_the_same_alone_and_in_any_batch(engine, parameter):
    if parameter:
        configs = [resolve({parameter: name}, "counts") for name in settings(parameter, wide=True)]
    else:
        configs = random_configs(7, "counts", 200)
    scores = task_of(benchmark_of(PAIRS)).batch_values
    together = scores(engine, configs)
    assert np.isfinite(together).all()
    np.testing.assert_array_equal(together, [scores(engine, [config])[0] for config in configs])
    np.testing.assert_array_equal(together[::-3], scores(Engine(engine.source, stop_words=STOP_WORDS), configs[::-3]))


def test_a_pair_does_not_depend_on_the_other_pairs_or_on_tiles(engine, monkeypatch):
    configs = random_configs(11, "counts", 120)
    together = engine.similarities(benchmark_of(PAIRS), configs)
    np.testing.assert_allclose(engine.similarities(benchmark_of(PAIRS[5:8]), configs), together[:, 5:8], 1e-9, 1e-12)
    monkeypatch.setattr(comparisons, "TILE_CELLS", 100)
    np.testing.assert_allclose(engine.similarities(benchmark_of(PAIRS), configs)[:, 4:], together[:, 4:], 1e-9, 1e-12)


def test_a_cut_that_changes_few_rows_gives_the_same_as_a_patch(engine, monkeypatch):
    size = np.sort(np.count_nonzero(random_counts(9), axis=1))[-3]
    cut = {"DimRed": f"TopNFeat {size}", "MinWFWeight": "NoLimit", "FeatTransf": "Weight AftNorm Lb"}
    configs = [resolve({**cut, "VecSim": name}, "counts") for name in ALL_MEASURES[::7]]
    with mock.patch.object(patch, "_non_zero_cells", wraps=patch._non_zero_cells) as copying:
        patched = engine.similarities(benchmark_of(PAIRS), configs)
    assert copying.called
    monkeypatch.setattr(patch, "_WORTH_PATCHING", -1)
    np.testing.assert_allclose(patched, engine.similarities(benchmark_of(PAIRS), configs), 1e-9, 1e-12)


def test_cells_dropped_in_counting_weigh_as_if_they_were_filtered():
    counts = random_counts(2)
    dropped = counts * (counts.sum(axis=0) <= 3)
    unlisted = {"unlisted_by_word": dropped.sum(axis=1), "unlisted_by_feature": dropped.sum(axis=0)}
    thinned = dsmopt.Counts.of_spaces([Space(sp.csr_array(counts - dropped), Vocabulary(WORDS), FEATURES, **unlisted)])
    assert dropped.any()
    for transform in ("NoTransf", "Freq Sqrt"):
        config = resolve({"MinFFreq": "3", "FeatTransf": transform}, "counts")
        wanted = Engine(dsmopt.Counts(counts, WORDS, FEATURES)).vectors(config, WORDS)
        np.testing.assert_allclose(Engine(thinned).vectors(config, WORDS).toarray(), wanted.toarray(), atol=1e-14)


@given(st.lists(st.floats(-0.2, 0.2, allow_subnormal=False), min_size=1, max_size=40))
def test_our_logarithm_of_small_values_matches_the_library(values):
    values, buffer = np.array(values), np.empty(scaled.BUFFER)
    scaled.scale_into(buffer, values, 0, len(values), 1.0, True)
    np.testing.assert_allclose(buffer[: len(values)], np.sign(values) * np.log1p(abs(values)) / np.log(2), rtol=1e-15)


@given(st.lists(st.floats(allow_nan=False, allow_subnormal=False), min_size=1, max_size=40))
def test_our_logarithm_matches_the_library(values):
    values = np.array(values)
    np.testing.assert_allclose(ODD["Lb"](values), np.sign(values) * np.log1p(abs(values)) / np.log(2), rtol=1e-15)
