"""Finding the known words that are spelt like a word, by the runs of four to six letters that they share."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:  # a saved model's first guesses are made before SciPy and Numba would have loaded
    import scipy.sparse as sp

MOST_LENDERS = 100_000  # the first words of a list
_LENDERS_OF_A_WORD = 24
_SHORTEST, _LONGEST = 4, 6
_BITS = 22  # of a run's hash
_MOST_WORDS_WITH_A_RUN = 150  # a commoner run, such as `tion`, says nothing of meaning
_LEVELLING_FREQUENCY = 100  # a lender counts by the root of its frequency, up to here
_LONGEST_WORD = 40
_WORDS_AT_ONCE = 4096
_WORTH_COMPILING = 200  # words


class SpellingIndex:
    """The runs of letters in a list of words, commonest first. Ids, numbers and phrases lend nothing."""

    def __init__(self, words: Sequence[str], frequencies: np.ndarray) -> None:
        words = words[:MOST_LENDERS]
        lengths = np.fromiter(map(len, words), np.float32, len(words))
        starts, runs = _runs([word if "_" not in word else "" for word in words])
        cells = runs.astype(np.int64) << 32
        cells |= np.repeat(np.arange(len(words), dtype=np.int32), np.diff(starts))
        cells.sort()
        run_starts = np.zeros((1 << _BITS) + 1, np.int32)
        np.add.at(run_starts[1:], cells >> 32, np.int32(1))
        self._index = (
            np.cumsum(run_starts, out=run_starts),
            cells.astype(np.int32),  # the words that have each run
            np.sqrt(np.minimum(frequencies[: len(words)], _LEVELLING_FREQUENCY), dtype=np.float32),
            1 / np.maximum(lengths, 1),  # `quick` is nearer to `quickly` than `quicksilver` is
            np.array([word[:1].isupper() for word in words], bool),
        )
        self._size, self._guesses = len(words), 0

    def lenders_of(self, word: str) -> dict[int, float]:
        """Return an unknown word's shares of the known words, by their positions."""
        self._guesses += 1
        search = _compiled_search() if self._guesses > _WORTH_COMPILING else _best_lenders
        shares, lenders, _ = search(*_runs([word]), np.full(1, -1, np.int64), np.full(1, -1, np.int8), *self._index)
        return dict(zip(lenders.tolist(), shares.tolist(), strict=True))

    def shares(self, words: Sequence[str], own_rows: np.ndarray) -> "sp.csr_array":
        """Return each word's shares of the known words, which add up to 1 if it has any.

        A word does not borrow from its own row, nor across cases: `turkey` is not like `Turkish`.
        """
        import scipy.sparse as sp

        from dsmopt.runtime.threads import blocks, thread_map

        cases, search = np.array([word[:1].isupper() for word in words], np.int8), _compiled_search()

        def of_block(some: slice) -> sp.csr_array:
            found = search(*_runs(words[some]), own_rows[some].astype(np.int64), cases[some], *self._index)
            return sp.csr_array(found, shape=(len(cases[some]), self._size))

        return sp.vstack(thread_map(of_block, blocks(len(words), _WORDS_AT_ONCE) or [slice(0)]), format="csr")


def _runs(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return where each word's runs start, and the hashes of all runs. A word's two ends count as letters."""
    text = "\0".join(["", *(word.replace("\0", " ") for word in words), ""]).lower()
    letters = np.frombuffer((text + "\0" * _LONGEST).encode("utf-32-le", "surrogatepass"), np.uint32)
    size = len(text) - 1  # of the places where a run may start: each word's letters, and the end before them
    ends = np.flatnonzero(letters[: size + 1] == 0)
    places = np.diff(ends)
    is_usable = places <= _LONGEST_WORD + 1
    is_usable[np.searchsorted(ends, np.flatnonzero((letters >= ord("0")) & (letters <= ord("9")))) - 1] = False
    room = np.repeat(np.where(is_usable, ends[1:], 0), places) - np.arange(size) + 1
    codes, hashes = np.ones(size, np.uint64), np.empty((size, _LONGEST - _SHORTEST + 1), np.int32)
    for length in range(1, _LONGEST + 1):
        codes += letters[length - 1 : length - 1 + size]
        codes *= np.uint64(0x9E3779B97F4A7C15)
        if length >= _SHORTEST:
            hashes[:, length - _SHORTEST] = codes >> np.uint64(64 - _BITS)
    lengths = np.arange(_SHORTEST, _LONGEST + 1)
    runs_of_word = is_usable * np.maximum(places[:, None] + 2 - lengths, 0).sum(axis=1)
    return np.append(0, np.cumsum(runs_of_word)), hashes[room[:, None] >= lengths]


@cache
def _compiled_search() -> Callable[..., Any]:
    from dsmopt.runtime.jit import compiled

    return compiled()(_best_lenders)


def _best_lenders(
    run_starts: np.ndarray,
    runs: np.ndarray,
    own_rows: np.ndarray,
    cases: np.ndarray,
    lender_starts: np.ndarray,
    lenders: np.ndarray,
    weights: np.ndarray,
    brevity: np.ndarray,
    is_capitalised: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each run has one vote, shared among the words that have it. A negative case matches both."""
    room = len(own_rows) * _LENDERS_OF_A_WORD
    shares, chosen, starts = np.empty(room, np.float32), np.empty(room, np.int32), np.zeros(len(own_rows) + 1, np.int32)
    votes, touched = np.zeros(len(weights), np.float32), np.empty(len(weights) + 1, np.int32)
    for word in range(len(own_rows)):
        found = known_runs = 0
        for run in runs[run_starts[word] : run_starts[word + 1]]:
            having = lenders[lender_starts[run] : lender_starts[run + 1]]
            known_runs += len(having) > 0
            if len(having) <= _MOST_WORDS_WITH_A_RUN:
                for lender in having:
                    touched[found] = lender
                    found += votes[lender] == 0
                    votes[lender] += np.float32(1 / (len(having) + 0.5))

        begin = end = starts[word]
        is_foreign = 4 * known_runs < run_starts[word + 1] - run_starts[word]
        for lender in touched[:found]:  # an insertion sort of the best, as few get in
            vote, votes[lender] = votes[lender] * weights[lender] * brevity[lender], 0
            is_full = end - begin == _LENDERS_OF_A_WORD
            if is_foreign or (is_full and vote <= shares[end - 1]):
                continue
            if lender == own_rows[word] or (cases[word] >= 0 and cases[word] != is_capitalised[lender]):
                continue
            end += not is_full
            at = end - 1
            while at > begin and shares[at - 1] < vote:
                shares[at], chosen[at] = shares[at - 1], chosen[at - 1]
                at -= 1
            shares[at], chosen[at] = vote, lender
        total = np.float32(0)
        for at in range(begin, end):
            shares[at] **= np.float32(0.7)  # many lenders cancel each other's noise
            total += shares[at]
        for at in range(begin, end):
            shares[at] /= total
        starts[word + 1] = end
    return shares[: starts[-1]], chosen[: starts[-1]], starts
