"""`dsmopt report`: write a study's page and tables."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, tell


def command(
    study: options.Study,
    storage: options.Storage = None,
    output: Annotated[Path | None, Option(metavar="DIR", help="The folder. [default: reports/NAME]")] = None,
    as_json: options.Json = False,
) -> None:
    """Write one offline HTML page on a study, finished or not, with its tables as CSV and LaTeX."""
    from dsmopt.api.reporting import report_and_commands

    page, commands = report_and_commands(study, storage, output)
    print_json({"report": str(page)}) if as_json else print(page, flush=True)
    if commands and not as_json:
        tell("\n  ".join(["Use the winner:", *commands]))
