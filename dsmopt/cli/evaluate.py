"""`dsmopt evaluate`: score one configuration."""

from typing import Annotated

import typer

from dsmopt.cli.output import JsonOption, print_json, print_table


def command(
    source: Annotated[str, typer.Argument(help="A file of counts or word vectors.")],
    benchmark: Annotated[str, typer.Argument(help="A built-in benchmark, or a file of rated pairs or questions.")],
    as_json: JsonOption = False,
) -> None:
    """Score one configuration on one benchmark."""
    from dsmopt.scoring.evaluation import evaluate

    row = evaluate(source, benchmark, [{}]).to_dict("records")[0]
    print_json(row) if as_json else print_table(["", ""], row.items())
