"""`build` on one core and on all, beside an earlier release and gensim's skip-gram on lemmas.

python benchmarks/build_speed.py CORPUS [--peer LANGUAGE FOLDER] [--release CHECKOUT] [--repeats 3]      (Linux)

Times are medians, and include starting Python, reading and writing. Memory is that of the largest process, with the
pages of mapped files. FOLDER keeps the skip-gram (see peers.py).
"""

import argparse
import filecmp
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

PRESENT = Path(__file__).resolve().parents[1]


def build(checkout, corpus, output, cores):
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "dsmopt", "build", corpus, "--output", output, "--overwrite"],
        cwd=checkout,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"build failed under {checkout}.")
    cpu = usage.ru_utime + usage.ru_stime
    return {"s": time.perf_counter() - start, "CPU s": cpu, "system s": usage.ru_stime, "GB": usage.ru_maxrss / 1e6}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--peer", nargs=2, metavar=("LANGUAGE", "FOLDER"))
    parser.add_argument("--release", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    corpus, cores = options.corpus.resolve(), sorted(os.sched_getaffinity(0))
    cases = {"one core": (PRESENT, cores[:1], "one.dsmopt"), "all cores": (PRESENT, cores, "all.dsmopt")}
    if options.release:
        cases["release, all cores"] = options.release, cores, "release.bin"
    with TemporaryDirectory() as folder:
        runs = [
            {"case": case} | build(checkout, corpus, Path(folder, name), allowed)
            for _ in range(options.repeats)
            for case, (checkout, allowed, name) in cases.items()
        ]
        is_same = filecmp.cmp(Path(folder, "one.dsmopt"), Path(folder, "all.dsmopt"), shallow=False)
    table = pd.DataFrame(runs).groupby("case", sort=False).median()
    table["times as fast"] = table["s"].iloc[0] / table["s"]
    if options.peer:
        from peers import train  # late, as a child's peak memory starts at its parent's

        language, kept = options.peer
        table["skip-gram takes, times"] = train("skip-gram-lemmas", corpus, language, Path(kept)) / table["CPU s"]
    print(table.round(2).to_string(), f"The same bytes on any number of cores: {is_same}", sep="\n")


if __name__ == "__main__":
    main()
