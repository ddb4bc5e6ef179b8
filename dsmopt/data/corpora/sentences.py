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


class Concordance:
    """Finds sentences in which two words stand within a window. Words are lemmas, if the corpus has them."""

    def __init__(self, corpus: Corpus, window: int) -> None:
        self._corpus, self._window = corpus, window
        self._words = np.array(corpus.lemmas or corpus.forms, dtype=object)

    def sentence(self, word: str, context: str) -> str:
        """Return the first sentence that has the word with the context at its usual place; empty if there is none."""
        tokens, distances = self._corpus.tokens, np.arange(1, self._window + 1)
        places = np.flatnonzero((self._words == word)[tokens])
        near = tokens.take(places[:, None, None] + np.array([-distances, distances]), mode="clip")
        is_context = (self._words == context)[near] & np.logical_and.accumulate(near != BREAK, axis=2)
        by_offset = is_context.reshape(len(places), 2 * self._window)
        found = places[by_offset[:, by_offset.sum(axis=0).argmax()]]
        return str(quotation(self._corpus, found[0])) if len(found) else ""
