"""Words' neighbours in one model or several, side by side."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, islice
from pathlib import Path

from dsmopt.engine.model import Model, WordsLike, as_words, unknown_and_guessed
from dsmopt.engine.neighbours import NEIGHBOUR_CANDIDATES
from dsmopt.engine.stand_ins import StandIn
from dsmopt.errors import DsmoptError, UnknownWordError, listed, warn


@dataclass(frozen=True)
class Neighbourhood:
    """A word's neighbours with their similarities, best first, under each model's name."""

    word: str
    lists: dict[str, list[tuple[str, float]]]

    @property
    def shared(self) -> list[str]:
        """The neighbours that all lists have, whatever their letter case, in the order of the first."""
        in_all = set.intersection(*self._sets())
        return [word for word, _ in next(iter(self.lists.values())) if word.lower() in in_all]

    @property
    def overlap(self) -> float | None:
        """The share of a list that another also has, averaged over all pairs of lists. None if there is no pair."""
        pairs = combinations(filter(None, self._sets()), 2)
        shares = [len(first & second) / max(len(first), len(second)) for first, second in pairs]
        return sum(shares) / len(shares) if shares else None

    def _sets(self) -> list[set[str]]:
        return [{word.lower() for word, _ in found} for found in self.lists.values()]


def neighbours(
    models: Model | Mapping[str, Model],
    words: "str | WordsLike",
    count: int = 10,
    *,
    among: "int | WordsLike" = NEIGHBOUR_CANDIDATES,
    plot: str | os.PathLike[str] | None = None,
) -> list[Neighbourhood]:
    """Return words' neighbours in one model, or in several side by side, such as those of two periods.

    Parameters
    ----------
    models
        One model, or several by name, as `load_models` returns them.
    words
        One word, phrase or sum such as `"king - man + woman"`, or several. One without a vector gets an empty list and
        a warning, or an error if all are so.
    count
        How many neighbours of each.
    among
        The candidates: this many of each source's most frequent words, or these words.
    plot
        Also draw a map in this file: .png, .svg or .pdf. Only an earlier map is replaced.

    Returns
    -------
    list of Neighbourhood
        For each word its `lists` by model, the neighbours that are `shared`, and the lists' `overlap` from 0 to 1.

    Examples
    --------
    >>> from dsmopt import load_model
    >>> early = load_model({"mouse": [1, 0], "rat": [4, 3], "screen": [0, 1]})
    >>> late = load_model({"mouse": [1, 0], "rat": [0, 1], "screen": [4, 3]})
    >>> neighbours({"early": early, "late": late}, "mouse", 1)[0].lists
    {'early': [('rat', 0.8)], 'late': [('screen', 0.8)]}
    """
    named = {models.name: models} if isinstance(models, Model) else dict(models)
    asked = list(dict.fromkeys([words] if isinstance(words, str) else as_words(words)))
    if not (named and asked):
        raise DsmoptError("Give at least one model and one word.")
    if plot:
        from dsmopt.report.neighbour_map import check_map, draw_map  # Matplotlib is slow to import

        check_map(Path(plot).expanduser(), len(asked) * (count + 1))
    candidates = among if isinstance(among, int) else as_words(among)
    stand_ins = {name: dict(zip(asked, model.stand_ins(asked), strict=True)) for name, model in named.items()}
    _tell_of_stand_ins(named, stand_ins)
    found = [Neighbourhood(word, {}) for word in asked]
    for name, model in named.items():
        known = {word: each for word, each in stand_ins[name].items() if each.words}
        lists_of = dict(
            zip(known, model.neighbours_of(list(known), list(known.values()), count, candidates), strict=True)
        )
        for each in found:
            each.lists[name] = lists_of.get(each.word, [])
    if plot:
        lists = {name: {each.word: [word for word, _ in each.lists[name]] for each in found} for name in named}
        draw_map(Path(plot).expanduser(), named, lists, {each.word: each.shared for each in found})
    return found


def _tell_of_stand_ins(models: dict[str, Model], stand_ins: dict[str, dict[str, StandIn]]) -> None:
    """Raise if no model has a vector for any word. Otherwise warn of each word that is not used as written."""
    if not any(each.words for found in stand_ins.values() for each in found.values()):
        name = next(iter(models))
        raise UnknownWordError(" ".join(models[name].why_unknown(*each) for each in islice(stand_ins[name].items(), 3)))
    for name, found in stand_ins.items():
        prefix = f"{name}: " if len(models) > 1 else ""
        models[name].warn_of(*unknown_and_guessed(found, list(found.values())), prefix)
        if notes := [each.note for each in found.values() if each.words and each.note and not each.is_guess]:
            text = listed(notes)
            warn(f"{prefix}{text}." if prefix else f"{text[0].upper()}{text[1:]}.")
