"""Tables read whole, their numbers, and lists of words."""

import csv
import json
import time
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt import DsmoptError
from dsmopt.data.tables.json_records import json_records
from dsmopt.data.tables.labels import read_labels, read_word_list
from dsmopt.data.tables.numbers import number
from dsmopt.data.tables.reading import read_sheet
from dsmopt.data.tables.word_pairs import read_pair_sheet

pytestmark = pytest.mark.filterwarnings("error::dsmopt.errors.DsmoptWarning")


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(*rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize("header", ["prime,target", "Cue,Response", "item_1,item_2", "term,synonym", "A,B"])
def test_a_header_is_no_pair(saved, header):
    table = read_pair_sheet(saved(f"{header}\ncat,dog\nsun,moon\n"))
    assert (table.pairs, table.sheet.header) == ([("cat", "dog"), ("sun", "moon")], 0)


def test_every_row_is_kept_with_its_line(saved):
    sheet, columns, pairs = read_pair_sheet(
        saved('# pilot\nid;eins;zwei;rt;why\n1;cat; dog;0,5;"a\nb"\n\n2;sun;;7;\n'), "eins,3"
    )
    assert (columns, pairs) == ((1, 2), [("cat", "dog"), ("sun", "")])
    assert (sheet.header, list(sheet.body), list(sheet.lines)) == (1, [2, 4], [1, 2, 3, 5, 6])
    assert (sheet.rows[2][4], sheet.separator, sheet.decimal_comma) == ("a\nb", ";", True)


def test_a_short_first_row_is_data_and_a_long_one_an_error(saved):
    assert read_pair_sheet(saved("prime,target,n\ncat,dog\nsun,moon,2\n")).pairs == [("cat", "dog"), ("sun", "moon")]
    with pytest.raises(DsmoptError, match=r"line 3.*more cells than the header"):
        read_pair_sheet(saved("prime,target\ncat,dog\n1,000,cat\nsun,moon\n"))


cells = st.from_regex(r"[fgñ]{1,3}([ ,;'\"\n-][fgñ]{1,3})?", fullmatch=True)


@given(st.lists(st.lists(cells, min_size=3, max_size=3), min_size=1, max_size=8), st.sampled_from("\t,;"))
def test_any_csv_comes_back_whole(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "whole.csv"
    rows = [["prime", "target", "why"], *rows]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert read_pair_sheet(path).sheet.rows == rows


def test_time_grows_with_the_rows(saved):
    path = saved("cat,dog\n" * 50_000)
    start = time.process_time()
    assert len(read_pair_sheet(path).pairs) == 50_000
    assert time.process_time() - start < 3  # a quadratic reader takes minutes


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1,5", 1.5), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234", 1234), ("1,234,567", 1234567), ("−２", -2)],
)
def test_numbers_as_people_write_them(cell, value):
    assert number(cell) == value


