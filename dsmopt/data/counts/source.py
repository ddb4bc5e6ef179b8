"""Co-occurrence counts as a source."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from dsmopt.data.counts.checking import checked_counts
from dsmopt.data.counts.distances import distance_weights
from dsmopt.data.counts.spaces import Space, WindowSpace
from dsmopt.data.counts.spellings import SpellingCounts
from dsmopt.data.words.languages import UNKNOWN_LANGUAGE, guess_language, has_stop_list, language_code
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.data.words.word_list import WordList, ranked_words
from dsmopt.errors import DsmoptError, NotApplicableError

if TYPE_CHECKING:
    import pandas as pd

# Further kinds of context that counts may keep beside their window. Each is a setting of `Window`.
TOPICS = "Topics"  # a wide window over the text with its commonest words thinned out
POSITIONS = "Positions"  # the nearest words, each with its place


class Counts:
    """Co-occurrence counts: a matrix with a row per word and a column per feature.

    Parameters
    ----------
    matrix : sparse matrix, array or data frame
        The counts, none negative. A data frame's labels serve as words and features.
    words : iterable of str, optional
        The word of each row.
    features : iterable of str, optional
        The name of each column; by default its number.
    corpus_tokens : int, optional
        The corpus's size, which a few measures use; by default the sum of the counts.
    language : str, optional
        An ISO 639 code, which picks the stop list; by default it is told from the features.

    Examples
    --------
    >>> Counts([[2, 0], [1, 3]], ["cat", "dog"], ["purr", "bark"])
    <Counts: 2 words, 3 cells>
    """

    kind = "counts"
    counted: tuple[Space | WindowSpace, ...]
    corpus_tokens: int | None = None
    language: str | None = None
    window: tuple[int, str] | None = None  # size and distance weights, where `counted` leaves them open
    word_limit: int = 0
    companions: Mapping[str, tuple[Space, ...]] = MappingProxyType({})  # TOPICS and POSITIONS, with the same rows
    spellings: SpellingCounts | None = None  # beside the companions, where there is one space
    spellings_json: bytes = b"{}"  # how often each token was written so; no score depends on it

    def __init__(
        self,
        matrix: "sp.sparray | sp.spmatrix | ArrayLike | pd.DataFrame",
        words: Iterable[str] | None = None,
        features: Iterable[str] | None = None,
        *,
        corpus_tokens: int | None = None,
        language: str | None = None,
    ) -> None:
        if corpus_tokens is not None and not 1 <= corpus_tokens < np.inf:
            raise DsmoptError(f"corpus_tokens must be a positive number, not {corpus_tokens}.")
        matrix, words, features = checked_counts(matrix, words, features)
        self.counted = (Space(matrix, Vocabulary(words), features),)
        self.corpus_tokens = None if corpus_tokens is None else int(corpus_tokens)
        self.language = language and language_code(language)

    @classmethod
    def of_spaces(
        cls,
        spaces: Iterable[Space | WindowSpace],
        *,
        corpus_tokens: int | None = None,
        language: str | None = None,
        window: tuple[int, str] | None = None,
        word_limit: int = 0,
        companions: Mapping[str, tuple[Space, ...]] | None = None,
        spellings: SpellingCounts | None = None,
    ) -> "Counts":
        """Counts made of ready spaces, which are neither checked nor copied."""
        counts = cls.__new__(cls)
        counts.counted, counts.corpus_tokens, counts.language = tuple(spaces), corpus_tokens, language
        counts.window, counts.word_limit, counts.companions = window, word_limit, dict(companions or {})
        counts.spellings = spellings
        return counts

    def __repr__(self) -> str:
        words = sum(space.matrix.shape[0] for space in self.spaces)
        return f"<Counts: {words:,} words, {sum(space.cells for space in self.spaces):,} cells>"

    def __getstate__(self) -> dict[str, Any]:
        # Counts by distance are half the size of the matrices that follow from them.
        return {name: value for name, value in vars(self).items() if name != "spaces" or not self.window}

    @cached_property
    def spaces(self) -> tuple[Space, ...]:
        """One space, or one for each part of speech in the order noun, verb, adjective, adverb."""
        return tuple(map(self._finished, self.counted))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that a score can depend on, whatever file it came from."""
        digest = hashlib.sha256(json.dumps([self.corpus_tokens, self.language, self.window, self.word_limit]).encode())
        if spelt := self.spellings:  # their cells add up to the lemmas', so the rows' lengths are enough
            digest.update(json.dumps(spelt.words).encode())
            lengths = (each.matrix.indptr for each in spelt.spaces.values())
            for numbers in (spelt.frequencies, spelt.openings, spelt.families, *lengths):
                digest.update(numbers.tobytes())
        for space in (*self.counted, *(space for spaces in self.companions.values() for space in spaces)):
            digest.update(json.dumps([space.name, list(space.vocabulary.words), list(space.features)]).encode())
            if isinstance(space, WindowSpace):
                arrays = list(vars(space.distances).values())
            else:
                arrays = [space.matrix.indptr, space.matrix.indices, space.matrix.data, space.occurrences]
                arrays += [each for each in (space.unlisted_by_word, space.unlisted_by_feature) if each is not None]
            for array in (*arrays, space.feature_frequency, space.word_frequency):
                digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]

    @property
    def matrix(self) -> sp.csr_array:
        return self._only_space().matrix

    @property
    def words(self) -> Sequence[str]:
        return self._only_space().vocabulary.words

    @property
    def features(self) -> Sequence[str]:
        return self._only_space().features

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [space.vocabulary for space in self._labelled]

    @property
    def word_lists(self) -> list[WordList]:
        return [WordList(space.vocabulary, space.frequencies()) for space in self._labelled]

    @property
    def _labelled(self) -> Sequence[Space | WindowSpace]:
        """Spaces that have the right words, without summing a window if that can be avoided."""
        return self.spaces if self.word_limit else self.counted

    @property
    def max_window(self) -> int:
        """The widest window that `with_window` can give; 0 if these counts do not keep distances."""
        return min(space.distances.max_window if isinstance(space, WindowSpace) else 0 for space in self.counted)

    def ranked_words(self, top: int | None = None) -> list[str]:
        """The words, or the `top` first, by frequency."""
        return ranked_words(self.word_lists, top)

    def why_not(self, parameter: str, setting: str) -> str | None:
        """Why these counts have no such variant; None if they have."""
        if (parameter, setting) == ("StopW", "true") and not has_stop_list(language := self.stop_list_language()):
            return f"There is no stop list for the language {language!r}. Give your own, or keep StopW false."
        needed = POSITIONS if parameter == "Positions" and setting != "0" else setting
        if needed in (TOPICS, POSITIONS) and needed not in self.companions:
            return f"{parameter} {setting} needs counts that keep {needed.lower()}. Count with the preset wide."
        if parameter == "Spellings" and setting == "true" and not self.spellings:
            return "Spellings needs counts that keep them. Count with the preset wide, and without parts of speech."
        if parameter == "Window" and setting[0].isdigit() and int(setting.split()[0]) > self.max_window:
            return f"Window {setting} needs counts that keep distances that far; these keep up to {self.max_window}."
        return None

    def subset(self, words: Iterable[str], first: int = 0) -> "Counts":
        """The whole, since weights depend on every row."""
        return self

    def with_window(self, size: int, weights: str = "quadratic") -> "Counts":
        """The counts of the same corpus in another window, with quadratic, linear or uniform distance weights."""
        if not self.max_window:
            raise NotApplicableError("These counts do not keep distances, so their window is fixed.")
        if not 1 <= size <= self.max_window:
            raise NotApplicableError(
                f"These counts allow windows from 1 to {self.max_window}, not {size}. "
                "For a wider one, count again with a larger max_window."
            )
        distance_weights(size, weights)
        return self if (size, weights) == self.window else self._with(window=(int(size), weights))

    def variant(self, window: str) -> "Counts":
        """The counts that a setting of `Window` stands for."""
        if window in self.companions:
            return self._with(counted=self.companions[window], window=None, companions={}, spellings=None)
        if window == "AsCounted":
            return self
        size, weights = window.split()
        return self.with_window(int(size), weights.lower())

    def with_word_limit(self, limit: int) -> "Counts":
        """The same counts, in which a word is unknown unless it occurs more than `limit` times. No total changes."""
        return self._with(word_limit=int(limit))

    def in_language(self, language: str) -> "Counts":
        """The same counts with another language's stop list. Lemmas stay as they were counted."""
        if language == self.language:
            return self
        counts = self._with(language=language)
        if self.language is None:  # studies stored on counts that name no language must still match them
            counts.fingerprint = self.fingerprint
        return counts

    def told_language(self) -> str:
        """The counts' language, or else the one that their commonest features suggest."""
        if self.language:
            return self.language
        space = self.spaces[0]
        frequency = space.matrix.sum(axis=0) if space.feature_frequency is None else space.feature_frequency
        return guess_language(space.features[at] for at in np.argsort(-frequency.astype(float), kind="stable")[:50])

    def stop_list_language(self) -> str:
        """Return the language of the stop list. Counts that name none, and suggest none, take the English one."""
        told = self.told_language()
        return "en" if told == UNKNOWN_LANGUAGE and not self.language else told

    def _only_space(self) -> Space:
        if len(self.spaces) > 1:
            raise DsmoptError("These counts have a matrix for each part of speech. Take one from `spaces`.")
        return self.spaces[0]

    def _with(self, **changes: Any) -> "Counts":
        """Return a copy with these attributes changed, and without those that are worked out from them."""
        counts = Counts.__new__(Counts)
        kept = {name: value for name, value in vars(self).items() if name not in ("spaces", "fingerprint")}
        vars(counts).update(kept, **changes)
        return counts

    def _finished(self, space: Space | WindowSpace) -> Space:
        if isinstance(space, WindowSpace):
            assert self.window is not None
            space = space.within(*self.window)
        if not self.word_limit:
            return space
        vocabulary = Vocabulary(space.vocabulary.words, space.vocabulary.lemma, space.frequencies() <= self.word_limit)
        return replace(space, vocabulary=vocabulary)
