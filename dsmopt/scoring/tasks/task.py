"""What every kind of benchmark defines. Searches, tests and reports know nothing else about it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import scipy.sparse as sp

from dsmopt.data.benchmarks.benchmark import Benchmark, sample_of
from dsmopt.engine.engine import Engine
from dsmopt.engine.lexicon import bags_of
from dsmopt.engine.planning import work_order
from dsmopt.model.config import Config
from dsmopt.model.texts import tf_idf
from dsmopt.scoring.intervals import Scores
from dsmopt.scoring.phrases import covered_with_phrases, fill_in_phrases

_ANSWERS_AT_ONCE = 6_000_000
_RANKED_AT_ONCE = 100_000  # few enough to stay in the processor's cache
_CLEAR = 0.01  # the level at which a model clearly runs against the ratings


def gap_on(items: int, on_one: float) -> float:
    """Return the least significant gap on so many items. It falls with their root."""
    return round(min(1.0, on_one / math.sqrt(items)), 3) if items else 1.0


class Review(NamedTuple):
    """One model's similarities beside the right answers, with an entry for each item."""

    columns: dict[str, np.ndarray]
    badness: np.ndarray  # the worst item has the most
    is_mistake: np.ndarray


class Task(ABC):
    """A benchmark's items with the way to score them. Listing a subclass in `TASKS` makes it usable everywhere.

    Models' answers come as an array [model, comparison]. Unless a task says otherwise they are similarities: each
    item's first word against each of its others, in order.
    """

    kind: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]  # from `define_metric`; higher is better
    method: ClassVar[str]  # a sentence on the statistics, for a paper
    order_metric: ClassVar[str | None] = None  # the one that falls below `chance` if the ratings run the other way
    chance: ClassVar[float] = 0.0
    is_coarse: ClassVar[bool] = False  # whether different models often have the very same score
    uses_measure: ClassVar[bool] = True  # if not, it compares the model's vectors by their cosine
    items_stand_alone: ClassVar[bool] = True  # whether an item's answers are the same beside any other items

    def __init__(self, benchmark: Benchmark, sample: Sequence[str] = ()) -> None:
        """Text vectors are fitted on the texts of `sample`, or else on the benchmark's own."""
        self.benchmark, self.sample = benchmark, tuple(sample)

    def covered(self, engine: Engine) -> np.ndarray:
        """Return for each item whether the source's models can answer it."""
        return covered_with_phrases(engine, self.benchmark)

    def answers(self, engine: Engine, configs: Sequence[Config]) -> np.ndarray:
        """Return each configuration's answers."""
        similarities = engine.similarities(self.benchmark, configs)
        fill_in_phrases(engine, self.benchmark, configs, similarities)
        return similarities

    def answers_in_pieces(self, engine: Engine, configs: Sequence[Config]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield positions in `configs` with their answers, a few at a time so that they fit in memory."""
        step = max(1, _ANSWERS_AT_ONCE // max(1, self.comparisons))
        order = np.array(work_order(configs) if len(configs) > step else range(len(configs)), dtype=np.intp)
        for begin in range(0, len(configs), step):
            chunk = order[begin : begin + step]
            answers = self.answers(engine, [configs[index] for index in chunk])
            pieces = 1 + answers.size // _RANKED_AT_ONCE
            yield from zip(np.array_split(chunk, pieces), np.array_split(answers, pieces), strict=True)

    def batch_values(self, engine: Engine, configs: Sequence[Config]) -> np.ndarray:
        """Return the `values` of many configurations, on all the items. An unknown word has similarity 0."""
        out = np.zeros((len(configs), len(self.metrics)))
        for positions, answers in self.answers_in_pieces(engine, configs):
            out[positions] = self.values(answers)
        return out

    def of_items(self, answers: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """Return the answers to the kept items, where items stand alone."""
        return np.compress(np.repeat(kept, self.comparisons_by_item), answers, axis=1)

    @abstractmethod
    def values(self, similarities: np.ndarray) -> np.ndarray:
        """An array [model, metric] of finite numbers. Searches call this for every trial, so it must be quick."""

    @abstractmethod
    def scores(self, similarities: np.ndarray) -> Scores:
        """The same values, with intervals and the paired test."""

    def why_useless(self) -> str | None:
        """Why all models would score alike; None if they would not."""
        return None if len(self.benchmark) else "it has no items"

    def smallest_gap(self) -> float:
        """The least difference in score that reaches significance on these items, for two typical models."""
        return gap_on(len(self.benchmark), 1)

    def why_too_small(self) -> str | None:
        """What a search on these items lacks, beyond what `smallest_gap` shows."""
        return None

    def review(self, similarities: np.ndarray) -> Review:
        """The items with one model's similarities, and which it does worst on."""
        nothing = np.zeros(len(self.benchmark), dtype=bool)
        return Review(self.word_columns(), badness=nothing.astype(float), is_mistake=nothing)

    @property
    def comparisons_by_item(self) -> list[int]:
        return [len(item) - 1 for item in self.benchmark.items]

    @property
    def comparisons(self) -> int:
        return sum(self.comparisons_by_item)

    @cached_property
    def gold(self) -> np.ndarray:
        """The ratings, turned so that higher is more similar."""
        ratings = np.array(self.benchmark.ratings or (), dtype=np.float64)
        return -ratings if self.benchmark.lower_is_similar else ratings

    def metric(self, objective: str) -> str:
        """The metric that stands for a study's objective."""
        return objective if objective in self.metrics else self.metrics[0]

    def runs_backwards(self, similarities: np.ndarray) -> bool:
        """Whether one model's similarities clearly fall where the ratings say that they should rise."""
        if self.order_metric is None or self.why_useless():
            return False
        return self.scores(similarities[None]).interval(0, self.order_metric, _CLEAR).high < self.chance

    def word_columns(self) -> dict[str, np.ndarray]:
        return {f"word {at + 1}": np.array([item[at] for item in self.benchmark.items]) for at in range(2)}


class TextTask(Task):
    """A task that looks at one vector for each of its `texts`."""

    uses_measure = False

    @property
    def texts(self) -> Sequence[str]:
        return self.benchmark.texts

    @abstractmethod
    def answers_of(self, vectors: np.ndarray | sp.csr_array) -> np.ndarray:
        """Return one model's answers, from its vectors of length 1. NaN marks a text that it does not know."""

    def covered(self, engine: Engine) -> np.ndarray:
        known = dict(zip(self.benchmark.texts, engine.texts.known(self.benchmark.texts).tolist(), strict=True))
        width = 1 if self.benchmark.ratings is None else 2
        return np.array([all(known[text] for text in item[:width]) for item in self.benchmark.items], dtype=bool)

    def answers(self, engine: Engine, configs: Sequence[Config]) -> np.ndarray:
        out, sample = np.zeros((len(configs), self.comparisons)), self.sample or sample_of([self.benchmark])
        for row, config in enumerate(configs if out.size else ()):
            key = self.benchmark.fingerprint, sample, config
            if (answers := engine.texts.answers.get(key)) is None:
                answers = self.answers_of(engine.texts.vectors(config, self.texts, sample))
                engine.texts.answers[key] = answers
            out[row] = answers
        return out

    def tf_idf_answers(self, language: str | None) -> np.ndarray:
        """Return the answers of TF-IDF, fitted on these very texts."""
        return self.answers_of(tf_idf(bags_of([text.lower() for text in self.texts], language)))
