"""`dsmopt similarity`: score new pairs of words."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from dsmopt.cli.models import ConfigOption, SetOption, TargetArgument, chosen_model
from dsmopt.cli.options import SearchOption, StorageOption
from dsmopt.cli.output import JsonOption, print_json, print_table
from dsmopt.errors import DsmoptError, listed, warn


def command(
    target: TargetArgument,
    words: Annotated[list[str] | None, typer.Argument(help="Words, two for each pair.")] = None,
    file: Annotated[Path | None, typer.Option(help="A table of pairs. The result is then CSV.")] = None,
    config: ConfigOption = None,
    settings: SetOption = None,
    storage: StorageOption = None,
    search: SearchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give the similarity of pairs of words under a study's winner, or any configuration."""
    words = words or []
    if len(words) % 2 or not (words or file):
        raise DsmoptError("Give two words for each pair, or a file of pairs with --file.")
    from dsmopt.data.benchmarks.loading import load_pairs

    pairs = [*zip(words[::2], words[1::2], strict=True), *(load_pairs(file) if file else [])]
    model = chosen_model(target, config, settings, storage, search)
    header = ["word1", "word2", "similarity", "known"]
    scored = zip(pairs, model.similarities(pairs).tolist(), model.covered(pairs).tolist(), strict=True)
    rows = [(*pair, similarity, known) for pair, similarity, known in scored]
    if missed := [row[:2] for row in rows if not row[3]]:
        unknown = model.known_and_unknown([word for pair in missed for word in pair])[1]
        examples = f" Unknown: {listed(unknown)}" * bool(unknown)
        warn(f"{len(missed):,} of {len(rows):,} pairs are not covered, and score 0.{examples}")
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif file:
        import pandas as pd

        from dsmopt.report.tables import write_csv

        write_csv(pd.DataFrame(rows, columns=header), sys.stdout)
    else:
        print_table(header[:3], [(first, second, f"{value:z.6g}") for first, second, value, _ in rows])
