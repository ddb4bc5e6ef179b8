"""From a corpus to counts. The kernels load on first use, so that reading a study file does not wait for Numba."""

import atexit
import hashlib
import json
import os
import shutil
import time
import warnings
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

from dsmopt import __version__
from dsmopt.data.corpora.files import Paths, each_path, find_files
from dsmopt.data.corpora.options import CountOptions
from dsmopt.errors import DsmoptWarning
from dsmopt.runtime.caches import cache_folder

if TYPE_CHECKING:
    from dsmopt.data.corpora.summary import CorpusSummary
    from dsmopt.data.counts.source import Counts

__all__ = ["CountOptions", "cached_counts", "corpus_language", "count", "describe_corpus"]

MOST_CACHED_BYTES = 10 << 30
MOST_CACHED_CORPORA = 20
_READING_VERSION = 2  # raised whenever the same files come to give other counts


def count(
    paths: Paths,
    options: CountOptions | None = None,
    *,
    exclude: Paths = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: str | float | bool | None,
) -> "Counts":
    """Count the co-occurrences in a corpus.

    Parameters
    ----------
    paths
        Files, folders, archives or glob patterns.
    options
        How to read and count. By default, the preset `dc`.
    exclude
        Files and folders that are never corpus, such as ratings that lie among the texts.
    jobs
        The number of local processes that share the work: by default one, or up to four for 20 MB of files or more.
        The counts are the same for any number.
    scheduler
        The address of a Dask cluster to use instead.
    progress
        Show progress bars.
    **settings
        Fields of `CountOptions`, which override `options`, as in `count("corpus/", language="es", window=5)`.

    Returns
    -------
    Counts
        A source for studies and models; `save_counts` keeps it.
    """
    from dsmopt.data.corpora.documents import Documents
    from dsmopt.data.corpora.pipeline import count_documents

    if options is None or settings:
        options = CountOptions.of(**(options.model_dump(exclude_unset=True) if options else {}) | settings)
    return count_documents(Documents(paths, options, exclude), options, jobs, scheduler, progress)


def describe_corpus(paths: Paths, options: CountOptions, counts: "Counts", *, exclude: Paths = ()) -> "CorpusSummary":
    """How the corpus that gave these counts was read. Only the starts of some files are read again."""
    from dsmopt.data.corpora.documents import Documents
    from dsmopt.data.corpora.summary import CorpusSummary

    with warnings.catch_warnings(action="ignore", category=DsmoptWarning):  # counting has given them
        documents = Documents(paths, options.model_copy(update={"language": counts.language}), exclude)
    return CorpusSummary.of(documents.survey(), counts)


def corpus_language(paths: Paths, exclude: Paths = ()) -> str:
    """The language that `count` takes a corpus to be in, whatever its encoding."""
    from dsmopt.data.corpora.documents import Documents

    return Documents(paths, CountOptions(), exclude, errors="replace").survey().tokeniser.language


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
    recipe = _digest([str(path.resolve()) for path in paths], options.model_dump(exclude={"files"}))
    stamps = [(str(file), status.st_size, status.st_mtime_ns) for file in files for status in [file.stat()]]
    state = _digest(stamps, FORMAT_VERSION, _READING_VERSION, __version__, version("simplemma"))
    folder = folder or _writable_cache()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{recipe}-{state}.npz"
    with FileLock(folder / f".{recipe[:2]}.lock"):  # few enough to stay
        if again or not path.exists():
            counts = count(paths, options, exclude=exclude, jobs=jobs, scheduler=scheduler, progress=progress)
            save_counts(counts, path)
            for outdated in {*folder.glob(f"{recipe}-*.npz"), *folder.glob(f".{recipe}-*.partial")} - {path}:
                outdated.unlink(missing_ok=True)
        with suppress(OSError):  # another process may be tidying too
            os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))  # a run watches when its source changed
            _remove_least_used(folder)
    return path


def _remove_least_used(folder: Path) -> None:
    latest_first = sorted(folder.glob("*.npz"), key=lambda file: -file.stat().st_atime_ns)
    kept_bytes = accumulate(file.stat().st_size for file in latest_first)
    for place, (file, size) in enumerate(list(zip(latest_first, kept_bytes, strict=True))):
        if place and (place >= MOST_CACHED_CORPORA or size > MOST_CACHED_BYTES):
            file.unlink()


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
