"""Which of a source's words stand in for what a user wrote: the word itself, its lemma, or its parts."""

import re
from functools import cached_property
from unicodedata import normalize

from dsmopt.data.sources.source import Source
from dsmopt.data.words.languages import guess_language
from dsmopt.data.words.lemmas import dictionary_lemma, dictionary_spelling
from dsmopt.data.words.vocabulary import UNKNOWN

_JOINTS = re.compile(r"[\s_\-‐‑]+")
_WORDS_THAT_TELL_THE_LANGUAGE = 1000
# No dictionary lists all of a noun's forms in these. Their stemmers strip its endings, but leave derived words alone.
_STEMMERS = {"fi": "finnish", "hu": "hungarian"}


class StandIns:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.lemmas: dict[str, str] = {}  # those looked up so far; the dictionary takes up to a second to open

    def of(self, text: str) -> tuple[str, ...]:
        """One known word, or one for each part of a phrase. None at all if any part is unknown."""
        if self._label(text):
            return (text,)
        parts = _JOINTS.split(text.strip())
        if not all(parts):  # an affix such as `-ing` is not the word `ing`
            return ()
        for whole in dict.fromkeys(joint.join(parts) for joint in "_- "):
            if known := self._word_or_lemma(whole):
                return (known,)
        found = tuple(map(self._word_or_lemma, parts))
        return found if all(found) else ()

    def note(self, text: str, stand_ins: tuple[str, ...]) -> str:
        """What to tell the user about a word that was not compared as written, letter case apart."""
        used = " + ".join(map(self._label, stand_ins))
        return f"used {used} for {text}" if used and _plain(used) != _plain(text) else ""

    def are_one_word(self, word: str, other: str) -> bool:
        """Whether the two differ only in case or inflection, by the source, the dictionary or a stemmer."""
        return not self._names(word).isdisjoint(self._names(other)) or self._differ_by_endings(word, other)

    def _differ_by_endings(self, word: str, other: str) -> bool:
        shorter, longer = sorted((self.lemma(word), self.lemma(other)), key=len)
        if not (longer.startswith(shorter[:-1]) and self.language in _STEMMERS):  # a last vowel may grow long
            return False
        import snowballstemmer

        stem = snowballstemmer.stemmer(_STEMMERS[self.language]).stemWord
        return stem(longer) in (shorter, stem(shorter))

    def _names(self, word: str) -> set[str]:
        return {_plain(word), _plain(self._label(word)), self.lemma(word)} - {""}

    def _label(self, word: str) -> str:
        """The source's own spelling of a word; empty if it is unknown."""
        rows = ((vocabulary, vocabulary.row(word)) for vocabulary in self._source.vocabularies)
        return next((vocabulary.words[row] for vocabulary, row in rows if row != UNKNOWN), "")

    def _word_or_lemma(self, word: str) -> str:
        if self._label(word):
            return word
        return lemma if self._label(lemma := self.lemma(word)) else ""

    def lemma(self, word: str) -> str:
        if word not in self.lemmas:
            spelling = dictionary_spelling(normalize("NFC", word).strip(), self.language)
            self.lemmas[word] = _plain(dictionary_lemma(spelling, self.language, one_of_few=True))
        return self.lemmas[word]

    @cached_property
    def language(self) -> str:
        return self._source.language or guess_language(self._source.ranked_words(_WORDS_THAT_TELL_THE_LANGUAGE))


def _plain(word: str) -> str:
    return normalize("NFC", word).strip().lower()
