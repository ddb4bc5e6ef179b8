"""A corpus in blocks of whole documents, which tests shuffle and intervals resample."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dsmopt.data.corpora.corpus import BREAK, GAP, RESERVED, Corpus
from dsmopt.data.words.tokens import is_punctuation
from dsmopt.errors import DsmoptError

FEWEST_TOKENS = 5000
_FEWEST_BLOCKS = 10
_SHORTEST_BLOCK = FEWEST_TOKENS // _FEWEST_BLOCKS


class Blocks(NamedTuple):
    """Where each block starts, and where the last ends."""

    bounds: np.ndarray
    keeps_documents: bool  # if not, the corpus marks too few, and was cut between sentences

    @property
    def number(self) -> int:
        return len(self.bounds) - 1

    def __str__(self) -> str:
        kind = "whole documents" if self.keeps_documents else "running text, as it marks too few documents"
        return f"{self.number} blocks of {kind}"


def check_size(corpus: Corpus, name: str) -> None:
    if (tokens := corpus.frequencies().sum()) < FEWEST_TOKENS:
        raise DsmoptError(
            f"Too little text to tell a difference from chance: {name} has {tokens:,} tokens. "
            f"It takes {FEWEST_TOKENS:,} at least, and a million to say much about any but the commonest words."
        )


def blocks_of(corpus: Corpus, number: int) -> Blocks:
    """Return about so many blocks of like size. Adjacent documents stay together, as they tend to be alike."""
    end = len(corpus.tokens)
    wanted = np.linspace(0, end, min(number, end // _SHORTEST_BLOCK), endpoint=False).astype(np.int64)

    def cut_at(starts: np.ndarray) -> np.ndarray:
        starts = np.append(starts, end)
        return np.unique([0, *starts[np.searchsorted(starts, wanted[1:])], end])

    if len(bounds := cut_at(corpus.document_starts)) > _FEWEST_BLOCKS:
        return Blocks(bounds, keeps_documents=True)
    bounds = cut_at(np.flatnonzero(corpus.tokens == BREAK) + 1)
    return Blocks(bounds if len(bounds) > _FEWEST_BLOCKS else np.append(wanted, end), keeps_documents=False)


def random_half(corpus: Corpus, blocks: Blocks, random: np.random.Generator) -> Corpus:
    """Return half of the blocks as a corpus. Halves differ from each other about as much as new corpora would."""
    chosen = np.sort(random.choice(blocks.number, blocks.number // 2, replace=False))
    end = np.array([BREAK], corpus.tokens.dtype)
    parts = [part for at in chosen for part in (corpus.tokens[blocks.bounds[at] : blocks.bounds[at + 1]], end)]
    return replace(corpus, tokens=np.concatenate([end, *parts]), document_starts=np.ones(1, np.int64))


def joined_by_word(corpora: Sequence[Corpus]) -> Corpus:
    """Return the corpora one after another, with one type for each lemma, or else for each form."""
    number_of: dict[str, int] = {}
    parts = []
    for corpus in corpora:
        words = (corpus.lemmas or corpus.forms)[RESERVED:]
        is_left_out = is_punctuation if corpus.tags else lambda _: False  # tagged text keeps its punctuation
        numbers = [
            GAP if is_left_out(word) else number_of.setdefault(word, len(number_of) + RESERVED) for word in words
        ]
        parts.append(np.array([BREAK, GAP, *numbers], np.int32)[corpus.tokens])
    words = [""] * RESERVED + list(number_of)
    return Corpus(np.concatenate(parts), words, words, language=corpora[0].language, as_given=True)
