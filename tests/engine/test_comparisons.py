"""Cutting pairs into tiles."""

from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dsmopt.engine import comparisons
from dsmopt.engine.comparisons import Comparisons, tiles


def tiles_of(pairs, lengths, cells):
    words = [str(word) for word in range(len(lengths))]
    compared = Comparisons(words, np.ravel(pairs), np.arange(len(pairs) + 1) * 2)
    with mock.patch.multiple(comparisons, TILE_CELLS=cells, _WALK_CELLS=4 * cells):
        return tiles(compared, np.arange(len(words)), np.ones(len(pairs), bool), np.array(lengths))


@settings(deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), min_size=1, max_size=200),
    st.lists(st.integers(0, 50), min_size=30, max_size=30),
    st.integers(1, 300),
)
def test_each_pair_is_in_one_tile_of_bounded_size(pairs, lengths, cells):
    found = tiles_of(pairs, lengths, cells)
    assert sorted(np.concatenate([tile.positions for tile in found])) == list(range(len(pairs)))
    for tile in found:
        rows = np.column_stack([tile.words[tile.first], tile.words[tile.second]])
        np.testing.assert_array_equal(rows, np.array(pairs)[tile.positions])
        assert np.take(lengths, tile.words).sum() <= cells + 100
        assert np.take(lengths, rows).sum() <= 4 * cells + 100


def test_groups_of_partners_stay_together():
    groups = np.random.default_rng(0).permutation(100).reshape(20, 5)
    pairs = [(group[i], group[j]) for i in range(5) for j in range(i) for group in groups]
    assert [len(tile.words) for tile in tiles_of(pairs, [1] * 100, 5)] == [5] * 20
