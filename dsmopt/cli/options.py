"""Arguments that the commands on studies share."""

from typing import Annotated

import typer

StudyArgument = Annotated[str, typer.Argument(help="A study file in TOML, or `demo`.")]
StorageOption = Annotated[
    str | None,
    typer.Option(
        envvar="DSMOPT_STORAGE",
        metavar="URL",
        help="A SQLite file, sqlite:///FILE or postgresql://USER@HOST/DATABASE. [default: storage/dsmopt.db]",
    ),
]
SearchOption = Annotated[str | None, typer.Option(help="Only this search, or one seed of it such as tpe-3.")]
