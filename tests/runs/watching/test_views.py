"""The few studies that show a run, as stock Optuna and its dashboard read them."""

import gzip
import json
from pathlib import Path

import numpy as np
import optuna
import optuna_dashboard
import pytest
from optuna_dashboard._custom_plot_data import get_plotly_graph_objects

import dsmopt
from dsmopt.api.runs import dashboard
from dsmopt.runs.importance import phase_two_grid, variance_shares
from dsmopt.runs.watching import overview, settings
from dsmopt.runs.watching.notes import markdown_text
from dsmopt.store.runs import load_runs
from tests.support.launching import after_writes, interrupt, run_alone


def view(run, name):
    return optuna.load_study(study_name=run.prefix + name, storage=run.store.for_optuna())


def test_the_overview_is_there_from_the_first_batch_and_keeps_its_address(tiny, storage, monkeypatch):
    monkeypatch.setattr(overview, "_SHARE_OF_TIME", np.inf)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("dsmopt.runs.session.Session.revise", lambda *_: interrupt())
        run_alone(tiny, storage)
    [run] = load_runs(tiny, storage)
    early = run.overview()
    assert early.best_value == pytest.approx(run.trials()["score"].max(), abs=1e-12)
    assert early.metric_names[0].endswith("on pairs-part1")
    assert early.user_attrs["Progress"].startswith("Running: 152 of 152 trials in phase one")

    result = dsmopt.run(tiny, storage=storage, jobs=1, quiet=True)
    late = result.optuna_study
    assert late._study_id == early._study_id
    assert (late.best_params, late.best_value) == (result.best, result.score)
    assert late.metric_names == ["H on pairs-part2"]
    assert f"{result.tests[0].headline[0].score:.3f} (95% interval" in optuna_dashboard.get_note(late)
    assert late.user_attrs["Answer's model"].startswith("Best Trial on this page")


def test_its_trials_have_their_true_numbers_and_times_and_show_each_rise(tiny, monkeypatch):
    monkeypatch.setattr(overview, "SAMPLE", 20)
    run = run_alone(tiny)
    study, trials = run.overview(), run.trials(with_times=True)
    for shown in study.trials:
        true = trials.loc[shown.number]
        assert (shown.params, shown.datetime_complete) == (dict(true[run.parameters]), true["finished"])
        assert shown.value == pytest.approx(true["score"], abs=1e-12)
    rises = trials.query("phase == 'phase2'")["score"].round(10).cummax().dropna().drop_duplicates().index
    assert set(rises) < {shown.number for shown in study.trials}
    assert 20 <= len(study.trials) <= 21 + len(rises) < run.done("phase2")

    attributes = study._storage.get_study_system_attrs(study._study_id)
    figures = {name: json.loads(text)["data"][0] for name, text in get_plotly_graph_objects(attributes).items()}
    assert figures["progress"]["x"][-1] == run.evaluations
    shares = variance_shares(phase_two_grid(run), run.parameters, "score")
    largest = sorted(shares, key=shares.get, reverse=True)[:12]
    assert figures["importance"]["y"] == [" × ".join(names) for names in largest]
    assert figures["importance"]["x"] == pytest.approx([100 * shares[names] for names in largest], abs=0.05)
    assert any(len(names) == 2 for names in largest)


@pytest.mark.parametrize(("longest", "dimension"), [(100, "Weight"), (2, "Weight family")])
def test_each_setting_is_a_trial_with_its_nine_measures(tiny, monkeypatch, longest, dimension):
    monkeypatch.setattr(settings, "_LONGEST_LIST", longest)
    run = run_alone(tiny)
    measures = run.measures().query("parameter == 'Weight'")
    nine = measures.filter(regex="^(Max|Avg|T10)")
    trials = view(run, "phase1/Weight").trials
    assert [trial.user_attrs["setting"] for trial in trials] == measures["setting"].tolist()
    assert [{name: trial.user_attrs[name] for name in nine} for trial in trials] == nine.to_dict("records")
    assert (nine.shape, list(trials[0].params)) == ((4, 9), [dimension])


def test_a_run_of_format_1_gains_its_views_and_keeps_its_trials(tiny):
    Path("old.db").write_bytes(gzip.decompress((Path(__file__).parents[1] / "fixtures/store-1.db.gz").read_bytes()))
    with dashboard(storage="old.db", port=0) as server:
        assert list(server.pages) == ["tiny/overview"]
    [run] = load_runs(tiny, "old.db")
    assert (run.evaluations, run.overview().best_value) == (152, pytest.approx(run.trials()["score"].max()))
    assert len(view(run_alone(tiny, "old.db"), "phase1/VecSim").trials) == 4


def test_an_overview_that_a_kill_left_behind_is_brought_up_to_date(tiny, monkeypatch):
    after_writes(monkeypatch, 1, interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_alone(tiny)
    [run] = load_runs(tiny)
    assert not run.overview().trials
    with dashboard(port=0):
        assert run.overview().best_value == pytest.approx(run.trials()["score"].max())


def test_a_name_stays_text_in_a_note():
    assert markdown_text("![x](http://a)\n<b>$1$") == r"!\[x\](http\://a) \<b\>\$1\$"
