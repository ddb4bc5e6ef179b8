import numpy as np
import pandas as pd
import pytest

from dsmopt import Benchmark, DsmoptError

PAIRS = (("cat", "dog"), ("cat", "sun"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Benchmark("b", PAIRS, (9,)), "2 items but 1 ratings"),
        (lambda: Benchmark("b", PAIRS), "pairs need ratings"),
        (lambda: Benchmark("b", PAIRS, (9, np.nan)), "rating 2 is nan"),
        (lambda: Benchmark("b", PAIRS, ("9", "1")), "rating 1 is '9'"),
        (lambda: Benchmark("b", PAIRS, 9), "a rating for each pair"),
        (lambda: Benchmark("b", ("ab", "cd"), (9, 1)), "two or more words"),
        (lambda: Benchmark("b", [("cat", "dog", 9)]), "two or more words"),
        (lambda: Benchmark("b", [("cat", "dog", "sun")], [9]), "two words or texts, with a rating"),
        (lambda: Benchmark("b", [("cat", "dog", "sun")], lower_is_similar=True), "these are questions"),
        (lambda: Benchmark("b", PAIRS, (2, 1), kind="yes-no"), "are 1 and 0"),
        (lambda: Benchmark("b", PAIRS, (1, 0), kind="categories"), "needs a class"),
        (lambda: Benchmark.from_categories("b", {"pets": ["cat", "dog"]}), "two or more classes"),
        (lambda: Benchmark.from_categories("b", {"cat": "pet", "dog": "pet"}), "a list of words for each class"),
        (lambda: Benchmark.from_related("b", PAIRS), "too few or too linked"),
    ],
)
def test_constructors_check_their_input(make, message):
    with pytest.raises(DsmoptError, match=message):
        make()


def test_lists_arrays_and_frames_give_the_same_benchmark():
    plain = Benchmark("b", PAIRS, (9.0, 1.0))
    assert plain.fingerprint == "2b3558ad401cc508"  # as in release 0.2.0, whose stored runs hold it
    for items, ratings in [(np.array(PAIRS).tolist(), np.array([9.0, 1])), (pd.DataFrame(PAIRS), pd.Series([9.0, 1]))]:
        assert Benchmark("b", items, ratings).fingerprint == plain.fingerprint
    assert Benchmark("b", PAIRS, (9.0, 1.0), lower_is_similar=True).fingerprint != plain.fingerprint
