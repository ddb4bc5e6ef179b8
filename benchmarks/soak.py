"""Kill runs at random moments, resume them, and check that no cell is lost, repeated or wrong.

python benchmarks/soak.py [--postgresql URL] [--kills 100] [--seed 0]

A small study on the demo counts is killed again and again until it finishes, and then begun afresh. Launches fork
from a process that has done its imports, and write after every small batch. A kill comes at a random time after the
launch or after one of its writes begins, so that many fall inside a transaction.
"""

import argparse
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
import uuid
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import optuna

from dsmopt.runs import scorers, session
from dsmopt.runs.launch import launch
from dsmopt.store.deleting import delete_run
from dsmopt.store.runs import Run, stored_runs
from dsmopt.store.store import Store

STUDY = {
    "source": "demo",
    "benchmarks": {"split": "men"},
    "space": {
        "VecSim": "*MbAdjCosMod-*.Lb",
        "Weight": "PmiAl-Tc3Tw0*",
        "FeatTransf": ["NoTransf", "Weight AftNorm *"],
        "DimRed": ["NoDimRed", "TopNFeat 100"],
        "Smooth": "NoSmooth",
        "MinWFFreq": "NoLimit",
        "MinFFreq": "NoLimit",
    },
    "basic": {"DimRed": "NoDimRed", "VecNorm": "L2"},
    "select": {"VecSim": 5, "Weight": 5},
}
SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]


def victim(name: str, storage: str, jobs: int, writes: Connection) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    fill = Store.fill
    Store.fill = lambda store, entries: (writes.send(None), fill(store, entries))
    scorers._GATHER_SECONDS = 0
    session.BATCH_SECONDS = 0.005
    try:
        launch({**STUDY, "name": name}, storage=storage, jobs=jobs, quiet=True)
    except KeyboardInterrupt:
        os._exit(130)


def cells(run: Run) -> Counter:
    trials = run.trials().drop(columns="seconds").astype({"phase": str, "group": str})
    return Counter(trials.itertuples(index=False, name=None))


def check_with_stock_optuna(run: Run) -> None:
    storage = run.store.for_optuna()
    for name in run.studies():
        trials = optuna.load_study(study_name=name, storage=storage).get_trials(deepcopy=False)
        sampler = optuna.samplers.GridSampler(trials[0].system_attrs["search_space"])
        assert [tuple(value for _, value in sorted(trial.params.items())) for trial in trials] == sampler._all_grids
        assert {trial.state for trial in trials} == {optuna.trial.TrialState.COMPLETE}
    storage.engine.dispose()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--postgresql", metavar="URL", help="a database for tests; default: temporary SQLite files")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, kills, rounds = random.Random(options.seed), Counter[str](), 0
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["dsmopt.runs.launch", "dsmopt.search.heuristic", "optuna"])
    with tempfile.TemporaryDirectory() as folder:
        reference = launch(STUDY, storage=Path(folder, "reference.db"), jobs=1, quiet=True)
        expected = cells(reference)
        while kills.total() < options.kills:
            name = f"soak-{uuid.uuid4().hex}"
            store = Store(storage := options.postgresql or str(Path(folder, f"{name}.db")))
            saved = Counter()
            while True:
                writes, sender = processes.Pipe(duplex=False)
                process = processes.Process(target=victim, args=(name, storage, chance.choice([1] * 5 + [2]), sender))
                process.start()
                sender.close()
                with suppress(EOFError):
                    for _ in range(awaited := chance.randrange(5)):
                        writes.recv()
                time.sleep(chance.uniform(0, 0.1) if awaited else chance.uniform(0.1, 1.5))
                if process.is_alive() and kills.total() < options.kills:
                    os.kill(process.pid, chance.choice(SIGNALS))
                process.join()
                run = next(iter(stored_runs(store, name)), None)
                now = cells(run) if run else Counter()
                assert saved <= now <= expected, "a cell is lost, repeated or wrong"
                saved = now
                if process.exitcode == 0:
                    break
                assert process.exitcode < 0 or process.exitcode == 130, "a launch failed by itself"
                kills[
                    "before any trial" if not now else "in phase two" if run.record.selection else "in phase one"
                ] += 1
            assert (now, run.winner) == (expected, reference.winner)
            check_with_stock_optuna(run)
            delete_run(run)
            store.database.close()
            rounds += 1
            print(f"Run {rounds} is right, after {kills.total()} kills in all", file=sys.stderr)
    print(f"{kills.total()} kills {dict(kills)} over {rounds} runs of {expected.total():,} trials")
    print("No cell was lost, repeated or wrong.")


if __name__ == "__main__":
    main()
