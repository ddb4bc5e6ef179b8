import copy
import json
import pickle
from itertools import product

import numpy as np
import pytest

import dsmopt
from dsmopt.engine.engine import Engine
from dsmopt.model.config import resolve
from dsmopt.runs.final import final_result
from dsmopt.runs.result import ONE_AT_A_TIME
from dsmopt.scoring import ties
from dsmopt.scoring.objective import Objective
from dsmopt.scoring.significance import holm, scores_of
from dsmopt.scoring.tasks import task_of
from dsmopt.store.record import Outcome
from dsmopt.store.runs import load_runs
from dsmopt.study.study import open_study


def test_test_scores_are_those_of_evaluate_without_development_pairs(finished):
    result = finished.result
    (found,) = result.test.values()
    for scores, pairs, unknown in [(found, finished.test[:-1], "drop"), (found["whole"], finished.test, "zero")]:
        expected = dsmopt.evaluate(finished.counts, pairs, result.best, unknown=unknown).iloc[0]
        for column in ("pearson", "spearman", "h", "items", "covered"):
            assert scores[column] == pytest.approx(expected[column], abs=1e-12)
    assert found["left_out"] == 1
    assert result.tests[0].gap == pytest.approx(found["h"] - result.score)
    assert json.loads(json.dumps(result.as_json(), allow_nan=False))["best"] == result.best


def test_the_winner_is_tested_against_each_rival(finished):
    winner, *rivals = finished.result.tests[0].headline
    assert [row.model for row in rivals] == [
        "Cos-PPmi",
        "Cos-PPmi, rescaled",
        "Recommended",
        "BestCvbmDcBnc2",
        "BestCvbmDcBnc",
        ONE_AT_A_TIME,
    ]
    assert [row.p_holm for row in rivals] == holm([row.p for row in rivals])
    for row, entrant in zip(rivals, finished.result.entrants[1:], strict=True):
        plain = dsmopt.evaluate(finished.counts, finished.test[:-1], entrant.settings).iloc[0]
        if entrant.rescaled:
            assert finished.result.tests[0].rows("spearman")[2].score == pytest.approx(plain.known_spearman)
            assert row.score > plain.known_h
            continue
        assert row.score == pytest.approx(plain.known_h)
        assert entrant.score == pytest.approx(dsmopt.evaluate(finished.counts, finished.second, entrant.settings).h[0])
        assert row.difference == pytest.approx(winner.score - row.score)


def test_a_second_call_loads_no_source(finished):
    study = open_study(finished.study)
    assert final_result(study, load_runs(study, finished.storage)[0]) == finished.result
    assert "source" not in vars(study)


def test_a_new_test_set_gets_a_new_result(world):
    study = world.vector_study()
    world.run(study, search="grid")
    study["benchmarks"]["test"] = dsmopt.load_benchmark(world.first)
    assert world.run(study, search="grid").test["ratings"]["items"] == len(world.first)


def test_dropped_pairs_are_dropped_from_the_test_too(world):
    result = world.run(world.vector_study(unknown="drop"), search="grid")
    assert result.test["ratings"]["h"] == pytest.approx(
        dsmopt.evaluate(world.vectors, world.test, result.best, unknown="drop").h[0]
    )


def test_a_test_set_that_was_tuned_on_has_no_held_out_score(world):
    study = world.vector_study()
    study["benchmarks"]["test"] = study["benchmarks"]["phase2"]
    result = world.run(study, search="grid")
    assert result.test["ratings"]["h"] is None
    assert result.test["ratings"]["whole"]["h"] == pytest.approx(result.score)
    assert "is both known and unseen" in dsmopt.write_report(study, world.storage).read_text()


def test_ties_are_counted_exactly_or_estimated_closely(world, monkeypatch):
    space = {
        "VecSim": ["Cos", "Pears", "L1", "Overlap", "HarmMeanMod"],
        "Weight": ["Pmi", "NPmi", "Freq", "TTest-2", "OddsRatio-3"],
        "DimRed": ["NoDimRed", "TopNFeat 20", "SVD 4", "SVD 10"],
        "VecNorm": ["L1", "L2"],
        "MinWFWeight": ["NoLimit", "Zero 0", "Zero 0.5"],
    }
    configs = [resolve(dict(zip(space, cell, strict=True)), "counts") for cell in product(*space.values())]
    engine, pairs = Engine(world.counts), dsmopt.load_benchmark(world.second)
    scores = task_of(pairs).batch_values(engine, configs)[:, 2]
    ranked, scores = [configs[at] for at in np.argsort(-scores)], np.sort(scores)[::-1]
    tested = scores_of(engine.similarities(pairs, ranked), pairs)
    expected = sum(tested.difference(0, other, "h").p >= 0.05 for other in range(1, len(ranked)))
    assert 5 < expected < len(ranked) / 2
    assert ties.count_ties(engine, Objective([pairs], "h"), ranked, scores) == (expected, True)

    monkeypatch.setattr(ties, "_MOST_SIMILARITIES", 1)
    estimate, is_exact = ties.count_ties(engine, Objective([pairs], "h"), ranked, scores)
    assert (estimate, is_exact) == (pytest.approx(expected, rel=0.25), False)


def test_a_result_shows_both_leads_in_a_terminal_and_a_notebook(finished):
    result = finished.result
    for shown in (str(result), result._repr_html_()):
        assert all(text in shown for text in ("lead in H", "lead in S", "Cos-PPmi, rescaled", f"{result.score:.3f}"))
    assert "<i>" not in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == result
    assert result.optuna_study.best_value == result.score


def test_the_winner_need_not_rank_first(world, monkeypatch):
    def last(study, run, cut_short):
        row = run.ranking().tail(1)
        best = run.configs(row)[0]._asdict()
        return Outcome(best=best, score=row.score.item(), evaluations=run.evaluations, verdict="The others had luck.")

    monkeypatch.setattr("dsmopt.runs.launch.choose_winner", last)
    result = world.run(study := world.vector_study(), search="grid")
    scores = dsmopt.results(study, storage=world.storage).score
    assert result.score == scores.min() < scores.max()
    assert result.score == pytest.approx(dsmopt.evaluate(world.vectors, world.second, result.best).h[0])
    assert result.candidates == len(scores)
    assert result.as_json()["verdict"] == "The others had luck."
    assert result.verdict in str(result)
