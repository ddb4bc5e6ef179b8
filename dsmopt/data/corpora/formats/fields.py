"""Choosing the fields of JSON records, or the columns of a table, that hold the text."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean

from dsmopt.data.corpora.formats.reading import Document, NotACorpusError, UnclearFieldError
from dsmopt.data.tables import titles
from dsmopt.errors import DsmoptError, did_you_mean, listed

WORDS_IN_PROSE = 3
_WORD = re.compile(r"(?<!\S)[^\s\d]{0,40}[^\W\d_]")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")
_CLEAR_LEAD = 3


def is_text_name(name: str) -> bool:
    return bool(titles.TEXT.search(name.strip(" .*")))


def word_count(value: str) -> float:
    start = value[:500]
    words = len(_WORD.findall(start)) + (0 if start.isascii() else len(_UNSPACED.findall(start)) / 2)
    return words * len(value) / max(len(start), 1)


def text_fields(samples: Mapping[str, Sequence[str]], asked: str | None, file: str, format: str) -> list[str]:
    """Return the fields that are asked for; else the one that is called text, or has far more of it than others."""
    noun = "column" if format == "table" else "field"
    if asked is not None:
        names = [asked] if asked in samples else asked.split(",")
        return list(dict.fromkeys(_named(samples, name.strip(), file, noun) for name in names))
    words = _mean_words(samples)
    named = [name for name in words if is_text_name(name) and words[name] >= 1.5]
    candidates = sorted(
        (name for name in words if name in named or words[name] >= WORDS_IN_PROSE), key=words.__getitem__
    )
    if not candidates:
        raise NotACorpusError(
            f"{file} is {'a table' if format == 'table' else 'JSON'} with no {noun} of running text "
            f"({listed(list(samples), 8) or 'it has no strings'}). If one has the text, name it with --text-field."
        )
    plausible = [name for name in reversed(candidates) if _CLEAR_LEAD * words[name] > words[candidates[-1]]]
    called_text = [name for name in candidates if name.strip().lower() == "text"]
    for choice in (called_text, [name for name in plausible if name in named], plausible):
        if len(choice) == 1:
            return choice
    raise UnclearFieldError(
        f"{file} has text in several {noun}s: {listed(plausible, 8)}. Name one, or several between commas, with "
        "--text-field or as text_field.",
        format,
    )


def choice_in_words(chosen: list[str], samples: Mapping[str, Sequence[str]], noun: str) -> list[str]:
    """Return the details of a format, such as `field text, in preference to abstract`."""
    others = [name for name, words in _mean_words(samples).items() if words >= WORDS_IN_PROSE and name not in chosen]
    return [f"{noun} {' and '.join(chosen)}", *([f"in preference to {listed(others)}"] if others else [])]


def text_elsewhere(document: Document, place: str) -> UnclearFieldError:
    """Return the refusal of a file in which some records have their text in an unexpected place."""
    return UnclearFieldError(
        f"{document.name} has text in the {document.details[0]}, but some records have theirs in {place}, which would "
        "be left out. Name one, or several between commas, with --text-field.",
        document.format,
    )


def _mean_words(samples: Mapping[str, Sequence[str]]) -> dict[str, float]:
    return {name: fmean([word_count(value) for value in values if value] or [0]) for name, values in samples.items()}


def _named(samples: Mapping[str, Sequence[str]], asked: str, file: str, noun: str) -> str:
    for name in sorted(samples, key=len):
        if name.removesuffix(".*").casefold() == asked.casefold() or name.endswith(f".{asked}"):
            return name
    if noun == "column" and asked.isdecimal() and 1 <= int(asked) <= len(samples):
        return list(samples)[int(asked) - 1]
    raise DsmoptError(
        f"{file} has no {noun} {asked!r} with text, but {listed(list(samples), 12)}.{did_you_mean(asked, samples)}"
    )
