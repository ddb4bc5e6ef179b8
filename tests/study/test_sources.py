import json

import numpy as np
import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.engine.recommended import missing_from_recommended
from dsmopt.study.sources import source_names
from dsmopt.study.study import open_study
from dsmopt.study.study_file import SourceFile
from tests.support.studies import space_of
from tests.support.world import STUDY, WORDS, World

NAMES = ["counts.npz", "good.txt", "noise.txt"]
LACKING = WORDS[-5:]  # in good.txt


def write_vectors(path, words, matrix):
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, matrix, strict=True)))


def with_three_sources(folder):
    """Counts; vectors that are nearly the true meanings, but lack some words; and random vectors."""
    world = World(folder)
    meanings = np.random.default_rng(0).normal(size=(len(WORDS), 4))
    write_vectors(folder / "good.txt", WORDS[:-5], meanings[:-5])
    write_vectors(folder / "noise.txt", WORDS, np.random.default_rng(1).normal(size=(len(WORDS), 6)))
    world.study.write_text(STUDY.replace('"counts.npz"', f"{json.dumps(NAMES)}\nmixture = false"))
    return world


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    world = with_three_sources(tmp_path_factory.mktemp("several"))
    world.result = world.run()
    return world


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return with_three_sources(tmp_path)


def known_to_all(pairs):
    return [pair for pair in pairs if {"yak", *LACKING}.isdisjoint(pair[:2])]


def test_each_source_is_searched_over_its_own_parameters_on_the_items_that_all_know(done):
    trials = dsmopt.results(done.study, storage=done.storage)
    assert list(trials["Source"].unique()) == NAMES
    assert len(trials) == done.result.evaluations
    assert (trials["Weight"].notna() == (trials["Source"] == "counts.npz")).all()
    assert set(trials.loc[trials["VecSim"] == "Lin", "Source"]) == {"counts.npz"}
    for name, own in trials[trials["phase"] == "phase2"].groupby("Source"):
        best = own.loc[own["score"].idxmax()]
        alone = dsmopt.evaluate(done.folder / name, dsmopt.load_benchmark(known_to_all(done.second)), best)
        assert alone["h"].item() == pytest.approx(best["score"])
    assert done.result.score == trials.loc[trials["phase"] == "phase2", "score"].max()
    assert done.result.best["Source"] == "good.txt"


def test_the_own_model_is_tested_against_the_best_of_each_other_source(done):
    (test,) = done.result.sources.tests
    own, good, noise = test.rows("spearman")
    assert [own.model, good.model, noise.model] == NAMES
    assert {own.scored, good.scored, noise.scored} == {len(known_to_all(done.test)) - 1}  # one is a development pair
    assert good.covered == good.scored < own.covered == noise.covered
    assert good.difference < 0 < noise.difference
    assert good.score == done.result.test[test.name]["spearman"]


def test_the_summary_and_the_report_say_whether_the_own_model_wins(done, cli, tmp_path):
    headline = "Your own model (counts.npz) loses to good.txt and beats noise.txt"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        assert cli("run", done.study, "--storage", done.storage).startswith(headline)
    page = next(tmp_path.glob("reports/*/index.html"))
    assert f"<h2>{headline}</h2>" in page.read_text()
    assert page.with_name("sources.csv").read_text().count("spearman") == 3


def test_optuna_sees_source_as_a_categorical_dimension(done):
    overview = optuna.load_study(study_name="<i>own & co/overview", storage=f"sqlite:///{done.storage}")
    assert list(overview.trials[0].distributions["Source"].choices) == NAMES
    assert overview.best_params["Source"] == "good.txt"
    assert overview.best_value == pytest.approx(done.result.score)


def test_commands_use_the_winner_or_the_best_of_a_named_source(done, cli, tmp_path):
    pair, stored = [WORDS[6], WORDS[7]], ["--storage", done.storage]
    for best in done.result.sources.sources:
        expected = dsmopt.load_model(done.folder / best.name, best.settings).similarities([pair])[0]
        chosen = [] if best.name == "good.txt" else ["--set", f"Source={best.name}"]
        answer = json.loads(cli("similarity", done.study, *pair, *chosen, *stored, "--json"))
        assert answer[0]["similarity"] == pytest.approx(expected)
    cli("export", done.study, "--output", tmp_path / "out.txt", *stored)
    assert len(dsmopt.load(tmp_path / "out.txt").ranked_words()) == len(WORDS) - len(LACKING)
    assert list(json.loads(cli("neighbours", done.study, pair[0], *stored, "--json"))[0]["lists"]) == NAMES
    with pytest.raises(dsmopt.DsmoptError, match=r"Did you mean.*good\.txt"):
        dsmopt.load_model(done.study, settings="Source=goood.txt", storage=done.storage)


