"""Which items count.

The thesis gives an unknown word the similarity 0. But 0 lies elsewhere in each measure's range, and a search would
fit that. So models are set against each other on the items that all of them know.
"""

from collections.abc import Iterable

import numpy as np

from dsmopt.data.benchmarks.benchmark import CATEGORIES, Benchmark
from dsmopt.data.benchmarks.splits import same_words
from dsmopt.data.sources.source import Source
from dsmopt.data.words.languages import guess_language
from dsmopt.data.words.lemmas import dictionary_lemma, dictionary_spelling
from dsmopt.engine.engine import Engine
from dsmopt.scoring.intervals import FEWEST_ITEMS
from dsmopt.scoring.tasks import task_of

_WORDS_THAT_SHOW_LANGUAGE = 200


def counted(benchmark: Benchmark, engines: Iterable[Engine], unknown: str = "drop") -> np.ndarray:
    """For each item, whether it counts under this rule for unknown words. Forms of one word are no pair."""
    kept = np.ones(len(benchmark), dtype=bool)
    for engine in engines:
        if unknown == "drop":
            kept &= task_of(benchmark).covered(engine)
        if benchmark.kind == CATEGORIES:
            kept &= ~_are_forms_of_one_word(benchmark, engine.source)
    return kept


def _are_forms_of_one_word(benchmark: Benchmark, source: Source) -> np.ndarray:
    """Tell which pairs are like *cat* and *cats*. Any model finds those alike, however arbitrary the classes are."""
    language = source.language or guess_language(source.ranked_words(_WORDS_THAT_SHOW_LANGUAGE)) or "en"
    spelling = same_words(benchmark.words, source.vocabularies)
    forms = {
        word: {spelling[word], dictionary_lemma(dictionary_spelling(word, language), language, one_of_few=True)}
        for word in benchmark.words
    }
    return np.array([not forms[first].isdisjoint(forms[second]) for first, second in benchmark.items], dtype=bool)


def counted_items(benchmark: Benchmark, engines: Iterable[Engine], unknown: str = "drop") -> Benchmark:
    """The items that count."""
    kept = counted(benchmark, engines, unknown)
    return benchmark if kept.all() else benchmark.subset(np.flatnonzero(kept))


def are_enough(known: int, benchmark: Benchmark) -> bool:
    """Whether so many known items can stand for the set: ten of them, or half of a smaller set."""
    return known >= min(FEWEST_ITEMS, len(benchmark) / 2)
