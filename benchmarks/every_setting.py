"""Times every setting alone and warm, against the plain baseline's mean, and lists the slowest.

python benchmarks/every_setting.py COUNTS [--pairs men-dev1] [--all]

Without --all, a family of measures or schemes is timed on at most twelve of its variants.
"""

import argparse
import os
import random
import tempfile
from collections import defaultdict

from engine_speed import plain_on_counts, timed
from plain_baseline import grid
from threadpoolctl import threadpool_limits

import dsmopt
from dsmopt.model.parameters import THESIS_PARAMETERS, family, settings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts")
    parser.add_argument("--pairs", default="men-dev1")
    parser.add_argument("--all", action="store_true")
    args = parser.parse_args()
    benchmark, counts = dsmopt.load_benchmark(args.pairs), dsmopt.load(args.counts)
    plain, sample = plain_on_counts(counts, benchmark), random.Random(0).sample(list(grid()), 40)
    mean = timed(lambda: [plain.score(config) for config in sample])[0] / len(sample)
    dsmopt.evaluate(counts, benchmark)
    print(f"The plain baseline's mean is {mean * 1e3:.0f} ms. Other settings are Cos-Pmi's, which keeps every cell.")
    for parameter in THESIS_PARAMETERS:
        groups = defaultdict(list)
        for setting in settings(parameter, wide=parameter == "Weight"):
            groups[family(parameter, setting) if parameter in ("VecSim", "Weight") else setting].append(setting)
        rows = []
        for group in groups.values():
            for setting in group if args.all or len(group) <= 12 else random.Random(0).sample(group, 12):
                config = [{"MinWFWeight": "NoLimit", parameter: setting}]
                first, *warm = (timed(lambda c=config: dsmopt.evaluate(counts, benchmark, c))[0] for _ in range(3))
                rows.append((min(warm), first, setting))
        rows.sort(reverse=True)
        slower, median = sum(warm > mean for warm, *_ in rows), rows[len(rows) // 2][0]
        print(f"{parameter}: {len(rows)} timed, median {mean / median:.1f}× the baseline, {slower} slower than it")
        for warm, first, setting in rows[: max(3, min(slower, 12))]:
            print(f"  {setting:28}{warm * 1e3:8.1f} ms warm {mean / warm:6.2f}× {first * 1e3:9.0f} ms the first time")
        print(f"  slowest the first time: {max(rows, key=lambda row: row[1])[2]}, {max(row[1] for row in rows):.1f} s")


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        main()
