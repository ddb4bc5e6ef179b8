"""Splitting whitespace-free chunks of text into tokens, which keep their case. The empty string is a sentence end."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import regex

from dsmopt.data.words.languages import ABBREVIATIONS
from dsmopt.data.words.normalising import normalised

TokenKind = Literal["raw", "tokenised", "tagged", "conllu", "given"]
SENTENCE_END = ""
FIELD_MARK = "\x7f"  # between a token's form, tag and lemma; no text has it, and it is no space
RECORD_MARK = "\x1e"  # ends a document in text, and a chunk among tokens; to Python it is a space
INNER_SPACE = "\ufdd0"  # a noncharacter, which stands for a space within a token that a user gave
BROKEN = "\ufdd1"  # another, where a line ended within a word
TAGGED_TOKEN = re.compile(r"(.+)[_/|](-?[A-Za-z][^_/|]*|[^\w/]+)")

# Words follow Unicode's word rules (UAX 29), by its WB classes. Unlike there, a hyphen joins, and a colon does not.
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*+"
_JOINTS = [
    rf"[-¬⸗]?{BROKEN}|['·-]|_+",
    r"(?<=\p{Lu}):(?=\d)",  # GO:0008150
    r"(?<=\d)[:\p{WB=MidNum}\p{WB=MidNumLet}](?<!;)(?=\d)",
    r"(?<=\p{L})\.(?=\p{L})(?!\p{Lu}\p{Ll}|I\b(?<=\p{Ll}\.I))",  # U.S and Node.js, but not a missing space
    r"""(?<=\p{WB=Hebrew_Letter})"(?=\p{WB=Hebrew_Letter})""",
    r"(?<=\p{Lu})&(?=\p{Lu})|(?<=\p{L})&(?=\p{L}\b)",  # AT&T, r&d
]
_PREFIX = r"#(?=\d*\p{L})|(?<!\w)@|(?<![^(\s])\.(?=(?:\p{Lu}{2,4}|\p{Ll}{2,4})\b)"  # #tag, @name, .NET
_SUFFIX = r"(?<=\p{L}\d{0,2})(?:\+\+\d*|[+#])(?![\w+#])|(?<=\p{WB=Hebrew_Letter})'"  # C++, CD4+, C#
_EMOJI = r"(?=\p{Emoji_Presentation}|(?![\x00-\u25ff])\p{Extended_Pictographic})\X"
_STOP = r"""[.!?…։؟।॥]++(?=["'“»«›)\]*_]*(?:\s|$|\p{Extended_Pictographic}))|[。！？]"""
_WORD_OR_STOP = regex.compile(
    rf"((?:{_PREFIX})?{_LETTERS}(?:(?:{'|'.join(_JOINTS)}){_LETTERS})*(?:{_SUFFIX})?|{_EMOJI})|{_STOP}"
)
_ADDRESS = regex.compile(
    r"(?:(?:https?|s?ftp|file)://|\b(?:[a-z]{2,12}://|www\d?\.|mailto:)"
    r"|(?<![\w.-])[\w.-]{1,200}\.(?:com|org|net|edu|gov|io|co|ly|be|me|gl|[a-z]{2}(?=/\S*\d))/"
    r"|(?<![\w.+-])[\w.+-]{1,64}@(?=[\w-]+\.\p{L}))\S*[\w/]",
    regex.IGNORECASE,
)
_INITIALS = regex.compile(r"(?!I\.)\p{Lu}\.|(?:\p{L}\.){2,}")
_ONLY_STOP = regex.compile(_STOP)
_ANY_WORD = regex.compile(rf"[\p{{L}}\p{{N}}]|{_EMOJI}")
_ORDINALS_TAKE_A_STOP = {"cs", "da", "de", "et", "fi", "hr", "hu", "lv", "nb", "no", "sk", "sl", "tr"}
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


def is_punctuation(token: str) -> bool:
    return not (token.isalnum() or _ANY_WORD.search(token))


@dataclass(frozen=True)
class Tokeniser:
    """`raw`, `tokenised` and `tagged` each take a normalised chunk of that kind, and return its tokens."""

    language: str
    sentences: bool = True
    kind: TokenKind = "raw"
    columns: Columns | None = None  # of words joined to several tags

    def split(self, chunk: str) -> list[str]:
        """Return the tokens of a chunk as it was written."""
        if self.kind == "given":
            return [chunk]
        chunk = normalised(chunk)
        if self.kind == "tagged":
            return self.tagged(chunk)
        chunk = chunk.partition(FIELD_MARK)[0]  # a few tagged words among plain ones
        return self.raw(chunk) if self.kind == "raw" else self.tokenised(chunk)

    def split_lines(self, chunks: bytes) -> bytes:
        """Return the tokens of chunks on a line each: a newline is a sentence end, and RECORD_MARK ends each chunk."""
        is_running = self.kind != "tagged"
        tokens = [
            chunk
            if is_running and chunk.isascii() and chunk.isalnum()
            else " ".join([token or "\n" for token in self.split(chunk)])
            for chunk in chunks.decode().split("\n")[:-1]
        ]
        return f" {RECORD_MARK} ".join([*tokens, ""]).encode()

    def raw(self, chunk: str) -> list[str]:
        # Nearly all chunks are one word with marks around it, and need no pattern.
        if (word := chunk.strip('"(),;:')).isalnum():
            return [word]
        if word[-1:] in ".!?" and word[:-1].isalnum() and chunk[-1] == word[-1]:
            return [word[:-1], SENTENCE_END] if self.sentences and not self._is_abbreviation(chunk) else [word[:-1]]
        if word.count("-") == 1 and all(map(str.isalnum, word.split("-"))):
            return [word]
        if "/" in chunk or "@" in chunk or "ww" in chunk.lower():
            chunk = _ADDRESS.sub(" ", chunk)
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
