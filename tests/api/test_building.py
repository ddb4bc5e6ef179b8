import json

import numpy as np
import pytest

import dsmopt
from tests.support.prose import LEXICON, rated_pairs, text

STORY = "The cats chase the mice in Paris. A dog sleeps, and the dogs bark at a cat. The mouse hides from Paris.\n"


def test_plain_cosine_in_gensim_gives_the_model_s_similarities(prose_file, tmp_path, gensim):
    model = dsmopt.build(prose_file, tmp_path / "v.bin", language="en")
    vectors = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    pairs = [pair[:2] for pair in rated_pairs(100)]
    assert np.linalg.norm(vectors.vectors, axis=1) == pytest.approx(1, abs=1e-6)
    assert [vectors.similarity(*pair) for pair in pairs] == pytest.approx(model.similarities(pairs), abs=1e-6)


def test_a_word_s_neighbours_are_of_its_topic_and_kind(prose_file):
    model = dsmopt.build(prose_file, language="en", dimensions=16)
    vectors, words = model.vectors(list(LEXICON)), list(LEXICON)
    nearest = np.argsort(vectors @ vectors.T)[:, -2]
    assert [LEXICON[words[at]] for at in nearest] == list(LEXICON.values())


def test_build_makes_the_configuration_recommended(prose_file, prose):
    built, pairs = dsmopt.build(prose_file, language="en", lemmas=False), [pair[:2] for pair in rated_pairs(100)]
    named = dsmopt.load_model(prose, config="Recommended")
    assert built.settings == named.settings
    assert built.similarities(pairs) == pytest.approx(named.similarities(pairs), abs=1e-6)


def test_inflected_and_capitalised_forms_have_vectors_of_their_own(tmp_path, cli):
    (tmp_path / "story.txt").write_text(STORY * 30)
    printed = cli("build", tmp_path / "story.txt", "--output", tmp_path / "v.txt", "--language", "en", "--json")
    rows = dict(line.split(" ", 1) for line in (tmp_path / "v.txt").read_text().splitlines()[1:])
    assert len(set(rows.values())) == len(rows)
    assert {"The", "the", "Paris", "sleeps", "mice", "mouse"} <= rows.keys()
    assert json.loads(printed)["settings"]["DimRed"] == "SVD 10 Exp 0.25 Skip 1"


def test_the_text_s_field_can_be_named(tmp_path, cli):
    (tmp_path / "posts.jsonl").write_text((json.dumps({"first": STORY, "second": text(1)}) + "\n") * 30)
    cli("build", tmp_path / "posts.jsonl", "--output", tmp_path / "v.npz", "--text-field", "first", "--language", "en")
    words = (tmp_path / "v.npz.words.list").read_text().split()
    assert "cat" in words
    assert not set(words) & set(LEXICON)


@pytest.mark.parametrize(("sentences", "dimensions"), [(100, 10), (600, 25), (3000, 50)])
def test_the_dimensions_grow_with_the_corpus(tmp_path, sentences, dimensions):
    (tmp_path / "text.txt").write_text(text(sentences))
    assert dsmopt.build(tmp_path / "text.txt", language="en").vectors(["the"]).shape == (1, dimensions)


def test_counts_without_distances_use_their_own_window(topic_counts):
    model = dsmopt.build(topic_counts, dimensions=2)
    same, other = model.similarities([("w0", "w1"), ("w0", "w10")])
    assert (model.config.Window, model.config.Positions) == ("AsCounted", "0")
    assert same > 0.9 > 0 > other


def test_a_file_is_replaced_only_on_request(prose_file, tmp_path):
    (output := tmp_path / "v.txt").write_text("mine")
    with pytest.raises(dsmopt.DsmoptError, match="exists"):
        dsmopt.build(prose_file, output)
    assert output.read_text() == "mine"
    dsmopt.build(prose_file, output, language="en", overwrite=True)
    with pytest.raises(dsmopt.DsmoptError, match="holds word vectors already"):
        dsmopt.build(output)


@pytest.mark.parametrize("dimensions", [0, 10**6])
def test_impossible_dimensions_are_refused(dimensions):
    with pytest.raises(dsmopt.DsmoptError, match="dimensions must be from 1"):
        dsmopt.build("demo", dimensions=dimensions)
