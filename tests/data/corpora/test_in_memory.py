"""Texts and lists of tokens that are given in Python."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.data.corpora import read_corpus, text
from dsmopt.data.corpora.in_memory import is_text_in_memory
from dsmopt.data.words.texts import tokenise
from dsmopt.errors import DsmoptError, DsmoptWarning

TEXTS = ["The dogs chase a cat. It hides in the barn", "Mice eat the grain of the farmer, and he is angry"]
LISTS = [["BRCA1", "Brca1", "dogs", "ice cream"], ["C++", ".", "dogs", "a_NN", "https://x.example"]]


def documents(corpus):
    parts = np.split(corpus.tokens, corpus.document_starts)[1:]
    return [[corpus.spellings[token] for token in part if token] for part in parts]


def test_texts_count_as_their_file_does(count_text):
    expected = count_text("\n".join(TEXTS), subsample=0.02).fingerprint
    for given_as in ({"paths": pd.Series(TEXTS)}, {"texts": TEXTS}, {"texts": iter(TEXTS)}, {"texts": np.array(TEXTS)}):
        assert dsmopt.count(**given_as, subsample=0.02).fingerprint == expected


@pytest.mark.parametrize("container", [list, iter, pd.Series, lambda lists: map(tuple, lists)])
def test_tokens_are_kept_as_given(container):
    assert set(dsmopt.count(container(LISTS)).words) == {*LISTS[0], *LISTS[1]}


def test_given_tokens_get_lemmas_on_request():
    assert set(dsmopt.count([["Dogs", "chased", "mice"]], lemmas=True, language="en").words) == {
        "dog",
        "chase",
        "mouse",
    }


@pytest.mark.parametrize("walks", [[[1, 2, 3], [3, 4, 1]], np.array([[1, 2, 3], [3, 4, 1]])])
def test_ids_may_be_numbers(walks):
    assert set(dsmopt.count(walks).words) == set("1234")


def test_empty_and_missing_cells_are_skipped_and_counted():
    with pytest.warns(DsmoptWarning, match="5 empty or missing"):
        corpus = read_corpus(pd.Series([None, TEXTS[0], "", np.nan, pd.NA, " ", TEXTS[1]]))
    assert documents(corpus) == tokenise(TEXTS, "en").lists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"paths": pd.Series([*TEXTS, 3.5], index=list("abc"))}, r"position 2 \(index c\) is the float 3.5"),
        ({"texts": [*TEXTS * 200, b"bytes"]}, "position 400 is the bytes"),
        ({"paths": [["a", "b"], ["c", None]]}, "position 1 has the NoneType"),
        ({"paths": [["a", "b"], "c d"]}, "position 1 is a string"),
        ({"paths": pd.DataFrame({"text": TEXTS})}, "Give the column"),
        ({"paths": TEXTS}, "texts="),
        ({"paths": [TEXTS[0] * 500]}, "texts="),
        ({"paths": ["~the end"]}, "texts="),
        ({"paths": LISTS, "texts": TEXTS}, "not both"),
        ({"texts": TEXTS, "text_field": "body"}, "text_field"),
        ({"texts": [None]}, "no words"),
    ],
)
@pytest.mark.parametrize("function", [dsmopt.count, dsmopt.build])
def test_mistakes_are_named(function, arguments, message):
    others = {name: value for name, value in arguments.items() if name != "paths"}
    with pytest.raises(DsmoptError, match=message):
        function(arguments.get("paths"), **others)


@pytest.mark.parametrize(
    ("source", "option"),
    [(LISTS, "window"), (LISTS, "nonsense"), ("demo", "lemmas"), ("demo", "nonsense")],
)
def test_build_refuses_an_option_by_its_own_name(source, option):
    with pytest.raises(DsmoptError, match=f"option {option}\\b"):
        dsmopt.build(source, **{option: 1})


def test_an_iterator_is_never_held_whole(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 1 << 14)
    read_corpus(LISTS, jobs=1)
    tracemalloc.start()
    corpus = read_corpus(([f"{number % 7:01000}"] * 5 for number in range(4000)), jobs=1, language="en")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corpus.summary.tokens == 20_000 and peak < 5_000_000  # a quarter of the text


@given(st.lists(st.text("ab C.+#'’ﬁ😍\n\t\xa0", max_size=15), max_size=4))
def test_a_batch_is_tokenised_as_the_corpus_is(texts):
    texts = [f"first {each}" for each in ["", *texts]]
    corpus = read_corpus(texts=texts, language="en", lemmas=False, format="raw", join_lines=False)
    assert documents(corpus) == tokenise(texts, "en").lists()


def test_a_lone_stop_after_another_ends_its_sentence_too():
    corpus = read_corpus(texts=["Owls hunt ! ? They fly ? Bats too"], language="en", lemmas=False)
    assert " ".join(corpus.spellings[token] or "|" for token in corpus.tokens) == "| Owls hunt | They fly | Bats too |"


@given(st.lists(st.lists(st.text("aA .é\xa0", min_size=1, max_size=3).filter(str.strip), min_size=1), min_size=1))
def test_any_lists_of_tokens_come_back(lists):
    assert documents(read_corpus(lists, language="en")) == lists == tokenise(lists, "en").lists()


def test_rows_of_numbers_are_no_text_to_a_study():
    assert all(map(is_text_in_memory, [LISTS, iter(LISTS), pd.Series(TEXTS)]))
    assert not any(map(is_text_in_memory, [[[1, 2]], np.eye(2), ["a.txt"], "a.txt", {"a": [1]}, pd.DataFrame([[1]])]))
