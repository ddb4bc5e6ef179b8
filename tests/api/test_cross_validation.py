import json
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import dsmopt
from dsmopt.api.cross_validation import fold_studies
from dsmopt.cli import app
from dsmopt.store.store import Store
from dsmopt.study.study import open_study
from tests.support.studies import SPEC, write_tiny_study

VECTORS = dsmopt.load(SPEC / "pipeline-vectors.txt")
PAIRS = dsmopt.load_benchmark(SPEC / "pipeline-pairs.tsv")


def keys(*sets):
    return [tuple(sorted(item[:2])) for part in sets for item in part.items]


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(2, 8), st.integers(0, 100), st.booleans())
def test_each_item_is_held_out_once_and_then_unseen(folds, seed, is_split):
    sets = {"split": PAIRS, "seed": seed} if is_split else {"phase1": PAIRS.subset(range(25)), "phase2": PAIRS}
    studies = list(fold_studies(open_study({"source": VECTORS, "benchmarks": sets}), folds, []))
    assert sorted(key for fold in studies for key in keys(*fold.tests)) == sorted(keys(PAIRS))
    for fold in studies:
        seen = set(keys(*fold.sets("phase1"), *fold.sets("phase2")))
        assert seen == set(keys(PAIRS)) - set(keys(*fold.tests))


def test_folds_with_disjoint_words_share_none_with_their_development_sets():
    study = open_study({"source": VECTORS, "benchmarks": {"split": "men", "disjoint_words": True}})
    with pytest.warns(dsmopt.DsmoptWarning, match="share no word"):
        studies = list(fold_studies(study, 3, []))
    for fold in studies:
        assert not set(fold.tests[0].words) & {*fold.sets("phase1")[0].words, *fold.sets("phase2")[0].words}


def test_scores_are_those_of_each_winner_on_its_fold(tmp_path):
    study = {"source": VECTORS, "objective": "spearman", "benchmarks": {"split": PAIRS}, "space": {"VecSim": "*Cos"}}
    result = dsmopt.cross_validate(study, folds=3, storage=tmp_path / "s.db", jobs=1, quiet=True)
    for fold, part in zip(result.folds, dsmopt.split(PAIRS, 3), strict=True):
        expected = dsmopt.evaluate(VECTORS, part, [fold.best, "Cos"])["known_spearman"].tolist()
        assert [fold.held_out, fold.baseline] == pytest.approx(expected, abs=1e-12)
    assert result.held_out == fmean(fold.held_out for fold in result.folds)


def test_the_command_reuses_finished_folds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["crossvalidate", str(write_tiny_study(tmp_path)), "--folds", "2", "--search", "random", "--trials", "9"]
    result = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert [fold["study"] for fold in result["folds"]] == ["tiny-fold1of2", "tiny-fold2of2"]
    monkeypatch.delattr(Store, "append")
    assert f"{result['held_out']:.4f}" in CliRunner().invoke(app, command).stdout


@pytest.mark.parametrize("folds", [1, 9])
def test_a_number_of_folds_that_the_ratings_do_not_allow(tmp_path, folds):
    with pytest.raises(dsmopt.DsmoptError, match=f"40 items, which allow 2 to 8 folds, not {folds}"):
        dsmopt.cross_validate({"source": VECTORS, "benchmarks": {"split": PAIRS}}, folds=folds, storage=tmp_path / "s")


def test_folds_that_began_by_spelling_go_on_so(tmp_path):
    words = VECTORS.ranked_words()
    lemmatised = dsmopt.Vectors(VECTORS.take(range(len(words))), words)
    lemmatised.vocabulary.lemma = lambda word: word.removeprefix("un-")
    items = PAIRS.items + tuple((f"un-{first}", second) for first, second in PAIRS.items)
    study = {"source": lemmatised, "benchmarks": {"split": dsmopt.Benchmark("both", items, PAIRS.ratings * 2)}}
    options = {"storage": tmp_path / "s.db", "search": "random", "trials": 2, "jobs": 1, "quiet": True}
    first, second = fold_studies(open_study(study).assuming({"unknown": "zero", "split_by": "spelling"}), 2, [])
    assert first.tests != next(fold_studies(open_study(study), 2, lemmatised.vocabularies)).tests
    dsmopt.run(first, **options)
    fold = dsmopt.cross_validate(study, folds=2, **options).folds[1]
    assert fold.held_out == pytest.approx(dsmopt.evaluate(lemmatised, second.tests[0], fold.best).h[0])
