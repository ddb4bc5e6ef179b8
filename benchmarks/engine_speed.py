"""CPU time per configuration against the plain baseline, side by side, with a check that the scores are equal.

python benchmarks/engine_speed.py COUNTS [--pairs men-dev1] [--vectors FILE] [--every 1]
"""

import argparse
import random
import time

import numpy as np
from plain_baseline import PlainBaseline, grid
from scipy.stats import pearsonr, spearmanr
from threadpoolctl import threadpool_limits

import dsmopt
from dsmopt.model.parameters import basic_settings, settings


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def spelt_as_rows(vocabulary, benchmark):
    """The baseline looks words up exactly, so give it the spellings that dsmopt finds."""
    spelling = {word: vocabulary.words[row] if (row := vocabulary.row(word)) >= 0 else None for word in benchmark.words}
    return [
        (spelling[a], spelling[b], rating) for (a, b), rating in zip(benchmark.items, benchmark.ratings, strict=True)
    ]


def plain_on_counts(counts, benchmark):
    space = counts.spaces[0]
    return PlainBaseline(space.matrix, space.vocabulary.words, spelt_as_rows(space.vocabulary, benchmark))


class PlainVectors:
    """The basic settings on dense vectors, one configuration at a time in plain NumPy."""

    def __init__(self, vectors, benchmark):
        rows = np.array([[vectors.vocabulary.row(word) for word in pair] for pair in benchmark.items])
        self.known, self.ratings = (rows >= 0).all(axis=1), np.array(benchmark.ratings)
        used, local = np.unique(rows[self.known], return_inverse=True)
        self.matrix, (self.first, self.second) = vectors.take(used), local.reshape(-1, 2).T

    def score(self, config):
        x = np.maximum(self.matrix, 0) if config["MinWFWeight"] == "Zero 0" else self.matrix
        x = x / np.linalg.norm(x, 1 if config["VecNorm"] == "L1" else 2, axis=1, keepdims=True)
        if config["FeatTransf"] != "NoTransf":
            x = np.sign(x) * np.log2(1 + abs(x))
        similarities = np.zeros(len(self.ratings))
        similarities[self.known] = self.compare(config["VecSim"], x[self.first], x[self.second])
        if not np.ptp(similarities):
            return 0, 0
        return pearsonr(similarities, self.ratings)[0], spearmanr(similarities, self.ratings)[0]

    @staticmethod
    def compare(measure, u, v):
        if measure == "L1":
            return 1 / (1 + abs(u - v).sum(axis=1))
        if measure == "Overlap":
            return np.minimum(u, v).sum(axis=1) / np.minimum(u.sum(axis=1), v.sum(axis=1))
        if measure == "HarmMeanMod":
            sizes = abs(u) + abs(v)
            return 2 * (u * v / np.where(sizes > 0, sizes, 1)).sum(axis=1)
        cosine = (u * v).sum(axis=1) / (np.linalg.norm(u, axis=1) * np.linalg.norm(v, axis=1))
        return cosine if measure == "Cos" else np.minimum(1, cosine / 0.1)


def compare(title, source, benchmark, plain, basic, grids):
    sample = random.Random(0).sample(basic, 40)
    dsmopt.evaluate(source, benchmark, sample)  # compile, and count the totals, as the baseline has
    plain_seconds, wanted = timed(lambda: [plain.score(config) for config in sample])
    alone_seconds, frames = timed(lambda: [dsmopt.evaluate(source, benchmark, [config]) for config in sample])
    gap = abs(np.array([frame[["pearson", "spearman"]].to_numpy()[0] for frame in frames]) - wanted).max(axis=0)
    each = plain_seconds / len(sample)
    print(
        f"{title}: plain {each * 1e3:.2f} ms a configuration; P and S differ by at most {gap[0]:.0e} and {gap[1]:.0e}"
    )
    rows = [("one alone, warm", len(sample), alone_seconds)]
    for name, configs in grids.items():
        rows.append((name, len(configs), timed(lambda configs=configs: dsmopt.evaluate(source, benchmark, configs))[0]))
    for name, count, seconds in rows:
        print(f"  {name:18}{count:>9,} configurations {seconds / count * 1e3:8.3f} ms {each * count / seconds:7.1f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts")
    parser.add_argument("--pairs", default="men-dev1")
    parser.add_argument("--vectors")
    parser.add_argument("--every", type=int, default=1, help="take only every n-th run of 18 schemes")
    args = parser.parse_args()
    benchmark, counts = dsmopt.load_benchmark(args.pairs), dsmopt.load(args.counts)
    schemes = [name for index, name in enumerate(settings("Weight")) if (index + 9) // 18 % args.every == 0]
    grids = {"Weight grid": list(grid(Weight=schemes)), "VecSim grid": list(grid(VecSim=settings("VecSim")))}
    compare("Counts", counts, benchmark, plain_on_counts(counts, benchmark), list(grid()), grids)
    if args.vectors:
        vectors, off = dsmopt.load(args.vectors), {"Weight": ["Freq"], "DimRed": ["NoDimRed"]}
        grids = {
            f"{name} grid": list(grid(**off, **{name: settings(name, "vectors")})) for name in basic_settings("vectors")
        }
        compare("Vectors", vectors, benchmark, PlainVectors(vectors, benchmark), list(grid(**off)), grids)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
