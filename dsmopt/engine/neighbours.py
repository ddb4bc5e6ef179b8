"""The nearest words among some candidates, each word in one form only."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from dsmopt.engine.nearest import CosineIndex, cosines
from dsmopt.engine.phrases import similarities_of, stacked, vectors_of
from dsmopt.engine.stand_ins import StandIn
from dsmopt.engine.stored import ModelRows, measures
from dsmopt.errors import DsmoptError

NEIGHBOUR_CANDIDATES = 20_000  # rarer words have too few contexts to be reliable neighbours
_PAIRS_AT_ONCE = 500_000
_FORMS_PER_WORD = 4  # few lists need more candidates than so many for each place

Found = list[tuple[str, float]]


class Candidates:
    """The words among which neighbours are sought. Keep it for further queries."""

    def __init__(self, rows: ModelRows, words: list[str], is_given: bool) -> None:
        self._rows, self._words, self._is_given = rows, words, is_given

    def nearest(self, queries: Sequence[StandIn], texts: Sequence[str], count: int) -> list[Found]:
        """Return for each query so many words with their similarities. None is a form of its text or its words."""
        if not queries:
            return []
        own = [
            (text, *text.split(), *set(each.words).difference(each.lenders))
            for text, each in zip(texts, queries, strict=True)
        ]
        if self._rows.about.is_dense_cosine:
            return self._by_cosine(self._vectors_of(queries), own, count)
        step = max(1, _PAIRS_AT_ONCE // len(self._words))
        measured = (each for at in range(0, len(queries), step) for each in self._measured(queries[at : at + step]))
        return [self._by_values(values, words, count) for values, words in zip(measured, own, strict=True)]

    def nearest_to_vector(self, vector: np.ndarray, count: int) -> Found:
        """Return so many words with their similarities to a vector that is no word's own."""
        about = self._rows.about
        if reason := about.why_no_sums or (about.is_rescaled and "it adjusts each cosine by facts about words"):
            raise DsmoptError(f"This model takes no vector as a query, as {reason}.")
        if vector.shape != self._vectors.shape[1:] or not (np.isfinite(vector).all() and vector.any()):
            raise DsmoptError(f"Give a vector of {self._vectors.shape[1]:,} finite numbers that are not all 0.")
        if about.is_dense_cosine:
            return self._by_cosine(vector[None], [()], count)[0]
        finished, _ = self._rows.finished(self._words[:1])
        with_query = replace(finished, arrays={"vectors": stacked(self._vectors, [vector[None]])})
        values = [each.similarities(self._pairs(1)) for each in measures(with_query, with_cosine=True)]
        return self._by_values(np.array(values), (), count)

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self._rows.vectors(self._words)

    @cached_property
    def _index(self) -> CosineIndex:
        return CosineIndex(self._vectors)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self._words)}

    def _vectors_of(self, queries: Sequence[StandIn]) -> np.ndarray:
        """Queries are often among the candidates, and then need not be computed again."""
        places = [self._places.get(each.words[0]) if each.is_word else None for each in queries]
        return vectors_of(self._rows, queries) if None in places else self._vectors[np.array(places)]

    def _by_cosine(self, queries: np.ndarray, own: Sequence[Sequence[str]], count: int) -> list[Found]:
        found = []
        rankings = self._index.rankings(queries, _FORMS_PER_WORD * (count + 1))
        for query, words, ranking in zip(queries, own, rankings, strict=True):
            chosen = self._distinct(ranking, words, count) if query.any() else []  # `a - a` is near to nothing
            values = cosines(self._vectors[chosen], query).tolist()  # in full precision, as for pairs
            listed = zip(map(self._words.__getitem__, chosen), values, strict=True)
            found.append(sorted(listed, key=lambda neighbour: -neighbour[1]))
        return found

    def _measured(self, queries: Sequence[StandIn]) -> Iterator[np.ndarray]:
        stand_ins = [*(StandIn((word,), (1,)) for word in self._words), *queries]
        values = similarities_of(self._rows, stand_ins, self._pairs(len(queries)), with_cosine=True)
        return iter(np.split(values, len(queries), axis=1))

    def _pairs(self, queries: int) -> np.ndarray:
        """Each query with each candidate, where the queries are numbered after the candidates."""
        query, candidate = np.divmod(np.arange(queries * len(self._words)), len(self._words))
        return np.column_stack([len(self._words) + query, candidate])

    def _by_values(self, values: np.ndarray, own: Sequence[str], count: int) -> Found:
        """Measures such as AdjCos give all close words 1, so the second row, the cosine, orders equal values."""
        ranking = np.lexsort(-values[::-1])[: np.count_nonzero(~np.isnan(values[0]))]
        return [(self._words[at], float(values[0, at])) for at in self._distinct(ranking.tolist(), own, count)]

    def _distinct(self, ranking: Iterable[int], own: Sequence[str], count: int) -> list[int]:
        """The first candidates that are no form of these words or of an earlier one."""
        wordbook, chosen = self._rows.wordbook, []
        taken = {name for word in own for name in wordbook.names(word)}
        takes_possessives = self._is_given or any(map(wordbook.owner, own))
        for at in ranking:
            word = self._words[at]
            if taken.isdisjoint(names := wordbook.names(word)) and (takes_possessives or not wordbook.owner(word)):
                chosen.append(at)
                taken |= names
                if len(chosen) == count:
                    break
        return chosen
