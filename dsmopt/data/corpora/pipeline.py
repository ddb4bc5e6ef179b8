"""Files in, counts out: reading, counting and the progress of both."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import Progress

from dsmopt.data.corpora.corpus import Corpus, require_memory
from dsmopt.data.corpora.extraction import extract
from dsmopt.data.corpora.files import detect_format, language_of_text, read_blocks, sample
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.text import read_text
from dsmopt.data.corpora.treebank import read_treebank
from dsmopt.data.corpora.windows import Band, WindowJob
from dsmopt.data.counts.distances import Distances
from dsmopt.data.counts.source import Counts
from dsmopt.errors import DsmoptError
from dsmopt.runtime.cluster import open_cluster

if TYPE_CHECKING:
    from distributed import Client

_WAIT_FOR_WORKERS_SECONDS = 30
_BYTES_PER_TOKEN = 4
_CHARACTERS_PER_TOKEN = {"tagged": 9, "conllu": 40}
_CHARACTERS_TO_JUDGE_BY = 1 << 24


def count_files(files: Sequence[Path], options: CountOptions, jobs: int, scheduler: str | None, show: bool) -> Counts:
    if jobs < 1:
        raise DsmoptError(f"jobs must be at least 1, not {jobs}.")
    options = _completed(files, options)
    with ExitStack() as stack:
        # Before the reading, so that a wrong address is reported at once.
        client = stack.enter_context(open_cluster(jobs, scheduler)) if scheduler or jobs > 1 else None
        progress = stack.enter_context(Progress(console=Console(stderr=True), disable=not show, redirect_stdout=False))
        corpus = _read(files, options, progress)
        counting = progress.add_task("Counting", total=None)

        def count_bands(job: WindowJob, bands: Sequence[Band]) -> Iterator[Distances]:
            progress.update(counting, total=len(bands))
            for part in _on_cluster(client, job, bands) if client else map(job.count, bands):
                progress.advance(counting)
                yield part

        counts = extract(corpus, options, count_bands, workers=max(len(client.nthreads()), 1) if client else 1)
        progress.update(counting, total=1, completed=1)
    return counts


def _on_cluster(client: "Client", job: WindowJob, bands: Sequence[Band]) -> Iterator[Distances]:
    """Every worker gets the tokens once, so any of them can take over the bands of one that is lost."""
    from distributed import KilledWorker

    try:
        [shared] = client.scatter([job], broadcast=True, hash=False, timeout=_WAIT_FOR_WORKERS_SECONDS)
        futures = [client.submit(WindowJob.count, shared, band, pure=False) for band in bands]
        while futures:
            yield futures.pop(0).result()
    except (CancelledError, KilledWorker, OSError) as error:
        raise DsmoptError(f"The Dask cluster has no workers, or was lost ({error!r}). Count again.") from None


def _completed(files: Sequence[Path], options: CountOptions) -> CountOptions:
    """The options with the format and the language filled in."""
    layout = options.format or detect_format(files, options.encoding)
    if options.contexts == "dependency" and layout != "conllu":
        raise DsmoptError(f"Dependency contexts need CoNLL-U, but {files[0]} is {layout} text.")
    language = options.language
    if language is None:
        largest = sorted(files, key=lambda file: (-file.stat().st_size, file.name))[:20]
        language = language_of_text("\n".join(sample(file, options.encoding) for file in largest), layout)
    return options.model_copy(update={"format": layout, "language": language})


def _read(files: Sequence[Path], options: CountOptions, progress: Progress) -> Corpus:
    total = sum(file.stat().st_size for file in files)
    reading = progress.add_task("Reading", total=total)
    done = characters = 0
    bytes_per_character = _BYTES_PER_TOKEN / _CHARACTERS_PER_TOKEN.get(options.format or "", 5)

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress.advance(reading, size)

    def blocks(file: Path) -> Iterator[str]:
        nonlocal characters
        for block in read_blocks(file, options.encoding, advance):
            characters += len(block)
            if characters > _CHARACTERS_TO_JUDGE_BY:
                to_come = characters * (total - done) / done
                require_memory(to_come * bytes_per_character, "Reading the corpus", "Count a part of it.")
            yield block

    if options.format == "conllu":
        return read_treebank(((file, blocks(file)) for file in files), with_arcs=options.contexts == "dependency")
    return read_text(map(blocks, files), options)
