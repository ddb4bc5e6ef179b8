"""A model as users hold it: words, their vectors and the way to compare them. It imports nothing slow."""

import html
import os
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np

from dsmopt import __version__
from dsmopt.data.vectors.model_file import SUFFIX, write_model_file
from dsmopt.engine.neighbours import NEIGHBOUR_CANDIDATES, Candidates, Found
from dsmopt.engine.phrases import embed, similarities_of, stand_ins_of, vectors_of
from dsmopt.engine.stand_ins import StandIn, sum_of
from dsmopt.engine.stored import ModelRows, StoredRows
from dsmopt.errors import DsmoptError, UnknownWordError, check_choice, listed, warn
from dsmopt.model.rating_scale import Scale

if TYPE_CHECKING:
    import pandas as pd
    import scipy.sparse as sp
    from gensim.models import KeyedVectors

    from dsmopt.data.benchmarks.benchmark import Benchmark
    from dsmopt.data.vectors.source import Vectors
    from dsmopt.engine.engine import Engine
    from dsmopt.model.config import Config

PairsLike: TypeAlias = "Iterable[Sequence[str]] | np.ndarray | pd.DataFrame | Benchmark"
WordsLike: TypeAlias = "Iterable[str] | np.ndarray | pd.DataFrame"

_EXPLAINED_WORDS = 3


