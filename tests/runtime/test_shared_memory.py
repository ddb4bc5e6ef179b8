from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays
from hypothesis.strategies import lists

import dsmopt
from dsmopt.runtime.shared_memory import SharedObject


@given(
    lists(
        arrays.arrays(
            arrays.integer_dtypes(endianness="=") | arrays.floating_dtypes(endianness="="),
            arrays.array_shapes(min_side=0),
        ),
        max_size=4,
    )
)
def test_any_arrays_come_back_aligned(given_arrays):
    given_arrays += [array.T for array in given_arrays]
    with closing(SharedObject(given_arrays)) as shared:
        for back, array in zip(shared.mapped(), given_arrays, strict=True):
            np.testing.assert_array_equal(back, array, strict=True)
            assert back.flags.aligned


def test_the_counted_window_s_matrix_is_the_file_s_and_no_process_can_change_it():
    counts = dsmopt.load("demo")
    total = counts.matrix.sum()
    with closing(SharedObject(counts, whole=(dsmopt.Counts,))) as shared:
        first, second = shared.mapped(), shared.mapped()
    assert "spaces" in vars(first)
    assert not first.matrix.data.flags.owndata
    first.matrix.data[:] = 0
    assert second.matrix.sum() == pytest.approx(total)
