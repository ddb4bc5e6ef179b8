"""A corpus that is given in Python: texts, or lists of tokens."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from typing import Any, TypeAlias

from dsmopt.data.corpora.files import Paths
from dsmopt.errors import DsmoptError


class Texts:
    """Strings or lists of tokens, each a document. Perhaps they can be read only once."""

    def __init__(self, items: Iterable[Any]) -> None:
        self.items = [items] if isinstance(items, str) else items
        self.length = len(self.items) if isinstance(self.items, Sized) else None


Corpora: TypeAlias = Paths | Iterable[Iterable[str | int]] | Texts


def paths_or_texts(source: Any = None, texts: Iterable[Any] | None = None) -> Any:
    """Return `Texts` for `texts`, a Series or lists of tokens. Paths come back as paths, and anything else as it is.

    Use only what comes back: an iterator's first item is taken to see what it holds.
    """
    if (source is None) == (texts is None):
        raise DsmoptError("Give a corpus or `texts=`, and not both.")
    if texts is not None:
        return texts if isinstance(texts, Texts) else Texts(texts)
    if isinstance(source, str | bytes | os.PathLike | Mapping) or not isinstance(source, Iterable):
        return source
    if hasattr(source, "columns"):
        return Texts(source)  # to be refused
    length = len(source) if isinstance(source, Sized) else None
    items = iter(source)
    start = list(islice(items, 1))
    is_column = hasattr(source, "to_numpy") or hasattr(source, "to_pylist")
    if start and isinstance(start[0], os.PathLike if is_column else str | os.PathLike):
        return source if length is not None else chain(start, items)
    if hasattr(source, "to_pylist"):
        return Texts(source.to_pylist())
    return Texts(source if length is not None else chain(start, items)) if start or is_column else []


def is_text_in_memory(source: object) -> bool:
    """Return whether a study's source is text. Rows of numbers, as arrays and frames hold them, are not."""
    if isinstance(source, Texts | Iterator) or (hasattr(source, "to_numpy") and not hasattr(source, "columns")):
        return True
    if isinstance(source, str | Mapping) or hasattr(source, "shape") or not isinstance(source, Iterable):
        return False
    lists = (item for item in islice(source, 100) if isinstance(item, list | tuple) and item)
    return isinstance(next(lists, [None])[0], str)
