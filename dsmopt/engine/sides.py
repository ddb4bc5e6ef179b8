"""The models that a mixture joins, and which of their words are the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import permutations
from operator import eq

import numpy as np

from dsmopt.data.sources.source import VectorSource
from dsmopt.data.words.languages import guess_language, has_stop_list, lower_case, stop_words
from dsmopt.data.words.lemmas import dictionary_lemma, dictionary_spelling
from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.data.words.word_list import WordList, commonest_rows
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError
from dsmopt.model.reduction import unit_rows
from dsmopt.model.words.description import joined

_SAMPLED_WORDS, _COMMON_WORDS, _COMMONEST_WORDS = 10_000, 500, 100
_ALIKE = 0.6  # the cosine above which two cases of a spelling are one word
_FEWEST_SHARED, _MATCHED_WORDS = 20, 100_000
_LEMMATISED_WORDS = 30_000  # neighbours are looked for among the first words, and leave out other forms
_LEAST_COVERED = 0.2  # of a corpus's common words
_STOP_WORD_SHARE = 0.35  # of the commonest words. Their own language's list has twice that
_CASED_SHARE = 0.1  # of the words; with fewer capitals, a small letter says nothing


@dataclass(frozen=True, eq=False)
class Side:
    """One dense model. `rows` are the rows of `words` that take part, commonest first."""

    name: str
    fingerprint: str
    language: str | None
    words: WordList
    rows: np.ndarray
    take: Callable[[np.ndarray], np.ndarray]
    corpus_tokens: float | None  # None for ready-made vectors

    @classmethod
    def of_vectors(cls, name: str, source: VectorSource) -> "Side":
        words = WordList(source.vocabulary, np.zeros(0))
        rows = np.arange(len(source.vocabulary.words))
        return cls(name, source.fingerprint, source.language, words, rows, source.take, None)

    @classmethod
    def of_model(cls, name: str, model: Model) -> "Side":
        """Return the side of a dense model of counts."""
        if model.rows.about.has_spaces:
            raise DsmoptError(f"{name} has a space for each part of speech, so it cannot be mixed with other vectors.")
        (words,) = model.rows.wordbook.lists
        rows, too_rare = commonest_rows(words.frequencies), words.vocabulary.too_rare
        take = partial(_vectors_in, model, words.vocabulary.words)
        rows = rows if too_rare is None else rows[~too_rare[rows]]
        fingerprint = f"{model.rows.fingerprint} {model.rows.about.config} {len(rows)}"
        tokens = model.corpus_tokens or float(words.frequencies.sum())
        return cls(name, fingerprint, model.language, words, rows, take, tokens)

    def holding(self, rows: np.ndarray) -> "Side":
        """Return the side with these sorted rows in memory, as each look for scattered rows unpacks a large file."""
        held = self.take(rows).astype(np.float32)

        def take(wanted: np.ndarray) -> np.ndarray:
            places = np.searchsorted(rows, wanted).clip(max=len(rows) - 1)
            vectors, is_missing = held[places], rows[places] != wanted
            if is_missing.any():
                vectors[is_missing] = self.take(wanted[is_missing])
            return vectors

        return replace(self, take=take)

    def ranked(self, top: int | None = None) -> list[str]:
        return [self.words.vocabulary.words[row] for row in self.rows[:top].tolist()]

    @cached_property
    def dimension(self) -> int:
        return self.take(self.rows[:1]).shape[1]

    @cached_property
    def told_language(self) -> str | None:
        """The language whose stop words its first words are. A file in alphabetical order tells none."""
        candidates = filter(None, (self.language, guess_language(self.ranked(_COMMON_WORDS))))
        return next(filter(self.abounds_in_stop_words_of, candidates), None)

    def abounds_in_stop_words_of(self, language: str) -> bool:
        words = [word.lower() for word in self.ranked(_COMMON_WORDS) if word.isalpha()][:_COMMONEST_WORDS]
        known = stop_words(language) if has_stop_list(language) else ()
        return sum(word in known for word in words if len(word) > 1) >= _STOP_WORD_SHARE * _COMMONEST_WORDS

    @cached_property
    def capitals(self) -> float:
        """The share of its commonest words that have a capital."""
        sample = self.ranked(_SAMPLED_WORDS)
        return sum(word != word.lower() for word in sample) / len(sample)

    @property
    def keeps_case(self) -> bool:
        return self.capitals > _CASED_SHARE

    def uses_alike(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        """Tell for pairs of spellings whether each has a row of its own, and their vectors are close."""
        rows = np.array([self.rows_of(firsts), self.rows_of(seconds)])
        are_alike = (rows != UNKNOWN).all(axis=0) & (rows[0] != rows[1])
        if are_alike.any():
            first, second = (unit_rows(self.take(each[are_alike])) for each in rows)
            are_alike[are_alike] = np.einsum("ij,ij->i", first, second) > _ALIKE
        return are_alike

    def rows_of(self, words: Sequence[str]) -> np.ndarray:
        """Return the rows of another model's words, in any case and however a phrase is joined; or UNKNOWN."""
        own = self.words.vocabulary
        by_spelling = own if own.lemma is None else Vocabulary(own.words)  # the dictionary is too slow for millions
        forms = getattr(own.lemma, "forms", {})
        rows = np.fromiter(map(by_spelling.row, words), np.int64, len(words))
        for at in np.flatnonzero(rows == UNKNOWN).tolist() if forms else ():
            if lemma := forms.get(words[at]) or forms.get(words[at].lower()):
                rows[at] = by_spelling.row(lemma)
        return np.where(np.isin(rows, self.rows), rows, UNKNOWN)


def _vectors_in(model: Model, words: Sequence[str], rows: np.ndarray) -> np.ndarray:
    return model.rows.vectors([words[row] for row in rows])


