"""Categories and yes-or-no pairs, and tables that must not pass for any benchmark."""

from itertools import zip_longest

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt import Benchmark, DsmoptError, DsmoptWarning

pytestmark = pytest.mark.filterwarnings("error::dsmopt.errors.DsmoptWarning")

CLASSES = {
    "beasts": ["cat", "dog", "sea lion", "yak"],
    "heavens": ["sun", "moon", "star", "comet"],
    "ores": ["iron", "tin", "gold", "zinc"],
    "kin": ["aunt", "uncle", "niece"],
}
MEMBERS = sorted((word, name) for name, words in CLASSES.items() for word in words)
RELATED = [("cat", "feline"), ("sun", "star"), ("big", "large"), ("car", "auto")]


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "set.csv").write_text(text, encoding="utf-8")
        return dsmopt.load_benchmark(tmp_path / "set.csv", **options)

    return from_text


def in_rows(header, pattern):
    return header + "".join(pattern.format(*member, n=n) + "\n" for n, member in enumerate(MEMBERS))


def in_columns(classes, separator=","):
    return "".join(separator.join(row) + "\n" for row in [classes, *zip_longest(*classes.values(), fillvalue="")])


@pytest.mark.parametrize(
    "text",
    [
        in_rows("word,category\n", "{},{}"),
        in_rows("Class;Word\n", "{1};{0}"),
        in_rows(",word,category,frequency\n", "{n},{},{},7{n}"),
        in_rows("word\tgloss\tcategory\n", "{0}\ta {0}\t{1}"),
        in_rows("", "{}\t{}"),
        in_rows("", "{1},{0}"),
        in_rows("word,category\n", "{},{}").replace("zinc,ores", "zinc,Ores "),
        in_columns(CLASSES),
        in_columns(CLASSES | {"Remarks": ["checked", "checked"]}),
        in_columns(CLASSES, "\t").replace("\t\n", "\n"),
    ],
)
def test_layouts_of_categories(read, text):
    assert read(text).fingerprint == Benchmark.from_categories("set", CLASSES).fingerprint


def test_categories_from_a_folder_a_workbook_and_python(tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/README").write_text("These lists were written for a test, and this line is none of them.")
    for name, words in CLASSES.items():
        (tmp_path / f"lists/{name}.txt").write_text("\r\n".join(words))
    wide = pd.DataFrame({name: pd.Series(words) for name, words in CLASSES.items()})
    wide.to_excel(tmp_path / "wide.xlsx", index=False)
    long = pd.DataFrame(MEMBERS, columns=["word", "category"])
    for given_as in (tmp_path / "lists", tmp_path / "wide.xlsx", wide, long, CLASSES, dict(MEMBERS), MEMBERS):
        assert sorted(dsmopt.load_benchmark(given_as).members) == MEMBERS
    (tmp_path / "lists/novel.txt").write_text(
        "It rained all day, as it does here, and so we stayed in.".replace(",", "")
    )
    with pytest.raises(DsmoptError, match=r"novel\.txt is not a list"):
        dsmopt.load_benchmark(tmp_path / "lists")


def test_equal_columns_are_categories_by_their_names_or_on_request(read):
    equal = CLASSES | {"kin": [*CLASSES["kin"], "son"]}
    with pytest.raises(DsmoptError, match=r"synonym question, or each column a category.*`kind`"):
        read(in_columns(equal))
    assert read(in_columns(equal), kind="categories").classes.keys() == equal.keys()
    assert len(read(in_columns(equal), kind="questions")) == 5
    for names in (map(str.title, equal), ["animals", "sky", "metals", "kin"]):
        assert len(read(in_columns(dict(zip(names, equal.values(), strict=True)))).classes) == 4


def test_an_unknown_header_is_no_category(read):
    with pytest.warns(DsmoptWarning, match="took line 1"):
        assert sorted(read(in_rows("sana,luokka\n", "{},{}")).members) == MEMBERS


words = st.from_regex(r"[bcñő]{2,4}( [bcñ]{2})?", fullmatch=True)


@given(st.lists(words, min_size=9, max_size=20, unique=True), st.sampled_from("\t,;"))
def test_rows_and_columns_give_the_same_categories(tmp_path_factory, listed, separator):
    classes = {"one": listed[:3], "two": listed[3:6], "three": listed[6:]}
    rows = [("word", "category"), *((word, name) for name in classes for word in classes[name])]
    path = tmp_path_factory.getbasetemp() / "categories.csv"
    for text in (in_columns(classes, separator), "\n".join(map(separator.join, rows))):
        path.write_text(text, encoding="utf-8")
        assert sorted(dsmopt.load_benchmark(path).members) == sorted(rows[1:])


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("Yes", "no"), ("TRUE", "FALSE"), ("related", "unrelated")])
@pytest.mark.parametrize("header", ["", "prime,target,condition\n"])
def test_yes_or_no_pairs(read, header, yes, no):
    benchmark = read(f"{header}cat,dog,{yes}\ncat,sun,{no}\nsun,moon,{yes}\ndog,moon,{no}\n")
    assert (benchmark.kind, benchmark.items[1], benchmark.ratings) == ("yes-no", ("cat", "sun"), (1, 0, 1, 0))


