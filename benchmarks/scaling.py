"""How a run's time and memory grow with pairs and cells.

python benchmarks/scaling.py COUNTS

Runs a small study whole, on a tenth of the pairs and on a tenth of the cells, each in a new process and store.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import dsmopt
from dsmopt.data.counts.file import save_counts
from dsmopt.runs.launch import launch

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


def timed(study: object) -> tuple[float, float, int]:
    with tempfile.TemporaryDirectory() as folder:
        start, cpu = time.perf_counter(), time.process_time()
        run = launch(study, storage=Path(folder, "store.db"), jobs=1, quiet=True)
        return time.perf_counter() - start, time.process_time() - cpu, run.evaluations


def measure(study: object) -> dict[str, float]:
    """Memory is sampled five times a second."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        process, peak = psutil.Process(pool.submit(os.getpid).result()), 0
        future = pool.submit(timed, study)
        while wait([future], timeout=0.2).not_done:
            peak = max(peak, process.memory_info().rss)
    wall, cpu, trials = future.result()
    return {"trials": trials, "wall s": wall, "CPU s": cpu, "MB": peak / 1e6}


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
            rows[label] = {"pairs": len(pairs), "cells": counts.spaces[0].matrix.nnz, **measure(study)}
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.assign(**{f"{key}, whole ÷ this": table[key].iloc[0] / table[key] for key in ("CPU s", "MB")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("counts", help="English counts with one space")
    print(size(parser.parse_args().counts).round(2).to_string())


if __name__ == "__main__":
    main()
