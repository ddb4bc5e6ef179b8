"""`dsmopt build`: make word vectors from a corpus."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, tell


def command(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="Files or folders of text; or counts.")],
    output: options.ModelOutput,
    language: options.Language = None,
    dimensions: Annotated[int | None, Option(help="Default: from 10 to 600, by the size of the corpus.")] = None,
    min_frequency: Annotated[
        int | None, Option(min=1, help="How often the rarest word with a row occurs. Default: 1 to 5, by the corpus.")
    ] = None,
    pretrained: Annotated[
        Path | None, Option(metavar="FILE", help="Downloaded vectors to mix in. The model knows the words of both.")
    ] = None,
    share: Annotated[
        float | None, Option(help="The corpus's part of that mixture. Default: 0.1 to 0.7, by the corpus's size.")
    ] = None,
    lemmas: Annotated[bool | None, Option(help="Let a word's forms borrow from each other. Default: yes.")] = None,
    lowercase: Annotated[bool, Option("--lowercase", help="Make one row, in lower case, for all cases.")] = False,
    phrases: Annotated[bool | None, Option(help="Learn phrases, such as New_York. Default: yes.")] = None,
    format: options.Format = None,
    text_field: options.TextField = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    jobs: Annotated[int | None, Option(min=1, help="How many cores to use. Default: all.")] = None,
    as_json: options.Json = False,
) -> None:
    """Make word vectors from a corpus or counts, with no ratings and no search."""
    from dsmopt.api.building import build

    model = build(
        sources,
        output,
        language=language,
        dimensions=dimensions,
        min_frequency=min_frequency,
        pretrained=pretrained,
        share=share,
        overwrite=overwrite,
        jobs=jobs,
        notify=tell,
        lemmas=lemmas,
        lowercase=lowercase or None,
        phrases=phrases,
        format=format,
        text_field=text_field,
        encoding=encoding,
    )
    if as_json:
        print_json({"output": str(output), "settings": model.settings})
    else:
        is_for_scipy = output.suffix.lower() == ".npz"
        print(f"Wrote {output}." + ("" if is_for_scipy else f" Try it: dsmopt neighbours {output} WORD"))