class Estimates(NamedTuple):
    """For each pair of words or phrases, its similarity, or NaN; and a note, if any word had a stand-in."""

    pairs: list[tuple[str, ...]]
    similarities: np.ndarray
    notes: list[str]
    unknown: list[str]  # the words and phrases that got no vector, each once
    guessed: list[str]  # likewise those whose vector is a guess
    columns: Mapping[str, Sequence[float | None]] = {}  # any intervals and norms, by their titles in a table


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """Words with vectors, compared just as a search compares them. `build` and `load_model` make one.

    `model[word]` is a word's vector, and raises `KeyError` if there is none. `in`, `len` and iteration go by the words
    that have rows. A pickled model takes its vectors along.

    Parameters
    ----------
    rows
        The vectors: stored ones, or a source from which they are computed on demand.
    name
        What tables and messages call the model.
    scale
        An increasing map from its similarities to the scale of a study's ratings.
    on_rating_scale
        Whether every similarity goes through that map.
    inputs
        The files that it came from, which no output may replace.
    """

    rows: ModelRows
    name: str = ""
    scale: Scale | None = None
    on_rating_scale: bool = False
    inputs: tuple[Path, ...] = ()
    _candidates: dict[object, Candidates] = field(default_factory=dict, init=False)  # the last ones

    def __reduce__(self) -> tuple[type, tuple]:
        return Model, (self.rows, self.name, self.scale, self.on_rating_scale)

    def __deepcopy__(self, memo: dict) -> "Model":
        return self  # it never changes, and scikit-learn copies its estimators' parameters for every fit

    def __repr__(self) -> str:
        about = self.rows.about
        return f"{self._title}\n{textwrap.indent(textwrap.fill(about.description, 100), '  ')}\n  {about.config}"

    def _repr_html_(self) -> str:
        from dsmopt.model.parameters import PARAMETERS

        rows = [(name, PARAMETERS[name].title, setting) for name, setting in self.settings.items()]
        cells = ("".join(f'<td style="text-align: left">{html.escape(cell)}</td>' for cell in row) for row in rows)
        table = "".join(f"<tr>{row}</tr>" for row in cells)
        heading = f"<b>{html.escape(self._title)}</b><br>{html.escape(self.rows.about.description)}"
        return f"<p>{heading}</p><table>{table}</table>"

    @property
    def _title(self) -> str:
        return f"Model{f' {self.name}' if self.name else ''}, on {self.kind} of {len(self):,} words"

    def __len__(self) -> int:
        return self.rows.wordbook.size

    def __iter__(self) -> Iterator[str]:
        return iter(self.words())

    def __contains__(self, word: object) -> bool:
        return isinstance(word := self._id_as_word(word), str) and self.rows.wordbook.has_row(word)

    def __getitem__(self, word: "str | WordsLike") -> np.ndarray:
        word = self._query(word)
        texts = [word] if isinstance(word, str) else as_words(word)
        vectors = vectors_of(self.rows, self._required(texts))
        dense = vectors if isinstance(vectors, np.ndarray) else vectors.toarray()
        return dense[0] if isinstance(word, str) else dense

    @property
    def settings(self) -> dict[str, str]:
        """The setting of each parameter that applies to the source."""
        return dict(self.rows.about.settings)

    def similarities(self, pairs: PairsLike) -> np.ndarray:
        """Return a similarity for each pair of words or phrases, as `estimate` does.

        Parameters
        ----------
        pairs
            Pairs of words, a table with two columns, or a benchmark.

        Returns
        -------
        numpy.ndarray
            NaN where a word has no vector. A warning names such words, and guessed ones.
        """
        estimates = self.estimate(pairs)
        self.warn_of(estimates.unknown, estimates.guessed)
        return estimates.similarities

    def estimate(self, pairs: PairsLike) -> Estimates:
        """Return the similarities of words or phrases, with notes on what stood in for those that have no row.

        Parameters
        ----------
        pairs
            Pairs of words or phrases, a table with two columns, or a benchmark.

        Returns
        -------
        Estimates
            The `pairs`; their `similarities`, NaN where a vector is missing; their `notes`; and the words that are
            `unknown` or `guessed`.
        """
        given = _pairs(pairs)
        stand_ins = self.stand_ins(chain.from_iterable(given))
        number = {text: at for at, text in enumerate(stand_ins)}
        numbered = np.fromiter(map(number.__getitem__, chain.from_iterable(given)), np.int64).reshape(-1, 2)
        similarities = self._scaled(similarities_of(self.rows, list(stand_ins.values()), numbered)[0])
        note_of = [each.note for each in stand_ins.values()]
        notes = [_both(note_of[first], note_of[second]) for first, second in zip(*numbered.T.tolist(), strict=True)]
        return Estimates(given, similarities, notes, *unknown_and_guessed(stand_ins))

    def covered(self, pairs: PairsLike) -> np.ndarray:
        """Return for each pair whether both its words have rows.

        Parameters
        ----------
        pairs
            Pairs of words, a table with two columns, or a benchmark.

        Returns
        -------
        numpy.ndarray
            A guess, a phrase's mean or another stand-in does not count.
        """
        return self.rows.covered(_pairs(pairs))

    def vectors(self, words: WordsLike) -> "np.ndarray | sp.csr_array":
        """Return the vectors of words or phrases, as the measure sees them.

        Parameters
        ----------
        words
            Words, or a table with one column.

        Returns
        -------
        numpy.ndarray or scipy.sparse.csr_array
            A row for each, sparse for counts without SVD. It holds NaN where there is no vector. A warning names such
            words, and guessed ones.
        """
        texts = as_words(words)
        stand_ins = self.stand_ins(texts)
        self.warn_of(*unknown_and_guessed(stand_ins))
        return vectors_of(self.rows, [stand_ins[text] for text in texts])

    def embed(self, texts: Iterable[Any], *, unknown: Literal["nan", "zero"] = "nan") -> np.ndarray:
        """Return a vector of length 1 for each text: a sum of its known words', in which common words count less.

        A search's winner makes them just as it was tested. A text's vector does not depend on the other texts.

        Parameters
        ----------
        texts
            Strings, which are split as a corpus is, or lists of tokens, which are kept as given.
        unknown
            The row of a text with no known word: NaN with a warning, or zeros.

        Returns
        -------
        numpy.ndarray
            A row for each text, in single precision. Compare them by the dot product.
        """
        check_choice("unknown", unknown, ("nan", "zero"))
        vectors = embed(self.rows, texts)
        missing = np.flatnonzero(np.isnan(vectors[:, 0]))
        if unknown == "zero":
            vectors[missing] = 0
        elif len(missing):
            warn(
                f"{len(missing):,} of {len(vectors):,} texts have no known word, so their vectors are NaN: positions "
                f'{listed(list(map(str, missing.tolist())))}. Leave them out, or ask for zeros with unknown="zero".'
            )
        return vectors

    def words(self, top: int | None = None) -> list[str]:
        """Return the words that have rows: those of counts by frequency, those of vectors in their file's order.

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
        return self.rows.wordbook.ranked(top)

    def frequencies(self, words: WordsLike) -> np.ndarray:
        """Return how often the corpus has each word. Where the rows are lemmas, all a word's forms count.

        Parameters
        ----------
        words
            Words, or a table with one column.

        Returns
        -------
        numpy.ndarray
            0 for a word that was never seen. Ready-made vectors have no frequencies, and raise an error.
        """
        if not self.rows.wordbook.has_frequencies:
            raise DsmoptError("This model is made of ready-made vectors, which do not say how often their words occur.")
        found = np.array([self.rows.wordbook.frequency(word) for word in as_words(words)], np.float64)
        return found.astype(np.int64) if (found == found.round()).all() else found

    def neighbours(
        self, word: "str | WordsLike", count: int = 10, *, among: "int | WordsLike" = NEIGHBOUR_CANDIDATES
    ) -> list[tuple[str, float]]:
        """Return the most similar words, each in one form, and without the forms of the query's own words.

        For many queries, `dsmopt.neighbours` is much quicker.

        Parameters
        ----------
        word
            A word; a phrase; a sum such as `"king - man + woman"`; a list of seed words, which are added; or a vector.
        count
            How many neighbours.
        among
            The candidates: this many of the most frequent words, or these words.

        Returns
        -------
        list of (str, float)
            Each neighbour with its similarity, best first.
        """
        if isinstance(word := self._query(word), str):
            return self.neighbours_of({word: self._required([word])[0]}, count, among)[word]
        given = _as_array(cast("sp.csr_array", word).toarray() if hasattr(word, "toarray") else word)
        if not given.size:
            raise DsmoptError("Give at least one word.")
        if all(isinstance(each, int | float | np.number) for each in given.flat):
            vector = given.astype(np.float64).squeeze() if given.size > 1 else given.astype(np.float64).ravel()
            return self._on_scale(self._candidates_for(count, among).nearest_to_vector(vector, count))
        seeds = as_words(given)
        together = self._checked(" + ".join(seeds), sum_of(self._required(seeds), [1] * len(seeds)))
        if not together.words:
            raise UnknownWordError(self.why_unknown(together))
        return self.neighbours_of({seeds[0]: together}, count, among)[seeds[0]]

    def save(self, path: str | os.PathLike[str], words: "WordsLike | None" = None, *, overwrite: bool = False) -> None:
        """Write the model to one file, whole or not at all. `load_model` opens it, and needs nothing else.

        Parameters
        ----------
        path
            The file, which ends in .dsmopt.
        words
            Keep only these words. By default all.
        overwrite
            Replace the file if it exists.
        """
        from dsmopt.data.sources.outputs import check_output_file
        from dsmopt.runtime.writing import replacing

        if (file := Path(path).expanduser()).suffix.lower() != SUFFIX:
            raise DsmoptError(f"A saved model's name ends in {SUFFIX}, unlike {file}. `export` writes other formats.")
        check_output_file(file, self.inputs, overwrite=overwrite)
        header, arrays = self.rows.parts(self._labels(words))
        own = {"dsmopt": __version__, "name": self.name, "on_rating_scale": self.on_rating_scale}
        with replacing(file) as partial:
            write_model_file(partial, header | own | {"scale": self.scale and asdict(self.scale)}, arrays)

    def to_gensim(self) -> "KeyedVectors":
        """Return the words and vectors that `export` would write, for gensim.

        Returns
        -------
        gensim.models.KeyedVectors
            It has the words' frequencies as their attribute "count", where they are known.
        """
        from dsmopt.engine.exported import keyed_vectors

        return keyed_vectors(self.rows)

    # The rest serves dsmopt's own functions.

    @property
    def config(self) -> "Config":
        return self.rows.config

    @property
    def kind(self) -> str:
        """What the model was made from: "counts" or "vectors"."""
        return self.rows.about.kind

    @property
    def language(self) -> str:
        return self.rows.wordbook.language

    @property
    def corpus_tokens(self) -> int | None:
        return self.rows.about.corpus_tokens

    @cached_property
    def engine(self) -> "Engine":
        """What scores the model on benchmarks, given its `config`."""
        from dsmopt.engine.stored_engine import StoredEngine

        return StoredEngine(self.rows) if isinstance(self.rows, StoredRows) else cast(Any, self.rows).engine

    def as_source(self) -> "Vectors":
        """Return the model's vectors as ready-made ones."""
        from dsmopt.data.vectors.saved_vectors import saved_vectors

        return saved_vectors(*self.rows.parts(None), "This model")

    def detached(self, words: "WordsLike | None" = None) -> "Model":
        """Return the model of these words or of all, with its rows in memory and without its source."""
        return replace(self, rows=self.rows.detached(self._labels(words)))

    def stand_ins(self, texts: Iterable[str]) -> dict[str, StandIn]:
        """Return the known words that stand in for each distinct text."""
        distinct = list(dict.fromkeys(texts))
        found = zip(distinct, stand_ins_of(self.rows, distinct), strict=True)
        return {text: self._checked(text, each) for text, each in found}

    def known(self, words: WordsLike) -> list[str]:
        """Return those of the words that have rows, each once, with a warning about the others."""
        labels = {word: self.rows.wordbook.label(word) for word in as_words(words)}
        if not any(labels.values()):
            raise DsmoptError("None of the given words is in the model.")
        if unknown := [word for word, label in labels.items() if not label]:
            warn(f"Left out {len(unknown):,} unknown words: {listed(unknown)}.")
        return [word for word, label in labels.items() if label]

    def why_unknown(self, found: StandIn) -> str:
        """Return sentences that say why the text for which this was found has no vector of its own."""
        if not found.unknown:
            return f"{found.note[0].upper()}{found.note[1:]}."
        reasons = " ".join(map(self.rows.wordbook.why_missing, found.unknown[:_EXPLAINED_WORDS]))
        return f"{reasons} Its vector is a guess from its spelling." if found.is_guess else reasons

    def warn_of(self, unknown: Sequence[str], guessed: Sequence[str], prefix: str = "") -> None:
        """Name the texts that got no vector or a guessed one, and explain the first few."""
        for texts, fate in ((unknown, "got no vector"), (guessed, "got guessed vectors")):
            first = texts[:_EXPLAINED_WORDS]
            reasons = " ".join(map(self.why_unknown, self.stand_ins(first).values()))
            if len(texts) > len(first):
                reasons = f"{len(texts):,} words {fate}: {listed([each[:40] for each in texts])}. {reasons}"
            if texts:
                warn(prefix + reasons)

    def neighbours_of(self, stand_ins: Mapping[str, StandIn], count: int, among: "int | WordsLike") -> dict[str, Found]:
        """Return the neighbours of each text for which something stands in."""
        queries = {text: each for text, each in stand_ins.items() if each.words}
        found = self._candidates_for(count, among).nearest(list(queries.values()), list(queries), count)
        return dict(zip(queries, map(self._on_scale, found), strict=True))

    def _id_as_word(self, word: object) -> object:
        """Among ids, 7 is the word "7". Among words it could be meant as a row's number, as in gensim."""
        return str(word) if isinstance(word, Integral) and self.words(1)[0].isdecimal() else word

    def _query(self, word: object) -> "str | WordsLike":
        if not isinstance(word := self._id_as_word(word), str | Iterable):
            raise UnknownWordError(f"Give a word or a list of words, not {word!r}. `model.words()` lists them.")
        return word

    def _checked(self, text: str, found: StandIn) -> StandIn:
        if found.words and not found.is_word and (reason := self.rows.about.why_no_sums):
            return StandIn(note=f"no vector for {text}, as {reason}", unknown=found.unknown)
        return found

    def _required(self, texts: Sequence[str]) -> list[StandIn]:
        stand_ins = self.stand_ins(texts)
        for found in stand_ins.values():
            if not found.words:
                raise UnknownWordError(self.why_unknown(found))
        self.warn_of(*unknown_and_guessed(stand_ins))
        return [stand_ins[text] for text in texts]

    def _labels(self, words: "WordsLike | None") -> list[str] | None:
        return None if words is None else list(dict.fromkeys(map(self.rows.wordbook.label, self.known(words))))

    def _candidates_for(self, count: int, among: "int | WordsLike") -> Candidates:
        if count < 1:
            raise DsmoptError(f"The number of neighbours must be 1 or more, not {count}.")
        key = int(among) if isinstance(among, Integral) else tuple(as_words(cast(WordsLike, among)))
        if (candidates := self._candidates.get(key)) is None:
            words = self.known(key) if isinstance(key, tuple) else self.words(key)
            self._candidates.clear()
            candidates = self._candidates[key] = Candidates(self.rows, words, is_given=isinstance(key, tuple))
        return candidates

    def _scaled(self, similarities: np.ndarray) -> np.ndarray:
        return self.scale(similarities) if self.scale and self.on_rating_scale else similarities

    def _on_scale(self, found: Found) -> Found:
        if not self.on_rating_scale:
            return found
        values = self._scaled(np.array([value for _, value in found])).tolist()
        return [(word, value) for (word, _), value in zip(found, values, strict=True)]


