"""A new source or parameter is defined in one place, and then runs through a study and its report."""

import json
import subprocess
import sys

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


TOY_PARAMETER = """
import json
import numpy as np
from dsmopt.model.definitions import DEFINITIONS
from dsmopt.model.parameter import Parameter, Stage

def cap(rows, setting):
    return rows if setting == "NoCap" else rows.with_values(np.minimum(rows.values, float(setting)))

DEFINITIONS.append(
    Parameter(
        "Cap", "largest weight", "How large a weight may be.", Stage.EARLY_TRANSFORM, off="NoCap",
        forms=["NoCap", "f"], listed=["NoCap"], wider={"counts": ["0.2", "0.5"]}, in_thesis=False, apply=cap,
    )
)

import dsmopt
from dsmopt.study.study import open_study

study = open_study("own study.toml")
dsmopt.run(study, jobs=1, quiet=True)
caps = dsmopt.results(study).query("phase == 'phase1' and group == 'Cap'").groupby("Cap")["score"].mean()

[source] = study.sources
def reduced(engine, cap):
    return engine.vectors(source.baseline._replace(DimRed="SVD 6", Cap=cap), source.data.ranked_words())

in_turn = {cap: reduced(study.sources[0].engine, cap) for cap in caps.index}
in_turn_again = {cap: reduced(type(study.sources[0].engine)(study.sources[0].data), cap) for cap in caps.index[::-1]}
weights = dsmopt.load_model(study, {"Cap": "NoCap"}).vectors(study.sources[0].data.ranked_words()).toarray()
print(json.dumps({
    "scores": caps.to_dict(),
    "page": dsmopt.write_report(study).read_text(),
    "lengths": {cap: [np.linalg.norm(each[cap]) for each in (in_turn, in_turn_again)] for cap in caps.index},
    "weights": weights.tolist(),
}))
"""


def test_a_toy_parameter(world):
    world.study.write_text(world.study.read_text().replace("[space]", '[space]\nCap = ["NoCap", 0.2, 0.5]'))
    done = subprocess.run([sys.executable, "-c", TOY_PARAMETER], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert len(set(found["scores"].values())) == 3
    assert "How large a weight may be." in found["page"]
    # Each setting gets the SVD of its own weights, from the same engine and from a new one with the same cache.
    for cap, lengths in found["lengths"].items():
        capped = np.minimum(found["weights"], np.inf if cap == "NoCap" else float(cap))
        capped /= np.linalg.norm(capped, axis=1, keepdims=True)  # as before any SVD
        expected = np.linalg.norm(np.linalg.svd(capped, compute_uv=False)[:6])
        np.testing.assert_allclose(lengths, expected, rtol=1e-5)
