import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from dsmopt.model.dense.crowding import Crowding
from dsmopt.model.dense.neighbourhoods import crowdedness
from dsmopt.model.dense.step import Pairs
from dsmopt.model.subspace import leading_directions
from dsmopt.model.svd.bands import Banded

SIZES = st.sampled_from([0, 1, 7, 1024, 1025, 2500])


@given(SIZES, SIZES, st.sampled_from([1, 64, 70]), st.booleans())
def test_a_banded_product_is_the_plain_one(height, width, columns, transposed):
    random = np.random.default_rng(height + width)
    matrix = sp.random_array((height, width), density=0.02, format="csr", dtype=np.float32, random_state=random)
    plain = matrix.T if transposed else matrix
    dense = random.random((plain.shape[1], columns), np.float32)
    np.testing.assert_allclose(Banded(matrix, transposed=transposed) @ dense, plain @ dense, rtol=1e-5)


@pytest.mark.parametrize("rows", [20, 300])
def test_the_leading_directions_are_lapack_s(rows):
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(rows, 60)) * 0.8 ** np.arange(60)) @ random.normal(size=(60, 200))
    found = leading_directions(sp.csr_array(matrix.astype(np.float32)), 30)
    _, singular, right = np.linalg.svd(matrix)
    assert found.singular[:10] == pytest.approx(singular[:10], rel=1e-4)
    assert np.abs(right[:10] @ found.right[:, :10]) == pytest.approx(np.eye(10), abs=1e-3)
    assert (found.right.max(axis=0) >= -found.right.min(axis=0)).all()


def test_a_matrix_gives_no_more_directions_than_its_rank():
    assert len(leading_directions(sp.csr_array(np.ones((50, 9), np.float32)), 5).singular) == 1
    assert len(leading_directions(sp.csr_array((50, 9), dtype=np.float32), 5).singular) == 0


def test_crowdedness_is_the_mean_cosine_of_the_nearest_others():
    reference = np.array([[1, 0], [0.8, 0.6], [0.6, 0.8], [0, 1], [-1, 0]])
    assert crowdedness(np.array([[2.0, 0], [0, 0]]), reference, 2) == pytest.approx([0.7, 0])


@pytest.mark.parametrize(("setting", "expected"), [("Scale 10", 1.5), ("CSLS 10", 0.2)])
def test_a_cosine_is_discounted_and_an_unknown_word_stays_zero(setting, expected):
    found = Crowding(setting).rescaled(
        np.array([0.6, 0]), Pairs([0, 0], [1, 2]), {"crowdedness": np.array([0.2, 0.8, 0])}
    )
    assert found == pytest.approx([expected, 0])
