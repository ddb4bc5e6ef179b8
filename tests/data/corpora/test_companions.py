from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from tests.support.prose import LEXICON, text

VERSION_2 = Path(__file__).parents[1] / "fixtures" / "counts-version-2.npz"
PLAIN = {"language": "en", "lemmas": False}


def test_positions_are_the_positional_counts(count_text, cells):
    (kept,) = count_text(text(20), positions=2, **PLAIN).companions["Positions"]
    assert cells(kept) == cells(count_text(text(20), contexts="positional", window=2, weights="uniform", **PLAIN))


def test_topics_see_fewer_function_words(prose, cells):
    (topics,) = prose.companions["Topics"]

    def share_of_function_words(table):
        return sum(value for (_, feature), value in table.items() if feature not in LEXICON) / sum(table.values())

    assert share_of_function_words(cells(topics)) < 0.5 < share_of_function_words(cells(prose))
    assert topics.vocabulary is prose.spaces[0].vocabulary


@settings(max_examples=8)
@given(st.integers(300, 3000), st.integers(0, 9))
def test_thinning_drops_cells_and_changes_no_count_or_total(count_text, cells, most, seed):
    whole, thin = (count_text(text(300, seed), max_cells=limit, **PLAIN) for limit in (None, most))
    (space,) = thin.spaces
    assert space.cells <= most
    assert cells(thin).items() <= cells(whole).items()
    assert np.array_equal(thin.matrix.sum(axis=1) + space.unlisted_by_word, whole.matrix.sum(axis=1))
    assert np.array_equal(thin.matrix.sum(axis=0) + space.unlisted_by_feature, whole.matrix.sum(axis=0))


def test_kept_cells_have_the_weights_of_the_whole_counts(count_text):
    whole, thin = (count_text(text(300), max_cells=limit, **PLAIN) for limit in (None, 1500))
    expected, found = (dsmopt.load_model(each, config="Cos-PPmi").vectors(whole.words) for each in (whole, thin))
    assert found.data == pytest.approx(expected[found.nonzero()])


def test_companions_and_thinning_survive_saving(count_text, cells, tmp_path):
    counts = count_text(text(300), preset="wide", max_cells=1500, **PLAIN)
    dsmopt.save_counts(counts, tmp_path / "c.npz")
    again = dsmopt.load(tmp_path / "c.npz")
    for kind in ("Topics", "Positions"):
        (before,), (after,) = counts.companions[kind], again.companions[kind]
        assert cells(before) == cells(after)
        assert np.array_equal(before.unlisted_by_feature, after.unlisted_by_feature)


def test_a_file_of_version_2_opens(cells):
    counts = dsmopt.load(VERSION_2)  # of "Mice hide from cats." 300 times, with the preset wide
    assert cells(counts)["mouse", "hide"] == 2700
    assert cells(counts.companions["Positions"][0])["mouse", "+2/from"] == 300
    assert (counts.max_window, set(counts.companions)) == (5, {"Topics", "Positions"})
