"""The adaptive search on made-up scores. Each landscape has a peak that only one stage of the search can reach."""

import zlib
from types import SimpleNamespace

import pandas as pd
import pytest

import dsmopt
from dsmopt.engine.recommended import recommended
from dsmopt.search.adaptive import adaptive
from dsmopt.search.kinship import Kinship
from dsmopt.search.refitting import Refitting
from dsmopt.search.rounds import Rounds
from dsmopt.search.session import Plan
from dsmopt.study.study import open_study
from tests.support.prose import LEXICON, rated_pairs

SPACE = {"VecSim": ["Cos", "L1", "Pears", "Overlap", "Dice-1", "Jaccard-3"]}
COUNTS_SPACE = SPACE | {"Weight": ["Pmi", "NPmi", "Freq", "PmiAl-*"], "MinFFreq": ["NoLimit", 5]}


class Landscape:
    """A session whose score is a sum of rewards, each for having all of some settings."""

    def __init__(self, study, rewards):
        self.study, self.source, self._rewards, self.best = study, study.sources[0], rewards, 0
        self.space, self.recommended = study.space(self.source), recommended(self.source.data)
        self.run = SimpleNamespace(
            trials=lambda phase: pd.DataFrame({"score": []}),
            configs=lambda trials: [],
            record=SimpleNamespace(planned={"phase1": 0, "phase2": 0}),
            budget=19_000,
            evaluations=0,
            seed=0,
            kind=self.source.kind,
        )
        self.announce = self.expect = lambda *_: None
        self.estimate = lambda phase, trials, sample: Plan(phase, trials, trials, 0)
        self.revised = []
        self.revise = self.revised.append

    def evaluate(self, phase, configs, *, group=""):
        scores = [sum(self._gain(config, phase, *reward) for reward in self._rewards) for config in configs]
        if phase == "phase2":
            self.best = max(self.best, *scores)
        return [score + zlib.crc32(repr(config).encode()) / 1e14 for score, config in zip(scores, configs, strict=True)]

    @staticmethod
    def _gain(config, phase, gain, settings, only=None):
        return gain * (only in (None, phase)) * all(part in getattr(config, name) for name, part in settings.items())


def each_of(**settings):
    return [(0.2, {name: setting}) for name, setting in settings.items()]


DENSE = (0.5, {"Basis": "000"})
STAGES = {
    "sweeps": ("thesis", Rounds, "climb", each_of(MinWFWeight="Zero 0.1", MinFFreq="5", DimRed="TopNFeat 200")),
    "neighbouring schemes": (
        "thesis",
        Kinship,
        "neighbours",
        [(0.2, {"Weight": part}) for part in ("Tc3", "Tw2", "S1", "P4")],
    ),
    "measures": (
        "thesis",
        Rounds,
        "_measures",
        [(0.2, {"VecSim": "L1", "FeatTransf": "AftNorm Cu", "VecNorm": "L1"})],
    ),
    "smoothing": ("thesis", Rounds, "_smooth", [(0.2, {"Smooth": "Freq"}), (0.2, {"Smooth": "Freq MKNS"})]),
    "svd": ("thesis", Rounds, "reduce", [(0.2, {"DimRed": "SVD"}), (0.2, {"DimRed": "SVD 100"})]),
    "final": (
        "thesis",
        Rounds,
        "_finish",
        [(0.2, {"Weight": "PmiAl"}, "phase1"), (0.1, {"Weight": "Freq"}, "phase2")],
    ),
    "crowding": ("vectors", Rounds, "_rescale", each_of(Crowding="CSLS 10")),
    "polish": ("wide", Refitting, "_polish", [DENSE, *each_of(ContextVec="0.7", Blend="0.8", CoOccur="2.5")]),
    "contexts": ("wide", Refitting, "_race_cheaply", [DENSE, *each_of(Positions="0.35", StopW="true")]),
    "dense measures": ("wide", Refitting, "_measures", [DENSE, (0.2, {"Basis": "000", "VecSim": "Pears"})]),
    "simpler": (
        "wide",
        Refitting,
        "_simplify",
        [
            DENSE,
            (0.1, {"Blend": "0.8"}, "phase1"),
            (0.1, {"ContextVec": "0.7"}, "phase1"),
            (0.1, {"Blend": "0.8", "ContextVec": "0.4"}, "phase2"),
        ],
    ),
    "borrowed weights": (
        "wide",
        Refitting,
        "try_weights_of",
        [(0.2, {"Weight": "Freq"}), (0.2, {"Weight": "Freq", "Basis": "000"})],
    ),
}


@pytest.fixture(scope="module")
def studies(prose):
    sets = {"split": dsmopt.load_benchmark(rated_pairs(900))}
    vectors = dsmopt.Vectors(dsmopt.build(prose).vectors(list(LEXICON)), list(LEXICON))
    return {
        "thesis": open_study({"source": prose, "benchmarks": sets, "space": COUNTS_SPACE}),
        "wide": open_study({"source": prose, "benchmarks": sets, "space": COUNTS_SPACE, "wide": True}),
        "vectors": open_study({"source": vectors, "benchmarks": sets, "space": SPACE, "wide": True}),
    }


def best_found(study, rewards):
    landscape = Landscape(study, rewards)
    adaptive(landscape)
    return landscape.best


@pytest.mark.parametrize(("kind", "owner", "stage", "rewards"), STAGES.values(), ids=STAGES)
def test_the_peak_is_found_and_not_without_its_stage(studies, monkeypatch, kind, owner, stage, rewards):
    peak = sum(gain for gain, _, *only in rewards if only != ["phase1"])
    assert best_found(studies[kind], rewards) == pytest.approx(peak)
    monkeypatch.setattr(owner, stage, lambda *_, **__: [])
    assert best_found(studies[kind], rewards) < peak - 0.05


@pytest.mark.parametrize(("rewards", "phases"), [([DENSE], []), ([], ["phase1", "phase2"])])
def test_the_estimate_is_revised_when_models_without_svd_keep_up(studies, rewards, phases):
    landscape = Landscape(studies["wide"], rewards)
    adaptive(landscape)
    assert [plan.phase for plan in landscape.revised] == phases
