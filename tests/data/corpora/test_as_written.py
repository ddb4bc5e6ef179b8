"""Text as people and their programs write it."""

import json
import shutil
from pathlib import Path

import pytest

import dsmopt
from dsmopt.data.corpora import read_corpus
from dsmopt.errors import DsmoptError, DsmoptWarning

CASES = Path(__file__).with_name("cases")
MEETING = (
    "the government would not pay for the bridge | Several members of the committee said that the government had "
    "promised the money in the spring | The committee then asked its clerk to write to the parliament and the clerk "
    "replied that the parliament was not sitting |"
)


def as_read(source, **options):
    """The tokens, with bars where windows stop and `~` for a space within a token."""
    corpus = read_corpus(source, lemmas=False, on_read=lambda _: None, **options)
    return " ".join(corpus.spellings[token].replace(" ", "~") or "|" for token in corpus.tokens)


@pytest.fixture
def read(tmp_path):
    def read(text, name="corpus.txt", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return as_read(tmp_path / name, **options).strip("| ")

    return read


@pytest.mark.parametrize(
    ("case", "expected"),
    {
        "tokenlist.jsonl": "| we ate ice~cream near the harbour | they sell",
        "underscore.txt": "| book_K19 book_B11 book_E14",
        "walks.txt": "| 38 32 40 38 40 32 31 31 | 5 1",
        "symbols.txt": "C++ at work and C# at home but she learnt C first | The .NET team cast a wide net for R&D",
        "emoji.txt": "this song 😍 so much",
        "url.csv": "bike 😊 #cycling | rain",
        "hebrew.txt": 'של ד"ר כהן ב 50 ש"ח |',
        "apostrophe.txt": "O'Brien opens",
        "ligature.txt": "| The first office had a stone floor |",
        "softhyphen.txt": MEETING,
        "hyphen.txt": MEETING,
        "teihyphen.xml": "Regierung um Geld für die Brücke gebeten aber die Regierung hat der Versammlung nicht "
        "geantwortet und so ist die Versammlung ohne ein Ergebnis zu",
        "alto.xml": "| The harbour was closed by fog on Monday and no ship left the harbour until noon |",
        "pagexml.xml": "| The miller sold his flour to a baker in town |",
        "conll2009.txt": "| The dogs chased a cat . | The dogs chased a cat . |",
        "spoken-bnc.xml": "| I want a big d dog . |",
        "chunks.vrt": "| The dogs chase cats . |",
        "editors-notes.xml": "| The common wealth of Engand is great | The king | When the king |",
        "entities.xml": "| The Congress of the United States met |",
        "declared-latin1.xml": "| Der Bär läuft über die Straße |",
        "pzstd.jsonl.zst": "| the quick brown fox jumps over the dog |",
    }.items(),
)
def test_a_file_is_read_as_what_it_is(case, expected):
    found = as_read(CASES / case)
    assert found == expected if case.endswith(".xml") and expected.startswith("|") else expected in found


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ((CASES / "chat.cha").read_bytes(), "CHAT transcript"),
        ((CASES / "subtitles.srt").read_bytes().replace(b"\n", b"\r\n"), "subtitles"),
        (b'<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT><V>a few words here</V></ANNOTATION_DOCUMENT>', "ELAN"),
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"PAR1\x15\x04", "Parquet"),
    ],
    ids=range(5),
)
def test_build_refuses_a_format_by_its_name(tmp_path, content, name):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(DsmoptError, match=name):
        dsmopt.build(tmp_path / "file")


@pytest.mark.parametrize("options", [{}, {"format": "raw"}, {"format": "tokenised"}])
def test_sequences_of_ids_get_vectors(options):
    assert "38" in dsmopt.build(CASES / "walks.txt", dimensions=5, **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sea_level ice_sheet carbon_dioxide\nheat_wave sea_level",) * 2,
        ("học_sinh đi_học ở trường_học",) * 2,
        ("P53_HUMAN P53_MOUSE ALBU_BOVIN INS_PIG CYC_HORSE GO:0008150",) * 2,
        ("GO:0008150 GO:0003674 GO:0005575\nGO:0003674 GO:0008150",) * 2,
        ('{"tokens": ["New York City", "San Luis Obispo"]}', "New~York~City San~Luis~Obispo"),
        ("<html><p>the com-<br>mittee met<br>at noon</p>", "the committee met\nat noon"),
        ("<l>To be or <app><lem>not</lem><rdg>nor</rdg></app> to be</l>", "To be or not to be"),
        ("a_b_c user_12_x item_7_y\nuser_3_z a_b_c",) * 2,
        ("The|DT dogs|NNS bark|VBP\nThe|DT cats|NNS purr|VBP", "The dogs bark\nThe cats purr"),
        ("The|the|DET dogs|dog|NOUN\nOwls|owl|NOUN hunt|hunt|VERB", "The dogs\nOwls hunt"),
        ('{"walk": [3, 1, 4, 1]}\n{"walk": [5, 9, 2]}', "3 1 4 1\n5 9 2"),
        ("[3, 1, 4, 1]\n[5, 9, 2]", "3 1 4 1\n5 9 2"),
        ('{"tokens": [["a b", "c"], ["d", "e"]], "labels": [1, 2, 3, 4]}', "a~b c\nd e"),
        ("a well-\nknown and well-known wo-\nrd, a word", "a well-known and well-known word a word"),
        ("<sp><speaker>Ann</speaker><p>Owls hunt<note>sic</note> mice</p></sp>", "Owls hunt mice"),
        ('<alto><String CONTENT="har" SUBS_TYPE="HypPart1"/><HYP CONTENT="-"/><TextLine><String CONTENT="bour" '
         'SUBS_TYPE="HypPart2"/><String CONTENT="fog"/></TextLine></alto>', "harbour fog"),
    ],
)  # fmt: skip
def test_others_of_these_kinds(read, text, expected):
    assert read(text) == expected.replace("\n", " | ")


