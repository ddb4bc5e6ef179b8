import json

import pytest

from dsmopt.api.listing import catalogue
from dsmopt.model.config import NAMED
from dsmopt.model.explanation import explain, families
from dsmopt.model.formulas.similarity import register_measure
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.words.description import describe, meaning, own_clause
from dsmopt.model.words.measures import MEASURE_CLAUSES
from dsmopt.model.words.schemes import SCHEME_CLAUSES
from dsmopt.model.words.settings import CONFIGURATIONS


@pytest.mark.parametrize("parameter", PARAMETERS)
def test_no_setting_lacks_its_sentence(parameter):
    assert PARAMETERS[parameter].title
    assert PARAMETERS[parameter].sentence.endswith(".")
    settings = [setting for members in families(parameter).values() for setting in members]
    assert [setting for setting in settings if not own_clause(parameter, setting)] == []


@pytest.mark.parametrize(("parameter", "clauses"), [("VecSim", MEASURE_CLAUSES), ("Weight", SCHEME_CLAUSES)])
def test_each_family_has_exactly_one_sentence(parameter, clauses):
    assert sorted(" ".join(clauses).split()) == sorted(families(parameter))


def test_no_named_configuration_lacks_its_sentence():
    assert set(NAMED) <= set(CONFIGURATIONS)
    assert all(own_clause(*choice) for chosen in NAMED.values() for choice in chosen.items())


def test_a_configuration_is_described_in_the_order_of_its_steps():
    assert describe(NAMED["BestCvbmDcEsWiki"], "counts") == [
        "It ignores function words as contexts and ignores context words that the corpus has at most 3 times.",
        "It weighs each context by how much more often it occurs with the word than by chance (PMI).",
        "It condenses the contexts into 100 dimensions (SVD) and scales all vectors to the same length.",
        "It flattens the final weights by their logarithm.",
        "It compares two words by the angle between their vectors (the cosine).",
    ]


@pytest.mark.usefixtures("own_catalogues")
def test_an_own_formula_has_words_whether_or_not_it_is_registered():
    register_measure("Cos-Mine", "dot")
    assert meaning("VecSim", "Cos-Mine") == "Compares two words by your own formula, Cos-Mine."
    assert meaning("Weight", "Gone") == "Weighs each context by your own formula, Gone."


def test_list_and_explain_share_their_sentences(cli):
    (listed,) = catalogue("Weight", "NPmiAl-Tc4Tw4S0P4")
    assert listed["meaning"] in cli("explain", "NPmiAl-Tc4Tw4S0P4")
    assert listed["meaning"] in cli("list", "families", "Weight")
    assert CONFIGURATIONS["Cos-PPmi"] in cli("list", "configs")
    assert CONFIGURATIONS["Cos-PPmi"] in cli("explain", "cos-ppmi")
    assert cli("list", "VecNorm").split() == json.loads(cli("list", "VecNorm", "--json")) == ["L2", "L1", "NN"]


@pytest.mark.parametrize(
    ("term", "word"), [("h", "harmonic"), ("MEN", "pairs"), ("ppmi", "Positive"), ("LMod", "distance")]
)
def test_terms_and_families_are_explained(term, word):
    assert word in explain(term)[0]["meaning"]
