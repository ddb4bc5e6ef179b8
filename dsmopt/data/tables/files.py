"""Opening a user's file, and naming the formats that are not ours to read."""

import io
import lzma
import os
import re
import zipfile
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from dsmopt.data.tables.signatures import key_of, signature_of
from dsmopt.errors import DsmoptError, did_you_mean, listed

HEAD_BYTES = 1 << 18
_DAMAGE = EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile
_DOCUMENTATION = re.compile(
    r"(^|/)(\.|~\$|(readme|licen[cs]e|copying|citation|changelog|meta(data)?|thumbs|desktop)\b)[^/]*$|\.(md|pdf|json)$",
    re.IGNORECASE,
)


def existing_file(name: str | os.PathLike[str]) -> Path:
    path = Path(name).expanduser()
    if path.is_dir():
        raise DsmoptError(f"{path} is a folder. Name one of its files.")
    if not path.exists():
        neighbours = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        raise DsmoptError(f"There is no file {path}.{did_you_mean(path.name, neighbours)}")
    if not path.is_file():
        raise DsmoptError(f"{path} is a pipe or a device, which cannot be read twice. Save the data in a file.")
    return path


def archive_members(path: Path) -> list[str]:
    """The files in a zip archive; none if `path` is anything else."""
    with path.open("rb") as file:
        if key_of(file.read(4)) != "zip":
            return []
    with reporting_damage(path), zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]


def is_documentation(name: str) -> bool:
    """Whether a file only comes with the data: a README, a licence, metadata, or something hidden."""
    return _DOCUMENTATION.search(name) is not None


def is_workbook(path: Path) -> bool:
    return "xl/workbook.xml" in archive_members(path)


@contextmanager
def reporting_damage(path: Path | str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        around = error.object[max(0, error.start - 20) : error.end + 20].decode(errors="replace")
        raise DsmoptError(f"{path} is not UTF-8 text (near {around!r}). Save it as UTF-8.") from None
    except Exception as error:
        # xopen's faster decompressors are optional, so their errors cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ not in ("IsalError", "ZstdError", "error"):
            raise
        raise DsmoptError(f"{path} cannot be read, and may be damaged or cut short: {error}") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of a plain or compressed file."""
    members = _data_members(archive_members(path))
    if len(members) > 1:
        raise DsmoptError(f"{path} is a zip archive of {listed(members)}. Unpack it and name one file, or save as CSV.")
    with reporting_damage(path), ExitStack() as stack:
        if members:
            yield stack.enter_context(stack.enter_context(zipfile.ZipFile(path)).open(members[0]))
        else:
            yield stack.enter_context(decompressed(stack.enter_context(path.open("rb"))))


def decompressed(stored: Any) -> IO[bytes]:
    """Return the content of a buffered stream, which may be compressed."""
    return xopen(stored, "rb", threads=0, format="zst" if key_of(stored.peek(4)[:4]) == "pzstd" else None)


def _data_members(members: list[str]) -> list[str]:
    """An archive's files without their documentation. Of vectors saved both as text and as binary, the binary."""
    data = [name for name in members if not is_documentation(name)] or members
    outermost = min((name.count("/") for name in data), default=0)
    data = [name for name in data if name.count("/") == outermost]  # folders beside the data hold its parts
    return [name for name in data if not (name.endswith(".txt") and f"{name[:-4]}.bin" in data)]


@contextmanager
def open_text(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig" if encoding == "utf-8" else encoding)


def read_head(path: Path, readable: Container[str] = ("npy", "market")) -> bytes:
    """Return the first bytes of the content. Refuse an empty file, and a known format that is not `readable`."""
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES)
    if not head.removeprefix(b"\xef\xbb\xbf").strip():
        raise DsmoptError(f"{path} is empty.")
    if (signature := signature_of(head)) and signature.key not in readable:
        raise DsmoptError(signature.refusal(path))
    return head
