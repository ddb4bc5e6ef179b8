"""Arguments that the commands on a winner share."""

from pathlib import Path
from typing import Annotated

import typer

TargetArgument = Annotated[
    str,
    typer.Argument(metavar="MODEL", help="A .dsmopt file; a study or `demo`, for its winner; or counts or vectors."),
]
ConfigOption = Annotated[
    str | None,
    typer.Option(help="A named configuration instead of the winner. [default for a source: Cos-PPmi or Cos]"),
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting. May be repeated.")
]
ConfigsOption = Annotated[
    list[str] | None,
    typer.Option("--config", help="A name, or settings as in 'Weight=NPmi,DimRed=SVD 200'. May be repeated."),
]
BenchmarksOption = Annotated[
    list[str] | None,
    typer.Option("--benchmark", help="A name or a file. May be repeated. [default: the study's test sets]"),
]
TableOption = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="Also write the table: LaTeX if .tex, else CSV.")
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]


def words_in(file: Path) -> list[str]:
    """Return the words of a file that has one on each line."""
    from dsmopt.data.tables.labels import read_word_list

    return read_word_list(file)
