"""Files in, counts out: reading, counting and the progress of both."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from dsmopt.data.counting.corpus import Corpus, require_memory
from dsmopt.data.counting.extraction import extract
from dsmopt.data.counting.files import detect_format, read_blocks, sample
from dsmopt.data.counting.options import CountOptions
from dsmopt.data.counting.text import read_text
from dsmopt.data.counting.treebank import read_treebank
from dsmopt.data.counting.windows import Band, WindowJob
from dsmopt.data.distances import Distances
from dsmopt.data.languages import guess_language
from dsmopt.data.sources import Counts
from dsmopt.errors import DsmoptError

_BYTES_PER_CHARACTER = 0.8  # four for a token, which with its space is about five characters
_CHARACTERS_TO_JUDGE_BY = 1 << 24


def count_files(files: Sequence[Path], options: CountOptions, jobs: int, scheduler: str | None, show: bool) -> Counts:
    options = _completed(files, options)
    with Progress(console=Console(stderr=True), disable=not show, redirect_stdout=False) as progress:
        corpus = _read(files, options, progress)
        counting = progress.add_task("Counting", total=None)

        def count_bands(job: WindowJob, bands: Sequence[Band]) -> Iterator[Distances]:
            progress.update(counting, total=len(bands))
            for part in map(job.count, bands):
                progress.advance(counting)
                yield part

        counts = extract(corpus, options, count_bands)
        progress.update(counting, total=1, completed=1)
    return counts


def _completed(files: Sequence[Path], options: CountOptions) -> CountOptions:
    """The options with the format and the language filled in."""
    layout = options.format or detect_format(files, options.encoding)
    if options.contexts == "dependency" and layout != "conllu":
        raise DsmoptError(f"Dependency contexts need CoNLL-U, but {files[0]} is {layout} text.")
    language = options.language
    if language is None:
        largest = sorted(files, key=lambda file: (-file.stat().st_size, file.name))[:20]
        text = "\n".join(sample(file, options.encoding) for file in largest)
        if layout == "conllu":
            text = " ".join(line.split("\t")[1] for line in text.split("\n") if "\t" in line)
        separators = "_/" if layout == "tagged" else "_"
        language = guess_language(token.split(separators[0])[0].split(separators[-1])[0] for token in text.split())
    return options.model_copy(update={"format": layout, "language": language})


def _read(files: Sequence[Path], options: CountOptions, progress: Progress) -> Corpus:
    total = sum(file.stat().st_size for file in files)
    reading = progress.add_task("Reading", total=total)
    done = characters = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress.advance(reading, size)

    def blocks(file: Path) -> Iterator[str]:
        nonlocal characters
        for block in read_blocks(file, options.encoding, advance):
            characters += len(block)
            if characters > _CHARACTERS_TO_JUDGE_BY and options.format != "conllu":
                to_come = characters * (total - done) / done
                require_memory(to_come * _BYTES_PER_CHARACTER, "Reading the corpus", "Count a part of it.")
            yield block

    if options.format == "conllu":
        return read_treebank(((file, blocks(file)) for file in files), with_arcs=options.contexts == "dependency")
    return read_text(map(blocks, files), options)
