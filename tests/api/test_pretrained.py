"""A corpus and a download in one model."""

import gzip
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

import dsmopt
from dsmopt import DsmoptError
from dsmopt.data.vectors import reading
from dsmopt.data.words.languages import stop_words
from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.data.words.word_list import WordList
from dsmopt.engine.mixture import Mixture, default_shares, searched_shares
from dsmopt.engine.sides import Side, joined_words

RANDOM = np.random.default_rng(0)
WORDS = [f"{a}{b}{c}x" for a in "bcdfghjk" for b in "aeiou" for c in "lmnprstvwz"]
MEANINGS = RANDOM.normal(size=(len(WORDS), 8))
MEANINGS /= np.linalg.norm(MEANINGS, axis=1, keepdims=True)


def noisy_view(dimension, seed, noise=0.15):
    """The meanings in coordinates of its own."""
    random = np.random.default_rng(seed)
    axes = np.linalg.qr(random.normal(size=(dimension, dimension)))[0][:8]
    return MEANINGS @ axes + noise * random.normal(size=(len(WORDS), dimension))


def corpus_side(words, matrix, tokens=20e6, name="corpus"):
    listed = WordList(Vocabulary(words), np.arange(len(words), 0, -1))
    return Side(name, name, None, listed, np.arange(len(words)), matrix.__getitem__, tokens)


def download_side(words, matrix):
    return Side.of_vectors("download", dsmopt.Vectors(matrix, words))


def cosines(matrix):
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return unit @ unit.T


def agreement(matrix, rows=slice(None), columns=slice(None)):
    return spearmanr(cosines(matrix)[rows, columns].ravel(), cosines(MEANINGS)[rows, columns].ravel())[0]


@pytest.fixture(scope="module")
def halves():
    """The corpus lacks the last 50 words, and the download the first 50."""
    own, other = noisy_view(16, 1), noisy_view(12, 2)
    mixture = Mixture([corpus_side(WORDS[:-50], own[:-50]), download_side(WORDS[50:], other[50:])], [(50, 50)])
    return mixture, own, other


def test_the_mixture_beats_each_side_and_knows_the_words_of_both(halves):
    mixture, own, other = halves
    assert mixture.ranked_words() == WORDS
    mixed, shared = mixture.take(range(len(WORDS))), slice(50, -50)
    assert agreement(mixed, shared, shared) > 0.03 + max(agreement(each, shared, shared) for each in (own, other))
    assert agreement(mixed, slice(50), shared) > agreement(own, slice(50), shared)
    assert agreement(mixed, slice(50), slice(-50, None)) > 0.6  # no side knows both words of these pairs


def test_a_worker_gets_the_same_vectors_without_the_sides(halves):
    mixture = halves[0]
    words = [WORDS[-1].upper(), WORDS[200], WORDS[0]]
    part = pickle.loads(pickle.dumps(mixture.subset([*words, "yak"], first=3)))
    found, expected = (each.take([each.vocabulary.row(word) for word in words]) for each in (part, mixture))
    assert found == pytest.approx(expected, abs=1e-6)
    assert part.vocabulary.row("yak") == UNKNOWN


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 99))
def test_a_model_mixed_with_a_rotated_copy_is_itself(seed, share):
    own = noisy_view(10, seed)
    turned = own @ np.linalg.qr(np.random.default_rng(seed).normal(size=(10, 10)))[0]
    sides = [corpus_side(WORDS, own), corpus_side(WORDS[::-1], turned[::-1], name="copy")]
    mixed = Mixture(sides, [(share, 100 - share)]).take(range(len(WORDS)))
    assert cosines(mixed) == pytest.approx(cosines(own), abs=1e-4)


def matches(corpus, download, vectors=None):
    sides = [
        corpus_side(corpus, np.eye(len(corpus)) if vectors is None else vectors),
        download_side(download, np.eye(len(download))),
    ]
    words, rows = joined_words(sides)
    return {
        word: tuple(
            listed[row] if row != UNKNOWN else None for listed, row in zip((corpus, download), both, strict=True)
        )
        for word, both in zip(words.vocabulary.words, rows.T, strict=True)
    }


def test_case_counts_only_where_both_sides_keep_it():
    assert matches(["Turkey", "bush", "New_York"], ["turkey", "Bush", "New York"]) == {
        "Turkey": ("Turkey", None),
        "bush": ("bush", None),
        "New_York": ("New_York", "New York"),
        "turkey": (None, "turkey"),
        "Bush": (None, "Bush"),
        "New York": (None, "New York"),  # or else two rows would be equal
    }
    without_case = matches(["Paris", "New_York", "bush", "Bush"], ["paris", "new_york", "bush"])
    assert [without_case[word][1] for word in ("Paris", "New_York", "bush", "Bush")] == [
        *("paris", "new_york", "bush", None)
    ]
    assert matches(["water", "Water"], ["water"], np.ones((2, 2)))["Water"] == ("Water", "water")
    assert matches(["paris", "bush"], ["Paris", "Bush", "bush", "Rome"]) == {
        "paris": ("paris", "Paris"),
        "bush": ("bush", "bush"),
        "rome": (None, "Rome"),
    }


