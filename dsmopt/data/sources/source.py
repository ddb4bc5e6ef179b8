"""What every source can do. The engine knows two kinds, counts and vectors; all else goes through `Source`."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from dsmopt.data.words.vocabulary import Vocabulary


@runtime_checkable
class Source(Protocol):
    """Words with something to compare them by."""

    language: str | None

    @property
    def kind(self) -> str:
        """Which parameters apply: those for "counts" or those for "vectors"."""

    @property
    def fingerprint(self) -> str:
        """A digest of everything that a similarity can depend on."""

    @property
    def vocabularies(self) -> list[Vocabulary]: ...

    def ranked_words(self, top: int | None = None) -> list[str]:
        """The words, or the `top` first, commonest first as far as that is known."""

    def why_not(self, parameter: str, setting: str) -> str | None:
        """Why the source has no such variant, such as a window wider than was counted; None if it has."""

    def subset(self, words: Iterable[str], first: int = 0) -> "Source":
        """What a worker needs to score these words, with a basis of the `first` words. It may be the whole."""


class VectorSource(Source, Protocol):
    """A source of the kind "vectors"."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def dimension(self) -> int: ...

    def take(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """These rows of the vocabulary, as float64."""


class VariedVectors(VectorSource, Protocol):
    """Vectors of the same words in several variants, such as a transformer's layers. They are settings of `Source`."""

    variants: list[str]  # the usual one first

    def take(self, rows: Sequence[int] | np.ndarray, variant: str | None = None) -> np.ndarray: ...


def variants_of(source: Source) -> list[str]:
    """Empty for a source that has none."""
    return getattr(source, "variants", [])
