"""What a dense step is, and what it may ask of the model before it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol, TypeAlias

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.source import Counts
from dsmopt.data.words.word_list import WordList
from dsmopt.model.parameter import Need, Parameter
from dsmopt.model.sparse.rows import Matrix

Facts: TypeAlias = Mapping[str, Matrix]

PLAIN_COSINE = Need("VecSim", "Cos".__eq__, "VecSim Cos")


class Fit(Protocol):
    """The SVD of one space's contexts, with the coordinates that DimRed selects. Its rows are the source's."""

    @property
    def counts(self) -> Counts: ...

    @property
    def dimensions(self) -> int: ...

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Return the words' weighted contexts, projected."""

    def context_vectors(self, rows: np.ndarray) -> Callable[[slice], np.ndarray]:
        """Return a function that gives some of these words' coordinates as contexts; zeros for one that is none."""

    def spelling_vectors(self, rows: np.ndarray) -> np.ndarray:
        """Return the same as `vectors`, for rows of the counts' spellings."""


class Embedding(Protocol):
    """A dense model of one space, as far as some steps have made it."""

    @property
    def fit(self) -> Fit: ...

    @property
    def words(self) -> WordList: ...

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Return the vectors of these rows of `words`, as a new array."""

    def with_settings(self, **settings: str) -> "Embedding":
        """Return what the same steps make of another fit."""


@dataclass(frozen=True)
class Step:
    """One setting of a dense parameter. A subclass overrides what it changes; a step that is off is never made."""

    parameter: ClassVar[Parameter]
    seconds_per_word: ClassVar[float] = 0  # of CPU time, for planning
    further_fits: ClassVar[float] = 0  # in units of the model's own fit
    is_kept: ClassVar[bool] = False  # whether the commonest words' vectors are kept, as later steps borrow from them

    setting: str

    def __lt__(self, other: "Step") -> bool:
        return (self.parameter.name, self.setting) < (other.parameter.name, other.setting)

    @property
    def weight(self) -> float:
        """The setting, where it is one number."""
        return float(self.setting)

    def contexts(self) -> Mapping[str, float]:
        """Return the further kinds of context that stand beside the window in the SVD, each with its length."""
        return {}

    def words(self, before: WordList, counts: Counts) -> WordList:
        """Return the words that the model has from here on. They are kept, and must not depend on the fit."""
        return before

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        """Return the vectors of these rows of `words`. A row's vector must not depend on which others are asked for."""
        return before.vectors(rows)


def with_lenders(rows: np.ndarray, lenders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and then the other lenders, for one pass through the earlier steps, and each lender's place."""
    needed = np.append(rows, np.setdiff1d(lenders, rows))
    order = np.argsort(needed)
    return needed, order[np.searchsorted(needed, lenders, sorter=order)]


class Measured(Protocol):
    """Some words of a model whose vectors are finished."""

    @property
    def vectors(self) -> np.ndarray: ...

    def commonest_vectors(self) -> np.ndarray:
        """Return the vectors of the model's commonest words."""

    def context_weights(self) -> sp.csr_array:
        """Return the weight of each word as a context of each."""


class Phrases(NamedTuple):
    """Mixtures of words, one in each row."""

    shares: sp.csr_array  # of each word
    vectors: Matrix


class Pairs(NamedTuple):
    """The two sides of each comparison: rows of the facts, or else of `phrases`."""

    first: np.ndarray
    second: np.ndarray
    phrases: Phrases | None = None


@dataclass(frozen=True)
class Rescaling(Step):
    """A step after the measure. It reads the model only through its facts, so that a saved model can apply it."""

    @property
    def facts_key(self) -> Hashable:
        """Equal for the settings that have the same facts."""
        return self.parameter.name

    def facts(self, words: Measured) -> Facts:
        """Return the arrays that `rescaled` needs for these words, under names that no other step uses."""
        raise NotImplementedError

    def rescaled(self, similarities: np.ndarray, pairs: Pairs, facts: Facts) -> np.ndarray:
        """Return the pairs' new similarities."""
        raise NotImplementedError
