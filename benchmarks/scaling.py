"""How a run's time and memory grow with workers, pairs and cells.

python benchmarks/scaling.py workers STUDY.toml [--jobs 1 2]
python benchmarks/scaling.py size COUNTS

`workers` runs a study with each number of workers and checks that the trials are equal. `size` runs a small study on
a tenth of the pairs, on a tenth of the cells, and whole. Each run has a new process, store and cache of SVDs.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import dsmopt
from dsmopt.data.counts_file import save_counts
from dsmopt.search.launch import launch

SMALL = {
    "space": {
        "VecSim": "*MbAdjCosMod-*.Lb",
        "Weight": "PmiAl-Tc3Tw0*",
        "FeatTransf": ["NoTransf", "Weight AftNorm Lb"],
        "DimRed": ["NoDimRed", "TopNFeat 100"],
        "Smooth": "NoSmooth",
        "MinWFFreq": "NoLimit",
        "MinFFreq": "NoLimit",
    },
    "select": {"VecSim": 5, "Weight": 5},
}


def timed(study: object, jobs: int) -> tuple[float, float, int, int]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        start, cpu = time.perf_counter(), sum(os.times()[:4])
        run = launch(study, storage=Path(folder, "store.db"), jobs=jobs, quiet=True)
        wall, cpu = time.perf_counter() - start, sum(os.times()[:4]) - cpu
        checksum = pd.util.hash_pandas_object(run.trials().drop(columns="seconds"), index=False).sum()
        return wall, cpu, run.evaluations, int(checksum)


def measure(study: object, jobs: int) -> dict[str, float]:
    """Memory is the highest sum over the run's processes, sampled five times a second."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        process, peak = psutil.Process(pool.submit(os.getpid).result()), 0
        future = pool.submit(timed, study, jobs)
        while wait([future], timeout=0.2).not_done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
    wall, cpu, trials, checksum = future.result()
    return {"trials": trials, "wall s": wall, "CPU s": cpu, "MB": peak / 1e6, "checksum": f"{checksum:x}"}


def workers(study: str, jobs: list[int]) -> pd.DataFrame:
    table = pd.DataFrame([measure(study, count) for count in jobs], index=pd.Index(jobs, name="workers"))
    assert table["checksum"].nunique() == 1, "the trials differ"
    return table.assign(speedup=table["wall s"].iloc[0] / table["wall s"])


def size(path: str) -> pd.DataFrame:
    [space], men = dsmopt.load(path).spaces, dsmopt.load_benchmark("men")
    cases = {"whole": (1, 1), "a tenth of the pairs": (10, 1), "a tenth of the cells": (1, 10)}
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for label, (pair_step, feature_step) in cases.items():
            columns, pairs = np.arange(0, len(space.features), feature_step), men.subset(range(0, len(men), pair_step))
            counts = dsmopt.Counts(space.matrix[:, columns], space.vocabulary.words, space.features[::feature_step])
            save_counts(counts, source := Path(folder, "counts.npz"))
            study = {"source": source, "language": "en", "benchmarks": {"phase1": pairs, "phase2": pairs}, **SMALL}
            rows[label] = {"pairs": len(pairs), "cells": counts.spaces[0].matrix.nnz, **measure(study, 1)}
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.assign(**{f"{key}, whole ÷ this": table[key].iloc[0] / table[key] for key in ("CPU s", "MB")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["workers", "size"])
    parser.add_argument("path")
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    table = workers(options.path, options.jobs) if options.what == "workers" else size(options.path)
    print(table.drop(columns="checksum").round(2).to_string())


if __name__ == "__main__":
    main()
