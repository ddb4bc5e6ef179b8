"""Scores and cost of SVD bases made of different frequency ranks. Give it development sets only.

python benchmarks/svd_basis.py COUNTS SET [SET ...] [--ranks 0:4000 2000:6000]
"""

import argparse
import os
import tempfile
import time

import dsmopt

REDUCTIONS = ["SVD 200", "SVD 300 Exp 0.5 Skip 1"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts")
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--ranks", nargs="+", default=["0:4000", "1000:5000", "2000:6000"])
    args = parser.parse_args()
    counts, configs = dsmopt.load(args.counts), [{"DimRed": setting} for setting in REDUCTIONS]
    space = counts.spaces[0]
    by_frequency = [space.vocabulary.words[row] for row in (-space.matrix.sum(axis=1)).argsort(kind="stable")]
    print(f"Mean H of PPMI over {', '.join(args.sets)}\n{'ranks':12}{'CPU s':>6}  " + "  ".join(REDUCTIONS))
    for ranks in args.ranks:
        basis, start = by_frequency[slice(*map(int, ranks.split(":")))], time.process_time()
        scores = dsmopt.evaluate(counts, args.sets[0], configs, svd_words=basis).h
        seconds = time.process_time() - start
        scores += sum(dsmopt.evaluate(counts, name, configs, svd_words=basis).h for name in args.sets[1:])
        print(f"{ranks:12}{seconds:6.1f}  " + "    ".join(f"{h / len(args.sets):.3f}" for h in scores), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        main()
