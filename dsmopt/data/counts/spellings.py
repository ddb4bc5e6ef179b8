"""The counts of each spelling and phrase, beside those of the lemmas."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsmopt.data.counts.spaces import Space


@dataclass(eq=False)
class SpellingCounts:
    """A row for each word as it is written, commonest first; and after those, likewise, one for each phrase."""

    words: list[str]
    frequencies: np.ndarray
    lemma_rows: np.ndarray  # of the single words, among the lemmas' rows
    openings: np.ndarray  # how many sentences each single word opens
    families: np.ndarray  # equal for rows that may be forms of one word
    spaces: Mapping[str, Space]  # TOPICS and POSITIONS, with the columns of the lemmas' counts

    @property
    def single_words(self) -> int:
        """How many rows come before the phrases."""
        return len(self.lemma_rows)

    @cached_property
    def is_capitalised(self) -> np.ndarray:
        return self.capitals > 0

    @cached_property
    def capitals(self) -> np.ndarray:
        """For each row, 0 if it starts in lower case, 1 for `Paris`, and 2 for `US` or `CDs`."""
        first_two = np.array(self.words, "U2").view("U1").reshape(-1, 2)
        first, second = np.strings.isupper(first_two).T
        return first.astype(np.int8) + (first & second)

    @cached_property
    def shares_of_lemma(self) -> np.ndarray:
        """For each row, the share of its lemma's occurrences that have the same `capitals`; 0 for a phrase."""
        lemmas, frequencies = self.lemma_rows + 1, self.frequencies[: self.single_words]
        groups = 3 * lemmas + self.capitals[: self.single_words]
        shares = np.bincount(groups, frequencies)[groups] / np.bincount(lemmas, frequencies)[lemmas]
        return np.pad(shares, (0, len(self.words) - len(shares))).astype(np.float32)

    @cached_property
    def family_frequencies(self) -> np.ndarray:
        return np.bincount(self.families, self.frequencies)

    def relatives(self, rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Return where each row's relatives start, and their rows: the others among its family's `most` commonest."""
        members, family_starts = self._by_family
        begins = family_starts[self.families[rows]]
        sizes = np.minimum(family_starts[self.families[rows] + 1] - begins, most)
        owners = np.repeat(np.arange(len(rows)), sizes)
        found = members[np.arange(len(owners)) + (begins - np.cumsum(sizes) + sizes)[owners]]
        is_other = found != rows[owners]
        return np.searchsorted(owners[is_other], np.arange(len(rows) + 1)), found[is_other]

    @cached_property
    def _by_family(self) -> tuple[np.ndarray, np.ndarray]:
        return np.argsort(self.families, kind="stable"), np.append(0, np.cumsum(np.bincount(self.families)))
