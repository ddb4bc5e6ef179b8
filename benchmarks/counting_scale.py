"""Time and peak memory of `dsmopt count` on a corpus, and on the same corpus several times over.

python benchmarks/counting_scale.py CORPUS... [--times 10]      (Linux)

Copies add tokens but no new words or cells, which a larger real corpus would.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from dsmopt.data.corpora.files import find_files


def measure(files: list[Path], times: int) -> float:
    with TemporaryDirectory() as folder:
        for number, file in enumerate(files * times):
            shutil.copy(file, Path(folder, f"{number}-{file.name}"))
        command = [sys.executable, "-m", "dsmopt", "count", folder, "--output", f"{folder}/counts.npz", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            summary = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{summary['tokens']:,} tokens: {seconds:.1f} s of CPU, {usage.ru_maxrss * 1024 / 1e9:.2f} GB", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--times", type=int, default=10)
    arguments = parser.parse_args()
    files = find_files(arguments.corpus)
    once, repeated = measure(files, 1), measure(files, arguments.times)
    print(f"{arguments.times} times the tokens took {repeated / once:.1f} times as long")


if __name__ == "__main__":
    main()
