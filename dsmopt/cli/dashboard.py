"""`dsmopt dashboard`: browse the trials in optuna-dashboard."""

from typing import Annotated

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import tell


def command(
    study: Annotated[str | None, Argument(help="Show only this study: its file or name.")] = None,
    storage: options.Storage = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="[default: 8080, or any if that is taken]")] = None,
    blocks: Annotated[bool, Option("--blocks", help="Also list the blocks that hold every trial.")] = False,
    wait: Annotated[float, Option(min=0, metavar="SECONDS", help="For a run that is just starting.")] = 60,
) -> None:
    """Watch the runs in optuna-dashboard, read-only and on this machine only, until Ctrl-C."""
    from dsmopt.api.runs import dashboard

    with dashboard(study, storage=storage, port=port, blocks=blocks, wait=wait) as server:
        print(server.address, flush=True)
        for name, page in server.pages.items():
            tell(f"{name}: {page}")
        server.serve()
