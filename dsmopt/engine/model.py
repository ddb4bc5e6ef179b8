"""One configuration on one source, ready to use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.sources.missing_words import MissingWords
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError, NotApplicableError
from dsmopt.model.config import Config

NEIGHBOUR_CANDIDATES = 20_000  # rarer words have too few contexts to be reliable neighbours


@dataclass(frozen=True, repr=False)
class Model:
    """Similarities, neighbours and vectors, from the same engine as a search's scores."""

    engine: Engine
    config: Config
    name: str = ""

    def __post_init__(self) -> None:
        if reason := self.engine.why_not(self.config):
            raise NotApplicableError(reason)

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(f'{name}={value}' for name, value in self.settings.items())}>"

    @property
    def settings(self) -> dict[str, str]:
        return self.config.effective().settings(self.engine.source.kind)

    def similarities(self, pairs: Any) -> np.ndarray:
        """A similarity for each pair of words; 0 if either is unknown."""
        return self.engine.similarities(_unrated(pairs), [self.config])[0]

    def similarities_on(self, benchmarks: Sequence[Benchmark]) -> list[np.ndarray]:
        """For each benchmark, those of its pairs or choices. One pass serves all, so an SVD is folded into once."""
        joined = Benchmark("joined", tuple(item for benchmark in benchmarks for item in benchmark.items))
        ends = np.cumsum([sum(len(item) - 1 for item in benchmark.items) for benchmark in benchmarks], dtype=int)
        return np.split(self.engine.similarities(joined, [self.config])[0], ends)[:-1]

    def covered(self, pairs: Any) -> np.ndarray:
        """For each pair, whether both words are known."""
        return self.engine.covered(_unrated(pairs))

    def known_and_unknown(self, words: Iterable[str]) -> tuple[list[str], list[str]]:
        """The words that the source has, and those that it lacks, each once."""
        knows = MissingWords(self.engine.source, None).knows
        is_known = {word: knows(word) for word in _words(words)}
        return [word for word in is_known if is_known[word]], [word for word in is_known if not is_known[word]]

    def rows_of(self, word: str) -> tuple[int, ...]:
        """The word's row in each of the source's vocabularies. Words with equal rows are one word to the model."""
        return tuple(vocabulary.row(word) for vocabulary in self.engine.source.vocabularies)

    def vectors(self, words: Iterable[str]) -> np.ndarray | sp.csr_array:
        """A row for each word, as the measure sees it; zeros for an unknown word."""
        return self.engine.vectors(self.config, _words(words))

    def words(self, top: int | None = None) -> list[str]:
        """The source's words, or its `top` first: counts by frequency, vectors in their file's order."""
        if top is not None and top < 1:
            raise DsmoptError(f"The number of words must be 1 or more, not {top}.")
        return self.engine.source.ranked_words(top)

    def neighbours(
        self, word: str, count: int = 10, *, among: int | Iterable[str] = NEIGHBOUR_CANDIDATES
    ) -> list[tuple[str, float]]:
        """The words most similar to `word`, best first: among that many of the most frequent, or those given."""
        if count < 1:
            raise DsmoptError(f"The number of neighbours must be 1 or more, not {count}.")
        vocabularies = self.engine.source.vocabularies
        rows = [(vocabulary, row) for vocabulary in vocabularies if (row := vocabulary.row(word)) != UNKNOWN]
        if not rows:
            _, near = MissingWords(self.engine.source, self.engine.source.language).explain(word)
            raise DsmoptError(f"{word!r} is not in the source.{f' Did you mean {near[0]}?' if near else ''}")
        candidates = self.words(among) if isinstance(among, int) else self.known_and_unknown(among)[0]
        if not candidates:
            raise DsmoptError("None of the candidate words is in the source.")
        pairs = [(word, other) for other in candidates]
        # Measures such as AdjCos give all close words 1, so the cosine orders equal values.
        configs = [self.config, self.config.effective()._replace(VecSim="Cos")]
        similarities, cosines = self.engine.similarities(_unrated(pairs), configs)

        def is_another_word(other: str) -> bool:
            return other.lower() != word.lower() and all(vocabulary.row(other) != row for vocabulary, row in rows)

        best_first = ((candidates[at], float(similarities[at])) for at in np.lexsort([-cosines, -similarities]))
        return list(islice((found for found in best_first if is_another_word(found[0])), count))


def _words(words: Any) -> list[str]:
    """From a collection, or a table with one column."""
    if isinstance(words, str):
        raise DsmoptError(f"Give a list of words, such as [{words!r}].")
    table = np.asarray(words if hasattr(words, "__array__") else list(words), dtype=object)
    if table.size != len(table) or not all(isinstance(word, str) for word in table.flat):
        raise DsmoptError("Give a list of words, each a string.")
    return table.ravel().tolist()


def _unrated(pairs: Any) -> Benchmark:
    """From a benchmark, a collection of pairs, or a table with two columns."""
    rows: Sequence[Any] = pairs.items if isinstance(pairs, Benchmark) else pairs
    table = np.asarray(rows if hasattr(rows, "__array__") else list(rows), dtype=object)
    if table.size and (table.shape[1:] != (2,) or not all(isinstance(word, str) for word in table.flat)):
        raise DsmoptError('Give a list of pairs of words, such as [("cat", "dog")].')
    return Benchmark("pairs", tuple(map(tuple, table.tolist())), (0.0,) * len(table))
