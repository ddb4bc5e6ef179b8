"""Runs a study from the command line with an empty cache, and gives its time, memory and store.

python benchmarks/full_study.py STUDY [--jobs 1 2] [--release FOLDER] [--storage FILE]

--release names a checkout of an earlier release. It runs the same study first, each time, so that the two sides are
measured in one run; the study file and its counts must then be ones that both can read.

Memory is the peak over time of all processes together, with shared pages counted once (Linux). Kernels are compiled
beforehand, by the demo.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import dsmopt
from dsmopt.model.parameters import THESIS_PARAMETERS

PRESENT = Path(dsmopt.__file__).parents[1]
SCORES = ["pearson", "spearman", "score"]


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory: float
    store: Path


def environment(checkout, folder):
    kernels = {"NUMBA_CACHE_DIR": str(folder.parent / "kernels")}  # or a read-only checkout would compile in each run
    return {**kernels, **os.environ, "PYTHONPATH": str(checkout), "XDG_CACHE_HOME": str(folder)}


def command(study, store, jobs):
    return [sys.executable, "-m", "dsmopt", "run", study, "--storage", store, "--jobs", str(jobs), "--json"]


def compile_kernels(checkout, folder):
    folder.mkdir()
    script = "import dsmopt; dsmopt.evaluate('demo', 'men-dev1', [{'DimRed': 'SVD 100'}, {'Smooth': 'Freq KNS'}])"
    for arguments in (command("demo", folder / "demo.db", 1), [sys.executable, "-c", script]):
        subprocess.run(arguments, env=environment(checkout, folder), cwd=folder, check=True, capture_output=True)


def measure(checkout, study, jobs, folder, store):
    """Run the study, and watch its processes."""
    folder.mkdir()
    start, cpu, peak = time.perf_counter(), {}, 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(
            command(study, store, jobs), stdout=output, env=environment(checkout, folder), cwd=folder
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                memory = [each.memory_info() for each in family]
                private = sum(each.rss - each.shared for each in memory)
                peak = max(peak, private + max(each.shared for each in memory))
                cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.25)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"The study failed under {checkout}.")
        output.seek(0)
        result = json.load(output)
    print(
        f"{checkout}, --jobs {jobs}: {result['evaluations']:,} trials in {seconds:.0f} s, "
        f"{sum(cpu.values()):.0f} CPU s, "
        f"{peak / 1e9:.2f} GB of memory, {store.stat().st_size / 1e9:.2f} GB of store; score {result['score']:.6f}",
        flush=True,
    )
    return Measured(seconds, sum(cpu.values()), peak, store)


def differences(study, first, second):
    """How far the scores of the trials that both runs have lie apart."""
    keys = ["phase", *THESIS_PARAMETERS]
    ours, theirs = (dsmopt.results(study.stem, storage=run.store).drop_duplicates(keys) for run in (first, second))
    both = ours.merge(theirs, on=keys, suffixes=("", "_other"))
    gaps = {name: (both[name] - both[f"{name}_other"]).abs() for name in SCORES}
    largest = ", ".join(f"{name} {gap.max():.1e}" for name, gap in gaps.items())
    beyond = (gaps["score"] > 1e-5).sum()
    return f"{len(both):,} of {len(ours):,} trials match; largest differences: {largest}; {beyond} scores beyond 1e-5"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--jobs", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--release", type=Path)
    parser.add_argument("--storage", type=Path, help="keep the last run's store here")
    args = parser.parse_args()
    study, checkouts = args.study.resolve(), [*([args.release.resolve()] if args.release else []), PRESENT]
    with tempfile.TemporaryDirectory() as temporary:
        runs = {}
        for number, checkout in enumerate(checkouts):
            compile_kernels(checkout, Path(temporary) / f"demo-{number}")
        for jobs in args.jobs:
            for checkout in checkouts:
                folder = Path(temporary) / f"run-{len(runs)}"
                is_kept = args.storage and (checkout, jobs) == (PRESENT, args.jobs[-1])
                store = args.storage.resolve() if is_kept else folder / "store.db"
                runs[checkout, jobs] = measure(checkout, study, jobs, folder, store)

        fewest = args.jobs[0]
        for checkout in checkouts:
            for jobs in args.jobs[1:]:
                few, many = runs[checkout, fewest], runs[checkout, jobs]
                further = (many.memory - few.memory) / (jobs - fewest)
                print(
                    f"{checkout}, from {fewest} to {jobs} workers: {few.seconds / many.seconds:.2f}× as fast, "
                    f"{further / 1e9:.2f} GB for each further one\n  {differences(study, many, few)}"
                )
        for jobs in args.jobs if args.release else []:
            earlier, now = (runs[checkout, jobs] for checkout in checkouts)
            print(
                f"Against the release, --jobs {jobs}: {now.cpu_seconds / earlier.cpu_seconds:.0%} of the CPU time, "
                f"{now.seconds / earlier.seconds:.0%} of the time, {now.memory / earlier.memory:.0%} of the memory\n"
                f"  {differences(study, now, earlier)}"
            )


if __name__ == "__main__":
    main()
