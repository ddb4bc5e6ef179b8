"""One contract for SQLite and PostgreSQL, checked against stock Optuna."""

import numpy as np
import optuna
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.samplers import GridSampler, RandomSampler
from optuna.trial import TrialState

from dsmopt.store import grids
from dsmopt.store.grids import Block
from dsmopt.store.store import Store
from dsmopt.store.writing import BlockResults

CHOICES = {"Weight": ["Pmi", "NPmi", "it's 100%: é"], "VecSim": ["Cos", "L1"], "StopW": ["false", "true"]}
BLOCK = Block("s/phase2/000", CHOICES)
CELLS = np.arange(12)


def value_of(settings):
    return sum(CHOICES[name].index(settings[name]) / 7**power for power, name in enumerate(CHOICES, 1))


def objective(trial):
    return value_of({name: trial.suggest_categorical(name, listed) for name, listed in CHOICES.items()})


def settings_at(cells):
    places = grids.positions(CHOICES, np.asarray(cells))
    return [{name: CHOICES[name][places[name][at]] for name in CHOICES} for at in range(len(cells))]


def entry(cells, block=BLOCK, **columns):
    scores = [value_of(settings) for settings in settings_at(cells)]
    times = {"started": pd.Timestamp("2020-01-01 12:00"), "finished": pd.Timestamp("2020-01-01 12:00:01")}
    return BlockResults(
        block, np.asarray(cells), pd.DataFrame({"score": scores, "h": scores, "reason": "", **times, **columns})
    )


@pytest.fixture
def store(storage):
    optuna.logging.set_verbosity(optuna.logging.CRITICAL)
    store = Store(storage)
    store.create()
    return store


def load(store, sampler=None):
    return optuna.load_study(study_name=BLOCK.name, storage=store.for_optuna(), sampler=sampler)


def essentials(study):
    return [(t.number, t.state, t.value, t.params, t.distributions, t.system_attrs) for t in study.trials]


@pytest.fixture(scope="module")
def stock():
    study = optuna.create_study(direction="maximize", sampler=GridSampler(CHOICES))
    study.optimize(objective)
    return study


def test_trials_equal_those_of_a_stock_grid_sampler(store, stock):
    store.fill([entry(CELLS[::-2])])
    store.fill([entry(CELLS[::2])])
    study = load(store)
    assert essentials(study) == essentials(stock)
    assert study.best_params == stock.best_params
    assert GridSampler(CHOICES).is_exhausted(study)
    assert study.trials_dataframe()["user_attrs_h"].tolist() == [trial.value for trial in stock.trials]
    assert store.seconds("s/") == pytest.approx(12, abs=0.01)


def test_a_stock_grid_sampler_completes_an_unfinished_block(store, stock):
    store.fill([entry([1, 5, 6])])
    assert not GridSampler(CHOICES).is_exhausted(load(store))
    load(store, GridSampler(CHOICES)).optimize(objective)
    assert essentials(load(store)) == essentials(stock)


def test_a_done_cell_is_never_written_again(store):
    store.fill([entry([3, 3, 4])])
    store.fill([entry([4, 5], score=-1.0)])
    [(block, cells, rows)] = store.read("s/")
    assert block.choices == CHOICES
    three, four = map(value_of, settings_at([3, 4]))
    assert dict(zip(cells, rows["score"], strict=True)) == {3: three, 4: four, 5: -1}
    assert store.counts("s/") == {BLOCK.name: 3}
    assert store.pending([BLOCK])[0].tolist() == [0, 1, 2, *range(6, 12)]


def interrupted(store):
    def stop(trial):
        objective(trial)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load(store, GridSampler(CHOICES)).optimize(stop)
    load(store, GridSampler(CHOICES)).ask().suggest_categorical("StopW", CHOICES["StopW"])  # killed: stays RUNNING


def wrong_sampler(store):
    load(store, RandomSampler(seed=0)).optimize(objective, n_trials=5)


def deleted(store):
    optuna.delete_study(study_name=BLOCK.name, storage=store.for_optuna())


def deleted_and_begun_again(store):
    deleted(store)
    optuna.create_study(study_name=BLOCK.name, storage=store.for_optuna(), direction="maximize").optimize(objective, 3)


