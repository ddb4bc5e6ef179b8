"""Finding a corpus's phrases, such as `black hole` and `New York City`.

A phrase is counted where its last word stands. There that word gets a type of its own, which is like the old one in all
but that it also names the phrase. So the words of a phrase keep every occurrence.
"""

from dataclasses import replace

import numpy as np

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.words.languages import has_stop_list, stop_words
from dsmopt.runtime.jit import compiled

JOINT = "_"
_LEAST_NPMI = 0.45
_FEWEST_OCCURRENCES, _OCCURRENCES_PER_ROOT_TOKEN = 8, 0.004
_FUNCTION_WORDS = 127  # so many of the commonest types may be; a key has seven bits for the one between two names
_MOST_TOKENS_SAMPLED = 1 << 26
_MOSTLY = 0.8  # a name that goes on this often, as `President Barack` does, is only a fragment
_TYPE_BITS = 28

# What a type may be in a phrase.
_FIRST, _LAST, _NAME = 1, 2, 4


def with_phrases(corpus: Corpus, language: str) -> tuple[Corpus, list[tuple[int, ...]]]:
    """Return the corpus with further types, and the types that make up the phrase of each, if it is a whole one.

    The corpus's tokens are changed.
    """
    frequencies, old_types = corpus.frequencies(), len(corpus.forms)
    least = max(_FEWEST_OCCURRENCES, _OCCURRENCES_PER_ROOT_TOKEN * np.sqrt(frequencies.sum()))
    function_words = _function_words(corpus, frequencies, language)
    roles = _roles(corpus, frequencies, least, function_words)
    phrases: list[tuple[int, ...]] = []
    base = np.arange(old_types)  # for a phrase's type, its last word's

    for _ in range(2):  # pairs; then a name and one word more
        links = np.zeros(len(base), np.int64)
        links[function_words] = 1 + np.arange(len(function_words))
        keys, occurrences = _collocations(corpus, base, roles, links, frequencies, least)
        _retype(corpus, base, roles, links, keys)
        for first, link, last in zip(*(part.tolist() for part in _parts(keys)), strict=True):
            start = phrases[first - old_types] if first >= old_types else (first,)
            phrases.append((*start, *function_words[link - 1 : link].tolist(), last) if link else (*start, last))
        firsts, _links, lasts = _parts(keys)
        is_name = (roles[firsts] & roles[lasts] & _NAME) > 0
        roles = np.where(roles & _NAME, roles & ~_FIRST, 0)
        roles = np.concatenate([roles, np.where(is_name, _FIRST | _NAME, 0)]).astype(np.int8)
        base, frequencies = np.concatenate([base, lasts]), np.concatenate([frequencies, occurrences])

    extended = np.bincount(firsts, occurrences, len(base))[old_types:]
    for at in np.flatnonzero(extended > _MOSTLY * frequencies[old_types:]).tolist():
        phrases[at] = ()
    copied = base[old_types:].tolist()
    lists = {name: getattr(corpus, name) for name in ("spellings", "forms", "tags", "lemmas")}
    longer = {name: own + [own[kind] for kind in copied] for name, own in lists.items() if own is not None}
    return replace(corpus, **longer), phrases


def _function_words(corpus: Corpus, frequencies: np.ndarray, language: str) -> np.ndarray:
    commonest = np.argsort(-frequencies, kind="stable")[:_FUNCTION_WORDS].tolist()
    listed = stop_words(language) if has_stop_list(language) else {corpus.forms[kind] for kind in commonest[:50]}
    found = [kind for kind in commonest if frequencies[kind] and corpus.spellings[kind] in listed]
    return np.array(found, np.int64)


def _roles(corpus: Corpus, frequencies: np.ndarray, least: float, function_words: np.ndarray) -> np.ndarray:
    roles = np.zeros(len(frequencies), np.int8)
    for kind in np.flatnonzero(frequencies >= least).tolist():
        spelling = corpus.spellings[kind]
        if spelling[0].isalpha() and JOINT not in spelling:
            may_open = len(spelling) > 1 and "'" not in spelling.removesuffix("'s")  # not `I am` or `don't forget`
            roles[kind] = _FIRST * may_open | _LAST | _NAME * spelling[0].isupper()
    roles[function_words] = 0
    opens_sentences = 2 * corpus.frequencies(first_in_sentence=True) > frequencies  # as `The` and `However` do
    roles[opens_sentences & (frequencies >= 20 * least)] = 0
    return roles


def _collocations(
    corpus: Corpus, base: np.ndarray, roles: np.ndarray, links: np.ndarray, frequencies: np.ndarray, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted keys of the pairs that meet often and far above chance, and how often. A large corpus is sampled."""
    step = -(-len(corpus.tokens) // _MOST_TOKENS_SAMPLED)
    sample = corpus.map_slices(lambda tokens: _candidates(tokens, base, roles, links)[1], step)
    keys, in_sample = np.unique(np.concatenate(sample), return_counts=True)
    counts = in_sample * (len(corpus.tokens) / sum(corpus.map_slices(len, step)))
    keys, counts = keys[counts >= least], counts[counts >= least]
    (firsts, _, lasts), tokens = _parts(keys), len(corpus.tokens)
    npmi = np.log(counts * tokens / frequencies[firsts] / frequencies[lasts]) / np.log(tokens / counts)
    return keys[npmi >= _LEAST_NPMI], counts[npmi >= _LEAST_NPMI]


def _retype(corpus: Corpus, base: np.ndarray, roles: np.ndarray, links: np.ndarray, keys: np.ndarray) -> None:
    """Give the last token of each of these phrases the type that follows the known ones by its key's place."""
    if not len(keys):
        return
    firsts, _, lasts = _parts(keys)
    chosen = roles & _NAME
    chosen[firsts] |= _FIRST
    chosen[lasts] |= _LAST

    def retype(tokens: np.ndarray) -> None:
        positions, found = _candidates(tokens, base, chosen, links)
        places = np.minimum(np.searchsorted(keys, found), len(keys) - 1)
        is_phrase = keys[places] == found
        tokens[positions[is_phrase]] = len(base) + places[is_phrase]

    corpus.map_slices(retype)


def _parts(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mask = (1 << _TYPE_BITS) - 1
    return keys >> _TYPE_BITS & mask, keys >> 2 * _TYPE_BITS, keys & mask


@compiled()
def _candidates(
    tokens: np.ndarray, base: np.ndarray, roles: np.ndarray, links: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The positions at which a phrase may end, and its key. Names may have a function word between them."""
    positions, keys, size = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.int64), 0
    for position in range(len(tokens) - 1):
        first = np.int64(tokens[position])
        if not roles[first] & _FIRST:
            continue
        link = links[tokens[position + 1]]
        end = min(position + 1 + (link > 0), len(tokens) - 1)
        last = base[tokens[end]]
        if roles[last] & _LAST and (link == 0 or roles[first] & roles[last] & _NAME):
            positions[size], keys[size] = end, (link << _TYPE_BITS | first) << _TYPE_BITS | last
            size += 1
    return positions[:size].copy(), keys[:size].copy()
