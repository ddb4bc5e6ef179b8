"""Benchmarks from names, files and Python objects."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from dsmopt.data.benchmarks import builtin
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.items import read_benchmark
from dsmopt.data.tables.files import existing_file
from dsmopt.data.tables.reading import object_sheet, read_sheet
from dsmopt.data.tables.sheet import Columns, as_columns
from dsmopt.data.tables.word_pairs import read_pair_sheet
from dsmopt.errors import DsmoptError, did_you_mean

if TYPE_CHECKING:
    import pandas as pd

BenchmarkLike: TypeAlias = (
    "Benchmark | str | os.PathLike[str] | pd.DataFrame | Iterable[Iterable[object]] "
    "| Mapping[tuple[str, str], float] | Mapping[str, Iterable[str]]"
)

_TAGGED = re.compile(r"(.+)-[nvjar]")


def load_benchmark(
    benchmark: BenchmarkLike, *, columns: Columns | str | None = None, sheet: str | None = None, keep_tags: bool = False
) -> Benchmark:
    """Rated pairs or synonym questions: a built-in name, a file, a data frame, or rows such as `(word, word, 7.5)`.

    `columns` gives titles, or positions from 1, where they cannot be told: two words and the rating, or a question's
    word, answer and other choices. `sheet` names an Excel sheet. Tags such as MEN's `sun-n` are removed
    unless `keep_tags` is set.

    >>> load_benchmark([("cat", "dog", 9), ("cat", "sun", 1)]).ratings
    (9.0, 1.0)
    """
    if isinstance(benchmark, Benchmark):
        return benchmark
    columns = as_columns(columns)
    if isinstance(benchmark, str) and (name := builtin.canonical_name(benchmark)):
        loaded = read_benchmark(read_sheet(builtin.locate(name)), name)
        return builtin.repaired(loaded)
    if isinstance(benchmark, str | os.PathLike):
        path = _existing(Path(benchmark).expanduser())
        loaded = read_benchmark(read_sheet(path, sheet), path.stem, columns)
    else:
        loaded = read_benchmark(object_sheet(benchmark), "ratings", columns)
    if keep_tags or not all(_TAGGED.fullmatch(word) for word in loaded.words):
        return loaded
    return replace(loaded, items=tuple(tuple(word[:-2] for word in item) for item in loaded.items))


def load_pairs(file: str | os.PathLike[str]) -> list[tuple[str, str]]:
    """Pairs of words from a table of two columns, or from any set of rated pairs."""
    path = Path(file).expanduser()
    if path.is_file():
        return read_pair_sheet(path).pairs
    benchmark = load_benchmark(file)
    if benchmark.is_questions:
        raise DsmoptError(f"{file} holds synonym questions, not pairs of words.")
    return [(item[0], item[1]) for item in benchmark.items]


def _existing(path: Path) -> Path:
    if not path.suffix and not path.exists():
        hint = did_you_mean(path.name, builtin.BENCHMARKS) or " `dsmopt list benchmarks` shows the names."
        raise DsmoptError(f"{path} is neither a file nor a built-in benchmark.{hint}")
    return existing_file(path)