def test_check_gives_the_coverage_of_each_and_of_all(done, cli):
    checked = dsmopt.check(done.study)
    assert checked.sets[1].covered == len(known_to_all(done.second))
    assert [one.sets[1].covered for one in checked.sources.values()] == [120, checked.sets[1].covered, 120]
    assert {each.word for each in checked.sources["good.txt"].sets[1].missing} <= set(LACKING)
    assert "known to all" in cli("check", done.study)


def test_a_stopped_search_has_no_answer_and_resumes_to_the_same_one(done, fresh, cli):
    def stop_at_the_second_source(study, trial):
        if trial.params["Source"] == "good.txt":
            study.stop()

    assert fresh.run(callbacks=[stop_at_the_second_source]) is None
    assert [run.state for run in dsmopt.status(fresh.study, storage=fresh.storage)] == ["finished", "stopped"]
    page = dsmopt.write_report(fresh.study, fresh.storage).read_text()
    assert "further sources to go" in page
    assert fresh.run() == done.result


@pytest.mark.parametrize("search", ["adaptive", "tpe", "random"])
def test_the_sources_share_a_budget(fresh, search):
    result = fresh.run(search=search, trials=50)
    assert sorted(best.trials for best in result.sources.sources) <= [16, 17, 17]
    assert result.evaluations == sum(best.trials for best in result.sources.sources)
    assert result.best["Source"] == "good.txt"


def test_workers_give_the_same_trials(done, fresh, cluster):
    assert fresh.run(scheduler=cluster.scheduler_address) == done.result


def test_a_change_to_any_source_or_to_the_list_is_refused_but_its_order_is_free(fresh):
    first = fresh.run(search="random", trials=9)
    text = fresh.study.read_text()
    fresh.study.write_text(text.replace(json.dumps(NAMES), json.dumps(NAMES[::-1])))
    assert fresh.run(search="random", trials=9) == first
    fresh.study.write_text(text.replace(', "noise.txt"', ""))
    with pytest.raises(dsmopt.DsmoptError, match="the list of sources"):
        fresh.run(search="random", trials=9)
    fresh.study.write_text(text)
    write_vectors(fresh.folder / "noise.txt", WORDS[1:], np.ones((len(WORDS) - 1, 3)))
    with pytest.raises(dsmopt.DsmoptError, match="changed: the source"):
        fresh.run(search="random", trials=9)
    dsmopt.delete(fresh.study, storage=fresh.storage)
    assert optuna.get_all_study_names(f"sqlite:///{fresh.storage}") == []


def test_cross_validation_chooses_the_source_in_each_fold(fresh):
    found = dsmopt.cross_validate(fresh.study, folds=2, search="random", trials=30, storage=fresh.storage, quiet=True)
    assert [fold.best["Source"] for fold in found.folds] == ["good.txt"] * 2
    assert sum(fold.scored for fold in found.folds) == len(known_to_all(fresh.second))


def test_corpora_are_counted_as_their_own_table_or_the_studys_says(fresh):
    (fresh.folder / "texts").mkdir()
    (fresh.folder / "texts/a.txt").write_text("The cat sat on the mat and the dog saw it.\n" * 50)
    entries = ["texts/", "texts/a.txt", {"corpus": {"files": "texts", "window": 1}, "name": "narrow"}, "good.txt"]
    keys = {"source": entries, "corpus": {"window": 5}, "language": "en", "benchmarks": {"split": "first.tsv"}}
    sources = open_study(keys).sources
    assert [source.name for source in sources] == ["texts", "a.txt", "narrow", "good.txt"]
    assert [getattr(source.data, "max_window", None) for source in sources] == [5, 5, 1, None]


