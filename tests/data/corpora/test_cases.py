"""Small files modelled on public reports of misread corpora."""

from pathlib import Path

import pytest

import dsmopt

CASES = Path(__file__).with_name("cases")
OTTERS_AND_OWLS = {"eat": 2, "fish": 1, "mouse": 1, "otter": 1, "owl": 1}


def frequencies(case, **options):
    """By space, the frequency of each word."""
    return {
        space.name: dict(zip(space.vocabulary.words, space.word_frequency.tolist(), strict=True))
        for space in dsmopt.count(CASES / case, **options).spaces
    }


def test_json_lines():
    words = frequencies("json-lines-corpus", lemmas=False)[""]
    assert words == {"nutria": 2} | dict.fromkeys(["la", "come", "peces", "pequeños", "el", "río", "baja"], 1)


def test_doc_tags():
    assert frequencies("doc-tags-corpus") == {"": {"otter": 2, "eat": 1, "fish": 1}}


@pytest.mark.parametrize("case", ["csv-corpus", "vertical-one-column"])
def test_only_the_text_is_counted(case):
    assert frequencies(case) == {"": OTTERS_AND_OWLS}


def test_space_separated_columns():
    assert frequencies("space-separated-columns", pos=False) == {"": OTTERS_AND_OWLS}
    assert frequencies("space-separated-columns")["verb"] == {"eat": 2}


def test_claws_has_nouns():
    spaces = frequencies("claws-nouns-lost")
    assert (set(spaces["noun"]), set(spaces["adverb"])) == ({"otter", "crab", "owl", "mouse"}, {"quickly"})


def test_stts_articles_are_no_adjectives():
    assert frequencies("stts-articles-as-adjectives")["adjective"] == {"kalt": 1}


@pytest.mark.parametrize("is_told", [True, False])
@pytest.mark.parametrize(
    ("case", "language", "lemmas", "expected"),
    [
        ("german-nouns-become-verbs", "de", True, {"arbeit": 1, "schule": 1, "baum": 2, "sonne": 1}),
        ("turkish-capital-i", "tr", True, {"ışık": 2, "insan": 2}),
        ("turkish-capital-i", "tr", False, {"ışık": 2, "insan": 2}),
        ("french-elision", "fr", True, {"eau": 4}),
        ("french-elision", "fr", False, {"eau": 4}),
    ],
)
def test_languages(case, language, lemmas, expected, is_told):
    assert expected.items() <= frequencies(case, language=language if is_told else None, lemmas=lemmas)[""].items()
