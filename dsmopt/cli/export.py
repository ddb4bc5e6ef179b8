"""`dsmopt export`: write a model's vectors and configuration."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, tell
from dsmopt.errors import DsmoptError


def command(
    target: options.Model,
    output: options.ModelOutput,
    top: Annotated[int | None, Option(min=1, help="Only this many of the most frequent words.")] = None,
    words: Annotated[Path | None, Option(help="Only the words of this file, one a line.")] = None,
    forms: Annotated[
        bool | None,
        Option(help="Copy a lemma's row for each of its forms. [default: yes, unless --words is given]"),
    ] = None,
    overwrite: options.Overwrite = False,
    config: options.Config = None,
    settings: options.Set = None,
    storage: options.Storage = None,
    search: options.Search = None,
    as_json: options.Json = False,
) -> None:
    """Save a study's winner or any other model, for dsmopt or for other tools."""
    if top and words:
        raise DsmoptError("Give either --top or --words.")
    from dsmopt.api.exporting import check_output, export
    from dsmopt.api.models import load_model
    from dsmopt.data.tables.labels import read_word_list

    check_output(output, [target, words], overwrite=overwrite)
    listed = read_word_list(words) if words else None
    model = load_model(target, config, settings=",".join(settings or []), storage=storage, search=search)
    written = export(model, output, listed, top=top, forms=forms, overwrite=overwrite, notify=tell)
    if as_json:
        print_json(written)
    else:
        files = ", ".join(str(output.with_name(name)) for name in written["files"].values())
        print(f"Wrote {written['words']:,} words in {written['dimension']:,} dimensions: {files}")