def joined_words(sides: Sequence[Side]) -> tuple[WordList, np.ndarray]:
    """Return the words of all sides, and their rows as an array [side, word].

    The corpora's words come first. If a corpus has no capitals at all, the others' words lose theirs.
    """
    corpora = [side for side in sides if side.corpus_tokens]
    folds_case = any(side.capitals == 0 for side in corpora)
    numbers: dict[str, int] = {}
    places = {}  # of each side's own words
    for side in sorted(sides, key=lambda side: side not in corpora):
        words = [lower_case(word, side.language) for word in side.ranked()] if folds_case else side.ranked()
        places[side] = np.fromiter((numbers.setdefault(word, len(numbers)) for word in words), np.int64, len(words))
    words = list(numbers)
    case_counts, frequencies = np.zeros(len(words), bool), np.zeros(len(words) if corpora else 0)
    del numbers
    for side in sides:
        case_counts[places[side]] |= side.keeps_case and not folds_case
    for side in corpora:
        np.add.at(frequencies, places[side], side.words.frequencies[side.rows])
    first = next(iter(corpora), sides[0])
    rows = np.array([_rows_in(side, words, places[side], case_counts, first) for side in sides])
    lemmas = _lemmas(words, first, rows[sides.index(first)])
    _part_twins(rows, [places[side] for side in sides])
    return WordList(Vocabulary(words, first.words.vocabulary.lemma), frequencies, lemmas), rows


def _rows_in(side: Side, words: list[str], places: np.ndarray, case_counts: np.ndarray, judge: Side) -> np.ndarray:
    """Return the side's row for each word. Its own are at `places`, and `judge` tells which cases are one word."""
    rows = np.full(len(words), UNKNOWN)
    is_exact = np.fromiter(map(eq, side.ranked(), map(words.__getitem__, places.tolist())), bool, len(places))
    for chosen in (~is_exact, is_exact):  # of spellings that became one, the exact one stays, or else the commonest
        rows[places[chosen][::-1]] = side.rows[chosen][::-1]
    foreign = np.flatnonzero(rows == UNKNOWN)
    rows[foreign] = side.rows_of([words[at] for at in foreign.tolist()])
    is_first = np.isin(np.arange(len(words)), np.unique(rows, return_index=True)[1])
    # Turkey is not turkey. A side without capitals speaks for the commonest case, and not for a rarer Bush.
    in_doubt = case_counts & (rows != UNKNOWN) & (side.keeps_case | ~is_first)
    found = side.words.vocabulary.words
    other_case = [at for at in foreign[in_doubt[foreign]].tolist() if words[at].islower() != found[rows[at]].islower()]
    are_one = judge.uses_alike([words[at] for at in other_case], [found[rows[at]] for at in other_case])
    rows[other_case] = np.where(are_one, rows[other_case], UNKNOWN)
    return rows


def _part_twins(rows: np.ndarray, places: Sequence[np.ndarray]) -> None:
    """Leave a word only its own rows if it has all those of an earlier one, as `paris` would have those of `Paris`."""
    shared = np.flatnonzero((rows != UNKNOWN).sum(axis=0) > 1)
    twins = np.delete(shared, np.unique(rows[:, shared], axis=1, return_index=True)[1])
    for side_rows, own in zip(rows, places, strict=True):
        side_rows[np.setdiff1d(twins, own)] = UNKNOWN


def _lemmas(words: list[str], side: Side, rows: np.ndarray) -> list[str] | None:
    """Return each word's lemma, if the side has spellings as rows. A rare word that the side lacks is its own."""
    if side.words.lemmas is None:
        return None
    lemmas, language = list(words), side.language or "en"
    for at in np.flatnonzero(rows != UNKNOWN).tolist():
        lemmas[at] = side.words.lemmas[rows[at]]
    for at in np.flatnonzero(rows[:_LEMMATISED_WORDS] == UNKNOWN).tolist():
        lemmas[at] = dictionary_lemma(dictionary_spelling(words[at], language), language, one_of_few=True)
    return lemmas


def check_mixable(sides: Sequence[Side]) -> None:
    """Raise unless the sides are of one language, and share enough words to be aligned. No model is fitted."""
    _check_languages(sides)
    smallest = min(sides, key=lambda side: len(side.rows))
    words = list(dict.fromkeys(map(str.lower, smallest.ranked(_MATCHED_WORDS))))
    shared = np.all([side.rows_of(words) != UNKNOWN for side in sides], axis=0).sum()
    if shared < (needed := max([_FEWEST_SHARED, *(side.dimension for side in sides if not side.corpus_tokens)])):
        raise DsmoptError(
            f"{joined([side.name for side in sides])} share only {shared:,} words, and mixing them takes {needed:,}. "
            "Are they of one language, with their words spelt alike?"
        )


def _check_languages(sides: Sequence[Side]) -> None:
    """Raise if two sides are plainly of different languages. They would still share names, numbers and loans."""
    for first, second in permutations(sides, 2):
        own, other = first.told_language, second.told_language
        if own and other and own != other and not first.abounds_in_stop_words_of(other):
            raise DsmoptError(
                f"{first.name} is in the language {own!r} and {second.name} in {other!r}, so they cannot be mixed. "
                "Take vectors of the corpus's language."
            )
        common = [word for word in first.ranked(_COMMON_WORDS) if word.isalpha()] if first.corpus_tokens else []
        known = np.count_nonzero(second.rows_of(common) != UNKNOWN)
        if known < _LEAST_COVERED * len(common):
            raise DsmoptError(
                f"{second.name} has only {known} of the {len(common)} commonest words of {first.name}, so they share "
                "too few words to be mixed. Are they of one language?"
            )
