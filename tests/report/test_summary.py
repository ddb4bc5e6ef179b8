import re
from types import SimpleNamespace

import pytest

from dsmopt.cli.summary import print_result
from dsmopt.data.benchmarks.builtin import BENCHMARKS
from dsmopt.model.config import NAMED
from dsmopt.report.sections.methods import methods
from dsmopt.report.summary import Answer
from dsmopt.runs.result import Entrant, HeldOutTest, Result
from dsmopt.scoring.score_row import ScoreRow
from dsmopt.scoring.tasks.task import TASKS
from dsmopt.search.searches import SEARCHES

MODELS = {"Winner": "BestCvbmDcBnc2", "Cos-PPmi": "Cos-PPmi", "BestCvbmDcBnc": "BestCvbmDcBnc"}
WIN, TIE, LOSS = (0.05, 0.001), (0.01, 0.4), (-0.05, 0.001)  # the winner's lead, and its p


def rows(in_h, in_order, other):
    facts = {"benchmark": "b", "low": 0.4, "high": 0.7, "items": 900, "covered": 800, "scored": 800, "signature": "s"}
    return [
        ScoreRow(model=model, metric=metric, score=0.6 - (lead or 0), whole_score=0, difference=lead, p_holm=p, **facts)
        for metric, conventional in (("h", in_h), ("spearman", in_order))
        for model, (lead, p) in zip(MODELS, [(None, None), conventional, other], strict=True)
    ]


def held_out(in_h, in_order=None, *, other=TIE, known=None, name="set", method=""):
    scores, known = rows(in_h, in_order or in_h, other), rows(known, known, other) if known else []
    facts = {"unit": "pairs", "method": method, "items": 900, "left_out": 0, "whole": [], "gap": None}
    return HeldOutTest(name=name, metric="h", scores=scores, known=known, **facts)


def result(*tests):
    return Result(
        **{"study": "s", "search": "heuristic", "metric": "h", "unknown": "drop", "evaluations": 9999, "verdict": ""},
        **{"development": ["dev"], "development_metrics": ["h"], "development_items": 9, "development_scored": 9},
        **{"candidates": 500, "tied": 30, "tied_is_exact": True},
        entrants=[Entrant(name=name, settings=NAMED[named], score=0.987) for name, named in MODELS.items()],
        tests=tests,
    )


@pytest.mark.parametrize(
    ("tests", "headline"),
    [
        ([], "has not been tested"),
        ([held_out(WIN)], "beats the conventional model"),
        ([held_out(TIE)], "is not clearly better than the conventional model"),
        ([held_out(LOSS)], "is worse than the conventional model"),
        (
            [held_out(WIN, TIE)],
            "does not order pairs clearly better than the conventional model",
        ),
        ([held_out(WIN, known=LOSS)], "is worse than the conventional model"),
        ([held_out(WIN)] * 3, "beats the conventional model on all 3 test sets"),
        (list(map(held_out, [WIN, TIE, LOSS])), "beats the conventional model on 1 of 3 test sets, and loses on 1"),
        (list(map(held_out, [TIE, LOSS])), "is worse than the conventional model on 1 of 2 test sets"),
    ],
)
def test_the_headline_sums_up_all_test_sets(tests, headline):
    assert Answer(result(*tests)).headline == f"The winner {headline}"


def test_a_rival_that_beats_the_winner_is_named():
    answer = Answer(result(held_out(WIN), held_out(WIN, other=LOSS, name="hard")))
    assert answer.notes[0].startswith("On hard, it loses to BestCvbmDcBnc (the winner of Dobó 2019 on English")


def test_five_test_sets_fit_a_terminal_and_come_before_the_development_score(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    print_result(result(*(held_out(lead, name=f"set-{at}") for at, lead in enumerate([WIN, TIE, LOSS, WIN, WIN]))))
    text = capsys.readouterr().out
    assert len(text.splitlines()) <= 22
    assert max(map(len, text.splitlines())) <= 80
    assert text.index("set-4") < text.index("It weighs each context") < text.index("0.987")


@pytest.mark.parametrize("search", SEARCHES)
def test_every_cited_work_is_listed_once(search):
    tests = [held_out(WIN, name=name) for name in BENCHMARKS] + [held_out(WIN, method=t.method) for t in TASKS.values()]
    run = SimpleNamespace(
        search=search, kind="counts", seed=0, budget=9, storage=None, finished=False, done=lambda _: 0
    )
    run.joint, run.concluded = SimpleNamespace(runs=[run]), False
    study = SimpleNamespace(label="s", file=SimpleNamespace(search=search))
    values = methods(SimpleNamespace(study=study, lead=run, result=result(*tests))).values
    author = r"[^\W\d_a-z][\w'’-]+"
    cited = set(
        re.findall(rf"({author})(?:, {author})*(?: and {author}| et al\.)?,? \(?((?:19|20)\d\d)\b", values["paragraph"])
    )
    assert len(cited) > 12
    for name, year in cited:
        assert any(name in entry.partition(year)[0] and f"({year}" in entry for entry in values["references"]), name
    assert sum(entry.startswith("Dobó, A. (2019)") for entry in values["references"]) == 1
