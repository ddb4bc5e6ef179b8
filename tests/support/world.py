from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import dsmopt
from dsmopt.cli import main

# Words that would be markup or a formula if they did not stay text.
ODD_WORDS = ["<b>bold</b>", "</script>", "=1+1", "a&b_{c}%", "$x^2$"]
WORDS = [*ODD_WORDS, *(f"word{letter}{other}" for letter in "abcde" for other in "abcdefghijk")]

STUDY = """\
name = "<i>own & co"
source = "counts.npz"

[benchmarks]
phase1 = "first.tsv"
phase2 = "second.tsv"
test = "=<u>test.tsv"

[space]
VecSim = ["Cos", "L1", "AdjCos", "Lin"]
Weight = ["Pmi", "NPmi", "Freq", "PmiAl-Tc3Tw*S0P*", "PmiAl-Tc3Tw*S2P*"]
FeatTransf = ["NoTransf", "Weight AftNorm Lb"]
DimRed = ["NoDimRed", "SVD 6"]
Smooth = "NoSmooth"
StopW = false
MinWFFreq = "NoLimit"
MinWFWeight = ["NoLimit", "Zero 0"]
MinFFreq = "NoLimit"

[basic]
VecSim = ["Cos", "L1"]
Weight = ["Pmi", "NPmi"]
FeatTransf = "NoTransf"
DimRed = "NoDimRed"
VecNorm = "L2"

[select]
Weight = 3
"""


@dataclass
class World:
    """Made-up words with meanings, and counts, vectors, ratings and questions that follow from those."""

    folder: Path

    def __post_init__(self):
        random = np.random.default_rng(0)
        meanings = random.normal(size=(len(WORDS), 4))
        meanings /= np.linalg.norm(meanings, axis=1, keepdims=True)
        counts = random.poisson(0.7 * np.exp(meanings @ random.normal(size=(4, 80))))
        self.counts = dsmopt.Counts(sp.csr_array(counts), WORDS, [f"f{number}" for number in range(80)])
        self.vectors = dsmopt.Vectors(meanings + random.normal(0, 0.2, meanings.shape), WORDS)
        truth = meanings @ meanings.T
        chosen = random.permutation(np.column_stack(np.triu_indices(len(WORDS), 1)))[:360]
        pairs = [(WORDS[a], WORDS[b], round(5 + 4 * truth[a, b] + random.normal(0, 0.5), 2)) for a, b in chosen]
        self.first, self.second = pairs[:120], pairs[120:240]
        self.test = [*pairs[240:], ("wordaa", "yak", 5.0), pairs[0]]  # one unknown word, one development pair
        order = np.argsort(-truth, axis=1)[:, [0, 1, 3, 6, 12]]
        self.questions = dsmopt.Benchmark("quiz", tuple(tuple(WORDS[at] for at in row) for row in order))

        self.study, self.storage = self.folder / "own study.toml", str(self.folder / "store.db")
        self.study.write_text(STUDY)
        dsmopt.save_counts(self.counts, self.folder / "counts.npz")
        for name, rows in {"first": self.first, "second": self.second, "=<u>test": self.test}.items():
            (self.folder / f"{name}.tsv").write_text("".join(f"{a}\t{b}\t{rating}\n" for a, b, rating in rows))

    def run(self, study=None, **options):
        return dsmopt.run(study or self.study, storage=self.storage, jobs=1, quiet=True, **options)

    def vector_study(self, **keys):
        sets = {role: dsmopt.load_benchmark(rows) for role, rows in [("phase2", self.second), ("test", self.test)]}
        space = {"VecSim": ["Cos", "L1", "Pears"], "FeatTransf": "NoTransf", "MinWFWeight": ["NoLimit", "Zero 0"]}
        return {"name": "vectors", "source": self.vectors, "benchmarks": sets, "space": space, **keys}


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return World(tmp_path)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A world whose heuristic has run. Tests leave its store as it is."""
    world = World(tmp_path_factory.mktemp("finished"))
    world.result = world.run()
    return world


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command and returns what it printed. A user's mistake raises SystemExit with the message."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["dsmopt", *map(str, arguments)])
        capsys.readouterr()
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
        return capsys.readouterr().out

    return run
