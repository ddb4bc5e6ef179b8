"""The searches side by side: best score against evaluations and against CPU time, and the winners' test scores.

python benchmarks/searches.py STUDY.toml... --folder DIR [--searches heuristic adaptive tpe random] [--seeds 3]

Each run has a new process, one worker and an empty cache of SVDs. DIR keeps the stores, as STUDY.SEARCH.db, and a
summary of each run. So the same command resumes, and `--seeds 0` only prints what is there. A run that is already in
its store is not timed again: `--seconds STUDY/RUN=SECONDS` gives its CPU time.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from dsmopt.runs.launch import launch
from dsmopt.scoring.known import counted_items
from dsmopt.scoring.objective import Objective
from dsmopt.search.searches import SEARCHES
from dsmopt.store.record import run_label
from dsmopt.store.runs import stored_runs
from dsmopt.store.store import Store
from dsmopt.study.study import open_study

MARKS = {"evaluations": [10, 30, 100, 300, 3000, 20_000, 400_000], "seconds": [3, 10, 30, 100, 300, 1000, 3000]}


def summarise(path: Path, store: Path, search: str, seed: int, trials: int | None, seconds: float | None) -> dict:
    study = open_study(path)
    label = run_label(search, seed if SEARCHES[search].seeded else None)
    run = next((run for run in stored_runs(Store(store), study.name) if run.label == label and run.done()), None)
    before = run.trials()["seconds"].max() if run else 0
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        start = time.process_time()
        if run and run.finished and run.evaluations >= (trials or 0):
            run.verify(study)
        else:
            run = launch(study, storage=store, search=search, trials=trials, seed=seed, jobs=1, quiet=True)
        spent, done = time.process_time() - start, run.trials()
        tests = {}
        for test in study.tests:
            items = counted_items(study.held_out(test), study.engines, study.file.unknown)
            tests[test.name] = Objective([items], run.objective).scores(study.engines[0], [run.winner])[0, 0]
    # Trials carry their wall time, which spreads the CPU time over them, also over those of an earlier launch.
    wall = done["seconds"].max()
    seconds = seconds or (spent * wall / (wall - before) if wall > before else np.nan)
    best = done["score"].where(done["phase"] == "phase2").cummax().ffill()
    steps = pd.DataFrame({"evaluations": done.index + 1, "seconds": done["seconds"] * seconds / wall, "best": best})
    return {
        "study": study.name,
        "search": search,
        "score": run.score,
        "evaluations": run.evaluations,
        "seconds": seconds,
        "winner": run.winner.settings(run.kind),
        "tests": tests,
        "steps": steps.dropna(subset="best").drop_duplicates("best").to_dict("list"),
    }


def measure(path: Path, folder: Path, search: str, seed: int, trials: int | None, known: dict[str, str]) -> None:
    name, label = open_study(path).name, run_label(search, seed if SEARCHES[search].seeded else None)
    summary = folder / f"{name}.{label}.json"
    if summary.exists() and json.loads(summary.read_text())["evaluations"] >= (trials or 0):
        return
    seconds = float(known.get(f"{name}/{label}", 0)) or None
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        found = pool.submit(summarise, path, folder / f"{name}.{search}.db", search, seed, trials, seconds).result()
    summary.write_text(json.dumps(found))


def best_at(run: dict, axis: str, mark: float) -> float:
    reached = [best for at, best in zip(run["steps"][axis], run["steps"]["best"], strict=True) if at <= mark]
    return reached[-1] if reached else np.nan


def print_tables(runs: list[dict]) -> None:
    frame = pd.DataFrame(runs).set_index(["study", "search"])

    def show(title: str, table: pd.DataFrame) -> None:
        print(f"\n{title}\n{table.dropna(axis='columns', how='all').round(3).to_string(na_rep='')}")

    totals = frame.groupby(level=[0, 1]).agg(
        runs=("score", "size"),
        evaluations=("evaluations", "mean"),
        seconds=("seconds", "mean"),
        score=("score", "mean"),
        lowest=("score", "min"),
        highest=("score", "max"),
    )
    show("Phase-two score and cost, over the seeds", totals)
    tests = pd.DataFrame(frame["tests"].tolist(), frame.index)
    show("Mean test scores", tests.assign(mean=tests.mean(axis=1)).groupby(level=[0, 1]).mean())
    for axis, marks in MARKS.items():
        table = pd.DataFrame([[best_at(run, axis, mark) for mark in marks] for run in runs], frame.index, marks)
        still_running = np.greater.outer(totals[axis].to_numpy(), [0, *marks[:-1]])
        show(
            f"Mean best phase-two score within so many {axis}", table.groupby(level=[0, 1]).mean().where(still_running)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("studies", type=Path, nargs="+")
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--searches", nargs="+", choices=SEARCHES, default=["heuristic", "adaptive", "tpe", "random"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--trials", type=int, help="the budget of tpe and random")
    parser.add_argument("--seconds", nargs="+", default=[], metavar="STUDY/RUN=SECONDS")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    known = dict(entry.split("=") for entry in options.seconds)
    for seed in range(options.seeds):
        for path in options.studies:
            for search in options.searches:
                measure(
                    path, options.folder, search, seed, options.trials if search in ("tpe", "random") else None, known
                )
    names = [open_study(path).name for path in options.studies]
    print_tables(
        [json.loads(file.read_text()) for name in names for file in sorted(options.folder.glob(f"{name}.*.json"))]
    )


if __name__ == "__main__":
    main()
