"""Vectors and similarities of whatever stands in for a text: a word, a phrase, a sum of words or a guess."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from dsmopt.data.words.texts import tokenise
from dsmopt.engine.lexicon import Lexicon, bags_of
from dsmopt.engine.stand_ins import StandIn, stand_in
from dsmopt.engine.stored import ModelRows, measures, pair_cosines
from dsmopt.model.texts import Composition

if TYPE_CHECKING:
    import scipy.sparse as sp

    from dsmopt.engine.finished import Finished
    from dsmopt.model.sparse.rows import Matrix

_RESHAPING = {"Adaptation", "Centring", "Whitening", "Identity"}
_LONG_TEXT = re.compile(r"([^\s+−–-]\S*\s+){4}[^\s+−–-]")  # five words in a row, with no sign between them


class Phrase(StandIn):
    """The known words of a phrase or a text, in the shares that `embed` gives them."""

    as_written: str | Sequence[str]


def embed(rows: ModelRows, texts: Iterable[Any]) -> np.ndarray:
    """Return a vector of length 1 for each text or list of tokens, or NaN for one with no known word."""
    words, counts = bags_of(texts, rows.wordbook.language)
    return Composition.of(rows.about.settings).vectors(counts, _lexicon(rows).facts(words), rows.text_fit)


def stand_ins_of(rows: ModelRows, texts: Sequence[str]) -> list[StandIn]:
    """Return what stands in for each. A phrase needs all its words, but a longer text only some."""
    found = []
    for text in texts:
        if _LONG_TEXT.search(text) and not rows.wordbook.label(text):
            found.append(_weighted(rows, text, ""))
        elif len((own := stand_in(rows.wordbook, text)).words) > 1 and not (own.is_sum or own.is_guess):
            found.append(_weighted(rows, own.words, own.note))
        else:
            found.append(own)
    return found


def _weighted(rows: ModelRows, text: str | Sequence[str], note: str) -> StandIn:
    repeats = Counter(tokenise([text], rows.wordbook.language).lists()[0] if isinstance(text, str) else text)
    words, counts = list(repeats), np.array(list(repeats.values()))
    lexicon = _lexicon(rows)
    weights = Composition.of(rows.about.settings).weights(counts, lexicon.shares(words)).tolist()
    known, parts = Counter[str](), lexicon.parts(words)
    for own, weight in zip(parts, weights, strict=True):
        known.update(dict(zip(own, weight * lexicon.shares_of_parts(own), strict=True)))
    unknown = tuple(word for word, own in zip(words, parts, strict=True) if not own)
    if not known:
        return StandIn(unknown=unknown or (str(text),))
    shares = tuple(weight / sum(known.values()) for weight in known.values())
    note = f"left out {', '.join(unknown)}" if unknown else note
    phrase = Phrase(tuple(known), shares, note, unknown, is_sum=True)
    phrase.as_written = text
    return phrase


def _lexicon(rows: ModelRows) -> Lexicon:
    return Lexicon(rows.wordbook.lists, rows.about.corpus_tokens, rows.vectors)


def similarities_of(
    rows: ModelRows, stand_ins: Sequence[StandIn], pairs: np.ndarray, *, with_cosine: bool = False
) -> np.ndarray:
    """Return a row with the similarity of each pair of positions in `stand_ins`, and on request one of cosines.

    A pair has NaN if one of its sides has no vector.
    """
    out = np.full((1 + with_cosine, len(pairs)), np.nan)
    is_plain = np.array([each.is_word for each in stand_ins], bool)[pairs].all(axis=1)
    is_mixed = np.array([bool(each.words) for each in stand_ins], bool)[pairs].all(axis=1) & ~is_plain
    if is_plain.any():
        needed, renumbered = _only_needed(stand_ins, pairs[is_plain])
        out[:, is_plain] = rows.similarities([each.words[0] for each in needed], renumbered, with_cosine=with_cosine)
    if is_mixed.any():
        out[:, is_mixed] = _of_sums(rows, *_only_needed(stand_ins, pairs[is_mixed]), with_cosine)
    if not _RESHAPING.isdisjoint(rows.about.settings):
        _compare_as_texts(rows, stand_ins, pairs, out)
    return out


def _compare_as_texts(rows: ModelRows, stand_ins: Sequence[StandIn], pairs: np.ndarray, out: np.ndarray) -> None:
    """Give pairs with a phrase the cosine of `embed`, whose vectors are then more than sums of the words'."""
    is_phrase = np.array([isinstance(each, Phrase) for each in stand_ins], bool)[pairs]
    is_word = np.array([each.is_word for each in stand_ins], bool)[pairs]
    if (wanted := is_phrase.any(axis=1) & (is_phrase | is_word).all(axis=1)).any():
        needed, renumbered = _only_needed(stand_ins, pairs[wanted])
        texts = [each.as_written if isinstance(each, Phrase) else each.words for each in needed]
        out[:, wanted] = pair_cosines(embed(rows, texts), renumbered)


