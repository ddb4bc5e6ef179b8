"""CPU time and memory of one configuration under each Freq smoothing, alone and with SVD.

python benchmarks/smoothing_speed.py COUNTS [--release FOLDER] [--weight Pmi] [--limit "Zero 0"] [--smooth ...]

--release names a checkout of an earlier release, which is measured beside the present code. Each measurement has a
process and a cache of its own. Alone, it is the second call; with SVD, the first after a small one has compiled it.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dsmopt

PRESENT = Path(__file__).resolve().parents[1]


def measure_here(counts, config):
    source = dsmopt.load(counts)
    dsmopt.evaluate(source, "men-dev1", [config], **({"svd_words": 50} if "SVD" in config["DimRed"] else {}))
    start = time.process_time()
    score = dsmopt.evaluate(source, "men-dev1", [config]).h.iloc[0]
    print(json.dumps([time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024, score]))


def measure(checkout, counts, config):
    """CPU seconds, the process's peak bytes, and H."""
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "PYTHONPATH": str(checkout.resolve()), "XDG_CACHE_HOME": cache}
        command = [sys.executable, __file__, counts, "--config", json.dumps(config)]
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts")
    parser.add_argument("--release", type=Path)
    parser.add_argument("--weight", default="Pmi")
    parser.add_argument("--limit", default="Zero 0", help="the setting of MinWFWeight")
    parser.add_argument("--smooth", nargs="+", default=["Freq KNS", "Freq MKNS", "Freq MDKNSPOMD"])
    parser.add_argument("--config", type=json.loads, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.config:
        measure_here(args.counts, args.config)
        return
    for reduction in ("NoDimRed", "SVD 300"):
        for smooth in args.smooth:
            config = {"Smooth": smooth, "DimRed": reduction, "Weight": args.weight, "MinWFWeight": args.limit}
            seconds, memory, score = measure(PRESENT, args.counts, config)
            line = f"{smooth:15}{reduction:9}{seconds:6.2f} s {memory / 1e9:5.2f} GB"
            if args.release:
                their_seconds, their_memory, their_score = measure(args.release, args.counts, config)
                line += (
                    f"; the release {their_seconds:5.2f} s {their_memory / 1e9:5.2f} GB, "
                    f"so {seconds / their_seconds:.0%} "
                    f"and {memory / their_memory:.0%}; H differs by {abs(score - their_score):.0e}"
                )
            print(line, flush=True)


if __name__ == "__main__":
    main()
