"""Documents in, counts out: reading, lemmatising, counting and the progress of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rich.console import Console
from rich.progress import Progress

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.documents import Documents
from dsmopt.data.corpora.extraction import extract
from dsmopt.data.corpora.lemmatising import lemmas_of
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.reader import read_documents
from dsmopt.data.corpora.summary import CorpusSummary
from dsmopt.data.corpora.summing import SummedRows
from dsmopt.data.corpora.windows import Band, WindowJob
from dsmopt.data.corpora.workers import Workers, open_workers
from dsmopt.data.counts.distances import Distances
from dsmopt.data.counts.source import Counts
from dsmopt.errors import DsmoptError
from dsmopt.runtime.allocator import keep_freed_memory
from dsmopt.runtime.processes import available_cores
from dsmopt.runtime.threads import at_most_threads, thread_count

_WORTH_WORKERS = 20_000_000  # bytes of files
_MOST_USEFUL_JOBS = 4


def count_documents(
    documents: Documents, jobs: int | None, scheduler: str | None, show: bool, on_read: Callable[[CorpusSummary], None]
) -> Counts:
    options = documents.options.model_copy(update={"language": documents.tokeniser.language})
    if options.contexts == "dependency" and documents.tokeniser.kind != "conllu":
        raise DsmoptError(f"Dependency contexts need CoNLL-U, but {documents.first.name} is {documents.format}.")
    with (
        at_most_threads(jobs),
        open_workers(usual_jobs(documents) if jobs is None else jobs, scheduler) as workers,
        Progress(console=Console(stderr=True), disable=not show, redirect_stdout=False) as progress,
    ):
        return _count(lemmatised_corpus(documents, workers, progress, on_read), options, workers, progress)


def count_corpus(corpus: Corpus, options: CountOptions, jobs: int | None) -> Counts:
    """Return the counts of a corpus that was read before, and leave it as it is."""
    options = options.model_copy(update={"language": corpus.language})
    with at_most_threads(jobs):
        return _count(replace(corpus, tokens=corpus.tokens.copy()), options, Workers(), Progress(disable=True))


def _count(corpus: Corpus, options: CountOptions, workers: Workers, progress: Progress) -> Counts:
    counting = progress.add_task("Counting", total=None)

    def count_bands(job: WindowJob, bands: Sequence[Band]) -> Iterator[Distances | SummedRows]:
        progress.update(counting, total=len(bands), completed=0)
        for part in workers.map_compiled(WindowJob.count, job, bands):
            progress.advance(counting)
            yield part

    counts = extract(corpus, options, count_bands, max(workers.jobs, thread_count()))
    progress.update(counting, total=1, completed=1)
    return counts


def usual_jobs(documents: Documents) -> int:
    is_small = documents.size is not None and documents.size < _WORTH_WORKERS
    return 1 if is_small else min(available_cores(), _MOST_USEFUL_JOBS)


def lemmatised_corpus(
    documents: Documents, workers: Workers, progress: Progress, on_read: Callable[[CorpusSummary], None]
) -> Corpus:
    """Return the corpus as numbers, with its lemmas if they are to be counted."""
    keep_freed_memory()
    reading = progress.add_task("Reading", total=documents.size if documents.files else None)
    corpus = read_documents(documents, workers, lambda size: progress.advance(reading, size))
    progress.update(reading, total=1, completed=1)
    assert corpus.summary
    on_read(corpus.summary)
    if not documents.lemmatises:
        corpus.lemmas = None
    else:
        lemmatising = progress.add_task("Lemmatising", total=None)
        corpus.lemmas = lemmas_of(corpus, corpus.language, workers.map, is_exact=not documents.options.max_cells)
        progress.update(lemmatising, total=1, completed=1)
    return corpus
