"""Why a source lacks a word, and which of its words come close."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from unicodedata import normalize

from dsmopt.data.words.lemmas import dictionary_lemma, dictionary_spelling
from dsmopt.data.words.vocabulary import TAG, UNKNOWN, Vocabulary

_NEAR_MATCHES = 3
_SHORTEST_FOR_TYPOS = 4  # any shorter word is one letter away from many
_LONGEST_FOR_TYPOS = 40
_ACCENTS_AND_JOINTS = re.compile(r"[\u0300-\u036f \t_\-\u00a0\u00ad\u200b]")


def _folded(text: str) -> str:
    """Without case, accents, spaces, hyphens and part-of-speech tags. Line ends stay."""
    return _ACCENTS_AND_JOINTS.sub("", normalize("NFD", TAG.sub("", text).lower()))


class MissingWords:
    def __init__(self, vocabularies: list[Vocabulary], language: str | None) -> None:
        self._language, self._vocabularies = language, vocabularies

    def knows(self, word: str) -> bool:
        return any(vocabulary.row(word) != UNKNOWN for vocabulary in self._vocabularies)

    def explain(self, word: str) -> tuple[str, list[str]]:
        """The likeliest reason that `word` is unknown, and the source's words that it may stand for."""
        if any(vocabulary.row(word) != UNKNOWN for vocabulary in self._without_word_limit):
            return "too rare: under the word limit", []
        if repaired := [spelling for spelling in _decoded_again(word) if self.knows(spelling)]:
            return "garbled: the file was encoded twice", repaired[:1]
        if alike := self._spellings.get(_folded(word)):
            if bool(TAG.search(word)) != bool(TAG.search(alike[0])):
                return "differs by a part-of-speech tag", alike[:_NEAR_MATCHES]
            same_joints = re.findall(r"[\W_]", word) == re.findall(r"[\W_]", alike[0])
            return f"differs by {'its accents' if same_joints else 'a space or a hyphen'}", alike[:_NEAR_MATCHES]
        if re.search(r"\w[ _]\w", word):
            return "several words, which are looked up as one", []
        if self._language and self.knows(lemma := _lemma(word, self._language)):
            return "inflected: the source has its lemma", [lemma]
        return "not in the source", self._one_letter_away(_folded(word))

    @cached_property
    def _without_word_limit(self) -> list[Vocabulary]:
        return [Vocabulary(each.words, each.lemma) for each in self._vocabularies if each.too_rare is not None]

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """The source's words by their folded form, in the source's order, which is usually that of frequency."""
        words = list(dict.fromkeys(word for each in self._vocabularies for word in each.words if "\n" not in word))
        spellings = defaultdict(list)
        for folded, word in zip(_folded("\n".join(words)).split("\n"), words, strict=False):
            spellings[folded].append(word)
        return dict(spellings)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {folded: rank for rank, folded in enumerate(self._spellings)}

    @cached_property
    def _alphabet(self) -> list[str]:
        return [letter for letter, _ in Counter("".join(list(self._spellings)[:20_000])).most_common(60)]

    def _one_letter_away(self, word: str) -> list[str]:
        if not _SHORTEST_FOR_TYPOS <= len(word) <= _LONGEST_FOR_TYPOS:
            return []
        edits = set()
        for at in range(len(word) + 1):
            before, after = word[:at], word[at:]
            edits |= {before + after[1:], before + after[1:2] + after[:1] + after[2:]}
            edits.update(before + letter + rest for letter in self._alphabet for rest in (after, after[1:]))
        found = sorted(filter(self._ranks.__contains__, edits), key=self._ranks.__getitem__)
        return [self._spellings[folded][0] for folded in found[:_NEAR_MATCHES]]


def _lemma(word: str, language: str) -> str:
    return dictionary_lemma(dictionary_spelling(word, language), language)


def _decoded_again(word: str) -> Iterator[str]:
    """What the word was, if its UTF-8 was once mistaken for a Windows code page."""
    for code_page in ("cp1250", "cp1252", "latin-1"):
        with suppress(UnicodeError):
            yield word.encode(code_page).decode()
