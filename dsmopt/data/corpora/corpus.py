"""A corpus as numbers: one for each token, and what each number stands for."""

import mmap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, TypeVar

import numpy as np

from dsmopt.data.corpora.summary import CorpusSummary
from dsmopt.errors import DsmoptError
from dsmopt.runtime.caches import cache_folder
from dsmopt.runtime.jit import compiled
from dsmopt.runtime.spilling import spill_file
from dsmopt.runtime.threads import blocks, thread_map

BREAK = 0  # windows stop here; the tokens start and end with one
GAP = 1  # a dropped token that keeps its position
RESERVED = 2
MOST_TOKENS_IN_MEMORY = 1 << 26
_SLICE = 1 << 20

Outcome = TypeVar("Outcome")


@dataclass(eq=False)
class Corpus:
    """`tokens` holds numbers of types. A type is a spelling, with its tag and lemma if the input has them."""

    tokens: np.ndarray
    spellings: list[str]  # as written
    forms: list[str]  # in lower case, unless they are `as_given` and not to be lemmatised
    tags: list[str] | None = None
    lemmas: list[str] | None = None  # empty where the input leaves a lemma out
    stems: dict[str, str] = field(default_factory=dict)  # of the lemmas that are also forms, as `dancing` is of `dance`
    arcs: np.ndarray | None = None  # rows of the dependent's position, the head's position and the relation
    relation_names: list[str] | None = None
    # Where each file, record, row or text has its first token. Empty lines part a lone file of plain text.
    document_starts: np.ndarray = field(default_factory=lambda: np.ones(1, np.int64))
    language: str = "en"
    as_given: bool = False  # whether the tokens came in lists, and so may be ids whose case matters
    summary: CorpusSummary | None = None

    def slices(self) -> Iterator[np.ndarray]:
        """Views of the tokens, short enough that temporary arrays stay small."""
        for start in range(0, len(self.tokens), _SLICE):
            yield self.tokens[start : start + _SLICE]
            release_pages(self.tokens)

    def map_slices(self, function: Callable[[np.ndarray], Outcome], step: int = 1) -> list[Outcome]:
        """Return, from threads, `function` of every `step`th view of the tokens."""

        def of_slice(some: slice) -> Outcome:
            outcome = function(self.tokens[some])
            release_pages(self.tokens)
            return outcome

        return thread_map(of_slice, blocks(len(self.tokens), _SLICE)[::step])

    def frequencies(self, *, first_in_sentence: bool = False) -> np.ndarray:
        """How often each type occurs, or stands after a break; 0 for the reserved ones."""
        frequencies, before = np.zeros(len(self.forms), np.int64), BREAK
        for tokens in self.slices():
            _tally(tokens, frequencies, first_in_sentence, before)
            before = int(tokens[-1])
        frequencies[:RESERVED] = 0
        return frequencies


@compiled()
def _tally(tokens: np.ndarray, frequencies: np.ndarray, only_first: bool, before: int) -> None:
    for token in tokens:
        if before == BREAK or not only_first:
            frequencies[token] += 1
        before = token


def release_pages(tokens: np.ndarray) -> None:
    """Stop the pages of tokens in a file from counting as this process's memory. Nothing written is lost."""
    mapping = tokens.base
    while isinstance(mapping, np.ndarray):
        mapping = mapping.base
    if isinstance(mapping, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        mapping.madvise(mmap.MADV_DONTNEED)


class TokenSpool:
    """Gathers a corpus's tokens in memory, and in a temporary file once they are many."""

    def __init__(self) -> None:
        self.size, self.last = 1, BREAK
        self._waiting = [np.array([BREAK], np.int32)]
        self._file: IO[bytes] | None = None

    def append(self, tokens: np.ndarray) -> None:
        self._waiting.append(tokens)
        self.size += len(tokens)
        self.last = int(tokens[-1]) if len(tokens) else self.last
        if self.size <= MOST_TOKENS_IN_MEMORY:
            return
        try:
            self._file = self._file or spill_file()
            self._file.writelines(part.data for part in self._waiting)
            self._file.flush()
        except OSError as error:
            raise DsmoptError(
                f"A corpus this large takes 4 bytes for each token in {cache_folder('spilled')}, which failed after "
                f"{self.size:,} tokens ({error.strerror}). Make room there, or set XDG_CACHE_HOME to another folder."
            ) from None
        self._waiting = []

    def tokens(self) -> np.ndarray:
        """All the tokens, writable. A file lasts as long as the array does."""
        if self._file is None:
            return np.concatenate(self._waiting)
        with self._file:
            return np.asarray(np.memmap(self._file, np.int32, "r+"))