def test_the_default_share_grows_with_the_corpus():
    download = download_side(WORDS, MEANINGS)
    shares = [default_shares([corpus_side(WORDS, MEANINGS, size), download]) for size in (1e3, 4e6, 1e7, 1e10)]
    assert shares == [(10, 90), (20, 80), (30, 70), (70, 30)]


@pytest.mark.parametrize("count", [2, 3, 4, 7])
def test_searched_shares_add_up(count):
    shares = searched_shares([corpus_side(WORDS, MEANINGS, 10**5 * (at + 1)) for at in range(count)])
    assert 9 <= len(set(shares)) == len(shares) <= 71
    assert all(sum(each) == 100 and max(each) < 100 for each in shares)


def test_another_language_is_refused_however_many_words_are_shared():
    english, spanish = (sorted(word for word in stop_words(code) if word[2:])[:200] for code in ("en", "es"))
    matrix = RANDOM.normal(size=(800, 8))
    corpus = corpus_side(english + WORDS + spanish, matrix)
    with pytest.raises(DsmoptError, match="'en' and download in 'es'"):
        Mixture([corpus, download_side(spanish + WORDS + english, matrix)], [(50, 50)])
    alphabetical = sorted({*spanish, *WORDS, *english})  # such an order tells no language
    mixture = Mixture([corpus, download_side(alphabetical, matrix[: len(alphabetical)])], [(50, 50)])
    assert mixture.shared_words == len(alphabetical)


@pytest.fixture(scope="module")
def demo():
    return dsmopt.build("demo", dimensions=20)


@pytest.fixture(scope="module")
def download(demo, tmp_path_factory):
    """Most of the demo's common words, and many that it lacks, as a compressed file."""
    words = [word for word in demo.words(600) if word != "water"]
    rows = np.vstack([demo.vectors(words), np.tile(demo.vectors(words[:100]), (50, 1))])[:, ::-1]
    words += [f"novel{at}" for at in range(5000)]
    path = tmp_path_factory.mktemp("download") / "vectors.txt.gz"
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.writelines(f"{word} {' '.join(f'{x:.4f}' for x in row)}\n" for word, row in zip(words, rows, strict=True))
    return path


def test_build_gives_one_model_that_is_saved_and_exported_as_it_is(demo, download, tmp_path, cli):
    cli("build", "demo", "--pretrained", download, "--share", "0.3", "--dimensions", "20", "-o", tmp_path / "m.dsmopt")
    model = dsmopt.load_model(tmp_path / "m.dsmopt")
    assert model.settings["Source"] == "mixture 30% corpus + 70% vectors.txt.gz"
    assert set(model) >= {*demo, "novel4999"}
    assert model.frequencies(["water", "novel1"]).tolist() == [demo.frequencies(["water"])[0], 0]
    pairs = [("water", "novel7"), ("novel42", demo.words()[42])]
    assert model.similarities(pairs)[1] > 0.9
    dsmopt.export(model, tmp_path / "m.bin")
    assert dsmopt.load_model(tmp_path / "m.bin").similarities(pairs) == pytest.approx(model.similarities(pairs))
    pytest.importorskip("gensim")
    assert model.to_gensim().similarity(*pairs[0]) == pytest.approx(model.similarities(pairs)[0], abs=1e-5)


def test_a_walk_through_a_large_file_opens_it_once(download, monkeypatch):
    whole = dsmopt.load(download).take(range(5599))
    monkeypatch.setattr(reading, "MEMORY_BYTES", 10_000)
    monkeypatch.setattr(reading, "_ROWS_AT_ONCE", 100)
    lazy, opened, open_bytes = dsmopt.load(download), [], reading.open_bytes
    monkeypatch.setattr(reading, "open_bytes", lambda path: opened.append(path) or open_bytes(path))
    assert (np.vstack([lazy.take(rows) for rows in np.array_split(np.arange(5599), 9)]) == whole).all()
    assert len(opened) == 1
    assert (lazy.take(range(1000, 2000)) == whole[1000:2000]).all()
    assert (pickle.loads(pickle.dumps(lazy)).take([500]) == lazy.take([500])).all()


def test_mistakes_are_named(demo, download):
    def vectors(words):
        return dsmopt.Vectors(RANDOM.normal(size=(len(words), 200)), words)

    for options, message in [
        ({"pretrained": vectors(WORDS)}, "too few words.*one language"),
        ({"pretrained": vectors(demo.words(150))}, r"share only 1\d\d words, and mixing them takes 200"),
        ({"pretrained": dsmopt.load("demo")}, "holds counts"),
        ({"pretrained": "gone.txt"}, r"gone\.txt"),
        ({"pretrained": download, "share": 30}, r"from 0\.01 to 0\.99"),
        ({"share": 0.3}, "beside pretrained"),
        ({"pretrained": download, "output": download, "overwrite": True}, "one of the inputs"),
    ]:
        with pytest.raises(DsmoptError, match=message):
            dsmopt.build("demo", dimensions=20, **options)
