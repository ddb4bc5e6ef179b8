from dsmopt.runs.launch import launch
from dsmopt.store.store import Store


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def run_alone(study, storage=None, **options):
    return launch(study, storage=storage, **{"jobs": 1, "quiet": True, **options})


def trials_of(run):
    """Every trial, in an order that does not depend on when it was scored."""
    run.refresh()
    trials = run.trials().drop(columns="seconds").astype(object)
    return sorted(trials.where(trials.notna(), -9).itertuples(index=False, name=None))


def stored_trials(run):
    """How many trials Optuna's table holds, ours or not, finished or not. The overview's depend on their order."""
    query = "SELECT COUNT(*) FROM trials JOIN studies USING (study_id) WHERE study_name <> 'tiny/overview'"
    with run.store.database.reading() as connection:
        return connection.exec_driver_sql(query).scalar()


def assert_same(run, uninterrupted):
    assert run.finished
    assert trials_of(run) == trials_of(uninterrupted)
    assert (run.winner, run.score) == (uninterrupted.winner, uninterrupted.score)
    assert stored_trials(run) == stored_trials(uninterrupted)


def after_writes(monkeypatch, count, action):
    """Call `action` once, when `count` batches of trials have been written."""
    fill, calls = Store.fill, []

    def filling(store, entries):
        fill(store, entries)
        calls.append(len(entries))
        if len(calls) == count:
            action()

    monkeypatch.setattr(Store, "fill", filling)


def interrupt():
    raise KeyboardInterrupt
