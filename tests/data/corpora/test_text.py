import bz2
import gzip
import lzma
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.data.corpora import corpus, corpus_language, streams
from dsmopt.data.corpora import text as reading
from dsmopt.data.corpora.formats import corpus_format
from dsmopt.data.counts.file import load_counts, save_counts
from dsmopt.data.words.languages import guess_language, stop_words
from dsmopt.data.words.lemmas import corpus_lemmas
from dsmopt.data.words.tokens import Tokeniser
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.errors import DsmoptError, DsmoptWarning

TEXT = "The dogs chase a cat. It's a café cat!\nCats sleep\n"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", 'He said, "Go." Then (twice)--left...', "he said go | then twice left |"),
        ("en", "Dr. J. Smith of the U.S. paid 1,200.50, e.g. today", "dr j smith of the u.s paid 1,200.50 e.g today"),
        ("en", "Don’t x-ray _the_ new_york/boston line", "don't x-ray the new_york boston line"),
        ("es", "¿Dónde está el Sr. Núñez? ¡Aquí!", "dónde está el sr núñez | aquí |"),
        ("hu", "1848. március 15-én, pl. ŐSZ volt.", "1848 március 15-én pl ősz volt |"),
        ("fr", "«L’eau qu'aujourd'hui jusqu'à quelqu'un", "l' eau qu' aujourd'hui jusqu' à quelqu'un"),
        ("it", "Dell'acqua, un'amica e un po'", "dell' acqua un' amica e un po"),
        ("en", "C++, C# and C. (.NET) R&D, Node.js; CD4+ a+b", "c++ c# and c .net r&d node.js cd4+ a b"),
        ("en", "fun😍😍 ❤️ 👩‍🔬 🇭🇺! #tag @ann #1 ©", "fun 😍 😍 ❤ 👩‍🔬 🇭🇺 | #tag @ann 1"),
        ("en", "See https://a.example/x?y=1. Or www.b.example, c@d.example (t.co/Ab1)", "see | or"),
        ("en", "The ﬁrſt ｏｆﬁce™ of com\xadmittees.Next", "the first office of committees next"),
        ("he", 'ד"ר ארה״ב "בית"', 'ד"ר ארה"ב בית'),
        ("hi", "यह किताब है। हाँ", "यह किताब है | हाँ"),
    ],
)
def test_tokens_and_sentence_ends(language, text, expected):
    tokeniser = Tokeniser(language, sentences=True)
    tokens = [token or "|" for chunk in text.split(" ") for token in tokeniser.split(chunk)]
    assert " ".join(tokens).lower() == expected


def test_untagged_text_is_counted_on_lemmas_within_sentences(count_text, cells):
    counts = count_text("The dogs chase a cat. Birds sing\nMice hide")
    row = {feature: count for (word, feature), count in cells(counts).items() if word == "dog"}
    assert row == {"the": 9, "chase": 9, "a": 4, "cat": 1}
    assert not {("cat", "bird"), ("sing", "mouse")} & cells(counts).keys()
    assert counts.corpus_tokens == 9


def test_tokenised_text_keeps_its_tokens(count_text):
    assert set(count_text("C++ , and/or n't .", format="tokenized", lemmas=False).words) == {"c++", "and/or", "n't"}


@pytest.mark.parametrize(
    ("language", "text", "form", "lemma"),
    [
        ("en", "mice hide", "Mice", "mouse"),
        ("en", "the mouse hides", "mice", "mouse"),
        ("Spanish", "los niños cantaban", "niños", "niño"),
        ("hu", "a házakban laknak", "házat", "ház"),
    ],
)
def test_inflected_evaluation_words_find_their_lemma(count_text, language, text, form, lemma):
    counts = count_text(text, language=language)
    assert counts.spaces[0].vocabulary.row(form) == counts.words.index(lemma)


def test_a_lemma_is_never_lemmatised_further():
    assert corpus_lemmas({"paintings": 5, "painting": 2, "paint": 9}, "en") == {"paintings": "painting"}
    assert set(corpus_lemmas({"saws": 1, "saw": 2000, "see": 9}, "en").values()) == {"see"}
    assert set(corpus_lemmas({"házat": 5, "háza": 2, "ház": 9}, "hu").values()) == {"ház"}


def test_frequent_ing_nouns_stay_apart_from_their_verbs():
    lemmas = corpus_lemmas({"parking": 50, "having": 50, "skating": 2}, "en")
    assert lemmas == {"having": "have", "skating": "skate"}


def test_a_language_with_no_dictionary_uses_surface_forms(count_text):
    counts = count_text("dogs izinja", language="zu")
    assert set(counts.words) == {"dogs", "izinja"}
    assert counts.spaces[0].vocabulary.row("dog") == UNKNOWN


def test_stop_lists():
    assert "the" in stop_words("en") and "los" in stop_words("ES") and "hogy" in stop_words("hu")
    with pytest.raises(DsmoptError, match="no stop list"):
        stop_words("xx")


def test_the_language_is_told_only_where_it_stands_out():
    spanish = "el perro de los niños come con ellos porque su madre no está y hay una casa para todos pero nadie sabe"
    assert guess_language(spanish.split()) == "es"
    assert guess_language(["de", "la", "gato"]) == "und"
    assert guess_language(["dog", "bark", "garden", "neighbour"]) == "en"


