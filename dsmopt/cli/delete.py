"""`dsmopt delete`: remove a study's runs from the store."""

from typing import Annotated

import typer

from dsmopt.cli import options
from dsmopt.cli.output import tell


def command(
    study: Annotated[str, typer.Argument(help="A study's file or name. `dsmopt status` lists the names.")],
    storage: options.Storage = None,
    search: options.Search = None,
    phase_two: Annotated[bool, typer.Option("--phase-two", help="Keep phase one, to select from it anew.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a study's trials from the store, after asking. Files and reports stay."""
    from dsmopt.api.runs import delete
    from dsmopt.store.store import Store

    def confirm(trials: dict[str, int]) -> bool:
        for run, count in trials.items():
            tell(f"{study}, {run}: {count:,} trials{' of phase two' * phase_two}")
        return yes or typer.confirm(f"Delete these from {Store(storage)}?", abort=True, err=True)

    delete(study, storage=storage, search=search, phase_two=phase_two, confirm=confirm)
    tell("Deleted.")
