"""Texts and lists of tokens that are given in Python. Importing this takes no compiler."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, count, pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from dsmopt.data.words.tokens import INNER_SPACE, SENTENCE_END, Tokeniser
from dsmopt.errors import DsmoptError

_CONTROL = re.compile(r"[\x00-\x20]")
_LINE_END = "\x00"


class TokenisedTexts(NamedTuple):
    """Text number i has the tokens `tokens[starts[i]:starts[i + 1]]`, each a place in `types`.

    Type 0 is the empty string, and stands for the end of a sentence or a line.
    """

    types: list[str]
    tokens: np.ndarray
    starts: np.ndarray

    def lists(self) -> list[list[str]]:
        """Return the words of each text."""
        words, starts = np.array(self.types, object)[self.tokens].tolist(), self.starts.tolist()
        return [list(filter(None, words[start:end])) for start, end in pairwise(starts)]


def tokenise(texts: Iterable[Any], language: str | None) -> TokenisedTexts:
    """Return the tokens of each text, as a corpus in this language has them: normalised, and in their own case.

    A list of tokens is kept as given, and a missing text has no tokens.

    >>> tokenise(["She writes C++. O’Brien doesn't!", None, ["ice cream", 7]], "en").lists()
    [['She', 'writes', 'C++', "O'Brien", "doesn't"], [], ['ice cream', '7']]
    """
    # Each distinct chunk between spaces is split only once. Given tokens are numbered along with the chunks.
    numbering = count().__next__
    chunks, given = defaultdict[str, int](numbering), defaultdict[str, int](numbering)
    numbers, ends = array("i"), [0]
    for text in checked_texts(texts):
        if isinstance(text, str):
            numbers.fromlist([*map(chunks.__getitem__, text.replace("\n", f" {_LINE_END} ").split())])
        else:
            numbers.fromlist([*map(given.__getitem__, text)])
        ends.append(len(numbers))

    split = Tokeniser(language or "en").split
    of_chunks: list[Sequence[str]] = [()] * (len(chunks) + len(given))
    for chunk, number in chunks.items():
        of_chunks[number] = (SENTENCE_END,) if chunk == _LINE_END else tuple(split(chunk))
    for token, number in given.items():
        of_chunks[number] = (token,) if token.strip() else ()
    types: dict[str, int] = defaultdict(count(1).__next__, {SENTENCE_END: 0})
    pooled = np.fromiter(map(types.__getitem__, chain.from_iterable(of_chunks)), np.int32)
    sizes = np.fromiter(map(len, of_chunks), np.int64, len(of_chunks))
    in_order = np.asarray(numbers)
    lengths, firsts = sizes.take(in_order), (np.cumsum(sizes) - sizes).take(in_order)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    firsts -= starts[:-1]
    places = np.repeat(firsts, lengths)
    places += np.arange(len(places))
    tokens = pooled.take(places)
    return TokenisedTexts(list(types), tokens, starts[ends])


def checked_texts(texts: Iterable[Any]) -> Iterator[str | list[str]]:
    """Yield each text or list of tokens. A missing one is the empty string, and anything else is an error."""
    if hasattr(texts, "columns"):
        raise DsmoptError("A data frame is no text. Give the column that holds the texts, such as frame['text'].")
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise DsmoptError(f"Texts must come as a list, a Series or another iterable, not as {type(texts).__name__}.")
    for position, text in enumerate(texts):
        if isinstance(text, str) or (type(text) is list and _are_strings(text)):
            yield text
        elif _is_missing(text):
            yield ""
        else:
            try:
                yield _as_tokens(text)
            except TypeError as error:
                labels = getattr(texts, "index", None)
                label = f" (index {labels[position]})" if hasattr(labels, "dtype") else ""  # type: ignore[index]
                raise DsmoptError(f"The item at position {position}{label} {error}") from None


def _are_strings(tokens: list[Any]) -> bool:
    try:
        "".join(tokens)  # several times as fast as asking each
    except TypeError:
        return False
    return True


def _is_missing(cell: object) -> bool:
    is_nan = isinstance(cell, float | np.floating) and cell != cell
    return cell is None or is_nan or type(cell).__name__ in ("NAType", "NaTType")


def _as_tokens(text: Any) -> list[str]:
    if isinstance(text, bytes | Mapping | Set) or not isinstance(text, Iterable):
        raise TypeError(f"is {_described(text)}, and no text or list of tokens. Remove it, or make it a string.")
    tokens = text.tolist() if isinstance(text, np.ndarray) else list(text)
    if not set(map(type, tokens)) <= {str, int}:
        for token in tokens:
            if isinstance(token, bool) or not isinstance(token, str | Integral):
                raise TypeError(f"has {_described(token)} among its tokens, which must be strings or whole numbers.")
    return list(map(str, tokens))


def _described(value: object) -> str:
    return f"the {type(value).__name__} {value!r:.40}"


def as_line(tokens: list[str]) -> str:
    """Return the tokens between spaces, with INNER_SPACE for a space within one. Blank ones are dropped."""
    line = " ".join(tokens)
    if line.count(" ") == len(tokens) - 1 and line.isprintable():
        return line
    return " ".join([_CONTROL.sub(INNER_SPACE, token) for token in tokens if token.strip()])
