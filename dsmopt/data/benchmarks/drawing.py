"""Drawing pairs by seed, for sets that list only what belongs together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

Pair = tuple[str, str]

_MOST_SAME_CLASS = 5000  # an AUC's error comes from the words by then, and more pairs would only cost time
_FEWEST_OTHERS = 2000
_DRAWS = 50  # rounds, before we make do with fewer pairs


def frozen_random(seed: int) -> np.random.RandomState:
    """NumPy never changes this generator's stream, so a seed gives the same draw for good."""
    return np.random.RandomState(seed % 2**32)


def pairs_of_classes(members: Sequence[tuple[str, str]], seed: int) -> tuple[list[Pair], list[Pair]]:
    """The pairs of words that share a class, and as many that do not. Each is a sample where there are many."""
    classes_of, words_of = defaultdict[str, set[str]](set), defaultdict[str, list[str]](list)
    for word, category in sorted(members):
        classes_of[word].add(category)
        words_of[category].append(word)
    random = frozen_random(seed)
    same = _drawn(list(words_of.values()), _MOST_SAME_CLASS, random, lambda first, second: True)
    wanted = max(len(same), _FEWEST_OTHERS)
    return same, _drawn([list(classes_of)], wanted, random, lambda a, b: classes_of[a].isdisjoint(classes_of[b]))


def _drawn(
    groups: list[list[str]], wanted: int, random: np.random.RandomState, allows: Callable[[str, str], bool]
) -> list[Pair]:
    """Up to `wanted` of the pairs within these groups of words, each as likely as any other."""
    sizes = np.array([len(group) for group in groups])
    pairs_in = sizes * (sizes - 1) // 2
    if pairs_in.sum() <= _DRAWS * wanted:
        every = sorted({pair for group in groups for pair in combinations(group, 2) if allows(*pair)})
        return sorted(every[at] for at in random.permutation(len(every))[:wanted])
    found: dict[Pair, None] = {}
    for _ in range(_DRAWS):  # too many to list
        chosen = random.choice(len(groups), wanted, p=pairs_in / pairs_in.sum())
        places = np.sort((random.random_sample((2, wanted)) * sizes[chosen]).astype(int), axis=0)
        pairs = [(groups[group][a], groups[group][b]) for group, a, b in zip(chosen, *places, strict=True) if a != b]
        found.update(dict.fromkeys(pair for pair in pairs if allows(*pair)))
        if len(found) >= wanted:
            break
    return sorted(list(found)[:wanted])


def paired_anew(related: Sequence[Sequence[str]], seed: int) -> list[Pair]:
    """The first words with the second words in another order, so that each word is used as often as before.

    No new pair is a related one, or two words that are related to a third.
    """
    circle = defaultdict[str, set[str]](set)
    for first, second in related:
        both = {first.lower(), second.lower()}
        for word in both:
            circle[word] |= both
    firsts, seconds = sorted(pair[0] for pair in related), sorted(pair[1] for pair in related)
    random, drawn = frozen_random(seed), set[Pair]()
    for _ in range(_DRAWS):
        offered = zip(firsts, [seconds[at] for at in random.permutation(len(seconds))], strict=True)
        firsts, seconds = [], []
        for first, second in offered:
            if circle[first.lower()].isdisjoint(circle[second.lower()]) and (first, second) not in drawn:
                drawn.add((first, second))
            else:
                firsts.append(first)
                seconds.append(second)
    return sorted(drawn)
