"""One configuration on one source, ready to use."""

import html
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.sources.missing_words import MissingWords
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.configs import config_text
from dsmopt.engine.engine import Engine
from dsmopt.engine.phrases import phrase_similarities, why_no_phrases
from dsmopt.engine.stand_ins import StandIns
from dsmopt.errors import DsmoptError, NotApplicableError
from dsmopt.model.config import Config
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.words.description import describe

if TYPE_CHECKING:
    import pandas as pd

NEIGHBOUR_CANDIDATES = 20_000  # rarer words have too few contexts to be reliable neighbours

PairsLike: TypeAlias = "Iterable[Sequence[str]] | np.ndarray | pd.DataFrame | Benchmark"
WordsLike: TypeAlias = "Iterable[str] | np.ndarray | pd.DataFrame"


class Estimates(NamedTuple):
    """For each pair of words or phrases, its similarity, or NaN; and a note, if any word had a stand-in."""

    pairs: list[tuple[str, ...]]
    similarities: np.ndarray
    notes: list[str]
    unknown: list[str]  # the words and phrases that got no vector, each once


@dataclass(frozen=True, repr=False)
class Model:
    """Similarities, neighbours and vectors, from the same engine as a search's scores. `load_model` makes one.

    Parameters
    ----------
    engine
        The source, with the stop words and the SVD basis.
    config
        A setting for each parameter.
    name
        What tables and messages call the model.
    scale
        An increasing map that every similarity goes through, such as that onto the ratings' scale.
    """

    engine: Engine
    config: Config
    name: str = ""
    scale: Callable[[np.ndarray], np.ndarray] | None = None

    def __post_init__(self) -> None:
        if reason := self.engine.why_not(self.config):
            raise NotApplicableError(reason)

    def __repr__(self) -> str:
        source = self.engine.source
        sentences = textwrap.fill(" ".join(describe(self.settings, source.kind)), 100)
        return f"{self._title}\n{textwrap.indent(sentences, '  ')}\n  {config_text(self.config, source.kind)}"

    def _repr_html_(self) -> str:
        sentences = " ".join(describe(self.settings, self.engine.source.kind))
        rows = [(name, PARAMETERS[name].title, setting) for name, setting in self.settings.items()]
        cells = ("".join(f'<td style="text-align: left">{html.escape(cell)}</td>' for cell in row) for row in rows)
        table = "".join(f"<tr>{row}</tr>" for row in cells)
        return f"<p><b>{html.escape(self._title)}</b><br>{html.escape(sentences)}</p><table>{table}</table>"

    @property
    def _title(self) -> str:
        source = self.engine.source
        words = sum(len(vocabulary.words) for vocabulary in source.vocabularies)
        return f"Model{f' {self.name}' if self.name else ''}, on {source.kind} of {words:,} words"

    @property
    def settings(self) -> dict[str, str]:
        """The setting of each parameter that applies to the source."""
        return self.config.effective().settings(self.engine.source.kind)

    def similarities(self, pairs: PairsLike) -> np.ndarray:
        """Compare words, as a search does.

        Parameters
        ----------
        pairs
            Pairs of words, a table with two columns, or a benchmark.

        Returns
        -------
        numpy.ndarray
            A similarity for each pair; 0 if either word is unknown.
        """
        words = Comparisons.of(_pairs(pairs))
        values = self.engine.similarities(words, [self.config])[0]
        return np.where(self.engine.covered(words), self.scale(values), 0) if self.scale else values

    def estimate(self, pairs: PairsLike) -> Estimates:
        """Compare words or phrases. An unknown word takes its lemma's vector, and a phrase the mean of its parts'.

        Parameters
        ----------
        pairs
            Pairs of words or phrases, or a table with two columns.

        Returns
        -------
        Estimates
            The `pairs`; their `similarities`, NaN where a vector is missing; `notes` on stand-ins; the `unknown` words.
        """
        given = _pairs(pairs)
        written = Comparisons.of(given)
        used = [self.stand_ins.of(text) for text in written.words]
        note_of = [self.stand_ins.note(text, words) for text, words in zip(written.words, used, strict=True)]
        if reason := why_no_phrases(self.engine, self.config):
            for at in [at for at, words in enumerate(used) if len(words) > 1]:
                used[at], note_of[at] = (), f"no vector for {written.words[at]}, as {reason}"

        numbered = written.members.reshape(-1, 2)
        sizes = np.array([len(words) for words in used], np.int64)[numbered].prod(axis=1)
        similarities = np.full(len(given), np.nan)
        if (is_plain := sizes == 1).any():
            needed, renumbered = np.unique(numbered[is_plain], return_inverse=True)
            words = Comparisons.of_pairs([used[at][0] for at in needed.tolist()], renumbered)
            values = self.engine.similarities(words, [self.config])[0]
            similarities[is_plain] = np.where(self.engine.covered(words), values, np.nan)
        if (is_composed := sizes > 1).any():
            phrases = [(used[first], used[second]) for first, second in numbered[is_composed].tolist()]
            similarities[is_composed] = phrase_similarities(self.engine, self.config, phrases)
        notes = [_both(note_of[first], note_of[second]) for first, second in zip(*numbered.T.tolist(), strict=True)]
        unknown = [text for text, words in zip(written.words, used, strict=True) if text.strip() and not words]
        return Estimates(given, self._scaled(similarities), notes, unknown)

    def covered(self, pairs: PairsLike) -> np.ndarray:
        """Tell which pairs the model knows.

        Parameters
        ----------
        pairs
            Pairs of words, a table with two columns, or a benchmark.

        Returns
        -------
        numpy.ndarray
            For each pair, whether both words are known.
        """
        return self.engine.covered(Comparisons.of(_pairs(pairs)))

    def vectors(self, words: WordsLike) -> np.ndarray | sp.csr_array:
        """Give words' vectors as the measure sees them.

        Parameters
        ----------
        words
            Words, or a table with one column.

        Returns
        -------
        numpy.ndarray or scipy.sparse.csr_array
            A row for each word, zero for an unknown one. It is sparse for counts without SVD.
        """
        return self.engine.vectors(self.config, as_words(words))

    def words(self, top: int | None = None) -> list[str]:
        """List the source's words: counts by frequency, vectors in their file's order.

        Parameters
        ----------
        top
            Only this many, the first.

        Returns
        -------
        list of str
            The words.
        """
        if top is not None and top < 1:
            raise DsmoptError(f"The number of words must be 1 or more, not {top}.")
        return self.engine.source.ranked_words(top)

    def neighbours(
        self, word: str, count: int = 10, *, among: "int | WordsLike" = NEIGHBOUR_CANDIDATES
    ) -> list[tuple[str, float]]:
        """Find the most similar words, leaving out the word's own inflections.

        Parameters
        ----------
        word
            The word or phrase.
        count
            How many neighbours.
        among
            The candidates: this many of the most frequent words, or these words.

        Returns
        -------
        list of (str, float)
            Each neighbour with its similarity, best first.
        """
        if count < 1:
            raise DsmoptError(f"The number of neighbours must be 1 or more, not {count}.")
        if reason := self.why_unknown(word):
            raise DsmoptError(reason)
        candidates = self.words(among) if isinstance(among, int) else self.known_and_unknown(among)[0]
        if not candidates:
            raise DsmoptError("None of the candidate words is in the source.")
        used = self.stand_ins.of(word)
        found: list[tuple[str, float]] = []
        for other, similarity in self._ranked(used, candidates):
            # In an exported file, all forms of a word have one vector. The commonest stands for them.
            tied = [earlier for earlier, value in found[-1:] if value == similarity]
            if not any(self.stand_ins.are_one_word(other, each) for each in (word, *used, *tied)):
                found.append((other, similarity))
            if len(found) == count:
                break
        return found

    # The rest serves dsmopt's own functions.

    def known_and_unknown(self, words: WordsLike) -> tuple[list[str], list[str]]:
        """The words that the source has, and those that it lacks, each once."""
        is_known = {word: set(self.rows_of(word)) != {UNKNOWN} for word in as_words(words)}
        return [word for word in is_known if is_known[word]], [word for word in is_known if not is_known[word]]

    def rows_of(self, word: str) -> tuple[int, ...]:
        """The word's row in each of the source's vocabularies. Words with equal rows are one word to the model."""
        return tuple(vocabulary.row(word) for vocabulary in self.engine.source.vocabularies)

    def why_unknown(self, word: str) -> str | None:
        """Why a word or phrase gets no vector; None if it gets one."""
        if not (used := self.stand_ins.of(word)):
            _, near = MissingWords(self.engine.source, self.engine.source.language).explain(word)
            return f"{word!r} is not in the source.{f' Did you mean {near[0]}?' if near else ''}"
        if len(used) > 1 and (reason := why_no_phrases(self.engine, self.config)):
            return f"The phrase {word!r} has no vector, as {reason}."
        return None

    def note_on(self, word: str) -> str:
        """Which words stand in for this one; empty if it is compared as written."""
        return self.stand_ins.note(word, self.stand_ins.of(word))

    @cached_property
    def stand_ins(self) -> StandIns:
        return StandIns(self.engine.source)

    def _ranked(self, used: tuple[str, ...], candidates: list[str]) -> Iterator[tuple[str, float]]:
        # Measures such as AdjCos give all close words 1, so the cosine orders equal values.
        configs = list(dict.fromkeys([self.config.effective(), self.config.effective()._replace(VecSim="Cos")]))
        if len(used) == 1:
            values = self.engine.similarities(Comparisons.of([(used[0], other) for other in candidates]), configs)
        else:
            pairs = [(used, (other,)) for other in candidates]
            values = np.array([phrase_similarities(self.engine, config, pairs) for config in configs])
        scaled = self._scaled(values[0])
        return ((candidates[at], float(scaled[at])) for at in np.lexsort(-values[::-1]))

    def _scaled(self, similarities: np.ndarray) -> np.ndarray:
        return self.scale(similarities) if self.scale else similarities


def _both(first: str, second: str) -> str:
    return f"{first}; {second}" if first and second and first != second else first or second


def _as_array(given: Iterable[object]) -> np.ndarray:
    return np.asarray(given if hasattr(given, "__array__") else list(given), dtype=object)


def _are_strings(table: np.ndarray) -> bool:
    return all(issubclass(kind, str) for kind in set(map(type, table.flat)))


def as_words(words: WordsLike) -> list[str]:
    """From a collection, or a table with one column."""
    if isinstance(words, str):
        raise DsmoptError(f"Give a list of words, such as [{words!r}].")
    table = _as_array(words)
    if table.size != len(table) or not _are_strings(table):
        raise DsmoptError("Give a list of words, each a string.")
    return table.ravel().tolist()


def _pairs(pairs: PairsLike) -> list[tuple[str, ...]]:
    table = _as_array(pairs.items if isinstance(pairs, Benchmark) else pairs)
    if table.size and (table.shape[1:] != (2,) or not _are_strings(table)):
        raise DsmoptError('Give a list of pairs of words, such as [("cat", "dog")].')
    return list(zip(*table.T.tolist(), strict=True))
