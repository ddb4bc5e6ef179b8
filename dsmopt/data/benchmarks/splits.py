"""Dividing a benchmark into parts, and keeping test items apart from development items.

To a source that keeps lemmas, *cats* is *cat*. So two items are the same if they come to the same rows of the source.
Duplicate texts are one text, and no text and no pair of an analogy lies in two parts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle
from typing import TypeVar

import numpy as np
import scipy  # its parts load on first use, and most commands need none

from dsmopt.data.benchmarks.benchmark import ANALOGIES, CATEGORIES, LABELLED, Benchmark, text_key
from dsmopt.data.benchmarks.drawing import frozen_random
from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.errors import DsmoptError, warn

Thing = TypeVar("Thing")

_IMBALANCE = 1.05  # how far above an even share of the words' occurrences a part may grow
_MOST_LINKED = 10  # items; so few always stay together
_FEWEST_CLASSES = 4  # in each part, for whole classes to be kept apart


def same_words(words: Iterable[str], vocabularies: Sequence[Vocabulary] = ()) -> dict[str, str]:
    """For each word, one spelling that stands for all those that differ only in case or share a row with it."""
    words = list(dict.fromkeys(words))
    linked = scipy.cluster.hierarchy.DisjointSet(word.lower() for word in words)
    for vocabulary in vocabularies:
        first_at: dict[int, str] = {}
        for word in words:
            if (row := vocabulary.row(word)) != UNKNOWN:
                linked.merge(first_at.setdefault(row, word.lower()), word.lower())
    return {word: min(linked.subset(word.lower())) for word in words}


def item_keys(benchmark: Benchmark, spelling: dict[str, str]) -> list[tuple[str, ...]]:
    """Equal for pairs of the same words in any order, and for questions with the same word and answer."""
    if benchmark.kind == ANALOGIES:
        return [tuple(map(spelling.__getitem__, item)) for item in benchmark.items]
    if benchmark.holds_texts:
        return [tuple(sorted(links)) for links in shared_parts(benchmark, spelling)]
    return [tuple(sorted(spelling[word] for word in item[:2])) for item in benchmark.items]


def shared_parts(benchmark: Benchmark, spelling: dict[str, str]) -> list[list[str]]:
    """Return for each item what it may have in common with others: its texts, or an analogy's two pairs."""
    if benchmark.kind == ANALOGIES:
        pairs = ((item[:2], item[2:]) for item in benchmark.items)
        return [[":".join(sorted(spelling[word] for word in pair)) for pair in both] for both in pairs]
    return [list(map(text_key, item[: 1 if benchmark.kind == LABELLED else 2])) for item in benchmark.items]


def _is_linked(benchmark: Benchmark) -> bool:
    return benchmark.holds_texts or benchmark.kind == ANALOGIES


def _spellings(benchmarks: Sequence[Benchmark], vocabularies: Sequence[Vocabulary]) -> dict[str, str]:
    return same_words((word for each in benchmarks if not each.holds_texts for word in each.words), vocabularies)


def repeats(benchmark: Benchmark, vocabularies: Sequence[Vocabulary] = ()) -> list[list[int]]:
    """The positions of each distinct item, in an order that does not depend on the file's."""
    positions = defaultdict(list)
    for position, key in enumerate(item_keys(benchmark, _spellings([benchmark], vocabularies))):
        positions[key].append(position)
    return [positions[key] for key in sorted(positions)]


def also_in(benchmark: Benchmark, others: Sequence[Benchmark], vocabularies: Sequence[Vocabulary] = ()) -> np.ndarray:
    """For each item, whether one of the other sets has it too, or one of its texts, or one of its pairs."""
    spelling = _spellings([benchmark, *others], vocabularies)
    if _is_linked(benchmark):
        parts = {part for other in filter(_is_linked, others) for own in shared_parts(other, spelling) for part in own}
        return np.array([not parts.isdisjoint(own) for own in shared_parts(benchmark, spelling)], dtype=bool)
    seen = {key for other in others for key in item_keys(other, spelling)}
    return np.array([key in seen for key in item_keys(benchmark, spelling)], dtype=bool)


def held_out(test: Benchmark, development: Sequence[Benchmark], vocabularies: Sequence[Vocabulary] = ()) -> Benchmark:
    """`test` without the items that also sit in a development set."""
    return test.subset(np.flatnonzero(~also_in(test, development, vocabularies)))


