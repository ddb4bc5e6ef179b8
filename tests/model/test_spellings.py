"""Words as people write them: names, inflections, phrases and unseen words."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from dsmopt.data.words.lemmas import corpus_lemmas, dictionary_lemma

TOPICS = {
    "AIDS": "virus clinic patient blood infection doctor",
    "aid aids aided": "food relief village flood money donor",
    "Turkey": "border capital empire army treaty province",
    "turkey turkeys": "oven gravy dinner roast stuffing bird",
    "develop develops developed": "tool method design engineer software plan",
    "black_hole": "star gravity galaxy horizon mass light",
    "New_York_City king's": "subway mayor harbour street tower bridge",
    "black hole king": "paint shoe dig ground crown castle",
}


def story(sentences=2400, seed=0):
    random, lines = np.random.default_rng(seed), []
    for words, contexts in list(TOPICS.items()) * (sentences // len(TOPICS)):
        before, after = (" and the ".join(random.choice(contexts.split(), 2)) for _ in range(2))
        lines.append(f"The {before} with {random.choice(words.split()).replace('_', ' ')} of a {after}.")
    return lines


@pytest.fixture(scope="module")
def model():
    return dsmopt.build(texts=story(), language="en", dimensions=25)


def test_names_keep_apart_from_common_words_and_inflections_keep_together(model):
    apart = model.similarities([("AIDS", "aid"), ("Turkey", "turkey")])
    together = model.similarities([("develop", "developed"), ("turkey", "turkeys")])
    assert apart.max() < 0.7  # the lemmas behind the dimensions still join them a little
    assert together.min() > 0.9


def test_a_capital_that_only_opens_a_sentence_makes_no_other_word():
    texts = [*story(), *["Galaxy subway mayor street."] * 30, *["A mayor with Star subway street."] * 60]
    model = dsmopt.build(texts=texts, language="en", dimensions=25)
    opening, name = model.similarities([("Galaxy", "galaxy"), ("Star", "star")])
    assert 0.95 < opening < 1
    assert name < 0.7


def test_no_two_rows_are_equal(model):
    assert len(np.unique(model.vectors(model.words()), axis=0)) == len(model)


def test_a_phrase_has_its_own_contexts_and_takes_nothing_from_its_words(model):
    near, far = model.similarities([("black hole", "galaxy"), ("black hole", "shoe")])
    assert near > far + 0.3
    assert {"black_hole", "New_York_City"} <= set(model.words())
    assert "New_York" not in model.words()  # here it is only ever a fragment
    plain = dsmopt.build(texts=story(), language="en", dimensions=25, phrases=False)
    assert not any("_" in word for word in plain.words())
    assert model.vectors(plain.words()) == pytest.approx(plain.vectors(plain.words()), abs=1e-6)


def test_a_possessive_counts_as_its_word(model):
    assert "king's" not in model.words()
    assert model.frequencies(["king"]) == sum(" king" in line for line in story())


def test_lowercase_gives_one_row_for_all_cases():
    words = dsmopt.build(texts=story(400), language="en", lowercase=True).words()
    assert "turkey" in words
    assert words == [word.lower() for word in words]


def test_an_unseen_word_is_guessed_from_its_spelling_in_a_saved_model(model, tmp_path):
    model.save(tmp_path / "m.dsmopt")
    saved = dsmopt.load_model(tmp_path / "m.dsmopt")
    estimates = saved.estimate([("galaxylike", "star"), ("galaxylike", "oven"), ("qqqzzz", "star")])
    assert estimates.similarities[0] > estimates.similarities[1] + 0.3
    assert (estimates.guessed, estimates.unknown) == (["galaxylike"], ["qqqzzz"])
    assert "galaxylike" not in saved
    assert not saved.covered([("galaxylike", "star")]).any()


def test_spellings_survive_a_counts_file(model, tmp_path):
    dsmopt.save_counts(dsmopt.count(texts=story(), preset="wide", language="en"), tmp_path / "c.npz")
    again = dsmopt.build(tmp_path / "c.npz", dimensions=25)
    assert again.words() == model.words()
    assert again.vectors(model.words()) == pytest.approx(model.vectors(model.words()), abs=1e-6)


@settings(max_examples=8)
@given(st.integers(0, 99))
def test_the_spellings_counts_add_up_to_their_lemmas(seed):
    counts = dsmopt.count(texts=story(160, seed), preset="wide", language="en")
    spelt = counts.spellings
    for kind, space in spelt.spaces.items():
        summed = np.zeros(counts.companions[kind][0].matrix.shape)
        np.add.at(summed, spelt.lemma_rows, space.matrix[: spelt.single_words].toarray())
        assert np.array_equal(summed, counts.companions[kind][0].matrix.toarray())


@pytest.fixture(scope="module")
def computed():
    return dsmopt.load_model(dsmopt.count(texts=story(400), preset="wide", language="en"), "Recommended,DimRed=SVD 25")


@settings(max_examples=10)
@given(st.data())
def test_a_vector_is_the_same_whichever_others_are_asked_for(computed, data):
    words = computed.words()
    chosen = data.draw(st.lists(st.integers(0, len(words) - 1), min_size=1, max_size=5))
    assert computed.vectors([words[at] for at in chosen]) == pytest.approx(computed.vectors(words)[chosen], abs=1e-6)


@pytest.mark.parametrize(
    ("form", "lemma"),
    [("gone", "go"), ("developed", "develop"), ("wives", "wife"), ("preferred", "prefer"), ("playing", "play")],
)
def test_lemmas_are_real_words(form, lemma):
    assert dictionary_lemma(form, "en") == dictionary_lemma(form, "en", one_of_few=True) == lemma


def test_a_lemma_that_a_large_corpus_never_writes_gives_way_to_its_usual_form():
    frequencies = {f"w{number}": 1 for number in range(5000)} | {
        "flores": 50,
        "flore": 2,
        "canta": 9,
        "canto": 9,
        "cantan": 9,
    }
    listed = {"flores": "florar", "flore": "florar", "canta": "cantar", "canto": "cantar", "cantan": "cantar"}
    expected = {"flore": "flores", "canta": "cantar", "canto": "cantar", "cantan": "cantar"}
    assert corpus_lemmas(frequencies, "es", listed) == expected
