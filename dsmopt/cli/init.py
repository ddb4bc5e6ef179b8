"""`dsmopt init`: write a study file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmopt.cli.output import tell


def command(
    files: Annotated[
        list[str] | None, Argument(help="Counts, vectors or a corpus; then any ratings or labelled texts.")
    ] = None,
    ratings: Annotated[
        list[str] | None, Option(help="A file, a folder of word lists or a built-in name; may be repeated.")
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="The study file to write.")] = Path("study.toml"),
    language: Annotated[str | None, Option(help="An ISO code such as en. Default: told from the words.")] = None,
    force: Annotated[bool, Option("--force", help="Replace the study file if it exists.")] = False,
) -> None:
    """Write a commented study file for your files.

    One set of ratings is split three ways, and a second is a further test set. Of three or more, the first two
    choose the winner. With none, the language's built-in sets are used. A table of texts, given alone, is also the
    corpus.
    """
    from dsmopt.study.starter import init

    for line in str(init(files or [], ratings or [], output=output, language=language, force=force)).splitlines():
        tell(line)
    print(f"Wrote {output}. Next: dsmopt check {output}")
