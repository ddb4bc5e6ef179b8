"""Rated word pairs and synonym questions."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property


@dataclass(frozen=True)
class Benchmark:
    """Items to score a model on.

    With `ratings`, each item is a pair of words. Without, each item is a question: the word, its right
    answer, then the other choices.
    """

    name: str
    items: tuple[tuple[str, ...], ...]
    ratings: tuple[float, ...] | None = None

    def __len__(self) -> int:
        return len(self.items)

    @property
    def is_questions(self) -> bool:
        return self.ratings is None

    @property
    def unit(self) -> str:
        return "questions" if self.is_questions else "pairs"

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Each word once, in order of appearance."""
        return tuple(dict.fromkeys(word for item in self.items for word in item))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the content, whatever the name or the file's layout."""
        return hashlib.sha256(repr((self.items, self.ratings)).encode()).hexdigest()[:16]

    def subset(self, positions: Iterable[int], name: str | None = None) -> "Benchmark":
        """The items at `positions`, in that order."""
        kept = list(positions)
        ratings = None if self.ratings is None else tuple(self.ratings[position] for position in kept)
        items = tuple(self.items[position] for position in kept)
        return replace(self, name=name or self.name, items=items, ratings=ratings)


def distinct_names(names: Iterable[str], joint: str = " #") -> list[str]:
    """A name that has come before gets its position after it."""
    found: list[str] = []
    for number, name in enumerate(names, 1):
        found.append(f"{name}{joint}{number}" if name in found else name)
    return found
