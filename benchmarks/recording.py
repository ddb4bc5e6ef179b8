"""How fast trials are recorded: our writer beside stock GridSampler with RDBStorage, and the writer's ceiling.

python benchmarks/recording.py [--postgresql URL] [--trials 100000]

Nothing is scored. Both sides record phase one's Weight grid. The stock side is timed on its first trials, which
flatters it, as its cost grows with the trials done. It runs on the whole grid as one study, and on one of our blocks.
"""

import argparse
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
import optuna
import pandas as pd

from dsmopt.model import parameters
from dsmopt.store import grids
from dsmopt.store.store import Store
from dsmopt.store.writing import BlockResults

TRIALS_PER_WRITE = 5000  # what two workers finish between two writes


class Timer:
    def __init__(self) -> None:
        self.start = time.process_time(), time.perf_counter()

    def each(self, trials: int) -> np.ndarray:
        """CPU and wall seconds for each trial."""
        return (np.array([time.process_time(), time.perf_counter()]) - self.start) / trials


def phase_one(parameter: str) -> grids.Choices:
    return {**parameters.basic_settings("counts"), parameter: parameters.settings(parameter, "counts")}


def stock(store: Store, name: str, choices: grids.Choices, trials: int) -> np.ndarray:
    def objective(trial: optuna.Trial) -> float:
        for parameter, settings in choices.items():
            trial.suggest_categorical(parameter, settings)
        for metric in ("pearson", "spearman", "h"):
            trial.set_user_attr(metric, 0.5)
        return 0.5

    sampler = optuna.samplers.GridSampler(choices)
    study = optuna.create_study(study_name=name, storage=store.for_optuna(), sampler=sampler, direction="maximize")
    timer = Timer()
    study.optimize(objective, n_trials=trials)
    return timer.each(trials)


def ours(store: Store, name: str, choices: grids.Choices, trials: int, *, scattered: bool) -> np.ndarray:
    """With `scattered`, every write touches every block, as the batches of the VecSim grid do."""
    blocks = [grids.Block(f"{name}/phase1/{number:03}", shard) for number, shard in enumerate(grids.shards(choices))]
    blocks = blocks[: max(1, trials // grids.BLOCK_TRIALS)]
    random = np.random.default_rng(0)
    cells = [(at, cell) for at, block in enumerate(blocks) for cell in range(grids.size(block.choices))]
    rows = pd.DataFrame(cells, columns=["block", "cell"]).sample(frac=1, random_state=0)
    rows = rows if scattered else rows.sort_values("block", kind="stable")
    scores = {metric: random.random(len(rows)) for metric in ("score", "pearson", "spearman", "h")}
    rows = rows.assign(**scores, reason="", started=pd.Timestamp.now(), finished=pd.Timestamp.now())
    timer = Timer()
    for start in range(0, len(rows), TRIALS_PER_WRITE):
        parts = rows.iloc[start : start + TRIALS_PER_WRITE].groupby("block")
        store.fill([BlockResults(blocks[at], part["cell"].to_numpy(), part) for at, part in parts])
    return timer.each(len(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--postgresql", metavar="URL", help="a database for tests; default: a temporary SQLite file")
    parser.add_argument("--trials", type=int, default=100_000)
    parser.add_argument("--stock-trials", type=int, default=100)
    options = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        store, name = Store(options.postgresql or Path(folder, "store.db")), uuid.uuid4().hex
        store.create()
        weights = phase_one("Weight")
        times = {
            "dsmopt, Weight grid": ours(store, f"{name}/w", weights, options.trials, scattered=False),
            "dsmopt, VecSim grid": ours(store, f"{name}/v", phase_one("VecSim"), options.trials, scattered=True),
        }
        recorded, timer = sum(store.counts(name).values()), Timer()
        store.read(name)
        print(f"Reading {recorded:,} trials back: {timer.each(1)[0]:.2f} s of CPU")
        if store.database.file:
            print(f"Disk: {store.database.file.stat().st_size / recorded:,.0f} bytes a trial")
        times["stock, Weight grid"] = stock(store, f"{name}/whole", weights, options.stock_trials)
        times["stock, one block of it"] = stock(store, f"{name}/one", next(grids.shards(weights)), options.stock_trials)
        if options.postgresql:
            store.delete(store.names(name))
    print(f"{'':24}{'CPU ms':>9}{'wall ms':>9}{'trials/s':>10}{'CPU ratio':>11}{'wall ratio':>12}")
    for label, (cpu, wall) in times.items():
        ratios = np.array([cpu, wall]) / times["dsmopt, Weight grid"]
        print(f"{label:24}{cpu * 1e3:9.3f}{wall * 1e3:9.3f}{1 / wall:10,.0f}{ratios[0]:11.1f}{ratios[1]:12.1f}")


if __name__ == "__main__":
    main()
