"""Words' neighbours in one model or several, side by side."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from dsmopt.engine.model import NEIGHBOUR_CANDIDATES, Model, WordsLike, as_words
from dsmopt.errors import DsmoptError, warn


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
    """Find words' neighbours in one model, or in several side by side, such as those of two periods.

    Parameters
    ----------
    models
        One model, or several by name, as `load_models` returns them.
    words
        One word or phrase, or several. A model that lacks one gets an empty list, if another has it.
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
    knowing = {word: _models_that_know(word, named) for word in asked}
    found = [
        Neighbourhood(
            word,
            {
                name: model.neighbours(word, count, among=candidates) if name in knowing[word] else []
                for name, model in named.items()
            },
        )
        for word in asked
    ]
    if plot:
        lists = {name: {each.word: [word for word, _ in each.lists[name]] for each in found} for name in named}
        draw_map(Path(plot).expanduser(), named, lists, {each.word: each.shared for each in found})
    return found


def _models_that_know(word: str, models: dict[str, Model]) -> set[str]:
    reasons = {name: model.why_unknown(word) for name, model in models.items()}
    if all(reasons.values()):
        raise DsmoptError(next(iter(reasons.values())))
    for name, model in models.items():
        if remark := reasons[name] or model.note_on(word):
            warn(f"{name}: {remark}" if len(models) > 1 else f"{remark[0].upper()}{remark[1:]}.")
    return {name for name, reason in reasons.items() if not reason}
