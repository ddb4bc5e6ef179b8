"""Real runs of every kind: all that tell of one agree with its winner, and every printed command works."""

import html
import json
import re
import shlex
from pathlib import Path

import optuna_dashboard
import pytest

import dsmopt
from dsmopt.model.config import NAMED
from dsmopt.model.explanation import families
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.words.description import own_clause
from dsmopt.report.sections.methods import methods_paragraph
from dsmopt.runs.account.account import Account
from dsmopt.runs.watching.notes import markdown_text
from dsmopt.store.runs import best_run, load_runs
from tests.support.prose import LEXICON, rated_pairs

pytestmark = pytest.mark.filterwarnings("ignore::dsmopt.DsmoptWarning")

WIDE = """\
name = "wide"
source = {source}
wide = true
search = "adaptive"
objective = "spearman"

[benchmarks]
split = "pairs.tsv"

[space]
VecSim = ["Cos", "Pears"]
Weight = ["PmiAl", "NPmi"]
FeatTransf = ["NoTransf", "Weight BefNorm Pow"]
Window = {windows}
MinWFWeight = ["NoLimit", "Zero 0"]
Smooth = "NoSmooth"
MinWFFreq = "NoLimit"
MinFFreq = "NoLimit"
"""


def write_wide_study(prose, *, windows=("1 Uniform", "Topics"), sources=("prose.npz",)):
    dsmopt.save_counts(prose, "prose.npz")
    Path("pairs.tsv").write_text("".join(f"{a}\t{b}\t{rating}\n" for a, b, rating in rated_pairs(450)))
    rows = [
        f"{word} {topic % 2} {topic % 3} {topic // 4} {at % 5}\n"
        for at, (word, (_, topic)) in enumerate(LEXICON.items())
    ]
    Path("few.txt").write_text("".join(rows))
    source = json.dumps(sources if len(sources) > 1 else sources[0])
    Path("my study.toml").write_text(WIDE.format(source=source, windows=json.dumps(windows)))
    return "my study.toml"


def flat(text):
    return " ".join(text.replace("`", "").split())


class Told:
    """Runs a study from the command line, and checks all that is then said about it."""

    def __init__(self, cli, study, *options):
        printed = cli("run", study, "--jobs", 1, *options)
        self.terminal, self.run = flat(printed), best_run(load_runs(study))
        self.result = dsmopt.Result.model_validate(self.run.record.notes["result"]["value"])
        page = Path(re.search("^Report: (.+)", printed, re.M)[1])
        self.commands = [shlex.split(html.unescape(line)) for line in re.findall("<pre>(.+?)</pre>", page.read_text())]
        self.methods = page.with_name("methods.txt").read_text()
        shown = flat(html.unescape(re.sub("</?code>", "", page.read_text()).replace("</h2>", ".")))
        note = optuna_dashboard.get_note(self.run.overview())
        for part in Account(self.run, self.result).parts:
            for sentence in map(flat, part.sentences):
                assert sentence in self.terminal
                assert sentence in shown
                assert markdown_text(sentence) in note
                assert sentence.removeprefix("It ") in self.methods
        for name, setting in self.result.best.items():
            assert f"{name} = {setting}" in self.methods
        assert self.run.search_label not in self.terminal or self.run.seed is None

        using = [shlex.split(line) for line in printed.partition("\nUse the winner:\n")[2].splitlines()]
        assert [command[1] for command in using] == ["neighbours", "similarity", "export"]
        assert self.commands[-3:] == using
        neighbours, [pair], _ = (json.loads(cli(*command[1:], "--json")) for command in using)
        exported = dsmopt.load_model(using[2][using[2].index("--output") + 1])
        assert exported.similarities([(pair["word1"], pair["word2"])])[0] == pytest.approx(pair["similarity"], abs=1e-4)
        assert neighbours
        scored = json.loads(cli(*self.commands[1][1:], "--json"))
        winner = self.result.tests[0].winner[0]
        assert next(row for row in scored if row["metric"] == winner.metric)["score"] == pytest.approx(winner.score)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_heuristic_run(tiny, cli):
    told = Told(cli, tiny.name)
    assert "the conventional model" in told.terminal.partition(".")[0]
    assert f"ran {told.result.evaluations} trials. Of these, 152 tried" in told.terminal
    assert "that dsmopt adds" not in told.methods
    assert told.terminal.count("Recommended here has only some of the steps") == ("Recommended" in told.terminal)
    assert "Recommended is the model" not in told.terminal + told.methods


def test_an_adaptive_run_that_loses_to_build_and_is_repeated_by_its_command(prose, cli):
    told = Told(cli, write_wide_study(prose, windows=["1 Uniform"]), "--seed", 3, "--trials", 60)
    [build] = [row for row in told.result.tests[0].headline if row.model == "Recommended"]
    assert told.terminal.startswith(f"On unseen pairs, the search lost {-build.difference:.3f} in Spearman's")
    usual = next(each.settings for each in told.result.entrants if each.name == "Recommended")
    differing = {name for name in PARAMETERS if told.result.best.get(name) != usual.get(name)}
    assert set(re.findall(r"(\w+) \([^)]+\) is [^:]+? in place of", told.terminal)) == differing
    again = json.loads(cli(*told.commands[0][1:], "--storage", "other.db", "--jobs", 1, "--json"))
    assert (again["best"], again["evaluations"]) == (told.result.best, told.result.evaluations)


