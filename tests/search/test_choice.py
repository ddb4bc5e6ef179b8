"""Whole studies in the wider space: what they answer with, and why."""

import numpy as np
import pytest

import dsmopt
from dsmopt.engine.recommended import recommended
from dsmopt.search.choice import explained_by_luck, is_graded
from dsmopt.study.study import open_study
from tests.support.prose import LEXICON, rated_pairs
from tests.support.studies import space_of

SPACE = {
    "VecSim": ["Cos", "Pears", "L1"],
    "Weight": ["PmiAl", "NPmi"],
    "FeatTransf": ["NoTransf", "Weight BefNorm Pow"],
    "DimRed": ["NoDimRed", "SVD 10 Exp 0.25 Skip 1", "SVD 50 Exp 0.25 Skip 1"],  # the last is Recommended's
    "Window": ["AsCounted", "1 Uniform", "Topics"],
    "MinWFWeight": "Zero 0",
    "Smooth": "NoSmooth",
    "MinWFFreq": "NoLimit",
    "MinFFreq": "NoLimit",
}
SEARCHES = ["adaptive", "heuristic", "tpe", "random"]


def searched(prose, pairs, folder, search="adaptive", **keys):
    study = {
        "source": prose,
        "benchmarks": {"split": dsmopt.load_benchmark(pairs)},
        "wide": True,
        "objective": "spearman",
        "space": SPACE,
        **keys,
    }
    trials = {"tpe": 150, "random": 60}.get(search)
    return dsmopt.run(study, storage=folder / "store.db", search=search, trials=trials, jobs=1, quiet=True)


def rated_by_kind(count):
    """Recommended brings the words of a topic together, so other settings suit these ratings far better."""
    random = np.random.default_rng(0)
    return [
        (a, b, np.dot([3, -1], [x == y for x, y in zip(LEXICON[a], LEXICON[b], strict=True)]) + random.random())
        for a, b, _ in rated_pairs(count)
    ]


@pytest.mark.parametrize("search", SEARCHES)
def test_a_clear_lead_moves_the_answer(prose, tmp_path, search):
    result = searched(prose, rated_by_kind(450), tmp_path, search)
    scores = {entrant.name: entrant.score for entrant in result.entrants}
    assert "the winner leads Recommended by" in result.verdict
    assert result.score > scores["Recommended"] + 0.1


def rated_as_recommended(prose, seed=0):
    pairs = [pair[:2] for pair in rated_pairs(120, seed=seed)]
    ratings = np.random.default_rng(seed).normal(dsmopt.build(prose).similarities(pairs), 0.5)
    return [(*pair, rating) for pair, rating in zip(pairs, ratings, strict=True)]


@pytest.mark.parametrize("seed", range(2))
def test_a_lead_by_luck_leaves_recommended_as_the_answer(prose, tmp_path, seed):
    result = searched(prose, rated_as_recommended(prose, seed), tmp_path)
    assert result.verdict.startswith("The answer is Recommended: the search's best leads it")
    assert result.best == recommended(prose).settings()


def test_a_space_without_recommended_keeps_the_nearest_model_unless_it_is_clearly_beaten(prose, tmp_path):
    space, opening = SPACE | {"Weight": "NPmi"}, "The study's space leaves out Recommended, by its Weight. "
    lucky = searched(prose, rated_as_recommended(prose), tmp_path, space=space)
    assert lucky.verdict.startswith(f"{opening}The answer is the model nearest to Recommended")
    assert lucky.best == recommended(prose)._replace(Weight="NPmi").settings()
    assert lucky.verdict in str(lucky)
    clear = searched(prose, rated_by_kind(450), tmp_path, space=space, name="clear")
    assert clear.verdict.startswith(f"{opening}On the development sets the winner leads the model nearest to")


def test_a_space_of_saturating_measures_says_that_its_best_may_be_luck(prose, tmp_path):
    result = searched(prose, rated_as_recommended(prose), tmp_path, "random", space=SPACE | {"VecSim": "AdjCos"})
    assert result.verdict.endswith("by its VecSim. So the answer is the best of phase two, and its lead may be luck.")


def test_a_dense_study_tries_only_what_plain_cosine_can_use(prose, tmp_path):
    with pytest.warns(dsmopt.DsmoptWarning, match="dense = true leaves out"):
        searched(prose, rated_by_kind(450), tmp_path, dense=True, name="dense")
    trials = dsmopt.results("dense", storage=tmp_path / "store.db").query("phase == 'phase2'")
    assert set(trials["VecSim"]) == {"Cos"}
    assert trials["DimRed"].str.startswith("SVD").all()
    assert not {"CoOccur", "Crowding"} & {name for name in trials if trials[name].nunique() > 1}


def test_similarities_that_pile_up_at_the_top_are_not_graded():
    even = np.linspace(0, 1, 300)
    assert is_graded(even)
    assert is_graded(np.maximum(even, 0.5))
    assert not is_graded(np.minimum(even, 0.95))


def test_luck_is_about_the_best_of_so_many_draws():
    best = np.random.default_rng(0).normal(size=(400, 1000)).max(axis=1)
    assert explained_by_luck(1000) == pytest.approx(best.mean(), abs=0.2)


def test_categories_alone_do_not_choose_how_dimensions_count(prose, tmp_path):
    (path := tmp_path / "topics.csv").write_text(
        "word,category\n" + "".join(f"{word},topic {topic}\n" for word, (_, topic) in LEXICON.items())
    )

    def svds(sets, **keys):
        study = open_study({"source": prose, "wide": True, "benchmarks": {"phase2": sets}, **keys})
        return [setting for setting in space_of(study)["DimRed"] if setting.startswith("SVD")]

    assert space_of({"source": prose, "wide": True, "benchmarks": {"phase2": path}})["VecSim"] == ["Cos"]
    assert svds(path) == [recommended(prose).DimRed]
    assert svds(path, space={"DimRed": "SVD 100"}) == ["SVD 100"]
    assert len(svds([path, dsmopt.load_benchmark(rated_pairs(100))])) > 50
