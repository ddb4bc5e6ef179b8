"""`dsmopt.split`: one benchmark in, parts for development and test out."""

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.loading import BenchmarkLike, load_benchmark
from dsmopt.data.benchmarks.splits import divide
from dsmopt.data.sources.loading import SourceLike, load


def split(
    benchmark: BenchmarkLike,
    parts: int = 3,
    *,
    seed: int = 0,
    disjoint_words: bool = False,
    source: "SourceLike | None" = None,
) -> list[Benchmark]:
    """Divide a benchmark at random into parts of nearly equal size. Repeats of an item stay in one part.

    Categories are divided by class if each part can have four classes, and else by word. No text, and no pair of an
    analogy, lies in two parts.

    Parameters
    ----------
    benchmark : name, path, table or Benchmark
        As for `load_benchmark`.
    parts : int
        How many.
    seed : int
        The same seed always gives the same parts.
    disjoint_words : bool
        Whether the parts must share no word. Items that would join two parts are left out, with a warning.
    source : path, Counts or Vectors, optional
        The source that the parts are for. Words that share one of its rows, such as *cat* and *cats*, count as one.

    Returns
    -------
    list of Benchmark
        The parts, named `NAME-part1` and so on.

    >>> [len(part) for part in split("men")]
    [1000, 1000, 1000]
    """
    vocabularies = [] if source is None else load(source).vocabularies
    return divide(load_benchmark(benchmark), parts, vocabularies, seed=seed, disjoint_words=disjoint_words)
