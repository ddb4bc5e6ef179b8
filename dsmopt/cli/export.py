"""`dsmopt export`: write a model's vectors and configuration."""

from pathlib import Path
from typing import Annotated

import typer

from dsmopt.cli.models import ConfigOption, OverwriteOption, SetOption, TargetArgument, words_in
from dsmopt.cli.options import SearchOption, StorageOption
from dsmopt.cli.output import JsonOption, print_json, say
from dsmopt.errors import DsmoptError


def command(
    target: TargetArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Ends in .dsmopt, or in .bin, .txt or .vec (word2vec), or .npz.")
    ],
    top: Annotated[int | None, typer.Option(min=1, help="Only this many of the most frequent words.")] = None,
    words: Annotated[Path | None, typer.Option(help="Only the words of this file, one a line.")] = None,
    forms: Annotated[
        bool | None,
        typer.Option(help="Copy a lemma's row for each of its forms. [default: yes, unless --words is given]"),
    ] = None,
    overwrite: OverwriteOption = False,
    config: ConfigOption = None,
    settings: SetOption = None,
    storage: StorageOption = None,
    search: SearchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save a study's winner or any other model, for dsmopt or for other tools."""
    if top and words:
        raise DsmoptError("Give either --top or --words.")
    from dsmopt.api.exporting import check_output, export
    from dsmopt.api.models import load_model

    check_output(output, [target, words], overwrite=overwrite)
    listed = words_in(words) if words else None
    model = load_model(target, config, settings=",".join(settings or []), storage=storage, search=search)
    written = export(model, output, listed, top=top, forms=forms, overwrite=overwrite, notify=say)
    if as_json:
        print_json(written)
    else:
        files = ", ".join(str(output.with_name(name)) for name in written["files"].values())
        print(f"Wrote {written['words']:,} words in {written['dimension']:,} dimensions: {files}")
