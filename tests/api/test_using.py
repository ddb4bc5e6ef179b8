import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution
from optuna_integration import OptunaSearchCV
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold

import dsmopt
from dsmopt.engine.configs import as_config, config_text
from dsmopt.model.config import Config
from dsmopt.model.parameters import PARAMETERS, settings

pytestmark = pytest.mark.filterwarnings("ignore:.*was tuned on them")
SVD = "DimRed=SVD 6"


def test_similarity_gives_what_the_search_scored(finished, cli):
    printed = cli("similarity", finished.study, "--storage", finished.storage, "--file", finished.folder / "second.tsv")
    similarities = pd.read_csv(io.StringIO(printed))["similarity"]
    ratings = pd.Series([rating for *_, rating in finished.second])
    expected = dsmopt.evaluate(finished.counts, finished.second, finished.result.best).iloc[0]
    assert similarities.corr(ratings) == pytest.approx(expected.pearson)
    assert expected.h == pytest.approx(finished.result.score)


def test_similarity_of_words_on_a_source(tmp_path, cli):
    (vectors := tmp_path / "v.txt").write_text("cat 1 0\ndog 4 3\ncow 3 4\nsun 0 1\n")
    rows = json.loads(cli("similarity", vectors, "Cat", "dog", "cat", "yak", "--json"))
    assert [(row["similarity"], row["known"]) for row in rows] == [(pytest.approx(0.8), True), (None, False)]
    assert cli("similarity", vectors, "cat", "sun", "--set", "vecsim=L1").split()[-1] == "0.333333"
    assert cli("neighbours", vectors, "CAT", "-n", 2).split()[3:] == ["CAT", "dog", "0.8", "CAT", "cow", "0.6"]
    for arguments, message in [
        (["similarity", vectors, "cat"], "two words"),
        (["similarity", vectors, "cat", "dog", "--set", "L1"], "not a named configuration"),
        (["neighbours", vectors, "dogg"], "Did you mean dog"),
    ]:
        with pytest.raises(SystemExit, match=message):
            cli(*arguments)


def test_no_command_replaces_a_user_s_file_unasked(world, cli):
    world.run(search="random", trials=3)
    (world.folder / "index.html").write_text("<h1>My page</h1>")
    compare = ["compare", "counts.npz", "--benchmark", "first.tsv", "--output"]
    for file, arguments in {
        "counts.npz": ["export", "counts.npz", "--output", "counts.npz"],
        "first.tsv": [*compare, "first.tsv"],
        "index.html": ["report", world.study, "--storage", world.storage, "--output", "."],
    }.items():
        before = (world.folder / file).read_bytes()
        with pytest.raises(SystemExit, match=r"exists|left alone"):
            cli(*arguments)
        assert (world.folder / file).read_bytes() == before
    for name in ("table.csv", "table.tex"):
        assert cli(*compare, name) == cli(*compare, name)


def test_compare_gives_the_final_result_s_numbers(finished):
    table = dsmopt.compare(finished.study, storage=finished.storage).query("metric == 'h'")
    winner, baseline = finished.result.tests[0].headline[:2]
    assert table["score"].tolist() == pytest.approx([winner.score, baseline.score])
    assert table["p"].iloc[1] == pytest.approx(baseline.p)


def test_compare_prints_and_saves_configurations(world, cli):
    printed = cli(
        "compare", "counts.npz", "--config", SVD, "--config", "Cos-Pmi", "--benchmark", "first.tsv", "--output", "t.csv"
    )
    expected = dsmopt.evaluate(world.counts, world.first, [{"DimRed": "SVD 6"}, "Cos-Pmi"])
    assert pd.read_csv("t.csv").query("metric == 'spearman'")["score"].tolist() == pytest.approx(
        expected.spearman.tolist()
    )
    assert f"{expected.h[0] - expected.h[1]:+.3f}" in printed
    assert "Williams" in printed


def test_transfer_carries_winners_between_counts_and_vectors(world, cli):
    on_counts = world.run(search="random", trials=10)
    on_vectors = world.run(study := world.vector_study(), search="grid")
    table = dsmopt.transfer([world.study, study], "FeatTransf=Freq Lb", storage=world.storage)
    four = {name: on_counts.best[name] for name in on_vectors.best}
    crossed = [
        (world.counts, on_counts.best),
        (world.counts, dsmopt.load_model(world.counts, "BestCvbmDcBnc2").settings | on_vectors.best),
        (world.counts, {"FeatTransf": "Freq Lb"}),
        (world.vectors, four),
        (world.vectors, on_vectors.best),
    ]
    expected = [dsmopt.evaluate(source, world.test[:-2], config).h[0] for source, config in crossed]
    assert table["h"][:5].tolist() == pytest.approx(expected)
    assert np.isnan(table["h"][5])
    assert "Freq" in table["reason"][5]
    arguments = ["transfer", "--source", "counts.npz", "--config", "Cos-PPmi", "--benchmark", "first.tsv"]
    assert json.loads(cli(*arguments, "--json"))[0]["h"] == pytest.approx(
        dsmopt.evaluate(world.counts, world.first).h[0]
    )
    assert "counts.npz" in cli(*arguments)


SETTINGS = {name: settings(name, "counts", wide=True) for name in PARAMETERS if name != "Source"}


