"""Which spelling and which phrase each type of a corpus counts as, and which of them are forms of one word."""

from typing import NamedTuple

import numpy as np

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.lexicon import NONE, DistinctWords, Labels, commonest
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.phrases import JOINT
from dsmopt.data.words.languages import lower_case

_NO_POSSESSIVES = {f"{word}'s" for word in ["he", "here", "it", "let", "she", "that", "there", "what", "where", "who"]}
_ACRONYM_SHARE = 0.1
_FEWEST_OCCURRENCES = 5  # of a phrase, after longer ones have taken theirs


class SpeltRows(NamedTuple):
    """The rows that `SpellingCounts` will have."""

    words: Labels
    phrases: Labels
    lemma_ranks: np.ndarray  # of each word, among the lemmas' labels
    openings: np.ndarray  # how many sentences each word opens
    families: np.ndarray  # of the words and then of the phrases


def spelt_rows(
    corpus: Corpus,
    frequencies: np.ndarray,
    openings: np.ndarray,
    lemmas: Labels,
    phrases: list[tuple[int, ...]],
    options: CountOptions,
) -> SpeltRows:
    """Return the spellings of the types that have a lemma's row. `phrases` are those of the corpus's last types."""
    written = (
        [lower_case(word, options.language) for word in corpus.spellings] if options.lowercase else corpus.spellings
    )
    bare = written
    if options.language == "en" and not corpus.as_given:  # `king's` counts as `king`, and so crowds no list
        bare = [word if word.lower() in _NO_POSSESSIVES else word.removesuffix("'s") or word for word in written]
    counted = frequencies * (lemmas.of_type != NONE)
    words = commonest(DistinctWords(bare).ranked(counted, options.min_frequency), options.most_words)
    lemma_ranks = lemmas.of_type[_commonest_types(words, counted)]

    first = len(written) - len(phrases)
    spelt = [JOINT.join([*map(written.__getitem__, types[:-1]), bare[first + at]]) for at, types in enumerate(phrases)]
    taken = {word for word in words.words if JOINT in word}
    own = counted[first:] * np.array([JOINT in phrase and phrase not in taken for phrase in spelt], bool)
    joined = DistinctWords(spelt).ranked(own, max(_FEWEST_OCCURRENCES, options.min_frequency))
    lemma_of_type = corpus.lemmas or corpus.forms
    phrase_lemmas = [
        JOINT.join([*map(corpus.forms.__getitem__, phrases[at][:-1]), lemma_of_type[first + at]])
        for at in _commonest_types(joined, own).tolist()
    ]
    joined.of_type = np.concatenate([np.full(first, NONE, np.int32), joined.of_type])

    stems = DistinctWords([*map(corpus.stems.get, lemmas.words, lemmas.words), *phrase_lemmas]).of_type
    families = np.concatenate([stems[lemma_ranks], stems[len(lemmas.words) :]])
    acronyms = _acronyms(words, lemmas.frequency[lemma_ranks])
    families[acronyms] = len(stems) + np.arange(len(acronyms))
    return SpeltRows(words, joined, lemma_ranks, words.totals(openings), families)


def _acronyms(words: Labels, lemma_frequencies: np.ndarray) -> list[int]:
    """The spellings in capitals that are too large a part of their lemma to come from headings: `US`, but not `THE`."""
    is_large = (words.frequency >= _ACRONYM_SHARE * lemma_frequencies) & (words.frequency < lemma_frequencies)
    rows = np.flatnonzero(is_large & (words.frequency > 2)).tolist()
    return [row for row in rows if len(words.words[row]) > 1 and words.words[row].isupper()]


def _commonest_types(labels: Labels, frequencies: np.ndarray) -> np.ndarray:
    """For each word, the commonest of the types that count as it."""
    types = np.flatnonzero(labels.of_type != NONE)
    types = types[np.argsort(-frequencies[types], kind="stable")]
    return types[np.unique(labels.of_type[types], return_index=True)[1]]
