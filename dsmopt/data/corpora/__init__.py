"""From a corpus to counts. The kernels load on first use, so that reading a study file does not wait for Numba."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsmopt import __version__
from dsmopt.data.corpora.files import Paths, find_files
from dsmopt.data.corpora.options import CountOptions

if TYPE_CHECKING:
    from dsmopt.data.counts.source import Counts

__all__ = ["CountOptions", "cached_counts", "count"]


def count(
    paths: Paths,
    options: CountOptions | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> "Counts":
    """Count the co-occurrences in files, folders or glob patterns.

    `settings` are the fields of CountOptions, as in `count("corpus/", language="es", window=5)`.
    """
    from dsmopt.data.corpora.pipeline import count_files

    if options is None or settings:
        options = CountOptions.of(**(options.model_dump(exclude_unset=True) if options else {}) | settings)
    return count_files(find_files(paths), options, jobs, scheduler, progress)


def cached_counts(
    paths: Paths,
    options: CountOptions,
    *,
    folder: Path | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = True,
    again: bool = False,
) -> Path:
    """The counts file of a corpus, made on first use, when the corpus or the options change, or if asked `again`."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    from dsmopt.data.counts.file import FORMAT_VERSION, save_counts

    files = [file.resolve() for file in find_files(paths)]
    recipe = _digest([str(file) for file in files], options.model_dump(exclude={"files"}))
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]
    state = _digest(stamps, FORMAT_VERSION, __version__, version("simplemma"))
    folder = folder or user_cache_path("dsmopt") / "counts"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{recipe}-{state}.npz"
    with FileLock(folder / f"{recipe}.lock"):
        if again or not path.exists():
            save_counts(count(files, options, jobs=jobs, scheduler=scheduler, progress=progress), path)
            for stale in {*folder.glob(f"{recipe}-*.npz"), *folder.glob(f".{recipe}-*.partial")} - {path}:
                stale.unlink()
    return path


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
