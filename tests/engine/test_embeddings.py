"""The large basis and what follows it, against the formulas written out with dense arrays."""

import numpy as np
import pytest

import dsmopt
from dsmopt.engine.engine import Engine
from dsmopt.engine.recommended import recommended
from dsmopt.model.config import settled
from tests.support.prose import LEXICON, rated_pairs

PAIRS = [pair[:2] for pair in rated_pairs(60)]
WORDS = list(LEXICON)


def unit(matrix):
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)


def sharpened_ppmi(space):
    counts = space.matrix.toarray().astype(float)
    flattened = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1, keepdims=True) * flattened / flattened.sum()
    return unit(np.log2(np.maximum(counts / expected, 1)) ** 1.5)


def by_the_formula(counts, positions, context):
    (topics,), (places,) = counts.companions["Topics"], counts.companions["Positions"]
    matrix = np.hstack([sharpened_ppmi(topics), positions * sharpened_ppmi(places)])
    say = np.minimum(topics.word_frequency, 3000)[:, None] ** 0.15
    _, singular, right = np.linalg.svd(say * matrix, full_matrices=False)
    left = matrix @ right[:13].T / singular[:13]
    scale, columns = singular[1:13] ** 0.25, [topics.features.index(word) for word in WORDS]
    own = left[[counts.words.index(word) for word in WORDS], 1:13] * scale
    return unit(unit(own) + context * unit(right.T[columns, 1:13] * scale))


def on_lemmas(config):
    return settled(config._replace(Spellings="false"), "counts")


def model_of(counts, **settings):
    return dsmopt.load_model(counts, config={**on_lemmas(recommended(counts, 12)).settings(), **settings})


def at(matrix):
    return [matrix[WORDS.index(first), WORDS.index(second)] for first, second in PAIRS]


@pytest.mark.parametrize(("positions", "context"), [(0, 0), (0.7, 0.4), (1.4, 1)])
def test_kinds_of_context_and_context_vectors(prose, positions, context):
    expected = by_the_formula(prose, positions, context)
    found = model_of(prose, Positions=positions, ContextVec=context).similarities(PAIRS)
    assert found == pytest.approx(at(expected @ expected.T), abs=2**-9)  # the directions are in bfloat16


def test_occurring_together_adds_each_word_s_weight_for_the_other(prose):
    (topics,) = prose.companions["Topics"]
    rows, columns = [prose.words.index(word) for word in WORDS], [topics.features.index(word) for word in WORDS]
    weights = sharpened_ppmi(topics)[np.ix_(rows, columns)]
    gain = model_of(prose, CoOccur=1.5).similarities(PAIRS) - model_of(prose).similarities(PAIRS)
    assert gain == pytest.approx(at(1.5 * (weights + weights.T)), abs=1e-5)


def test_a_blend_is_a_weighted_mean_of_two_cosines(prose):
    second = {"Weight": "Lin-3", "FeatTransf": "Weight BefNorm Sqrt", "MinWFWeight": "NoLimit", "Positions": 0}
    own, other = model_of(prose), model_of(prose, DimRed="SVD 6 Exp 0.4 Skip 1", **second)
    expected = (own.similarities(PAIRS) + 0.25 * other.similarities(PAIRS)) / 1.25
    assert model_of(prose, Blend=0.5).similarities(PAIRS) == pytest.approx(expected, abs=1e-6)


def test_crowding_looks_at_the_ten_nearest_words(prose):
    plain = model_of(prose)
    cosines = plain.vectors(WORDS) @ plain.vectors(plain.words()).T
    crowd = np.sort(cosines, axis=1)[:, -11:-1].mean(axis=1)
    expected = plain.similarities(PAIRS) / np.sqrt(at(np.outer(crowd, crowd)))
    assert model_of(prose, Crowding="Scale 10").similarities(PAIRS) == pytest.approx(expected, abs=1e-5)


def test_isolation_takes_the_last_dimension(prose):
    plain = model_of(prose)
    vectors = plain.vectors(WORDS)
    crowd = np.sort(vectors @ plain.vectors(plain.words()).T, axis=1)[:, -11:-1].mean(axis=1)
    expected = unit(np.column_stack([unit(vectors[:, :-1]), 0.4 * (1 - crowd)]))
    assert model_of(prose, Isolation=0.4).vectors(WORDS) == pytest.approx(expected, abs=1e-5)


def test_no_similarity_depends_on_its_batch(prose):
    start, benchmark = recommended(prose), dsmopt.load_benchmark(rated_pairs(60))
    changes = [{"Positions": "0"}, {"Blend": "0.5"}, {"CoOccur": "1"}, {"Crowding": "CSLS 10"}, {"Window": "2 Linear"}]
    configs = [
        start,
        *(settled(start._replace(**change), "counts") for change in changes),
        start._replace(DimRed="SVD 10"),
    ]
    together = Engine(prose).similarities(benchmark, configs)
    assert len(np.unique(together, axis=0)) == len(configs)
    assert np.array_equal(together, [Engine(prose).similarities(benchmark, [config])[0] for config in configs])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ContextVec": 0.4}, "ContextVec 0.4 needs a number as Basis"),
        ({"Basis": 8000}, "Basis 8000 needs SVD"),
        ({"Window": "Topics"}, "Count with the preset wide"),
    ],
)
def test_a_setting_that_lacks_what_it_needs_says_so(topic_counts, settings, message):
    with pytest.raises(dsmopt.DsmoptError, match=message):
        dsmopt.evaluate(topic_counts, [("w0", "w1", 3), ("w0", "w20", 1), ("w2", "w11", 0)], settings)


def test_the_bytes_do_not_depend_on_the_number_of_threads(prose, monkeypatch):
    monkeypatch.setattr("dsmopt.engine.contexts._STRIP_CELLS", 5000)
    config, found = recommended(prose, 12)._replace(Isolation="0.4"), set()
    for count in (1, 3):
        monkeypatch.setattr("dsmopt.runtime.threads._limit", count)
        found.add(Engine(prose).vectors(config, prose.ranked_words()).tobytes())
    assert len(found) == 1


@pytest.mark.parametrize(
    ("source", "config", "message"),
    [
        (dsmopt.Counts([[2, 1], [1, 3]], ["a", "b"]), "Recommended", "Window AsCounted for Topics.*Positions 0 for"),
        (dsmopt.Counts([[2, 1], [1, 3]], ["a", "b"]), "VecSim=Lin,Weight=NPmi", "cannot take another Weight"),
        (dsmopt.Vectors([[2.0, 1], [1, 3]], ["a", "b"]), "BestCvbmDcBnc", "without its settings of Weight, DimRed"),
    ],
)
def test_a_setting_that_cannot_act_is_named(source, config, message):
    with pytest.warns(dsmopt.DsmoptWarning, match=message):
        dsmopt.load_model(source, config=config)
