"""`dsmopt explain`: a setting's formula and traits."""

from typing import Annotated

import typer

from dsmopt.cli.output import JsonOption, print_json


def command(
    name: Annotated[list[str], typer.Argument(help="A setting, a parameter or a named configuration.")],
    as_json: JsonOption = False,
) -> None:
    """Show a setting's formula and traits."""
    from dsmopt.model.explanation import explain

    entries = explain(" ".join(name))
    if as_json:
        print_json(entries)
        return
    for index, entry in enumerate(entries):
        kind = f", a setting of {entry['parameter']}" if "parameter" in entry else ""
        lines = [
            entry.get("formula") or entry.get("purpose") or "A named configuration:",
            *(f"  {symbol}: {meaning}" for symbol, meaning in entry.get("where", entry.get("settings", {})).items()),
            *(trait[0].upper() + trait[1:] + "." for trait in entry.get("traits", [])),
            *([f"The same as {', '.join(entry['same_as'])}."] if entry.get("same_as") else []),
        ]
        print("\n" * bool(index) + entry["name"] + kind, *lines, sep="\n  ")
