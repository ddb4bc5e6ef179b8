"""Whole runs, and resuming them."""

import gzip
import os
from pathlib import Path

import numpy as np
import optuna
import pytest

import dsmopt
from dsmopt.errors import DsmoptError
from dsmopt.model import parameters
from dsmopt.store import grids
from dsmopt.store.deleting import delete_run
from dsmopt.store.record import FORMAT
from dsmopt.store.runs import load_runs
from dsmopt.study.study import open_study
from tests.support.launching import after_writes, assert_same, edit, interrupt, run_alone, trials_of
from tests.support.studies import space_of

FIXTURES = Path(__file__).with_name("fixtures")


def stopped_after_one_write(tiny, monkeypatch, storage=None):
    after_writes(monkeypatch, 1, interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_alone(tiny, storage)
    return load_runs(tiny, storage)[0]


def test_each_phase_holds_its_grid_with_the_scores_of_evaluate(tiny, uninterrupted):
    run, study = uninterrupted, open_study(tiny)
    [source] = study.sources
    for name, listed in study.space(source).items():
        group = run.trials("phase1").query("group == @name")
        assert len(set(run.configs(group))) == len(group) == grids.size({**study.basic(source), name: listed})
    assert len(set(run.configs(run.trials("phase2")))) == sum(map(grids.size, run.record.selection.values()))
    for phase in ("phase1", "phase2"):
        trials = run.trials(phase)
        alone = dsmopt.evaluate(source.data, *study.sets(phase), run.configs(trials), stop_words=source.stop_words)
        np.testing.assert_allclose(
            trials[["pearson", "spearman", "h"]], alone[["pearson", "spearman", "h"]], atol=1e-12
        )
    assert run.score == pytest.approx(run.trials("phase2")["h"].max(), abs=1e-12)
    assert run.trials()["seconds"].is_monotonic_increasing


def test_stock_optuna_reads_every_study_and_finds_the_grids_exhausted(uninterrupted):
    storage = uninterrupted.store.for_optuna()
    names = optuna.get_all_study_names(storage)
    assert {"tiny/phase1/Weight/000", "tiny/phase2/000", "tiny/phase2/001", "tiny/overview"} < set(names)
    for name in names:
        study = optuna.load_study(study_name=name, storage=storage)
        if name == "tiny/overview":
            assert study.best_params == uninterrupted.winner.settings()
        elif name[-3:].isdecimal():
            assert optuna.samplers.GridSampler(study.trials[0].system_attrs["search_space"]).is_exhausted(study)


@pytest.mark.parametrize("writes", [1, 2])
def test_a_resume_gives_the_uninterrupted_run(tiny, storage, uninterrupted, monkeypatch, writes):
    after_writes(monkeypatch, writes, interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_alone(tiny, storage)
    assert not load_runs(tiny, storage)[0].finished
    assert_same(run_alone(tiny, storage), uninterrupted)


def test_a_finished_run_gains_no_trial_and_needs_no_source(tiny, uninterrupted, monkeypatch):
    run_alone(tiny)
    os.utime("counts.tsv")
    assert_same(run_alone(tiny), uninterrupted)
    monkeypatch.delattr("dsmopt.study.sources.load")
    assert_same(run_alone(tiny), uninterrupted)


@pytest.mark.parametrize("name", ["tiny/phase1/Weight/000", "tiny/phase2/000", "tiny/overview", "tiny/phase1/Weight"])
def test_a_study_deleted_by_other_code_comes_back(tiny, uninterrupted, name):
    optuna.delete_study(study_name=name, storage=run_alone(tiny).store.for_optuna())
    assert_same(run_alone(tiny), uninterrupted)


def test_a_study_deleted_during_the_run_comes_back(tiny, uninterrupted, monkeypatch):
    after_writes(monkeypatch, 1, lambda: load_runs(tiny)[0].store.delete(["tiny/phase1/Weight/000"]))
    assert_same(run_alone(tiny), uninterrupted)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("counts.tsv", "\t617", "\t618", "the source"),
        ("pairs.tsv", "\n", "\ndatino\tlozeva\t3.21\n", "the phase-(one|two) set"),
        ("tiny.toml", "svd_words = 100", "svd_words = 30", r"svd_words \(was 100, is 30\)"),
        ("stop.txt", "\n", "\nextra\n", "the stop words"),
        ("tiny.toml", '"Freq", ', '"PmiAl", ', r"\[space\] Weight \(gained PmiAl; lost Freq\)"),
        ("tiny.toml", 'VecNorm = "L2"', 'VecNorm = "L1"', r"\[basic\] VecNorm"),
        ("tiny.toml", "[benchmarks]", 'objective = "pearson"\n[benchmarks]', r"objective \(was h, is pearson\)"),
    ],
)
def test_a_change_is_named_and_the_old_trials_stay(tiny, monkeypatch, file, old, new, message):
    run = stopped_after_one_write(tiny, monkeypatch)
    before = trials_of(run)
    edit(Path(file), old, new)
    with pytest.raises(DsmoptError, match=rf"{message}.*new name.*dsmopt delete"):
        run_alone(tiny)
    assert trials_of(run) == before