@pytest.mark.parametrize("format", ["raw", "tokenised"])
@pytest.mark.parametrize(
    "text", ["2 3\n7 1 2 3", "cat 1 2\ndog 3 4", "cat\ndog", "the_DT dog_NN", "WEBVTT is a format"]
)
def test_the_format_is_obeyed(read, text, format):
    assert read(text, format=format) == text.replace("\n", " | ")


def test_tags_are_found_after_a_long_header(tmp_path):
    header = "<p>A line of the header, which is no text.</p>\n" * 9000
    words = '<s><w pos="NNS">owls</w><w pos="MD">can</w><w pos="VB">hunt</w></s>'
    (tmp_path / "a.xml").write_text(f"<TEI><teiHeader>{header}</teiHeader><text>{words}</text></TEI>")
    spaces = dsmopt.count(tmp_path / "a.xml").spaces
    assert {space.name: space.vocabulary.words for space in spaces} == {"noun": ["owl"], "verb": ["can", "hunt"]}


def test_entities_are_bounded_and_never_fetched(read, tmp_path):
    (tmp_path / "other.txt").write_text("elsewhere")
    outside = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><a>owls &x; hunt</a>'
    assert read(outside) == "owls hunt"
    nested = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    with pytest.raises(DsmoptError, match="amplification"):
        read(f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e0 "{"owls " * 200}">{nested}]><a>&e9;</a>')


def test_text_in_no_known_language_gets_no_lemmas_and_is_told_so():
    with pytest.warns(DsmoptWarning, match="language was not recognised"):
        counts = dsmopt.count(CASES / "no-stop-words.txt")
    assert {"perro", "perros", "ratones", "casas"} <= set(counts.words)


def test_several_fields_can_be_named(read):
    records = [{"title": "Of owls", "story": "They hunt at night", "id": "a"}] * 2
    expected = "Of owls | They hunt at night | Of owls | They hunt at night"
    assert read("\n".join(map(json.dumps, records)), text_field="title,story") == expected
    assert read("title,id,story\n" + "Of owls,a,They hunt at night\n" * 2, text_field="title,story") == expected


@pytest.mark.parametrize(
    "options", [{"text_field": "body"}, {"files": ["a.txt"]}, {"contexts": "dependency", "window": 5}]
)
def test_an_option_that_cannot_act_is_refused_by_name(options):
    with pytest.raises(DsmoptError, match=list(options)[-1]):
        dsmopt.count(CASES / "emoji.txt", **options)


def test_a_folder_its_archives_and_any_order_give_the_same_counts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    files = [shutil.copy(CASES / name, folder) for name in ("symbols.txt", "emoji.txt", "hyphen.txt", "url.csv")]
    (folder / "README").write_text("Not a part of it")
    archives = [shutil.make_archive(tmp_path / "all", format, folder) for format in ("zip", "gztar")]
    options = {"subsample": 0.002, "language": "en"}
    expected = dsmopt.count(files[::-1], **options).fingerprint
    for source in (folder, *archives):
        with pytest.warns(DsmoptWarning, match="README"):
            assert dsmopt.count(source, **options).fingerprint == expected


@pytest.mark.parametrize(
    ("text", "documents"),
    [
        ("Owls hunt mice.\nThey fly.\n\nOtters swim.\n", 2),
        ("<a><doc><p>Owls hunt mice.</p><p>They fly.</p></doc><doc><p>Otters swim.</p></doc></a>", 2),
        ("".join(f"<text>\n<s>\n{word}\tNN\nfly\tVB\n</s>\n</text>\n" for word in ("owl", "bat", "bee")), 3),
        ("# newdoc\n1\towl\towl\tNOUN\t_\t_\t0\troot\t_\t_\n\n1\tbat\tbat\tNOUN\t_\t_\t0\troot\t_\t_\n\n" * 2, 2),
    ],
)
def test_a_corpus_knows_its_documents(tmp_path, text, documents):
    (tmp_path / "corpus").write_text(text)
    assert len(read_corpus(tmp_path / "corpus", language="en").document_starts) == documents


@pytest.mark.parametrize(
    "word",
    [
        '<w xml:id="w1" lemma="{lemma}" pos="{tag}">{form}</w>',
        "<w lemma='{lemma}' pos='{tag}'>{form}</w>",
        '<w pos="{tag}" n="a b" lemma="{lemma}">\n  <hi>{form}</hi></w>',
        '<w pos="odd" msd="#{tag}|x" hw="{lemma}">{form} </w><note><w pos="NN" hw="no">no</w></note>',
        '<w><w pos="{tag}" lemma="{lemma}">{form}</w></w>',
    ],
)
def test_tagged_words_in_xml_are_the_same_however_written(tmp_path, word):
    tokens = [("Owls", "NNS", "owl"), ("&amp;", "CC", "and"), ("bats", "NNS", "flying mouse"), ("fly", "VB", "fly")]
    words = "".join(word.format(form=form, tag=tag, lemma=lemma) for form, tag, lemma in tokens)
    (tmp_path / "a.xml").write_text(f"<TEI><text><s>{words}<pc>.</pc></s></text></TEI>")
    corpus = read_corpus(tmp_path / "a.xml", language="en")
    assert " ".join(corpus.summary.first_sentence) == "Owls/NNS &/CC bats/NNS fly/VB"
    assert [corpus.lemmas[token] for token in corpus.tokens[1:5]] == ["owl", "and", "flying_mouse", "fly"]
