"""A lemma for each type of a corpus, where the input gives none."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

import numpy as np

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.tags import parts_of_speech
from dsmopt.data.words.languages import lower_case
from dsmopt.data.words.lemmas import (
    Map,
    corpus_lemmas,
    dictionary_lemma,
    dictionary_lemmas,
    dictionary_spelling,
    has_lemmas,
    is_lemmatised_as_written,
)
from dsmopt.errors import DsmoptError

_UNINFLECTED_IN_ENGLISH = {"NN", "NN1", "VB", "VV", "VV0", "VVB", "VVI", "JJ", "AJ0", "RB", "RR", "AV0", "ADJ", "ADV"}
Word = TypeVar("Word")


def totals(words: Iterable[Word], frequencies: np.ndarray) -> dict[Word, int]:
    """The summed frequency of each distinct word."""
    summed: dict[Word, int] = {}
    for word, frequency in zip(words, frequencies.tolist(), strict=True):
        summed[word] = summed.get(word, 0) + frequency
    return summed


def lemmas_of(corpus: Corpus, language: str, share: Map = map, is_exact: bool = True) -> list[str] | None:
    """Return the lower-case lemma of each type, or None if there are none. It also sets the corpus's `stems`."""
    given = corpus.lemmas
    if not has_lemmas(language):
        return given and [lemma or form for lemma, form in zip(given, corpus.forms, strict=True)]
    frequencies = corpus.frequencies()
    words = _words_to_look_up(corpus, frequencies, language)
    if given is None:
        wanted = totals(words, frequencies)
    else:
        missing = np.flatnonzero([not lemma for lemma in given])
        wanted = totals((words[kind] for kind in missing), frequencies[missing])
    wanted.pop("", None)
    listed = dictionary_lemmas(wanted, language, share, is_exact)
    found = {word: lower_case(lemma, language) for word, lemma in corpus_lemmas(wanted, language, listed).items()}
    corpus.stems = {word: lower_case(listed[word], language) for word in listed.keys() - found.keys()}
    lemmas = list(map(found.get, words, corpus.forms))
    if corpus.tags is not None:
        _follow_tags(lemmas, corpus, frequencies, language)
    return lemmas if given is None else [own or lemma for own, lemma in zip(given, lemmas, strict=True)]


def _words_to_look_up(corpus: Corpus, frequencies: np.ndarray, language: str) -> list[str]:
    """Each type as written, but in lower case where a capital only marks the start of a sentence."""
    if not is_lemmatised_as_written(language):
        return corpus.forms
    words = [dictionary_spelling(spelling, language) for spelling in corpus.spellings]
    everywhere = totals(words, frequencies)
    at_starts = totals(words, corpus.frequencies(first_in_sentence=True))
    return [
        form if form in everywhere and 2 * at_starts[word] > everywhere[word] else word
        for word, form in zip(words, corpus.forms, strict=True)
    ]


def _follow_tags(lemmas: list[str], corpus: Corpus, frequencies: np.ndarray, language: str) -> None:
    """A tag settles what the form alone leaves open, as in `saw` and `painting`."""
    assert corpus.tags is not None
    space_of_tag: dict[str, str] = {}
    with suppress(DsmoptError):  # an unknown tag set is refused only where its spaces are asked for
        space_of_tag = parts_of_speech(totals(corpus.tags, frequencies), language)
    for kind, (form, tag) in enumerate(zip(corpus.forms, corpus.tags, strict=True)):
        if corpus.lemmas and corpus.lemmas[kind]:
            continue
        if language == "en" and tag in _UNINFLECTED_IN_ENGLISH:
            lemmas[kind] = form
        elif space_of_tag.get(tag) == "verb":
            lemmas[kind] = dictionary_lemma(form, language)
