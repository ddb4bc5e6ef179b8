"""A made-up language in which each topic has nouns and verbs of its own, so that a good model is known."""

from itertools import combinations

import numpy as np
import pytest

import dsmopt

TOPICS, WORDS_OF_A_KIND = 8, 6
KINDS = ("noun", "verb")


def word(kind, topic, number):
    return f"{kind}{'abcdefgh'[topic]}{'uvwxyz'[number]}"


LEXICON = {
    word(kind, topic, number): (kind, topic)
    for kind in KINDS
    for topic in range(TOPICS)
    for number in range(WORDS_OF_A_KIND)
}


def text(sentences, seed=0):
    random = np.random.default_rng(seed)

    def drawn(kind, topic):
        return word(kind, topic if random.random() < 0.8 else random.integers(TOPICS), random.integers(WORDS_OF_A_KIND))

    def clause(topic):
        return f"the {drawn('noun', topic)} will {drawn('verb', topic)} with a {drawn('noun', topic)}"

    return "".join(f"{clause(topic)} and {clause(topic)}.\n" for topic in random.integers(TOPICS, size=sentences))


def rated_pairs(count, seed=0):
    """Sharing a topic counts most, and being of one kind counts too. Half of the pairs share a topic."""
    random, pairs = np.random.default_rng(seed), list(combinations(LEXICON, 2))
    shared = np.array([np.equal(*np.array([LEXICON[first], LEXICON[second]])) for first, second in pairs])
    chances = np.where(shared[:, 1], TOPICS, 1)
    chosen = random.choice(len(pairs), count, replace=False, p=chances / chances.sum())
    return [(*pairs[at], shared[at] @ [1, 3] + random.normal(0, 0.3)) for at in chosen]


@pytest.fixture(scope="session")
def prose_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("prose") / "prose.txt"
    path.write_text(text(1500))
    return path


@pytest.fixture(scope="session")
def prose(prose_file):
    """Its counts, with all that the wider space needs."""
    return dsmopt.count(prose_file, preset="wide", language="en", lemmas=False)
