"""Benchmarks from names, files and Python objects."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from dsmopt.data.benchmarks import builtin, categories
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.builtin_files import read_builtin
from dsmopt.data.benchmarks.items import read_benchmark
from dsmopt.data.benchmarks.repeats import with_repeats_merged
from dsmopt.data.tables.files import existing_file
from dsmopt.data.tables.reading import object_sheet, read_sheet
from dsmopt.data.tables.sheet import Columns, as_columns
from dsmopt.errors import DsmoptError, did_you_mean

if TYPE_CHECKING:
    import pandas as pd

BenchmarkLike: TypeAlias = (
    "Benchmark | str | os.PathLike[str] | pd.DataFrame | Iterable[Iterable[object]] "
    "| Mapping[tuple[str, str], float] | Mapping[str, Iterable[str]]"
)

_TAGGED = re.compile(r"(.+)-[nvjar]")


def load_benchmark(
    benchmark: BenchmarkLike,
    *,
    columns: Columns | str | None = None,
    sheet: str | None = None,
    keep_tags: bool = False,
    lower_is_similar: bool = False,
    kind: str | None = None,
    seed: int = 0,
) -> Benchmark:
    """Read rated pairs of words or texts, questions, yes-or-no pairs, categories, labelled texts or analogies.

    Parameters
    ----------
    benchmark : str, path, data frame, rows or mapping
        A name from `dsmopt list benchmarks`; a text table or a workbook; a folder with a list of words for each
        category; a data frame; rows such as `("cat", "dog", 7.5)`; or a mapping of pairs to ratings, or of
        categories to their words.
    columns : sequence of str or int, or str, optional
        Titles, or positions from 1, where they cannot be told: two words and their rating or yes-or-no; a word and
        its category; two related words; a question's word, answer and other choices; or a text and its label. One
        string has commas.
    sheet : str, optional
        The sheet of a workbook that has several tables.
    keep_tags : bool
        Keep tags such as MEN's `sun-n`, which are removed when every word has one.
    lower_is_similar : bool
        The ratings are distances or reaction times.
    kind : {"pairs", "questions", "yes-no", "categories", "labelled", "text-pairs", "analogies"}, optional
        What the table holds, where its layout could mean either.
    seed : int
        Picks the unrelated pairs, for categories and for a file of only related pairs.

    Returns
    -------
    Benchmark
        The items, named after the file. A table with a row for each rater gives each pair once, with its mean rating.

    >>> load_benchmark([("cat", "dog", 9), ("cat", "sun", 1)]).ratings
    (9.0, 1.0)
    """
    name = builtin.canonical_name(benchmark) if isinstance(benchmark, str) else None
    if name or isinstance(benchmark, Benchmark):
        loaded = benchmark if isinstance(benchmark, Benchmark) else read_builtin(str(name), seed)
        if columns or sheet or kind not in (None, loaded.kind):
            raise DsmoptError(f"`columns`, `sheet` and `kind` are for tables, and {loaded.name} is a finished set.")
    else:
        loaded = _read(benchmark, as_columns(columns), sheet, kind, seed)
        loaded = with_repeats_merged(loaded if keep_tags else _without_tags(loaded, seed))
    return replace(loaded, lower_is_similar=True) if lower_is_similar else loaded


def _read(given: object, columns: Columns, tab: str | None, kind: str | None, seed: int) -> Benchmark:
    if not isinstance(given, str | os.PathLike):
        try:
            sheet = object_sheet(given)
        except TypeError:
            raise DsmoptError(
                f"A benchmark is a name, a path, a data frame or rows of words and ratings; got {type(given).__name__}."
            ) from None
        return read_benchmark(sheet, "ratings", columns, kind=kind, seed=seed)
    path = Path(given).expanduser()
    if path.is_dir():
        members = categories.members_of_lists(categories.list_files(path))
        return Benchmark.from_categories(path.resolve().name, members, seed=seed)
    if not path.suffix and not path.exists():
        hint = did_you_mean(path.name, builtin.BENCHMARKS) or " `dsmopt list benchmarks` shows the names."
        raise DsmoptError(f"{path} is neither a file nor a built-in benchmark.{hint}")
    return read_benchmark(read_sheet(existing_file(path), tab), path.stem, columns, kind=kind, seed=seed)


def _without_tags(benchmark: Benchmark, seed: int) -> Benchmark:
    if benchmark.holds_texts or not all(map(_TAGGED.fullmatch, benchmark.words)):
        return benchmark
    if benchmark.members:
        return Benchmark.from_categories(
            benchmark.name, [(word[:-2], name) for word, name in benchmark.members], seed=seed
        )
    return replace(benchmark, items=tuple(tuple(word[:-2] for word in item) for item in benchmark.items))
