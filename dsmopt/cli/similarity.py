"""`dsmopt similarity`: score new pairs of words."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dsmopt.cli.models import ConfigOption, OverwriteOption, SetOption, TargetArgument
from dsmopt.cli.options import SearchOption, StorageOption
from dsmopt.cli.output import JsonOption, print_json, print_table, say
from dsmopt.errors import DsmoptError, warn

if TYPE_CHECKING:
    from dsmopt.engine.model import Estimates


def command(
    target: TargetArgument,
    words: Annotated[list[str] | None, typer.Argument(help="Words or quoted phrases, two for each pair.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="A table of pairs (CSV, TSV, xlsx). It comes back with a column `similarity`.")
    ] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="A,B", help="The table's two columns of words: titles, or positions from 1.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the table here: .csv, .tsv or .xlsx. [default: print]")
    ] = None,
    overwrite: OverwriteOption = False,
    rating_scale: Annotated[
        bool, typer.Option("--rating-scale", help="Give values on the scale of the study's ratings, in the same order.")
    ] = False,
    config: ConfigOption = None,
    settings: SetOption = None,
    storage: StorageOption = None,
    search: SearchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give the similarity of pairs of words in a saved model, a study's winner or any configuration."""
    words = words or []
    if len(words) % 2 or bool(words) == bool(file):
        raise DsmoptError("Give either two words for each pair, or a table of pairs with --file.")
    if words and (columns or sheet or output):
        raise DsmoptError("--columns, --sheet and --output go with --file.")
    from dsmopt.api.models import load_model
    from dsmopt.data.sources.outputs import check_output_file

    if output:
        check_output_file(output.expanduser(), [target, file], overwrite=overwrite)
    changes = ",".join(settings or [])
    model = load_model(target, config, settings=changes, rating_scale=rating_scale, storage=storage, search=search)
    if file:
        from dsmopt.api.pair_tables import add_similarities

        destination = output or (None if as_json else sys.stdout)
        estimates = add_similarities(model, file, destination, columns=columns, sheet=sheet, overwrite=overwrite)
    else:
        estimates = model.estimate(zip(words[::2], words[1::2], strict=True))
    if as_json:
        print_json(_records(estimates))
    elif output:
        print(f"Wrote {len(estimates.pairs):,} pairs to {output}.")
    elif not file:
        _print_pairs(estimates)
    if file and (noted := [note for note in estimates.notes if note]):
        say(f"{len(noted):,} of {len(estimates.pairs):,} pairs have a note, such as: {noted[0]}.")
    if file and (missed := sum(map(math.isnan, estimates.similarities.tolist()))):
        warn(f"{missed:,} of {len(estimates.pairs):,} pairs have no similarity.")
    model.warn_of(estimates.unknown, estimates.guessed)


def _records(estimates: "Estimates") -> list[dict[str, object]]:
    records, guessed = [], set(estimates.guessed)
    for pair, value, note in zip(estimates.pairs, estimates.similarities.tolist(), estimates.notes, strict=True):
        similarity = None if math.isnan(value) else value
        known = similarity is not None and guessed.isdisjoint(pair)
        record = {"word1": pair[0], "word2": pair[1], "similarity": similarity, "known": known}
        records.append(record | {"note": note} if note else record)
    return records


def _print_pairs(estimates: "Estimates") -> None:
    values = ["" if math.isnan(value) else f"{value:z.6g}" for value in estimates.similarities]
    rows = [(*pair, value, note) for pair, value, note in zip(estimates.pairs, values, estimates.notes, strict=True)]
    print_table(["word1", "word2", "similarity", "note" if any(estimates.notes) else ""], rows)
