"""Words' neighbours in one model or several, side by side."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dsmopt.engine.model import Model, WordsLike, as_words, unknown_and_guessed
from dsmopt.engine.neighbours import NEIGHBOUR_CANDIDATES
from dsmopt.engine.spread import interval, unguessed_similarities
from dsmopt.errors import DsmoptError, UnknownWordError, listed, warn

_PEERS = 20  # words of like frequency, whose overlap stands for chance


class Certainty(NamedTuple):
    """The 95% interval of a neighbour's similarity, and the share of resampled models that list it too."""

    low: float
    high: float
    recurs: float


@dataclass(frozen=True)
class Neighbourhood:
    """A word's neighbours with their similarities, best first, under each model's name."""

    word: str
    lists: dict[str, list[tuple[str, float]]]
    frequencies: dict[str, dict[str, float]] = field(default_factory=dict)  # of the word and its neighbours
    chance_overlap: float | None = None
    certainties: dict[str, list[Certainty]] = field(default_factory=dict)  # in the order of the list
    lemmas: dict[str, str] = field(default_factory=dict)  # of the neighbours, where models have a row for each form

    @property
    def shared(self) -> list[str]:
        """The neighbours that all lists have, in any form or letter case, in the order of the first."""
        return [word for word, _ in next(iter(self.lists.values())) if self.is_shared(word)]

    def is_shared(self, neighbour: str) -> bool:
        return all(self._key(neighbour) in keys for keys in self._sets())

    @property
    def overlap(self) -> float | None:
        """The share of a list that another also has, averaged over all pairs of lists. None if there is no pair."""
        pairs = combinations(filter(None, self._sets()), 2)
        shares = [len(first & second) / max(len(first), len(second)) for first, second in pairs]
        return sum(shares) / len(shares) if shares else None

    def _sets(self) -> list[set[str]]:
        return [{self._key(word) for word, _ in found} for found in self.lists.values()]

    def _key(self, neighbour: str) -> str:
        return self.lemmas.get(neighbour) or neighbour.lower()


