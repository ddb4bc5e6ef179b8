"""Wins and losses in words, from made-up results."""

import pytest

from dsmopt.model.config import NAMED
from dsmopt.runs.account import sources
from dsmopt.runs.account.verdict import Verdict
from dsmopt.runs.account.wording import p_equals
from dsmopt.runs.result import Entrant, HeldOutTest, Result, SourceBest, SourceComparison
from dsmopt.scoring.score_row import ScoreRow

WIN, TIE, LOSS = (0.05, 0.001), (0.01, 0.4), (-0.041, 0.002)  # the winner's lead, and its p
WINNER = NAMED["Recommended"] | {"Window": "5 Linear", "CoOccur": "1"}
RIVALS = {"Cos-PPmi": NAMED["Cos-PPmi"], "Recommended": NAMED["Recommended"], "TF-IDF": {}}
FACTS = {"benchmark": "b", "low": 0.4, "high": 0.7, "items": 900, "covered": 800, "scored": 800, "signature": "s"}


def row(model, metric, lead=None, p=None):
    return ScoreRow(
        model=model, metric=metric, score=0.6 - (lead or 0), whole_score=0, difference=lead, p_holm=p, **FACTS
    )


def rows(leads):
    """A lead is one for both metrics, or a list of that in H and that in order."""
    found = []
    for place, metric in enumerate(["h", "spearman"]):
        found.append(row("Winner", metric))
        found += [row(name, metric, *(lead[place] if isinstance(lead, list) else lead)) for name, lead in leads.items()]
    return found


def held_out(conventional=TIE, build=TIE, tf_idf=None, *, known=None, name="set", leads=None):
    leads = leads or {"Cos-PPmi": conventional, "Recommended": build} | ({"TF-IDF": tf_idf} if tf_idf else {})
    known = rows(dict.fromkeys(leads, known)) if known else []
    facts = {"unit": "pairs", "method": "", "items": 900, "left_out": 0, "whole": [], "gap": None}
    return HeldOutTest(name=name, metric="h", scores=rows(leads), known=known, **facts)


def verdict(*tests, wide=False, cut_short=False, winner=WINNER):
    entrants = [Entrant(name=name, settings=each, score=0.9) for name, each in {"Winner": winner, **RIVALS}.items()]
    return Verdict(Result.model_construct(entrants=entrants, tests=tests), wide=wide, cut_short=cut_short)


@pytest.mark.parametrize(
    ("tests", "headline"),
    [
        ([], "is untested"),
        ([held_out(WIN)], "beats the conventional model"),
        ([held_out(TIE)], "is not clearly better than the conventional model"),
        ([held_out(LOSS)], "loses to the conventional model"),
        ([held_out([WIN, TIE])], "beats the conventional model in scale only"),
        ([held_out([WIN, LOSS])], "loses to the conventional model"),
        ([held_out(WIN)] * 3, "beats the conventional model on all 3 test sets"),
        (list(map(held_out, [WIN, TIE, LOSS])), "beats the conventional model on 1 of 3 test sets, but is worse on 1"),
        (list(map(held_out, [TIE, LOSS])), "loses to the conventional model on 1 of 2 test sets"),
    ],
)
def test_the_headline_sums_up_all_test_sets(tests, headline):
    assert verdict(*tests).headline == [f"The winner {headline}."]


def test_leads_are_judged_on_the_known_words():
    assert verdict(held_out(WIN, known=LOSS)).headline[0] == "The winner loses to the conventional model."


@pytest.mark.parametrize(
    ("leads", "gain"),
    [
        ([WIN], "gained 0.050 in H over `dsmopt build`"),
        ([TIE], "made no clear gain over `dsmopt build` (+0.010 in H)"),
        ([[WIN, TIE]], "gained over `dsmopt build` in scale only (+0.050 in H)"),
        ([[TIE, LOSS]], "lost 0.041 in Spearman's correlation against `dsmopt build`"),
        ([WIN, TIE], "gained over `dsmopt build` on 1 of 2 test sets (from +0.010 to +0.050)"),
    ],
)
def test_a_wide_study_opens_with_its_gain_over_build_and_the_settings_that_differ(leads, gain):
    [first] = verdict(*(held_out(WIN, lead) for lead in leads), wide=True).headline
    assert first == f"On unseen pairs, the search {gain}, with 2 settings changed: Window and CoOccur."


def test_a_search_that_was_cut_short_does_not_claim_to_have_found_nothing():
    stays = {"wide": True, "winner": NAMED["Recommended"]}
    assert verdict(held_out(), **stays).headline[0].startswith("The search gained nothing over `dsmopt build`")
    assert verdict(held_out(), **stays, cut_short=True).headline[0].startswith("The search was cut short before")
    assert all("cut short" in verdict(held_out(), wide=wide, cut_short=True).headline[0] for wide in (True, False))


def test_a_loss_in_order_alone_is_in_the_headline_with_its_size_below():
    told = verdict(held_out([WIN, TIE], build=[TIE, LOSS], name="men-test"))
    assert told.headline[1] == "The winner loses to Recommended."
    assert told.rivals == [
        "On men-test the winner loses to Recommended by 0.041 in Spearman's correlation (p = 0.002)."
    ]


@pytest.mark.parametrize(("lead", "words"), [(LOSS, "loses to TF-IDF"), (TIE, "not clearly better than TF-IDF")])
def test_tf_idf_is_named_whether_or_not_it_wins(lead, words):
    told = verdict(held_out(WIN, WIN, lead), wide=True)
    assert words in told.rivals[0]
    assert ("The winner loses to TF-IDF." in told.headline) == (lead is LOSS)


def test_holms_correction_is_named_where_it_alone_makes_a_lead_unclear():
    unclear = row("rival", "h", 0.181, 0.194)
    assert p_equals(unclear.model_copy(update={"p": 0.038})) == "p = 0.194 after Holm's correction, 0.038 before"
    assert p_equals(unclear.model_copy(update={"p": 0.1})) == "p = 0.194"


def compared(kind, *tests):
    best = [SourceBest(name=name, settings={}, score=0.5, kind=kind, trials=1) for name in ("both", "own", "vec")]
    return sources.finding(SourceComparison(winner="both", sources=best, tests=tests))


def test_a_mixture_is_set_against_each_source_alone():
    assert compared("mixture", held_out(leads={"own": WIN, "vec": WIN})) == (
        "The mixture of the sources beats own alone and vec alone."
    )
    assert compared("mixture", held_out(leads={"own": WIN, "vec": [WIN, TIE]})) == (
        "The mixture of the sources beats own alone and is not clearly better than vec alone."
    )


def test_sources_that_share_no_test_item_are_not_said_to_lack_a_test_set():
    assert compared("counts").endswith("as the study has no test set.")
    assert "no test set" not in compared("counts", held_out().model_copy(update={"scores": []}))
