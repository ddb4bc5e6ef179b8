"""Splitting a whitespace-free chunk of text into lower-case tokens. The empty string stands for a sentence end."""

from unicodedata import normalize

import regex

from dsmopt.data.corpora.files import TAGGED_TOKEN
from dsmopt.data.words.languages import ABBREVIATIONS

SENTENCE_END = ""
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"
_STOP = r"""[.!?…։؟।॥]+(?=["'”“‘»«›)\]*_]*(?:\s|$))|[。！？]"""
_WORD_OR_STOP = regex.compile(
    rf"(\p{{L}}(?:\.\p{{L}}\b)+|{_LETTERS}(?:(?:['_·-]|(?<=\d)[.,:](?=\d)){_LETTERS})*)|{_STOP}"
)
_INITIALS = regex.compile(r"(?!I\.)\p{Lu}\.|(?:\p{L}\.){2,}")
_ONLY_STOP = regex.compile(_STOP)
_ANY_LETTER = regex.compile(r"[\p{L}\p{N}]")
_ORDINALS_TAKE_A_STOP = {"cs", "da", "de", "et", "fi", "hr", "hu", "lv", "nb", "no", "sk", "sl", "tr"}
_TYPOGRAPHY = str.maketrans({"’": "'", "‐": "-", "‑": "-", "\u00ad": None, "\ufeff": None})


def tidy(text: str) -> str:
    """Lower case in form NFC, with plain apostrophes and hyphens."""
    return text.lower() if text.isascii() else normalize("NFC", text.translate(_TYPOGRAPHY).lower())


def is_punctuation(token: str) -> bool:
    return not (token.isalnum() or _ANY_LETTER.search(token))


class Tokeniser:
    """Each method takes a chunk of the format that it is named after."""

    def __init__(self, language: str, sentences: bool) -> None:
        self._abbreviations = {f"{word}." for word in ABBREVIATIONS.get(language, "").split()}
        self._ordinals = language in _ORDINALS_TAKE_A_STOP
        self._sentences = sentences

    def raw(self, chunk: str) -> list[str]:
        text = tidy(chunk)
        if text.isalnum():
            return [text]
        if text[-1:] == "," and text[:-1].isalnum():
            return [text[:-1]]
        tokens = _WORD_OR_STOP.findall(text)
        if SENTENCE_END in tokens and (not self._sentences or self._is_abbreviation(chunk)):
            return [token for token in tokens if token != SENTENCE_END]
        return tokens

    def tokenised(self, chunk: str) -> list[str]:
        token = tidy(chunk)
        if not is_punctuation(token):
            return [token]
        return [SENTENCE_END] if self._sentences and _ONLY_STOP.fullmatch(token) else []

    def tagged(self, chunk: str) -> list[str]:
        """The form and the tag, joined by a space. A token with no tag is a context like any other."""
        match = TAGGED_TOKEN.fullmatch(chunk)
        form, tag = match.groups() if match else (chunk, "")
        token = f"{tidy(form)} {tag.upper()}"
        return [token, SENTENCE_END] if self._sentences and _ONLY_STOP.fullmatch(form) else [token]

    def _is_abbreviation(self, chunk: str) -> bool:
        word = chunk.lstrip("\"'“„«([¿¡")
        is_ordinal = self._ordinals and word[:-1].isdigit() and word.endswith(".")
        return is_ordinal or word.lower() in self._abbreviations or bool(_INITIALS.fullmatch(word))