# The same three numbers as ratings, as triples, as a table of counts and as vectors.
TABLES = {
    "ratings": ("cat;dog;{}\ncat;cow;{}\ncat;sun;{}\n", lambda path: list(dsmopt.load_benchmark(path).ratings)),
    "triples": ("cat;pet;{}\ncat;fur;{}\ncat;paw;{}\n", lambda path: dsmopt.load(path).matrix.data.tolist()),
    "counts": ("word;pet;fur;paw\ncat;{};{};{}\n", lambda path: dsmopt.load(path, kind="counts").matrix.data.tolist()),
    "vectors": ("cat;{};{};{}\n", lambda path: dsmopt.load(path).take([0])[0].tolist()),
    "words last": ("x;y;word\n{};1;cat\n{};1;dog\n{};1;cow\n", lambda path: dsmopt.load(path).matrix[:, 0].tolist()),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("numbers", ["850 1,234 612.5", "850 1.200 3", "850 1,234 3", "0,5 1.200 3", "8 1.000 3"])
def test_an_ambiguous_number_is_refused(saved, table, separator, numbers):
    pattern, read = TABLES[table]
    with pytest.raises(DsmoptError, match=rf"line \d.*'{numbers.split()[1]}' may have a decimal or a thousands"):
        read(saved(pattern.replace(";", separator).format(*numbers.split())))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("numbers", ["8 1,234 0,5", "8 1.234 0.5", "8,000 1,234 0,500"])
def test_other_numbers_show_the_decimal_mark(saved, table, numbers):
    pattern, read = TABLES[table]
    assert read(saved(pattern.format(*numbers.split()))) == [8, 1.234, 0.5]


def test_a_number_in_a_workbook_or_from_python_is_never_ambiguous(workbook):
    rows = [("cat", "dog", 1.234), ("cat", "sun", 850)]
    assert dsmopt.load_benchmark(workbook(*rows)).ratings == dsmopt.load_benchmark(rows).ratings == (1.234, 850)


def test_formulas_count_by_their_stored_values(workbook, tmp_path):
    path = workbook(["word1", "word2", "anna", "mean"], ["cat", "dog", 9, "=C2/2"], ["cat", "sun", 1, "=C3/2"])
    with pytest.raises(DsmoptError, match=r"cell D2.*formula =C2/2 but not its value"):
        dsmopt.load_benchmark(path)
    assert dsmopt.load_benchmark(path, columns="1,2,anna").ratings == (9, 1)

    with zipfile.ZipFile(path) as empty, zipfile.ZipFile(tmp_path / "calculated.xlsx", "w") as calculated:
        for name in empty.namelist():
            content = empty.read(name).replace(b"<v />", b"<v/>").replace(b"<v></v>", b"<v/>")
            calculated.writestr(name, content.replace(b"<v/>", b"<v>4.5</v>", 1).replace(b"<v/>", b"<v>0.5</v>"))
    assert dsmopt.load_benchmark(tmp_path / "calculated.xlsx").ratings == (4.5, 0.5)


def test_an_error_cell_is_no_word(workbook, saved):
    for path in (workbook(["cat", "dog", 9], ["#N/A", "sun", 1]), saved("cat,dog,9\n#N/A,sun,1\n")):
        with pytest.raises(DsmoptError, match=r"cell A2.*#N/A"):
            dsmopt.load_benchmark(path)


@pytest.mark.parametrize(
    "text",
    [
        "the\nof\nand",
        "the, of, and\n",
        "the, of,\nand\n",
        "the of and",
        "the 9\n\nof 7\nand 5",
        "the,9\nof,7\nand,5\n",
        'word;freq\n"the";"9.000"\nof;7\nand;5\n',
        "rank\tword\tper million\n1\tthe\t9.5\n2\tof\t7.25\n3\tand\t5\n",
        '"","x"\n"1","the"\n"2","of"\n"3","and"\n',
        '"x"\n"the"\n"of"\n"and"\n',
        "# My list\nthe,,\nof,,\n\nand,,\n",
        " | Snowball's\nthe  | article\nof\nand\n",
    ],
)
def test_a_word_list_as_people_save_it(saved, text):
    assert read_word_list(saved(text)) == ["the", "of", "and"]


def test_marks_and_numbers_can_be_listed(saved, workbook):
    words = ["the", ",", "#", ";", "1,000", "sea lion", "1984", "word"]
    assert read_word_list(saved("\n".join(words))) == read_labels(saved("\n".join(words))) == words
    assert read_word_list(workbook(["the"], ["of"])) == ["the", "of"]
    assert read_labels(saved("the,9\nof,7\n")) == ["the", "of"]


TEXTS = ["\nIt starts on the next line, truly", "# A heading", "long\n" * 150, 'She said "no"; he left', "// a path"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json"])
def test_any_texts_come_back_from_a_table(tmp_path, suffix):
    frame, path = pd.DataFrame({"text": TEXTS, "label": list("ababa")}), tmp_path / f"table.{suffix}"
    if suffix.startswith("json"):
        frame.to_json(path, orient="records", lines=suffix == "jsonl")
    else:
        frame.to_csv(path, index=False, sep="," if suffix == "csv" else "\t")
    sheet = read_sheet(path)
    assert [sheet.rows[row] for row in sheet.body][-5:] == frame.to_numpy().tolist()


@given(st.lists(st.dictionaries(st.text(max_size=3), st.text(max_size=9) | st.integers() | st.none()), min_size=1))
def test_json_records_may_be_cut_anywhere(records):
    for text in (json.dumps(records, indent=1), "\n".join(map(json.dumps, records))):
        assert list(json_records([text[:5], *text[5:]], "file")) == records
