"""`dsmopt list`: parameters, settings, named configurations and benchmarks."""

from fnmatch import fnmatchcase
from typing import Annotated, Any

import typer

from dsmopt.cli.output import JsonOption, print_json, print_table


def command(
    what: Annotated[str, typer.Argument(help="A parameter, `parameters`, `configs` or `benchmarks`.")] = "parameters",
    pattern: Annotated[str, typer.Argument(help="Part of a name, or a whole name with * and ?.")] = "*",
    vectors: Annotated[bool, typer.Option("--vectors", help="Only the settings that apply to word vectors.")] = False,
    wide: Annotated[bool, typer.Option("--wide", help="Also the settings beyond the thesis's space.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List a parameter's settings, or the parameters, named configurations or built-in benchmarks."""
    glob = pattern.casefold() if set(pattern) & set("*?[") else f"*{pattern.casefold()}*"
    kind = "vectors" if vectors else "counts"
    if (table := _table(what.casefold(), kind, wide)) is not None:
        rows = [row for row in table if fnmatchcase(row["name"].casefold(), glob)]
        print_json(rows) if as_json else print_table(list(table[0]), [list(row.values()) for row in rows])
        return

    from dsmopt.errors import DsmoptError, did_you_mean
    from dsmopt.model.parameters import parameter_name, settings

    parameter = parameter_name(what)
    for listed in (settings(parameter, kind, wide=wide), settings(parameter, kind, wide=True)):
        if names := [name for name in listed if fnmatchcase(name.casefold(), glob)]:
            print_json(names) if as_json else print(*names, sep="\n")
            return
    raise DsmoptError(f"No setting of {parameter} matches {pattern!r}.{did_you_mean(pattern, listed)}")


def _table(what: str, kind: str, wide: bool) -> list[dict[str, Any]] | None:
    if what == "benchmarks":
        from dsmopt.data.benchmarks.builtin import BENCHMARKS

        return [
            {"name": name, "size": each.size, "kind": each.kind, "language": each.language, "credit": each.credit}
            for name, each in BENCHMARKS.items()
        ]
    if what in ("configs", "configurations"):
        from dsmopt.model.config import NAMED
        from dsmopt.model.parameters import THESIS_PARAMETERS

        return [{"name": name, **dict.fromkeys(THESIS_PARAMETERS, "-"), **chosen} for name, chosen in NAMED.items()]
    if what == "parameters":
        from dsmopt.model.parameters import PARAMETERS, applicable, settings

        return [
            {"name": name, "settings": len(settings(name, kind, wide=wide)), "purpose": PARAMETERS[name].sentence}
            for name in applicable(kind, wide=wide)
        ]
    return None
