"""Tables with a row for each rater, in which every item comes many times."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from dsmopt.data.benchmarks.benchmark import QUESTIONS, RATED, TEXT_PAIRS, YES_NO, Benchmark
from dsmopt.errors import warn

# Published sets repeat up to 3% of their pairs, and published scores count those twice.
_TOLERATED_SHARE, _TOLERATED_ROWS = 0.05, 5


def with_repeats_merged(benchmark: Benchmark) -> Benchmark:
    """Return each item once, with its mean rating or its majority's verdict, unless only a few are repeated."""
    if benchmark.kind not in (RATED, TEXT_PAIRS, YES_NO, QUESTIONS):
        return benchmark
    keys = [(*sorted(map(str.lower, item[:2])), *sorted(item[2:])) for item in benchmark.items]
    distinct = len(set(benchmark.items))
    if benchmark.kind in (RATED, TEXT_PAIRS):  # a pair's reverse is an item of its own, but not if rated alike
        distinct = min(distinct, len(set(zip(keys, benchmark.ratings or (), strict=True))))
    if len(benchmark) - distinct <= max(_TOLERATED_ROWS, _TOLERATED_SHARE * len(benchmark)):
        return benchmark
    rows_of = defaultdict(list)
    for row, key in enumerate(keys):
        rows_of[key].append(row)
    merged = benchmark.subset(rows[0] for rows in rows_of.values())
    rule = "Each counts once"
    if ratings := benchmark.ratings:
        means = [fmean(ratings[row] for row in rows) for rows in rows_of.values()]
        if benchmark.kind != YES_NO:
            merged, rule = replace(merged, ratings=tuple(means)), f"{rule}, with its mean rating"
        else:
            merged = replace(merged, ratings=tuple(float(mean > 0.5) for mean in means))
            merged = merged.subset(at for at, mean in enumerate(means) if mean != 0.5)
            rule += ", with its majority's verdict" * (len(set(ratings)) > 1)
            rule += f"; {means.count(0.5):,} with a tied vote are left out" * (0.5 in means)
    warn(f"{benchmark.name} has {len(benchmark):,} rows for {len(rows_of):,} {benchmark.unit}. {rule}.")
    return merged
