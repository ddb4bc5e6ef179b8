"""The check before any command writes: an output is never one of its inputs."""

import glob
import os
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dsmopt.errors import DsmoptError
from dsmopt.runtime.writing import check_writable


def check_output_file(path: Path, inputs: object, *, overwrite: bool) -> None:
    """Refuse a file that cannot be written, that exists, or, whatever `overwrite` says, that is one of the inputs."""
    check_not_input(path, inputs)
    check_writable(path, overwrite=overwrite)


def check_not_input(path: Path, inputs: object) -> None:
    """Refuse a file that is read as an input, under any name.

    `inputs` holds paths in any lists and mappings. A folder or pattern stands for its corpus, and a study file for
    all that it names.
    """
    if path.is_file() and (same := next((each for each in _files(inputs, Path()) if each.samefile(path)), None)):
        linked = "" if same.absolute() == path.absolute() else f" ({same})"
        raise DsmoptError(f"{path} is one of the inputs{linked}, so it was left alone. Choose another name.")


def _files(named: object, folder: Path) -> Iterator[Path]:
    if isinstance(named, Mapping | list | tuple):
        for each in named.values() if isinstance(named, Mapping) else named:
            yield from _files(each, folder)
    elif isinstance(named, str | os.PathLike) and str(named):
        with suppress(DsmoptError, OSError, ValueError):  # a study has other text than paths; its reader will complain
            yield from _files_at(folder / os.path.expanduser(named))  # noqa: PTH111 - this one takes any text


def _files_at(path: Path) -> Iterator[Path]:
    from dsmopt.data.corpora.files import find_files  # the readers are slow to import, and seldom needed here
    from dsmopt.data.sources.loading import source_files

    if path.is_file():
        yield path
        is_study = path.suffix.lower() == ".toml"
        yield from _files(tomllib.loads(path.read_text("utf-8-sig")), path.parent) if is_study else source_files(path)
    elif path.is_dir() or glob.has_magic(str(path)):
        with warnings.catch_warnings(action="ignore"):  # reading the corpus says what it leaves out
            found = find_files(path)
        yield from found
