"""Dividing a benchmark into parts, and keeping test items apart from development items."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.loading import load_benchmark
from dsmopt.errors import DsmoptError, warn

_IMBALANCE = 1.05  # how far above an even share of the words' occurrences a part may grow


def item_key(item: tuple[str, ...]) -> tuple[str, ...]:
    """Equal for pairs of the same words in any order or case, and for questions with the same word and answer."""
    return tuple(sorted(word.lower() for word in item[:2]))


def also_in(benchmark: Benchmark, others: Iterable[Benchmark]) -> np.ndarray:
    """For each item, whether one of the other sets has it too."""
    seen = {item_key(item) for other in others for item in other.items}
    return np.array([item_key(item) in seen for item in benchmark.items], dtype=bool)


def held_out(test: Benchmark, development_sets: Iterable[Benchmark]) -> Benchmark:
    """`test` without the items that also sit in a development set."""
    return test.subset(np.flatnonzero(~also_in(test, development_sets)))


def split(benchmark: Any, parts: int = 3, *, seed: int = 0, disjoint_words: bool = False) -> list[Benchmark]:
    """Divide a benchmark at random into parts of nearly equal size. Repeats of an item stay in one part.

    With `disjoint_words` the parts share no word, and items that would join two parts are left out, with a warning.

    >>> [len(part) for part in split("men")]
    [1000, 1000, 1000]
    """
    whole = load_benchmark(benchmark)
    if parts < 2 or seed < 0:
        raise DsmoptError(f"A split needs 2 or more parts and a seed of 0 or more; got {parts} and {seed}.")
    random = np.random.RandomState(seed % 2**32)  # its stream is frozen, so a seed gives the same parts for good
    groups = (_by_words if disjoint_words else _by_items)(whole, parts, random)
    if min(map(len, groups)) < (1 if whole.is_questions else 2):
        rule = " that share no word" if disjoint_words else ""
        raise DsmoptError(f"{whole.name} has too few items ({len(whole)}) for {parts} parts{rule}.")
    if lost := len(whole) - sum(map(len, groups)):
        warn(f"Left out {lost} of the {len(whole)} items of {whole.name}, so that the parts share no word.")
    return [whole.subset(sorted(group), f"{whole.name}-part{number}") for number, group in enumerate(groups, 1)]


def _by_items(benchmark: Benchmark, parts: int, random: np.random.RandomState) -> list[list[int]]:
    repeats = defaultdict(list)
    for position, item in enumerate(benchmark.items):
        repeats[item_key(item)].append(position)
    keys = sorted(repeats)  # so that the order of the file does not matter
    groups: list[list[int]] = [[] for _ in range(parts)]
    for index in random.permutation(len(keys)):
        min(groups, key=len).extend(repeats[keys[index]])
    return groups


def _by_words(benchmark: Benchmark, parts: int, random: np.random.RandomState) -> list[list[int]]:
    """Cut the graph of words into even parts along few items: walk it, cut the walk, then move words to their links."""
    items = [[word.lower() for word in item] for item in benchmark.items]
    links: dict[str, list[str]] = defaultdict(list)
    for item in sorted(items):
        for position, word in enumerate(item):
            links[word] += item[:position] + item[position + 1 :]
    words = [str(word) for word in random.permutation(np.array(sorted(links), dtype=object))]
    share = sum(map(len, links.values())) / parts

    part_of: dict[str, int] = {}
    loads = [0] * parts
    for word in _walk(words, links):
        part_of[word] = min(int(sum(loads) / share), parts - 1)
        loads[part_of[word]] += len(links[word])

    for word in words * 10:
        loads[part_of[word]] -= len(links[word])
        pull = Counter(part_of[other] for other in links[word])
        with_room = [part for part in pull if loads[part] + len(links[word]) <= share * _IMBALANCE]
        part_of[word] = max([*with_room, part_of[word]], key=pull.__getitem__)
        loads[part_of[word]] += len(links[word])

    homes = [{part_of[word] for word in item} for item in items]
    return [[position for position, home in enumerate(homes) if home == {part}] for part in range(parts)]


def _walk(words: list[str], links: dict[str, list[str]]) -> list[str]:
    """Each word once, breadth first, so that linked words lie close together."""
    seen: dict[str, None] = {}
    for start in words:
        queue = [start]
        for word in queue:
            if word not in seen:
                seen[word] = None
                queue.extend(links[word])
    return list(seen)
