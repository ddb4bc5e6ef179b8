"""Comparing phrases by the mean of their words' vectors, with the model's own measure."""

from collections.abc import Sequence
from itertools import product
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from dsmopt.data.benchmarks.benchmark import UNJUDGED, Benchmark
from dsmopt.engine.comparisons import Comparisons, Tile, tiles
from dsmopt.engine.engine import Engine
from dsmopt.model.config import Config
from dsmopt.model.crowding import discounted
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.compare import compare
from dsmopt.model.parameter import Stage
from dsmopt.model.sparse.layout import Frame, Layout
from dsmopt.model.sparse.rows import Rows

Phrase = tuple[str, ...]
Matrix: TypeAlias = np.ndarray | sp.csr_array


def why_no_phrases(engine: Engine, config: Config) -> str | None:
    """Why this model cannot compare a vector that is no word's own; None if it can."""
    if len(engine.source.vocabularies) > 1:
        return "each part of speech has a space of its own"
    if MEASURES[config.VecSim].corpus_facts:
        return f"{config.VecSim} needs its frequency"
    return None


def phrase_similarities(engine: Engine, config: Config, pairs: Sequence[tuple[Phrase, Phrase]]) -> np.ndarray:
    """A similarity for each pair of phrases. All their words are known, and a phrase may be one word."""
    phrases = {phrase: number for number, phrase in enumerate(dict.fromkeys(each for pair in pairs for each in pair))}
    words = {word: number for number, word in enumerate(dict.fromkeys(each for phrase in phrases for each in phrase))}
    vectors = engine.vectors(config, list(words))
    sizes = np.array([len(phrase) for phrase in phrases])
    members = [words[word] for phrase in phrases for word in phrase]
    shares = sp.csr_array((np.repeat(1 / sizes, sizes), members, np.cumsum([0, *sizes])), (len(phrases), len(words)))
    # A mean is shorter than its parts, which a measure of distance would take for meaning.
    order = 1 if config.VecNorm == "L1" else 2
    usual_lengths = shares @ _lengths(vectors, order)

    cells = np.full(len(words), vectors.shape[1]) if isinstance(vectors, np.ndarray) else np.diff(vectors.indptr)
    paired = np.array([phrases[phrase] for pair in pairs for phrase in pair])
    comparisons = Comparisons([" ".join(phrase) for phrase in phrases], paired, np.arange(0, len(paired) + 1, 2))
    out, crowdedness = np.zeros(len(pairs)), np.zeros(len(phrases))
    for tile in tiles(comparisons, np.arange(len(phrases)), np.ones(len(pairs), bool), shares.sign() @ cells):
        means = shares[tile.words] @ vectors
        lengths = _lengths(means, order)
        stretch = np.divide(usual_lengths[tile.words], lengths, out=np.ones(len(lengths)), where=lengths > 0)
        if config.Crowding != "Ignore":
            crowdedness[tile.words] = engine.crowdedness(config, means)
        with np.errstate(all="ignore"):
            rows = _as_rows(sp.diags_array(stretch, format="csr") @ means, tile)
            out[tile.positions] = compare(rows, [MEASURES[config.VecSim]], None)[0]
    if config.CoOccur != "0":
        out += _gains_of_parts(engine, config, pairs)
    if config.Crowding != "Ignore":
        return discounted(out, crowdedness[comparisons.first], crowdedness[comparisons.second], config.Crowding)
    return out


def _gains_of_parts(engine: Engine, config: Config, pairs: Sequence[tuple[Phrase, Phrase]]) -> np.ndarray:
    """The mean of what each word of one phrase gains from occurring near each word of the other."""
    words = Benchmark("parts", tuple(each for pair in pairs for each in product(*pair)), kind=UNJUDGED)
    gained, plain = engine.similarities(words, [config._replace(Crowding="Ignore"), config.before(Stage.RESCALING)])
    sizes = np.array([len(first) * len(second) for first, second in pairs])
    return np.add.reduceat(gained - plain, np.cumsum(sizes) - sizes) / sizes


def _lengths(matrix: Matrix, order: int) -> np.ndarray:
    return (abs(matrix) ** order).sum(axis=1) ** (1 / order)


def _as_rows(matrix: Matrix, tile: Tile) -> Rows:
    if isinstance(matrix, np.ndarray):
        return Rows.of_dense(matrix, tile.first, tile.second)
    matrix.sort_indices()
    frame = Frame(matrix.shape[1], matrix.shape[1], tile.first, tile.second)
    return Rows(Layout(frame, matrix.indptr, matrix.indices), matrix.data)
