"""What `compare` and `transfer` make of their arguments."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsmopt.data.benchmarks import splits
from dsmopt.data.benchmarks.benchmark import Benchmark, distinct_names
from dsmopt.data.benchmarks.loading import load_benchmark
from dsmopt.errors import warn
from dsmopt.model.config import Config
from dsmopt.study.study import PHASES, Study


def as_list(given: Any) -> list[Any]:
    """One thing or several. A configuration is a tuple, but one thing."""
    is_several = isinstance(given, list | tuple) and not isinstance(given, Config)
    return [] if given is None else list(given) if is_several else [given]


def source_name(source: Any) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else getattr(source, "kind", "source")


def unseen_parts(benchmarks: Sequence[Any], studies: Sequence[Study]) -> list[Benchmark]:
    """The benchmarks without the items that any of these studies was tuned on."""
    development = [part for study in studies for phase in PHASES for part in study.sets(phase)]
    loaded, kept = [load_benchmark(benchmark) for benchmark in benchmarks], []
    for name, whole in zip(distinct_names(part.name for part in loaded), loaded, strict=True):
        unseen = replace(splits.held_out(whole, development), name=name)
        if len(unseen) < len(whole):
            warn(
                f"{name}: left out {len(whole) - len(unseen):,} of {len(whole):,} items, as a study was tuned on them."
            )
        kept.append(unseen)
    return kept
