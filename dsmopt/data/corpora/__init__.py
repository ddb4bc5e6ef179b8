"""From a corpus to counts. The kernels load on first use, so that reading a study file does not wait for Numba."""

import atexit
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

from dsmopt import __version__
from dsmopt.data.corpora.files import Paths, each_path, find_files
from dsmopt.data.corpora.in_memory import Corpora, paths_or_texts
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.summary import CorpusSummary
from dsmopt.errors import DsmoptError
from dsmopt.runtime.caches import cache_folder, mark_used, trim

if TYPE_CHECKING:
    from dsmopt.data.corpora.corpus import Corpus
    from dsmopt.data.counts.source import Counts

__all__ = [
    "COUNTING_VERSION",
    "CorpusSummary",
    "CountOptions",
    "cached_counts",
    "cached_summary",
    "corpus_language",
    "count",
    "read_corpus",
]

MOST_CACHED_BYTES = 10 << 30
MOST_CACHED_CORPORA = 20
COUNTING_VERSION = 3  # raised whenever the same files come to give other counts


def count(
    paths: "Corpora | Corpus | None" = None,
    options: CountOptions | None = None,
    *,
    texts: Iterable[str | None] | None = None,
    exclude: Paths = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    on_read: Callable[[CorpusSummary], None] = CorpusSummary.warn,
    **settings: str | float | bool | None,
) -> "Counts":
    """Count the co-occurrences in a corpus.

    Parameters
    ----------
    paths
        Files, folders, archives or glob patterns; or else lists of tokens, or a pandas Series of texts.
        Tokens are kept as given, and get lemmas only with `lemmas=True`. An iterator is read once.
    options
        How to read and count. By default, the preset `dc`.
    texts
        Any iterable of strings, in place of `paths`. Empty and missing ones are skipped and counted.
    exclude
        Files and folders that are never corpus, such as ratings that lie among the texts.
    jobs
        The number of local processes that share the work: by default one, or up to four for 20 MB of files or more.
        The counts are the same for any number.
    scheduler
        The address of a Dask cluster to use instead.
    progress
        Show progress bars.
    on_read
        Gets the summary of what was read. By default, what was left out is a warning.
    **settings
        Fields of `CountOptions`, which override `options`, as in `count("corpus/", language="es", window=5)`.

    Returns
    -------
    Counts
        A source for studies and models; `save_counts` keeps it.
    """
    from dsmopt.data.corpora.corpus import Corpus
    from dsmopt.data.corpora.documents import Documents
    from dsmopt.data.corpora.pipeline import count_corpus, count_documents

    if isinstance(paths, Corpus):
        return count_corpus(paths, _with_settings(options, settings), jobs)
    documents = Documents(paths_or_texts(paths, texts), _with_settings(options, settings), exclude)
    _refuse_idle_options(documents.options, documents.tokeniser.kind)
    return count_documents(documents, jobs, scheduler, progress, on_read)


def read_corpus(
    source: Corpora | None = None,
    options: CountOptions | None = None,
    *,
    texts: Iterable[str | None] | None = None,
    exclude: Paths = (),
    jobs: int | None = None,
    on_read: Callable[[CorpusSummary], None] = CorpusSummary.warn,
    **settings: str | float | bool | None,
) -> "Corpus":
    """Return any input of `count` as numbers, with its lemmas unless `lemmas=False`."""
    from rich.progress import Progress

    from dsmopt.data.corpora.documents import Documents
    from dsmopt.data.corpora.pipeline import lemmatised_corpus, usual_jobs
    from dsmopt.data.corpora.workers import open_workers

    documents = Documents(paths_or_texts(source, texts), _with_settings(options, settings), exclude)
    with open_workers(usual_jobs(documents) if jobs is None else jobs, None) as workers:
        return lemmatised_corpus(documents, workers, Progress(disable=True), on_read)


def _refuse_idle_options(options: CountOptions, kind: str) -> None:
    idle = {"join_lines": "tokens that come in sentences"} if kind in ("conllu", "given") else {}
    if options.contexts == "dependency":
        of_windows = "window", "max_window", "weights", "positions", "topic_window", "close_gaps"
        idle |= dict.fromkeys(of_windows, "dependency contexts")
    usual = CountOptions(preset=options.preset)
    for name, reason in idle.items():
        if getattr(options, name) != getattr(usual, name):
            raise DsmoptError(f"The option {name} does not apply to {reason}. Leave it out.")


def _with_settings(options: CountOptions | None, settings: dict[str, Any]) -> CountOptions:
    if "files" in settings:
        raise DsmoptError("The option files belongs to a study's [corpus]. Here, give the files first.")
    return CountOptions.of(**(options.model_dump(exclude_unset=True) if options else {}) | settings)


def corpus_language(paths: Paths) -> str:
    """The language that `count` takes a corpus to be in, whatever its encoding."""
    from dsmopt.data.corpora.documents import Documents

    return Documents(paths, CountOptions(), (), errors="replace").tokeniser.language


def cached_counts(
    paths: Paths,
    options: CountOptions,
    *,
    exclude: Paths = (),
    folder: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    again: bool = False,
) -> Path:
    """The counts file of a corpus, made on first use, when the corpus or the options change, or if asked `again`.

    The same paths and options keep one file, and the cache as a whole is bounded.
    """
    from filelock import FileLock

    from dsmopt.data.counts.file import FORMAT_VERSION, save_counts

    paths, exclude = each_path(paths), each_path(exclude)
    files = [file.resolve() for file in find_files(paths, exclude)]
    recipe = _digest(
        [str(path.resolve()) for path in paths],
        options.model_dump(exclude={"files"}),
        sorted(options.model_fields_set & {"lemmas", "encoding"}),
    )
    stamps = [(str(file), status.st_size, status.st_mtime_ns) for file in files for status in [file.stat()]]
    state = _digest(stamps, FORMAT_VERSION, COUNTING_VERSION, __version__, version("simplemma"))
    folder = folder or _writable_cache()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{recipe}-{state}.npz"

    def keep(summary: CorpusSummary) -> None:
        summary.warn()
        path.with_suffix(".json").write_text(json.dumps(asdict(summary)), encoding="utf-8")

    with FileLock(folder / f".{recipe[:2]}.lock"):  # few enough to stay
        if again or not (path.exists() and path.with_suffix(".json").exists()):
            counts = count(
                paths, options, exclude=exclude, jobs=jobs, scheduler=scheduler, progress=progress, on_read=keep
            )
            save_counts(counts, path)
            for outdated in set(folder.glob(f"*{recipe}-*")) - {path, path.with_suffix(".json")}:
                outdated.unlink(missing_ok=True)
        mark_used(path)
        trim(folder, MOST_CACHED_BYTES, MOST_CACHED_CORPORA, "*.npz")
    return path


def cached_summary(counts_file: Path) -> CorpusSummary:
    """Return how the corpus was read, for a file that `cached_counts` gave."""
    return CorpusSummary(**json.loads(counts_file.with_suffix(".json").read_text(encoding="utf-8")))


def _writable_cache() -> Path:
    """Without a writable home, counts last only as long as this process."""
    folder = cache_folder("counts")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else _temporary_cache()


@cache
def _temporary_cache() -> Path:
    temporary = mkdtemp(prefix="dsmopt-counts-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return Path(temporary)


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
