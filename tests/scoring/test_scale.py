import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from dsmopt.scoring.scale import fit_scale, scale_of


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(3, 400), st.sampled_from([-1, 0, 1]), st.sampled_from([0, 1, 6]), st.integers(0, 99))
def test_the_map_rises_strictly_and_stays_on_the_scale(size, direction, decimals, seed):
    random = np.random.default_rng(seed)
    ratings = np.append(random.integers(0, 5, size - 2), [0, 4]).astype(float)
    similarities = np.round(direction * ratings / 4 + random.normal(0, 0.2, size), decimals)
    mapped = fit_scale(similarities, ratings)(np.linspace(-20, 20, 4001))
    assert (np.diff(mapped) > 0).all()
    assert mapped[0] > 0
    assert mapped[-1] < 4


def test_a_skewed_measure_comes_close_to_the_ratings():
    ratings = np.random.default_rng(0).uniform(0, 50, 2000)
    similarities = np.exp(ratings / 8)
    scale = fit_scale(similarities[:1000], ratings[:1000])
    assert np.abs(scale(similarities[1000:]) - ratings[1000:]).mean() < 0.1


def test_sets_on_other_scales_take_that_of_the_first(world):
    model, first = dsmopt.load_model(world.vectors), dsmopt.load_benchmark(world.first)
    times = dsmopt.Benchmark("times", first.items, 900 - 30 * np.array(first.ratings), lower_is_similar=True)
    alone, both = (
        scale_of(model.engine, model.config, sets) for sets in ([first] * 2, [first, times, world.questions])
    )
    assert both([-0.5, 0, 0.5]) == pytest.approx(alone([-0.5, 0, 0.5]))
    assert scale_of(model.engine, model.config, [world.questions]) is None
