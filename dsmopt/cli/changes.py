"""`dsmopt changes`: find the words that two corpora use differently."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, print_table, tell

_PRINTED = 15


def command(
    a: Annotated[str, Argument(metavar="A", help="A corpus: a file, a folder or a quoted pattern. Or one table.")],
    b: Annotated[str | None, Argument(metavar="[B]", help="The corpus to compare it with.")] = None,
    by: Annotated[str | None, Option(metavar="COLUMN", help="The column whose two values part the table A.")] = None,
    groups: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="The two values to compare, where that column has more.")
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", metavar="NAME", help="Write the table NAME.csv and the page NAME.html.")
    ] = Path("changes"),
    min_frequency: Annotated[int, Option(help="Test the words that each corpus has this often.")] = 20,
    lemmas: Annotated[bool, Option(help="Compare lemmas, and not words in lower case.")] = False,
    language: options.Language = None,
    format: options.Format = None,
    text_field: options.TextField = None,
    encoding: options.Encoding = None,
    seed: Annotated[int, Option(min=0, help="It picks the shuffles.")] = 0,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Rank the words of two corpora by how surely their use differs, against shuffles of their documents."""
    from dsmopt.api.changes import changes, output_files

    table = changes(
        a,
        b,
        by=by,
        groups=groups,
        output=output,
        min_frequency=min_frequency,
        lemmas=lemmas,
        seed=seed,
        overwrite=overwrite,
        notify=tell,
        language=language,
        format=format,
        text_field=text_field,
        encoding=encoding,
    )
    if as_json:
        print_json(table.to_dict("records"))
    else:
        rows = [
            (row.word, f"{row.change:.2f}", f"{row.q:.2g}", row.lost, row.gained)
            for row in table.head(_PRINTED).itertuples()
        ]
        print_table(["word", "change", "q", "lost", "gained"], rows)
    tell("Wrote every word to {}, and maps and sentences to {}.".format(*output_files(output)))
