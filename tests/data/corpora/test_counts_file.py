import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.data.corpora import CountOptions, cached_counts
from dsmopt.data.counts import file as counts_file
from dsmopt.data.counts.file import is_counts_file, load_counts, save_counts
from dsmopt.data.demo import demo_counts_path
from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.errors import DsmoptError

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "counts-version-1.npz"
TREEBANK = "1\tMice\tmouse\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\thide\thide\tVERB\t_\t_\t0\troot\t_\t_\n"


def everything_in(counts):
    spaces = [
        [space.name, space.prefixed, list(space.vocabulary.words), list(space.features), space.vocabulary.row("mice")]
        + [np.asarray(array).tolist() for array in (space.plain_occurrences(), space.relations, space.matrix.toarray())]
        + [np.asarray(array).tolist() for array in (space.word_frequency, space.feature_frequency)]
        for space in counts.spaces
    ]
    return [counts.fingerprint, counts.language, counts.corpus_tokens, counts.window, counts.max_window, spaces]


def run_count(*arguments):
    return subprocess.run([sys.executable, "-m", "dsmopt", "count", *arguments], capture_output=True, text=True)


def test_counts_survive_saving_and_pickling(count_text, tmp_path):
    for counts in (
        count_text("Mice hide from cats\n" * 300 + "rare cats", max_window=4, word_limit=1),
        count_text("mice hide", contexts="positional"),
        count_text(TREEBANK),
        count_text(TREEBANK, contexts="dependency"),
        dsmopt.Counts([[0.5, 2]], ["two\nlines"], ["", "ő"], corpus_tokens=7),
    ):
        for compress in (False, True):
            save_counts(counts, tmp_path / "any.name", compress=compress)
            assert everything_in(dsmopt.load(tmp_path / "any.name")) == everything_in(counts)
        assert everything_in(pickle.loads(pickle.dumps(counts))) == everything_in(counts)


def test_a_file_of_version_1_opens(cells):
    counts = load_counts(VERSION_1)  # of "Mice hide from cats." 300 times
    assert (counts.language, counts.corpus_tokens, counts.fingerprint) == ("en", 1200, "53239627faa8a480")
    assert [cells(counts)["mouse", feature] for feature in ("hide", "from", "cat")] == [2700, 1200, 300]
    assert cells(counts.with_window(1))["mouse", "hide"] == 300
    assert counts.spaces[0].vocabulary.row("mice") == counts.words.index("mouse")


@given(st.data())
def test_damage_is_reported_or_harmless(tmp_path_factory, data):
    content = bytearray(VERSION_1.read_bytes())
    position = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[position:]
    else:
        content[position] ^= data.draw(st.integers(1, 255))
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(content)
    try:
        loaded = load_counts(path)
    except DsmoptError as error:
        assert "damaged" in str(error) or "not a counts file" in str(error)
    else:
        assert everything_in(loaded) == everything_in(load_counts(VERSION_1))


