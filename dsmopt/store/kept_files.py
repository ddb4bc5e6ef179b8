"""The files that runs keep beside their store, where no cache can lose them: winners, and the counts of corpora."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_data_path

from dsmopt.runtime.caches import digest
from dsmopt.runtime.writing import replacing
from dsmopt.store.store import Store

_LONGEST_STEM = 50  # characters, of which a file's name must hold four bytes each


def folder_of(store: Store) -> Path:
    """Return a SQLite store's folder. A server has none, so each of its users keeps the files among their own data."""
    return store.database.file.parent if store.database.file else user_data_path("dsmopt") / "runs"


def file_name(store: Store, title: str, content: object, suffix: str) -> str:
    """Return a name that any system allows, and that no other content or store in that folder has."""
    stem = re.sub(r"[^\w.-]+", "_", title).lstrip(".")[:_LONGEST_STEM]
    own = store.database.file.name if store.database.file else str(store)
    return f"{stem}-{digest((own, title, content))[:8]}{suffix}"


def keep_counts(store: Store, study_name: str, cached: Path, fingerprint: str) -> str:
    """Keep a counts file of the cache, and return its new name. On one disk, that takes no room while both exist."""
    kept = folder_of(store) / file_name(store, f"{study_name}-counts", fingerprint, ".npz")
    if not kept.exists() or kept.stat().st_size != cached.stat().st_size:
        with replacing(kept) as partial:
            try:
                os.link(cached, partial)
            except OSError:
                shutil.copyfile(cached, partial)
    return kept.name


def remove(store: Store, names: Iterable[str]) -> None:
    for name in names:
        (folder_of(store) / Path(name).name).unlink(missing_ok=True)
