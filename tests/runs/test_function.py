"""A user's function as the objective."""

import math
import sqlite3
from functools import partial

import numpy as np
import optuna
import pytest

import dsmopt
from dsmopt import DsmoptError
from dsmopt.scoring.function import function_digests
from tests.support.launching import edit
from tests.support.prose import LEXICON, rated_pairs

PAIRS = [pair[:2] for pair in rated_pairs(60)]
RATINGS = [pair[2] for pair in rated_pairs(60)]
SPACE = {"VecSim": ["Cos", "L1", "Pears"], "Weight": ["Pmi", "Freq"], "VecNorm": ["L1", "L2"], "FeatTransf": "NoTransf"}
SPACE |= {"DimRed": "NoDimRed", "Smooth": "NoSmooth", "StopW": False, "MinWFWeight": "Zero 0"}
SPACE |= {"MinWFFreq": "NoLimit", "MinFFreq": "NoLimit"}
BASIC = {"VecSim": "Cos", "Weight": "Pmi", "FeatTransf": "NoTransf", "DimRed": "NoDimRed", "VecNorm": "L2"}


def agreement(model, ratings=RATINGS):
    return np.corrcoef(model.similarities(PAIRS), ratings)[0, 1]


@pytest.fixture
def study(prose, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return {"source": prose, "space": SPACE, "basic": BASIC}


@pytest.mark.parametrize("search", ["heuristic", "adaptive", "tpe", "random"])
def test_each_search_finds_the_best_although_some_trials_fail(study, search):
    def loss(model):
        if model.settings["VecSim"] == "Cos":
            raise KeyError("no cosine")
        return math.nan if model.settings["Weight"] == "Freq" else agreement(model) - 100

    options = {"search": search, "quiet": True} | ({"trials": 12} if search in ("tpe", "random") else {})
    result = dsmopt.run(study | {"basic": BASIC | {"VecSim": "L1"}}, objective=loss, **options)
    trials = dsmopt.results(study)
    assert result.score == trials["score"].max() == pytest.approx(loss(dsmopt.load_model(study)))
    assert (result.best["Weight"], result.test) == ("Pmi", {})
    assert set(trials["reason"]) == {"", "The objective raised KeyError: 'no cosine'", "The objective returned nan."}
    assert "untested" in str(result)
    assert result.optuna_study.best_value == pytest.approx(result.score)
    assert "no cosine" in dsmopt.write_report(study).read_text()
    if search == "heuristic":
        block = optuna.load_study(study_name="study/phase2/000", storage="sqlite:///storage/dsmopt.db")
        assert "grid_id" in block.trials[0].system_attrs


def test_without_a_space_it_searches_around_recommended_which_wins_a_tie(study, prose_file):
    study = {"corpus": {"files": str(prose_file), "language": "en"}, "search": "adaptive"}
    result = dsmopt.run(study, objective=lambda model: np.isfinite(model.embed(list(LEXICON))).mean(), quiet=True)
    assert result.best == dsmopt.build(prose_file, language="en").settings
    assert 20 < result.evaluations < 200


@pytest.mark.parametrize(
    "broken", [lambda model: 1 / 0, lambda model: None, lambda model: [1.0], lambda model: math.inf]
)
def test_a_function_that_always_fails_stops_at_once_and_leaves_no_run(study, broken):
    calls = []
    with pytest.raises(DsmoptError, match=r"failed on each of the first 8 models.*The objective r"):
        dsmopt.run(study, objective=lambda model: calls.append(model) or broken(model), quiet=True)
    assert len(calls) == 8
    with pytest.raises(DsmoptError, match="has no run"):
        dsmopt.status(study)


def test_it_resumes_with_the_same_function_and_with_no_other(study):
    calls, ratings, stop_at = [], list(RATINGS), [5]

    def counted(model):
        if len(calls) == stop_at[0]:
            raise KeyboardInterrupt
        calls.append(model.settings)
        return agreement(model, ratings)

    run = partial(dsmopt.run, study, search="grid", quiet=True)
    with pytest.raises(KeyboardInterrupt):
        run(objective=counted)
    assert 0 < len(dsmopt.results(study)) <= 5
    stop_at[0] = -1
    result = run(objective=counted)
    calls_made = len(calls)
    assert (run(objective=counted), len(calls), result.evaluations) == (result, calls_made, 12)
    ratings.reverse()
    for other, change in [(counted, "other scores"), (agreement, "function's code"), (None, "is no function")]:
        with pytest.raises(DsmoptError, match=change):
            run(objective=other)


def test_functions_differ_by_what_they_do_and_not_by_where_they_stand():
    def defined(source):
        exec(source, names := {"__name__": "__main__"})
        return function_digests(names["f"])

    source = "W = {'a', 'b'}\ndef g(m): return 1\nf = lambda m: sum(g(m) for w in W)"
    code, data = defined(source)
    assert defined("\n\n" + source) == (code, data)
    assert defined(source.replace("return 1", "return 2"))[0] != code
    assert defined(source.replace("'b'", "'c'")) == (code, defined(source.replace("'b'", "'c'"))[1]) != (code, data)
    assert function_digests(partial(agreement, ratings=[1])) != function_digests(partial(agreement, ratings=[2]))


def test_a_closure_goes_to_workers_and_the_test_sets_still_serve(tiny):
    words = dsmopt.load_benchmark("pairs.tsv").items[:8]
    edit(tiny, ', "TopNFeat 20", "SVD 5"', "")
    function = lambda model: np.nanmean(model.similarities(words))  # noqa: E731
    result = dsmopt.run(tiny, objective=function, search="random", trials=4, jobs=2, quiet=True)
    assert result.score == pytest.approx(function(dsmopt.load_model(tiny)))
    assert result.test["pairs-part3"]["scored"] > 0
    connection = sqlite3.connect(":memory:")
    with pytest.raises(DsmoptError, match="cannot be sent to workers"):
        dsmopt.run(tiny, objective=lambda model: bool(connection), storage="other.db", jobs=2, quiet=True)


def test_a_study_file_names_no_function(tiny):
    with pytest.raises(DsmoptError, match="objective must be a function"):
        dsmopt.run(tiny, objective="os.system")
    edit(tiny, "[benchmarks]", 'objective = "os.system"\n[benchmarks]')
    with pytest.raises(DsmoptError, match="objective"):
        dsmopt.run(tiny)
