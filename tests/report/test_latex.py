import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsmopt.model.parameters import settings
from dsmopt.report.latex import to_latex
from tests.report.typesetting import too_large


def random_table(random):
    rows, columns = random.choice([1, 8, 33, 44, 90]), {}
    texts = [settings("VecSim"), settings("Weight"), ["W" * 70, "a&b_{c}%", "one two three " * 4], ["cat", "mum"]]
    for number in range(random.integers(1, 14)):
        name = f"{random.choice(['H', 'rank by rating', 'MinWFWeight', 'test H: wordsim-353'])} {number}"
        is_text = random.random() < 0.4
        columns[name] = random.choice(texts[random.integers(4)], rows) if is_text else random.normal(size=rows)
    return pd.DataFrame(columns)


@pytest.mark.parametrize("points", [10, 11, 12])
def test_any_table_fits_an_a4_text_block(tmp_path, points):
    random = np.random.default_rng(points)
    files = [tmp_path / f"table{number}.tex" for number in range(25)]
    for number, file in enumerate(files):
        file.write_text(to_latex(random_table(random), cut=number % 3 > 0))
    assert too_large(files, tmp_path, points) == []


def test_a_cut_table_says_so_and_another_loses_no_cell():
    table = pd.DataFrame(np.arange(100 * 20).reshape(100, 20) + 0.5, columns=list("abcdefghijklmnopqrst"))
    assert {float(cell) for cell in re.findall(r"\d+\.500", to_latex(table))} == set(table.to_numpy().flat)
    cut = to_latex(table, cut=True)
    (rows,) = re.findall(r"The first (\d+) of 100 rows", cut)
    assert {float(cell) for cell in re.findall(r"\d+\.500", cut)} == set(table.head(int(rows)).to_numpy().flat)
    assert "rows" not in to_latex(table.head(3), cut=True)


@given(st.text("\\{}$&#%_^~[]*\n ab", max_size=15))
def test_latex_has_no_markup_from_a_cell(word):
    row = to_latex(pd.DataFrame({"word": [word]})).splitlines()[4].removesuffix(r" \\")
    assert re.fullmatch(r"([ ab]|\\[{}$&#%_]|\\text[a-z]+\{\}|\{[][*]\})*", row)
