import pytest

import dsmopt
from dsmopt.errors import DsmoptError

PENN = "The_DT dogs_NNS chase_VBP a_DT cat_NN ._.\nRex_NNP quickly_RB saw_VBD the_DT old_JJ saw_NN"
CONLLU = """\
# text = Dogs don't chase old cats.
1 Dogs dog NOUN _ _ 4 nsubj _ _
2-3 don't _ _ _ _ _ _ _ _
2 do do AUX _ _ 4 aux _ _
3 n't not PART _ _ 4 advmod _ _
4 chase chase VERB _ _ 0 root _ _
4.1 run run VERB _ _ _ _ _ _
5 old old ADJ _ _ 6 amod _ _
6 cats cat NOUN _ _ 4 obj _ _
7 . . PUNCT _ _ 4 punct _ _

1 Rex Rex PROPN _ _ 2 nsubj _ _
2 chased chase VERB _ _ 0 root _ _
3 cats cat NOUN _ _ 2 obj _ _
""".replace(" ", "\t")


def row(cells, word):
    return {feature: count for (target, feature), count in cells.items() if target == word}


def test_tagged_english_has_four_spaces_of_lemmas_with_surface_features(count_text, cells):
    counts = count_text(PENN)
    assert {space.name: set(space.vocabulary.words) for space in counts.spaces} == {
        "noun": {"dog", "cat", "saw"},
        "verb": {"chase", "see"},
        "adjective": {"old"},
        "adverb": {"quickly"},
    }
    assert [space.name for space in counts.spaces] == ["noun", "verb", "adjective", "adverb"]
    nouns, verbs, adjectives, _ = counts.spaces
    assert row(cells(nouns), "dog") == {"the": 9, "chase": 9, "a": 4, "cat": 1}
    assert row(cells(nouns), "cat") == {".": 9, "a": 9, "chase": 4, "dogs": 1}
    assert verbs.vocabulary.row("saw") == verbs.vocabulary.words.index("see")
    assert adjectives.feature_frequency[adjectives.features.index("saw")] == 2  # under any part of speech
    assert nouns.word_frequency[nouns.vocabulary.row("saw")] == 1
    assert counts.corpus_tokens == 12


@pytest.mark.parametrize("text", [PENN.replace("_", "/"), PENN.lower(), PENN.replace("\n", "\r\n\r\n")])
def test_other_spellings_of_tagged_text(count_text, text):
    assert count_text(text).fingerprint == count_text(PENN).fingerprint


@pytest.mark.parametrize("tags", ["DA0MP0 NCMP000 VMIP3P0 SPS00 NP00000", "DET NOUN VERB ADP PROPN"])
def test_spanish_features_are_lemmas(count_text, cells, tags):
    text = " ".join(map("_".join, zip(["Los", "perros", "ladran", "en", "Madrid"], tags.split(), strict=True)))
    nouns, verbs = count_text(text, language="es").spaces
    assert cells(nouns) == {("perro", "el"): 9, ("perro", "ladrar"): 9, ("perro", "en"): 4, ("perro", "madrid"): 1}
    assert verbs.vocabulary.words == ["ladrar"]


def test_lc_ignores_tags(count_text):
    plain = count_text("The dogs chase a cat.\nRex quickly saw the old saw", preset="lc", min_frequency=1)
    assert count_text(PENN, preset="lc", min_frequency=1).fingerprint == plain.fingerprint


def test_conllu_windows_use_words_and_the_taggers_lemmas(count_text, cells):
    nouns, verbs, _ = count_text(CONLLU).spaces
    assert row(cells(nouns), "dog") == {"do": 9, "n't": 4, "chase": 1}
    assert row(cells(nouns), "cat") == {"old": 9, ".": 9, "chase": 4, "n't": 1, "chased": 9, "rex": 4}
    assert verbs.vocabulary.words == ["chase", "do"]


def test_hungarian_lemmas_lose_their_morpheme_boundaries(count_text):
    text = "1 Ezt ez PRON _ _ 2 obj _ _\n2 elmondta el+mond VERB _ _ 0 root _ _".replace(" ", "\t")
    assert count_text(text, language="hu").words == ["elmond"]


def test_dependency_contexts_run_both_ways(count_text, cells):
    counts = count_text(CONLLU, contexts="dependency")
    nouns, verbs, adjectives = counts.spaces
    assert cells(nouns) == {("dog", "nsubj-of/chase"): 1, ("cat", "obj-of/chase"): 2, ("cat", "amod/old"): 1}
    assert cells(adjectives) == {("old", "amod-of/cat"): 1}
    assert row(cells(verbs), "chase") == {"nsubj/dog": 1, "nsubj/rex": 1, "obj/cat": 2, "aux/do": 1, "advmod/not": 1}
    relations = set(zip((feature.split("/")[0] for feature in verbs.features), verbs.relations, strict=True))
    assert sorted(number for _, number in relations) == [0, 1, 2, 3, 4]
    assert list(verbs.is_stop_word(["not", "obj"])) == [feature == "advmod/not" for feature in verbs.features]
    assert list(verbs.word_frequency) == [2, 1]
    assert counts.max_window == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CONLLU + "4\tcut", "line 15: CoNLL-U has 10 fields"),
        (CONLLU.replace("\t", " "), "line 2: CoNLL-U has 10 fields"),
        (CONLLU.replace("6\tamod", "9\tamod"), "line 8: word 5 or its head 9"),
        ("1\tp\tp\tNOUN" + "\t_" * 6, "no dependency relations"),
        ("1\tp\tp\tKW" + "\t_" * 6, "tags KW are of no tag set"),
        ("1\tp\tp\tDET" + "\t_" * 6, r"None of the tags \(DET\)"),
    ],
)
def test_faults_in_conllu_are_explained(count_text, text, message):
    with pytest.raises(DsmoptError, match=message):
        count_text(text, contexts="dependency")


def test_files_of_different_formats_are_not_mixed(tmp_path):
    (tmp_path / "a.txt").write_text("plain text")
    (tmp_path / "b.txt").write_text(PENN)
    with pytest.raises(DsmoptError, match=r"b\.txt is tagged"):
        dsmopt.count(tmp_path)


def test_a_real_treebank_has_its_published_size(real_data):
    counts = dsmopt.count(real_data / "conllu" / "en_ewt-ud-dev.conllu.xz", contexts="dependency")
    assert counts.corpus_tokens == 25_147
    assert "nsubj-of/be" in counts.spaces[0].features