def test_a_finished_run_and_other_searches_refuse_changed_data_too(tiny):
    run_alone(tiny)
    edit(Path("counts.tsv"), "\t617", "\t618")
    for search in ("heuristic", "grid"):
        with pytest.raises(DsmoptError, match=r"heuristic run.*the source"):
            run_alone(tiny, search=search)


def test_a_word_list_beside_a_matrix_is_watched(tiny):
    words = dsmopt.load_benchmark("pairs.tsv").words
    np.save("m.npy", np.random.default_rng(0).normal(size=(len(words), 5)))
    Path("words.txt").write_text("\n".join(words))
    study = {"source": "m.npy", "benchmarks": {"phase2": "pairs.tsv"}}
    run_alone(study, search="random", trials=2)
    Path("words.txt").write_text("\n".join(reversed(words)))
    with pytest.raises(DsmoptError, match="changed: the source"):
        run_alone(study, search="random", trials=2)


def test_what_changes_no_score_is_no_change(tiny, uninterrupted, monkeypatch):
    stopped_after_one_write(tiny, monkeypatch)
    Path("moved.gz").write_bytes(gzip.compress(Path("counts.tsv").read_bytes()))
    edit(tiny, "counts.tsv", "moved.gz")
    edit(tiny, '"Pmi", "NPmi", "Freq"', '"freq", "Pmi", "NPmi"')
    edit(tiny, "[benchmarks]", '[benchmarks]\ntest = "men"')
    assert_same(run_alone(tiny), uninterrupted)


def test_a_resume_ignores_settings_that_the_catalogue_has_gained(tiny, uninterrupted, monkeypatch):
    stopped_after_one_write(tiny, monkeypatch)
    listed = parameters.settings
    monkeypatch.setattr(parameters, "settings", lambda *args, **options: ["Newer", *listed(*args, **options)])
    assert_same(run_alone(tiny), uninterrupted)


def test_a_new_selection_keeps_phase_one(tiny):
    run = run_alone(tiny)
    first = run.trials("phase1")
    edit(tiny, "Weight = 2", 'Weight = ["Freq"]')
    with pytest.raises(DsmoptError, match=r"\[select\].*--phase-two"):
        run_alone(tiny)
    delete_run(run, phase_two_only=True)
    run = run_alone(tiny)
    assert run.trials("phase1").equals(first)
    assert set(run.trials("phase2")["Weight"]) == {"Freq"}


def test_deleting_a_run_spares_the_others(tiny, storage):
    heuristic, grid = run_alone(tiny, storage), run_alone(tiny, storage, search="grid")
    delete_run(heuristic)
    [left] = load_runs(tiny, storage)
    assert (left.label, left.finished) == ("grid", True)
    assert set(left.store.names("")) == {*grid.studies(), grid.overview_name}


def test_the_full_grid_records_what_does_not_apply_and_bounds_the_heuristic(tiny, uninterrupted):
    run = run_alone(tiny, search="grid")
    trials = run.trials()
    assert len(set(run.configs(trials))) == len(trials) == grids.size(run.record.space)
    failed = trials[trials["score"].isna()]
    assert failed.index.equals(trials.query("VecSim == 'Lin' and DimRed == 'SVD 5'").index)
    assert failed["reason"].str.contains("does not apply after SVD").all()
    assert run.score >= uninterrupted.score


