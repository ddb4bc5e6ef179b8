"""Writing a study's report, unless it is up to date."""

import os
from pathlib import Path

from dsmopt import __version__
from dsmopt.errors import DsmoptError
from dsmopt.runs.result import result_key
from dsmopt.runtime.writing import write_text
from dsmopt.store.database import Storage
from dsmopt.store.runs import load_runs
from dsmopt.study import identity
from dsmopt.study.study import StudyLike, open_study

REPORTS = Path("reports")
_HEAD_BYTES = 1000


def write_report(
    study: StudyLike, storage: Storage = None, output: str | os.PathLike[str] | None = None, *, force: bool = False
) -> Path:
    """Write `index.html`, with its tables and figures, for all searches of a study. Returns the page's path.

    The default folder is `reports/<name>`. A page that shows the present trials is left alone, unless `force` is set.
    """
    study = open_study(study)
    runs = load_runs(study, storage)
    page = (REPORTS / study.name if output is None else Path(output).expanduser()) / "index.html"
    try:
        digest = identity.digest((__version__, study.label, [(run.storage, result_key(study, run)) for run in runs]))
    except DsmoptError:  # the ratings have gone; the page will say so
        digest, force = "", True
    if page.is_file():
        with page.open("rb") as old:
            head = old.read(_HEAD_BYTES)
        if b"dsmopt-digest" not in head:
            raise DsmoptError(f"{page} exists and is not a report, so it was left alone. Choose another folder.")
        if digest.encode() in head and not force:
            return page
    from dsmopt.report.contents import Contents  # brings in the plotting library and the engine

    files = Contents(study, runs).files(digest)
    page.parent.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_text(page.with_name(name), text)
    return page
