"""`dsmopt compare`: configurations or finished searches side by side."""

from itertools import groupby
from typing import Annotated, cast

import typer

from dsmopt.cli.models import BenchmarksOption, ConfigsOption, TableOption
from dsmopt.cli.options import StorageOption
from dsmopt.cli.output import JsonOption, print_json

UnknownOption = Annotated[
    str | None,
    typer.Option(
        help="`drop` items that a model does not know, or give an unknown word similarity `zero`. [default: drop]"
    ),
]
LowerIsSimilarOption = Annotated[
    bool, typer.Option("--lower-is-similar", help="The ratings are distances or reaction times.")
]


def command(
    targets: Annotated[list[str], typer.Argument(metavar="STUDY|SOURCE...", help="Study files, counts or vectors.")],
    configs: ConfigsOption = None,
    benchmarks: BenchmarksOption = None,
    storage: StorageOption = None,
    search: Annotated[
        str | None, typer.Option(help="Only this search. With --config, adds its winner; `all` adds every search's.")
    ] = None,
    unknown: UnknownOption = None,
    lower_is_similar: LowerIsSimilarOption = False,
    output: TableOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set finished searches or configurations side by side, with intervals and paired tests against the first."""
    from dsmopt.api.arguments import UnknownRule
    from dsmopt.api.comparing import compare
    from dsmopt.cli.summary import print_side_by_side
    from dsmopt.report.tables import save_table
    from dsmopt.scoring.names import LETTERS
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
    records = table.astype(object).where(table.notna(), None).to_dict("records")
    if as_json:
        print_json(records)
    else:
        for name, own in groupby(map(ScoreRow.model_validate, records), lambda row: row.benchmark):
            metrics = [list(group) for _, group in groupby(own, lambda row: row.metric)]
            first, covered = metrics[0][0], " / ".join(dict.fromkeys(f"{row.covered:,}" for row in metrics[0]))
            common = f"; compared on the {first.scored:,} that every model knows" if first.scored < first.items else ""
            print(f"{name}: {covered} of {first.items:,} items covered{common}\n")
            for group in metrics:
                print_side_by_side(group)
                if common:
                    scores = ", ".join(f"{row.whole_score:z.3f}" for row in group)
                    print(f"{LETTERS[group[0].metric]} on all items, with similarity 0 for an unknown word: {scores}")
                print()
    if output:
        save_table(table, output)
