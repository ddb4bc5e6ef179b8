"""Spellings: a row for each word as it is written. Its own contexts are projected on the dimensions of the lemmas."""

from dataclasses import replace
from typing import cast

import numpy as np

from dsmopt.data.counts.source import TOPICS, Counts
from dsmopt.data.counts.spellings import SpellingCounts
from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.basis import LARGE_BASIS
from dsmopt.model.dense.step import Embedding, Step
from dsmopt.model.parameter import Need, Parameter, Stage

SPELLINGS = Need("Spellings", "true".__eq__, "Spellings true")


def switch(name: str, title: str, sentence: str, needs: list[Need], *, when_off: str, when_on: str) -> Parameter:
    """Return a parameter of the dense steps that is true or false."""
    return Parameter(
        *(name, title, sentence, Stage.REDUCTION),
        off="false",
        forms=["false", "true"],
        listed=["false"],
        wider={"counts": ["true"]},
        in_thesis=False,
        needs=needs,
        clauses={"false": when_off, "true": when_on},
    )


def spelling_counts(counts: Counts) -> SpellingCounts:
    return cast(SpellingCounts, counts.spellings)  # the engine has asked `Counts.why_not`


class Spellings(Step):
    parameter = switch(
        "Spellings",
        "words as written",
        "Whether each spelling, such as 'US', 'us' and 'developed', has a vector of its own, or each lemma has one.",
        [LARGE_BASIS, Need("Window", TOPICS.__eq__, f"Window {TOPICS}")],
        when_off="has one vector for all the forms of a word",
        when_on="gives each spelling a vector of its own",
    )
    seconds_per_word = 2e-5

    def words(self, before: WordList, counts: Counts) -> WordList:
        spelt, lemmas = spelling_counts(counts), before.vocabulary
        lemma_rows = np.full(len(spelt.words), UNKNOWN, np.int32)
        lemma_rows[: spelt.single_words] = spelt.lemma_rows
        is_hidden = lemma_rows == UNKNOWN
        if lemmas.too_rare is not None:
            is_hidden |= lemmas.too_rare[lemma_rows]
        names = [*map(lemmas.words.__getitem__, spelt.lemma_rows.tolist())]
        phrases = spelt.words[spelt.single_words :]
        first_of_family: dict[int, str] = {}
        families = spelt.families[spelt.single_words :].tolist()
        names += [first_of_family.setdefault(*each).lower() for each in zip(families, phrases, strict=True)]
        return WordList(Vocabulary(spelt.words, lemmas.lemma, is_hidden, names), spelt.frequencies, names, lemma_rows)

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        return before.fit.spelling_vectors(rows)


class Phrases(Step):
    parameter = switch(
        "Phrases",
        "phrases",
        "Whether phrases that the corpus often has, such as 'New York' and 'black hole', have vectors of their own.",
        [SPELLINGS],
        when_off="has no vectors for phrases",
        when_on="gives common phrases vectors of their own",
    )

    def words(self, before: WordList, counts: Counts) -> WordList:
        hiding, first = before.vocabulary, spelling_counts(counts).single_words
        is_hidden = np.append(
            cast(np.ndarray, hiding.too_rare)[:first], before.frequencies[first:] <= counts.word_limit
        )
        return replace(before, vocabulary=Vocabulary(hiding.words, hiding.lemma, is_hidden, before.lemmas or ()))