@given(st.builds(Config, **{name: st.sampled_from(listed) for name, listed in SETTINGS.items()}))
def test_a_signature_s_settings_read_back(config):
    assert as_config(config_text(config, "counts"), dsmopt.Counts([[1]], ["cat"])) == config


def test_the_estimator_scores_as_evaluate_does(finished):
    table = pd.DataFrame(finished.first)
    estimator = dsmopt.WordSimilarity(config="BestCvbmDcBnc2", DimRed="SVD 6")
    with pytest.raises(NotFittedError):
        estimator.predict(table[[0, 1]])
    estimator = pickle.loads(pickle.dumps(estimator.fit(finished.counts)))
    expected = dsmopt.evaluate(finished.counts, finished.first, estimator.settings_).h[0]
    assert estimator.score(table[[0, 1]], table[2]) == pytest.approx(expected)
    with pytest.warns(dsmopt.DsmoptWarning, match="'yak' is not in the source"):
        assert np.isnan(estimator.transform(["wordaa", "yak"])).all(axis=1).tolist() == [False, True]
    assert clone(estimator).get_params() == estimator.get_params()
    assert not hasattr(clone(estimator), "source_")


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning", "ignore:.*optuna.terminator")
def test_the_estimator_works_in_scikit_learn_s_and_optuna_s_searches(finished):
    pairs, ratings = [pair[:2] for pair in finished.first], [pair[2] for pair in finished.first]
    measures = ["L1", "Cos", "Overlap"]
    folds = [[finished.first[at] for at in test] for _, test in KFold(3).split(pairs)]
    expected = np.mean(
        [dsmopt.evaluate(finished.counts, fold, [{"VecSim": name} for name in measures]).h for fold in folds], axis=0
    )

    grid = GridSearchCV(dsmopt.WordSimilarity(finished.counts), {"VecSim": measures}, cv=3).fit(pairs, ratings)
    assert grid.cv_results_["mean_test_score"] == pytest.approx(expected)
    assert grid.best_estimator_.source is finished.counts
    estimator, space = (
        dsmopt.WordSimilarity(finished.folder / "counts.npz"),
        {"VecSim": CategoricalDistribution(measures)},
    )
    search = OptunaSearchCV(estimator, space, cv=3, n_trials=10, random_state=0).fit(pairs, ratings)
    assert search.best_score_ == pytest.approx(expected.max())
    assert search.predict(pairs) == pytest.approx(grid.predict(pairs))


def test_the_estimator_has_every_parameter_and_no_other():
    assert set(PARAMETERS) <= set(dsmopt.WordSimilarity().get_params())
    with pytest.raises(TypeError, match="Did you mean VecSim"):
        dsmopt.WordSimilarity(vecsim="Cos")


def test_unknown_pairs_do_not_move_the_estimator_s_score(finished):
    pairs, ratings = [pair[:2] for pair in finished.first], [pair[2] for pair in finished.first]
    estimator = dsmopt.WordSimilarity(finished.counts).fit()
    known = estimator.score(pairs, ratings)
    pairs, ratings = pairs + [("wordaa", "yak")] * 30, ratings + [9] * 30
    assert estimator.score(pairs, ratings) == known
    assert estimator.set_params(unknown="zero").score(pairs, ratings) < known - 0.2


def test_the_estimator_sees_a_changed_word_list(tmp_path):
    np.save(tmp_path / "m.npy", [[1.0, 0], [0.8, 0.6], [0, 1]])
    for words, expected in [("cat\ndog\nsun\n", 0.8), ("cat\nsuns\ndog\n", 0)]:
        (tmp_path / "words.txt").write_text(words)
        assert dsmopt.WordSimilarity(tmp_path / "m.npy").fit().predict([("cat", "dog")]) == pytest.approx([expected])


def test_the_ratings_scale_keeps_the_order_and_comes_near_the_ratings(finished, cli):
    pairs, ratings = [pair[:2] for pair in finished.test[:-2]], np.array([pair[2] for pair in finished.test[:-2]])
    plain = dsmopt.load_model(finished.study, "Cos-PPmi").similarities(pairs)
    scaled = dsmopt.load_model(finished.study, "Cos-PPmi", rating_scale=True).similarities(pairs)
    assert (np.argsort(plain, kind="stable") == np.argsort(scaled, kind="stable")).all()
    line = np.polyval(np.polyfit(plain, ratings, 1), plain)  # the best one, fitted on these very pairs
    assert abs(scaled - ratings).mean() < 1.1 * abs(line - ratings).mean()
    words = [*pairs[0], "wordaa", "yak"]
    printed = cli("similarity", finished.study, *words, "--config", "Cos-PPmi", "--rating-scale", "--json")
    assert [row["similarity"] for row in json.loads(printed)] == [pytest.approx(scaled[0]), None]
    with pytest.raises(dsmopt.DsmoptError, match="name a study"):
        dsmopt.load_model(finished.counts, rating_scale=True)


def test_a_model_displays_what_it_does(finished):
    model = dsmopt.load_model(finished.study, storage=finished.storage)
    assert "on counts of 60 words" in repr(model)
    assert "compares two words" in " ".join(repr(model).split())
    assert "&lt;i&gt;own &amp; co" in model._repr_html_()
    assert f">{model.settings['Weight']}</td>" in model._repr_html_()
