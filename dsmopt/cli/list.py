"""`dsmopt list`: parameters, settings, named configurations, benchmarks and terms."""

import sys
from typing import Annotated

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, print_table, tell


def command(
    what: Annotated[
        str, Argument(help="A parameter, `parameters`, `families`, `configs`, `benchmarks` or `glossary`.")
    ] = "parameters",
    pattern: Annotated[str, Argument(help="Part of a name, or a whole name with * and ?.")] = "*",
    vectors: Annotated[bool, Option("--vectors", help="Only the settings that apply to word vectors.")] = False,
    wide: Annotated[bool, Option("--wide", help="Also the settings beyond the thesis's space.")] = False,
    as_json: options.Json = False,
) -> None:
    """List a parameter's settings, or the parameters, families, named configurations, benchmarks or terms."""
    from dsmopt.api.listing import LISTS, catalogue

    records = catalogue(what, pattern, kind="vectors" if vectors else "counts", wide=wide)
    if what.casefold() not in LISTS and (as_json or not sys.stdout.isatty()):  # a program wants the bare names
        names = [record["name"] for record in records]
        print_json(names) if as_json else print(*names, sep="\n")
    elif as_json:
        print_json(records)
    elif records:
        columns = list(dict.fromkeys(column for record in records for column in record))
        print_table(columns, [[record.get(column, "-") for column in columns] for record in records])
    else:
        tell(f"None of the {what} matches {pattern!r}.")