@pytest.mark.parametrize("meddle", [interrupted, wrong_sampler, deleted, deleted_and_begun_again])
def test_the_grid_is_completed_whatever_other_code_did(store, stock, meddle):
    store.fill([entry([1, 5, 6])])
    meddle(store)
    store.fill([entry(*store.pending([BLOCK]))])
    assert essentials(load(store)) == essentials(stock)


def test_trials_added_by_other_code_are_kept_and_not_counted(store, stock):
    store.fill([entry([1, 5, 6])])
    study = load(store)
    study.add_trial(optuna.create_trial(value=9.0))
    study.add_trial(study.best_trial)
    study.add_trial(study.get_trials(states=[TrialState.COMPLETE])[0])
    store.fill([entry(*store.pending([BLOCK]))])
    assert essentials(load(store))[:12] == essentials(stock)
    assert load(store).trials[12].value == 9
    assert store.counts("s/") == {BLOCK.name: 12}
    assert sorted(store.read("s/")[0][1]) == list(CELLS)


def test_a_cell_that_does_not_apply_is_a_failed_trial_with_its_reason(store):
    store.fill([entry([0, 1], score=[0.5, np.nan], h=[0.5, np.nan], reason=["", 'no "Lin" here'])])
    [failed] = load(store).get_trials(states=[TrialState.FAIL])
    assert (failed.params, failed.value, failed.user_attrs["reason"]) == (*settings_at([1]), None, 'no "Lin" here')
    assert "h" not in failed.user_attrs
    assert store.pending([BLOCK])[0].tolist() == list(range(2, 12))


@pytest.mark.parametrize("score", [np.nan, np.inf])
def test_a_batch_with_a_score_that_is_not_finite_leaves_nothing(store, score):
    with pytest.raises(ArithmeticError):
        store.fill([entry([0, 1], score=[0.5, score])])
    assert store.counts("s/") == {}


def test_listed_trials_are_real_and_come_back_in_order(store):
    store.append([entry([7, 2, 7])])
    store.append([entry([0])])
    study = load(store, RandomSampler(seed=0))
    assert [trial.params for trial in study.trials] == settings_at([7, 2, 7, 0])
    study.optimize(objective, n_trials=1)
    store.append([entry([11])])
    assert [trial.number for trial in load(store).trials] == list(range(6))
    assert store.read("s/")[0][1].tolist() == [7, 2, 7, 0, 11]


def test_a_long_reader_holds_up_no_writer(store):
    store.fill([entry([0])])
    count = "SELECT COUNT(*) FROM trial_values"
    with Store(store.database.url.render_as_string(hide_password=False)).database.reading() as reader:
        assert reader.exec_driver_sql(count).scalar() == 1
        store.fill([entry([1, 2])])
        assert reader.exec_driver_sql(count).scalar() == 1
    assert store.counts("s/") == {BLOCK.name: 3}


def test_deleting_leaves_no_row_and_spares_other_studies(store):
    store.fill([entry(CELLS), entry([0], Block("s2/phase2/000", CHOICES))])
    store.delete(store.counts("s/"))
    assert store.counts("") == {"s2/phase2/000": 1}
    with store.database.reading() as connection:
        assert connection.exec_driver_sql("SELECT COUNT(*) FROM trial_params").scalar() == len(CHOICES)


def test_a_lock_has_one_holder(store, storage):
    other = Store(storage).database
    with store.database.lock("a"):
        assert other.is_locked("a")
        assert not other.is_locked("b")
    with other.lock("a"):
        assert store.database.is_locked("a")


@given(st.lists(st.integers(1, 60), min_size=1, max_size=3), st.lists(st.integers(1, 4), max_size=4))
def test_shards_are_small_and_hold_each_cell_once(long, short):
    choices = {f"p{at}": [str(setting) for setting in range(size)] for at, size in enumerate(long[:2] + short)}
    seen = np.zeros([len(settings) for settings in choices.values()], dtype=int)
    for shard in grids.shards(choices):
        assert grids.size(shard) <= grids.BLOCK_TRIALS
        seen[np.ix_(*(list(map(int, settings)) for settings in shard.values()))] += 1
    assert (seen == 1).all()