def vectors_of(rows: ModelRows, stand_ins: Sequence[StandIn]) -> "Matrix":
    """Return a new row for each. That of one without words holds NaN."""
    place = _places(stand_ins)
    known = rows.vectors(list(place))
    extra = [at for at, each in enumerate(stand_ins) if not each.is_word]
    order = np.array([place[each.words[0]] if each.is_word else 0 for each in stand_ins], np.intp)
    if not extra:
        return known[order]
    order[extra] = len(place) + np.arange(len(extra))
    norm = 1 if rows.about.settings["VecNorm"] == "L1" else 2
    mixed = (_mixed(stand_ins[at], known[[place[word] for word in stand_ins[at].words]], norm) for at in extra)
    return stacked(known, mixed)[order]


def stacked(vectors: "Matrix", further: Iterable[np.ndarray]) -> "Matrix":
    """Return the vectors with further rows below them, as dense or sparse as they are."""
    if isinstance(vectors, np.ndarray):
        return np.vstack([vectors, *further], dtype=vectors.dtype)
    import scipy.sparse as sp

    return sp.vstack([vectors, *map(sp.csr_array, further)], format="csr")


def _mixed(stand_in: StandIn, vectors: "Matrix", norm: int) -> np.ndarray:
    """A mean is shorter than its parts, which a measure of distance would take for meaning. So it is stretched."""
    if not stand_in.words:
        row = np.zeros((1, vectors.shape[1]))
        row[:, : None if isinstance(vectors, np.ndarray) else 1] = np.nan  # one is enough in a sparse row
        return row
    shares = _shares(stand_in, vectors)
    mean = shares[None] @ vectors
    return mean * (abs(shares) @ _lengths(vectors, norm)) / (_lengths(mean, norm)[0] or 1)


def _shares(stand_in: StandIn, vectors: "Matrix") -> np.ndarray:
    shares = np.array(stand_in.shares)
    if stand_in.is_sum and (lengths := _lengths(vectors, 2)).all():
        shares = shares * lengths.mean() / lengths
    return shares


def _lengths(vectors: "Matrix", norm: int) -> np.ndarray:
    return (abs(vectors.astype(np.float64)) ** norm).sum(axis=1) ** (1 / norm)


def _of_sums(rows: ModelRows, stand_ins: list[StandIn], pairs: np.ndarray, with_cosine: bool) -> np.ndarray:
    if rows.about.is_dense_cosine:
        return pair_cosines(vectors_of(rows, stand_ins), pairs)
    finished, shares = finished_sums(rows, stand_ins)
    return np.array([each.similarities(pairs, shares) for each in measures(finished, with_cosine)])


def finished_sums(rows: ModelRows, stand_ins: Sequence[StandIn]) -> "tuple[Finished, sp.csr_array]":
    """Return what compares the stand-ins under any measure, and each one's shares of its words."""
    import scipy.sparse as sp

    place = _places(stand_ins)
    finished, row_of = rows.finished(list(place))
    vectors, members = finished.arrays["vectors"], [row_of[[place[word] for word in each.words]] for each in stand_ins]
    values = [
        _shares(each, vectors[own]) if each.is_sum else each.shares
        for each, own in zip(stand_ins, members, strict=True)
    ]
    starts = np.cumsum([0, *map(len, members)])
    shares = sp.csr_array((np.concatenate(values), np.concatenate(members), starts), (len(members), vectors.shape[0]))
    return finished, shares


def _places(stand_ins: Sequence[StandIn]) -> dict[str, int]:
    return {word: at for at, word in enumerate(dict.fromkeys(word for each in stand_ins for word in each.words))}


def _only_needed(stand_ins: Sequence[StandIn], pairs: np.ndarray) -> tuple[list[StandIn], np.ndarray]:
    is_needed = np.zeros(len(stand_ins), bool)
    is_needed[pairs] = True
    return [stand_ins[at] for at in np.flatnonzero(is_needed).tolist()], (np.cumsum(is_needed) - 1)[pairs]
