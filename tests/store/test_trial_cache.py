import pandas as pd

import dsmopt
from dsmopt.store.runs import load_runs
from dsmopt.store.store import Store
from tests.support.launching import run_alone


def trials(study):
    [run] = load_runs(study)
    return [run.trials(phase, with_times=True) for phase in (None, "phase1", "phase2")]


def test_cached_trials_are_the_stored_ones_and_never_those_of_a_deleted_run(tiny, monkeypatch):
    run_alone(tiny)
    stored = trials(tiny)
    monkeypatch.setattr(Store, "seconds", lambda *_: 0.1)  # two runs can take equally long
    monkeypatch.setattr("dsmopt.store.runs._WORTH_CACHING", 1)
    trials(tiny)
    with monkeypatch.context() as patch:
        patch.setattr(Store, "read", None)
        for found, expected in zip(trials(tiny), stored, strict=True):
            pd.testing.assert_frame_equal(found, expected, check_categorical=False, atol=0.1, rtol=0)
        pd.testing.assert_frame_equal(trials(tiny)[0], stored[0], check_exact=True)
    dsmopt.delete(tiny)
    run_alone(tiny)
    assert trials(tiny)[0]["started"].min() > stored[0]["finished"].max()
