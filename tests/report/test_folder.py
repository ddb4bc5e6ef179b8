import json
import shutil
from pathlib import Path

import pytest

from dsmopt import DsmoptError, DsmoptWarning
from dsmopt.report.folder import ReportFolder
from dsmopt.study.study import open_study

pytestmark = pytest.mark.filterwarnings("error::dsmopt.DsmoptWarning")
FILES = {"methods.txt": "ours", "test-scores.csv": "ours", "index.html": "ours"}
NEWER = dict.fromkeys(FILES, "newer")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(file="a/study.toml", name="study"):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(f'name = "{name}"\nsource = "demo"\n[benchmarks]\nsplit = "men"\n')
    return open_study(file)


def write(study, files=FILES, output=None):
    folder = ReportFolder.of(study, output)
    folder.write(files, "digest")
    return folder.path


def texts(folder):
    return {file.name: file.read_text() for file in Path(folder).glob("[!.]*") if file.is_file()}


def test_users_files_under_the_reports_names_stay():
    Path("methods.txt").write_text("mine")
    Path("test-scores.csv").write_text("cat,dog,7")
    for files in (FILES, NEWER):
        with pytest.warns(DsmoptWarning, match="methods.txt, test-scores.csv"):
            write(study(), files, ".")
    assert texts(".") == {"methods.txt": "mine", "test-scores.csv": "cat,dog,7", "index.html": "newer"}


def test_what_the_user_edited_stays_and_what_is_outdated_goes():
    folder = write(study(), FILES | {"old.csv": "ours", "noted.csv": "ours"})
    (folder / "methods.txt").write_text("edited")
    (folder / "noted.csv").write_text("edited")
    with pytest.warns(DsmoptWarning, match="methods.txt"):
        write(study(), NEWER)
    assert texts(folder) == NEWER | {"methods.txt": "edited", "noted.csv": "edited"}


def test_a_users_own_page_stays():
    Path("index.html").write_text("mine")
    with pytest.raises(DsmoptError, match="not a report"):
        write(study(), output=".")
    assert texts(".") == {"index.html": "mine"}


@pytest.mark.parametrize("name", ["study", "other"])
def test_two_studies_never_report_over_each_other(name):
    first = write(study())
    with pytest.raises(DsmoptError, match=r"another study.*a.study\.toml.*--output"):
        write(study("b/study.toml", name), NEWER, first)
    second = write(study("b/study.toml", name), NEWER)
    assert (texts(first), texts(second)) == (FILES, NEWER)
    assert write(study("b/study.toml", name), NEWER) == second


def test_a_moved_study_file_and_a_copied_project_keep_their_reports(tmp_path, tmp_path_factory, monkeypatch):
    folder = write(study())
    Path("a/study.toml").unlink()
    assert write(study("b/moved.toml")) == folder
    monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path_factory.mktemp("elsewhere") / "copy"))
    assert write(study("b/moved.toml"), NEWER) == folder


def test_an_interrupted_report_is_completed():
    folder = write(study())
    with pytest.MonkeyPatch.context() as patch:
        replace = Path.replace
        patch.setattr(Path, "replace", lambda file, to: 1 / 0 if to.name == "index.html" else replace(file, to))
        with pytest.raises(ZeroDivisionError):
            write(study(), NEWER)
    assert not ReportFolder.of(study(), None).shows("digest")
    assert texts(write(study())) == texts(folder) == FILES


def test_a_report_that_lacks_parts_deletes_no_table_and_may_replace_it_later():
    folder = write(study())
    ReportFolder.of(study(), None).write({"index.html": "lacking"}, "")
    assert texts(folder) == FILES | {"index.html": "lacking"}
    assert texts(write(study(), NEWER)) == NEWER


def test_a_folder_with_the_record_of_release_0_3_is_replaced_and_one_without_a_record_stays():
    folder = Path("reports/study")
    folder.mkdir(parents=True)
    for name in [*FILES, "gone.csv"]:
        (folder / name).write_text("old")
    assert write(study()) == Path("reports/study-2")
    checksum = "cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4"
    record = {"format": 1, "study": "study", "file": "../../a/study.toml", "digest": "7f3a"}
    record["checksums"] = {name: [checksum] for name in [*FILES, "gone.csv"]}
    (folder / ".dsmopt-report.json").write_text(json.dumps(record))
    assert texts(write(study(), NEWER)) == texts(folder) == NEWER
