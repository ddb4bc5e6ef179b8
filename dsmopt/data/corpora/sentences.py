"""Sentences of a corpus, as evidence."""

from typing import NamedTuple

import numpy as np

from dsmopt.data.corpora.corpus import BREAK, Corpus

_REACH = 14  # tokens on each side


class Quotation(NamedTuple):
    """A word in its sentence, as the corpus was read: with its spellings, but as a rule without punctuation."""

    before: str
    word: str
    after: str

    def __str__(self) -> str:
        return f"{self.before} [{self.word}] {self.after}".strip()


def quotation(corpus: Corpus, place: int) -> Quotation:
    """Return the sentence around this token, cut short where it is long."""

    def outwards(tokens: np.ndarray) -> list[str]:
        words = [corpus.spellings[token] for token in tokens[np.logical_and.accumulate(tokens != BREAK)]]
        return [*words[:_REACH], "…"] if len(words) > _REACH else words

    before = outwards(corpus.tokens[max(place - _REACH - 1, 0) : place][::-1])
    after = outwards(corpus.tokens[place + 1 : place + _REACH + 2])
    return Quotation(" ".join(before[::-1]), corpus.spellings[corpus.tokens[place]], " ".join(after))
