"""Writing a file whole or not at all."""

import glob
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from dsmopt.errors import DsmoptError


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse, before any work, a file that cannot be written or that exists. Missing folders can be made later."""
    if path.is_dir():
        raise DsmoptError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not overwrite:
        raise DsmoptError(f"{path} exists. Choose another name, or replace it with --overwrite.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise DsmoptError(f"Cannot write {path}, as {folder} is {'read-only' if folder.is_dir() else 'not a folder'}.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write to, which takes the place of `path` if no error comes. An older file stays until then."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_writes(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        if partial.exists():
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def _remove_abandoned_writes(target: Path) -> None:
    """A process that was killed while writing could not remove its temporary file."""
    for partial in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        process = partial.name.split(".")[-3]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            partial.unlink(missing_ok=True)
