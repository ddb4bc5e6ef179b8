"""What every format gives: text in which a newline stops a window, and DOCUMENT_END ends a document."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from dsmopt.data.corpora.options import Format
from dsmopt.data.words.tokens import RECORD_MARK, Columns, TokenKind
from dsmopt.errors import DsmoptError

PARAGRAPH_END = "\n\n"
DOCUMENT_END = f"\n{RECORD_MARK}\n"  # to Python, an empty line as well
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

    format: str
    read: Reader = iter  # from the file's blocks to its text
    kind: TokenKind | None = None  # None: told from the text
    columns: Columns | None = None  # of words joined to several tags
    details: tuple[str, ...] = ()  # for people
    left_out: Counter[str] = field(default_factory=Counter)  # how many of what, once the file has been read

    def __str__(self) -> str:
        return f"{self.format} ({', '.join(self.details)})" if self.details else self.format
