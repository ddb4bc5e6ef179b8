"""Ways in which a search or a comparison could report a result that is not there."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import dsmopt
from benchmarks.significance import false_winners
from dsmopt import Benchmark, DsmoptError, DsmoptWarning
from dsmopt.data.benchmarks.splits import also_in
from dsmopt.study.study import open_study
from tests.support.world import WORDS

FIXTURES = Path(__file__).with_name("fixtures")


def without(vectors, missing):
    kept = [word for word in WORDS if word not in missing]
    return dsmopt.Vectors(vectors.take([WORDS.index(word) for word in kept]), kept)


def known_to(source, rows):
    return [row for row in rows if set(row[:2]) <= set(source.ranked_words())]


def test_a_search_and_its_test_use_only_known_items(world):
    source = without(world.vectors, WORDS[:8])
    study = world.vector_study(source=source)
    result = world.run(study, search="grid")
    trials = dsmopt.results(study, storage=world.storage)
    assert trials.score.tolist() == pytest.approx(
        dsmopt.evaluate(source, known_to(source, world.second), trials).h.tolist()
    )
    found, known = result.test["ratings"], known_to(source, world.test)
    assert found["h"] == pytest.approx(dsmopt.evaluate(source, known, result.best).h[0])
    assert (found["items"], found["covered"], found["scored"]) == (len(world.test), len(known), len(known))
    assert found["whole"]["h"] == pytest.approx(dsmopt.evaluate(source, world.test, result.best).h[0])


def test_under_the_rule_of_the_thesis_the_known_items_are_compared_too(world):
    source = without(world.vectors, WORDS[:8])
    result = world.run(world.vector_study(source=source, unknown="zero"), search="grid")
    (test,) = result.tests
    expected = dsmopt.evaluate(source, world.test, [result.best, "Cos"])
    assert [row.score for row in test.rows("h")[:2]] == pytest.approx(expected.h.tolist())
    assert [row.score for row in test.rows("h", known=True)[:2]] == pytest.approx(expected.known_h.tolist())


def test_sources_are_compared_on_the_items_that_all_know(world):
    sources = [without(world.vectors, WORDS[:8]), without(world.vectors, WORDS[5:20])]
    pairs, common = dsmopt.load_benchmark(world.first), known_to(sources[0], known_to(sources[1], world.first))
    expected, alone = (
        dsmopt.evaluate(world.vectors, common).h[0],
        [dsmopt.evaluate(each, pairs).iloc[0] for each in sources],
    )
    compared = dsmopt.compare(sources, benchmarks=pairs).query("metric == 'h'")
    foreign = dsmopt.Vectors([[1, 0], [0, 1]], ["gato", "perro"])
    transferred = dsmopt.transfer(None, "Cos", [*sources, foreign], pairs)
    assert "Too few known items" in transferred.reason[2]
    for table, score, whole in ((compared, "score", "whole_score"), (transferred[:2], "h", "whole_h")):
        assert table[score].tolist() == pytest.approx([expected] * 2)
        assert table[whole].tolist() == pytest.approx([row.h for row in alone])
        assert table.covered.tolist() == [row.covered for row in alone]
        assert set(table.scored) == {len(common)}
        assert table.signature.iloc[0] != dsmopt.evaluate(sources[0], pairs, unknown="drop").signature[0]
    assert dsmopt.compare(sources, benchmarks=pairs, unknown="zero").score.iloc[-1] == pytest.approx(alone[1].h)


def test_cross_validation_uses_only_known_items(world):
    source, pairs = without(world.vectors, WORDS[:8]), dsmopt.load_benchmark(world.first)
    study = world.vector_study(source=source, benchmarks={"split": pairs})
    result = dsmopt.cross_validate(study, folds=2, storage=world.storage, search="grid", jobs=1, quiet=True)
    expected = dsmopt.evaluate(source, dsmopt.split(pairs, 2)[0], result.folds[0].best).iloc[0]
    assert (result.folds[0].held_out, result.folds[0].whole) == pytest.approx((expected.known_h, expected.h))


def test_meaningless_sources_give_no_significant_winner():
    random = np.random.default_rng(0)
    vectors, men = random.normal(size=(800, 8)), dsmopt.load_benchmark("men")
    space = {"VecSim": ["Cos", "L1", "Overlap"], "FeatTransf": "NoTransf", "MinWFWeight": "NoLimit", "VecNorm": "L2"}
    assert false_winners(vectors, men, {"space": space}, 12, search="grid")["unadjusted"] <= 1
    # The thesis's rule shows that the simulation bites.
    assert false_winners(vectors, men, {"space": space, "unknown": "zero"}, 2, search="grid")["unadjusted"] == 2


def test_too_few_known_items_stop_a_search(world):
    with pytest.raises(DsmoptError, match=r"knows \d of the 120 pairs of ratings, which are too few"):
        world.run(world.vector_study(source=without(world.vectors, WORDS[12:])), search="grid")


def test_constant_ratings_stop_a_search(world):
    equal = dsmopt.load_benchmark([(*row[:2], 5) for row in world.second])
    with pytest.raises(DsmoptError, match="all its ratings are equal"):
        world.run(world.vector_study(benchmarks={"phase2": equal}), search="grid")


@pytest.mark.parametrize("role", ["phase2", "test"])
def test_ratings_that_run_backwards_need_lower_is_similar(world, role):
    plain = world.vector_study(name="plain")
    rows, path = {"phase2": world.second, "test": world.test}[role], world.folder / "times.tsv"
    path.write_text("".join(f"{first}\t{second}\t{50 - rating}\n" for first, second, rating in rows))

    def with_set(entry):
        return world.vector_study(benchmarks=plain["benchmarks"] | {role: entry})

    assert "lower_is_similar = true" in dsmopt.check(with_set(path)).problem
    with pytest.raises(DsmoptError, match="times run against the conventional model Cos"):
        world.run(with_set(path), search="grid")
    assert not Path(world.storage).exists()
    turned = world.run(with_set({"file": path, "lower_is_similar": True}), search="grid")
    expected = world.run(plain, search="grid")
    assert turned.best == expected.best
    assert turned.table.score.tolist() == pytest.approx(expected.table.score.tolist())
    wrongly = with_set({"file": plain["benchmarks"][role], "lower_is_similar": True})
    assert "Remove lower_is_similar" in dsmopt.check(wrongly).problem


def test_commands_take_lower_is_similar(world, cli):
    plain = json.loads(cli("evaluate", "counts.npz", "first.tsv", "--json"))["h"]
    assert json.loads(cli("evaluate", "counts.npz", "first.tsv", "--json", "--lower-is-similar"))["h"] == -plain
    options = ["--benchmark", "first.tsv", "--config", "Cos-PPmi", "--json", "--lower-is-similar"]
    assert json.loads(cli("compare", "counts.npz", *options))[2]["score"] == pytest.approx(-plain)
    assert json.loads(cli("transfer", "--source", "counts.npz", *options))[0]["h"] == pytest.approx(-plain)


def test_another_inflection_is_not_held_out():
    counts, tuned = dsmopt.load("demo"), Benchmark("tuned", [("cats", "dogs"), ("sun", "moon")], [9, 6])
    test = Benchmark("test", [("dog", "cat"), ("cat", "sun"), ("dog", "moon")], [9, 1, 2])
    study = {"source": counts, "benchmarks": {"phase2": tuned, "test": test}}
    assert open_study(study).held_out(test).items == test.items[1:]
    with pytest.warns(DsmoptWarning, match="left out 1 of 3"):
        assert set(dsmopt.compare(study, "Cos-PPmi")["items"]) == {2}


@pytest.mark.parametrize("disjoint_words", [False, True])
@pytest.mark.filterwarnings("ignore:Left out")
def test_splits_go_by_the_rows_of_the_source(disjoint_words):
    counts, men = dsmopt.load("demo"), dsmopt.load_benchmark("men")
    plurals = tuple((f"{first}s", second) for first, second in men.items)
    doubled = Benchmark("doubled", men.items + plurals, men.ratings * 2)
    study = open_study({"source": counts, "benchmarks": {"split": doubled, "disjoint_words": disjoint_words}})
    row = counts.vocabularies[0].row

    def known_rows(part):
        pairs = {frozenset(map(row, item)) for item in part.items}
        pairs = {pair for pair in pairs if -1 not in pair}
        return set().union(*pairs) if disjoint_words else pairs

    assert not known_rows(study.tests[0]) & (known_rows(study.sets("phase1")[0]) | known_rows(study.sets("phase2")[0]))
    first, second, _ = dsmopt.split(doubled)
    assert also_in(first, [second], counts.vocabularies).sum() > 100  # as they would by spelling


def test_a_run_of_the_last_release_goes_on_with_its_parts_and_its_rule(tmp_path):
    study, storage = Path(shutil.copy(FIXTURES / "split-0.2.0.toml", tmp_path)), tmp_path / "store.db"
    storage.write_bytes(gzip.decompress((FIXTURES / "split-0.2.0.db.gz").read_bytes()))
    result = dsmopt.run(study, storage=storage, search="random", trials=8, jobs=1, quiet=True)
    trials = dsmopt.results(study, storage=storage)
    assert (result.unknown, len(trials)) == ("zero", 8)
    assert trials.score.tolist() == pytest.approx(dsmopt.evaluate("demo", dsmopt.split("men")[1], trials).h.tolist())


def test_each_set_of_a_phase_keeps_its_own_metric(world):
    sets = {"phase2": [dsmopt.load_benchmark(world.second), world.questions]}
    study = world.vector_study(benchmarks=sets)
    result = world.run(study, search="grid")
    trials = dsmopt.results(study, storage=world.storage)
    rated, asked = (dsmopt.evaluate(world.vectors, part, trials) for part in sets["phase2"])
    expected = np.column_stack([rated.pearson, rated.h, asked.accuracy, (rated.h + asked.accuracy) / 2])
    np.testing.assert_allclose(trials[["pearson", "h", "accuracy", "score"]], expected)
    assert (result.metric, result.metric_title) == ("mean", "mean of H and accuracy")
    assert "mean of H and accuracy" in dsmopt.write_report(study, world.storage).read_text()


def test_the_rule_for_a_question_with_an_unknown_choice_is_the_one_stated(tmp_path, cli):
    (tmp_path / "v.txt").write_text("4 2\ncat 1 0\ndog 4 3\ncow 3 4\nsun 0 1\n")
    (tmp_path / "q.txt").write_text("cat | dog | yak | sun\ncow | dog | emu | cat\n")
    command = ["evaluate", tmp_path / "v.txt", tmp_path / "q.txt"]
    assert "0 of 2 questions; those with an unknown word stay in, with similarity 0 for that word" in cli(*command)
    row = json.loads(cli(*command, "--json"))
    assert (row["accuracy"], row["known_accuracy"]) == (1, None)
    assert json.loads(cli(*command, "--json", "--unknown", "drop"))["accuracy"] is None


def test_equal_signatures_mean_equal_scores(world, own_catalogues):
    features = ["the", "of", "el", "de", *(f"f{number}" for number in range(76))]
    counts = dsmopt.Counts(world.counts.matrix, WORDS, features)
    rows = [
        dsmopt.evaluate(dsmopt.load(counts, language=code), world.first, {"StopW": "true"}) for code in ("en", "es")
    ]
    for formula in ("dot", "dot/(Q(u) + Q(v))"):
        dsmopt.register_measure("Signed", formula)
        rows.append(dsmopt.evaluate(counts, world.first, {"VecSim": "Signed"}))
    assert len({row.h[0] for row in rows}) == len({row.signature[0] for row in rows}) == 4


def test_every_function_takes_the_same_forms_of_configuration(finished):
    source, pairs = finished.counts, dsmopt.load_benchmark(finished.first)
    frame = dsmopt.evaluate(source, pairs, "Cos-PPmi,VecSim=L1,VecNorm=L1")
    trial = dsmopt.results(finished.study, storage=finished.storage).dropna(subset="score").tail(1)
    for form in (
        "VecSim=L1,VecNorm=L1",
        {"VecSim": "L1", "VecNorm": "L1"},
        frame,
        frame.iloc[0],
        [frame.iloc[0]],
        trial,
    ):
        expected = dsmopt.evaluate(source, pairs, form).h[0]
        assert form is trial or expected == frame.h[0]
        assert dsmopt.compare(source, form, pairs).query("metric == 'h'").score.iloc[0] == pytest.approx(expected)
        assert dsmopt.transfer(None, form, source, pairs).h[0] == pytest.approx(expected)
