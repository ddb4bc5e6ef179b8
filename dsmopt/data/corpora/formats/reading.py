"""What every format gives: text in which a newline stops a window, and DOCUMENT_END ends a document."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar

from dsmopt.data.words.tokens import RECORD_MARK, Columns, TokenKind
from dsmopt.errors import DsmoptError

PARAGRAPH_END = "\n\n"
DOCUMENT_END = f"\n{RECORD_MARK}\n"  # to Python, an empty line as well
EMPTY = "empty or missing texts"
Item = TypeVar("Item")


class NotACorpusError(DsmoptError):
    """A file that holds something else. In a folder or an archive it is left out."""


class UnclearFieldError(DsmoptError):
    """Records with text in several fields."""

    def __init__(self, message: str, format: str = "table") -> None:
        super().__init__(message)
        self.format = format


@dataclass(eq=False)
class Document:
    """A file, a member of an archive or text in memory, known for what it is and ready to be read once."""

    name: str
    format: str
    texts: Iterator[str]
    kind: TokenKind | None = None  # None: yet to be told from the text
    details: list[str] = field(default_factory=list)  # for people
    left_out: Counter[str] = field(default_factory=Counter)  # how many of what, once all has been read
    columns: Columns | None = None  # of words joined to several tags
    sample: str = ""  # the start of `texts`

    @property
    def description(self) -> str:
        return f"{self.format} ({', '.join(self.details)})" if self.details else self.format


def peek(
    items: Iterator[Item], enough: int, size: Callable[[Item], int] = lambda _: 1
) -> tuple[list[Item], Iterator[Item]]:
    """Return the first items, and all of them. A fault after the first waits until it is reached."""
    first = []
    try:
        for item in items:
            first.append(item)
            if (enough := enough - size(item)) <= 0:
                break
    except DsmoptError as error:
        if not first:
            raise
        items = _raising(error)
    return first, chain(first, items)


def _raising(error: DsmoptError) -> Iterator:
    raise error
    yield
