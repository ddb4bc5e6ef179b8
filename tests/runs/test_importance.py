import math
from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsmopt.runs.importance import balanced_part, variance_shares

NAMES = ["a", "b", "c"]


def test_shares_follow_the_effects_and_not_the_number_of_settings():
    grid = pd.DataFrame(product([-1, 1], [-1, 1], range(50)), columns=NAMES)
    shares = variance_shares(grid.assign(h=2 * grid.a + grid.a * grid.b).sample(frac=1, random_state=0), NAMES, "h")
    assert {names: share for names, share in shares.items() if share > 1e-12} == pytest.approx(
        {("a",): 0.8, ("a", "b"): 0.2}
    )
    assert variance_shares(grid.assign(h=0.3), NAMES, "h") == {}


def test_the_main_grid_is_told_from_a_smaller_one_beside_it():
    main = list(product(range(5), range(4), ["none", "cut"]))
    trials = pd.DataFrame([*product([0, 9], range(2), ["svd"]), *main], columns=NAMES)
    assert list(balanced_part(trials, NAMES).itertuples(index=False)) == main


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=80))
def test_any_trials_give_a_full_grid(cells):
    grid = balanced_part(pd.DataFrame(cells, columns=NAMES), NAMES)
    assert 0 < len(grid) == math.prod(grid.nunique())
