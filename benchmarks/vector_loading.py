"""Loading a vector file with dsmopt and with gensim: CPU time, peak memory and equality of the values.

    python benchmarks/vector_loading.py VECTORS [--rows N]

VECTORS is word2vec or GloVe text. It is rewritten as plain word2vec text, its rows repeated under new names up to N.
Each loader runs in a fresh process and fetches 3000 rows from all over the file. Imports are not timed.
"""

import argparse
import itertools
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from xopen import xopen


def with_dsmopt():
    from dsmopt import load

    def fetch(path, words):
        vectors = load(path)
        return vectors.take([vectors.vocabulary.row(word) for word in words])

    return fetch


def with_gensim():
    from gensim.models import KeyedVectors

    return lambda path, words: KeyedVectors.load_word2vec_format(path)[words]


def measure(loader, warm_up, path, words):
    fetch = loader()
    fetch(warm_up, ["w0"])
    start = time.process_time()
    values = fetch(path, words)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, values


def write(path, numbers, rows):
    with path.open("w", encoding="utf-8") as file:
        print(rows, len(numbers[0].split()), file=file)
        file.writelines(f"w{row} {text}" for row, text in zip(range(rows), itertools.cycle(numbers)))
    return str(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vectors")
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    with xopen(arguments.vectors, encoding="utf-8") as file:
        numbers = [line.partition(" ")[2] for line in file if line.count(" ") > 1]
    rows = arguments.rows or len(numbers)
    words = [f"w{row}" for row in np.linspace(0, rows - 1, 3000, dtype=int)]
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        warm_up, path = write(Path(folder, "one.txt"), numbers, 1), write(Path(folder, "all.txt"), numbers, rows)
        print(f"{rows:,} rows, {Path(path).stat().st_size / 2**20:,.0f} MB")
        for name, loader in {"dsmopt": with_dsmopt, "gensim": with_gensim}.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                results[name] = process.submit(measure, loader, warm_up, path, words).result()
            print(f"{name}: {results[name][0]:.2f} s, {results[name][1]:,.0f} MB")
    ours, theirs = results.values()
    equal = np.array_equal(ours[2].astype(np.float32), theirs[2])
    print(f"{theirs[0] / ours[0]:.1f}x as fast, {ours[1] / theirs[1]:.2f}x the memory; equal as float32: {equal}")


if __name__ == "__main__":
    main()
