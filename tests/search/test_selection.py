import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from dsmopt.model.parameters import family, representative
from dsmopt.model.reduction import is_svd
from dsmopt.search.selection import select
from dsmopt.store import grids
from dsmopt.store.ranking import best_first, nine_measures
from dsmopt.study.study import open_study
from tests.support.studies import space_of

COUNTS = dsmopt.Counts(np.eye(2), ["a", "b"], ["x", "y"])
VECTORS = dsmopt.Vectors(np.eye(2), ["a", "b"])


def study_of(source=COUNTS, **keys):
    return open_study({"source": source, "benchmarks": {"phase2": "men"}, **keys})


def selected(study, **leaders):
    [source] = study.sources
    ranked = {name: list(dict.fromkeys([*leaders.get(name, []), *listed])) for name, listed in space_of(study).items()}
    return select(ranked, study.quotas(source, study.space(source)), source.baseline, source.kind)


def test_nine_measures_by_hand():
    h = [0.9, 0.1, 0.2, 0.3, 0.4, 0.5, 0.9, 0.9, 0.6, 0.6, 0.6, 0.6, np.nan]
    settings = pd.Categorical(["L1"] * 6 + ["L2"] * 6 + ["NN"], ["NN", "L1", "L2"])
    trials = pd.DataFrame({"group": "VecNorm", "VecNorm": settings, "score": h, "pearson": h, "h": h})
    table = nine_measures(trials.assign(spearman=-trials["h"]), {"VecNorm": ["NN", "L1", "L2"]})
    assert table["setting"].tolist() == ["L2", "L1"]
    # The cut is the second best of twelve runs, and the run that equals it is in.
    expected = {
        "MaxH": [0.9, 0.9],
        "AvgH": [0.7, 0.4],
        "T10H": [2 / 6, 1 / 6],
        "MaxS": [-0.6, -0.1],
        "T10S": [0, 2 / 6],
    }
    for measure, values in {**expected, "mean_rank": [13 / 9, 14 / 9], "runs": [6, 6]}.items():
        assert table[measure].tolist() == pytest.approx(values), measure


def test_ties_go_to_phase_one_parameter_by_parameter_and_then_to_list_order():
    rows = [
        ("a", "x", 0.5),
        ("b", "z", 0.5),
        ("b", "y", 0.5 + 1e-15),
        ("b", "x", 0.5),
        ("c", "x", 0.5),
        ("a", "y", 0.6),
    ]
    trials = pd.DataFrame(rows, columns=["P", "Q", "score"]).astype({"P": "category", "Q": "category"})
    standings = {"P": {"a": (0.7, 0.6), "b": (0.8, 0.2), "c": (0.8, 0.1)}, "Q": {"x": (1, 1), "y": (1, 1), "z": (2, 0)}}
    assert best_first(trials, ["P", "Q"], standings).index.tolist() == [5, 1, 3, 2, 4, 0]
    assert best_first(trials, ["P", "Q"], {}).index.tolist() == [5, 0, 3, 2, 1, 4]


def test_sizes_are_the_thesis_s():
    study = study_of()
    assert (
        sum(grids.size({**study.basic(study.sources[0]), name: listed}) for name, listed in space_of(study).items())
        == 355_440
    )
    assert [grids.size(grid) for grid in selected(study, StopW=["false"]).values()] == [40_560, 300]
    assert [grids.size(grid) for grid in selected(study_of(VECTORS)).values()] == [1536]


def test_a_leader_joins_the_conventional_setting_and_the_longest_lists_shrink():
    main = selected(study_of(), MinFFreq=["100"], StopW=["false"])["main"]
    assert main["MinFFreq"] == {"NoLimit": "conventional", "100": "rank 1 of 14"}
    assert (len(main["VecSim"]), len(main["Weight"]), len(main["MinWFWeight"])) == (9, 9, 5)


