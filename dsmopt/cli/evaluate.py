"""`dsmopt evaluate`: score one configuration."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, print_table, tell
from dsmopt.scoring.names import UNKNOWN_RULES

if TYPE_CHECKING:
    from dsmopt.data.benchmarks.benchmark import Benchmark
    from dsmopt.model.config import Config


def command(
    source: Annotated[str, Argument(help="A saved model, or a file of counts or word vectors.")],
    benchmark: Annotated[
        str, Argument(help="A built-in benchmark, or a file of pairs, labelled texts, categories and so on.")
    ],
    config: Annotated[str | None, Option(help="A named configuration. [default: Cos-PPmi or Cos]")] = None,
    settings: options.Set = None,
    unknown: Annotated[str, Option(help="An unknown word has similarity `zero`, or we `drop` its item.")] = "zero",
    columns: Annotated[str | None, Option(help="The benchmark's columns, as in word1,word2,score or 1,2,4.")] = None,
    sheet: Annotated[str | None, Option(help="The benchmark's sheet, in an Excel file.")] = None,
    lower_is_similar: options.LowerIsSimilar = False,
    kind: Annotated[
        str | None,
        Option(
            help="The benchmark's kind, if it cannot be told: pairs, questions, yes-no, categories, labelled, "
            "text-pairs or analogies."
        ),
    ] = None,
    seed: Annotated[int, Option(help="Picks the unrelated pairs, where the benchmark lists none.")] = 0,
    language: Annotated[str | None, Option(help="Picks the stop list. [default: the source's]")] = None,
    stop_words: Annotated[Path | None, Option(metavar="FILE", help="A stop list, a word on each line.")] = None,
    svd_words: Annotated[
        str | None, Option(metavar="N|FILE", help="Fit SVD on this many frequent words, or on a list of words.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Score one configuration on one benchmark."""
    from dsmopt.api.evaluation import engine_for, score_table
    from dsmopt.api.models import is_model, load_model
    from dsmopt.data.benchmarks.loading import load_benchmark
    from dsmopt.data.sources.loading import load
    from dsmopt.data.tables.labels import read_word_list
    from dsmopt.engine.configs import as_config
    from dsmopt.runtime.jit import first_run_notice

    items = load_benchmark(
        benchmark, columns=columns, sheet=sheet, lower_is_similar=lower_is_similar, kind=kind, seed=seed
    )
    basis = (int(svd_words) if svd_words.isdecimal() else read_word_list(svd_words)) if svd_words else None
    if notice := first_run_notice():
        tell(notice)
    if is_model(source) and not (config or settings or language or stop_words or basis):
        model = load_model(source)
        engine, chosen = model.engine, model.config
    else:
        data = load(source, language=language)
        chosen = as_config(",".join(settings or []), data, base=as_config(config, data))
        engine = engine_for(data, stop_words=read_word_list(stop_words) if stop_words else None, svd_words=basis)
    table = score_table(engine, items, [chosen], unknown)
    row = {name: None if isinstance(value, float) and math.isnan(value) else value for name, (value,) in table.items()}
    if as_json:
        print_json(row)
    else:
        _print_row(row, items, chosen, engine.source.kind, unknown)


def _print_row(row: dict[str, Any], items: "Benchmark", chosen: "Config", kind: str, unknown: str) -> None:
    used = chosen.effective().settings(kind)
    if used.get("Weight", chosen.Weight) != chosen.Weight:
        used["Weight"] += f" ({chosen.VecSim} brings its own weights)"
    scores = [(name, value) for name, value in row.items() if isinstance(value, float)]
    if unknown == "drop" or row["covered"] == row["items"]:  # they would only repeat the others
        scores = [(name, value) for name, value in scores if not name.startswith("known_")]
    coverage = f"{row['covered']} of {row['items']} {items.unit}; those with an unknown word {UNKNOWN_RULES[unknown]}"
    print_table(
        ["benchmark", items.name], [*used.items(), *scores, ("covered", coverage), ("signature", row["signature"])]
    )
