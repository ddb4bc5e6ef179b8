"""`dsmopt similarity`: score new pairs of words."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.corpus_queries import built_from_text, refuse_with_text, refuse_without_text
from dsmopt.cli.output import print_json, print_table, tell
from dsmopt.errors import DsmoptError, warn

if TYPE_CHECKING:
    from dsmopt.api.evidence import Reasons
    from dsmopt.data.corpora.corpus import Corpus
    from dsmopt.engine.model import Estimates, Model


def command(
    target: options.Model,
    words: Annotated[list[str] | None, Argument(help="Words or quoted phrases, two for each pair.")] = None,
    file: Annotated[
        Path | None, Option(help="A table of pairs (CSV, TSV, xlsx). It comes back with a column `similarity`.")
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="The table's two columns of words: titles, or positions from 1.")
    ] = None,
    sheet: Annotated[str | None, Option(help="The workbook's sheet.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the table here: .csv, .tsv or .xlsx. [default: print]")
    ] = None,
    overwrite: options.Overwrite = False,
    rating_scale: Annotated[
        bool, Option("--rating-scale", help="Give values on the scale of the study's ratings, in the same order.")
    ] = False,
    norms: Annotated[
        bool, Option("--norms", help="Add each word's frequency and density. A table may have one word a row.")
    ] = False,
    intervals: options.Intervals = False,
    resamples: options.Resamples = None,
    why: Annotated[
        bool, Option("--why", help="Name the contexts that the words share. A corpus as MODEL gives sentences.")
    ] = False,
    corpus: Annotated[str | None, Option(help="The text in which --why finds a saved model's contexts.")] = None,
    language: options.Language = None,
    config: options.Config = None,
    settings: options.Set = None,
    storage: options.Storage = None,
    search: options.Search = None,
    as_json: options.Json = False,
) -> None:
    """Give the similarity of pairs of words in a saved model, a study's winner or any configuration."""
    words = words or []
    _check_pairs(words, file, for_table=any([columns, sheet, output]), why=why, corpus=corpus)
    from dsmopt.api.models import load_model
    from dsmopt.api.pair_columns import with_columns
    from dsmopt.data.sources.outputs import check_output_file

    if output:
        check_output_file(output.expanduser(), [target, file], overwrite=overwrite)
    text = resampled = None
    if intervals or (why and _is_text(target)):
        refuse_with_text(config=config, set=settings, storage=storage, search=search, rating_scale=rating_scale)
        model, text, resampled = built_from_text(target, language, intervals, resamples)
    else:
        refuse_without_text(language=not corpus and language, resamples=resamples)
        changes = ",".join(settings or [])
        model = load_model(target, config, settings=changes, rating_scale=rating_scale, storage=storage, search=search)
    if file:
        from dsmopt.api.pair_tables import add_similarities

        to = output or (None if as_json else sys.stdout)
        estimates = add_similarities(
            model, file, to, columns=columns, sheet=sheet, norms=norms, resampled=resampled, overwrite=overwrite
        )
    else:
        pairs = zip(words[::2], words[1::2], strict=True)
        estimates = with_columns(model, model.estimate(pairs), norms=norms, resampled=resampled)
    found = _reasons(model, estimates, corpus or text, language) if why else []
    if as_json:
        print_json(_records(estimates, found))
    elif output:
        print(f"Wrote {len(estimates.pairs):,} {_unit(estimates)} to {output}.")
    elif not file:
        _print_pairs(estimates)
        _print_reasons(estimates, found)
    if file:
        _tell_of_gaps(estimates)
    model.warn_of(estimates.unknown, estimates.guessed)


def _check_pairs(words: list[str], file: Path | None, *, for_table: bool, why: bool, corpus: str | None) -> None:
    if len(words) % 2 or bool(words) == bool(file):
        raise DsmoptError("Give either two words for each pair, or a table of pairs with --file.")
    if words and for_table:
        raise DsmoptError("--columns, --sheet and --output go with --file.")
    if (why and file) or (corpus and not why):
        raise DsmoptError("--why explains the pairs that you type, and --corpus goes with --why.")


def _is_text(target: str) -> bool:
    from dsmopt.api.resampling import is_text

    return is_text(target)


def _reasons(
    model: "Model", estimates: "Estimates", text: "str | Corpus | None", language: str | None
) -> "list[Reasons]":
    from dsmopt.api.evidence import reasons
    from dsmopt.api.resampling import corpus_of

    corpus = corpus_of(text, tell, language=language) if isinstance(text, str) else text
    return list(reasons(model, estimates.pairs, corpus))


def _unit(estimates: "Estimates") -> str:
    return "words" if len(estimates.pairs[0]) == 1 else "pairs"


def _tell_of_gaps(estimates: "Estimates") -> None:
    of_all = f"of {len(estimates.pairs):,} {_unit(estimates)}"
    if noted := [note for note in estimates.notes if note]:
        tell(f"{len(noted):,} {of_all} have a note, such as: {noted[0]}.")
    if missed := sum(map(math.isnan, estimates.similarities.tolist())):
        warn(f"{missed:,} {of_all} have no {'similarity' if _unit(estimates) == 'pairs' else 'density'}.")


def _records(estimates: "Estimates", found: "list[Reasons]") -> list[dict[str, object]]:
    records, guessed = [], set(estimates.guessed)
    for at, (pair, value) in enumerate(zip(estimates.pairs, estimates.similarities.tolist(), strict=True)):
        record: dict[str, object] = {"word": pair[0]}
        if len(pair) == 2:
            record = {"word1": pair[0], "word2": pair[1], "similarity": None if math.isnan(value) else value}
        record["known"] = not math.isnan(value) and guessed.isdisjoint(pair)
        record |= {title: values[at] for title, values in estimates.columns.items()}
        if estimates.notes[at]:
            record["note"] = estimates.notes[at]
        if found:
            record["shared_neighbours" if found[at].are_neighbours else "contexts"] = found[at].contexts
            record["sentences"] = found[at].sentences
        records.append(record)
    return records


def _print_pairs(estimates: "Estimates") -> None:
    values = ["" if math.isnan(value) else f"{value:z.6g}" for value in estimates.similarities]
    others = [["" if value is None else value for value in column] for column in estimates.columns.values()]
    rows = [(*pair, *cells) for pair, *cells in zip(estimates.pairs, values, *others, estimates.notes, strict=True)]
    print_table(["word1", "word2", "similarity", *estimates.columns, "note" if any(estimates.notes) else ""], rows)


def _print_reasons(estimates: "Estimates", found: "list[Reasons]") -> None:
    for (first, second), reasons in zip(estimates.pairs, found, strict=False):
        kind = "neighbours" if reasons.are_neighbours else "contexts"
        print(f"\nThe {kind} that {first} and {second} share: {', '.join(reasons.contexts) or 'none'}")
        for context, sentences in zip(reasons.contexts, reasons.sentences, strict=False):
            print("\n    ".join([f"  {context}", *filter(None, sentences)]))
    if any(reasons.are_neighbours for reasons in found):
        tell("This model keeps no contexts. To see them, with sentences, name its text with --corpus.")
