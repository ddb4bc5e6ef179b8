"""Which row and which context word each type of a corpus counts as."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import orjson

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.lemmatising import totals
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.tags import PARTS_OF_SPEECH, parts_of_speech
from dsmopt.data.words.lemmas import Lemmatiser, dictionary_spelling, is_lemmatised_as_written
from dsmopt.data.words.tokens import is_punctuation
from dsmopt.errors import DsmoptError, listed

NONE = -1
_MOST_SPELLINGS = 1_000_000


@dataclass(eq=False)
class Labels:
    """Words in descending frequency, and the place of each type among them."""

    words: list[str]
    frequency: np.ndarray
    of_type: np.ndarray  # NONE for a type that is left out
    lemma: Lemmatiser | None = None

    def totals(self, of_types: np.ndarray) -> np.ndarray:
        """Return for each word the sum of its types' numbers."""
        known = self.of_type != NONE
        return np.bincount(self.of_type[known], of_types[known], len(self.words)).astype(np.int64)


def label_types(corpus: Corpus, frequencies: np.ndarray, options: CountOptions) -> tuple[dict[str, Labels], Labels]:
    """The rows of each space, by its name, and the context words."""
    assert options.language
    language, lemmas = options.language, corpus.lemmas
    words = DistinctWords(lemmas or corpus.forms)

    def rows(frequencies: np.ndarray) -> Labels:
        labels = words.ranked(frequencies, options.min_frequency)
        if lemmas:
            labels.lemma = _lemmatiser(corpus, lemmas, frequencies * (labels.of_type != NONE), language)
        return labels

    if corpus.tags is None or not options.pos:
        everything = rows(frequencies)
        return {"": everything}, everything
    space_of_tag = parts_of_speech(totals(corpus.tags, frequencies), language)
    if frequencies.any() and not any(space_of_tag.values()):
        raise DsmoptError(
            f"None of the tags ({listed(sorted(filter(None, space_of_tag)), 8)}) marks a noun, verb, adjective or "
            "adverb. To count without parts of speech, pass --no-pos, or set pos = false."
        )
    spaces = np.array([space_of_tag[tag] for tag in corpus.tags])
    surface_contexts = language == "en" and options.contexts != "dependency"
    contexts = (DistinctWords(corpus.forms) if surface_contexts else words).ranked(frequencies, options.min_frequency)
    return {name: rows(frequencies * (spaces == name)) for name in PARTS_OF_SPEECH}, contexts


def commonest(labels: Labels, most: int | None) -> Labels:
    """Only so many of the words."""
    if most is None or len(labels.words) <= most:
        return labels
    of_type = np.where(labels.of_type < most, labels.of_type, np.int32(NONE))
    return replace(labels, words=labels.words[:most], frequency=labels.frequency[:most], of_type=of_type)


def punctuation_types(corpus: Corpus) -> np.ndarray:
    return np.array([bool(form) and is_punctuation(form) for form in corpus.forms])


def spellings_json(corpus: Corpus, frequencies: np.ndarray) -> bytes:
    """Return how often each token was written, case kept, commonest first. Past a million, the rarest are left out."""
    kinds = np.flatnonzero(frequencies)
    if len(kinds) > _MOST_SPELLINGS:
        kinds = np.flatnonzero(frequencies > np.partition(frequencies, -_MOST_SPELLINGS)[-_MOST_SPELLINGS])
    kinds = kinds[np.argsort(-frequencies[kinds], kind="stable")]
    return orjson.dumps(totals(map(corpus.spellings.__getitem__, kinds.tolist()), frequencies[kinds]))


class DistinctWords:
    """The distinct words among those of the types."""

    def __init__(self, word_of_type: Sequence[str]) -> None:
        number_of: dict[str, int] = {}
        numbers = (number_of.setdefault(word, len(number_of)) for word in word_of_type)
        self.of_type = np.fromiter(numbers, np.int32, len(word_of_type))
        self._words = list(number_of)

    def ranked(self, frequencies: np.ndarray, min_frequency: int) -> Labels:
        """Ties go in alphabetical order, so that the order of the files does not matter."""
        summed = np.bincount(self.of_type, frequencies, len(self._words)).astype(np.int64)
        kept = np.flatnonzero(summed >= max(min_frequency, 1)).tolist()
        alphabetical = np.array(sorted(kept, key=self._words.__getitem__), np.int64)
        order = alphabetical[np.argsort(-summed[alphabetical], kind="stable")]
        ranks = np.full(len(self._words), NONE, np.int32)
        ranks[order] = np.arange(len(order))
        of_type = np.where(frequencies > 0, ranks[self.of_type], np.int32(NONE))
        return Labels([self._words[number] for number in order.tolist()], summed[order], of_type)


def _lemmatiser(corpus: Corpus, lemmas: list[str], frequencies: np.ndarray, language: str) -> Lemmatiser:
    """A form that was counted under several lemmas leads to its commonest."""
    is_inflected = np.fromiter(map(str.__ne__, corpus.forms, lemmas), bool, len(lemmas))
    kinds = np.flatnonzero((frequencies > 0) & is_inflected).tolist()
    if is_lemmatised_as_written(language):
        forms = [dictionary_spelling(corpus.spellings[kind], language) for kind in kinds]
    else:
        forms = [corpus.forms[kind] for kind in kinds]
    pairs: Iterable[tuple[str, str]] = zip(forms, [lemmas[kind] for kind in kinds], strict=True)
    if corpus.tags is not None:  # only tags give a form several lemmas
        frequency_of = totals(pairs, frequencies[kinds])
        pairs = sorted(frequency_of, key=frequency_of.__getitem__)
    return Lemmatiser.of(language, dict(pairs))
