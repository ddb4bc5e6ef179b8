"""Metrics, the part-of-speech guess, caches, and `evaluate` from Python and the command line."""

import gc
import json
import os
import random
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr, spearmanr
from typer.testing import CliRunner

import dsmopt
from benchmarks.plain_baseline import PlainBaseline, grid
from dsmopt.cli import app
from dsmopt.data.counts.spaces import Space
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.engine import bases
from dsmopt.engine.engine import Engine
from dsmopt.engine.planning import Workload, batches
from dsmopt.errors import NotApplicableError
from dsmopt.model.config import resolve
from dsmopt.scoring.metrics import correlations

SPEC = Path(__file__).parents[1] / "spec"
COUNTS, PAIRS = str(SPEC / "pipeline-counts.tsv"), str(SPEC / "pipeline-pairs.tsv")
VECTORS = dsmopt.Vectors([[1, 0], [4, 3], [3, 4], [0, 1], [-1, 0]], ["cat", "dog", "cow", "sun", "ice"])


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 6)), min_size=3), st.sampled_from([1e-200, 1, 1e200]))
def test_correlations_equal_scipy_s_at_any_scale(points, scale):
    x, y = np.array(points, dtype=float).T
    wanted = [pearsonr(x, y)[0], spearmanr(x, y)[0]] if np.ptp(x) and np.ptp(y) else [0, 0]
    p, s, h = correlations(x[None] * scale, y)[0]
    assert [p, s] == pytest.approx(wanted, abs=1e-12)
    assert h <= 0 or (p > 0 and s > 0)


def test_h_and_ties():
    assert correlations(np.array([[3.0, 2, 1]]), (1, 2, 3)).tolist() == [pytest.approx([-1, -1, -1])]
    assert correlations(np.array([[0.1 + 0.2, 0.3, 0.3]]), (1, 2, 3)).tolist() == [[0, 0, 0]]
    assert correlations(np.array([[0.1 + 0.2, 0.3, 1]]), (1, 2, 3))[0, 1] == pytest.approx(3**0.5 / 2)


def test_questions():
    right, wrong, tied = ("cat", "dog", "cow", "sun"), ("cat", "cow", "dog"), ("cat", "sun", "yak")
    unknown_beats_negative = ("cat", "yak", "ice")
    questions = dsmopt.Benchmark("questions", (right, wrong, tied, unknown_beats_negative))
    row = dsmopt.evaluate(VECTORS, questions, ["Cos"]).iloc[0]
    assert (row.accuracy, row["items"], row.covered) == (0.5, 4, 2)
    assert dsmopt.evaluate(VECTORS, questions, ["Cos"], unknown="drop").accuracy[0] == 0.5


def test_a_pair_is_compared_in_the_space_where_its_words_are_most_frequent():
    nouns = Space(sp.csr_array([[50, 0], [40, 30], [1, 1]]), Vocabulary(["cat", "dog", "run"]), ["x", "y"], "noun")
    verbs = Space(sp.csr_array([[0, 2], [90, 0], [3, 4]]), Vocabulary(["dog", "run", "walk"]), ["x", "y"], "verb")
    engine = Engine(dsmopt.Counts.of_spaces([nouns, verbs]))
    pairs = dsmopt.Benchmark("p", (("cat", "dog"), ("run", "walk"), ("dog", "run"), ("cat", "walk")), (1, 2, 3, 4))
    # dog–run: ln 71 · ln 3 = 4.68 as nouns, ln 3 · ln 91 = 4.96 as verbs.
    assert engine.similarities(pairs, [resolve({"Weight": "Freq"}, "counts")])[0] == pytest.approx([0.8, 0.6, 0, 0])
    assert engine.covered(pairs).tolist() == [True, True, True, False]
    # Under Lb the totals are 10.3 and 2 as nouns, 1.6 and 6.5 as verbs.
    assert engine.similarities(pairs, [resolve({"Weight": "Freq", "FeatTransf": "Freq Lb"}, "counts")])[0, 2] > 0.99


def test_scores_equal_the_plain_baseline_s():
    counts, pairs = dsmopt.load(COUNTS), dsmopt.load_benchmark(PAIRS)
    triples = [(*item, rating) for item, rating in zip(pairs.items, pairs.ratings, strict=True)]
    plain = PlainBaseline(counts.spaces[0].matrix, counts.spaces[0].vocabulary.words, triples)
    configs = random.Random(0).sample(list(grid()), 100)
    frame = dsmopt.evaluate(counts, pairs, configs)
    np.testing.assert_allclose(frame[["pearson", "spearman"]], [plain.score(config) for config in configs], atol=1e-12)


def test_a_frame_of_results_can_be_evaluated_again():
    frame = dsmopt.evaluate(COUNTS, PAIRS, ["BestCvbmDcBnc2", {"VecSim": "Lin", "Weight": "Freq"}])
    assert frame.Weight[1] == "Lin-1.3"
    assert frame.equals(dsmopt.evaluate(COUNTS, PAIRS, frame))
    assert dsmopt.evaluate(COUNTS, PAIRS, []).empty


@pytest.mark.parametrize(
    ("source", "config"),
    [
        (COUNTS, {"VecSim": "Lin", "DimRed": "SVD 5"}),
        (COUNTS, {"DimRed": "Centre"}),
        (COUNTS, {"Window": "2 Linear"}),
        (dsmopt.Counts([[1]], ["ci"], ["cath"], language="cy"), {"StopW": True}),
        (VECTORS, {"VecSim": "PFMod-1.Lb"}),
        (VECTORS, {"Weight": "Pmi"}),
        (VECTORS, {"FeatTransf": "Freq Lb"}),
    ],
)
def test_what_does_not_apply_is_an_error(source, config):
    with pytest.raises(NotApplicableError):
        dsmopt.evaluate(source, PAIRS, [config])


