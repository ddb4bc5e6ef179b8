"""`dsmopt compare`: configurations or finished searches side by side."""

from itertools import groupby
from typing import Annotated

import typer

from dsmopt.cli.models import BenchmarksOption, ConfigsOption, TableOption
from dsmopt.cli.options import StorageOption
from dsmopt.cli.output import JsonOption, print_json


def command(
    targets: Annotated[list[str], typer.Argument(metavar="STUDY|SOURCE...", help="Study files, counts or vectors.")],
    configs: ConfigsOption = None,
    benchmarks: BenchmarksOption = None,
    storage: StorageOption = None,
    search: Annotated[
        str | None, typer.Option(help="Only this search. With --config, adds its winner; `all` adds every search's.")
    ] = None,
    output: TableOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set finished searches or configurations side by side, with intervals and paired tests against the first."""
    import pandas as pd

    from dsmopt.api.comparing import compared_rows
    from dsmopt.cli.summary import print_side_by_side
    from dsmopt.report.tables import save_table

    rows = compared_rows(targets, configs, benchmarks, storage=storage, search=search)
    records = [row.model_dump() for row in rows]
    if as_json:
        print_json(records)
    else:
        for name, own in groupby(rows, lambda row: row.benchmark):
            metrics = [list(group) for _, group in groupby(own, lambda row: row.metric)]
            covered = " / ".join(dict.fromkeys(f"{row.covered:,}" for row in metrics[0]))
            print(f"{name}: {covered} of {metrics[0][0].items:,} items covered\n")
            for group in metrics:
                print_side_by_side(group)
                print()
    if output:
        save_table(pd.DataFrame(records), output)
