"""Names, spellings, duplicates, explanations and users' own formulas."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmopt
from docs.write_formulas import PAGES
from dsmopt.model.config import NAMED, resolve
from dsmopt.model.parameters import THESIS_PARAMETERS, canonical, matching, representative, settings

SPEC = Path(__file__).parents[1] / "spec"


def names(file):
    return (SPEC / file).read_text().split()


def test_the_space_is_the_thesis_s():
    assert sorted(settings("VecSim")) == sorted(names("similarity-names.txt"))
    assert sorted(settings("Weight")) == sorted(names("weighting-names.txt"))
    assert set(settings("Weight", wide=True)) - set(settings("Weight")) == set(names("weighting-names-extra.txt"))
    assert [len(settings(name)) for name in THESIS_PARAMETERS] == [1221, 2907, 22, 21, 5, 3, 2, 6, 26, 14]
    assert len(settings("FeatTransf", "vectors")) == 15
    assert len(settings("VecSim", "vectors")) == 1221 - 68 - 3


def test_duplicate_schemes_are_found_from_their_formulas():
    groups = defaultdict(set)
    for name in settings("Weight", wide=True):
        groups[representative("Weight", name)].add(name)
    found = {frozenset(group) for group in groups.values() if len(group) > 1}
    listed = {frozenset(line.split()) for line in (SPEC / "weighting-duplicates.txt").read_text().splitlines()}
    # These two differ where d < 0, which smoothing allows: only P3 is then defined to be 0.
    near = {frozenset({"Pmi-Tc4Tw1S0P3", "Pmi-Tc4Tw2S0P0"})}
    assert found == listed - near


def test_duplicate_measures_have_equal_values():
    rows = [line.split("\t") for line in (SPEC / "similarity-expected.tsv").read_text().splitlines()[1:]]
    values = {name: np.array(cells, dtype=float) for name, *cells in rows}
    for name in values:
        np.testing.assert_allclose(values[name], values[representative("VecSim", name)], rtol=1e-8, atol=1e-12)
    # Of the 119 repeats, Lin brings its own weights, and Multiplicative does not saturate as LMod-1.2.Lb does.
    assert len({representative("VecSim", name) for name in values}) == 1221 - 117


@pytest.mark.parametrize(
    ("parameter", "written", "name"),
    [
        ("VecSim", "jaccard1", "Jaccard-1"),
        ("VecSim", "LinHRMod_7_1_2_Cu", "LinHindleRMod-7.1.2.Cu"),
        ("VecSim", "Spearman", "Spearm"),
        ("VecSim", "PFMod", "PFMod-1.No"),
        ("VecSim", "RoberstMod", "RobersMod"),
        ("VecSim", "L₀.₅", "L05"),
        ("VecSim", "L∞", "LInf"),
        ("VecSim", "PSChi²Mod", "PsChiSquareMod"),
        ("VecSim", "VicSymChi²Mod2", "VicSymChiSqMod2"),
        ("VecSim", "RényiDivMod₂", "RenyiDivMod2"),
        ("Weight", "NPmiAlpha-Tc4Tw4S0P4", "NPmiAl-Tc4Tw4S0P4"),
        ("Weight", "KrippendorffAlpha", "KrippendorffAlpha"),
        ("Weight", "PmiAlphaWOLog", "PmiAlWithoutLog"),
        ("Weight", "UniSubtuples", "Unis"),
        ("Weight", "PMI*Chi²", "PmiXChiSquare"),
        ("Weight", "PMI³", "PmiPow-3"),
        ("Weight", "Lin1", "Lin-1.3"),
        ("Weight", "Rapp", "Rapp-2"),
        ("MinWFWeight", "zero  −0,50", "Zero -0.5"),
        ("MinWFWeight", "Zero -0", "Zero 0"),
        ("MinFFreq", 20.0, "20"),
        ("StopW", True, "true"),
        ("DimRed", "svd 150 exp .5", "SVD 150 Exp 0.5"),
        ("Smooth", "freq mkns 0.5 1.1 1.6", "Freq MKNS 0.5 1.1 1.6"),
    ],
)
def test_other_spellings(parameter, written, name):
    assert canonical(parameter, written) == name


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_survives_its_spelling(number):
    spelt = canonical("MinWFWeight", f"Limit {number}")
    assert float(spelt.split()[1]) == number
    assert canonical("MinWFWeight", spelt) == spelt


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"VecSim": "Jacard-2"}, "Did you mean Jaccard-2"),
        ({"Weight": "PPMI"}, "Pmi with MinWFWeight 'Zero 0'"),
        ({"Wieght": "Pmi"}, "Did you mean Weight"),
        ({"DimRed": "SVD 0"}, "whole number from 1"),
        ({"DimRed": "SVD 2.5"}, "whole number"),
        ({"MinFFreq": "1,000"}, "not a setting"),
        ({"MinWFWeight": "Zero nan"}, "Zero <number>"),
        ("BestCvbm", "Did you mean BestCvbm"),
        (7, "a name or a mapping"),
    ],
)
def test_mistakes_name_their_cause(config, message):
    with pytest.raises(dsmopt.DsmoptError, match=message):
        resolve(config, "counts")


def test_named_configurations_cross_over():
    assert resolve("Cos", "counts") == resolve("Cos-Zero0", "counts") == resolve("Cos-PPmi", "counts")
    on_vectors = {"VecSim": "MbAdjCosLogProd", "FeatTransf": "Weight BefNorm Lb", "VecNorm": "L2"}
    on_vectors["MinWFWeight"] = "Limit -0.2"
    assert resolve("BestPmMv2", "counts") == resolve("Cos-PPmi", "counts")._replace(**on_vectors)
    carried = {"Weight": "PmiAl-Tc3Tw0S2P0", "DimRed": "IslamInkpen 0.05"}
    assert resolve("BestPmMv2OnCvbm", "counts") == resolve("BestPmMv2", "counts")._replace(**carried)
    assert resolve("BestCvbmDcBnc2", "vectors") == resolve("BestCvbmDcBnc2OnPm", "vectors")
    assert all(canonical(name, setting) == setting for chosen in NAMED.values() for name, setting in chosen.items())


def test_patterns():
    assert len(matching("Weight", "pmial-tc3*")) == 90
    assert matching("DimRed", "SVD*") == ["SVD 100", "SVD 200", "SVD 300", "SVD 500"]


def test_explanations():
    assert [entry["parameter"] for entry in dsmopt.explain("l1")] == ["VecSim", "VecNorm"]
    (entry,) = dsmopt.explain("PmiAl-Tc3Tw0S2P0")
    assert entry["formula"] == "w - pen(a, b, c, d)"
    assert entry["where"]["Xa"] == "a*Na/(R*Ca)"
    assert "0 if b <= 0 or c <= 0 or d <= 0" in entry["traits"]


@pytest.mark.parametrize("name", PAGES)
def test_the_reference_pages_are_current(name):
    written = (SPEC.parents[1] / "docs" / name).read_text(encoding="utf-8")
    assert written == PAGES[name](), "Run `python docs/write_formulas.py`."


@pytest.mark.usefixtures("own_catalogues")
def test_own_formulas():
    dsmopt.register_measure("Mine", "union(f(delta))/size(u)", distance=True, definitions={"f(x)": "x^2"})
    dsmopt.register_scheme("Root", "sqrt(a)", zero_if="a < 2")
    assert dsmopt.similarity("mine", [1, 0, 2], [0, 3, 1]) == pytest.approx(1 / (1 + 11 / 2))
    assert dsmopt.weigh("Root", [[9, 1]]).toarray().tolist() == [[3, 0]]
    assert (settings("VecSim")[-1], settings("Weight")[-1]) == ("Mine", "Root")

    dsmopt.register_measure("Mine", "shared(position(u))")  # a second registration replaces the first
    counts = dsmopt.Counts([[3, 2, 1, 1], [1, 2, 0, 5], [4, 0, 0, 1]], "abc", "wxyz")
    config = {"VecSim": "Mine", "Weight": "Freq", "Smooth": "Weight KNS"}
    assert dsmopt.load_model(counts, config).similarities([("a", "b")]).tolist() == [1 + 2 + 3 + 4]


@pytest.mark.usefixtures("own_catalogues")
@pytest.mark.parametrize(
    ("name", "formula", "message"),
    [
        ("cos", "dot", "already has the setting Cos"),
        ("a b", "dot", "A name is"),
        ("Bad", "u*v", "inside a sum"),
        ("Bad", "shard(u*v)", "Did you mean shared"),
        ("Bad", "dot +", "Cannot read"),
        ("Bad", "min(dot)", "takes 2 arguments"),
        ("Bad", "__import__('os').getcwd()", "A formula holds"),
        ("Bad", "total(u*v)", "one word"),
    ],
)
def test_faulty_formulas_are_refused(name, formula, message):
    with pytest.raises(dsmopt.DsmoptError, match=message):
        dsmopt.register_measure(name, formula)
    assert "Bad" not in settings("VecSim")
