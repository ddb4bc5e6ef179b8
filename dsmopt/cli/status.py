"""`dsmopt status`: how far each run is."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from dsmopt.cli import options
from dsmopt.cli.output import print_json, print_table

if TYPE_CHECKING:
    from dsmopt.api.runs import Status


def command(
    study: Annotated[str | None, Argument(help="A study's file or name. [default: every study]")] = None,
    storage: options.Storage = None,
    search: options.Search = None,
    as_json: options.Json = False,
) -> None:
    """Show the progress and best result of a study's runs, or list every run in the store."""
    from dsmopt.api.runs import status

    runs = status(study, storage=storage, search=search)
    if as_json:
        return print_json([run.model_dump() for run in runs])
    print_table(["Study", "Run", "State", "Phase one", "Phase two", "Best score"], map(_row, runs))
    for run in runs if study else ():
        if run.best:
            settings = ", ".join(f"{name}={setting}" for name, setting in run.best.items())
            print(f"\nBest of {run.run}{'' if run.state == 'finished' else ' so far'}: {settings}")
    return None


def _row(run: "Status") -> list[object]:
    phases = map(run.phases.get, ("phase1", "phase2"))
    counts = [f"{phase.done:,} of {phase.planned:,}" if phase else "-" for phase in phases]
    return [run.study, run.run, run.state, *counts, "-" if run.score is None else run.score]
