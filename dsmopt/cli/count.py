"""`dsmopt count`: turn a corpus into a counts file."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, print_table, tell

_NOT_OPTIONS = ("corpus", "output", "jobs", "scheduler", "as_json")


def command(
    corpus: Annotated[list[str], Argument(help="Files, folders, archives or quoted patterns; plain or compressed.")],
    output: Annotated[Path, Option("--output", "-o", help="The counts file to write.")],
    language: Annotated[str | None, Option(help="en, es, hu or another ISO code. Default: told from the text.")] = None,
    preset: Annotated[str, Option(help="dc, lc, ec or wide: the defaults of the options below.")] = "dc",
    format: Annotated[
        str | None,
        Option(
            help="raw, tokenised, tagged, conllu, vertical, json, table, numbered, wikiextractor, xml or html. "
            "Default: told from the text."
        ),
    ] = None,
    text_field: Annotated[
        str | None, Option(help="The JSON field, table column or XML element with the text; or several: a,b.")
    ] = None,
    encoding: Annotated[str | None, Option(help="Default: UTF-8, or what XML and HTML declare.")] = None,
    contexts: Annotated[str | None, Option(help="window, positional or dependency.")] = None,
    window: Annotated[int | None, Option(help="Neighbours on each side.")] = None,
    max_window: Annotated[int | None, Option(help="Count this far, so that a study can try wider windows.")] = None,
    positions: Annotated[
        int | None, Option(help="Also keep which word stands at each place this far to the left and right (0 to 5).")
    ] = None,
    topic_window: Annotated[
        int | None, Option(help="Also keep a window this wide over the text with its commonest words thinned out.")
    ] = None,
    max_contexts: Annotated[int | None, Option(help="Only this many of the commonest words serve as contexts.")] = None,
    max_cells: Annotated[
        int | None, Option(help="Thin the counts so that they keep about this many cells at most.")
    ] = None,
    weights: Annotated[str | None, Option(help="Distance weights: quadratic, linear or uniform.")] = None,
    min_frequency: Annotated[int | None, Option(help="Leave out words and contexts that occur less often.")] = None,
    word_limit: Annotated[int | None, Option(help="Treat words as unknown unless they occur more often.")] = None,
    subsample: Annotated[float | None, Option(help="Thin out words above this relative frequency; 0: off.")] = None,
    close_gaps: Annotated[bool | None, Option(help="Let windows reach over rare and subsampled tokens.")] = None,
    seed: Annotated[int, Option(help="The seed of subsampling.")] = 0,
    lemmas: Annotated[bool | None, Option(help="Count lemmas, not surface forms.")] = None,
    pos: Annotated[bool | None, Option(help="With tagged input, make a space for each part of speech.")] = None,
    lowercase: Annotated[bool | None, Option(help="With the preset wide, make one row for all cases.")] = None,
    phrases: Annotated[bool | None, Option(help="With the preset wide, learn phrases. Default: yes.")] = None,
    sentences: Annotated[bool | None, Option(help="Stop windows at sentence ends as well as line ends.")] = None,
    join_lines: Annotated[
        bool | None, Option(help="Let only an empty line stop a window. Default: where lines are seen to be wrapped.")
    ] = None,
    jobs: Annotated[int | None, Option(min=1, help="Processes. Default: 1, or up to 4 for a large corpus.")] = None,
    scheduler: Annotated[str | None, Option(help="Count on the Dask cluster at this address.")] = None,
    as_json: options.Json = False,
) -> None:
    """Count the co-occurrences in a corpus."""
    settings = {name: value for name, value in locals().items() if name not in _NOT_OPTIONS}

    from dsmopt.data.corpora import CorpusSummary, CountOptions, count
    from dsmopt.data.counts.file import check_destination, save_counts

    check_destination(output.expanduser())
    summaries: list[CorpusSummary] = []
    chosen = CountOptions.of(**settings)
    counts = count(corpus, chosen, jobs=jobs, scheduler=scheduler, progress=True, on_read=summaries.append)
    [read] = summaries
    save_counts(counts, output)

    spaces = [
        {"space": space.name or "all", "words": len(space.vocabulary.words), "features": len(space.features)}
        | {"cells": space.cells}
        for space in counts.counted
    ]
    if as_json:
        summary = {"output": str(output), "language": counts.language, "tokens": counts.corpus_tokens}
        print_json(summary | {"fingerprint": counts.fingerprint, "spaces": spaces, "read": asdict(read)})
    else:
        tell(f"Counted {counts.corpus_tokens:,} tokens into {output}.")
        print(*read.lines(), sep="\n", end="\n\n")
        print_table(list(spaces[0]), [list(space.values()) for space in spaces])