def unknown_and_guessed(stand_ins: Mapping[str, StandIn]) -> tuple[list[str], list[str]]:
    """Return the texts that have no vector, and those whose vector is a guess."""
    unknown = [text for text, each in stand_ins.items() if text.strip() and not each.words]
    return unknown, [text for text, each in stand_ins.items() if each.is_guess]


def _both(first: str, second: str) -> str:
    return f"{first}; {second}" if first and second and first != second else first or second


def _as_array(given: Iterable[object]) -> np.ndarray:
    return np.asarray(given if hasattr(given, "__array__") else list(given), dtype=object)


def _are_strings(table: np.ndarray) -> bool:
    return all(issubclass(kind, str) for kind in set(map(type, table.flat)))


def as_words(words: WordsLike) -> list[str]:
    """Return the words of a collection, or of a table with one column."""
    if isinstance(words, str):
        raise DsmoptError(f"Give a list of words, such as [{words!r}].")
    table = _as_array(words)
    if table.size != len(table) or not _are_strings(table):
        raise DsmoptError("Give a list of words, each a string, even if it is an id.")
    return table.ravel().tolist()


def _pairs(pairs: PairsLike) -> list[tuple[str, ...]]:
    table = _as_array(cast("Benchmark", pairs).items if hasattr(pairs, "fingerprint") else pairs)
    if table.size and (table.shape[1:] != (2,) or not _are_strings(table)):
        raise DsmoptError('Give a list of pairs of words, such as [("cat", "dog")], with any ids as strings.')
    return list(zip(*table.T.tolist(), strict=True))
