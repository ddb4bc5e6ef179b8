"""`dsmopt check`: look at a study's data before searching."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, print_table, tell
from dsmopt.errors import DsmoptError
from dsmopt.scoring.names import UNKNOWN_RULES

if TYPE_CHECKING:
    from dsmopt.study.checking import SetCheck, StudyCheck

_SHOWN = 20


def command(
    study: Annotated[str, Argument(help="A study file, or `demo`.")],
    everything: Annotated[bool, Option("--all", help="List every missing word and repeated pair.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show how the data was read: coverage, missing words, repeated pairs and sets that are too small."""
    from dsmopt.study.checking import check

    checked = check(study)
    if as_json:
        print_json(asdict(checked))
    else:
        for name, one in checked.sources.items() or [("", checked)]:
            print(f"{name}: " * bool(name) + one.source, *(one.corpus.lines() if one.corpus else []), sep="\n")
        print(f"Items with an unknown word {UNKNOWN_RULES[checked.unknown]}.\n")
        _print_coverage(checked)
        limit = None if everything else _SHOWN
        for each in checked.sets:
            _print_details(each, limit)
        for name, one in checked.sources.items():
            for each in one.sets:
                _print_details(replace(each, name=f"{name} on {each.name}", notes=[], repeated=[]), limit)
    if checked.problem:
        raise DsmoptError(checked.problem)
    tell(f"\nThe study can run: dsmopt run {study}")


def _print_coverage(checked: "StudyCheck") -> None:
    sets = checked.sets
    columns: dict[str, list] = {"role": [each.role for each in sets], "set": [each.name for each in sets]}
    columns["known to all" if checked.sources else "covered"] = [f"{each.covered} of {each.items}" for each in sets]
    if not checked.sources:
        columns["missing words"] = [len(each.missing) for each in sets]
    columns["repeated"] = [len(each.repeated) for each in sets]
    columns["smallest clear gap"] = [f"{each.smallest_gap:.3f}" for each in sets]
    print_table(list(columns), zip(*columns.values(), strict=True))
    if checked.sources:
        print()
        rows = [[name, *(each.covered for each in one.sets)] for name, one in checked.sources.items()]
        print_table(["known to", *columns["set"]], rows)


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
    counting = "It counts once." if checked.unit == "texts" else "Every line counts."
    for repeat in checked.repeated[:limit]:
        rated = f", rated {' and '.join(f'{rating:g}' for rating in repeat.ratings)}" if repeat.ratings else ""
        print(f"Repeated: {' – '.join(repeat.words)}, {repeat.times} times{rated}. {counting}")
    if limit and (hidden := len(checked.missing[limit:]) + len(checked.repeated[limit:])):
        print(f"And {hidden} more, which --all lists.")
