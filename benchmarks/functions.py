"""Wall time of each public function in a new process with an empty cache: the first call, then the second.

python benchmarks/functions.py --input SOURCE BENCHMARK [--input ...] [--corpus FILE ...]

The first call includes importing libraries and loading kernels, unless loading the source has done so. The study
is a grid of a few hundred trials on thirds of the benchmark.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import cached_property
from pathlib import Path

import dsmopt

SPACE = {"VecSim": ["Cos*", "L1"], "FeatTransf": "NoTransf", "MinWFWeight": ["NoLimit", "Zero 0"]}
ON_COUNTS = {
    "Weight": ["Pmi", "NPmi"],
    "DimRed": "NoDimRed",
    "Smooth": "NoSmooth",
    "MinFFreq": 2,
    "MinWFFreq": "NoLimit",
}


class Given:
    """What the calls take. Each loads before the clock starts."""

    def __init__(self, path, ratings):
        self.path, self.ratings = path, ratings

    @cached_property
    def source(self):
        return dsmopt.load(self.path)

    @cached_property
    def benchmark(self):
        return dsmopt.load_benchmark(self.ratings)

    @cached_property
    def pairs(self):
        return [item[:2] for item in self.benchmark.items]

    @cached_property
    def table(self):
        import pandas as pd

        pd.DataFrame(self.pairs, columns=["word1", "word2"]).to_csv("pairs.csv", index=False)
        return "pairs.csv"

    @cached_property
    def study(self):
        space = SPACE | (ON_COUNTS if self.source.kind == "counts" else {})
        return {"source": self.source, "benchmarks": {"split": self.benchmark}, "space": space}

    @cached_property
    def model(self):
        return dsmopt.load_model(self.source)

    @cached_property
    def matrix(self):
        return self.source.spaces[0].matrix


def suggest(source):
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return dsmopt.suggest(optuna.create_study().ask(), source)


# A function's parameters name what it is given.
CALLS = {
    "load": lambda path: dsmopt.load(path),
    "load_benchmark, split": lambda ratings: dsmopt.split(dsmopt.load_benchmark(ratings)),
    "evaluate": lambda source, benchmark: dsmopt.evaluate(source, benchmark),
    "run": lambda study: dsmopt.run(study, search="grid", quiet=True),
    "check": lambda study: dsmopt.check(study),
    "status": lambda study: dsmopt.status(study),
    "results": lambda study: dsmopt.results(study),
    "write_report": lambda study: dsmopt.write_report(study, force=True),
    "compare": lambda study: dsmopt.compare(study),
    "transfer": lambda study: dsmopt.transfer(study),
    "cross_validate": lambda study: dsmopt.cross_validate(study, folds=3, search="grid", quiet=True),
    "load_model": lambda study: dsmopt.load_model(study),
    "load_models": lambda study, source: dsmopt.load_models([study, source]),
    "add_similarities": lambda model, table: dsmopt.add_similarities(model, table, "scored.xlsx", overwrite=True),
    "Model.similarities": lambda model, pairs: model.similarities(pairs),
    "Model.neighbours": lambda model: model.neighbours(model.words(50)[-1]),
    "Model.estimate": lambda model, pairs: model.estimate((first, f"{first} {second}") for first, second in pairs),
    "neighbours, with a map": lambda model: dsmopt.neighbours(model, model.words(50)[-3:], plot="map.png"),
    "export, 10,000 words": lambda model: dsmopt.export(model, "out.npz", top=10_000, overwrite=True),
    "WordSimilarity": lambda source, pairs: dsmopt.WordSimilarity(source).fit().predict(pairs),
    "suggest": suggest,
}
ON_COUNTS_ONLY = {
    "save_counts": lambda source: dsmopt.save_counts(source, "counts.npz"),
    "Counts": lambda matrix: dsmopt.Counts(matrix, map(str, range(matrix.shape[0]))),
    "weigh": lambda matrix: dsmopt.weigh("Pmi", matrix),
}
WITHOUT_SOURCE = {
    "similarity": lambda: dsmopt.similarity("Cos", [1, 0], [4, 3]),
    "catalogue": lambda: dsmopt.catalogue("Weight"),
    "explain": lambda: dsmopt.explain("PmiAl-Tc3Tw0S2P0"),
    "register_measure": lambda: dsmopt.register_measure("RootDice", "2*shared(Sqrt(u*v))/(A(u) + A(v))"),
    "register_scheme": lambda: dsmopt.register_scheme("RootPmi", "sqrt(a)*lb(X)"),
}
ON_A_CORPUS = {
    "count": lambda path: dsmopt.count(path),
    "build": lambda path: dsmopt.build(path).vectors(["a"]),
    "init": lambda path: dsmopt.init([path], ratings=["rg-65"], force=True),
}
EVERY_CALL = CALLS | ON_COUNTS_ONLY | WITHOUT_SOURCE | ON_A_CORPUS


def twice(name, given):
    warnings.simplefilter("ignore")
    call = EVERY_CALL[name]
    arguments = [getattr(given, wanted) for wanted in call.__code__.co_varnames[: call.__code__.co_argcount]]
    times = []
    for _ in range(2):
        start = time.perf_counter()
        call(*arguments)
        times.append(time.perf_counter() - start)
    return times


def show(title, names, given):
    print(title)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["XDG_CACHE_HOME"] = folder
        for name in names:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                first, again = pool.submit(twice, name, given).result()
            print(f"  {name:24}{first:8.2f} s{again:9.3f} s", flush=True)


def located(name):
    return Path(name).resolve() if Path(name).exists() else name


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", nargs=2, type=located, action="append", default=[])
    parser.add_argument("--corpus", nargs="*", type=located, default=[])
    args = parser.parse_args()
    show("Without a source", WITHOUT_SOURCE, None)
    for corpus in args.corpus:
        show(corpus.name, ON_A_CORPUS, Given(corpus, None))
    for path, ratings in args.input:
        source = dsmopt.load(path)
        show(
            f"{source} on {Path(ratings).name}",
            CALLS | (ON_COUNTS_ONLY if source.kind == "counts" else {}),
            Given(path, ratings),
        )


if __name__ == "__main__":
    main()
