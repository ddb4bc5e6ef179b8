import json
import subprocess
import sys

import pytest

import dsmopt
from dsmopt import DsmoptError
from dsmopt.study.study import open_study
from tests.support.studies import space_of

pytestmark = pytest.mark.usefixtures("own_catalogues")

STUDY = """\
source = "counts.npz"

[measures]
MyDice = "2*shared(Sqrt(u*v))/(A(u) + A(v))"
MyDistance = { formula = "union(f(u - v))", distance = true, definitions = { "f(x)" = "x^2" } }

[schemes]
MyPmi = { formula = "sqrt(a)*lb(X)", zero_if = "X < 1" }

[benchmarks]
phase2 = "second.tsv"

[space]
VecSim = "My*"
Weight = "MyPmi"
FeatTransf = "NoTransf"
DimRed = "NoDimRed"
Smooth = "NoSmooth"
StopW = false
MinWFFreq = "NoLimit"
MinWFWeight = "NoLimit"
MinFFreq = "NoLimit"
"""


def test_the_command_line_searches_a_formula_and_uses_the_winner(world):
    (path := world.folder / "own.toml").write_text(STUDY)
    result = world.run(path, search="grid")
    assert "MyPmi" in dsmopt.write_report(path, world.storage).read_text()
    assert set(dsmopt.results(path, storage=world.storage).VecSim) == {"MyDice", "MyDistance"}
    command = [sys.executable, "-m", "dsmopt", "compare", path, "--benchmark", "first.tsv", "--storage", world.storage]
    rows = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)
    assert rows[4]["score"] == pytest.approx(dsmopt.evaluate(world.counts, world.first, result.best).h[0])

    path.write_text(STUDY.replace("sqrt(a)", "a"))
    with pytest.raises(DsmoptError, match="the definition of MyPmi"):
        world.run(path, search="grid")


def test_one_study_does_not_get_the_formulas_of_another(world):
    first, second = (world.vector_study(measures={"MyOwn": formula}, space={}) for formula in ("dot", "-dot"))
    assert "MyOwn" in space_of(first)["VecSim"]
    assert "MyOwn" not in space_of(world.vector_study(space={}))["VecSim"]
    table = dsmopt.compare([first, second], "VecSim=MyOwn", benchmarks=[world.first]).query("metric == 'spearman'")
    assert table["score"].iloc[0] == pytest.approx(-table["score"].iloc[1])


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"Cos": "dot"}, "measures.Cos: VecSim already has"),
        ({"Bad": "dot +"}, "measures.Bad: "),
        ({"Bad": {"formula": "dot", "distanse": True}}, "measures.Bad: unknown key 'distanse'. Did you mean distance"),
    ],
)
def test_a_faulty_formula_is_named(world, measures, message):
    with pytest.raises(DsmoptError, match=message):
        open_study(world.vector_study(measures=measures))


def test_a_second_study_changes_nothing_that_the_first_gave(world):
    def study(formula):
        space = {"VecSim": "Mine", "FeatTransf": "NoTransf", "VecNorm": "NN", "MinWFWeight": "NoLimit"}
        return world.vector_study(name=f"by{len(formula)}", measures={"Mine": formula}, space=space)

    pairs = [row[:2] for row in world.first[:5]]
    best = world.run(study("dot"), search="grid").best
    live = dsmopt.load_model(study("dot"), "VecSim=Mine,VecNorm=NN")
    before = live.similarities(pairs)
    assert dsmopt.load_model(study("-dot"), "VecSim=Mine,VecNorm=NN").similarities(pairs) == pytest.approx(-before)
    for model in live, dsmopt.load_model(world.vectors, best), dsmopt.load_model(study("dot"), storage=world.storage):
        assert model.similarities(pairs) == pytest.approx(before)
    with pytest.raises(DsmoptError, match="'Mine' is not a setting"):
        dsmopt.load_model(world.vectors, "VecSim=Mine")


@pytest.mark.parametrize("options", [{"search": "heuristic"}, {"search": "adaptive"}, {"search": "tpe", "trials": 12}])
def test_every_search_reads_the_study_s_names(world, options):
    space = {"VecSim": ["Mine", "Other"], "FeatTransf": "NoTransf", "MinWFWeight": ["NoLimit", "Zero 0"]}
    sets = {"phase1": [world.first], "phase2": [world.second]}
    study = world.vector_study(measures={"Mine": "dot", "Other": "-dot"}, space=space, benchmarks=sets)
    assert dsmopt.check(study).problem is None
    assert world.run(study, **options).best["VecSim"] == "Mine"
    assert "Mine" in dsmopt.write_report(study, world.storage).read_text()
