"""`dsmopt neighbours`: list a word's nearest words, in one source or in several side by side."""

from itertools import takewhile, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dsmopt.cli.models import ConfigOption, SetOption, TargetArgument, words_in
from dsmopt.cli.options import SearchOption, StorageOption
from dsmopt.cli.output import JsonOption, print_json, print_table, say
from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    from dsmopt.api.neighbourhoods import Neighbourhood


def command(
    target: TargetArgument,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[SOURCE]... WORD...",
            help="Any further models' or sources' files; then words, quoted phrases or sums: 'king - man + woman'.",
        ),
    ],
    sources: Annotated[
        list[str] | None, typer.Option("--source", help="A further source, to set side by side. May be repeated.")
    ] = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many neighbours.")] = 10,
    among: Annotated[int, typer.Option(min=1, help="Look among this many of the most frequent words.")] = 20_000,
    candidates: Annotated[Path | None, typer.Option(help="Look among the words of this file, one a line.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw a map: .png, .svg or .pdf.")] = None,
    config: ConfigOption = None,
    settings: SetOption = None,
    storage: StorageOption = None,
    search: SearchOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the most similar words in a saved model, a study's winner or any configuration, or in several."""
    files = list(takewhile(lambda argument: Path(argument).suffix and Path(argument).is_file(), words))
    if len(files) == len(words):
        raise DsmoptError("Give one or more words after the sources.")
    from dsmopt.api.models import load_models
    from dsmopt.api.neighbourhoods import neighbours

    pool = among if candidates is None else words_in(candidates)
    asked, others, changes = words[len(files) :], [*files, *(sources or [])], ",".join(settings or [])
    models = load_models([target, *others], config, settings=changes, storage=storage, search=search)
    found = neighbours(models, asked, count, among=pool, plot=plot)
    if len(models) > 1:
        _print_side_by_side(found, as_json)
    else:
        _print_list(found, as_json)
    if any(_is_level(listed) for each in found for listed in each.lists.values()):
        say("This model gives several of the nearest words the same similarity. The cosine puts those in order.")
    if plot:
        say(f"Drew {plot}.")


def _is_level(listed: list[tuple[str, float]]) -> bool:
    """Whether the list starts with equal values, as under a measure that saturates."""
    return len(listed) > 1 and listed[0][1] == listed[1][1]


def _print_list(found: "list[Neighbourhood]", as_json: bool) -> None:
    rows = [(each.word, *neighbour) for each in found for listed in each.lists.values() for neighbour in listed]
    header = ["word", "neighbour", "similarity"]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, [(word, neighbour, f"{value:z.6g}") for word, neighbour, value in rows])


def _print_side_by_side(found: "list[Neighbourhood]", as_json: bool) -> None:
    if as_json:
        print_json(list(map(_record, found)))
        return
    for each in found:
        shared = {word.lower() for word in each.shared}
        columns = [
            [f"{value:z.3f} {word}{' *' if word.lower() in shared else ''}" for word, value in listed] or ["(unknown)"]
            for listed in each.lists.values()
        ]
        overlap = "" if each.overlap is None else f": overlap {each.overlap:.0%}, with {len(shared)} in all lists (*)"
        print(f"{each.word}{overlap}")
        print_table(list(each.lists), zip_longest(*columns, fillvalue=""))
        if each is not found[-1]:
            print()


def _record(found: "Neighbourhood") -> dict[str, object]:
    lists = {
        name: [{"neighbour": word, "similarity": value} for word, value in listed]
        for name, listed in found.lists.items()
    }
    return {"word": found.word, "overlap": found.overlap, "shared": found.shared, "lists": lists}
