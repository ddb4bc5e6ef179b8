"""`dsmopt explain`: what a code or a term means."""

from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument

from dsmopt.cli import options
from dsmopt.cli.output import print_json
from dsmopt.errors import listed


def command(
    name: Annotated[list[str], Argument(help="A setting, family, parameter, named configuration or term.")],
    as_json: options.Json = False,
) -> None:
    """Say what a code or a term means, with a setting's formula and traits."""
    from dsmopt.model.explanation import explain

    entries = explain(" ".join(name))
    if as_json:
        print_json(entries)
    else:
        print(*("\n  ".join(_lines(entry)) for entry in entries), sep="\n\n")


def _lines(entry: dict[str, Any]) -> Iterator[str]:
    if "members" in entry:
        yield f"{entry['name']}, a family of settings of {entry['family_of']}: {listed(entry['members'])}"
        yield f"{entry['members'][0]}: {entry['meaning']}"
        return
    yield f"{entry['name']}, a setting of {entry['parameter']}" if "parameter" in entry else entry["name"]
    yield entry["meaning"]
    yield from entry.get("description", [])
    if "formula" in entry:
        yield entry["formula"]
    for symbol, text in entry.get("where", entry.get("settings", {})).items():
        yield f"  {symbol}: {text}"
    for trait in entry.get("traits", []):
        yield f"{trait[0].upper()}{trait[1:]}."
    if entry.get("same_as"):
        yield f"The same as {', '.join(entry['same_as'])}."
