"""Our vectorised functions, against the standard library's."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsmopt.model.elementwise import ODD_TRANSFORMS, as_floats

EXACT = {
    "Lb": lambda x: math.copysign(math.log1p(abs(x)) / math.log(2), x),
    "Sigm": lambda x: math.tanh(x / 2) / 2,
}


@pytest.mark.parametrize("name", EXACT)
@given(st.lists(st.floats() | st.floats(-60, 60) | st.floats(-1, 1), min_size=1, max_size=40))
def test_values_are_right_to_the_last_few_bits(name, values):
    expected = list(map(EXACT[name], values))
    np.testing.assert_allclose(ODD_TRANSFORMS[name](np.array(values)), expected, rtol=1e-15, atol=1e-320)


@pytest.mark.parametrize("name", EXACT)
def test_a_value_depends_on_neither_its_place_nor_its_sign(name):
    values = np.random.default_rng(0).standard_normal(3001) * 5
    found = ODD_TRANSFORMS[name](values)
    assert found.tolist() == [-ODD_TRANSFORMS[name](-value) for value in values]


def test_the_result_of_a_kernel_is_not_copied():
    values = ODD_TRANSFORMS["Lb"](np.ones(3))
    assert as_floats(values, 3) is values
