import json
import re
from pathlib import Path

import pytest
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

import dsmopt
from dsmopt.data.corpora import read_corpus
from dsmopt.data.counts.file import load_counts, save_counts
from dsmopt.data.words import lemmas
from dsmopt.data.words.languages import language_code, lower_case, stop_words
from dsmopt.data.words.lemmas import Lemmatiser, dictionary_lemmas
from dsmopt.data.words.vocabulary import UNKNOWN

NOUNS = dict(
    line.split(" ", 1) for line in Path(__file__).with_name("nouns.txt").read_text(encoding="utf-8").splitlines()[1:]
)


def frequencies(counts):
    return dict(zip(counts.words, counts.spaces[0].word_frequency.tolist(), strict=True))


def test_every_language_with_lemmas_has_sentences():
    assert set(NOUNS) == SUPPORTED_LANGUAGES


@pytest.mark.parametrize("language", NOUNS)
def test_common_nouns_keep_their_identity(count_text, language):
    nouns = {lower_case(noun.strip(".,։"), language) for noun in re.findall(r"\*(\S+)", NOUNS[language])}
    text = NOUNS[language].replace("*", "")
    assert nouns <= set(count_text(text, language=language).words)


def test_german_capitals_tell_nouns_from_verbs(count_text, tmp_path):
    text = "Die Bäume sind hoch. Waren sie alt? Sie waren alt. Ich frage nach der SCHULE. Er stellt eine Frage."
    save_counts(count_text(text, language="de"), tmp_path / "counts.npz")
    counts = load_counts(tmp_path / "counts.npz")
    expected = {"baum": 1, "sein": 3, "fragen": 1, "frage": 1, "schule": 1}
    assert expected.items() <= frequencies(counts).items()
    vocabulary = counts.spaces[0].vocabulary
    assert [vocabulary.words[vocabulary.row(word)] for word in ("Bäume", "bäume", "Bäumen")] == ["baum"] * 3


def test_a_german_noun_that_the_corpus_lacks_is_no_verb(count_text):
    assert count_text("Wir schulen sie. Ich schule dich.", language="de").spaces[0].vocabulary.row("Schule") == UNKNOWN


def test_german_in_lower_case_keeps_its_nouns(count_text):
    words = count_text("die arbeit in der schule steht an. die sonne scheint", language="de").words
    assert {"arbeit", "schule", "sonne", "stehen"} <= set(words)


def test_a_name_is_no_inflection(count_text):
    assert {"paris": 1, "pari": 1}.items() <= frequencies(
        count_text("Il fait des paris à Paris", language="fr")
    ).items()


def test_forms_stored_in_lower_case_are_looked_up_as_they_always_were():
    lemma = Lemmatiser("de", json.dumps({"as_written": "x", "bäume": "bäumen"}).encode())
    assert [lemma("Bäume"), lemma("Schule")] == ["bäumen", "schulen"]


def test_only_the_commonest_words_are_taken_apart(monkeypatch):
    monkeypatch.setattr(lemmas, "_MOST_WORDS_ANALYSED", 1)
    found = dictionary_lemmas({"sea-otters": 5, "river-otters": 1, "mice": 1}, "en")
    assert found == {"sea-otters": "sea-otter", "mice": "mouse"}


@pytest.mark.parametrize(
    ("name", "code"), [("deu", "de"), ("ger", "de"), ("German", "de"), ("pt_BR", "pt"), ("fil", "tl"), ("sh", "hbs")]
)
def test_language_codes(name, code):
    assert language_code(name) == code


@pytest.mark.parametrize("language", ["hr", "hbs", "hrv"])
def test_the_libraries_own_codes_do_not_matter(count_text, language):
    counts = count_text("Vidim kuću i knjigu", language=language)
    assert {"kuća", "knjiga"} <= set(counts.words) and "je" in stop_words(counts.language)


@pytest.mark.parametrize(("language", "line"), [("zu", "zu (no lemmas)"), ("is", "is (no stop list)"), ("nb", "nb")])
def test_the_summary_says_what_a_language_lacks(tmp_path, language, line):
    (file := tmp_path / "a.txt").write_text("aa bb cc")
    assert f"Language: {line}" in read_corpus(file, language=language).summary.lines()


def test_real_german_and_turkish(real_data):
    german, turkish = (dsmopt.count(real_data / f"formats/corpora/{code}-pud-sentences.txt") for code in ("de", "tr"))
    assert (german.language, turkish.language) == ("de", "tr")
    assert {"arbeit", "schule", "haus", "stadt"} <= set(german.words) and "abarbeiten" not in german.words
    assert "insan" in turkish.words and not any("\N{COMBINING DOT ABOVE}" in word for word in turkish.words)


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [("en", ["Mice", "sea-otters", "qwz"], ["mouse", "sea-otter", "qwz"]), ("es", ["niños", "fue"], ["niño", "ser"])],
)
def test_a_lemma_is_the_same_after_many_words_were_asked(monkeypatch, language, words, expected):
    for few in (10**9, 0):
        monkeypatch.setattr(lemmas, "_FEW_WORDS", few)
        assert [lemmas.dictionary_lemma(word, language, one_of_few=True) for word in words] == expected
