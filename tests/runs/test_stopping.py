"""Time limits and Optuna's callbacks."""

import json

import optuna
import pytest
from typer.testing import CliRunner

import dsmopt
from dsmopt.api.runs import status
from dsmopt.cli import app
from tests.support.launching import assert_same, run_alone, trials_of

ALONE = {"jobs": 1, "quiet": True}


def test_a_time_limit_leaves_the_heuristic_to_be_resumed(tiny, uninterrupted):
    output = CliRunner().invoke(app, ["run", str(tiny), "--timeout", "0", "--jobs", "1", "--json"])
    printed = json.loads(output.stdout)
    assert (output.exit_code, printed["state"], printed["evaluations"]) == (0, "stopped", 152)
    assert "The same command continues" in output.stderr
    assert_same(run_alone(tiny), uninterrupted)


@pytest.mark.parametrize("search", ["tpe", "adaptive"])
def test_a_search_with_a_budget_answers_with_its_best_so_far_and_goes_on_later(tiny, search):
    result = dsmopt.run(tiny, search=search, trials=40, timeout=0, **ALONE)
    assert 0 < result.evaluations < 40
    assert (status(tiny)[0].state, status(tiny)[0].score) == ("stopped", result.score)
    assert trials_of(run_alone(tiny, search=search)) == trials_of(run_alone(tiny, "other.db", search=search, trials=40))
    assert status(tiny)[0].state == "finished"


def test_callbacks_see_every_trial_of_its_phase(tiny):
    seen = []
    run = run_alone(tiny, callbacks=[lambda study, trial: seen.append((study, trial))])
    assert [trial.params["Weight"] for _, trial in seen] == run.trials()["Weight"].tolist()
    study, last = seen[-1]
    assert (last.number + 1, study.best_value) == (run.done("phase2"), run.trials("phase2")["score"].max())


def test_a_callback_stops_the_search_and_counts_earlier_launches(tiny):
    for most, expected in [(10, 16), (20, 24)]:  # TPE's first batches have 8 trials
        stopper = optuna.study.MaxTrialsCallback(most, states=None)
        assert run_alone(tiny, search="tpe", trials=100, callbacks=[stopper]).evaluations == expected
