import json
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.report.neighbour_map import pushed_apart

SVD = "DimRed=SVD 6"
EARLY = "mouse 1 0\nrat 9 1\ncat 4 3\nscreen 0 1\n"
LATE = "mouse 1 0\nrat 0 1\ncat 4 3\nscreen 9 1\n$x^2$ 1 9\n"


@pytest.mark.parametrize("config", ["Cos-PPmi", "BestCvbmDcBnc2", "VecSim=Lin", f"VecSim=L1,{SVD}"])
def test_neighbours_are_the_most_similar_words(finished, config):
    model = dsmopt.load_model(finished.counts, config)
    others = [word for word in model.words() if word != "wordaa"]
    expected = dict(zip(others, model.similarities([("wordaa", word) for word in others]), strict=True))
    found = dict(model.neighbours("wordaa", 5))
    assert list(found.values()) == pytest.approx(sorted(expected.values(), reverse=True)[:5])
    assert found == pytest.approx({word: expected[word] for word in found})
    assert [word for word, _ in model.neighbours("wordaa", among=["wordab", "yak"])] == ["wordab"]


def test_a_word_is_not_its_own_neighbour_in_another_spelling():
    model = dsmopt.load_model({"cat": [1, 0], "Cat": [1, 0], "dog": [4, 3]})
    assert [word for word, _ in model.neighbours("cat", among=["CAT", "Cat", "dog"])] == ["dog"]


def test_the_cosine_orders_neighbours_that_the_measure_ties():
    model = dsmopt.load_model({"cat": [1, 0], "cow": [3, 4], "dog": [4, 3]}, "VecSim=AdjCos")
    assert model.neighbours("cat") == [("dog", 1), ("cow", 1)]


@pytest.mark.parametrize(("measure", "is_level"), [("AdjCos", True), ("Cos", False)])
def test_the_command_explains_equal_similarities(tmp_path, cli, monkeypatch, measure, is_level):
    (vectors := tmp_path / "v.txt").write_text(EARLY)
    said = []
    monkeypatch.setattr("dsmopt.cli.neighbours.tell", said.append)
    cli("neighbours", vectors, "mouse", "--set", f"VecSim={measure}")
    assert any("the same similarity" in message for message in said) == is_level


def test_a_word_s_inflections_are_not_its_neighbours():
    model = dsmopt.load_model({"mouse": [1, 0], "mice": [9, 1], "Mice": [9, 1], "rats": [4, 3], "moose": [0, 1]})
    for word in ("mouse", "mice"):
        assert [found for found, _ in model.neighbours(word)] == ["rats", "moose"]


def test_forms_that_share_a_vector_are_one_neighbour():
    model = dsmopt.load_model({"cat": [1, 0], "dog": [4, 3], "dogs": [4, 3], "Dog": [4, 3], "cow": [4, 3]})
    assert [word for word, _ in model.neighbours("cat")] == ["dog", "cow"]


def test_hungarian_endings_that_the_dictionary_lacks_are_inflections_but_derived_words_are_not():
    words = ["vonat", "vonatunk", "vonatja", "vonatvezető", "király", "királya", "királyné", "királyság"]
    model = dsmopt.load_model(dsmopt.Vectors(np.ones((8, 2)), words, language="hu"))
    assert [word for word, _ in model.neighbours("vonat", among=words[:4])] == ["vonatvezető"]
    assert [word for word, _ in model.neighbours("király", among=words[4:])] == ["királyné", "királyság"]


@pytest.fixture
def periods(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "early.txt").write_text(EARLY)
    (tmp_path / "late.txt").write_text(LATE)
    return ["early.txt", "late.txt"]


def test_sources_stand_side_by_side_with_their_overlap(periods, cli):
    (found,) = json.loads(cli("neighbours", *periods, "mouse", "-n", 2, "--json"))
    lists = {name: [row["neighbour"] for row in rows] for name, rows in found["lists"].items()}
    assert lists == {"early.txt": ["rat", "cat"], "late.txt": ["screen", "cat"]}
    assert (found["overlap"], found["shared"]) == (0.5, ["cat"])
    printed = cli("neighbours", periods[0], "mouse", "--source", periods[1], "-n", 2)
    assert "overlap 50%" in printed
    assert printed.splitlines()[-1].split() == ["0.800", "cat", "*"] * 2


def test_all_sources_take_the_first_s_configuration(finished):
    models = dsmopt.load_models({"study": finished.study, "counts": finished.counts}, storage=finished.storage)
    assert models["study"].settings == models["counts"].settings != dsmopt.load_model(finished.counts).settings
    mixed = dsmopt.load_models([finished.counts, finished.vectors], "VecSim=L1")
    assert [model.settings["VecSim"] for model in mixed.values()] == ["L1", "L1"]


def test_a_source_that_lacks_the_word_gets_an_empty_list(periods):
    with pytest.warns(dsmopt.DsmoptWarning, match="early.txt"):
        (found,) = dsmopt.neighbours(dsmopt.load_models(periods), "$x^2$", 1, plot="map.png")
    assert (found.lists["early.txt"], found.lists["late.txt"][0][0], found.overlap) == ([], "rat", None)


def test_the_map_has_the_words_as_text_and_replaces_only_a_map(periods, tmp_path, cli):
    for name in ("map.svg", "map.svg", "map.pdf", "map.pdf"):
        cli("neighbours", *periods, "mouse", "--plot", name)
    texts = [element.text for element in ElementTree.parse("map.svg").iterfind(".//{*}text")]
    assert (texts.count("mouse"), texts.count("$x^2$"), texts.count("late.txt")) == (2, 1, 1)
    (tmp_path / "own.svg").write_text("<svg/>")
    with pytest.raises(SystemExit, match="left alone"):
        cli("neighbours", *periods, "mouse", "--plot", "own.svg")
    assert (tmp_path / "own.svg").read_text() == "<svg/>"


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.floats(0.3, 1.2)), min_size=2, max_size=36))
def test_no_two_labels_overlap(labels):
    places, sizes = np.array(labels)[:, :2], np.array([(width, 0.22) for *_, width in labels])
    centres = pushed_apart(places, sizes, np.array([6.0, 6.0]))
    assert ((centres >= sizes / 2) & (centres <= 6 - sizes / 2)).all()
    for first, second in combinations(range(len(labels)), 2):
        assert (abs(centres[first] - centres[second]) > (sizes[first] + sizes[second]) / 2 - 0.05).any()
