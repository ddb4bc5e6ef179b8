"""`dsmopt check`: look at a study's data before searching."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from dsmopt.cli.output import JsonOption, print_json, print_table, say
from dsmopt.errors import DsmoptError
from dsmopt.scoring.names import UNKNOWN_RULES

if TYPE_CHECKING:
    from dsmopt.study.checking import SetCheck

_SHOWN = 20


def command(
    study: Annotated[str, typer.Argument(help="A study file, or `demo`.")],
    everything: Annotated[bool, typer.Option("--all", help="List every missing word and repeated pair.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show how the data was read: coverage, missing words, repeated pairs and sets that are too small."""
    from dsmopt.study.checking import check

    checked = check(study)
    sets = checked.sets
    if as_json:
        print_json(asdict(checked))
    else:
        print(checked.source, *(checked.corpus.lines() if checked.corpus else []), sep="\n")
        print(f"Items with an unknown word {UNKNOWN_RULES[checked.unknown]}.\n")
        print_table(
            ["role", "set", "covered", "missing words", "repeated", "smallest clear gap"],
            [
                [s.role, s.name, f"{s.covered} of {s.items}", len(s.missing), len(s.repeated), f"{s.smallest_gap:.3f}"]
                for s in sets
            ],
        )
        for each in sets:
            _print_details(each, None if everything else _SHOWN)
    if checked.problem:
        raise DsmoptError(checked.problem)
    say(f"\nThe study can run: dsmopt run {study}")


def _print_details(checked: "SetCheck", limit: int | None) -> None:
    if checked.notes or checked.missing or checked.repeated:
        print(f"\n{checked.name} ({checked.role})", *checked.notes, sep="\n")
    if checked.missing:
        print_table(
            ["missing word", checked.unit, "reason", "near matches"],
            [
                [entry.word, entry.items, entry.reason, ", ".join(entry.near_matches)]
                for entry in checked.missing[:limit]
            ],
        )
    for repeat in checked.repeated[:limit]:
        rated = f", rated {' and '.join(f'{rating:g}' for rating in repeat.ratings)}" if repeat.ratings else ""
        print(f"Repeated: {' – '.join(repeat.words)}, {repeat.times} times{rated}. Every line counts.")
    if limit and (hidden := len(checked.missing[limit:]) + len(checked.repeated[limit:])):
        print(f"And {hidden} more, which --all lists.")