@pytest.mark.parametrize(("header", "rest"), [("", ""), ("term,synonym\n", ""), ("word1,word2,related\n", ",yes")])
def test_only_related_pairs_get_others_by_seed(read, header, rest):
    text = header + "".join(f"{first},{second}{rest}\n" for first, second in RELATED)
    assert read(text, seed=3).fingerprint == Benchmark.from_related("set", RELATED, seed=3).fingerprint


def test_reaction_times_beside_a_condition_are_the_ratings(read):
    text = "prime,target,condition,rt\ncat,dog,related,510\ncat,sun,unrelated,640\n"
    times = read(text, lower_is_similar=True)
    assert (times.ratings, times.lower_is_similar) == ((510, 640), True)
    assert read(text, columns="prime,target,condition").ratings == (1, 0)


JUDGED = (
    "IN:first\tIN:second\tIN:plural\tOUT:verdict\tSURE:verdict\n"
    "cat\tdog\tdogs\ttrue\t98.5%\ncat\tcow\tcows\ttrue\t71.0%\ncat\tsun\tsuns\tfalse\t99.1%\n"
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",word1,word2,relation\n0,cat,dog,coord\n1,cat,cow,coord\n2,cat,sun,random\n", "no rating column"),
        ("1,cat,dog,coord\n2,cat,cow,coord\n3,cat,sun,random\n", "no rating column"),
        ("word1,word2,id\ncat,dog,7\ncat,cow,3\n", "no rating column"),
        ("word,context,count\ncat,purr,7\ndog,bark,3\n", "no rating column"),
        ("word1,word2,anna\ncat,dog,\ncat,cow,\n", "no rating column"),
        (JUDGED, r"no rating column.*`columns`"),
        (" | dog | cow | sun\n", "line 1.*needs a word"),
        ("question,answer,a,b\n,dog,cow,sun\n", "line 2.*needs a word"),
        ("cat,dog,yes\ncat,cow,yes\ncat,sun,no\ndog,sun,no\ncat,yak,maybe\n", "line 5.*neither yes nor no"),
        ("word,category\ncat,pet\ndog,\nsun,sky\n", "line 3.*lacks its category"),
        ("big,large\nbig,huge\ncar,auto\ncar,motor\n", "categories, or related pairs"),
        ("noun,class1,class2\ncat,pet,animal\n", r"category could be in any.*`columns`"),
        ("term,synonym,definition\ncat,feline,pet\nsun,star,light\n", "no rating column"),
        ("".join(f"{word},{word}s,{word}let,plural\n" for word, _ in MEMBERS), "no rating column"),
        ("word,category,typicality\ncat,pet,6.5\nyak,pet,1.5\n", "categories, or pairs rated"),
        ("animals,cat,dog,cow\nfruit,fig,pear,plum\nkin,son,aunt,niece\n", "a row for each category"),
        ("the 900\nof 700\nand 500\n", "no second column of words"),
    ],
)
def test_nothing_is_a_benchmark_for_want_of_a_better_idea(read, text, message):
    with pytest.raises(DsmoptError, match=message):
        read(text)


def test_judgements_load_with_their_columns(read):
    assert read(JUDGED, columns="IN:first,IN:second,OUT:verdict").ratings == (1, 1, 0)


def test_real_priming_data_and_categories(real_data):
    related = real_data / "sets/priming/spp/spp_assoc-related_181205.csv.xz"
    effects = dsmopt.load_benchmark(related, columns="Prime,TargetWord,LDT 200ms Z Priming")
    assert (len(effects), effects.items[0], round(effects.ratings[0], 3)) == (1661, ("DISOWN", "abandon"), 0.441)
    assert sum(dsmopt.load_benchmark(related, columns="Prime,TargetWord").ratings) == 1661
    assert len(dsmopt.load_benchmark(real_data / "sets/categorisation/ap").classes) == 21
