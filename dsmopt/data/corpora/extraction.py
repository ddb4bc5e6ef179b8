"""From a corpus in memory to counts."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import scipy.sparse as sp

from dsmopt.data.corpora.corpus import GAP, RESERVED, Corpus
from dsmopt.data.corpora.lexicon import NONE, Labels, commonest, label_types, punctuation_types, spellings_json
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.phrases import with_phrases
from dsmopt.data.corpora.spellings import spelt_rows
from dsmopt.data.corpora.window_spaces import CountBands, WindowCounter
from dsmopt.data.counts.checking import with_narrow_indices
from dsmopt.data.counts.source import POSITIONS, TOPICS, Counts
from dsmopt.data.counts.spaces import Space, WindowSpace
from dsmopt.data.counts.spellings import SpellingCounts
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.errors import DsmoptError
from dsmopt.runtime.memory import require_memory
from dsmopt.runtime.threads import in_background

_BYTES_PER_ARC = 120

# Chosen on development sets; docs/models.md has the method.
_POSITIONAL_CONTEXTS = 5000
_TOPIC_CONTEXTS = 30_000
_TOPIC_SUBSAMPLING = 1e-4
_FEWEST_KEPT = 1000  # a word that occurs no more often is never thinned out, however small the corpus


def extract(corpus: Corpus, options: CountOptions, count_bands: CountBands, workers: int = 1) -> Counts:
    """The counts of a corpus, whose tokens are changed on the way."""
    as_written = partial(spellings_json, corpus, corpus.frequencies())  # before any token is dropped
    by_dependency = options.contexts == "dependency"
    if corpus.tags is not None and not options.pos and not by_dependency:
        _drop(corpus, punctuation_types(corpus).astype(float), close_gaps=True, seed=options.seed)
    has_one_space = corpus.tags is None or not options.pos
    keeps_spellings = bool(options.positions and options.topic_window) and has_one_space and not by_dependency
    phrases: list[tuple[int, ...]] = []
    if keeps_spellings and options.phrases and not corpus.as_given:
        corpus, phrases = with_phrases(corpus, corpus.language)
    frequencies = corpus.frequencies()
    corpus_tokens = int(frequencies.sum())
    rows, contexts = label_types(corpus, frequencies, options)
    rows = {name: commonest(labels, options.most_words) for name, labels in rows.items() if labels.words}
    contexts = commonest(contexts, options.most_words)
    spelling = None  # this work in Python goes on while the kernels count
    if keeps_spellings and rows:
        openings = corpus.frequencies(first_in_sentence=True)
        spelling = in_background(partial(spelt_rows, corpus, frequencies, openings, rows[""], phrases, options))

    chances = _chances_of_dropping(rows, contexts, corpus_tokens, options)
    if chances.any():
        _drop(corpus, chances, options.close_gaps and not by_dependency, options.seed)
        frequencies = corpus.frequencies()

    contexts = commonest(contexts, options.max_contexts)
    counter = WindowCounter(corpus, rows, count_bands, workers, options.max_cells)
    spaces: Sequence[Space | WindowSpace]
    if by_dependency:
        spaces = [_dependency_space(corpus, name, labels, contexts) for name, labels in rows.items()]
    else:
        spaces = counter.main_spaces(frequencies, contexts, options)
    if not (filled := [space for space in spaces if space.features]):
        raise DsmoptError(_why_empty(corpus_tokens, options))

    companions, spelt_spaces = {}, {}

    def count_companions(kind: str, frequencies: np.ndarray, most_contexts: int, window: int) -> None:
        inputs = (frequencies, commonest(contexts, most_contexts), window, kind == POSITIONS)
        companions[kind] = counter.companions(filled, *inputs)
        if spelt := spelling and spelling():
            spelt_spaces[kind] = counter.beside(companions[kind][0], [spelt.words, spelt.phrases], *inputs)

    if options.positions and not by_dependency:
        count_companions(POSITIONS, frequencies, _POSITIONAL_CONTEXTS, options.positions)
    written = in_background(as_written)
    if options.topic_window and not by_dependency:
        common = max(_TOPIC_SUBSAMPLING, _FEWEST_KEPT / corpus_tokens)
        _drop(corpus, _subsampling(contexts, corpus_tokens, common), close_gaps=True, seed=options.seed)
        count_companions(TOPICS, corpus.frequencies(), _TOPIC_CONTEXTS, options.topic_window)
    spellings = None
    if spelt := spelling and spelling():
        words, frequency = spelt.words.words + spelt.phrases.words, [spelt.words.frequency, spelt.phrases.frequency]
        lemma_rows = counter.rows_of("", spelt.lemma_ranks)
        spellings = SpellingCounts(
            words, np.concatenate(frequency), lemma_rows, spelt.openings, spelt.families, spelt_spaces
        )
    keeps_distances = any(isinstance(space, WindowSpace) for space in filled)
    counts = Counts.of_spaces(
        filled,
        corpus_tokens=corpus_tokens,
        language=options.language,
        window=(options.window, options.weights) if keeps_distances else None,
        word_limit=options.word_limit,
        companions=companions,
        spellings=spellings,
    )
    counts.spellings_json = written()
    return counts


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
    return "No word has a neighbour on its line."


def _chances_of_dropping(rows: dict[str, Labels], contexts: Labels, tokens: int, options: CountOptions) -> np.ndarray:
    chances, known = _subsampling(contexts, tokens, options.subsample), contexts.of_type != NONE
    if options.close_gaps:
        chances[~np.any([known, *(labels.of_type != NONE for labels in rows.values())], axis=0)] = 1
        chances[:RESERVED] = 0
    return chances


def _subsampling(contexts: Labels, tokens: int, threshold: float) -> np.ndarray:
    """For each type, the chance that a token is dropped: 0 up to the relative frequency `threshold`."""
    chances, known = np.zeros(len(contexts.of_type)), contexts.of_type != NONE
    if threshold:
        shares = contexts.frequency[contexts.of_type[known]] / tokens
        chances[known] = np.maximum(0, 1 - np.sqrt(threshold / shares))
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
