"""Comparing phrases by the mean of their words' vectors, with the model's own measure."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import scipy.sparse as sp

from dsmopt.engine.comparisons import Comparisons, tiles
from dsmopt.engine.engine import Engine
from dsmopt.model.config import Config
from dsmopt.model.crowding import discounted
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.compare import compare
from dsmopt.model.parameter import Stage
from dsmopt.model.sparse.rows import Matrix, Rows, row_cells

Phrase = tuple[str, ...]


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

    paired = np.array([(phrases[first], phrases[second]) for first, second in pairs])
    comparisons = Comparisons.of_pairs([" ".join(phrase) for phrase in phrases], paired)
    out, crowdedness = np.zeros(len(pairs)), np.zeros(len(phrases))
    for tile in tiles(
        comparisons, np.arange(len(phrases)), np.ones(len(pairs), bool), shares.sign() @ row_cells(vectors)
    ):
        means = shares[tile.words] @ vectors
        lengths = _lengths(means, order)
        stretch = np.divide(usual_lengths[tile.words], lengths, out=np.ones(len(lengths)), where=lengths > 0)
        if config.Crowding != "Ignore":
            crowdedness[tile.words] = engine.crowdedness(config, means)
        with np.errstate(all="ignore"):
            rows = Rows.of_matrix(sp.diags_array(stretch, format="csr") @ means, tile.first, tile.second)
            out[tile.positions] = compare(rows, [MEASURES[config.VecSim]], None)[0]
    if config.CoOccur != "0":
        out += _gains_of_parts(engine, config, pairs)
    if config.Crowding != "Ignore":
        return discounted(out, crowdedness[comparisons.first], crowdedness[comparisons.second], config.Crowding)
    return out


def _gains_of_parts(engine: Engine, config: Config, pairs: Sequence[tuple[Phrase, Phrase]]) -> np.ndarray:
    """The mean of what each word of one phrase gains from occurring near each word of the other."""
    words = Comparisons.of([each for pair in pairs for each in product(*pair)])
    gained, plain = engine.similarities(words, [config._replace(Crowding="Ignore"), config.before(Stage.RESCALING)])
    sizes = np.array([len(first) * len(second) for first, second in pairs])
    return np.add.reduceat(gained - plain, np.cumsum(sizes) - sizes) / sizes


def _lengths(matrix: Matrix, order: int) -> np.ndarray:
    return (abs(matrix) ** order).sum(axis=1) ** (1 / order)
