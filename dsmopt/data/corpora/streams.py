"""Opening plain and compressed files and the members of archives, as streams."""

import codecs
import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from dsmopt.data.corpora.files import COMPRESSED
from dsmopt.data.tables.files import decompressed, reporting_damage
from dsmopt.data.tables.signatures import key_of
from dsmopt.errors import DsmoptError

START_BYTES = 1 << 16
_FIRST_CHARACTERS = 1 << 16
_BLOCK_CHARACTERS = 1 << 18
_LONGEST_FIRST_LINE = 1 << 24
_SUFFIX = re.compile(rf"(\.\w+){COMPRESSED}$")
WORKBOOK = "an Excel workbook"
# Zip archives that are one document or one object, by a part that they have.
_PACKAGES = {
    r"xl/workbook\.xml": WORKBOOK,
    r"word/document\.xml": "a Word document (docx)",
    r"ppt/presentation\.xml": "a PowerPoint file",
    r"mimetype|xl/workbook\.bin": "an OpenDocument, EPUB or binary Excel file",
    r".*\.npy|.*/data\.pkl": "a file of arrays",
}
_DECLARED_ENCODING = re.compile(
    rb"""\s*<(?:\?xml[^>]*encoding|(?:!doctype html|html)(?s:.{0,1000}?)<meta[^>]*charset)\s*=\s*["']?([\w.-]+)""", re.I
)


@dataclass(eq=False)
class Stream:
    """The decompressed bytes of a file, or of a member of an archive."""

    name: str
    content: IO[bytes]
    start: bytes  # the first bytes, which `content` still has
    is_member: bool = False
    package: str = ""  # what a zipped document is

    @cached_property
    def suffix(self) -> str:
        found = _SUFFIX.search(self.name[-20:].lower())
        return found[1] if found else ""

    @property
    def declared_encoding(self) -> str | None:
        """The encoding that XML or HTML states for itself."""
        if self.start.startswith((b"\xff\xfe<\0", b"\xfe\xff\0<")):
            return "utf-16"
        if declared := _DECLARED_ENCODING.match(self.start):
            with suppress(LookupError):
                if b"<".decode(declared[1].decode(), "replace") == "<":  # else it was converted since
                    return codecs.lookup(declared[1].decode()).name
        return None

    def text(self, encoding: str, errors: str = "strict") -> Iterator[str]:
        """Yield the text in blocks. The first ends with a whole line, so that it can show the format."""
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        with _damage(self.name), io.TextIOWrapper(self.content, codec, errors) as text:
            try:
                block = text.read(_FIRST_CHARACTERS) + text.readline(_LONGEST_FIRST_LINE)
                while block:
                    yield block
                    block = text.read(_BLOCK_CHARACTERS)
            except UnicodeError:
                raise DsmoptError(
                    f"{self.name} is not {encoding.upper()} text. Convert it to {encoding.upper()}. Only if all the "
                    "files share another encoding, such as cp1252 or utf-16, give that as the encoding."
                ) from None

    def watched(self, texts: Iterator[str]) -> Iterator[str]:
        """Yield texts that another reader takes from the content, and name any damage."""
        with _damage(self.name):
            yield from texts


@contextmanager
def _damage(name: str) -> Iterator[None]:
    with reporting_damage(name):
        try:
            yield
        except tarfile.TarError as error:
            raise OSError(error) from None


def streams(path: Path, advance: Callable[[int], None] | None = None) -> Generator[Stream]:
    """Yield the file, or each member that is not hidden. One must be done with before the next is asked for.

    `advance` hears how many more of the stored bytes have been read.
    """
    with _damage(str(path)), io.BufferedReader(_Watched(path, advance)) as stored:
        yield from _unpacked(str(path), stored, is_member=False)


class _Watched(io.FileIO):
    def __init__(self, path: Path, advance: Callable[[int], None] | None) -> None:
        super().__init__(path)
        self._advance = advance

    def readinto(self, buffer: Any, /) -> int | None:
        size = super().readinto(buffer)
        if self._advance and size:
            self._advance(size)
        return size


def _unpacked(name: str, stored: Any, is_member: bool) -> Iterator[Stream]:
    if key_of(stored.peek(4)[:4]) == "zip":
        yield from _unzipped(name, io.BytesIO(stored.read()) if is_member else stored, is_member)
        return
    with io.BufferedReader(decompressed(stored), START_BYTES) as content:  # type: ignore[type-var]
        start = content.peek()
        if key_of(start[:300]) == "tar":
            yield from _untarred(name, content)
        else:
            yield Stream(name, content, start, is_member)


def _untarred(name: str, content: IO[bytes]) -> Iterator[Stream]:
    with tarfile.open(fileobj=content, mode="r|", bufsize=START_BYTES) as archive:
        for member in archive:
            if member.isfile() and not _is_hidden(member.name):
                path = f"{name}/{PurePosixPath(member.name)}"
                yield from _unpacked(path, _InOrder.of(archive.extractfile(member)), is_member=True)


def _unzipped(name: str, stored: IO[bytes], is_member: bool) -> Iterator[Stream]:
    with zipfile.ZipFile(stored) as archive:
        for part, package in _PACKAGES.items():
            if any(map(re.compile(part).fullmatch, archive.namelist())):
                yield Stream(name, stored, b"", is_member, package)
                return
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or _is_hidden(member.filename):
                continue
            try:
                content = archive.open(member)
            except (RuntimeError, NotImplementedError):
                raise DsmoptError(f"{name} is encrypted or packed in an unusual way. Unpack it first.") from None
            with content:
                yield from _unpacked(f"{name}/{member.filename}", _InOrder.of(content), is_member=True)


class _InOrder(io.RawIOBase):
    """A member, which can be read only from start to end, and whose name says nothing of its compression."""

    def __init__(self, member: Any) -> None:
        self._member = member

    @classmethod
    def of(cls, member: Any) -> IO[bytes]:
        return io.BufferedReader(cls(member))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        return self._member.readinto(buffer)


def _is_hidden(member: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in PurePosixPath(member).parts)


def whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    """The blocks, cut again at line ends. Each ends with a newline."""
    waiting: list[str] = []
    for block in blocks:
        lines, newline, rest = block.rpartition("\n")
        if newline:
            yield "".join([*waiting, lines, newline])
            waiting = []
        waiting.append(rest)
    if any(waiting):
        yield "".join([*waiting, "\n"])


def lines(blocks: Iterable[str]) -> Iterator[str]:
    """Each line, without its end."""
    for block in whole_lines(blocks):
        yield from block[:-1].split("\n")