def test_init_sets_vectors_against_a_corpus_and_they_are_not_counted_with_it(fresh):
    (fresh.folder / "texts").mkdir()
    (fresh.folder / "texts/a.txt").write_text("The cat sat on the mat and the dog saw it.\n" * 50)
    (fresh.folder / "good.txt").rename(fresh.folder / "texts/good.txt")
    study = open_study(dsmopt.init(["texts", "texts/good.txt", "first.tsv"], language="en").path)
    assert [source.name for source in study.sources] == ["texts", "good.txt"]
    assert study.sources[0].data.corpus_tokens == 11 * 50


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"source": ["good.txt"], "corpus": {"window": 2}}, "nothing to count"),
        ({"source": ["A text. " * 40]}, "give texts as"),
        ({"source": []}, "source: the list is empty"),
        ({"source": ["good.txt", {"name": "x"}]}, "give one of file, transformer and corpus"),
        ({"source": ["good.txt", "gone.txt"]}, "gone.txt"),
        ({"space": {"VecSim": ["Cos", "Coz"]}}, "space.VecSim"),
        ({"space": {"Source": "bad.txt"}}, "no setting 'bad.txt'"),
        ({"source": NAMES[1:], "space": {"Weight": "Pmi"}}, "does not search Weight"),
    ],
)
def test_mistakes_are_named(fresh, keys, message):
    with pytest.raises(dsmopt.DsmoptError, match=message):
        open_study({"source": NAMES, "benchmarks": {"split": "first.tsv"}, **keys}).check()


def test_files_of_one_name_are_told_apart_by_their_folders():
    entries = [SourceFile(file=path) for path in ("1900/counts.npz", "2000/counts.npz", "corpus/")]
    assert source_names(entries) == ["1900:counts.npz", "2000:counts.npz", "corpus"]


@given(st.lists(st.text("ab/,.-2", min_size=1, max_size=5), min_size=1, max_size=6))
def test_names_are_distinct_and_fit_in_a_configuration_and_a_studys_name(paths):
    names = source_names([SourceFile(file=path) for path in paths])
    assert len(set(names)) == len(paths)
    assert all(name and not set(name) & set("/,") for name in names)


def test_a_source_that_empties_the_sets_stops_the_run_and_is_named(fresh):
    write_vectors(fresh.folder / "noise.txt", few := WORDS[: len(WORDS) // 2], np.eye(len(few)))
    with pytest.raises(
        dsmopt.DsmoptError, match=r"noise.txt knows only \d+, where counts.npz knows .* Leave noise.txt"
    ):
        fresh.run()


def test_a_time_limit_is_recorded_for_each_source(fresh):
    result = fresh.run(search="tpe", timeout=0)
    assert result.cut_short
    assert [(each.state, each.evaluations) for each in dsmopt.status(fresh.study, storage=fresh.storage)] == [
        ("stopped", 8)
    ] * 3
    assert [each.trials for each in result.sources.sources] == [8] * 3


@pytest.mark.parametrize(
    "keys",
    [{"corpus": {"files": "a.txt"}}, {"source": "a.txt"}, {"source": ["a.txt"], "corpus": {"min_frequency": 2}}],
)
def test_wide_counts_a_corpus_for_the_whole_of_recommended(fresh, keys):
    (fresh.folder / "a.txt").write_text("The cat sat on the mat and the dog saw it.\n" * 50)
    [source] = open_study(keys | {"wide": True, "language": "en"}).sources
    assert missing_from_recommended(source.data) is None


def test_what_a_study_cannot_do_is_said(fresh):
    study = {"source": "counts.npz", "benchmarks": {"split": "first.tsv"}, "wide": True, "dense": True}
    with pytest.warns(dsmopt.DsmoptWarning) as caught:
        dsmopt.run(study | {"space": {"VecSim": ["Cos", "L1"]}}, search="tpe", trials=1, jobs=1, quiet=True)
    said = " ".join(str(each.message) for each in caught)
    assert "dense = true leaves out L1" in said
    assert "Positions" in said


def test_text_in_no_known_language_is_searched_without_a_stop_list():
    keys = {"source": [[f"id{number}" for number in range(9)]] * 20}
    assert space_of(keys)["StopW"] == ["false"]
    assert space_of(keys | {"stop_words": ["id1"]})["StopW"] == ["false", "true"]
