"""Finding a corpus's files by their names. What they hold is for `formats` to say."""

import glob
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from textwrap import shorten

from dsmopt.errors import DsmoptError

Paths = str | os.PathLike | Iterable[str | os.PathLike]
NOT_BY_ITS_NAME = "is, by its name, no running text"
COMPRESSED = r"(\.(gz|bz2|xz|zst))?"

_BESIDE_A_CORPUS = re.compile(
    r"((readme|licen[cs]e|copying|copyright|changelog|citation|contributing)(\.(txt|md|rst|cff|html?))?|sources\.md"
    r"|(.*[._-])?(meta(data)?|manifest|catalog(ue)?|datapackage|dataset_infos?)\.(csv|tsv|jsonl?|xml|xlsx)"
    rf"|.*\.(ya?ml|ini|cfg|py|ipynb|r|sh|js|css|dtd|xs[dl]|rng|bin|vec|png|jpe?g|svg|bak)|.*~|~\$.*){COMPRESSED}",
    re.I,
)
_STUDY_OR_STORE = re.compile(r".*\.(toml|dsmopt|np[yz]|(db|sqlite3?)(-wal|-shm|-journal)?)", re.I)
_REPORT_MANIFEST = ".dsmopt-report.json"
_START_BYTES = 4096
_USE_TEXTS = "In Python, give text itself as a pandas Series, or as `texts=`."


def each_path(paths: Paths) -> list[Path]:
    found = []
    for path in paths if isinstance(paths, Iterable) and not isinstance(paths, str | bytes) else [paths]:
        if not isinstance(path, str | os.PathLike):
            raise DsmoptError(f"{path!r:.40} is no path. {_USE_TEXTS}")
        found.append(Path(os.path.expanduser(path)))  # noqa: PTH111
    return found


def find_files(paths: Paths, exclude: Paths = (), left_out: list[str] | None = None) -> list[Path]:
    """Each file once. Folders and patterns yield only what can be text, and nothing that dsmopt wrote.

    `exclude` names files and folders that are never corpus, such as a study's ratings. `left_out` gains the others.
    """
    excluded = {path.resolve() for path in each_path(exclude)}
    found: dict[Path, Path] = {}
    beside: dict[Path, Path] = {}
    for path in each_path(paths):
        is_folder = os.path.isdir(path)  # noqa: PTH112 (pathlib's raises at a name as long as a text)
        if os.path.exists(path) and not is_folder:  # noqa: PTH110
            if not path.is_file():
                raise DsmoptError(f"{path} is a pipe or device. Save the text in a file first.")
            if path.resolve() in excluded:
                raise DsmoptError(f"{path} is one of the study's own files, so it cannot be its corpus too.")
            found.setdefault(path.resolve(), path)
            continue
        for file in _files_in(path, is_folder, excluded):
            (beside if is_beside_a_corpus(file.name) else found).setdefault(file.resolve(), file)
    if not found:
        raise DsmoptError("There is no corpus to count. Give files, folders or patterns.")
    if left_out is not None:
        left_out += [f"{file} {NOT_BY_ITS_NAME}" for resolved, file in beside.items() if resolved not in found]
    return list(found.values())


def is_beside_a_corpus(name: str) -> bool:
    """Whether a file of this name is a licence, a table of metadata or the like."""
    return bool(_BESIDE_A_CORPUS.fullmatch(name) or _STUDY_OR_STORE.fullmatch(name))


def _files_in(path: Path, is_folder: bool, excluded: set[Path]) -> list[Path]:
    """Return the files of a folder or pattern, but for dsmopt's own. Some must be text, by their names."""
    pattern = glob.escape(str(path)) if is_folder else str(path)
    # Unlike pathlib's, this glob takes absolute patterns and leaves hidden files out.
    matches = glob.glob(pattern, recursive=True) + glob.glob(f"{pattern}/**", recursive=True)  # noqa: PTH207
    files = sorted(map(Path, filter(os.path.isfile, set(matches))))
    if not files:
        name, hint = shorten(str(path), 300, placeholder="…"), f" {_USE_TEXTS}" * (" " in str(path))
        raise DsmoptError(f"The folder {path} is empty." if is_folder else f"No file matches {name}.{hint}")
    # A report may be written to the folder that the corpus is in, or above it.
    others = _without_own_files(files, excluded - {path.resolve(), *path.resolve().parents})
    if all(is_beside_a_corpus(file.name) for file in others):
        raise DsmoptError(f"{path} holds no text files. To count one such as {(others or files)[0]}, name it.")
    return others


def _without_own_files(files: list[Path], excluded: set[Path]) -> list[Path]:
    """Leave out study files, stores, counts, reports and exports, and whatever the caller names."""
    written_in = cache(_written_by_dsmopt)

    def is_own(file: Path) -> bool:
        if _STUDY_OR_STORE.fullmatch(file.name) or file.name in written_in(file.parent):
            return True
        if file.parent.name.endswith("-locks") and not file.stat().st_size:
            return True
        if not excluded:  # resolving thousands of paths takes seconds
            return False
        resolved = file.resolve()
        return not excluded.isdisjoint([resolved, *resolved.parents])

    return [file for file in files if not is_own(file)]


def _written_by_dsmopt(folder: Path) -> set[str]:
    """The names of the files of reports and exports in a folder."""
    names = {file.name for file in folder.iterdir()}
    written = set()
    if _REPORT_MANIFEST in names:
        manifest = (folder / _REPORT_MANIFEST).read_text(encoding="utf-8", errors="replace")
        written |= {name for name in names if f'"{name}"' in manifest}
    elif "index.html" in names and b" dsmopt</title>" in _start(folder / "index.html"):
        written |= {name for name in names if name in ("index.html", "methods.txt") or name.endswith((".csv", ".tex"))}
    for name in names:
        vectors = name.removesuffix(".json")
        if vectors != name and vectors in names and b'"dsmopt":' in _start(folder / name):
            written |= {each for each in names if each == vectors or each.startswith(f"{vectors}.")}
    return written


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_START_BYTES)