@settings(max_examples=20)
@given(st.integers(0, 2**32 - 1), st.booleans())
def test_any_ranking_gives_a_sound_phase_two(seed, on_vectors):
    study, random = study_of(VECTORS if on_vectors else COUNTS), np.random.default_rng(seed)
    selection = selected(
        study, **{name: random.permutation(listed).tolist() for name, listed in space_of(study).items()}
    )
    assert abs(math.log(grids.size(selection["main"]) / (1536 if on_vectors else 40_560))) < 0.2
    for grid, lists in selection.items():
        for name, chosen in lists.items():
            assert len({representative(name, setting) for setting in chosen}) == len(chosen)
            if name == "DimRed":
                assert {is_svd(setting) for setting in chosen} == {grid == "svd"}
            else:
                assert getattr(study.sources[0].baseline._replace(VecNorm="L2"), name) in chosen


def test_one_family_does_not_take_all_places():
    study = study_of()
    leaders = [setting for setting in space_of(study)["Weight"] if setting.startswith("PmiAl-")]
    chosen = selected(study, Weight=leaders, StopW=["false"])["main"]["Weight"]
    assert [family("Weight", setting) for setting in chosen].count(family("Weight", leaders[0])) == 4


def test_lin_stays_out_of_the_svd_grid():
    selection = selected(study_of(), VecSim=["Lin"])
    assert "Lin" in selection["main"]["VecSim"]
    assert "Lin" not in selection["svd"]["VecSim"]


def test_pinned_lists_are_taken_as_they_are():
    pins = {"VecNorm": ["nn", "L1", "L2"], "Weight": "NPmi", "DimRed": ["TopNFeat 7", "SVD 9"], "svd": {"VecSim": "L1"}}
    main, svd = selected(study_of(select=pins), VecNorm=["L1"]).values()
    assert [list(main[name]) for name in ("VecNorm", "Weight", "DimRed")] == [
        ["NN", "L1", "L2"],
        ["NPmi"],
        ["TopNFeat 7"],
    ]
    assert [list(svd[name]) for name in ("VecSim", "Weight", "DimRed")] == [["L1"], ["NPmi"], ["SVD 9"]]
    assert set(svd["VecNorm"]) == {"L1", "L2"}


@pytest.mark.parametrize(
    ("keys", "grids_left"),
    [
        ({"select": {"DimRed": ["NoDimRed"]}}, ["main"]),
        ({"select": {"svd": {"DimRed": 0}}}, ["main"]),
        ({"space": {"DimRed": ["NoDimRed", "TopNFeat 5"]}}, ["main"]),
        ({"space": {"DimRed": "SVD *"}}, ["svd"]),
    ],
)
def test_a_grid_with_no_reduction_is_left_out(keys, grids_left):
    assert list(selected(study_of(**keys))) == grids_left


def test_the_wider_space_s_variants_reach_the_svd_grid():
    variants = ["SVD 300 Exp 0.5 Skip 1", "SVD 300 Exp 0.5", "SVD 500 Exp 0"]
    chosen = list(selected(study_of(wide=True), DimRed=variants, StopW=["true"], MinFFreq=["5"])["svd"]["DimRed"])
    assert (chosen[:3], len(chosen)) == (variants, 12)


def test_vectors_take_the_other_parameters_only_as_off():
    assert "Smooth" not in space_of(study_of(VECTORS, space={"Smooth": "nosmooth"}))
    with pytest.raises(dsmopt.DsmoptError, match="does not search Smooth"):
        selected(study_of(VECTORS, space={"Smooth": "Freq KNS"}))


@pytest.mark.parametrize(
    ("source", "language", "winners"),
    [
        (COUNTS, "en", ["BestCvbmDcBnc2", "BestCvbmDcBnc"]),
        (COUNTS, "es", ["BestCvbmDcEsWiki"]),
        (COUNTS, "hu", ["BestCvbmDcHuWiki"]),
        (VECTORS, None, ["BestPmMv2", "BestPmMv"]),
    ],
)
def test_the_thesis_s_choices_hold_its_winners(source, language, winners):
    from dsmopt.model.config import NAMED

    study = study_of(source, language=language, select={"preset": "thesis"})
    selection = selected(study).values()
    for winner in winners:
        assert any(all(setting in grid[name] for name, setting in NAMED[winner].items()) for grid in selection)
    assert all(set(chosen) <= set(space_of(study)[name]) for grid in selection for name, chosen in grid.items())
