"""Documents in, counts out: reading, lemmatising, counting and the progress of each."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.progress import Progress

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.documents import Documents, Survey
from dsmopt.data.corpora.extraction import extract
from dsmopt.data.corpora.formats.reading import DOCUMENT_END
from dsmopt.data.corpora.lemmatising import lemmas_of
from dsmopt.data.corpora.lexicon import spellings_json
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.summing import SummedRows
from dsmopt.data.corpora.text import read_text, whole_chunks
from dsmopt.data.corpora.treebank import read_treebank
from dsmopt.data.corpora.windows import Band, WindowJob
from dsmopt.data.corpora.workers import Workers, open_workers
from dsmopt.data.counts.distances import Distances
from dsmopt.data.counts.source import Counts
from dsmopt.errors import DsmoptError
from dsmopt.runtime.cluster import available_cores

_WORTH_WORKERS = 20_000_000  # bytes of files
_MOST_USEFUL_JOBS = 4


def count_documents(
    documents: Documents, options: CountOptions, jobs: int | None, scheduler: str | None, show: bool
) -> Counts:
    survey = documents.survey()
    if options.contexts == "dependency" and survey.tokeniser.kind != "conllu":
        raise DsmoptError(f"Dependency contexts need CoNLL-U, but {survey.first_document} is {survey.format}.")
    options = options.model_copy(update={"language": survey.tokeniser.language})
    with (
        open_workers(_usual_jobs(documents) if jobs is None else jobs, scheduler) as workers,
        Progress(console=Console(stderr=True), disable=not show, redirect_stdout=False) as progress,
    ):
        corpus = read_corpus(documents, survey, options, workers, progress)
        counting = progress.add_task("Counting", total=None)

        def count_bands(job: WindowJob, bands: Sequence[Band]) -> Iterator[Distances | SummedRows]:
            progress.update(counting, total=len(bands), completed=0)
            for part in workers.map_compiled(WindowJob.count, job, bands):
                progress.advance(counting)
                yield part

        frequencies = corpus.frequencies()  # before counting thins the tokens
        counts = extract(corpus, options, count_bands, workers.jobs)
        rows = {word for space in counts.counted for word in space.vocabulary.words}
        counts.spellings_json = spellings_json(corpus, frequencies, rows)
        progress.update(counting, total=1, completed=1)
    return counts


def _size(documents: Documents) -> int:
    return sum(file.stat().st_size for file in documents.files)


def _usual_jobs(documents: Documents) -> int:
    return min(available_cores(), _MOST_USEFUL_JOBS) if _size(documents) >= _WORTH_WORKERS else 1


def read_corpus(
    documents: Documents, survey: Survey, options: CountOptions, workers: Workers, progress: Progress
) -> Corpus:
    """The corpus as numbers, with its lemmas if they are to be counted."""
    language = survey.tokeniser.language
    size = _size(documents)
    reading = progress.add_task("Reading", total=size)
    each = documents.read(survey, lambda size: progress.advance(reading, size))
    if survey.tokeniser.kind == "conllu":
        files = ((document.name, document.texts) for document in each)
        corpus = read_treebank(files, language, with_arcs=options.contexts == "dependency")
    else:
        texts = (text for document in each for texts in (document.texts, [DOCUMENT_END]) for text in texts)
        corpus = read_text(whole_chunks(texts), survey.tokeniser, workers)
    progress.update(reading, completed=size)
    if not options.lemmas:
        corpus.lemmas = None
    else:
        lemmatising = progress.add_task("Lemmatising", total=None)
        corpus.lemmas = lemmas_of(corpus, language, workers.map)
        progress.update(lemmatising, total=1, completed=1)
    return corpus
