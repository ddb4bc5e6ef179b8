"""Splitting whitespace-free chunks of text into tokens. The empty string stands for a sentence end."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from unicodedata import normalize

import regex

from dsmopt.data.words.languages import ABBREVIATIONS

TokenKind = Literal["raw", "tokenised", "tagged", "conllu"]
SENTENCE_END = ""
FIELD_MARK = "\x7f"  # between a token's form, tag and lemma; no text has it, and it is no space
CHUNK_END = FIELD_MARK
TAGGED_TOKEN = re.compile(r"(.+)[_/|](-?[A-Za-z][^_/|]*|[^\w/]+)")

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"
_STOP = r"""[.!?…։؟।॥]+(?=["'”“‘»«›)\]*_]*(?:\s|$))|[。！？]"""
_WORD_OR_STOP = regex.compile(
    rf"(\p{{L}}(?:\.\p{{L}}\b)+|{_LETTERS}(?:(?:['_·-]|(?<=\d)[.,:](?=\d)){_LETTERS})*)|{_STOP}"
)
_INITIALS = regex.compile(r"(?!I\.)\p{Lu}\.|(?:\p{L}\.){2,}")
_ONLY_STOP = regex.compile(_STOP)
_ANY_LETTER = regex.compile(r"[\p{L}\p{N}]")
_ORDINALS_TAKE_A_STOP = {"cs", "da", "de", "et", "fi", "hr", "hu", "lv", "nb", "no", "sk", "sl", "tr"}
_TYPOGRAPHY = {"’": "'", "‐": "-", "‑": "-", "\u00ad": "", "\ufeff": ""}
# A shortened word that is written onto the next. `aujourd'hui` and `quelqu'un` are single words.
_ELIDED = {
    "fr": r"[cdjlmnst]|(?:jus|lors|puis|quoi)?qu",
    "it": r"[^\W\d]+(?='[aeiouhàèéìòù\d])",
    "ca": r"[dlmnst]",
    "oc": r"[dlmnst]|qu",
    "lb": r"[dz]",
}
_NO_LEMMA = {"_", "-", "--", "<unknown>", "@card@", "@ord@", "unknown", "__undef__"}


@dataclass(frozen=True)
class Columns:
    """Where a token's form, tag and lemma stand among its fields."""

    separator: str
    width: int
    form: int = 0
    tag: int | None = None
    lemma: int | None = None
    lemma_has_suffix: bool = False  # as in Sketch Engine's `dog-n`


def tidy(text: str) -> str:
    """In form NFC, with plain apostrophes and hyphens."""
    if text.isascii():
        return text
    for typographic, plain in _TYPOGRAPHY.items():
        text = text.replace(typographic, plain)
    return normalize("NFC", text)


def is_punctuation(token: str) -> bool:
    return not (token.isalnum() or _ANY_LETTER.search(token))


@dataclass(frozen=True)
class Tokeniser:
    """`raw`, `tokenised` and `tagged` each take a tidy chunk of that kind, and keep its case."""

    language: str
    sentences: bool
    kind: TokenKind = "raw"
    columns: Columns | None = None  # of words joined to several tags

    def split_lines(self, chunks: bytes) -> bytes:
        """For chunks on a line each, their tokens between spaces: a newline is a sentence end, CHUNK_END ends each."""
        split, is_running = getattr(self, self.kind), self.kind != "tagged"
        tokens = [
            chunk if is_running and chunk.isalnum() else " ".join([token or "\n" for token in split(chunk)])
            for chunk in tidy(chunks.decode()).split("\n")[:-1]
        ]
        return f" {CHUNK_END} ".join([*tokens, ""]).encode()

    def raw(self, chunk: str) -> list[str]:
        if chunk[-1:] == "," and chunk[:-1].isalnum():
            return [chunk[:-1]]
        if self._elided and "'" in chunk and (elided := self._elided.match(chunk)):
            return [elided[1], *self.raw(chunk[elided.end() :])]
        tokens = _WORD_OR_STOP.findall(chunk)
        if SENTENCE_END in tokens and (not self.sentences or self._is_abbreviation(chunk)):
            return [token for token in tokens if token != SENTENCE_END]
        return tokens

    def tokenised(self, chunk: str) -> list[str]:
        if not is_punctuation(chunk):
            return [chunk]
        return [SENTENCE_END] if self.sentences and _ONLY_STOP.fullmatch(chunk) else []

    def tagged(self, chunk: str) -> list[str]:
        """The form, tag and lemma, joined by FIELD_MARK. A token with no tag is a context like any other."""
        form, tag, lemma = self._fields(chunk)
        if not tag and FIELD_MARK in chunk and is_punctuation(form):  # words with only lemmas count as plain text does
            return self.tokenised(form)
        if lemma.lower() in _NO_LEMMA and lemma.lower() != form.lower():
            lemma = ""
        first_lemma = lemma.strip("|").partition("|")[0]  # a tagger may offer several
        return [FIELD_MARK.join([form, tag.upper(), first_lemma])] if form else []

    def _fields(self, chunk: str) -> tuple[str, str, str]:
        if chunk.count(FIELD_MARK) == 2:
            form, tag, lemma = chunk.split(FIELD_MARK)
            return form, tag, lemma
        chunk = chunk.replace(FIELD_MARK, "")
        if (columns := self.columns) and chunk.count(columns.separator) >= columns.width - 1:
            fields = chunk.split(columns.separator)
            if len(fields) > columns.width:  # the form has the separator in it, as in New_York, and so may its lemma
                inner = (len(fields) - columns.width) // (1 if columns.lemma is None else 2)
                tag = fields[(columns.tag or 0) + inner * (2 if columns.lemma == 1 else 1)]
                return columns.separator.join(fields[: inner + 1]), tag, ""
            form, tag, lemma = ("" if at is None else fields[at] for at in (columns.form, columns.tag, columns.lemma))
            return form, tag, lemma
        match = TAGGED_TOKEN.fullmatch(chunk)
        return (match[1], match[2], "") if match else (chunk, "", "")

    def _is_abbreviation(self, chunk: str) -> bool:
        word = chunk.lstrip("\"'“„«([¿¡")
        is_ordinal = self.language in _ORDINALS_TAKE_A_STOP and word[:-1].isdigit() and word.endswith(".")
        return is_ordinal or word.lower() in self._abbreviations or bool(_INITIALS.fullmatch(word))

    @cached_property
    def _abbreviations(self) -> set[str]:
        return {f"{word}." for word in ABBREVIATIONS.get(self.language, "").split()}

    @cached_property
    def _elided(self) -> re.Pattern[str] | None:
        words = _ELIDED.get(self.language)
        return re.compile(rf"\W*((?:{words})')", re.IGNORECASE) if words else None
