"""A corpus in memory: a number for each token, and what each number stands for."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import psutil

from dsmopt.errors import DsmoptError

BREAK = 0  # windows stop here; the tokens start and end with one
GAP = 1  # a dropped token that keeps its position
RESERVED = 2
_SLICE = 1 << 22


@dataclass(eq=False)
class Corpus:
    """`tokens` holds numbers of types. A type is a lower-case form, with its tag and lemma if the input has them."""

    tokens: np.ndarray
    forms: list[str]
    tags: list[str] | None = None
    lemmas: list[str] | None = None  # empty where the input leaves a lemma out
    arcs: np.ndarray | None = None  # rows of the dependent's position, the head's position and the relation
    relation_names: list[str] | None = None

    def slices(self) -> Iterator[np.ndarray]:
        """Views of the tokens, short enough that temporary arrays stay small."""
        return (self.tokens[start : start + _SLICE] for start in range(0, len(self.tokens), _SLICE))

    def frequencies(self) -> np.ndarray:
        """How often each type occurs; 0 for the reserved ones."""
        frequencies = np.zeros(len(self.forms), np.int64)
        for tokens in self.slices():
            frequencies += np.bincount(tokens, minlength=len(self.forms))
        frequencies[:RESERVED] = 0
        return frequencies


def require_memory(size: float, purpose: str, remedy: str) -> None:
    """Refuse a step that would not fit, before the system kills it."""
    available = psutil.virtual_memory().available
    if size > available:
        raise DsmoptError(
            f"{purpose} needs about {size / 1e9:.1f} GB more memory, and {available / 1e9:.1f} GB is free. {remedy}"
        )
