"""Write synthetic English-looking text of any size, whose vocabulary and cells grow as real text's do.

python benchmarks/synthetic_text.py OUTPUT --tokens 1e9 [--seed 0]

Word ranks follow Zipf's law, with a steeper tail. Each document has a topic, which supplies some of its words, and each
word has habitual followers. The commonest words are those of the demo counts, in their order; the rest are made up.
The text means nothing, so it measures time and memory, never quality.
"""

import argparse
from pathlib import Path

import numpy as np
from numba import njit

from dsmopt.data.counts.file import load_counts
from dsmopt.data.demo import demo_counts_path

_RANKS = 300_000_000
_KNEE = 2000  # frequency falls as 1/rank up to here, and by the power _TAIL after it
_TAIL = 1.6
_TOPICS, _TOPIC_WORDS, _FOLLOWERS = 5000, 2000, 200
_FROM_TOPIC, _FROM_WORD_BEFORE = 0.2, 0.3
_SENTENCE, _PARAGRAPH, _DOCUMENT = 20, 80, 800  # mean lengths in tokens
_TOKENS_AT_ONCE = 2_000_000
_CONSONANTS, _VOWELS = np.frombuffer(b"bdfgklmnprstvz", np.uint8), np.frombuffer(b"aeiou", np.uint8)


@njit(cache=True, inline="always")
def _uniform(key):
    """A number in [0, 1) that depends only on the key (SplitMix64)."""
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@njit(cache=True, inline="always")
def _rank(chance):
    head = np.log(_KNEE)
    place = chance * (head + (1 - (_RANKS / _KNEE) ** (1 - _TAIL)) / (_TAIL - 1))
    return int(np.exp(place) if place < head else _KNEE * (1 - (place - head) * (_TAIL - 1)) ** (1 / (1 - _TAIL))) - 1


@njit(cache=True)
def _text(tokens, seed, letters, starts):
    text, written = np.empty(40 * tokens, np.uint8), 0
    key = seed << 32
    topic, rank, starts_sentence = int(_uniform(key) * _TOPICS), 0, True
    for _ in range(tokens):
        key += 4
        origin, chance, ending = _uniform(key), _uniform(key + 1), _uniform(key + 2)
        if origin < _FROM_TOPIC:  # a topic's words are fixed draws from the rarer half of all tokens
            rank = _rank(0.5 + 0.5 * _uniform(-(topic * _TOPIC_WORDS + int(_TOPIC_WORDS**chance))))
        elif origin < _FROM_TOPIC + _FROM_WORD_BEFORE:
            rank = _rank(_uniform(-(1 << 40) - rank * _FOLLOWERS - int(_FOLLOWERS**chance)))
        else:
            rank = _rank(chance)
        first = written
        if rank < len(starts) - 1:
            for position in range(starts[rank], starts[rank + 1]):
                text[written] = letters[position]
                written += 1
        else:
            rest = rank
            while rest:
                text[written], text[written + 1] = _CONSONANTS[rest % 14], _VOWELS[rest // 14 % 5]
                rest, written = rest // 70, written + 2
        if starts_sentence:
            text[first] -= 32
        starts_sentence = ending < 1 / _SENTENCE
        if starts_sentence or ending > 0.94:
            text[written] = ord(".") if starts_sentence else ord(",")
            written += 1
        text[written] = ord("\n") if ending < 1 / _PARAGRAPH else ord(" ")
        written += 1
        if ending < 1 / _DOCUMENT:
            topic = int(_uniform(key + 3) * _TOPICS)
    return text[:written]


def write_text(path: Path, tokens: int, seed: int = 0) -> None:
    words = [word for word in load_counts(demo_counts_path()).words if word.isascii() and word.isalpha()]
    letters = np.frombuffer("".join(words).encode(), np.uint8)
    starts = np.cumsum([0, *map(len, words)])
    with path.open("wb") as file:
        for part, done in enumerate(range(0, tokens, _TOKENS_AT_ONCE)):
            file.write(_text(min(_TOKENS_AT_ONCE, tokens - done), (seed << 16) + part + 1, letters, starts).data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--tokens", type=float, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write_text(arguments.output, int(arguments.tokens), arguments.seed)


if __name__ == "__main__":
    main()