def test_a_run_in_which_recommended_stays(prose, cli):
    told = Told(cli, write_wide_study(prose), "--search", "random", "--trials", 6)
    assert told.terminal.startswith("The search gained nothing over dsmopt build, so that model stays.")
    assert "in place of" not in told.terminal
    assert "The SVD was fitted on" not in told.methods
    assert told.run.overview().user_attrs["Answer's model"].startswith("Not Best Trial")


def test_a_narrowed_recommended_is_not_called_the_model_of_build(prose_file, cli):
    narrow = dsmopt.count(prose_file, language="en", lemmas=False)
    told = Told(cli, write_wide_study(narrow, windows=["AsCounted"]), "--search", "random", "--trials", 6)
    assert re.match(r"[^:]*? (over|against) Recommended\b", told.terminal)
    for text in (told.terminal, told.methods):
        assert text.count("Recommended here has only some of the steps that dsmopt build takes on text.") == 1
        assert not re.search(r"(over|against|that) dsmopt build(?! takes on text)", text)


def test_a_run_on_two_sources_that_is_cut_short_and_continued_by_its_command(prose, cli):
    study = write_wide_study(prose, sources=["prose.npz", "few.txt"])
    told = Told(cli, study, "--search", "tpe", "--trials", 41, "--timeout", 0)
    each = re.search(r"was cut short after (\d+) trials: (.+?)\. ", told.terminal)
    trials = {source: int(count) for count, source in re.findall(r"(\d+) on ([\w.]+)", each[2])}
    assert trials == {run.source: run.evaluations for run in told.run.joint.runs}
    assert (int(each[1]), sorted(trials)) == (told.result.evaluations, ["few.txt", "mixture", "prose.npz"])
    assert re.search(r"The mixture of the sources .*prose.npz alone", told.terminal)
    assert "found nothing better" not in told.terminal + told.methods
    assert told.run.overview().user_attrs["Progress"].startswith("Cut short after")
    assert "cut short" not in flat(cli(*told.commands[0][1:], "--jobs", 1))
    assert sorted(run.budget for run in load_runs(study)) == [13, 14, 14]
    assert all(run.evaluations > trials[run.source] for run in load_runs(study))


def test_a_function_s_failures_are_told_and_its_winner_is_used_by_its_file(world, cli):
    def objective(model):
        return {"Cos": 1.0, "Pears": 2.0}[model.settings["VecSim"]]

    study = world.vector_study()
    del study["benchmarks"]
    result = world.run(study, objective=objective, search="grid")
    assert str(result).startswith("The winner is untested.")
    assert "The function failed in 6 trials. In 6, the objective raised KeyError: 'L1'." in str(result)
    page = dsmopt.write_report(study, world.storage)
    assert "the result is untested" in page.with_name("methods.txt").read_text()
    commands = [shlex.split(html.unescape(line)) for line in re.findall("<pre>(.+?)</pre>", page.read_text())]
    assert [command[1] for command in commands] == ["neighbours", "similarity", "export"]
    assert all(cli(*command[1:]) for command in commands)


def test_the_report_is_the_same_after_the_source_and_the_cache_have_gone(tiny, cli, monkeypatch):
    dsmopt.run(tiny, search="random", trials=8, jobs=1, quiet=True)
    folder = dsmopt.write_report(tiny).parent
    before = {file.name: file.read_bytes() for file in folder.glob("[!.]*")}
    Path("counts.tsv").unlink()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("empty").resolve()))
    monkeypatch.setattr("dsmopt.engine.engine.Engine.__init__", None)
    cli("report", tiny)
    assert {file.name: file.read_bytes() for file in folder.glob("[!.]*")} == before
    assert "similarities-1.csv" in before


def with_winner(finished, settings):
    [run] = load_runs(finished.study, finished.storage)
    winner, *rivals = finished.result.entrants
    result = finished.result.model_copy(
        update={"entrants": [winner.model_copy(update={"settings": settings}), *rivals]}
    )
    account = Account(run, result)
    return account, methods_paragraph(account, account.verdict)


@pytest.mark.parametrize("name", [name for name, parameter in PARAMETERS.items() if not parameter.is_open])
def test_the_account_and_the_methods_follow_every_parameter(finished, name):
    parameter = PARAMETERS[name]
    members = [each[-1] for each in families(name).values()]
    for setting in dict.fromkeys([parameter.off, *members[:4], *members[-4:]]):
        settings = NAMED["Recommended"] | {name: setting}
        if setting == parameter.off and not parameter.in_thesis:
            del settings[name]
        account, paragraph = with_winner(finished, settings)
        is_told = setting != parameter.off or name in ("VecSim", "Weight")
        for text in (" ".join(account.description), paragraph):
            assert (own_clause(name, setting) in text) == is_told, setting
        credit = r"of Dobó \(2019\)" if parameter.in_thesis else "that dsmopt adds"
        credited = re.search(rf"In the parameters {credit}, its settings are (.+?)\. ", paragraph)[1].split(", ")
        assert (f"{name} = {setting}" in credited) == (name in settings)
        assert max(len(sentence.split()) for sentence in account.description) <= 30
        assert not account.description[0].startswith("It also")


@pytest.mark.parametrize(("basis", "words"), [({"Basis": "8000"}, ["8,000"]), ({}, ["4,000"])])
def test_the_methods_name_the_words_that_the_svd_was_really_fitted_on(finished, basis, words):
    _, paragraph = with_winner(finished, NAMED["BestCvbmDcBnc"] | basis)
    assert re.findall(r"up to ([\d,]+)", paragraph) == words
