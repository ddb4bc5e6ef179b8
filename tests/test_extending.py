"""A new source is defined in one place, and then runs through a study and its report."""

import numpy as np

import dsmopt
from dsmopt.data.words.vocabulary import Vocabulary
from tests.support.world import WORDS


class Letters:
    """A word's vector counts its letters."""

    kind, language, fingerprint, dimension = "vectors", None, "letters-1", 128

    def __init__(self, words):
        self.vocabulary = Vocabulary(words)
        self.vocabularies = [self.vocabulary]

    def take(self, rows):
        codes = [list(self.vocabulary.words[row].encode()) for row in rows]
        return np.array([np.bincount(each, minlength=self.dimension) for each in codes], float).reshape(-1, 128)

    def ranked_words(self, top=None):
        return self.vocabulary.words[:top]

    def why_not(self, parameter, setting):
        return None

    def subset(self, words, first=0):
        return self


def test_a_toy_source(world):
    toy = Letters(WORDS)
    study = world.vector_study(source=[{"file": toy, "name": "letters"}, world.vectors], mixture=False)
    result = world.run(study, search="grid")
    best = result.sources.sources[1]
    same = dsmopt.Vectors(toy.take(range(len(WORDS))), WORDS)
    assert (best.name, best.score) == ("letters", dsmopt.evaluate(same, world.second, best.settings)["h"].item())
    assert "The winner (vectors) beats letters" in dsmopt.write_report(study, world.storage).read_text()