def divide(
    whole: Benchmark, parts: int, vocabularies: Sequence[Vocabulary], *, seed: int = 0, disjoint_words: bool = False
) -> list[Benchmark]:
    """Parts of nearly equal size. Repeats of an item stay in one part, and categories share no word."""
    if parts < 2 or seed < 0:
        raise DsmoptError(f"A split needs 2 or more parts and a seed of 0 or more; got {parts} and {seed}.")
    random, names = frozen_random(seed), [f"{whole.name}-part{number}" for number in range(1, parts + 1)]
    if whole.kind == CATEGORIES:
        shares = _by_classes(whole, parts, same_words(whole.words, vocabularies), random)
        return [Benchmark.from_categories(name, share, seed=seed) for name, share in zip(names, shares, strict=True)]
    shared = "word"
    if _is_linked(whole):
        if disjoint_words:
            raise DsmoptError(f"disjoint_words is for pairs and questions of words, but {whole.name} is {whole.kind}.")
        shared = "text" if whole.holds_texts else "pair"
        groups = _by_links(whole, shared_parts(whole, _spellings([whole], vocabularies)), parts, random)
    elif disjoint_words:
        spelling = same_words(whole.words, vocabularies)
        groups = _by_words([[spelling[word] for word in item] for item in whole.items], parts, random)
    else:
        groups = _evenly(repeats(whole, vocabularies), parts, random)
    if min(map(len, groups)) < (1 if whole.ratings is None else 2):
        rule = " that share no word" if disjoint_words else ""
        raise DsmoptError(f"{whole.name} has too few items ({len(whole)}) for {parts} parts{rule}.")
    if lost := len(whole) - sum(map(len, groups)):
        warn(f"Left out {lost} of the {len(whole)} items of {whole.name}, so that the parts share no {shared}.")
    return [whole.subset(sorted(group), name) for name, group in zip(names, groups, strict=True)]


def joined(parts: Sequence[Benchmark], name: str) -> Benchmark:
    """Parts of one benchmark, together again."""
    if parts[0].kind == CATEGORIES:
        return Benchmark.from_categories(name, [member for part in parts for member in part.members])
    ratings = parts[0].ratings and tuple(rating for part in parts for rating in part.ratings or ())
    return replace(parts[0], name=name, items=tuple(item for part in parts for item in part.items), ratings=ratings)


def _evenly(bundles: list[list[Thing]], parts: int, random: np.random.RandomState) -> list[list[Thing]]:
    """Each bundle goes whole to the part that is smallest so far."""
    groups: list[list[Thing]] = [[] for _ in range(parts)]
    for index in random.permutation(len(bundles)):
        min(groups, key=len).extend(bundles[index])
    return groups


def _by_links(whole: Benchmark, links: list[list[str]], parts: int, random: np.random.RandomState) -> list[list[int]]:
    """Return groups of items that share no link. Linked items go whole into one, unless they are too many."""
    linked = scipy.cluster.hierarchy.DisjointSet(link for own in links for link in own)
    for own in links:
        linked.merge(own[0], own[-1])
    by_root = defaultdict(list)
    for position in sorted(range(len(links)), key=lambda position: (links[position], whole.items[position])):
        by_root[linked[links[position][0]]].append(position)
    bundles = list(by_root.values())
    if whole.kind == LABELLED:  # each part gets its share of each label
        shuffled = [bundles[at] for at in random.permutation(len(bundles))]
        shuffled.sort(key=lambda bundle: whole.items[bundle[0]][1])
        return [[at for bundle in shuffled[part::parts] for at in bundle] for part in range(parts)]
    # A relation of analogies must be in every part, whereas texts need only make parts of like size.
    most = _MOST_LINKED * parts if whole.kind == ANALOGIES else max(_MOST_LINKED, len(whole) / (2 * parts))
    groups = _evenly([bundle for bundle in bundles if len(bundle) <= most], parts, random)
    for bundle in (bundle for bundle in bundles if len(bundle) > most):
        for group, share in zip(groups, _by_words([links[at] for at in bundle], parts, random), strict=True):
            group += [bundle[at] for at in share]
    return groups


def _by_classes(
    whole: Benchmark, parts: int, spelling: dict[str, str], random: np.random.RandomState
) -> list[list[tuple[str, str]]]:
    """The members of each part. A word that two parts would have stays in the first."""
    classes = [[(word, name) for word in words] for name, words in sorted(whole.classes.items())]
    if len(classes) >= _FEWEST_CLASSES * parts:
        groups = _evenly(classes, parts, random)
    else:
        groups = [[] for _ in range(parts)]
        shuffled = (members[at] for members in classes for at in random.permutation(len(members)))
        for member, group in zip(shuffled, cycle(groups)):
            group.append(member)
    home = {spelling[word]: part for part in reversed(range(parts)) for word, _ in groups[part]}
    return [[member for member in groups[part] if home[spelling[member[0]]] == part] for part in range(parts)]


def _by_words(items: list[list[str]], parts: int, random: np.random.RandomState) -> list[list[int]]:
    """Cut the graph of words into even parts along few items: walk it, cut the walk, then move words to their links."""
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
