import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays
from hypothesis.strategies import lists

import dsmopt
from dsmopt.runtime.shared_memory import mapped, shared_file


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
    with shared_file(given_arrays) as file:
        for back, array in zip(mapped(file.fileno()), given_arrays, strict=True):
            np.testing.assert_array_equal(back, array, strict=True)
            assert back.flags.aligned


def test_the_counted_window_s_matrix_is_the_file_s_and_no_process_can_change_it():
    counts = dsmopt.load("demo")
    total = counts.matrix.sum()
    with shared_file(counts, whole=(dsmopt.Counts,)) as file:
        first, second = mapped(file.fileno()), mapped(file.fileno())
    assert "spaces" in vars(first)
    assert not first.matrix.data.flags.owndata
    first.matrix.data[:] = 0
    assert second.matrix.sum() == pytest.approx(total)
