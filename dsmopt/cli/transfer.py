"""`dsmopt transfer`: score configurations across sources and benchmarks."""

from typing import Annotated, cast

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, print_table, records_of, tell
from dsmopt.scoring.names import LETTERS


def command(
    studies: Annotated[list[str] | None, Argument(help="Each brings its winner, source and test sets.")] = None,
    configs: options.Configs = None,
    sources: Annotated[list[str] | None, Option("--source", help="More counts or vectors. May be repeated.")] = None,
    benchmarks: options.Benchmarks = None,
    storage: options.Storage = None,
    search: options.Search = None,
    unknown: options.Unknown = None,
    lower_is_similar: options.LowerIsSimilar = False,
    output: options.Table = None,
    as_json: options.Json = False,
) -> None:
    """Score each study's winner, and any configurations, on each source: across corpora, kinds and languages."""
    from dsmopt.api.arguments import UnknownRule
    from dsmopt.api.transferring import transfer
    from dsmopt.report.cells import format_cell
    from dsmopt.report.tables import save_table

    table = transfer(
        studies,
        configs,
        sources,
        benchmarks,
        storage=storage,
        search=search,
        unknown=cast(UnknownRule | None, unknown),
        lower_is_similar=lower_is_similar,
    )
    for reason in filter(None, table["reason"].unique()):
        tell(f"Not scored: {reason}")
    if as_json:
        print_json(records_of(table))
    else:
        shown = table.drop(columns=["signature", "reason"], errors="ignore").rename(columns=LETTERS)
        header = [
            f"whole {LETTERS[name.removeprefix('whole_')]}" if name.startswith("whole_") else name for name in shown
        ]
        print_table(header, [list(map(format_cell, shown, row)) for row in shown.itertuples(index=False)])
    if output:
        save_table(table, output)
