"""`dsmopt compare`: configurations or finished searches side by side."""

from typing import Annotated, cast

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, records_of


def command(
    targets: Annotated[list[str], Argument(metavar="STUDY|SOURCE...", help="Study files, counts or vectors.")],
    configs: options.Configs = None,
    benchmarks: options.Benchmarks = None,
    storage: options.Storage = None,
    search: Annotated[
        str | None, Option(help="Only this search. With --config, adds its winner; `all` adds every search's.")
    ] = None,
    unknown: options.Unknown = None,
    lower_is_similar: options.LowerIsSimilar = False,
    output: options.Table = None,
    as_json: options.Json = False,
) -> None:
    """Set finished searches or configurations side by side, with intervals and paired tests against the first."""
    from dsmopt.api.arguments import UnknownRule
    from dsmopt.api.comparing import compare
    from dsmopt.cli.summary import print_scores
    from dsmopt.report.tables import save_table
    from dsmopt.scoring.score_row import ScoreRow

    table = compare(
        targets,
        configs,
        benchmarks,
        storage=storage,
        search=search,
        unknown=cast(UnknownRule | None, unknown),
        lower_is_similar=lower_is_similar,
    )
    if as_json:
        print_json(records_of(table))
    else:
        print_scores(list(map(ScoreRow.model_validate, records_of(table))))
    if output:
        save_table(table, output)
