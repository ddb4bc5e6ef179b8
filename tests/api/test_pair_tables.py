import csv
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font
from openpyxl.worksheet.formula import ArrayFormula

import dsmopt

VECTORS = {"cat": [1, 0], "dog": [4, 3], "ice": [0, 2], "cream": [3, 0], "hot_dog": [3, 4]}


@pytest.fixture(scope="module")
def model():
    return dsmopt.load_model(VECTORS)


def scored(model, folder, text, **options):
    (folder / "pairs.csv").write_text(text, encoding="utf-8")
    dsmopt.add_similarities(model, folder / "pairs.csv", output := io.StringIO(), **options)
    return output.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("prime,target\ncat,dog\ncat,yak\n,dog\n", "prime,target,similarity\ncat,dog,0.8\ncat,yak,\n,dog,\n"),
        ("cat\tdog\t7.50\n", "word1,word2,column3,similarity\ncat,dog,7.50,0.8\n"),
        ("id;prime;target;rt\n007;cat;dog;-0,5\n", "id;prime;target;rt;similarity\n007;cat;dog;-0,5;0,8\n"),
        ("word1,word2,similarity\ncat,dog,9\n", "word1,word2,similarity,similarity_2\ncat,dog,9,0.8\n"),
        ("prime,target,n\ncat,dog,2,,\n\ncat,dog\n", "prime,target,n,similarity\ncat,dog,2,0.8\n\ncat,dog,,0.8\n"),
        ("prime,target,n\ncat,dog,=1+1\n", "prime,target,n,similarity\ncat,dog,'=1+1,0.8\n"),
        ("prime,target\ncats,dog\n", "prime,target,similarity,similarity_note\ncats,dog,0.8,used cat for cats\n"),
    ],
)
def test_a_table_comes_back_whole(model, tmp_path, text, expected):
    assert scored(model, tmp_path, text) == expected


@given(st.lists(st.tuples(st.sampled_from(["cat", "yak"]), st.text('ab ,;"\nő', max_size=6)), min_size=1, max_size=8))
def test_any_further_text_stays_with_its_row(model, tmp_path_factory, rows):
    given_rows = [["a", "b", "remark"], *([word, "dog", f"x{remark}"] for word, remark in rows)]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(given_rows)
    found = list(csv.reader(io.StringIO(scored(model, tmp_path_factory.mktemp("t"), text.getvalue(), columns="a,b"))))
    assert [row[:3] for row in found] == given_rows
    assert [row[3] for row in found[1:]] == ["0.8" if word == "cat" else "" for word, _ in rows]


