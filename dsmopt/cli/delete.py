"""`dsmopt delete`: remove a study's runs from the store."""

from typing import Annotated

import typer

from dsmopt.cli.options import SearchOption, StorageOption
from dsmopt.cli.output import say


def command(
    study: Annotated[str, typer.Argument(help="A study's file or name. `dsmopt status` lists the names.")],
    storage: StorageOption = None,
    search: SearchOption = None,
    phase_two: Annotated[bool, typer.Option("--phase-two", help="Keep phase one, to select from it anew.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a study's trials from the store, after asking. Files and reports stay."""
    from dsmopt.store.deleting import delete_run
    from dsmopt.store.record import HEURISTIC
    from dsmopt.store.runs import load_runs

    runs = load_runs(study, storage, search or (HEURISTIC if phase_two else None))
    for run in runs:
        trials = f"{run.done('phase2'):,} trials of phase two" if phase_two else f"{run.done():,} trials"
        say(f"{run.name}, {run.label}: {trials}")
    if not yes:
        typer.confirm(f"Delete these from {runs[0].store}?", abort=True, err=True)
    for run in runs:
        delete_run(run, phase_two_only=phase_two)
    runs[0].store.database.compact()
    say("Deleted.")
