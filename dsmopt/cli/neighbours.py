"""`dsmopt neighbours`: list a word's nearest words."""

from pathlib import Path
from typing import Annotated

import typer

from dsmopt.cli.models import ConfigOption, SetOption, TargetArgument, chosen_model
from dsmopt.cli.options import SearchOption, StorageOption
from dsmopt.cli.output import JsonOption, print_json, print_table


def command(
    target: TargetArgument,
    words: Annotated[list[str], typer.Argument(help="One or more words.")],
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many neighbours.")] = 10,
    among: Annotated[int, typer.Option(min=1, help="Look among this many of the most frequent words.")] = 20_000,
    candidates: Annotated[Path | None, typer.Option(help="Look among the words of this file, one a line.")] = None,
    config: ConfigOption = None,
    settings: SetOption = None,
    storage: StorageOption = None,
    search: SearchOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the most similar words under a study's winner, or any configuration."""
    from dsmopt.data.tables.labels import read_labels

    pool = among if candidates is None else read_labels(candidates) or []
    model = chosen_model(target, config, settings, storage, search)
    rows = [(word, *found) for word in words for found in model.neighbours(word, count, among=pool)]
    header = ["word", "neighbour", "similarity"]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, [(word, neighbour, f"{value:z.6g}") for word, neighbour, value in rows])
