"""`dsmopt status`: how far each run is."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from dsmopt.cli.options import SearchOption, StorageOption
from dsmopt.cli.output import JsonOption, print_json, print_table

if TYPE_CHECKING:
    from dsmopt.store.runs import Run


def command(
    study: Annotated[str | None, typer.Argument(help="A study's file or name. [default: every study]")] = None,
    storage: StorageOption = None,
    search: SearchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the progress and best result of a study's runs, or list every run in the store."""
    from dsmopt.store.runs import load_runs

    states = [_state(run) for run in load_runs(study, storage, search)]
    if as_json:
        return print_json(states)
    header = ["Study", "Run", "State", "Phase one", "Phase two", "Best score"]
    print_table(header, map(_row, states))
    for state in states if study else ():
        if state["best"]:
            settings = ", ".join(f"{name}={setting}" for name, setting in state["best"].items())
            print(f"\nBest of {state['run']}{'' if state['state'] == 'finished' else ' so far'}: {settings}")
    return None


def _state(run: "Run") -> dict[str, Any]:
    winner = run.winner
    return {
        "study": run.name,
        "run": run.label,
        "search": run.search,
        "seed": run.seed,
        "state": "finished" if run.finished else "running" if run.running else "stopped",
        "phases": {phase: {"done": done, "planned": planned} for phase, (done, planned) in run.progress().items()},
        "evaluations": run.evaluations,
        "best": winner and winner.settings(run.kind),
        "score": run.score,
    }


def _row(state: dict[str, Any]) -> list[object]:
    phases = [state["phases"].get(phase) for phase in ("phase1", "phase2")]
    counts = [f"{phase['done']:,} of {phase['planned']:,}" if phase else "-" for phase in phases]
    return [state["study"], state["run"], state["state"], *counts, "-" if state["score"] is None else state["score"]]
