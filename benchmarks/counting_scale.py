"""Time and peak memory of `dsmopt count`, with one worker and with more.

python benchmarks/counting_scale.py CORPUS [--jobs 1 2] [OPTIONS OF COUNT]      (Linux)

synthetic_text.py writes a corpus of any size. CPU time includes the workers'; memory is that of the largest process.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory


@dataclass
class Measured:
    tokens: int
    fingerprint: str
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.tokens:,} tokens: {self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.gigabytes:.2f} GB"


def measure(corpus: Path, *options: str) -> Measured:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "dsmopt", "count", str(corpus), "--output", f"{folder}/counts.npz", "--json"]
        start = time.perf_counter()
        with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            summary = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Measured(summary["tokens"], summary["fingerprint"], seconds, cpu_seconds, usage.ru_maxrss * 1024 / 1e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    arguments, options = parser.parse_known_args()
    results = []
    for jobs in arguments.jobs:
        results.append(measure(arguments.corpus, "--jobs", str(jobs), *options))
        print(f"--jobs {jobs}: {results[-1]}, {results[0].seconds / results[-1].seconds:.2f}x as fast", flush=True)
    if len({result.fingerprint for result in results}) > 1:
        raise SystemExit("The counts differ.")


if __name__ == "__main__":
    main()
