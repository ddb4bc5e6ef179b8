"""Comparing phrases by the mean of their words' vectors, with the model's own measure."""

from collections.abc import Sequence

import numpy as np

from dsmopt.engine.engine import Engine
from dsmopt.engine.finished import equal_shares
from dsmopt.model.config import Config
from dsmopt.model.formulas.similarity import MEASURES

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
    paired = np.array([(phrases[first], phrases[second]) for first, second in pairs])
    shares = equal_shares([[words[word] for word in phrase] for phrase in phrases], len(words))
    return engine.finished(config, list(words)).similarities(paired, shares)
