"""`dsmopt neighbours`: list a word's nearest words, in one source or in several side by side."""

import math
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.corpus_queries import built_from_text, refuse_with_text, refuse_without_text
from dsmopt.cli.output import print_json, print_table, tell
from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    from dsmopt.api.neighbourhoods import Neighbourhood


def command(
    target: options.Model,
    words: Annotated[
        list[str],
        Argument(
            metavar="[SOURCE]... WORD...",
            help="Any further models' or sources' files; then words, quoted phrases or sums: 'king - man + woman'.",
        ),
    ],
    sources: Annotated[
        list[str] | None, Option("--source", help="A further source, to set side by side. May be repeated.")
    ] = None,
    count: Annotated[int, Option("--count", "-n", min=1, help="How many neighbours.")] = 10,
    among: Annotated[int, Option(min=1, help="Look among this many of the most frequent words.")] = 20_000,
    candidates: Annotated[Path | None, Option(help="Look among the words of this file, one a line.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw a map: .png, .svg or .pdf.")] = None,
    intervals: options.Intervals = False,
    resamples: options.Resamples = None,
    language: options.Language = None,
    config: options.Config = None,
    settings: options.Set = None,
    storage: options.Storage = None,
    search: options.Search = None,
    as_json: options.Json = False,
) -> None:
    """List the most similar words in a saved model, a study's winner or any configuration, or in several."""
    files = list(takewhile(lambda argument: _is_source(Path(argument), intervals), words))
    if len(files) == len(words):
        raise DsmoptError("Give one or more words after the sources.")
    from dsmopt.api.models import load_models
    from dsmopt.api.neighbourhoods import neighbours

    pool = among if candidates is None else _words_in(candidates)
    asked, others, changes = words[len(files) :], [*files, *(sources or [])], ",".join(settings or [])
    resampled = None
    if intervals:
        refuse_with_text(config=config, set=settings, storage=storage, search=search)
        built = {name: built_from_text(name, language, intervals, resamples) for name in [target, *others]}
        models = {name: each.model for name, each in built.items()}
        resampled = {name: each.resampled or () for name, each in built.items()}
    else:
        refuse_without_text(language=language, resamples=resamples)
        models = load_models([target, *others], config, settings=changes, storage=storage, search=search)
    found = neighbours(models, asked, count, among=pool, plot=plot, resampled=resampled)
    if len(models) > 1:
        _print_side_by_side(found, as_json)
    else:
        _print_list(found, as_json)
    if any(_is_level(listed) for each in found for listed in each.lists.values()):
        tell("This model gives several of the nearest words the same similarity. The cosine puts those in order.")
    if plot:
        tell(f"Drew {plot}.")


def _words_in(file: Path) -> list[str]:
    from dsmopt.data.tables.labels import read_word_list

    return read_word_list(file)


def _is_source(path: Path, may_be_folder: bool) -> bool:
    return bool(path.suffix and path.is_file()) or (may_be_folder and path.is_dir())


def _is_level(listed: list[tuple[str, float]]) -> bool:
    """Whether the list starts with equal values, as under a measure that saturates."""
    return len(listed) > 1 and listed[0][1] == listed[1][1]


def _entries(found: "Neighbourhood", name: str) -> list[dict[str, Any]]:
    """Return one model's neighbours, each with all that is known of it."""
    entries: list[dict[str, Any]] = [{"neighbour": word, "similarity": value} for word, value in found.lists[name]]
    for entry, certainty in zip(entries, found.certainties.get(name, ()), strict=False):
        entry |= {key: None if math.isnan(value) else value for key, value in certainty._asdict().items()}
    for entry in entries if name in found.frequencies else ():
        entry["frequency"] = found.frequencies[name][entry["neighbour"]]
    return entries


def _print_list(found: "list[Neighbourhood]", as_json: bool) -> None:
    records = [{"word": each.word, **entry} for each in found for name in each.lists for entry in _entries(each, name)]
    if as_json:
        print_json(records)
        return
    styles = {"word": "", "neighbour": "", "similarity": "z.6g"}
    if found[0].certainties:
        styles |= {"low": "z.3f", "high": "z.3f", "recurs": ".0%"}
    cells = [["" if row[key] is None else format(row[key], style) for key, style in styles.items()] for row in records]
    print_table(list(styles), cells)


def _print_side_by_side(found: "list[Neighbourhood]", as_json: bool) -> None:
    if as_json:
        print_json(list(map(_record, found)))
        return
    for each in found:
        columns = [[_cell(entry, each) for entry in _entries(each, name)] or ["(unknown)"] for name in each.lists]
        overlap = (
            "" if each.overlap is None else f": overlap {each.overlap:.0%}, with {len(each.shared)} in all lists (*)"
        )
        if each.chance_overlap is not None:
            overlap += f". By chance, words of like frequency have {each.chance_overlap:.0%}"
        print(f"{each.word}{overlap}")
        times = {name: f" ({own[each.word]:,.0f} times)" for name, own in each.frequencies.items()}
        print_table([name + times.get(name, "") for name in each.lists], zip_longest(*columns, fillvalue=""))
        if each is not found[-1]:
            print()


def _cell(entry: dict[str, Any], found: "Neighbourhood") -> str:
    parts = [f"{entry['similarity']:z.3f}", entry["neighbour"], "*" * found.is_shared(entry["neighbour"])]
    if "frequency" in entry:
        parts.append(f"({entry['frequency']:,.0f})")
    if entry.get("low") is not None:
        parts.append(f"[{entry['low']:z.2f}, {entry['high']:z.2f}]")
    if "recurs" in entry:
        parts.append(f"recurs {entry['recurs']:.0%}")
    return " ".join(filter(None, parts))


def _record(found: "Neighbourhood") -> dict[str, object]:
    return {
        "word": found.word,
        "frequencies": {name: own[found.word] for name, own in found.frequencies.items()},
        "overlap": found.overlap,
        "chance_overlap": found.chance_overlap,
        "shared": found.shared,
        "lists": {name: _entries(found, name) for name in found.lists},
    }
