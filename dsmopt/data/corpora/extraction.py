"""From a corpus in memory to counts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from dsmopt.data.corpora.corpus import GAP, RESERVED, Corpus, require_memory
from dsmopt.data.corpora.lexicon import NONE, Labels, label_types, punctuation_types
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.windows import Band, WindowJob, bands, stacked
from dsmopt.data.counts.checking import with_narrow_indices, without_empty_columns
from dsmopt.data.counts.distances import Distances
from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.spaces import Space, WindowSpace
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.errors import DsmoptError

CountBands = Callable[[WindowJob, Sequence[Band]], Iterator[Distances]]
_BYTES_PER_ARC = 120
_FEWER_CELLS = "Raise min_frequency, or narrow the window."


def extract(corpus: Corpus, options: CountOptions, count_bands: CountBands, workers: int = 1) -> Counts:
    """The counts of a corpus, whose tokens are changed on the way."""
    by_dependency = options.contexts == "dependency"
    if corpus.tags is not None and not options.pos and not by_dependency:
        _drop(corpus, punctuation_types(corpus).astype(float), close_gaps=True, seed=options.seed)
    frequencies = corpus.frequencies()
    corpus_tokens = int(frequencies.sum())
    rows, contexts = label_types(corpus, frequencies, options)
    rows = {name: labels for name, labels in rows.items() if labels.words}

    chances = _chances_of_dropping(rows, contexts, corpus_tokens, options)
    if chances.any():
        _drop(corpus, chances, options.close_gaps and not by_dependency, options.seed)
        frequencies = corpus.frequencies()

    spaces: list[Space] | list[WindowSpace]
    if by_dependency:
        spaces = [_dependency_space(corpus, name, labels, contexts) for name, labels in rows.items()]
    else:
        window, positional = options.max_window or options.window, options.contexts == "positional"
        rows_of_type = {name: labels.of_type for name, labels in rows.items()}
        job = WindowJob(corpus.tokens, rows_of_type, contexts.of_type, window, positional)
        work = [band for name in rows for band in bands(name, _tokens_per_row(rows[name], frequencies), workers)]
        parts = _collect(work, count_bands(job, work))
        spaces = [_window_space(stacked(parts[name]), name, rows[name], contexts, positional) for name in rows]

    if not (filled := [space for space in spaces if space.features]):
        raise DsmoptError(_why_empty(corpus_tokens, options))
    return Counts.of_spaces(
        filled,
        corpus_tokens=corpus_tokens,
        language=options.language,
        window=None if by_dependency else (options.window, options.weights),
        word_limit=options.word_limit,
    )


def _why_empty(corpus_tokens: int, options: CountOptions) -> str:
    if not corpus_tokens:
        return "The corpus holds no words."
    if options.min_frequency > 1 or options.subsample:
        return (
            f"Nothing is left to count in {corpus_tokens:,} tokens with min_frequency {options.min_frequency} and "
            f"subsample {options.subsample:g}. Lower the first, or set the second to 0."
        )
    if options.contexts == "dependency":
        return "The corpus has no dependency relations. Parse it first, or count windows."
    return "No word has a neighbour on its line. If the corpus has one word on each line, turn on join_lines."


def _chances_of_dropping(rows: dict[str, Labels], contexts: Labels, tokens: int, options: CountOptions) -> np.ndarray:
    chances, known = np.zeros(len(contexts.of_type)), contexts.of_type != NONE
    if options.subsample:
        shares = contexts.frequency[contexts.of_type[known]] / tokens
        chances[known] = np.maximum(0, 1 - np.sqrt(options.subsample / shares))
    if options.close_gaps:
        chances[~np.any([known, *(labels.of_type != NONE for labels in rows.values())], axis=0)] = 1
        chances[:RESERVED] = 0
    return chances


def _drop(corpus: Corpus, chances: np.ndarray, close_gaps: bool, seed: int) -> None:
    """Drop each token with the chance of its type."""
    random, written = np.random.default_rng(seed), 0
    for tokens in corpus.slices():
        dropped = random.random(len(tokens)) < chances[tokens]
        kept = tokens[~dropped] if close_gaps else np.where(dropped, GAP, tokens)
        corpus.tokens[written : written + len(kept)] = kept
        written += len(kept)
    corpus.tokens = corpus.tokens[:written]


def _tokens_per_row(rows: Labels, frequencies: np.ndarray) -> np.ndarray:
    known = rows.of_type != NONE
    return np.bincount(rows.of_type[known], frequencies[known], len(rows.words)).astype(np.int64)


def _collect(work: Sequence[Band], results: Iterator[Distances]) -> dict[str, list[Distances]]:
    parts: dict[str, list[Distances]] = {band.space: [] for band in work}
    for done, (band, part) in enumerate(zip(work, results, strict=True), 1):
        parts[band.space].append(part)
        # Rarer words have more cells for their tokens, so this is the least that the other bands will need.
        require_memory((part.indices.nbytes + part.capped.nbytes) * (len(work) - done), "Counting", _FEWER_CELLS)
    return parts


def _window_space(distances: Distances, name: str, rows: Labels, contexts: Labels, positional: bool) -> WindowSpace:
    """Words and features with no cell are left out."""
    if len(distances.indices) > np.iinfo(np.int32).max:
        raise DsmoptError(f"The counts have over 2 billion cells, which is the limit. {_FEWER_CELLS}")
    window = distances.max_window
    prefixes = [f"{offset:+d}/" for offset in range(-window, window + 1) if offset] if positional else [""]
    indices, seen = without_empty_columns(distances.indices, len(contexts.words) * len(prefixes))
    words, offsets = np.divmod(np.flatnonzero(seen), len(prefixes))
    pairs = zip(offsets.tolist(), words.tolist(), strict=True)
    features = [prefixes[offset] + contexts.words[word] for offset, word in pairs]
    filled = np.flatnonzero(np.diff(distances.indptr))
    distances = replace(distances, indices=indices, indptr=np.unique(distances.indptr).astype(np.int32))
    vocabulary = Vocabulary([rows.words[row] for row in filled.tolist()], rows.lemma)
    return WindowSpace(
        distances, vocabulary, features, contexts.frequency[words], rows.frequency[filled], name, positional
    )


def _dependency_space(corpus: Corpus, name: str, rows: Labels, contexts: Labels) -> Space:
    """A head has the feature `relation/dependent`, and the dependent has `relation-of/head`."""
    assert corpus.arcs is not None and corpus.relation_names is not None
    require_memory(_BYTES_PER_ARC * len(corpus.arcs), "Counting dependencies", "Count a part of the corpus.")
    dependents, heads = corpus.tokens[corpus.arcs[:, 0]], corpus.tokens[corpus.arcs[:, 1]]
    both_ways = corpus.relation_names + [f"{relation}-of" for relation in corpus.relation_names]
    names, places = np.unique(both_ways, return_inverse=True)
    relation = places[np.concatenate([corpus.arcs[:, 2], corpus.arcs[:, 2] + len(corpus.relation_names)])]
    row = rows.of_type[np.concatenate([heads, dependents])]
    context = contexts.of_type[np.concatenate([dependents, heads])].astype(np.int64)
    kept = (row != NONE) & (context != NONE)

    filled, row = np.unique(row[kept], return_inverse=True)
    keys, column = np.unique(context[kept] * len(names) + relation[kept], return_inverse=True)
    words, relations = np.divmod(keys, max(len(names), 1))
    matrix = sp.csr_array((np.ones(len(row), np.int32), (row, column)), shape=(len(filled), len(keys)))
    return Space(
        with_narrow_indices(matrix),
        Vocabulary([rows.words[number] for number in filled], rows.lemma),
        [f"{names[relation]}/{contexts.words[word]}" for relation, word in zip(relations, words, strict=True)],
        name,
        feature_frequency=contexts.frequency[words],
        word_frequency=rows.frequency[filled],
        relations=np.unique(relations, return_inverse=True)[1].astype(np.int32),
        prefixed=True,
    )
