import csv
import io
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsmopt.report.tables import to_latex, write_csv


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


@given(st.text("\\{}$&#%_^~[]*\n ab"))
def test_latex_has_no_markup_from_a_cell(word):
    row = to_latex(pd.DataFrame({"word": [word]})).splitlines()[4].removesuffix(r" \\")
    assert re.fullmatch(r"([ ab]|\\[{}$&#%_]|\\text[a-z]+\{\}|\{[][*]\})*", row)