@pytest.mark.parametrize("language", ["en", "es", "hu"])
def test_real_corpora_are_recognised(real_data, language):
    for file in [*(real_data / "corpora" / language).glob("*.xz"), *(real_data / "conllu").glob(f"{language}_*")]:
        assert (corpus_language(file), corpus_format(file)) == (language, "conllu" if "conllu" in file.name else "raw")


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \n\n"),
        TEXT.replace(" ", "\N{NO-BREAK SPACE}"),
        TEXT.replace(" ", "\0"),
        TEXT.replace("'", "’").upper(),
        normalize("NFD", TEXT),
        TEXT.replace("dogs", "\x1b[1;32mdogs\x1b[0m"),
        gzip.compress(TEXT.encode(), mtime=0),
        bz2.compress(TEXT.encode()),
        lzma.compress(TEXT.encode()),
    ],
    ids=range(12),
)
def test_the_way_a_text_is_saved_does_not_matter(count_text, saved):
    assert count_text(saved).fingerprint == count_text(TEXT).fingerprint


@given(st.text("ab .\n\té", max_size=60), st.integers(1, 9), st.booleans())
def test_block_boundaries_do_not_matter(count_text, text, size, join_lines):
    options = {"format": "raw", "language": "en", "join_lines": join_lines}
    whole = count_text(f"p q {text}", **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "_FIRST_CHARACTERS", 1)
        patch.setattr(streams, "_BLOCK_CHARACTERS", size)
        patch.setattr(reading, "BLOCK_CHARACTERS", size)
        assert count_text(f"p q {text}", **options).fingerprint == whole.fingerprint


def test_wrapped_lines_can_be_joined(count_text, cells):
    assert cells(count_text("p q\nr\n \ns t", join_lines=True)) == cells(count_text("p q r\ns t"))


def test_a_long_token_a_nul_and_one_long_line(count_text, cells, tmp_path):
    long = "z" * 2000
    save_counts(count_text(f"{long} p\0q " + "r s " * 400_000, window=1), tmp_path / "counts.npz")
    expected = {(long, "p"): 1, ("p", "q"): 1, ("q", "r"): 1, ("r", "s"): 799_999}
    assert cells(load_counts(tmp_path / "counts.npz")) == expected | {(b, a): n for (a, b), n in expected.items()}


def test_a_vocabulary_too_large_for_memory_is_refused_with_an_estimate(count_text, monkeypatch):
    monkeypatch.setattr("dsmopt.runtime.memory.free_memory", lambda: 100_000)
    with pytest.raises(DsmoptError, match=r"vocabulary needs about \d+ MB"):
        count_text(" ".join(f"w{number}" for number in range(10_000)))


@pytest.mark.parametrize("options", [{}, {"subsample": 0.01, "close_gaps": True}])
def test_tokens_in_a_file_give_the_counts_of_tokens_in_memory(count_text, monkeypatch, options):
    in_memory = count_text(TEXT * 50, **options)
    monkeypatch.setattr(corpus, "MOST_TOKENS_IN_MEMORY", 10)
    monkeypatch.setattr(corpus, "_SLICE", 1 << 22 if options else 7)
    assert count_text(TEXT * 50, **options).fingerprint == in_memory.fingerprint


def test_other_encodings_are_an_option(count_text):
    with pytest.raises(DsmoptError, match="not UTF-8"):
        count_text(TEXT.encode("cp1252"))
    assert count_text(TEXT.encode("cp1252"), encoding="cp1252").fingerprint == count_text(TEXT).fingerprint


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no words"),
        ("... !", "no words"),
        ("one\nword\neach", "list of words"),
        (lzma.compress(TEXT.encode() * 50)[:-30], "damaged"),
        (gzip.compress(TEXT.encode() * 50, mtime=0)[:-12], "damaged"),
    ],
    ids=range(5),
)
def test_unusable_corpora_are_explained(count_text, content, message):
    with pytest.raises(DsmoptError, match=message):
        count_text(content)


def test_folders_and_patterns_take_each_text_once_and_nothing_else(tmp_path, cells):
    folder = tmp_path / "texts [1]"
    (folder / "more").mkdir(parents=True)
    for name, text in {
        "a.txt": "p q",
        "more/wiki_00": "r s",
        "list.tsv": "x y",
        "README": "x y",
        ".notes": "x y",
    }.items():
        (folder / name).write_text(text)
    expected = {("p", "q"): 9, ("q", "p"): 9, ("r", "s"): 9, ("s", "r"): 9}
    for paths in (folder, [folder, folder / "a.txt"], f"{tmp_path}/**/*"):
        with pytest.warns(DsmoptWarning) as warnings:
            assert cells(dsmopt.count(paths)) == expected
        assert "README" in str(warnings[0].message) and "list.tsv" in str(warnings[0].message)
    assert dsmopt.count(folder / "list.tsv").words == ["x", "y"]
    with pytest.raises(DsmoptError, match="No file matches"):
        dsmopt.count(tmp_path / "*.txt")