def test_a_newer_version_and_other_archives_are_refused(tmp_path, monkeypatch):
    np.savez(tmp_path / "other.npz", counts=[1])
    assert not is_counts_file(tmp_path / "other.npz")
    monkeypatch.setattr(counts_file, "FORMAT_VERSION", 0)
    with pytest.raises(DsmoptError, match="has counts format 1"):
        load_counts(VERSION_1)


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), DsmoptError)]
)
def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, fault, raised):
    def fail(member, *_, **__):
        member.write(b"half")
        raise fault

    path = tmp_path / "counts.npz"
    path.write_bytes(VERSION_1.read_bytes())
    monkeypatch.setattr(np.lib.format, "write_array", fail)
    with pytest.raises(raised):
        save_counts(dsmopt.Counts([[1]], ["p"], ["q"]), path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == VERSION_1.read_bytes()


def test_a_killed_write_leaves_no_counts_file_and_the_next_one_tidies_up(tmp_path):
    path = tmp_path / "counts.npz"
    script = (
        "import os, sys, dsmopt; os.fsync = lambda _: os._exit(9); "
        "dsmopt.save_counts(dsmopt.Counts([[1]], ['p'], ['q']), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert not path.exists() and len(list(tmp_path.iterdir())) == 1
    save_counts(load_counts(VERSION_1), path)
    assert list(tmp_path.iterdir()) == [path]


def test_cached_counts_last_until_the_corpus_or_options_change(tmp_path):
    def cached(**options):
        return cached_counts(corpus, CountOptions(**options), folder=tmp_path / "cache", progress=False)

    corpus = tmp_path / "corpus.txt"
    corpus.write_text("p q")
    first = cached()
    written = first.stat().st_mtime_ns
    assert load_counts(cached(window=1)).max_window == 1
    assert cached(preset="dc") == first and first.stat().st_mtime_ns == written
    corpus.write_text("p q r")
    assert load_counts(cached()).words == ["p", "q", "r"] and not first.exists()


def test_the_command_writes_counts_and_never_overwrites_other_files(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("Mice hide")
    done = run_count(corpus, "--output", tmp_path / "new" / "counts", "--no-lemmas", "--window", "2", "--json")
    assert json.loads(done.stdout)["spaces"] == [{"space": "all", "words": 2, "features": 2, "cells": 2}]
    counts = load_counts(tmp_path / "new" / "counts")
    assert (counts.words, counts.window) == (["hide", "mice"], (2, "quadratic"))
    refused = run_count(corpus, "--output", corpus)
    assert refused.returncode and "not a counts file" in refused.stderr and corpus.read_text() == "Mice hide"


def test_the_demo_counts_are_small_and_know_nearly_all_of_men():
    vocabulary = load_counts(demo_counts_path()).spaces[0].vocabulary
    assert demo_counts_path().stat().st_size <= 5_000_000
    assert np.mean([vocabulary.row(word) != UNKNOWN for word in dsmopt.load_benchmark("men").words]) > 0.95


def test_sparse_matrices_arrays_and_frames_give_the_same_counts():
    words, features = ["cat", "dog"], ["purr", "bark"]
    repeated = sp.coo_matrix((np.uint8([200, 100, 1, 0]), ([0, 0, 1, 1], [0, 0, 1, 0])))
    frame = pd.DataFrame([[300.0, 0], [0, 1]], index=words, columns=features)
    sources = [dsmopt.Counts(repeated, words, features), dsmopt.Counts(frame.to_numpy(), words, features)]
    assert {counts.fingerprint for counts in sources} == {dsmopt.Counts(frame).fingerprint}
    assert sources[0].matrix.data.tolist() == [300, 1] and repeated.nnz == 4


@pytest.mark.parametrize(
    ("matrix", "words", "message"),
    [
        ([[1, 2]], ["cat", "dog"], "1 rows, but there are 2 words"),
        ([[1], [2]], ["cat", "dog"], "1 columns, but there are 2 features"),
        ([1, 2], ["cat"], "shape is"),
        ([[1, 2], [3, -4]], ["cat", "dog"], "'dog' with 'bark' has -4"),
        ([[np.nan, 2]], ["cat"], "'cat' with 'purr' has nan"),
        ([[1, 2], [3, 4]], ["cat", "cat"], "'cat' labels 2 rows"),
        ([["many", 2]], ["cat"], "real numbers"),
        ([[0, 0]], ["cat"], "no counts"),
    ],
)
def test_bad_matrices_are_explained(matrix, words, message):
    with pytest.raises(DsmoptError, match=message):
        dsmopt.Counts(matrix, words, ["purr", "bark"])


def test_the_order_in_which_spellings_are_tried():
    vocabulary = Vocabulary(
        ["Cat", "cat", "DOG", "Dog", "cafe\u0301", "cat"], lemma=lambda word: word.lower().rstrip("s")
    )
    words = ["Cat", "cat", "CAT", "dog", "café", "Cats", "yak"]
    assert [vocabulary.row(word) for word in words] == [0, 1, 1, 2, 4, 1, UNKNOWN]