def test_a_huge_grid_is_refused_with_its_size(tiny):
    study = {"source": "counts.tsv", "stop_words": ["a"], "benchmarks": {"phase2": "pairs.tsv"}}
    cells = 1221 * 2907 * 22 * 21 * 5 * 3 * 2 * 6 * 26 * 14
    with pytest.raises(DsmoptError, match=f"{cells:,} trials"):
        run_alone(study, search="grid")
    with pytest.raises(DsmoptError, match="no run"):
        load_runs(study)


def test_the_objective_and_the_mean_over_sets(tiny):
    pairs = dsmopt.load_benchmark("pairs.tsv")
    halves, vectors = [pairs.subset(range(20)), pairs.subset(range(20, 40))], tiny.parents[0] / "vectors.txt"
    vectors.write_bytes((Path(__file__).parents[1] / "spec/pipeline-vectors.txt").read_bytes())
    space = {"VecSim": ["Cos", "L1"], "FeatTransf": "NoTransf", "MinWFWeight": "NoLimit"}
    study = {"source": dsmopt.load(vectors), "objective": "pearson", "benchmarks": {"phase2": halves}, "space": space}
    run = run_alone(study, search="grid")
    expected = (
        sum(dsmopt.evaluate(vectors, half, run.configs(run.trials()), unknown="drop")["pearson"] for half in halves) / 2
    )
    assert run.trials()["score"].tolist() == pytest.approx(expected.tolist())
    assert run.parameters == ["VecSim", "FeatTransf", "VecNorm", "MinWFWeight"]


def test_questions_work_in_both_phases(tiny):
    words = dsmopt.load_benchmark("pairs.tsv").words
    Path("pairs.tsv").write_text(
        "".join(" | ".join(words[at : at + 3 * step + 1 : step]) + "\n" for step in (1, 2, 3, 4) for at in range(16))
    )
    run = run_alone(tiny)
    assert run.trials()["score"].equals(run.trials()["accuracy"])
    assert {"MaxA", "AvgA", "T10A"} == set(run.measures().filter(regex="^(Max|Avg|T10)"))


def test_constant_similarities_score_zero(tiny):
    vectors = dsmopt.Vectors(np.ones((2, 3)), ["a", "b"])
    pairs = dsmopt.load_benchmark([("a", "b", 1), ("b", "a", 2), ("a", "b", 3)])
    run = run_alone({"source": vectors, "benchmarks": {"phase1": pairs, "phase2": pairs}, "space": {"VecSim": "Cos"}})
    assert set(run.trials()["score"]) == {0}


def test_a_study_in_which_nothing_applies_says_so_and_can_be_read(tiny):
    space = {name: listed[0] for name, listed in space_of(tiny).items()} | {"VecSim": "Lin", "DimRed": "SVD 5"}
    study = {"source": "counts.tsv", "benchmarks": {"phase2": "pairs.tsv"}, "space": space}
    with pytest.raises(DsmoptError, match=r"no winner.*after SVD"):
        run_alone(study, search="grid")
    [run] = load_runs(study)
    assert (run.winner, run.score, run.progress()) == (None, None, {"phase2": (1, 1)})
    assert run.measures().empty


@pytest.mark.parametrize("version", [1, 2])
def test_a_store_of_each_format_opens_and_resumes(tiny, version):
    """The fixture is the tiny study, stopped after phase one. Never write it again: add one for a new format."""
    Path("old.db").write_bytes(gzip.decompress((FIXTURES / f"store-{version}.db.gz").read_bytes()))
    [run] = load_runs(tiny, "old.db")
    first = run.trials("phase1")
    assert (len(first), run.finished) == (152, False)
    run = run_alone(tiny, "old.db")
    # The file names no rule for unknown words, and the run goes on under the default of its day.
    assert (run.record.format, run.unknown) == (FORMAT, "zero" if version == 1 else "drop")
    edit(tiny, "[benchmarks]", f'unknown = "{run.unknown}"\n[benchmarks]')
    fresh = run_alone(tiny)
    assert run.trials("phase1").equals(first)
    assert (run.evaluations, run.winner, run.score) == (fresh.evaluations, fresh.winner, pytest.approx(fresh.score))


def test_a_later_format_is_refused(tiny, monkeypatch):
    run = stopped_after_one_write(tiny, monkeypatch)
    run.record.format = FORMAT + 1
    run.save()
    with pytest.raises(DsmoptError, match=rf"format {FORMAT + 1}.*Upgrade"):
        run_alone(tiny)
