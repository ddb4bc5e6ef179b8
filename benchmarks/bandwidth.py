"""How near the engine's main kernels come to the speed at which one core can copy memory.

python benchmarks/bandwidth.py COUNTS [--pairs men-dev1]
"""

import argparse
import time

import numpy as np

import dsmopt
from dsmopt.engine.engine import Engine
from dsmopt.model.config import resolve
from dsmopt.model.filters import _replace_below
from dsmopt.model.formulas.similarity.fused import FusedSums
from dsmopt.model.normalisation import normalise
from dsmopt.model.sparse.layout import Frame, Layout
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.transforms import transform


def rate(work, size):
    """Gigabytes a second, at best."""
    times = []
    for _ in range(30):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return size / min(times) / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts")
    parser.add_argument("--pairs", default="men-dev1")
    args = parser.parse_args()
    benchmark = dsmopt.load_benchmark(args.pairs)
    matrix = Engine(dsmopt.load(args.counts)).vectors(resolve("Cos-Pmi", "counts"), benchmark.words).sorted_indices()
    pairs = np.array(sorted([benchmark.words.index(word) for word in item] for item in benchmark.items)).T.copy()
    rows = Rows(Layout(Frame(matrix.shape[1], matrix.shape[1], *pairs), matrix.indptr, matrix.indices), matrix.data)
    values, size, large = rows.values, rows.values.nbytes, np.ones(50_000_000)
    target, large_target = values.copy(), large.copy()
    copy = rate(lambda: np.copyto(target, values), 2 * size)
    kernels = {  # the work, and the bytes that it must read and write
        "copy 400 MB": (lambda: np.copyto(large_target, large), 2 * large.nbytes),
        "weight limit": (lambda: _replace_below(values, 0.0, 0.0), 2 * size),
        "row totals": (lambda: rows.with_values(values).totals, size),
        "normalise": (lambda: normalise(rows, "L2"), 2 * size),
        "Lb transform": (lambda: transform(rows, "Lb"), 2 * size),
        "pair sums": (lambda: FusedSums(rows).pair_sums, len(rows.layout.shared.first) * (2 * 4 + 2 * 8)),
    }
    print(f"{f'copy {size / 1e6:.0f} MB':14}{copy:6.1f} GB/s: the size of the benchmark's rows")
    for name, (work, moved) in kernels.items():
        speed = rate(work, moved)
        print(f"{name:14}{speed:6.1f} GB/s {speed / copy:5.0%} of that")


if __name__ == "__main__":
    main()
