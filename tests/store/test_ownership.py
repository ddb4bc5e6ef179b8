"""Two study files never pass for one, and a moved or edited file still finds its run."""

import gzip
import shutil
from pathlib import Path

import optuna
import pytest

import dsmopt
from dsmopt.errors import DsmoptError
from dsmopt.store.deleting import delete_run
from dsmopt.store.runs import load_runs
from tests.support.launching import edit, run_alone
from tests.support.studies import write_tiny_study

QUICK = {"search": "random", "trials": 3}
FORMAT_1 = Path(__file__).parents[1] / "runs/fixtures/store-1.db.gz"


def study_in(folder, *, other_data=False):
    Path(folder).mkdir()
    study = write_tiny_study(Path(folder))
    if other_data:
        edit(Path(folder, "counts.tsv"), "\t617", "\t618")
    return study


@pytest.mark.parametrize("other_data", [False, True])
def test_another_file_of_the_same_name_is_refused(tiny, other_data):
    run_alone(tiny, **QUICK)
    other = study_in("b", other_data=other_data)
    for use in (run_alone, load_runs, dsmopt.results, dsmopt.write_report, dsmopt.load_model):
        with pytest.raises(DsmoptError, match=r"another study file, .*tiny.toml. To keep both, put name =") as error:
            use(other)
        assert "dsmopt delete" not in str(error.value)
    edit(other, 'name = "tiny"', 'name = "second"')
    run_alone(other, **QUICK)
    assert [run.evaluations for run in load_runs(None)] == [3, 3]


def test_a_moved_and_edited_file_finds_its_run_and_then_owns_it(tiny):
    run_alone(study_in("a"), **QUICK)
    Path("a").rename("moved")
    moved = Path("moved/tiny.toml")
    edit(moved, "[benchmarks]", '[benchmarks]\ntest = "men"')
    with pytest.raises(DsmoptError, match="other data"):
        load_runs(study_in("b", other_data=True))
    assert run_alone(moved, **QUICK).evaluations == 3
    with pytest.raises(DsmoptError, match="moved"):
        load_runs(tiny)


def test_a_file_that_has_moved_without_its_data_finds_its_run(tiny):
    run_alone(tiny, **QUICK)
    Path("elsewhere").mkdir()
    assert len(dsmopt.results(tiny.rename("elsewhere/tiny.toml"))) == 3


def test_a_copy_of_the_whole_folder_finds_the_runs_in_its_own_store(tiny):
    run_alone(study_in("a"), "a/store.db", **QUICK).store.database.close()
    shutil.copytree("a", "b")
    assert len(dsmopt.results("b/tiny.toml", storage="b/store.db")) == 3


def test_a_run_of_format_1_is_known_by_its_data(tiny):
    Path("old.db").write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    assert load_runs(tiny, "old.db")[0].evaluations == 152
    with pytest.raises(DsmoptError, match="other data"):
        load_runs(study_in("b", other_data=True), "old.db")


@pytest.mark.parametrize("copy", ["000-copy", "999", "copy/000"])
def test_a_copied_study_is_neither_counted_nor_deleted(tiny, copy):
    run = run_alone(tiny, **QUICK)
    storage, name = run.store.for_optuna(), f"{run.prefix}phase2/{copy}"
    optuna.copy_study(from_study_name=run.studies()[0], from_storage=storage, to_storage=storage, to_study_name=name)
    [run] = load_runs(tiny)
    assert (run.evaluations, len(run.trials()), run.finished) == (3, 3, True)
    delete_run(run)
    assert optuna.get_all_study_names(storage) == [name]
