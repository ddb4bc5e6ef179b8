"""Finding the known words that are spelt like a word, by the runs of four to six letters that they share."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from dsmopt.runtime.jit import compiled
from dsmopt.runtime.threads import blocks, thread_map

MOST_LENDERS = 100_000  # the first words of a list
_LENDERS_OF_A_WORD = 24
_SHORTEST, _LONGEST = 4, 6
_BITS = 22  # of a run's hash
_MOST_WORDS_WITH_A_RUN = 400  # a commoner run, such as `tion`, says nothing of meaning
_LEVELLING_FREQUENCY = 100  # a lender counts by the root of its frequency, up to here
_LONGEST_WORD = 40
_WORDS_AT_ONCE = 4096


class SpellingIndex:
    """The runs of letters in a list of words, commonest first. Ids, numbers and phrases lend nothing."""

    def __init__(self, words: Sequence[str], frequencies: np.ndarray) -> None:
        words = words[:MOST_LENDERS]
        lengths = np.fromiter(map(len, words), np.float32, len(words))
        runs = _runs([word if "_" not in word else "" for word in words]).tocsc()
        self._starts, self._lenders = runs.indptr, runs.indices
        self._weights = np.sqrt(np.minimum(frequencies[: len(words)], _LEVELLING_FREQUENCY), dtype=np.float32)
        self._brevity = 1 / np.maximum(lengths, 1)  # `quick` is nearer to `quickly` than `quicksilver` is
        self._is_capitalised = np.array([word[:1].isupper() for word in words], bool)

    def shares(self, words: Sequence[str], own_rows: np.ndarray | None = None) -> sp.csr_array:
        """Return each word's shares of the known words, which add up to 1 if it has any.

        Words with `own_rows` do not borrow from themselves, nor across cases: `turkey` is not like `Turkish`.
        """
        rows = np.full(len(words), -1) if own_rows is None else own_rows
        cases = np.array([word[:1].isupper() for word in words], np.int8) - 2 * (rows < 0)
        index = (self._starts, self._lenders, self._weights, self._brevity, self._is_capitalised)

        def of_block(some: slice) -> sp.csr_array:
            runs = _runs(words[some])
            found = _best_lenders(runs.indptr, runs.indices, rows[some].astype(np.int64), cases[some], *index)
            return sp.csr_array(found, shape=(runs.shape[0], len(self._weights)))

        return sp.vstack(thread_map(of_block, blocks(len(words), _WORDS_AT_ONCE) or [slice(0)]), format="csr")


def _runs(words: Sequence[str]) -> sp.csr_array:
    """A row for each word, with a cell for the hash of each of its runs. The word's ends count as letters."""
    text = "\0".join([*words, ""]).lower().encode("utf-32-le", "surrogatepass")
    starts, hashes = _hash_runs(np.frombuffer(text, np.uint32), len(words))
    return sp.csr_array((np.ones(len(hashes), np.int8), hashes, starts), shape=(len(words), 1 << _BITS))


@compiled()
def _hash_runs(letters: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    starts, hashes = np.zeros(words + 1, np.int32), np.empty((_LONGEST - _SHORTEST + 1) * len(letters), np.int32)
    begin = size = 0
    for word in range(words):
        end, has_digit = begin, False
        while letters[end]:
            has_digit |= 48 <= letters[end] <= 57
            end += 1
        for first in range(begin - 1, end if not has_digit and end - begin <= _LONGEST_WORD else begin - 1):
            code = np.uint64(1)
            for at in range(first, min(first + _LONGEST, end + 1)):
                code = (code + np.uint64(letters[at] if at >= begin else 0)) * np.uint64(0x9E3779B97F4A7C15)
                if at - first + 1 >= _SHORTEST:
                    hashes[size] = code >> np.uint64(64 - _BITS)
                    size += 1
        starts[word + 1], begin = size, end + 1
    return starts, hashes[:size]


@compiled()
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
