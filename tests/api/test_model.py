"""A model as an object: looking words up, sums of words, and what it says of words that it lacks."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.engine.nearest import CosineIndex

ROYALS = {"king": [9, 9, 0], "man": [0, 2, 0], "woman": [0, 0, 3], "queen": [1, 0, 1], "prince": [1, 0.9, 0.1]}
TEXT = "O’Brien sees the cats in Paris, and the dog sees a black cat in a hole.\n" * 20 + "The aardvark sees.\n" * 2


@pytest.fixture(scope="module")
def built():
    return dsmopt.build(texts=TEXT.splitlines(), language="en", min_frequency=3)


@pytest.fixture(scope="module", params=["built", "saved"])
def model(request, built, tmp_path_factory):
    if request.param == "built":
        return built
    built.save(path := tmp_path_factory.mktemp("model") / "m.dsmopt")
    return dsmopt.load_model(path)


def test_a_model_acts_like_a_mapping_of_its_words(model):
    assert len(model) == len(set(model)) == len(model.words())
    assert all(word in model for word in [*model, "paris", "PARIS", "O’Brien", "o'brien"])
    assert not any(word in model for word in ["aardvark", "dog hole", "", 3])
    assert (model[["dog", "hole"]] == model.vectors(["dog", "hole"])).all()
    model["dog"][:] = 0  # a copy
    assert np.linalg.norm(model["dog"]) == pytest.approx(1)
    assert model.frequencies(["dog", "aardvark", "xyzzy"]).tolist() == [20, 2, 0]


@pytest.mark.filterwarnings("error")
def test_a_word_without_a_row_is_explained(model):
    for word, reason in {"aardvark": "too rare.* twice", "blakc": "never seen.*Did you mean black"}.items():
        with pytest.raises((KeyError, dsmopt.DsmoptWarning), match=f"'{word}'.*{reason}"):
            model.neighbours(f"dog + {word}")
    with pytest.raises(KeyError, match="'жук' was never seen"):
        model["жук"]


@pytest.mark.parametrize("config", ["Cos-PPmi", "DimRed=SVD 6"])
def test_what_has_no_vector_is_never_a_plausible_zero(topic_counts, config):
    model, texts = dsmopt.load_model(topic_counts, config), ["w1", "w1 w2", "(w1, w2.)", "yak", "w1 and a yak.", ""]
    with pytest.warns(dsmopt.DsmoptWarning, match="'yak' is not in the source"):
        similarities, vectors = model.similarities([(text, "w3") for text in texts]), model.vectors(texts)
    vectors = sp.csr_array(vectors).toarray()
    assert np.isnan(similarities).tolist() == np.isnan(vectors).any(axis=1).tolist() == [False] * 3 + [True] * 3
    lengths = np.linalg.norm(vectors[:3], axis=1) * np.linalg.norm(model["w3"])
    assert vectors[:3] @ model["w3"] / lengths == pytest.approx(similarities[:3])
    assert similarities[1] == similarities[2]


@pytest.mark.parametrize(
    "query", ["king - man + woman", "woman + king − man", "- man + king + woman", "king-man+woman"]
)
def test_a_sum_of_words_gives_gensim_s_answer(query, gensim):
    model = dsmopt.load_model(ROYALS, "VecNorm=NN")
    expected = model.to_gensim().most_similar(["king", "woman"], ["man"])
    assert dict(model.neighbours(query)) == pytest.approx(dict(expected))
    assert model.neighbours(query)[0][0] == "queen"


@pytest.mark.parametrize("config", ["Cos-PPmi", "DimRed=SVD 6", "VecSim=L1,DimRed=SVD 6"])
def test_seed_words_and_vectors_have_neighbours(topic_counts, config):
    model = dsmopt.load_model(topic_counts, config)
    seeded = model.neighbours(["w1", "w2"], 8)
    assert {word for word, _ in seeded} == {f"w{number}" for number in (0, 3, 4, 5, 6, 7, 8, 9)}
    of_vector = dict(model.neighbours(model["w1 + w2"], 10))
    assert {word: of_vector[word] for word, _ in seeded} == pytest.approx(dict(seeded))
    with pytest.raises(dsmopt.DsmoptError, match="Give a vector of"):
        model.neighbours(np.ones(3))


def test_an_unseen_word_is_guessed_and_said_to_be(model):
    with pytest.warns(dsmopt.DsmoptWarning, match="'blackish' was never seen.*a guess"):
        assert model["blackish"] @ model["black"] > 0.9
    assert "blackish" not in model
    estimates = model.estimate([("blackish", "dog"), ("blackish - cat", "dog")])
    assert estimates.guessed == ["blackish", "blackish - cat"]
    assert all("guessed blackish" in note for note in estimates.notes)
    pairs = [("dog", "cat", 3), ("dog", "hole", 1), ("cat", "hole", 2), ("blackish", "dog", 4)]
    assert dsmopt.evaluate(model, pairs).covered[0] == 3


def test_an_unseen_inflection_takes_its_lemma_s_row_but_has_none(model):
    assert (model["holes"] == model["hole"]).all()
    assert ("holes" in model, model.frequencies(["holes"])) == (False, 0)


def test_spellings_keep_their_case_and_each_word_is_listed_once():
    words = ["US", "us", "Paris", "king", "kings", "King", "king's", "queen's", "Queens", "queen", "black_hole", "hole"]
    vectors = np.random.default_rng(0).normal(size=(len(words), 5))
    model = dsmopt.load_model(dsmopt.Vectors(vectors, words, language="en"), "VecNorm=NN")
    assert (model[["US", "us", "paris", "black hole"]] == vectors[[0, 1, 2, 10]]).all()
    listed = {word for word, _ in model.neighbours("king", 20)}
    assert len(listed & {"queen", "Queens"}) == 1
    assert listed - {"queen", "Queens", "us", "US"} == {"Paris", "black_hole", "hole"}
    assert "hole" not in dict(model.neighbours("black hole", 20))


def test_a_phrase_is_never_answered_from_a_rare_spelling_of_it():
    texts = ["A black cat sat near a hole.", "The hole is deep and black."] * 20 + ["A blackhole or black-hole sat."]
    for model in (
        dsmopt.build(texts=texts, language="en"),
        dsmopt.load_model(dsmopt.count(texts=texts, language="en")),
    ):
        assert model.estimate([("black hole", "cat")]).notes == ["used black + hole for black hole"]


def test_gensim_gets_the_words_with_their_frequencies(model, gensim):
    keyed = model.to_gensim()
    assert keyed.similarity("dog", "Paris") == pytest.approx(model.similarities([("dog", "Paris")])[0], abs=1e-6)
    assert keyed.get_vecattr("dog", "count") == 20
    keyed.unit_normalize_all()


def test_a_copy_of_a_corpus_has_all_the_same_neighbours(prose, tmp_path):
    paths = [tmp_path / "a.npz", tmp_path / "copy.npz"]
    for path in paths:
        dsmopt.save_counts(prose, path)
    first, second = (models := dsmopt.load_models(paths, "Recommended")).values()
    assert first.settings == second.settings
    assert {each.overlap for each in dsmopt.neighbours(models, first.words(30))} == {1}


def test_a_model_and_its_export_have_the_same_neighbours(built, tmp_path):
    dsmopt.export(built, tmp_path / "m.bin")
    with pytest.warns(dsmopt.DsmoptWarning, match="goes without .*FeatTransf") as warned:
        first, second = dsmopt.load_models([built, tmp_path / "m.bin"]).values()
    assert dict(second.neighbours("dog", 3)) == pytest.approx(dict(first.neighbours("dog", 3)), abs=1e-6)
    assert warned[0].filename == __file__


def test_a_source_that_cannot_take_a_setting_says_so(prose, topic_counts):
    with pytest.raises(dsmopt.DsmoptError, match=r"plain cannot take .* needs counts that keep"):
        dsmopt.load_models({"wide": prose, "plain": topic_counts}, "Recommended")
    with pytest.warns(dsmopt.DsmoptWarning, match="royals holds vectors, so it goes without .*Window Topics"):
        dsmopt.load_models({"wide": prose, "royals": ROYALS}, "Recommended")


@given(st.integers(1, 1500), st.integers(1, 600), st.integers(0, 99))
def test_the_ranking_is_that_of_a_full_sort(candidates, expected, seed):
    rng = np.random.default_rng(seed)
    vectors, query = rng.integers(-3, 4, (candidates, 3)).astype(np.float32), rng.normal(size=3)
    ranking = list(next(CosineIndex(vectors).rankings(query[None], expected)))
    scores = vectors @ query / np.maximum(np.linalg.norm(vectors, axis=1), 1e-9) / np.linalg.norm(query)
    assert sorted(ranking) == list(range(candidates))
    assert scores[ranking] == pytest.approx(np.sort(scores)[::-1], abs=1e-5)
