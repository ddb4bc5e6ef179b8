import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsmopt import DsmoptError
from dsmopt.report.tables import csv_text, save_table, write_csv


def written(frame, delimiter=","):
    text = io.StringIO(newline="")
    write_csv(frame, text)
    return list(csv.reader(io.StringIO(text.getvalue(), newline=""), delimiter=delimiter))


@pytest.mark.parametrize("dtype", [object, "category", "string"])
@pytest.mark.parametrize("word", ["=1+1", "+A1", "-ing", "@SUM(A1)", " =1", "\tx", "-1+A1"])
def test_a_formula_stays_text(word, dtype):
    frame = pd.DataFrame({word: pd.Series([word, "cat"], dtype=dtype), "h": [-0.25, 0.5]})
    assert written(frame) == [[f"'{word}", "h"], [f"'{word}", "-0.25"], ["cat", "0.5"]]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_any_text_comes_back_from_csv_in_one_cell(word):
    assert written(pd.DataFrame({"word": [word], "n": [1]}))[1] in ([word, "1"], [f"'{word}", "1"])


@given(st.lists(st.floats(), min_size=1, max_size=20))
def test_numbers_are_spelt_as_pandas_spells_them(numbers):
    frame = pd.DataFrame({"x": numbers, "n": pd.array([None, *range(1, len(numbers))], "Int64"), "yes": True})
    assert csv_text(frame) == frame.to_csv(index=False, lineterminator="\n")


SCORES = pd.DataFrame({"benchmark": ["b"], "model": ["m"], "metric": ["h"], "score": [0.5], "signature": ["s"]})
UNSEALED = "\\begin{tabular}{lllr}\n\\toprule\nbenchmark & model & metric & score \\\\\n\\midrule\n\\end{tabular}\n"


@pytest.mark.parametrize("name", ["table.csv", "table.tex"])
def test_an_earlier_table_is_replaced(tmp_path, name):
    save_table(SCORES, tmp_path / name)
    save_table(SCORES.assign(score=0.625), tmp_path / name)
    assert "0.625" in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("own.tex", "\\begin{tabular}{ll}\nmy & table\n\\end{tabular}\n"),
        ("own.tex", UNSEALED + "My own words.\n"),
        ("own.csv", "cat,dog,7\n"),
        ("own.csv", "benchmark,model,metric,score\nmen,word2vec,h,0.7\n"),
        ("own.csv", "benchmark,model,metric,score,signature,my notes\n"),
    ],
)
def test_a_users_own_table_is_left_alone(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(DsmoptError, match="left alone"):
        save_table(SCORES, tmp_path / name)
    assert (tmp_path / name).read_text() == text


def test_an_edited_latex_table_is_left_alone(tmp_path):
    save_table(SCORES, file := tmp_path / "table.tex")
    file.write_text(file.read_text().replace("0.500", r"\textbf{0.500}"))
    with pytest.raises(DsmoptError, match="was edited"):
        save_table(SCORES, file)
