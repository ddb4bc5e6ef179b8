"""Which settings of a long list are alike, so that a search need not try them all."""

import random
import re
from collections.abc import Iterator

from dsmopt.model.parameters import family, representative

_SUFFIX_PART = re.compile(r"[A-Za-z]*\d+|[A-Za-z]+")


def distinct(parameter: str, settings: list[str]) -> dict[str, str]:
    """For each setting, the first of the list that computes the same."""
    first: dict[str, str] = {}
    return {setting: first.setdefault(representative(parameter, setting), setting) for setting in settings}


class Kinship:
    """The families and near neighbours among some settings. Duplicates come out as the first of their kind."""

    def __init__(self, parameter: str, settings: list[str]) -> None:
        self._families: dict[str, list[str]] = {}
        self._lines: dict[tuple[str, ...], list[str]] = {}
        self._lines_of: dict[str, list[tuple[str, ...]]] = {}
        for setting, first in distinct(parameter, settings).items():
            if setting == first:
                self._families.setdefault(family(parameter, setting), []).append(setting)
            for line in _lines(setting):
                self._lines.setdefault(line, []).append(first)
                self._lines_of.setdefault(first, []).append(line)

    def sample(self, size: int, generator: random.Random) -> list[str]:
        """Each family's first setting, and others at random up to `size` in all for that family."""
        return [
            setting
            for first, *others in self._families.values()
            for setting in (first, *generator.sample(others, min(size - 1, len(others))))
        ]

    def neighbours(self, setting: str) -> list[str]:
        """The settings whose names differ in one part: from Pmi-Tc3Tw0S2P0 to Unis-Tc3Tw0S2P0 or Pmi-Tc3Tw0S1P0."""
        lines = self._lines_of.get(setting, [])
        return list(dict.fromkeys(other for line in lines for other in self._lines[line] if other != setting))


def _lines(name: str) -> Iterator[tuple[str, ...]]:
    """The name with each of its parts left open in turn."""
    stem, _, suffix = name.partition("-")
    parts = [stem, *_SUFFIX_PART.findall(suffix)]
    # A bare number means something else after another stem: WPmi-2 is no kin of TTest-2.
    for at in range(0 if suffix[:1].isalpha() else 1, len(parts)):
        yield (*parts[:at], "", *parts[at + 1 :])
