"""Which row and which context word each type of a corpus counts as."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.tokens import is_punctuation
from dsmopt.data.words.lemmas import Lemmatiser, corpus_lemmas, dictionary_lemma, has_lemmas
from dsmopt.errors import DsmoptError

NONE = -1
PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")
_UNIVERSAL = {"NOUN": "noun", "VERB": "verb", "AUX": "verb", "ADJ": "adjective", "ADV": "adverb", "ADP": ""}
_PENN = {"V": "verb", "JJ": "adjective", "RB": "adverb"}
_EAGLES = {"NC": "noun", "V": "verb", "A": "adjective", "R": "adverb"}
_UNINFLECTED_IN_ENGLISH = {"NN", "VB", "JJ", "RB", "ADJ", "ADV"}


@dataclass(eq=False)
class Labels:
    """Words in descending frequency, and the place of each type among them."""

    words: list[str]
    frequency: np.ndarray
    of_type: np.ndarray  # NONE for a type that is left out
    lemma: Lemmatiser | None = None


def part_of_speech(tag: str, language: str | None) -> str:
    """The space of a Universal, Penn or EAGLES/MULTEXT tag; empty if such words are contexts only."""
    if tag in _UNIVERSAL:
        return _UNIVERSAL[tag]
    if tag in ("NN", "NNS"):
        return "noun"
    prefixes = _PENN if language == "en" else _EAGLES
    return next((name for prefix, name in prefixes.items() if tag.startswith(prefix)), "")


def label_types(corpus: Corpus, frequencies: np.ndarray, options: CountOptions) -> tuple[dict[str, Labels], Labels]:
    """The rows of each space, by its name, and the context words."""
    assert options.language
    lemmatised = options.lemmas and (corpus.lemmas is not None or has_lemmas(options.language))
    words = _lemmas(corpus, frequencies, options.language) if lemmatised else corpus.forms

    def rows(frequencies: np.ndarray) -> Labels:
        labels = _ranked(words, frequencies, options.min_frequency)
        if lemmatised:
            labels.lemma = _lemmatiser(corpus.forms, words, frequencies * (labels.of_type != NONE), options)
        return labels

    if corpus.tags is None or not options.pos:
        everything = rows(frequencies)
        return {"": everything}, everything
    space_of_tag = {tag: part_of_speech(tag, options.language) for tag in set(corpus.tags)}
    if frequencies.any() and not any(space_of_tag.values()):
        raise DsmoptError(
            f"None of the tags ({', '.join(sorted(filter(None, space_of_tag))[:8])}) marks a noun, verb, adjective or "
            f"adverb in the language {options.language!r}. Check the language and the format, or turn pos off."
        )
    spaces = np.array([space_of_tag[tag] for tag in corpus.tags])
    surface_contexts = options.language == "en" and options.contexts != "dependency"
    contexts = _ranked(corpus.forms if surface_contexts else words, frequencies, options.min_frequency)
    return {name: rows(frequencies * (spaces == name)) for name in PARTS_OF_SPEECH}, contexts


def punctuation_types(corpus: Corpus) -> np.ndarray:
    return np.array([bool(form) and is_punctuation(form) for form in corpus.forms])


def _lemmas(corpus: Corpus, frequencies: np.ndarray, language: str) -> list[str]:
    if corpus.tags is None:
        lemma_of = corpus_lemmas(dict(zip(corpus.forms, frequencies.tolist(), strict=True)), language)
        return [lemma_of[form] for form in corpus.forms]
    given = corpus.lemmas or [""] * len(corpus.forms)
    unlemmatised: Counter[str] = Counter()
    for form, lemma, frequency in zip(corpus.forms, given, frequencies.tolist(), strict=True):
        if not lemma:
            unlemmatised[form] += frequency
    lemma_of = corpus_lemmas(unlemmatised, language)

    def by_tag(form: str, tag: str) -> str:
        if language == "en" and tag in _UNINFLECTED_IN_ENGLISH:
            return form
        return dictionary_lemma(form, language) if part_of_speech(tag, language) == "verb" else lemma_of[form]

    return [lemma or by_tag(form, tag) for form, tag, lemma in zip(corpus.forms, corpus.tags, given, strict=True)]


def _ranked(word_of_type: Sequence[str], frequencies: np.ndarray, min_frequency: int) -> Labels:
    """Ties go in alphabetical order, so that the order of the files does not matter."""
    words = sorted(set(word_of_type))
    number_of = dict(zip(words, range(len(words)), strict=True))
    numbers = np.fromiter(map(number_of.__getitem__, word_of_type), np.int32, len(word_of_type))
    totals = np.bincount(numbers, frequencies, len(words)).astype(np.int64)
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= max(min_frequency, 1))]
    ranks = np.full(len(words), NONE, np.int32)
    ranks[order] = np.arange(len(order))
    of_type = np.where(frequencies > 0, ranks[numbers], np.int32(NONE))
    return Labels([words[number] for number in order.tolist()], totals[order], of_type)


def _lemmatiser(forms: list[str], lemmas: list[str], frequencies: np.ndarray, options: CountOptions) -> Lemmatiser:
    assert options.language
    rarest_first = np.argsort(frequencies, kind="stable")[np.count_nonzero(frequencies == 0) :]
    inflected = {forms[kind]: lemmas[kind] for kind in rarest_first.tolist() if forms[kind] != lemmas[kind]}
    return Lemmatiser(options.language, json.dumps(inflected, ensure_ascii=False, sort_keys=True).encode())