def test_a_workbook_keeps_its_sheets_formats_and_the_values_of_its_formulas(model, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    tab = book.create_sheet("Items & more")
    for row in (["prime", "target", "rt"], ["cat", "dog", "=1+1"], ["cat", "yak", 0.25], ["cats", "dog", 3]):
        tab.append(row)
    tab["C1"].font, tab["C3"].number_format, tab["F2"].font = Font(bold=True), "0%", Font(italic=True)
    book.save(tmp_path / "unsaved.xlsx")
    with zipfile.ZipFile(tmp_path / "unsaved.xlsx") as old, zipfile.ZipFile(tmp_path / "in.xlsx", "w") as new:
        for name in old.namelist():  # as a spreadsheet would store the formula's value
            new.writestr(name, old.read(name).replace(b"<f>1+1</f><v></v>", b"<f>1+1</f><v>2</v>"))

    dsmopt.add_similarities(model, tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    result = openpyxl.load_workbook(tmp_path / "out.xlsx")
    tab = result["Items & more"]
    assert [cell.value for cell in tab["D"]] == ["similarity", 0.8, None, 0.8]
    assert (tab["E4"].value, tab["C2"].value, tab["C3"].number_format) == ("used cat for cats", "=1+1", "0%")
    assert tab["D1"].font.bold
    assert result.active["A1"].value == "Notes"
    assert openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True)["Items & more"]["C2"].value == 2


def test_text_stays_text_in_a_new_workbook_and_no_file_is_replaced_unasked(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v.txt").write_text("cat 1 0\ndog 4 3\ncow 3 4\n")
    (tmp_path / "in.csv").write_text("id,x,y,rt,remark\n007,cat,dog,612.5,=1+1\n")
    arguments = ["similarity", "v.txt", "--file", "in.csv", "--columns", "x,y", "--output"]
    cli(*arguments, "out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in cells] == ["007", "cat", "dog", 612.5, "=1+1", 0.8]
    assert cells[4].data_type == "s"
    with pytest.raises(SystemExit, match="one of the inputs"):
        cli(*arguments, "in.csv")


@pytest.mark.parametrize("last", ["formulas", "array", "merged"])
def test_the_new_column_comes_after_cells_that_show_nothing(model, tmp_path, last):
    book = openpyxl.Workbook()
    for row in (["prime", "target"], ["cat", "dog"], ["dog", "cat"]):
        book.active.append(row)
    if last == "merged":
        book.active.merge_cells("C2:C3")
    else:
        book.active["C2"] = '=""' if last == "formulas" else ArrayFormula("C2:C3", '=""')
    book.save(tmp_path / "unsaved.xlsx")
    with zipfile.ZipFile(tmp_path / "unsaved.xlsx") as old, zipfile.ZipFile(tmp_path / "in.xlsx", "w") as new:
        for name in old.namelist():  # as a spreadsheet would store the empty result
            new.writestr(name, old.read(name).replace(b'<c r="C2"><f', b'<c r="C2" t="str"><f'))

    dsmopt.add_similarities(model, tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    tab = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in tab["D"]] == pytest.approx(["similarity", 0.8, 0.8])
    assert (tab["C2"].data_type == "f") == (last != "merged")


@pytest.mark.parametrize(
    ("title", "cells", "expected"),
    [
        ("id", ["1.1", "1.10"], ["1.1", "1.10"]),
        ("id", ["1.0", "1.1"], ["1.0", "1.1"]),
        ("id", ["1", "2"], [1, 2]),
        ("part", ["1.9", "1.10"], ["1.9", "1.10"]),
        ("zip", ["01234", "91234"], ["01234", "91234"]),
        ("tweet", ["1234567890123456789", "1"], ["1234567890123456789", "1"]),
        ("rt", ["612.5", "590.0"], [612.5, 590]),
        ("rating", ["7.50", "3.25"], [7.5, 3.25]),
    ],
)
def test_labels_that_look_like_numbers_stay_as_written(model, tmp_path, title, cells, expected):
    (tmp_path / "in.csv").write_text(f"{title},prime,target\n" + "".join(f"{cell},cat,dog\n" for cell in cells))
    dsmopt.add_similarities(model, tmp_path / "in.csv", tmp_path / "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]] == [title, *expected]


def test_a_phrase_is_the_mean_of_its_parts_unless_the_source_has_it_whole(model):
    pairs = [("ice cream", "dog"), ("Ice-creams", "cat"), ("hot dog", "cat"), ("ice yak", "cat"), ("-ice", "cat")]
    estimates = model.estimate(pairs)
    assert estimates.similarities == pytest.approx([1.4 / 2**0.5, 0.5**0.5, 0.6, np.nan, np.nan], nan_ok=True)
    assert estimates.notes[:2] == ["used ice + cream for ice cream", "used ice + cream for Ice-creams"]
    assert estimates.unknown == ["ice yak", "-ice"]
    assert model.similarities(pairs[:3]).tolist() == estimates.similarities[:3].tolist()


@pytest.mark.parametrize("config", ["Cos-PPmi", "VecSim=Lin,VecNorm=L1", "VecSim=Pears", "VecSim=L1,DimRed=SVD 6"])
def test_phrases_go_through_the_model_s_own_measure(finished, config):
    model = dsmopt.load_model(finished.counts, config)
    others = ["wordab", "wordcd", "wordek"]
    doubled = model.estimate([("wordaa wordaa", other) for other in others]).similarities
    assert doubled == pytest.approx(model.similarities([("wordaa", other) for other in others]))


@pytest.mark.parametrize("crowding", ["Ignore", "Scale 5", "CSLS 5"])
def test_phrases_go_through_the_steps_after_the_measure(topic_counts, crowding):
    model = dsmopt.load_model(topic_counts, f"DimRed=SVD 6,Basis=2000,CoOccur=1.5,Crowding={crowding}")
    word, *others = model.words()
    doubled = model.estimate([(f"{word} {word}", other) for other in others]).similarities
    assert doubled == pytest.approx(model.similarities([(word, other) for other in others]), abs=1e-5)
