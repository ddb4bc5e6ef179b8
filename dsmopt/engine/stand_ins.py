"""Which of a model's words stand in for what a user wrote: the word itself, its lemma, its parts or a sum's terms."""

import re
from typing import NamedTuple

from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.engine.wordbook import Wordbook, plain

_JOINTS = re.compile(r"[\s_\-‐‑]+")
_SIGNS = re.compile(r"(?:^|\s+)([-+−–])\s+")
_SIGNS_WITHOUT_SPACES = re.compile(r"(?<=\w)([-+−–])(?=\w)")
_PUNCTUATION = "\"'‘’“”„«»()[],.:;!?¿¡…"
_USUAL_SPELLING = 30  # a rarer `black-hole` says less about black holes than its two words do


class StandIn(NamedTuple):
    """Known words, whose vectors in these shares add up to that of a text. Without words, the text has none."""

    words: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()
    note: str = ""  # what to tell the user, unless the text is used as written, letter case apart
    unknown: tuple[str, ...] = ()  # the parts of the text that have no row
    is_sum: bool = False  # if so, each word counts by its direction alone
    lenders: tuple[str, ...] = ()  # those of the words that stand in only because they are spelt alike

    @property
    def is_guess(self) -> bool:
        return bool(self.lenders)

    @property
    def is_word(self) -> bool:
        return self.shares == (1,) and not self.lenders


def stand_in(wordbook: Wordbook, text: str) -> StandIn:
    """Return what stands in for a word, a phrase, or a sum such as `king - man + woman`."""
    if label := wordbook.label(text):
        return StandIn((text,), (1,), "" if label == text else _note([label], text))
    pieces = _SIGNS.split(text.strip())
    if len(pieces) == 1 and "+" in text:
        pieces = _SIGNS_WITHOUT_SPACES.split(text.strip())
    if len(pieces) == 1:
        return _of_phrase(wordbook, text)
    pieces = ["+", *pieces] if pieces[0] else pieces[1:]
    terms = [stand_in(wordbook, term) for term in pieces[1::2]]
    return sum_of(terms, [1 if sign == "+" else -1 for sign in pieces[::2]])


def sum_of(terms: list[StandIn], signs: list[int]) -> StandIn:
    """Return the sum of the terms, each with its sign. It has no vector if one of them has none."""
    unknown = tuple(part for term in terms for part in term.unknown)
    if not all(term.words for term in terms):
        return StandIn(unknown=unknown)
    words = tuple(word for term in terms for word in term.words)
    shares = tuple(sign * share / len(terms) for term, sign in zip(terms, signs, strict=True) for share in term.shares)
    note = "; ".join(term.note for term in terms if term.note)
    lenders = tuple(word for term in terms for word in term.lenders)
    return StandIn(words, shares, note, unknown, is_sum=True, lenders=lenders)


def _of_phrase(wordbook: Wordbook, text: str) -> StandIn:
    parts = _JOINTS.split(text.strip())
    if not all(parts):  # an affix such as `-ing` is not the word `ing`
        return StandIn(unknown=(text,))
    if len(parts) > 1 and (whole := _as_one_word(wordbook, parts)):
        return StandIn((whole,), (1,), _note([whole], text))
    parts = [part for part in parts if part.strip(_PUNCTUATION) or wordbook.label(part)] or parts
    words = [_word_or_lemma(wordbook, part) or _word_or_lemma(wordbook, part.strip(_PUNCTUATION)) for part in parts]
    if unknown := tuple(part for part, word in zip(parts, words, strict=True) if not word):
        if len(text.split()) == 1 and (likes := wordbook.guess(text.strip())):
            note = f"guessed {text} from its spelling, which is like {next(iter(likes))}"
            return StandIn(tuple(likes), tuple(likes.values()), note, unknown, lenders=tuple(likes))
        return StandIn(unknown=unknown)
    return StandIn(tuple(words), (1 / len(words),) * len(words), _note(list(map(wordbook.label, words)), text))


def _as_one_word(wordbook: Wordbook, parts: list[str]) -> str:
    """Return the row that has these parts with some joint between them, the last perhaps as its lemma."""
    vocabulary = wordbook.vocabularies[0]
    for last in dict.fromkeys([parts[-1], wordbook.lemma(parts[-1]) if wordbook.label(parts[-1]) else parts[-1]]):
        for joint in "_ -":
            if (row := vocabulary.row_as_spelt(joint.join([*parts[:-1], last]))) != UNKNOWN:
                label = vocabulary.words[row]
                if joint != "-" or not wordbook.has_frequencies or wordbook.frequency(label) >= _USUAL_SPELLING:
                    return label
    return ""


def _word_or_lemma(wordbook: Wordbook, word: str) -> str:
    if not word or wordbook.label(word):
        return word
    return wordbook.owner(word) or wordbook.label(wordbook.lemma(word))


def _note(labels: list[str], text: str) -> str:
    used = " + ".join(labels)
    return "" if plain(used) == plain(text) else f"used {used} for {text}"
