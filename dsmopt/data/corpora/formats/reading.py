"""What every format gives: text in which a newline stops a window, and an empty line ends a document."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from dsmopt.data.corpora.options import Format
from dsmopt.data.corpora.tokens import Columns, TokenKind
from dsmopt.errors import DsmoptError

DOCUMENT_END = "\n\n"
Reader = Callable[[Iterable[str]], Iterator[str]]


class NotACorpusError(DsmoptError):
    """A file that holds something else. In a folder or an archive it is left out."""


class UnclearFieldError(DsmoptError):
    """Records with text in several fields."""

    def __init__(self, message: str, format: Format = "table") -> None:
        super().__init__(message)
        self.format = format


@dataclass(frozen=True)
class Reading:
    """How one file is read."""

    format: Format
    read: Reader = iter  # from the file's blocks to its text
    kind: TokenKind | None = None  # None: told from the text
    columns: Columns | None = None  # of words joined to several tags
    details: tuple[str, ...] = ()  # for people
