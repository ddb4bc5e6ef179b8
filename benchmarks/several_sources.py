"""A study of several sources against the same studies apart, each from the command line with an empty cache.

python benchmarks/several_sources.py SOURCE SOURCE... [--search adaptive] [--wide] [--repeats 3]

The studies apart get only the items that all sources know, so that both sides score the same. A name without a file is
taken for a transformer. Times are CPU seconds, the least of the repeats, and include the final test and the report.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from dsmopt.scoring.known import counted_items
from dsmopt.study.study import open_study

SETS = {"phase1": "men-dev1", "phase2": "men-dev2", "test": "men-test"}


def entry(name):
    return {"file": str(Path(name).resolve())} if Path(name).is_file() else {"transformer": name}


def as_toml(source):
    if isinstance(source, list):
        return f"[{', '.join(map(as_toml, source))}]"
    return "".join(f"{{ {key} = {json.dumps(value)} }}" for key, value in source.items())


def write_common_sets(sources, folder):
    study = open_study({"source": sources, "benchmarks": SETS})
    for role in SETS:
        known = counted_items(study.benchmarks.of(role)[0], study.engines)
        lines = (f"{a}\t{b}\t{rating}\n" for (a, b), rating in zip(known.items, known.ratings, strict=True))
        (folder / f"{role}.tsv").write_text("".join(lines))


def cpu_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(source, sets, options):
    """The CPU time, the number of trials and the winner's score."""
    with tempfile.TemporaryDirectory() as folder:
        roles = "".join(f"{role} = {json.dumps(str(sets / f'{role}.tsv'))}\n" for role in SETS)
        keys = f'source = {as_toml(source)}\nwide = {json.dumps(options.wide)}\nsearch = "{options.search}"\n'
        Path(folder, "study.toml").write_text(f"{keys}[benchmarks]\n{roles}")
        usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        # Downloads, fonts and compiled kernels are kept.
        kept = {"HF_HOME": str(usual / "huggingface"), "MPLCONFIGDIR": str(usual / "matplotlib")}
        environment = {**kept, **os.environ, "XDG_CACHE_HOME": folder}
        command = [sys.executable, "-m", "dsmopt", "run", "study.toml", "--jobs", "1", "--json"]
        start = cpu_seconds()
        result = json.loads(
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True).stdout
        )
        return cpu_seconds() - start, result["evaluations"], result["score"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--search", default="adaptive")
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    sources = list(map(entry, options.sources))
    studies = {**dict(zip(options.sources, sources, strict=True)), "together": sources}
    with tempfile.TemporaryDirectory() as folder:
        write_common_sets(sources, Path(folder))
        rounds = [[measure(each, Path(folder), options) for each in studies.values()] for _ in range(options.repeats)]
    *apart, together = least = [min(repeats) for repeats in zip(*rounds, strict=True)]
    for name, (seconds, trials, score) in zip(studies, least, strict=True):
        print(f"{Path(name).name:40} {seconds:6.1f} s {trials:9,} trials, best {score:.4f}")
    total = sum(seconds for seconds, _, _ in apart)
    print(f"{'apart, in all':40} {total:6.1f} s; together takes {together[0] / total:.2f} of that")


if __name__ == "__main__":
    main()