def neighbours(
    models: Model | Mapping[str, Model],
    words: "str | WordsLike",
    count: int = 10,
    *,
    among: "int | WordsLike" = NEIGHBOUR_CANDIDATES,
    plot: str | os.PathLike[str] | None = None,
    resampled: Iterable[Model] | Mapping[str, Iterable[Model]] | None = None,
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
    resampled
        The models of `resample` for the corpus that the model was built on; for several, by the same names.

    Returns
    -------
    list of Neighbourhood
        For each word its `lists` by model, the neighbours that are `shared`, and the lists' `overlap` from 0 to 1.
        Side by side it has the words' `frequencies`, and as `chance_overlap` the overlap of words of like frequency.
        With `resampled`, it has `certainties`: each neighbour's `low` and `high`, and how often it `recurs`.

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
    _tell_of_stand_ins(named, asked)
    found = _side_by_side(named, asked, count, candidates)
    if len(named) > 1:
        chances = _chance_overlaps(named, asked, count, candidates)
        found = [_with_frequencies(each, named, chance) for each, chance in zip(found, chances, strict=True)]
    if resampled is not None:
        by_name = resampled if isinstance(resampled, Mapping) else {next(iter(named)): resampled}
        if by_name.keys() != named.keys():
            raise DsmoptError(f"Give resampled models for each of these, by name: {listed(list(named))}.")
        for name, own in by_name.items():
            _add_certainties(found, name, own, count, candidates)
    if plot:
        lists = {name: {each.word: list(dict(each.lists[name])) for each in found} for name in named}
        shared = [word for each in found for own in lists.values() for word in own[each.word] if each.is_shared(word)]
        draw_map(Path(plot).expanduser(), named, lists, shared)
    return found


def _side_by_side(
    models: dict[str, Model], words: list[str], count: int, among: "int | list[str]"
) -> list[Neighbourhood]:
    lists = {name: model.neighbours_of(model.stand_ins(words), count, among) for name, model in models.items()}
    found = [Neighbourhood(word, {name: lists[name].get(word, []) for name in models}) for word in words]
    for name, model in models.items():
        if len(models) > 1 and (wordbook := model.rows.wordbook).has_spellings_as_rows:
            for each in found:
                each.lemmas.update({word: wordbook.lemma(word) for word, _ in each.lists[name]})
    return found


def _with_frequencies(found: Neighbourhood, models: dict[str, Model], chance: float | None) -> Neighbourhood:
    """Return it with the overlap by chance, and with the frequencies in those models that know their corpus."""
    for name, model in models.items():
        if model.rows.wordbook.has_frequencies:
            words = [found.word, *dict(found.lists[name])]
            found.frequencies[name] = dict(zip(words, model.frequencies(words).tolist(), strict=True))
    return found if found.overlap is None else replace(found, chance_overlap=chance)


def _chance_overlaps(
    models: dict[str, Model], words: list[str], count: int, among: "int | list[str]"
) -> list[float | None]:
    """Return for each word the mean overlap of the words whose ranks by frequency are most like its own in all models.

    Most words have not changed, so their lists differ by chance, and rarer words' lists differ more.
    """
    ranks = [{word: rank for rank, word in enumerate(model.words(), 1)} for model in models.values()]
    shared = list(ranks[0])
    for others in ranks[1:]:
        shared = list(filter(others.__contains__, shared))
    logs = np.log([[own[word] for word in shared] for own in ranks])
    peers = []
    for word in words:
        rows = [list(map(model.rows.wordbook.label, model.stand_ins([word])[word].words)) for model in models.values()]
        rarest = [
            max((own.get(row, 0) for row in each), default=0) or len(own) for own, each in zip(ranks, rows, strict=True)
        ]
        nearest = np.argsort(np.abs(logs - np.log(rarest)[:, None]).sum(axis=0), kind="stable")[: _PEERS + 1]
        peers.append([shared[at] for at in nearest if shared[at] not in rows[0]][:_PEERS])
    distinct = list(dict.fromkeys(peer for own in peers for peer in own))
    overlap_of = {each.word: each.overlap or 0.0 for each in _side_by_side(models, distinct, count, among)}
    return [sum(map(overlap_of.__getitem__, own)) / len(own) if own else None for own in peers]


def _add_certainties(
    found: list[Neighbourhood], name: str, resampled: Iterable[Model], count: int, among: "int | list[str]"
) -> None:
    pairs = [(each.word, neighbour) for each in found for neighbour, _ in each.lists[name]]
    values, recurrences = [], []
    for model in resampled:
        known = among if isinstance(among, int) else list(filter(model.rows.wordbook.label, among))
        again = _side_by_side({name: model}, [each.word for each in found], count, known)
        forms = model.rows.wordbook.names  # a list shows a word in one of its forms only
        listed_forms = {each.word: set().union(*map(forms, dict(each.lists[name]))) for each in again}
        values.append(unguessed_similarities(model, pairs))
        recurrences.append([not listed_forms[word].isdisjoint(forms(neighbour)) for word, neighbour in pairs])
    similarities = np.array([value for each in found for _, value in each.lists[name]])
    rows = iter(np.vstack([interval(similarities, np.array(values)), np.mean(recurrences, axis=0)]).T.tolist())
    for each in found:
        each.certainties[name] = [Certainty(*row) for row in islice(rows, len(each.lists[name]))]


def _tell_of_stand_ins(models: dict[str, Model], asked: list[str]) -> None:
    """Raise if no model has a vector for any word. Otherwise warn of each word that is not used as written."""
    stand_ins = {name: model.stand_ins(asked) for name, model in models.items()}
    if not any(each.words for found in stand_ins.values() for each in found.values()):
        name = next(iter(models))
        raise UnknownWordError(" ".join(map(models[name].why_unknown, islice(stand_ins[name].values(), 3))))
    for name, found in stand_ins.items():
        prefix = f"{name}: " if len(models) > 1 else ""
        models[name].warn_of(*unknown_and_guessed(found), prefix)
        if notes := [each.note for each in found.values() if each.words and each.note and not each.is_guess]:
            text = listed(notes)
            warn(f"{prefix}{text}." if prefix else f"{text[0].upper()}{text[1:]}.")
