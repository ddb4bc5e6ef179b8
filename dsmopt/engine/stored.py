"""The rows of a model that needs no source: plain arrays, in memory or in a file. The plain cosine needs only NumPy."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from dsmopt.data.vectors.model_file import Arrays, json_value, take_rows
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.engine.nearest import cosines
from dsmopt.engine.wordbook import Wordbook
from dsmopt.errors import DsmoptError
from dsmopt.model.texts import TextFit

if TYPE_CHECKING:  # these need Numba and SciPy, which take a second to import
    from dsmopt.engine.finished import Finished
    from dsmopt.model.config import Config
    from dsmopt.model.sparse.rows import Matrix

_VALUES_AT_ONCE = 1 << 17  # few enough to stay in the processor's cache


class About(NamedTuple):
    """What a model is, in plain values."""

    kind: str  # of its source: counts or vectors
    corpus_tokens: int | None
    config: str  # the settings as `--config` takes them
    settings: dict[str, str]
    description: str
    is_sparse: bool
    is_rescaled: bool  # whether a step follows the measure
    why_not_cosine: str  # what the model does in place of the plain cosine, if anything
    has_spaces: bool  # one for each part of speech
    why_no_sums: str  # why only a word's own vector can be compared, if that is so

    @property
    def is_dense_cosine(self) -> bool:
        """Whether the similarity of two words is just the cosine of their dense vectors."""
        return not (self.why_not_cosine or self.is_sparse or self.has_spaces)


class ModelRows(Protocol):
    """The vectors of a model's words, and the way to compare them. Every word that they are asked about is known."""

    @property
    def about(self) -> About: ...

    @property
    def wordbook(self) -> Wordbook: ...

    @property
    def config(self) -> "Config": ...

    @property
    def fingerprint(self) -> str:
        """That of the source."""

    @property
    def text_fit(self) -> TextFit | None:
        """What its text vectors have learnt from a sample of texts."""

    def covered(self, pairs: Sequence[Sequence[str]]) -> np.ndarray:
        """Return for each pair of any words whether both are known."""

    def features(self) -> list[str] | None:
        """Return the names of the vectors' columns; None where they are dimensions without a name."""

    def vectors(self, words: Sequence[str]) -> "Matrix":
        """Return a row for each word. It may be read-only."""

    def similarities(self, words: Sequence[str], pairs: np.ndarray, *, with_cosine: bool = False) -> np.ndarray:
        """Return a row with the similarity of each pair of positions in `words`, and on request one of cosines."""

    def finished(self, words: Sequence[str]) -> "tuple[Finished, np.ndarray]":
        """Return what compares sums of these words, and their rows in it."""

    def parts(self, words: Sequence[str] | None) -> tuple[dict[str, Any], Arrays]:
        """Return what is saved of these words or of all: values for JSON, and arrays."""

    def detached(self, words: Sequence[str] | None) -> "ModelRows":
        """Return the rows of these words or of all, stored if that can be."""


class StoredRows:
    """Rows that were computed before."""

    def __init__(self, header: dict[str, Any], arrays: Arrays) -> None:
        self.about, self.fingerprint = About(**{name: header[name] for name in About._fields}), header["source"]
        self.wordbook = Wordbook.of_arrays(arrays, header["language"])
        self.header, self.arrays = header, arrays

    def __reduce__(self) -> tuple[type, tuple]:
        return StoredRows, (self.header, self.arrays)

    @cached_property
    def config(self) -> "Config":
        return config_of(self.header)

    @cached_property
    def text_fit(self) -> TextFit | None:
        return text_fit_in(self.arrays)

    def features(self) -> list[str] | None:
        return json_value(self.arrays["features"]) if "features" in self.arrays else None

    def covered(self, pairs: Sequence[Sequence[str]]) -> np.ndarray:
        return (self.wordbook.rows(chain.from_iterable(pairs)) != UNKNOWN).reshape(-1, 2).all(axis=1)

    def vectors(self, words: Sequence[str]) -> "Matrix":
        rows = self.wordbook.rows(words)
        is_run = len(rows) > 1 and (np.diff(rows) == 1).all()  # then nothing is copied
        return take_rows(self.arrays, "vectors", slice(rows[0], rows[-1] + 1) if is_run else rows)

    def similarities(self, words: Sequence[str], pairs: np.ndarray, *, with_cosine: bool = False) -> np.ndarray:
        if self.about.is_dense_cosine:
            return np.tile(pair_cosines(self.vectors(words), pairs), (1 + with_cosine, 1))
        finished, rows = self.finished(words)
        return np.array([each.similarities(rows[pairs]) for each in measures(finished, with_cosine)])

    def finished(self, words: Sequence[str]) -> "tuple[Finished, np.ndarray]":
        from dsmopt.engine.finished import Finished

        return Finished(self.config, self.arrays), self.wordbook.rows(words)

    def parts(self, words: Sequence[str] | None) -> tuple[dict[str, Any], Arrays]:
        if words is None:
            return self.header, self.arrays
        if self.about.is_rescaled or self.about.why_no_sums:
            raise DsmoptError("This model's similarities rest on more than its vectors, so it is only saved whole.")
        return self.header, {**self.arrays, **self.wordbook.arrays(words), "vectors": self.vectors(words)}

    def detached(self, words: Sequence[str] | None) -> "StoredRows":
        header, arrays = self.parts(words)
        return StoredRows(header, dict(arrays))


def text_fit_in(arrays: Arrays) -> TextFit | None:
    """Return the fit of texts among a saved model's arrays, if it has one."""
    return TextFit(*(np.asarray(arrays[name][:]) for name in TextFit._fields)) if TextFit._fields[0] in arrays else None


def config_of(header: dict[str, Any]) -> "Config":
    """Return a saved model's configuration, with the user's own formulas that it names."""
    from dsmopt.model.config import Config

    return Config(**header["settings"]).with_formulas(header["formulas"])


def measures(finished: "Finished", with_cosine: bool) -> "list[Finished]":
    """Return it, and on request the same under the cosine."""
    return [finished, replace(finished, config=finished.config._replace(VecSim="Cos"))] if with_cosine else [finished]


def pair_cosines(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return the cosine of each pair of rows."""
    out, step = np.empty(len(pairs)), max(1, _VALUES_AT_ONCE // vectors.shape[1])
    for start in range(0, len(pairs), step):
        first, second = pairs[start : start + step].T
        out[start : start + step] = cosines(vectors[first], vectors[second])
    return out
