"""Choosing the field of JSON records, or the column of a table, that holds the text."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean

from dsmopt.data.corpora.formats.reading import NotACorpusError, UnclearFieldError
from dsmopt.data.corpora.options import Format
from dsmopt.errors import DsmoptError, did_you_mean, listed

_TEXT_NAMES = re.compile(
    r"(.*[ ._-])?(text[eos]?|full_?text|contents?|body|sentences?|article|document|paragraphs?|tokens|review|tweet"
    r"|utterance|transcript|message|comment|szöveg)",
    re.I,
)
_WORD = re.compile(r"[^\s\d]*[^\W\d_]\S*")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")
_WORDS_IN_PROSE = 3
_CLEAR_LEAD = 3


def is_text_name(name: str) -> bool:
    return bool(_TEXT_NAMES.fullmatch(name.strip(" .*")))


def word_count(value: str) -> float:
    start = value[:2000]
    words = sum(bool(_WORD.match(chunk[:40])) for chunk in start.split()) + len(_UNSPACED.findall(start)) / 2
    return words * len(value) / max(len(start), 1)


def text_field(samples: Mapping[str, Sequence[str]], asked: str | None, file: str, format: Format) -> str:
    """The field that is asked for; else the one that is called text, or has far more of it than the others."""
    noun = "column" if format == "table" else "field"
    if asked is not None:
        for name in sorted(samples, key=len):
            if name.removesuffix(".*").casefold() == asked.casefold() or name.endswith(f".{asked}"):
                return name
        if format == "table" and asked.isdecimal() and 1 <= int(asked) <= len(samples):
            return list(samples)[int(asked) - 1]
        raise DsmoptError(
            f"{file} has no {noun} {asked!r} with text, but {listed(list(samples), 12)}.{did_you_mean(asked, samples)}"
        )
    words = {name: fmean([word_count(value) for value in values if value] or [0]) for name, values in samples.items()}
    named = [name for name in words if is_text_name(name) and words[name] >= 1.5]
    prose = [name for name in words if words[name] >= _WORDS_IN_PROSE]
    candidates = sorted({*named, *prose}, key=lambda name: -words[name])
    if not candidates:
        what = "a table" if format == "table" else "JSON"
        raise NotACorpusError(
            f"{file} is {what} with no {noun} of running text ({listed(list(samples), 8) or 'it has no strings'}). "
            "If one has the text, name it with --text-field."
        )
    longest = words[candidates[0]]
    plausible = [name for name in candidates if _CLEAR_LEAD * words[name] > longest]
    called_text = [name for name in candidates if name.strip().lower() == "text"]
    for choice in (called_text, [name for name in plausible if name in named], plausible):
        if len(choice) == 1:
            return choice[0]
    raise UnclearFieldError(
        f"{file} has text in several {noun}s: {listed(plausible, 8)}. Name one with --text-field, or as text_field.",
        format,
    )
