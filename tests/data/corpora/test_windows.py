from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from dsmopt.data.corpora import windows
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.errors import DsmoptError, NotApplicableError

WORDS = ["p", "q", "r", "eightlet", "ninelette", "ninelettz", "árvíztűrő"]
corpora = st.lists(st.lists(st.sampled_from(WORDS), max_size=12), max_size=8).map(
    lambda lines: [*lines, ["p", "q"] * 2]
)
weights = st.sampled_from(["quadratic", "linear", "uniform"])
SURFACE = {"language": "en", "lemmas": False}


def text_of(lines):
    return "\n".join(map(" ".join, lines))


def by_definition(lines, window, weights, *, min_frequency=1, close_gaps=False, positional=False):
    frequency = Counter(word for line in lines for word in line)
    power = {"quadratic": 2, "linear": 1, "uniform": 0}[weights]
    expected = Counter()
    for line in lines:
        line = [word for word in line if frequency[word] >= min_frequency or not close_gaps]
        for here, word in enumerate(line):
            for there, neighbour in enumerate(line):
                if 0 < abs(there - here) <= window and min(frequency[word], frequency[neighbour]) >= min_frequency:
                    feature = f"{there - here:+d}/{neighbour}" if positional else neighbour
                    expected[word, feature] += (window + 1 - abs(there - here)) ** power
    return expected


def random_lines(words, lines):
    numbers = np.random.default_rng(0).zipf(1.2, (lines, 12)) % words
    return [[f"word{number}" * (1 + number % 3) for number in line] for line in numbers.tolist()]


@given(corpora, st.integers(1, 4), weights, st.integers(1, 2), st.booleans(), st.booleans())
def test_counts_follow_the_definition(count_text, cells, lines, window, weights, min_frequency, close_gaps, positional):
    rare = {"min_frequency": min_frequency, "close_gaps": close_gaps}
    contexts = "positional" if positional else "window"
    counts = count_text(text_of(lines), window=window, weights=weights, contexts=contexts, **rare, **SURFACE)
    assert cells(counts) == by_definition(lines, window, weights, positional=positional, **rare)
    assert cells(counts, occurrences=True) == by_definition(lines, window, "uniform", positional=positional, **rare)

    [space], frequency = counts.spaces, Counter(word for line in lines for word in line)
    assert counts.corpus_tokens == frequency.total()
    assert list(space.word_frequency) == [frequency[word] for word in counts.words]
    assert list(space.feature_frequency) == [frequency[feature.split("/")[-1]] for feature in counts.features]
    assert (np.diff(space.word_frequency) <= 0).all() and (np.diff(space.feature_frequency) <= 0).all()
    assert space.matrix.has_canonical_format and space.matrix.indices.dtype == np.int32


@given(corpora, st.integers(1, 5), weights, st.sampled_from(["window", "positional"]))
def test_a_narrower_window_equals_counting_again(count_text, cells, lines, size, weights, contexts):
    narrowed = count_text(text_of(lines), max_window=5, contexts=contexts, **SURFACE).with_window(size, weights)
    again = count_text(text_of(lines), window=size, weights=weights, contexts=contexts, **SURFACE)
    assert cells(narrowed) == cells(again)
    assert cells(narrowed, occurrences=True) == cells(again, occurrences=True)
    assert list(narrowed.features) == list(again.features)


def test_many_words_large_counts_and_several_bands(count_text, cells, monkeypatch):
    lines = random_lines(words=20_000, lines=4000)
    whole = count_text(text_of(lines), **SURFACE)
    assert len(whole.words) > 4096 and whole.spaces[0].plain_occurrences().max() > 1000
    assert cells(whole) == by_definition(lines, 3, "quadratic")
    assert cells(whole.with_window(2, "linear")) == by_definition(lines, 2, "linear")
    monkeypatch.setattr(windows, "BAND_TOKENS", 5000)
    assert count_text(text_of(lines), **SURFACE).fingerprint == whole.fingerprint


def test_workers_give_the_same_counts(count_text, cluster):
    text = text_of(random_lines(words=500, lines=300))
    on_cluster = count_text(text, scheduler=cluster.scheduler_address)
    assert on_cluster.fingerprint == count_text(text, jobs=2).fingerprint == count_text(text).fingerprint


def test_a_word_is_its_own_neighbour_in_both_directions(count_text, cells):
    assert cells(count_text("p q p", window=2, weights="uniform")) == {("p", "q"): 2, ("q", "p"): 2, ("p", "p"): 2}


def test_lc_keeps_the_place_of_rare_words_and_ec_deletes_them(count_text, cells):
    text = "".join(f"Dogs rare{line}. Bark\n" for line in range(100))
    assert cells(count_text(text, preset="lc")) == {("dogs", "bark"): 100, ("bark", "dogs"): 100}
    with pytest.raises(DsmoptError, match="min_frequency 100"):
        count_text(text, preset="lc", window=1)
    ec = count_text(text, preset="ec", subsample=0)
    assert cells(ec) == {("dogs", "+1/bark"): 100, ("bark", "-1/dogs"): 100}
    assert list(ec.spaces[0].is_stop_word(["Dogs"])) == [feature == "-1/dogs" for feature in ec.features]


def test_subsampling_keeps_the_stated_share_and_follows_the_seed(count_text, cells):
    text = "p q\n" * 20_000
    thinned = count_text(text, subsample=0.125, weights="uniform")  # each token stays with the chance √(0.125 / 0.5)
    assert cells(thinned)["p", "q"] == pytest.approx(5000, rel=0.05)
    assert list(thinned.spaces[0].word_frequency) == [20_000, 20_000]
    assert cells(count_text(text, subsample=0.125, weights="uniform")) == cells(thinned)
    assert cells(count_text(text, subsample=0.125, weights="uniform", seed=1)) != cells(thinned)


def test_the_word_limit_hides_rows_and_changes_no_count(count_text, cells):
    counts = count_text("p q p q p r")
    for limited in (counts.with_word_limit(2), count_text("p q p q p r", word_limit=2)):
        assert [limited.spaces[0].vocabulary.row(word) for word in "pqr"] == [0, UNKNOWN, UNKNOWN]
        assert limited.with_window(1).spaces[0].vocabulary.row("q") == UNKNOWN
        assert cells(limited) == cells(counts)
        assert limited.fingerprint != counts.fingerprint


def test_windows_that_were_not_counted_are_refused(count_text):
    with pytest.raises(NotApplicableError, match="from 1 to 3, not 4"):
        count_text("p q").with_window(4)
    with pytest.raises(NotApplicableError, match="do not keep distances"):
        dsmopt.Counts([[1]], ["p"], ["q"]).with_window(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"windw": 2}, "Did you mean window"),
        ({"window": 0}, "window: this should be greater"),
        ({"window": 4, "max_window": 2}, "at least the window"),
        ({"preset": "xc"}, "'ec' or 'wide'"),
        ({"language": "Klingon"}, "ISO 639"),
        ({"encoding": "zip"}, "not a text encoding"),
        ({"contexts": "dependency"}, "need CoNLL-U"),
    ],
)
def test_bad_options_are_named(count_text, options, message):
    with pytest.raises(DsmoptError, match=message):
        count_text("p q", **options)
