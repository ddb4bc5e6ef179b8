"""Arguments that the commands on a winner share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from dsmopt.engine.model import Model

TargetArgument = Annotated[
    str, typer.Argument(metavar="STUDY|SOURCE", help="A study file or `demo`, for its winner; or counts or vectors.")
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


def chosen_model(
    target: str, config: str | None, settings: list[str] | None, storage: str | None, search: str | None
) -> "Model":
    from dsmopt.api.models import load_model
    from dsmopt.engine.configs import as_config
    from dsmopt.engine.model import Model

    model = load_model(target, config, storage=storage, search=search)
    return Model(model.engine, as_config(",".join(settings or []), model.engine.source, base=model.config))
