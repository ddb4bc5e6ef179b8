"""Each format gives the counts of its text saved plainly, or is refused by name."""

import bz2
import csv
import gzip
import io
import json
import tarfile
import textwrap
import zipfile
from html import escape

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from dsmopt.data.corpora import read_corpus, streams
from dsmopt.data.corpora.formats import corpus_format
from dsmopt.errors import DsmoptError, DsmoptWarning

DOCUMENTS = [
    'Otters eat fish, crabs & "small" frogs by the café. They sleep on the river bank\nOwls hunt grey mice at night',
    "The old badger digs a deep hole; it hides there all day. Foxes watch it from the hill",
    "Herons wait in the cold water, and then they strike at a passing fish",
]
PLAIN = "\n".join(DOCUMENTS)
PARAGRAPHS = PLAIN.split("\n")
RECORDS = [
    {"id": number, "url": f"https://example.org/{number}", "title": "Field notes", "text": text}
    for number, text in enumerate(DOCUMENTS, 1)
]


def as_lines(records, **options):
    return "\n".join(json.dumps(record, **options) for record in records)


def as_table(records=RECORDS, header=True, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows([*([records[0]] if header else []), *(each.values() for each in records)])
    return text.getvalue()


def as_workbook(frame, **options):
    content = io.BytesIO()
    frame.to_excel(content, **options)
    return content.getvalue()


def as_sheets(*sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        for number, columns in enumerate(sheets):
            pd.DataFrame(columns).to_excel(book, sheet_name=f"part {number}")
    return content.getvalue()


def as_zip(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def as_tar(members, mode="w:gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text := text if isinstance(text, bytes) else text.encode())
            archive.addfile(member, io.BytesIO(text))
    return content.getvalue()


def in_elements(name, texts=PARAGRAPHS):
    return "\n".join(f"<{name}>{escape(text)}</{name}>" for text in texts)


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


MEMBERS = {"./c/a.txt": DOCUMENTS[0], "./c/b.jsonl.bz2": bz2.compress(as_lines(RECORDS[1:]).encode())}
BESIDE = {"README": "Read me first", "__MACOSX/._a.txt": "\0\5\26\7", "c/metadata.csv": as_table()}
REVIEWS = [{"review": escape(each).replace("\n", "<br />"), "stars": 5} for each in DOCUMENTS]
EITHER = [{"text": DOCUMENTS[0], "body": None}, *({"text": None, "body": each} for each in DOCUMENTS[1:])]
WRAPPED = [textwrap.fill(paragraph, 40) for paragraph in PARAGRAPHS]
TEI = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE TEI SYSTEM "tei.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>Field notes</title><p>Free to use</p></teiHeader>
<text><body><div><p><hi rend="big">O</hi>tters eat <name>fish</name>,<note>See below.</note> crabs &amp; "small"
  <choice><sic>forgs</sic><corr>frogs</corr></choice> by the caf&eacute;. They<lb/>sleep on the ri-
  <lb break="no"/>ver <unknown>bank</unknown></p><!-- a remark -->
{in_elements("p", PARAGRAPHS[1:])}</div></body></text></TEI>"""
HTML = f"""<!DOCTYPE html><html><head><title>Field notes</title><style>p {{color: red}}</style></head>
<body><nav><a href="/">Home page</a></nav><script>if (a < b) say("no")</script>
<p>Otters <b>eat</b> fish, crabs &amp; "small"\nfrogs by&nbsp;the caf&eacute;. They sleep on the river bank<br>
Owls hunt grey mice at night<ul><li>{DOCUMENTS[1]}<li>{DOCUMENTS[2]}</ul>"""

SAVED = {
    "wiki.00": ("json", as_lines(RECORDS)),
    "unescaped.jsonl": ("json", "\ufeff" + as_lines(RECORDS, ensure_ascii=False).replace("\n", "\r\n\r\n")),
    "gaps.jsonl": ("json", as_lines([*RECORDS, {"text": None, "score": float("nan")}, {"text": "\ud83d"}, {}])),
    "nested.jsonl": ("json", as_lines({"meta": {"by": "A. N. Other"}, "doc": {"prose": each}} for each in DOCUMENTS)),
    "lists.jsonl": ("json", as_lines({"paragraphs": each.split("\n")} for each in DOCUMENTS)),
    "renamed.jsonl": ("json", as_lines([RECORDS[0], *({"title": "Notes", "body": each} for each in DOCUMENTS[1:])])),
    "either.jsonl": ("json", as_lines(EITHER)),
    "either.csv": ("table", as_table(EITHER)),
    "renamed.xml": ("xml", f"<a><n>{in_elements('text', DOCUMENTS[:1])}</n>{in_elements('body', DOCUMENTS[1:])}</a>"),
    "renamed.xlsx": ("table", as_sheets({"text": DOCUMENTS[:1]}, {"answer": DOCUMENTS[1:]})),
    "logs.zip": ("raw", as_zip({"chat.log": DOCUMENTS[0], "sources.txt": DOCUMENTS[1], "a.txt": DOCUMENTS[2]})),
    "interview.txt": ("transcript", "\n".join(f"Speaker {at}:\t{each}" for at, each in enumerate(PARAGRAPHS))),
    "play.txt": ("transcript", "\n".join(f"[0:0{at}] {'AB'[at % 2]}: {each}" for at, each in enumerate(PARAGRAPHS))),
    "latin.xml": ("xml", TEI.replace("UTF-8", "ISO-8859-1").replace("&eacute;", "é").encode("latin-1")),
    "wide.xml": ("xml", TEI.replace("UTF-8", "UTF-16").encode("utf-16")),
    "latin.html": ("html", HTML.replace("<head>", "<meta charset=cp1252>").replace("&eacute;", "é").encode("cp1252")),
    "array.json": ("json", json.dumps(RECORDS)),
    "pretty.json": ("json", json.dumps({"version": "1.0", "data": RECORDS}, indent=2)),
    "several.json": ("json", as_lines(RECORDS, indent=2)),
    "strings.json": ("json", json.dumps(DOCUMENTS, indent=1)),
    "by-id.json": ("json", json.dumps({f"doc{record['id']}": record for record in RECORDS}, indent=1)),
    "texts-by-id.json": ("json", json.dumps(dict(enumerate(DOCUMENTS)))),
    "pandas.json": ("json", pd.DataFrame(RECORDS).to_json()),
    "news.csv": ("table", as_table()),
    "no-suffix": ("table", as_table()),
    "semicolons.csv": ("table", "sep=;\n" + as_table(delimiter=";")),
    "titled.csv": ("table", "Field notes of 2020,,,\n\n" + as_table(quoting=csv.QUOTE_ALL) + ",,,\n4,,,NA\n"),
    "headless.csv": ("table", as_table(header=False)),
    "named-otherwise.csv": ("table", as_table().replace("text", "Beobachtung", 1)),
    "one-column.csv": ("table", as_table([{"text": each} for each in DOCUMENTS])),
    "joined.csv": ("table", as_table(RECORDS[:1]) + as_table(RECORDS[1:])),
    "quoted.tsv": ("table", as_table(delimiter="\t")),
    "unquoted.tsv": ("table", "label\tsentence\n" + "\n".join(f'good\t"{each}' for each in PARAGRAPHS)),
    "labelled.txt": ("table", "\n".join(f"{each}\t1" for each in PARAGRAPHS)),
    "news.xlsx": ("table", as_workbook(pd.DataFrame(RECORDS), startrow=2, startcol=1)),
    "leipzig.txt": ("numbered", "\n".join(f"{7 * number}\t{each}" for number, each in enumerate(PARAGRAPHS))),
    "list.txt": ("numbered", "\n".join(f"{number}. {each}" for number, each in enumerate(PARAGRAPHS, 1))),
    "verses.txt": ("numbered", "\n".join(f"{number} {each}" for number, each in enumerate(PARAGRAPHS, 1))),
    "wiki_00": ("wikiextractor", "".join(f'<doc id="7" title="A > B">\n{each}\n</doc>\n' for each in DOCUMENTS)),
    "novel.xml": ("xml", TEI),
    "records.xml": (
        "xml",
        "<all>" + "".join(f"<n><by>Ann</by><text>{escape(each)}</text></n>" for each in DOCUMENTS) + "</all>",
    ),
    "own-names.xml": ("xml", f"<log><date>May 2020</date>{in_elements('seen')}</log>"),
    "gigaword": ("xml", "".join(f'<DOC id="7">\n<TEXT>\n<P>\n{each}\n</P>\n</TEXT>\n</DOC>\n' for each in WRAPPED)),
    "page.html": ("html", HTML),
    "reviews.csv": ("table", as_table(REVIEWS)),
    "marked.txt": ("raw", "\n".join(f"<s> {each} </s>" for each in PARAGRAPHS).replace("<s> ", "", 1)),
    "wrapped.txt": ("raw", "\n\n".join(WRAPPED)),
    "wrapped.jsonl": ("json", as_lines({"text": each} for each in WRAPPED)),
    "all.zip": ("raw", as_zip({name.removeprefix("./"): text for name, text in (MEMBERS | BESIDE).items()})),
    "all.tar.gz": ("raw", as_tar(BESIDE | MEMBERS)),
    "nested.tar": ("table", as_tar({"a.zip": as_zip({"b.xlsx": as_workbook(pd.DataFrame(RECORDS))})}, "w")),
    "news.csv.gz": ("table", gzip.compress(as_table().encode())),
}  # fmt: skip


@pytest.fixture(scope="module")
def plain_cells(count_text, cells):
    return cells(count_text(PLAIN))


@pytest.mark.parametrize("name", SAVED)
def test_each_format_gives_the_counts_of_its_text(name, tmp_path, plain_cells, cells):
    format, content = SAVED[name]
    file = saved(tmp_path, name, content)
    assert cells(dsmopt.count(file)) == plain_cells
    assert corpus_format(file) == format
    assert cells(dsmopt.count(tmp_path)) == plain_cells


@pytest.mark.parametrize("name", ["wiki.00", "pretty.json", "news.csv", "leipzig.txt", "wiki_00", "novel.xml"])
def test_blocks_may_end_anywhere(name, tmp_path, plain_cells, cells, monkeypatch):
    monkeypatch.setattr(streams, "_FIRST_CHARACTERS", 330)
    monkeypatch.setattr(streams, "_BLOCK_CHARACTERS", 7)
    assert cells(dsmopt.count(saved(tmp_path, name, SAVED[name][1]))) == plain_cells


@settings(max_examples=25)
@given(st.lists(st.text('ab ,;"\n.\té', max_size=20), min_size=2, max_size=4), st.sampled_from(",;\t"))
def test_any_text_survives_a_table_and_json(count_text, texts, delimiter):
    records = [{"id": number, "text": f"one two three {text}"} for number, text in enumerate(texts)]
    options = {"language": "en", "join_lines": False}
    plain = count_text("\n".join(record["text"] for record in records), format="raw", **options)
    for content in (as_table(records, delimiter=delimiter), as_lines(records), json.dumps(records, indent=1)):
        assert count_text(content, **options).fingerprint == plain.fingerprint


@pytest.mark.parametrize("name", ["wiki.00", "news.csv", "leipzig.txt", "wiki_00", "records.xml", "all.zip"])
def test_windows_never_cross_documents(name, tmp_path, cells):
    counted = cells(dsmopt.count(saved(tmp_path, name, SAVED[name][1]), join_lines=True, sentences=False))
    assert ("night", "the") not in counted and ("hill", "heron") not in counted


def test_several_formats_of_running_text_go_together(tmp_path, plain_cells, cells):
    saved(tmp_path, "a.txt", DOCUMENTS[0])
    saved(tmp_path, "b.jsonl", as_lines(RECORDS[1:2]))
    saved(tmp_path, "c.csv", as_table(RECORDS[2:]))
    saved(tmp_path, "ratings.txt", "cat dog 7.5\ncat sun 0.5\n")
    with pytest.warns(DsmoptWarning, match="ratings.txt is a table of numbers"):
        assert cells(dsmopt.count(tmp_path)) == plain_cells


@pytest.mark.parametrize("write", [as_lines, as_table, lambda records: as_workbook(pd.DataFrame(records))])
def test_one_option_names_the_text_where_that_is_unclear(write, tmp_path, plain_cells, cells):
    file = saved(tmp_path, "pairs", write([{"premise": PARAGRAPHS[0], "claim": each} for each in DOCUMENTS]))
    with pytest.raises(DsmoptError, match=r"text in several (column|field)s: .*claim.*--text-field"):
        dsmopt.count(file)
    with pytest.raises(DsmoptError, match="Did you mean claim"):
        dsmopt.count(file, text_field="claims")
    assert corpus_format(file) in ("json", "table")
    assert cells(dsmopt.count(file, text_field="claim")) == plain_cells


NO_CORPUS = {
    "table of numbers": ["cat 0.1 0.2\ndog 0.3 0.4", "the\t120\nof\t80", "120 the\n80 of", "a:b:2.5:n:n\nc:d:1:n:n"],
    "word vectors": ["2 3\ncat 1 2 3\ndog 1 2 3"],
    "list of words": ["cat\ndog\ncow"],
    "no column of running text": ["word,class\ncat,pet\nbus,vehicle\ndog,pet", "cat | dog | sun\ncow | ox | car"],
    "no field of running text": ['{"cat": [0.1, 0.2], "dog": [0.3, 0.1]}'],
    "no running text": ['<?xml version="1.0"?><posts><row body="Otters eat fish"/></posts>'],
    "MediaWiki dump": ['<mediawiki xmlns="x"><page><text>{{a|b}}</text></page></mediawiki>'],
    "JSON or the like": ["// export\n" + as_lines(RECORDS), "\n".join(map(str, RECORDS))],
    "XML, with something else": ["Export of May\n" + SAVED["records.xml"][1]],
    "PDF": ["%PDF-1.4 obj"],
    "Matrix Market": ["%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 1"],
    "bracketed trees": ["( (S (NP (NNS Otters)) (VP (VBP eat))))"],
    "binary file": [bytes(range(256))],
    "Word document": [as_zip({"word/document.xml": "<w/>"})],
}  # fmt: skip


@pytest.mark.parametrize(("name", "content"), [(name, each) for name in NO_CORPUS for each in NO_CORPUS[name]], ids=len)
def test_what_is_no_corpus_is_refused_by_name(name, content, tmp_path):
    file = saved(tmp_path, "data.txt", content)
    with pytest.raises(DsmoptError, match=f"data.txt is .*{name}"):
        dsmopt.count(file)
    assert corpus_format(file) is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_lines(RECORDS)[:-20], "line 3, is not valid JSON"),
        (json.dumps(RECORDS, indent=1)[:-20], "not valid JSON"),
        (as_table() + '4,x,y,"never closed\n5,x,y,Owls hunt', r"line \d: unexpected end"),
        ("text,stars\n" + "Otters eat fish today,5\n" * 9 + "Owls hunt grey mice, too,4", "line 11: it has 3 fields"),
        (TEI.replace("</div>", ""), "not well-formed XML.* line"),
        (as_tar(MEMBERS)[:-60], "damaged"),
        (as_zip(MEMBERS)[:-30], "damaged"),
        ("水獭吃鱼和螃蟹。猫头鹰在夜里捕捉老鼠。\n它们睡在河岸上。", "no spaces between words"),
        (as_lines([{"text": "นากกินปลาและปูในแม่น้ำ นกฮูกล่าหนูในเวลากลางคืน"}]), "no spaces between words"),
        (PLAIN.encode("utf-16-le"), "UTF-16"),
        ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
        (as_lines(RECORDS) + "\n" + '{"a":' * 100_000 + "1" + "}" * 100_000, "nested too deeply"),
        ('{"a":' * 500 + '"a few words here"' + "}" * 500, "nested too deeply"),
        (as_lines([*RECORDS * 100, {"story": PLAIN}]), "theirs in story, which would be left out"),
        (f"<all><n><story>{DOCUMENTS[1]}</story></n><n><text>Owls hunt</text></n></all>", "theirs in <story>"),
        (as_table(EITHER).replace("body", "story"), "theirs in story"),
        (as_lines([{"tokens": ["a", "b"]}] * 300 + [{"tokens": "c d"}]), "lists of tokens, and then the string"),
    ],
    ids=range(17),
)
def test_faults_are_named(count_text, content, message):
    with pytest.raises(DsmoptError, match=message):
        count_text(content)


def test_segmented_chinese_is_counted(count_text):
    assert count_text("水獭 吃 鱼 和 螃蟹 。 猫头鹰 捕捉 老鼠 。", language="zh").corpus_tokens == 8


def test_one_file_in_another_encoding_is_named(tmp_path):
    saved(tmp_path, "a.txt", PLAIN)
    saved(tmp_path, "b.txt", PLAIN.encode("cp1252"))
    with pytest.raises(DsmoptError, match=r"b\.txt is not UTF-8 text\. Convert it"):
        dsmopt.count(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "Well,then he left\nYes,and she stayed",
        "1990 was a dry year.\n1994 was a wet one.\n2001 was neither.",
        "1990 was a dry year.\n1991 was a wet one.",
        "1 cup of flour goes in first.\n2 eggs are added to it.",
        "12 Angry Men is a film.\n13 Days is one too.",
        "Note: otters eat fish.\nNote: owls hunt mice.\nBadgers dig holes.",
        "[1] Otters eat fish.\nOwls hunt mice.",
        "\tOtters eat fish.\n\tOwls hunt mice.\n\tBadgers dig holes.",
        "<unk> eat fish\nowls hunt <unk>",
        "OTTERS EAT FISH\nOWLS HUNT MICE",
        "otters eat fish every day\nowls hunt mice all night\nbadgers dig holes in hills\nherons wait in the water",
        "Otters eat fish and crabs.\nOwls hunt mice at night.\nBadgers dig holes all day.",
    ],
)
def test_running_text_passes_for_nothing_else(count_text, text):
    assert count_text(text).fingerprint == count_text(text, format="raw", join_lines=False).fingerprint


def test_the_summary_shows_what_was_read(tmp_path):
    file = saved(tmp_path, "wiki.00", as_lines({"text": f"Otter\n\n{each}"} for each in WRAPPED))
    assert read_corpus(file).summary.lines() == [
        "Format: json (field text, wrapped lines joined)",
        "Language: en",
        "First sentence: Otters eat fish crabs small frogs by the café",
        "Tokens: 57",
        "Commonest words: the, otter, a, at, fish, it, they, all, and, badger, bank, by, café, cold, crabs",
    ]


def test_the_summary_names_a_format_that_only_a_late_file_has(tmp_path):
    for number in range(100):
        saved(tmp_path, f"{number:03}.txt", PLAIN)
    saved(tmp_path, "last.jsonl", as_lines({"text": each} for each in DOCUMENTS))
    assert read_corpus(tmp_path).summary.format == "raw, json (field text)"


def test_real_wikiextractor_output_counts_as_its_text(real_data, count_text):
    file = real_data / "formats" / "corpora" / "wikiextractor-3-articles.jsonl"
    text = "\n".join(json.loads(line)["text"] for line in file.read_text(encoding="utf-8").splitlines())
    assert dsmopt.count(file).fingerprint == count_text(text).fingerprint


@pytest.mark.parametrize("width", [60, 79, 120])
def test_real_text_loses_no_windows_when_wrapped(real_data, count_text, width):
    file = real_data / "formats" / "corpora" / "wikiextractor-3-articles.jsonl"
    paragraphs = json.loads(file.read_text(encoding="utf-8").partition("\n")[0])["text"].split("\n")
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    assert count_text(wrapped).fingerprint == count_text("\n".join(paragraphs)).fingerprint
