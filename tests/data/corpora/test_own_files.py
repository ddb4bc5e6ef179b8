"""What never belongs to a corpus, and the cache of counted ones."""

import json
import sqlite3

import pytest

import dsmopt
from dsmopt.data import corpora
from dsmopt.data.corpora import CountOptions, cached_counts, text
from dsmopt.data.corpora.files import find_files
from dsmopt.data.words import lemmas
from dsmopt.errors import DsmoptError


def test_a_studys_own_files_are_never_corpus(tmp_path, recwarn):
    own = {
        "questions.txt": "cat dog yak sun",
        "study.toml": "name = 'study'",
        "vectors.txt": "1 2\ncat 1 2",
        "vectors.txt.json": json.dumps({"format": 1, "dsmopt": "0.2.0"}),
        "reports/new/.dsmopt-report.json": json.dumps({"files": ["methods.txt", "index.html"]}),
        "reports/new/methods.txt": "We searched",
        "reports/new/index.html": "<html><p>The winner",
        "reports/old/methods.txt": "We searched",
        "reports/old/index.html": "<html><title>study · dsmopt</title><p>The winner",
        "storage/dsmopt.db-locks/study": "",
        "lists/stop.txt": "the and of",
    }
    for name, content in (own | {"a.txt": "p q", "a.txt.json": '{"text": "r s t"}'}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    with sqlite3.connect(tmp_path / "storage" / "dsmopt.db") as store:
        store.execute("create table trials (number)")
    store.close()
    exclude = [tmp_path / "questions.txt", tmp_path / "lists", tmp_path, tmp_path / "not yet written"]
    assert [file.name for file in find_files(tmp_path, exclude)] == ["a.txt", "a.txt.json"]
    assert not recwarn
    with pytest.raises(DsmoptError, match="study's own files"):
        find_files(tmp_path / "questions.txt", exclude)


def test_a_growing_folder_keeps_one_file_in_the_cache(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    for number in range(4):
        (corpus / f"{number}.txt").write_text("p q")
        latest = cached_counts(corpus, CountOptions(), folder=tmp_path / "cache", progress=False)
    assert list((tmp_path / "cache").glob("*.npz")) == [latest] and dsmopt.load(latest).corpus_tokens == 8


@pytest.mark.parametrize(("limit", "value", "kept"), [("MOST_CACHED_CORPORA", 2, 2), ("MOST_CACHED_BYTES", 1, 1)])
def test_the_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch, limit, value, kept):
    monkeypatch.setattr(corpora, limit, value)
    (corpus := tmp_path / "a.txt").write_text("p q")
    folder = tmp_path / "cache"
    used = [cached_counts(corpus, CountOptions(window=size), folder=folder, progress=False) for size in (1, 2, 1, 3)]
    assert set(folder.glob("*.npz")) == set(used[-kept:])


def test_workers_read_and_lemmatise_as_one_process_does(count_text, cluster, monkeypatch):
    corpus = "".join(f"The mice ran{number % 97} past {number} dogs, Dr. No's cats.\n" for number in range(300))
    alone = count_text(corpus)
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 500)
    monkeypatch.setattr("dsmopt.data.corpora.streams._FIRST_CHARACTERS", 500)
    monkeypatch.setattr("dsmopt.data.corpora.streams._BLOCK_CHARACTERS", 500)
    monkeypatch.setattr(lemmas, "_WORDS_IN_BATCH", 100)
    for shared in (count_text(corpus, jobs=2), count_text(corpus, scheduler=cluster.scheduler_address)):
        assert (shared.fingerprint, shared.spellings_json) == (alone.fingerprint, alone.spellings_json)
    assert json.loads(alone.spellings_json)["The"] == 300
