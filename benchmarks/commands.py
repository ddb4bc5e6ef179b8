"""Wall time of each command, first with an empty cache and then again, beside that of importing pandas.

python benchmarks/commands.py STUDY --storage STORE [--corpus FILE ...] [--evaluate SOURCE BENCHMARK ...]
    [--pairs 100000 1000000] [--vectors FILE]

STUDY is a finished study on English counts.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from functions import located

import dsmopt
from dsmopt.study.study import open_study


def seconds(arguments, folder):
    start = time.perf_counter()
    environment = {**os.environ, "XDG_CACHE_HOME": folder}
    subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def random_pairs(words, size, folder):
    path, choose = folder / f"{size}-pairs.csv", random.Random(0).choices
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("word1", "word2"), *zip(choose(words, k=size), choose(words, k=size), strict=True)]
        )
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=located)
    parser.add_argument("--storage", type=located, required=True)
    parser.add_argument("--corpus", nargs="*", type=located, default=[])
    parser.add_argument("--evaluate", nargs=2, type=located, action="append", default=[])
    parser.add_argument("--pairs", nargs="*", type=int, default=[], help="sizes of tables of random pairs")
    parser.add_argument("--vectors", type=located, help="a file of vectors to score those tables on too")
    args = parser.parse_args()
    run, counts = [args.study, "--storage", args.storage], open_study(args.study).sources[0].path
    tables = tempfile.TemporaryDirectory()
    words = dsmopt.load(args.vectors or counts).ranked_words(50_000)
    args.pairs = [random_pairs(words, size, Path(tables.name)) for size in args.pairs]
    commands = [
        ["--help"],
        ["list", "Weight"],
        ["explain", "PearsMbAdjCosMod-3.Lb"],
        *(["build", corpus, "--output", "vectors.bin", "--overwrite"] for corpus in args.corpus),
        *(["count", corpus, "--output", "counts.npz"] for corpus in args.corpus),
        *(["evaluate", *pair] for pair in args.evaluate),
        ["evaluate", counts, "men", "--config", "BestCvbmDcBnc"],
        ["check", args.study],
        *([name, *run] for name in ("status", "run", "results", "report", "compare", "transfer")),
        ["similarity", *run, "cat", "dog"],
        ["neighbours", *run, "piano"],
        ["neighbours", *run, "piano", "--plot", "map.png"],
        *(["similarity", *run, "--file", pairs] for pairs in args.pairs),
        *(["similarity", args.vectors, "--file", pairs] for pairs in args.pairs if args.vectors),
        ["export", *run, "--output", "model.npz", "--overwrite"],
    ]
    timed = {"import pandas": ["-c", "import pandas"]}
    for command in commands:
        label = " ".join(part.name if isinstance(part, Path) else part for part in command if part not in run)
        timed[label] = ["-m", "dsmopt", *command]
    for label, arguments in timed.items():
        with tempfile.TemporaryDirectory() as folder:
            first = seconds(arguments, folder)
            Path(folder, "counts.npz").unlink(missing_ok=True)
            print(f"{label[:75]:75}{first:7.2f} s{seconds(arguments, folder):7.2f} s", flush=True)


if __name__ == "__main__":
    main()
