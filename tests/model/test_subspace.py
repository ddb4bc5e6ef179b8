import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from dsmopt.model.dense.crowding import Crowding
from dsmopt.model.dense.neighbourhoods import as_reference, crowdedness
from dsmopt.model.dense.step import Pairs
from dsmopt.model.subspace import Strip, leading_directions, random_start
from dsmopt.model.svd.bands import Banded, as_panels, rows_of
from dsmopt.runtime.threads import blocks

SIZES = st.sampled_from([0, 1, 7, 2048, 2049, 4200])


def directions_of(matrix, width):
    matrix = sp.csr_array(matrix, dtype=np.float32)
    found = leading_directions(
        [Strip.of(matrix[rows]) for rows in blocks(matrix.shape[0], 128)], random_start(matrix.shape[0], width)
    )
    return rows_of(found.right, np.arange(matrix.shape[1]))[:, : len(found.singular)], found.singular


@given(SIZES, SIZES, st.sampled_from([1, 160, 170]), st.booleans())
def test_a_banded_product_is_the_plain_one_with_the_dense_matrix_in_16_bits(height, width, columns, transposed):
    random = np.random.default_rng(height + width)
    matrix = sp.random_array((height, width), density=0.005, format="csr", dtype=np.float32, random_state=random)
    plain = matrix.T if transposed else matrix
    dense, product = random.random((plain.shape[1], columns), np.float32), np.empty((plain.shape[0], columns))
    rounded = rows_of(as_panels(dense), np.arange(len(dense)))[:, :columns]
    np.testing.assert_allclose(rounded, dense, rtol=2**-8)
    Banded(matrix, transposed=transposed).multiply(as_panels(dense), product)
    np.testing.assert_allclose(product, plain @ rounded, rtol=1e-5)


@pytest.mark.parametrize("rows", [20, 300])
def test_the_leading_directions_are_lapack_s(rows):
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(rows, 60)) * 0.8 ** np.arange(60)) @ random.normal(size=(60, 200))
    directions, lengths = directions_of(matrix, 30)
    _, singular, right = np.linalg.svd(matrix)
    assert lengths[:10] == pytest.approx(singular[:10], rel=2**-9)  # the precision of bfloat16
    assert np.abs(right[:10] @ directions[:, :10]) == pytest.approx(np.eye(10), abs=2**-9)
    assert (directions.max(axis=0) >= -directions.min(axis=0)).all()


def test_a_matrix_gives_no_more_directions_than_its_rank():
    assert len(directions_of(np.ones((50, 9)), 5)[1]) == 1
    assert len(directions_of(np.zeros((50, 9)), 5)[1]) == 0


def test_crowdedness_is_the_mean_cosine_of_the_nearest_others():
    reference = np.array([[1, 0], [0.8, 0.6], [0.6, 0.8], [0, 1], [-1, 0]], np.float32)
    assert crowdedness(np.array([[2.0, 0], [0, 0]]), reference, 2) == pytest.approx([0.7, 0])


@given(st.integers(2, 900), st.integers(1, 12))
def test_crowdedness_finds_the_nearest_among_any_number(size, neighbours):
    reference = as_reference(np.random.default_rng(size).normal(size=(size, 6)))
    cosines = reference[:20] @ reference.T
    np.fill_diagonal(cosines, 0)
    expected = np.sort(cosines, axis=1)[:, -min(neighbours, size - 1) :].mean(axis=1).clip(0.01)
    assert crowdedness(reference[:20], reference, neighbours) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("setting", "expected"), [("Scale 10", 1.5), ("CSLS 10", 0.2)])
def test_a_cosine_is_discounted_and_an_unknown_word_stays_zero(setting, expected):
    found = Crowding(setting).rescaled(
        np.array([0.6, 0]), Pairs([0, 0], [1, 2]), {"crowdedness": np.array([0.2, 0.8, 0])}
    )
    assert found == pytest.approx([expected, 0])