@pytest.mark.parametrize(
    "rest", [{}, {"DimRed": "SVD 5"}, {"Smooth": "Freq MKNS"}, {"Smooth": "Weight KNS", "DimRed": "SVD 5"}]
)
@pytest.mark.parametrize("emptied", [{"MinFFreq": 10**9}, {"MinWFWeight": "Zero 1e9", "Smooth": "NoSmooth"}])
def test_a_model_with_nothing_left_scores_zero(rest, emptied):
    configs = [{**rest, **emptied, "VecSim": name} for name in ("Cos", "Pears", "LInf", "Rbo", "Canberra")]
    assert dsmopt.evaluate(COUNTS, PAIRS, configs).h.tolist() == [0] * 5


def test_the_stop_list_follows_the_features_where_no_language_is_given():
    features = ["de", "la", "que", "el", "en", "y", "los", "se", "del", "las", "por", "con", "una", "perro", "gato"]
    engine = Engine(dsmopt.Counts(np.ones((2, len(features))), ["ladrar", "maullar"], features))
    assert engine.features(resolve({"StopW": True}, "counts")) == ["perro", "gato"]


@pytest.mark.parametrize("counted_as", [None, "en"])
def test_a_stated_language_picks_the_stop_list(tmp_path, counted_as):
    counts = dsmopt.Counts([[1, 2, 3]], ["ladrar"], ["the", "los", "perro"], language=counted_as)
    dsmopt.save_counts(counts, tmp_path / "counts.npz")
    for source in (counts, tmp_path / "counts.npz"):
        spanish = dsmopt.load(source, language="es")
        assert Engine(spanish).features(resolve({"StopW": True}, "counts")) == ["the", "perro"]
        assert (spanish.fingerprint == counts.fingerprint) == (counted_as is None)
    assert counts.language == counted_as


def test_a_warm_engine_does_not_keep_its_source_alive():
    counts = dsmopt.load(COUNTS)
    dsmopt.evaluate(counts, PAIRS)
    reference = weakref.ref(counts)
    del counts
    gc.collect()
    assert reference() is None


def test_an_svd_is_stored_reused_and_fitted_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(bases, "_WORTH_STORING", 1)
    configs = [{"DimRed": "SVD 6", "VecSim": "Pears", "StopW": "true"}]

    def score(stop_words=("vemo",)):
        return dsmopt.evaluate(COUNTS, PAIRS, configs, stop_words=stop_words).h[0]

    first, (stored,) = score(), tmp_path.rglob("*.npz")
    with monkeypatch.context() as patch:
        patch.setattr(bases, "factorise", None)
        assert score() == first
    stored.write_bytes(stored.read_bytes()[:2000])
    assert score() == first
    assert score(["rudo", "fefa"]) != first


def test_batches_hold_each_configuration_once_and_keep_an_svd_together():
    configs = [resolve(config, "counts") for config in grid(DimRed=["NoDimRed", "SVD 100", "SVD 200"])]
    planned = batches(configs, Workload(1000, 600, 10**6, 10**7, 10**5, 4000), seconds=0.01)
    assert sorted(index for batch in planned for index in batch.indices) == list(range(len(configs)))
    assert sum(any(configs[index].DimRed != "NoDimRed" for index in batch.indices) for batch in planned) == 10


def printed(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_commands():
    row = json.loads(printed("evaluate", COUNTS, PAIRS, "--config", "cos-pmi", "--set", "vecsim=cos", "--json"))
    assert (row["pearson"], row["items"], row["covered"]) == (pytest.approx(0.4552119291), 40, 39)
    assert "Zero 0.5" in printed("evaluate", COUNTS, PAIRS, "--set", "MinWFWeight=zero 0,5")
    assert "39 of 40 pairs; those with an unknown word are dropped" in printed(
        "evaluate", COUNTS, PAIRS, "--unknown", "drop"
    )
    assert len(printed("list", "vecsim").split()) == 1221
    assert json.loads(printed("list", "Weight", "ttest-?", "--json")) == ["TTest-1", "TTest-2", "TTest-3"]
    assert "Hill, Reichart" in printed("list", "benchmarks")
    assert "lb(X)/h" in printed("explain", "NPMI")


def test_freshly_compiled_kernels_give_the_same_bits_as_stored_ones(tmp_path):
    script = """
import sys, dsmopt
configs = [{"VecSim": name, "VecNorm": norm} for name in ("Cos", "L1", "Pears", "Spearm") for norm in ("L1", "L2")]
changes = [{}, {"Smooth": "Freq KNS"}, {"DimRed": "TopNFeat 20"}, {"DimRed": "SVD 5"}, {"FeatTransf": "Freq Lb"}]
print(dsmopt.evaluate(*sys.argv[1:], [config | change for config in configs for change in changes]).h.tolist())
"""
    command = [sys.executable, "-c", script, SPEC / "pipeline-counts.tsv", SPEC / "pipeline-pairs.tsv"]
    first, later = (subprocess.check_output(command, env={**os.environ, "NUMBA_CACHE_DIR": tmp_path}) for _ in range(2))
    assert len(json.loads(first)) == 40 and first == later
