"""Made-up texts on four topics, and vectors for their words that have a few strong, useless directions in common."""

import numpy as np

import dsmopt

COMMON = ["the", "of", "and"]
TOPICS = {topic: [f"{topic}{letter}" for letter in "bcfghijklmop"] for topic in ("sport", "money", "space", "food")}
WORDS = [*COMMON, *(word for words in zip(*TOPICS.values(), strict=True) for word in words)]


def labelled(size=240, seed=0):
    random, rows = np.random.default_rng(seed), []
    for topic in np.resize(list(TOPICS), size).tolist():
        words = [*random.choice(TOPICS[topic], 3), *random.choice(WORDS, 2), *random.choice(COMMON, 3)]
        rows.append((" ".join(random.permutation(words)).capitalize() + ".", topic))
    return rows


def rated(size=900, seed=0):
    random, rows = np.random.default_rng(seed), labelled(2 * size, seed)
    rows = [rows[at] for at in random.permutation(len(rows))]
    pairs = zip(rows[::2], rows[1::2], strict=True)
    return [(a, b, round(3 * (x == y) + 2 * random.random(), 2)) for (a, x), (b, y) in pairs]


def vectors(seed=0):
    random = np.random.default_rng(seed)
    meanings = np.array([[word.startswith(topic) for topic in TOPICS] for word in WORDS], float)
    noise = random.normal(0, 0.03, (len(WORDS), 150))
    return dsmopt.Vectors(np.hstack([meanings, noise, random.normal(0, 1.2, (len(WORDS), 5))]), WORDS)
