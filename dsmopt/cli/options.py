"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmopt.search.searches import SEARCHES

Json = Annotated[bool, Option("--json", help="Print one JSON value.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that exist.")]

# Studies and their runs
Study = Annotated[str, Argument(help="A study file in TOML, or `demo`.")]
_STORES = "A SQLite file, sqlite:///FILE or postgresql://USER@HOST/DATABASE. [default: storage/dsmopt.db]"
Storage = Annotated[str | None, Option(envvar="DSMOPT_STORAGE", metavar="URL", help=_STORES)]
Search = Annotated[str | None, Option(help="Only this search, or one seed of it such as tpe-3.")]

# Launching a search
SEARCH_NAMES = f"One of {', '.join(SEARCHES)}."
Trials = Annotated[int | None, Option(help="The budget in all, trials done before included.")]
Seed = Annotated[int | None, Option(help="For searches that draw at random. [default: 0]")]
Jobs = Annotated[int | None, Option(help="Worker processes. [default: one per core]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask cluster instead.")]

# Models
Model = Annotated[
    str, Argument(metavar="MODEL", help="A .dsmopt file; a study or `demo`, for its winner; or counts or vectors.")
]
ModelOutput = Annotated[
    Path, Option("--output", "-o", help="Ends in .dsmopt, or in .bin, .txt or .vec (word2vec), or .npz.")
]
Config = Annotated[
    str | None, Option(help="A named configuration instead of the winner. [default for a source: Cos-PPmi or Cos]")
]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting. May be repeated.")]

# Scoring side by side
Configs = Annotated[
    list[str] | None,
    Option("--config", help="A name, or settings as in 'Weight=NPmi,DimRed=SVD 200'. May be repeated."),
]
Benchmarks = Annotated[
    list[str] | None, Option("--benchmark", help="A name or a file. May be repeated. [default: the study's test sets]")
]
Unknown = Annotated[
    str | None,
    Option(help="`drop` items that a model does not know, or give an unknown word similarity `zero`. [default: drop]"),
]
LowerIsSimilar = Annotated[bool, Option("--lower-is-similar", help="The ratings are distances or reaction times.")]
Table = Annotated[
    Path | None, Option("--output", metavar="FILE", help="Also write the table: LaTeX if .tex, else CSV.")
]

# Corpora
Language = Annotated[str | None, Option(help="The corpus's language, such as en. Default: told from the text.")]
Format = Annotated[str | None, Option(help="As for `dsmopt count`. Default: told from the text.")]
TextField = Annotated[str | None, Option(help="The field or column that holds the text, if unclear.")]
Encoding = Annotated[str | None, Option(help="The encoding of the files. Default: UTF-8.")]
Intervals = Annotated[
    bool, Option("--intervals", help="Add 95% intervals by resampling. MODEL is then a corpus, for `build`'s model.")
]
Resamples = Annotated[int | None, Option(min=5, help="How many models the intervals rest on. [default: 20]")]
