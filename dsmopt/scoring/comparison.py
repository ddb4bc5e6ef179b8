"""The words of two corpora, ranked by how surely their use differs, with the evidence for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from dsmopt.data.corpora.blocks import Blocks, blocks_of
from dsmopt.data.corpora.corpus import RESERVED, Corpus
from dsmopt.data.corpora.sentences import Quotation, quotation
from dsmopt.engine.usage import Contexts, Usage
from dsmopt.errors import DsmoptError
from dsmopt.model.reduction import unit_rows
from dsmopt.scoring.shuffles import change_of, p_values

FALSE_DISCOVERY_RATE = 0.05
FEWEST_BLOCKS = 5  # of each side, that a word must occur in
_BLOCKS, _BLOCKS_OF_THE_SMALLER, _MOST_BLOCKS_OF_A_SIDE = 100, 20, 150
_CANDIDATES, _NEAREST, _LISTED = 15_000, 20, 5
_LEAST_FREQUENCY_OF_A_NEIGHBOUR = 5
_WORDS_AT_ONCE = 500
_EXAMPLES = 2


class Side(NamedTuple):
    """One of the two corpora. `frequencies` and `usage` go by the types of the joined corpus."""

    corpus: Corpus
    blocks: Blocks
    frequencies: np.ndarray
    usage: Usage


class Evidence(NamedTuple):
    """What shows one word's change. Each field but the last has an entry for either side."""

    neighbours: list[list[str]]
    examples: list[list[Quotation]]
    vectors: np.ndarray  # of the word on either side, and then of each distinct neighbour


class Comparison:
    """`joined` is the two `corpora` as one, and `vectors` has a row for each of its types, of length 1 or 0."""

    def __init__(
        self, corpora: Sequence[Corpus], joined: Corpus, vectors: np.ndarray, min_frequency: int, seed: int
    ) -> None:
        self._words, self._vectors = np.array(joined.forms, dtype=object), vectors
        contexts, self.sides = Contexts(vectors, joined.frequencies()), []
        # Blocks are of one size on both sides, so that they can change places, unless a side would have too many.
        sizes = [len(corpus.tokens) for corpus in corpora]
        block_size = min(sum(sizes) / _BLOCKS, min(sizes) / _BLOCKS_OF_THE_SMALLER)
        if not all(blocks_of(corpus, _BLOCKS).keeps_documents for corpus in corpora):
            block_size *= 2  # so that a document seldom spans several
        for corpus, tokens in zip(corpora, np.split(joined.tokens, sizes[:1]), strict=True):
            blocks = blocks_of(corpus, min(round(len(tokens) / block_size), _MOST_BLOCKS_OF_A_SIDE))
            frequencies = np.bincount(tokens, minlength=len(vectors))
            frequencies[:RESERVED] = 0
            self.sides.append(Side(corpus, blocks, frequencies, Usage(tokens, blocks.bounds, contexts)))
        self.min_frequency = min_frequency
        self._types: np.ndarray  # of the table's words
        self._means: np.ndarray  # their mean contexts on either side
        self.table = self._tested(seed)
        self.found = int((self.table["q"] < FALSE_DISCOVERY_RATE).sum())  # the words that have surely changed

    def evidence(self, row: int) -> Evidence:
        """Return the neighbours and sentences of the word in this row of the table."""
        word, means = self._types[row], self._means[row]
        nearest = [own[row, : _LISTED + 3] for own in self._nearest]
        examples = [_examples(side, word, means[at] - means[1 - at]) for at, side in enumerate(self.sides)]
        vectors = np.vstack([self._placed[row], self._vectors[pd.unique(np.concatenate(nearest))]])
        return Evidence([self._words[own].tolist() for own in nearest], examples, vectors)

    def _tested(self, seed: int) -> pd.DataFrame:
        types, changes, means = [], [], []
        for word in np.flatnonzero(np.min([side.frequencies for side in self.sides], axis=0) >= self.min_frequency):
            first, second = (side.usage.by_block(int(word)) for side in self.sides)
            if min(len(first.weights), len(second.weights)) >= FEWEST_BLOCKS:
                types.append(word)
                changes.append(change_of(first, second, seed))
                means.append([np.average(each.typical, 0, each.weights) for each in (first, second)])
        if not types:
            raise DsmoptError(
                f"Too little shared text for a test: no word occurs {self.min_frequency} times, in {FEWEST_BLOCKS} "
                "different parts, of both corpora. Give more text, or lower --min-frequency."
            )
        p, sizes = p_values(changes), np.array([each.size for each in changes])
        order = np.lexsort([-sizes, p])
        self._types, self._means = np.array(types)[order], np.array(means)[order]
        table = pd.DataFrame({"word": self._words[self._types], "change": sizes[order], "p": p[order]})
        table["q"] = false_discovery_control(table["p"])
        for letter, side in zip("ab", self.sides, strict=True):
            table[f"frequency_{letter}"] = side.frequencies[self._types]
        table["lost"], table["gained"] = self._lost_and_gained()
        return table

    def _lost_and_gained(self) -> list[list[str]]:
        """Return, for each side and word, its nearest words there that are not near it on the other side."""
        # A linear map takes mean contexts back into the space of the words' own vectors.
        pooled = self._means.mean(axis=1).astype(np.float64)
        gram = pooled.T @ pooled
        ridge = np.eye(len(gram)) * (0.1 * np.trace(gram) / len(gram) + 1e-9)
        mapping = np.linalg.solve(gram + ridge, pooled.T @ self._vectors[self._types]).astype(np.float32)
        self._placed = np.stack([unit_rows(self._means[:, at] @ mapping) for at in range(2)], axis=1)
        self._nearest = [self._nearest_on(at) for at in range(2)]
        return [
            [", ".join(self._words[own[~np.isin(own, other)][:_LISTED]]) for own, other in zip(*lists, strict=True)]
            for lists in (self._nearest, self._nearest[::-1])
        ]

    def _nearest_on(self, side: int) -> np.ndarray:
        frequencies = self.sides[side].frequencies * self._vectors.any(axis=1)
        candidates = np.argsort(-frequencies, kind="stable")[:_CANDIDATES]
        candidates = candidates[frequencies[candidates] >= _LEAST_FREQUENCY_OF_A_NEIGHBOUR]
        vectors, count, nearest = self._vectors[candidates].T, min(_NEAREST, len(candidates) - 1), []
        for start in range(0, len(self._types), _WORDS_AT_ONCE):
            distances = -self._placed[start : start + _WORDS_AT_ONCE, side] @ vectors
            distances[self._types[start : start + _WORDS_AT_ONCE, None] == candidates] = np.inf
            best = np.argpartition(distances, count, axis=1)[:, :count]
            nearest.append(np.take_along_axis(best, np.take_along_axis(distances, best, 1).argsort(axis=1), 1))
        return candidates[np.vstack(nearest)]


def _examples(side: Side, word: int, direction: np.ndarray) -> list[Quotation]:
    """Return the word's sentences whose contexts lie furthest in this direction, each from another block."""
    places = side.usage.places(word)
    places = places[np.argsort(-side.usage.at(places) @ direction, kind="stable")]
    firsts = np.unique(np.searchsorted(side.blocks.bounds, places, side="right"), return_index=True)[1]
    return [quotation(side.corpus, place) for place in places[np.sort(firsts)[:_EXAMPLES]]]
