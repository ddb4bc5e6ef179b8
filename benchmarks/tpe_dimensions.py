"""TPE with flat dimensions against TPE with VecSim and Weight split into family and variant.

python benchmarks/tpe_dimensions.py SOURCE... [--trials 200] [--seeds 8]

Each run maximises H on men-dev2, and its winner is also scored on men-dev1. SVD and smoothing are left out: they take
most of the time, and the split does not touch them.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import optuna
import pandas as pd

from dsmopt.scoring.batch_scores import batch_scores
from dsmopt.search.sampling import TPE_BATCH, Tpe
from dsmopt.study.study import Study, open_study


def one_run(study: Study, trials: int, seed: int, split: bool) -> dict[str, float]:
    space = {
        name: [each for each in listed if not each.startswith("SVD") and not each.endswith(("KNS", "POMD"))]
        for name, listed in study.space.items()
    }
    sampler, scores, sampling = Tpe(space, study.baseline, seed, split=split), {}, 0.0
    for _ in range(trials // TPE_BATCH):
        start = time.process_time()
        batch = sampler.ask()
        asked = time.process_time()
        values = batch_scores(study.engine, study.sets("phase2")[0], batch)[:, 2]
        scored = time.process_time()
        sampler.tell(batch, values.tolist())
        sampling += asked - start + time.process_time() - scored
        scores.update(zip(batch, values, strict=True))
    best = max(scores, key=scores.get)
    other = batch_scores(study.engine, study.sets("phase1")[0], [best])[0, 2]
    return {"best": scores[best], "on men-dev1": other, "sampler ms a trial": 1000 * sampling / trials}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=8)
    options = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rows = []
    for source in options.sources:
        study = open_study({"source": source, "benchmarks": {"phase1": "men-dev1", "phase2": "men-dev2"}})
        for seed, split in np.ndindex(options.seeds, 2):
            labels = {"source": Path(source).name, "dimensions": "split" if split else "flat"}
            rows.append(labels | one_run(study, options.trials, seed, bool(split)))
    print(pd.DataFrame(rows).groupby(["source", "dimensions"]).agg(["mean", "sem"]).round(4).to_string())


if __name__ == "__main__":
    main()
