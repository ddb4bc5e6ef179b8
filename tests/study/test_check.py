import json

import dsmopt
from dsmopt.api.cross_validation import fold_studies
from dsmopt.study.study import open_study

ANIMALS = ["cat", "dog", "cow", "pig", "fox", "hen"]


def write_study(folder):
    """Every file lies in the corpus's folder. Only the text lacks the word `yak`."""
    pairs = [(first, second) for at, first in enumerate(ANIMALS) for second in ANIMALS[:at]]
    (folder / "text.txt").write_text("".join(f"The {first} saw the {second}.\n" for first, second in pairs))
    ratings = [f"{first} {second} {at * 7 % 5}\n" for at, (first, second) in enumerate([*pairs, ("yak", "cat")])]
    (folder / "ratings.txt").write_text("".join(ratings))
    (folder / "stop.txt").write_text("yak\nthe\n")
    (folder / "kinds").mkdir()
    for name, words in {"farm": "cow\npig\nyak\n", "home": "cat\ndog\n"}.items():
        (folder / "kinds" / f"{name}.txt").write_text(words)
    (path := folder / "study.toml").write_text(
        'language = "en"\nstop_words = "stop.txt"\n[corpus]\nfiles = "."\n'
        '[benchmarks]\nphase2 = "ratings.txt"\ntest = "kinds"\n'
    )
    return path


def test_the_files_of_a_study_are_not_its_corpus(tmp_path):
    study = open_study(write_study(tmp_path))
    assert set(study.sources[0].data.ranked_words()) == {*ANIMALS, "the", "see"}
    assert next(fold_studies(study, 2, [])).sources[0].path == study.sources[0].path


def test_check_says_what_was_read(tmp_path, cli):
    path = write_study(tmp_path)
    checked = dsmopt.check(path)
    assert checked.corpus.commonest[0] == "the"
    assert [(each.kind, each.missing[0].word) for each in checked.sets] == [("pairs", "yak"), ("categories", "yak")]
    assert "\n".join(checked.corpus.lines()) in cli("check", path)
    assert json.loads(cli("check", path, "--json"))["corpus"]["language"] == "en"
