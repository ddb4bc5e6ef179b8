"""What `compare` and `transfer` make of their arguments."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from dsmopt.data.benchmarks import splits
from dsmopt.data.benchmarks.benchmark import Benchmark, distinct_names
from dsmopt.data.benchmarks.loading import BenchmarkLike, load_benchmark
from dsmopt.errors import check_choice, warn
from dsmopt.scoring.names import UNKNOWN_RULES
from dsmopt.study.study import Study

UnknownRule = Literal["drop", "zero"]


def as_list(given: object) -> list[Any]:
    """One thing or several."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def source_name(source: object) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else getattr(source, "kind", "source")


def rule_for(unknown: str | None, studies: Sequence[Study]) -> str:
    """The rule for unknown words: the one given, or else the thesis's only if every study asks for it."""
    if unknown is None:
        return "zero" if {study.file.unknown for study in studies} == {"zero"} else "drop"
    check_choice("unknown", unknown, UNKNOWN_RULES)
    return unknown


def loaded_sets(
    benchmarks: "BenchmarkLike | Sequence[BenchmarkLike] | None", lower_is_similar: bool
) -> list[Benchmark]:
    return [load_benchmark(benchmark, lower_is_similar=lower_is_similar) for benchmark in as_list(benchmarks)]


def unseen_parts(benchmarks: Sequence[Benchmark], studies: Sequence[Study]) -> list[Benchmark]:
    """The benchmarks without the items that any of these studies was tuned on."""
    kept = []
    for name, whole in zip(distinct_names(part.name for part in benchmarks), benchmarks, strict=True):
        unseen = replace(whole, name=name)
        for study in studies:
            unseen = splits.held_out(unseen, study.development, study.vocabularies)
        if left_out := len(whole) - len(unseen):
            warn(f"{name}: left out {left_out:,} of {len(whole):,} items, as a study was tuned on them.")
        kept.append(unseen)
    return kept
