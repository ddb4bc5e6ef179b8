"""`build --pretrained` against the corpus and the download alone.

    python benchmarks/pretrained.py CORPUS VECTORS... [--development] [--full-size FOLDER]

Scores are Spearman's correlation on the pairs that both know. "Download, whitened" has a share of 1% for the corpus, so
it shows how much of the gain is not the corpus's. "Hidden" takes a quarter of the words out of the download, and scores
the pairs that have one. --development scores each share on the development sets instead; the default was chosen so.
--full-size pads the first download to three million words in FOLDER, and measures the command on that.
"""

import argparse
import resource
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from xopen import xopen

import dsmopt
from dsmopt.api.pretrained import mixed_with
from dsmopt.engine.mixture import Mixture, searched_shares
from dsmopt.engine.sides import Side

TESTS = ["men-test", "wordsim-353", "simlex-999", "simverb-test"]
DEVELOPMENT = ["men-dev1", "men-dev2", "simverb-dev"]
FULL_SIZE = 3_000_000


def scores(models, names, counts=lambda pair: True):
    table = {}
    for name in names:
        benchmark = dsmopt.load_benchmark(name)
        known = np.all([model.covered(benchmark) for model in models.values()], axis=0)
        part = benchmark.subset(np.flatnonzero(known & np.array(list(map(counts, benchmark.items)))))
        table[f"{name} ({len(part)})"] = {
            title: spearmanr(model.similarities(part), part.ratings)[0] for title, model in models.items()
        }
    frame = pd.DataFrame(table)
    return frame.assign(mean=frame.mean(axis=1)).round(3)


def is_hidden(word):
    return zlib.crc32(word.lower().encode()) % 4 == 0


def compare(own, vectors):
    mixture, download = mixed_with(own, vectors), dsmopt.load_model(vectors, "Cos")
    models = {"Corpus": own, "Download": download, "Download, whitened": mixed_with(own, vectors, 0.01)}
    print(mixture.settings["Source"], scores(models | {"Mixture": mixture}, TESTS), sep="\n")
    kept = [word for word in download.words() if not is_hidden(word)]
    partial = mixed_with(own, dsmopt.Vectors(download.vectors(kept), kept))
    models = {"Hidden, corpus": own, "Hidden, mixture": partial, "Not hidden": download}
    print(scores(models, TESTS, lambda pair: any(map(is_hidden, pair))), end="\n\n")


def try_shares(own, vectors):
    sides = [Side.of_model("corpus", own), Side.of_vectors("download", vectors)]
    mixture = Mixture(sides, searched_shares(sides))
    models = {"Corpus": own, "Download": dsmopt.load_model(vectors, "Cos")}
    models |= {variant: dsmopt.load_model(mixture, {"Source": variant}) for variant in mixture.variants}
    print(scores(models, DEVELOPMENT), "The first mixture has the default shares.", sep="\n", end="\n\n")


def write_full_size(path, vectors, corpus_words):
    """The real rows first, then random ones, among which the corpus's other words are scattered."""
    words, random = vectors.ranked_words(), np.random.default_rng(0)
    others = [word for word in corpus_words if vectors.vocabulary.row(word) < 0 and " " not in word]
    others += [f"Made_Up{number}" if number % 2 else f"word{number}" for number in range(FULL_SIZE)]
    others = random.permutation(np.array(others[: FULL_SIZE - len(words)], object)).tolist()
    with xopen(path, "wb", compresslevel=1, threads=0) as file:
        file.write(b"%d %d\n" % (FULL_SIZE, vectors.dimension))
        for start in range(-10_000, len(others), 10_000):
            labels = words if start < 0 else others[start : start + 10_000]
            shape = len(labels), vectors.dimension
            rows = vectors.take(range(len(words))) if start < 0 else random.random(shape, np.float32) - 0.5
            cells = zip(labels, rows.astype("<f4"), strict=True)
            file.write(b"".join(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in cells))


def measure_full_size(corpus, own, vectors, folder):
    if not (path := folder / "full-size.bin.gz").exists():
        write_full_size(path, vectors, own.words())
    command = ["build", corpus, "--pretrained", path, "--output", folder / "full-size.dsmopt", "--overwrite"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "dsmopt", *command], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{sum(used[:2]) - sum(before[:2]):.0f} CPU seconds, {used.ru_maxrss / 2**20:.1f} GB at the peak")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("vectors", nargs="+")
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--full-size", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    own = dsmopt.build(arguments.corpus)
    if arguments.full_size:
        measure_full_size(arguments.corpus, own, dsmopt.load(arguments.vectors[0]), arguments.full_size)
        return
    for path in arguments.vectors:
        print(f"{Path(arguments.corpus).name} ({own.corpus_tokens:,} tokens) and {Path(path).name}")
        (try_shares if arguments.development else compare)(own, dsmopt.load(path))


if __name__ == "__main__":
    main()
