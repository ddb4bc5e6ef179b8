"""`dsmopt dashboard`: browse the trials in optuna-dashboard."""

from typing import Annotated

import typer

from dsmopt.cli.options import StorageOption
from dsmopt.cli.output import say


def command(
    study: Annotated[str | None, typer.Argument(help="Print the links of this study only.")] = None,
    storage: StorageOption = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="[default: 8080, or any if that is taken]")] = None,
) -> None:
    """Serve optuna-dashboard on this machine only, until Ctrl-C."""
    from dsmopt.runs.dashboard import dashboard

    server, pages = dashboard(storage, port, study)
    with server:
        print(f"http://{server.server_address[0]!s}:{server.server_port}/dashboard/", flush=True)
        for name, page in pages.items():
            say(f"{name}: {page}")
        server.serve_forever()
