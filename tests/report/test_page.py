import json
import re
import shlex
import shutil

import pandas as pd
import pytest

import dsmopt
from dsmopt.report import page as report_page
from dsmopt.report.rendering import Axis
from dsmopt.report.section import Section
from dsmopt.runs.account import influence
from dsmopt.store.store import Store
from tests.report.typesetting import too_large


@pytest.fixture(scope="module")
def page(finished, tmp_path_factory):
    return dsmopt.write_report(finished.study, finished.storage, tmp_path_factory.mktemp("report"))


@pytest.mark.parametrize("width", [1200, 360])
def test_the_page_works_in_a_browser_with_no_error_or_request(page, browser, tmp_path, width):
    alone = tmp_path / "alone.html"
    shutil.copy(page, alone)
    tab, problems, requests = browser.new_page(viewport={"width": width, "height": 800}, offline=True), [], []
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(alone.as_uri())
    assert tab.inner_text("h1") == "<i>own & co"
    assert tab.locator("h1 *, td :not(abbr), u").count() == 0
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3

    weights = tab.locator("article", has=tab.locator(".filter"))
    weights.locator("button").first.click()
    assert weights.locator("tbody tr:visible").count() > 1
    weights.locator("select").select_option("")
    weights.locator("input").fill("npmi")
    names = weights.locator("tbody tr:visible td:nth-child(2)")
    assert names.all_inner_texts() == ["NPmi"]
    weights.locator("input").fill("pmi")
    assert names.first.inner_text() == "Pmi"

    weights.locator("input").fill("PPMI")
    assert names.first.inner_text() == "Pmi"
    assert "Zero 0" in weights.locator(".family").inner_text()
    weights.locator("input").fill("how often")  # a word of its description
    assert names.all_inner_texts() == ["Freq"]
    outcome = weights.locator("tbody tr:visible td:nth-child(3)")
    assert outcome.inner_text().startswith("Dropped: ")
    assert outcome.bounding_box()["x"] + outcome.bounding_box()["width"] <= width

    tab.locator("#phase-two abbr", has_text="VecSim").first.click()
    assert tab.inner_text("#meaning") == f"VecSim: {dsmopt.explain('VecSim')[0]['meaning']}"
    with tab.expect_download() as download:
        tab.locator("#phase-two a", has_text="CSV").click()
    assert download.value.path().read_bytes() == page.with_name(download.value.suggested_filename).read_bytes()
    assert tab.locator("a:not([href^='#'], [href^='data:'])").count() == 0

    tab.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]


@pytest.mark.parametrize("size", [(1200, 700), (360, 640)])
def test_the_first_screen_answers_in_words(page, finished, browser, size):
    tab = browser.new_page(viewport=dict(zip(("width", "height"), size, strict=True)))
    tab.goto(page.as_uri())
    assert "conventional model" in tab.inner_text("#answer h2")
    row = finished.result.tests[0].headline[0]
    assert f"{row.score:.3f} (95% interval {row.low:.3f} to {row.high:.3f})" in tab.inner_text("#score")
    assert "compares two words by" in tab.inner_text("#description")
    assert tab.evaluate("document.querySelector('#description').getBoundingClientRect().top") <= size[1] - 100
    assert tab.evaluate("[...document.querySelectorAll('abbr')].filter(code => !code.title).length") == 0


def test_going_back_leaves_the_search_box_and_the_table_in_step(page, browser):
    tab = browser.new_page()
    tab.goto(page.as_uri())
    weights = tab.locator("article", has=tab.locator(".filter"))
    weights.locator("summary").click()
    weights.locator("input").fill("npmi")
    tab.goto("about:blank")
    tab.go_back()
    tab.wait_for_timeout(200)
    assert (weights.locator("input").input_value(), weights.locator("tbody tr").count()) in [("", 40), ("npmi", 1)]


def test_each_head_of_the_summary_names_its_metric(page, finished):
    summary, rival = pd.read_csv(page.with_name("test-summary.csv")), finished.result.tests[0].headline[1]
    assert list(summary)[2:] == ["P", "S", "H", "H low", "H high", "lead in H", "p (Holm) of H"]
    assert summary.iloc[1, 4:].tolist() == pytest.approx(
        [rival.score, rival.low, rival.high, rival.difference, rival.p_holm]
    )


def test_what_matters_says_what_its_trials_cannot_tell_and_no_outlier_flattens_its_axis():
    columns = ["parameter", "settings", "offered", "worst", "median", "best"]
    rows = [
        ("Weight", 2, 2918, 0.2, 0.4, 0.6),
        ("VecSim", 1117, 1118, -0.9, 0.55, 0.6),
        ("StopW", 2, 2, 0.58, 0.59, 0.6),
    ]
    first, thin, last = influence.of_single_changes(pd.DataFrame(rows, columns=columns))
    assert "(VecSim) mattered most" in first
    assert thin == "Too few settings were tried alone to judge Weight (2 of 2,918)."
    assert "interact cannot be told" in last
    assert 0.4 < Axis([0.55, 0.59, 0.6], if_near=[-0.9, 0.51]).ticks[0] <= 0.51


def test_a_wide_table_keeps_its_names_and_heads_in_view(page, browser):
    tab = browser.new_page(viewport={"width": 360, "height": 640})
    tab.goto(page.as_uri())
    weights = tab.locator("article", has=tab.locator(".filter"))
    weights.locator("summary").click()
    frame = weights.locator(".scroll")
    assert min(frame.evaluate("frame => (frame.scrollTo(9999, 9999), [frame.scrollLeft, frame.scrollTop])")) > 100
    assert weights.locator("td.name").last.bounding_box()["x"] == pytest.approx(frame.bounding_box()["x"], abs=1)
    assert weights.locator("th").last.bounding_box()["y"] == pytest.approx(frame.bounding_box()["y"], abs=1)


def test_a_report_from_postgresql(world, postgresql, browser):
    world.storage = postgresql
    result = world.run(search="random", trials=5)
    page = dsmopt.write_report(world.study, postgresql)
    tab = browser.new_page()
    tab.goto(page.resolve().as_uri())
    assert f"{result.tests[0].headline[0].score:.3f}" in tab.inner_text("#score")
    assert re.search(r"--storage '?postgresql\S*://[^:@]+(:\*+)?@", tab.inner_text("#commands")), "No password"


def test_every_latex_table_fits_a_page(page, tmp_path):
    assert too_large([table.with_suffix(".tex") for table in page.parent.glob("*.csv")], tmp_path) == []


def test_every_setting_says_why_it_was_kept_or_dropped(page):
    for file in page.parent.glob("phase-one-*.csv"):
        settings = pd.read_csv(file)
        assert (settings["selected"].isna() != settings["dropped"].isna()).all()
    weights = pd.read_csv(page.with_name("phase-one-Weight.csv"))
    assert weights["dropped"].dropna().iloc[-1].startswith("ranks below")
    assert "last place" not in page.read_text()


def test_what_matters_accounts_for_every_parameter(page, finished, browser):
    tab = browser.new_page()
    tab.goto(page.as_uri())
    left_out = set(re.findall(r"\((\w+)\)", tab.inner_text(".left-out")))
    shares = pd.read_csv(page.with_name("importance.csv")).query("parameters == 1")
    assert sorted([*left_out, *shares["term"]]) == sorted(finished.result.best)


def test_the_methods_paragraph_scores_and_describes_its_rivals(page, finished):
    paragraph = page.with_name("methods.txt").read_text()
    rivals = finished.result.entrants[1:]
    for rival in rivals:
        assert f" for {rival.name} (p " in paragraph
        assert re.search(rf"(with|;) {rival.name} \([^p]", paragraph)


def test_an_added_section_is_on_the_page(finished, tmp_path, monkeypatch):
    def more(findings):
        return Section("words", "More <words>", {"terms": {"x": findings.lead.label}, "parameters": []}, {"x.txt": "x"})

    monkeypatch.setattr(report_page, "SECTIONS", [*report_page.SECTIONS[:1], more])
    page = dsmopt.write_report(finished.study, finished.storage, tmp_path)
    assert "<h2>More &lt;words&gt;</h2>" in page.read_text()
    assert page.with_name("x.txt").read_text() == "x"


def test_the_tables_hold_the_results_and_users_text_as_text(page, finished):
    scores = pd.read_csv(page.with_name("test-scores.csv"))
    assert set(scores["benchmark"]) == {"'=<u>test"}
    assert scores["score"].tolist() == pytest.approx([row.score for row in finished.result.tests[0].scores])
    pairs = pd.read_csv(page.with_name("similarities-1.csv"))
    assert {"'=1+1", "<b>bold</b>"} <= set(pairs["word 1"])
    assert pairs["rating"].corr(pairs["similarity"]) == pytest.approx(finished.result.tests[0].scores[0].score)
    weights = pd.read_csv(page.with_name("phase-one-Weight.csv"))
    assert {f"{measure}{score}" for measure in ("Max", "Avg", "T10") for score in "PSH"} <= set(weights)
    assert weights.set_index("setting")["selected"]["Pmi"].startswith("conventional")
    assert r"=\textless{}u\textgreater{}test" in page.with_name("test-scores.tex").read_text()
    assert {table.stem for table in page.parent.glob("*.csv")} | {"methods"} == {
        each.stem for each in page.parent.glob("*.tex")
    }
    assert f"{finished.result.score:.3f}" in page.with_name("methods.txt").read_text()


@pytest.mark.filterwarnings("ignore::dsmopt.DsmoptWarning")
def test_the_commands_on_the_page_reproduce_the_result(page, finished, browser, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = browser.new_page()
    tab.goto(page.as_uri())
    search, winner, *_ = (shlex.split(line)[1:] for line in tab.locator("pre").all_inner_texts())
    assert json.loads(cli(*search, "--json"))["test"] == finished.result.test
    scores = {row["metric"]: row["score"] for row in reversed(json.loads(cli(*winner, "--json")))}
    assert scores == pytest.approx({row.metric: row.score for row in finished.result.tests[0].winner})


def test_every_search_is_shown_and_the_page_follows_the_trials(world):
    world.run(search="tpe", trials=12)
    page = dsmopt.write_report(world.study, world.storage)
    written = page.stat().st_mtime_ns
    assert dsmopt.write_report(world.study, world.storage).stat().st_mtime_ns == written
    results = [world.run(search=search, trials=trials) for search, trials in [("random", 12), ("adaptive", 400)]]
    searches = pd.read_csv(dsmopt.write_report(world.study, world.storage).with_name("searches.csv"), index_col=0)
    assert set(searches.index) == {"tpe-0", "random-0", "adaptive-0"}
    assert "no two trials differ" in page.read_text()
    curves = pd.read_csv(page.with_name("progress.csv")).groupby("search").last()
    for result in results:
        assert curves.loc[result.search, ["trials", "best"]].tolist() == pytest.approx(
            [result.evaluations, result.score]
        )


def test_without_a_grid_what_matters_rests_on_trials_that_differ_in_one_parameter(world):
    study = world.vector_study()
    study["space"] |= {"MinWFWeight": "NoLimit", "VecNorm": "L2"}
    world.run(study, search="random", trials=20)
    scores = dsmopt.results(study, storage=world.storage).drop_duplicates("VecSim")["score"]
    ranges = pd.read_csv(dsmopt.write_report(study, world.storage).with_name("importance-ranges.csv"), index_col=0)
    assert list(ranges.index) == ["VecSim"]
    assert ranges.iloc[0].tolist() == pytest.approx([3, scores.min(), scores.median(), scores.max(), 3])


def interrupt_heuristic(world, monkeypatch, phase):
    """Stop it once it has written some trials of this phase."""
    fill = Store.fill

    def fill_and_stop(store, entries):
        fill(store, entries)
        if any(store.counts(f"<i>own & co/{phase}/").values()):
            monkeypatch.setattr(Store, "fill", fill)
            raise KeyboardInterrupt

    monkeypatch.setattr(Store, "fill", fill_and_stop)
    with pytest.raises(KeyboardInterrupt):
        world.run()


@pytest.mark.parametrize("phase", ["phase1", "phase2"])
def test_an_unfinished_study_has_a_report_but_no_test_score(world, monkeypatch, phase):
    interrupt_heuristic(world, monkeypatch, phase)
    page = dsmopt.write_report(world.study, world.storage)
    assert "has not finished" in page.read_text()
    assert ("The best so far" in page.read_text()) == (phase == "phase2")
    assert page.with_name("phase-one-VecSim.csv").exists()
    assert not page.with_name("test-scores.csv").exists()


def test_the_test_sets_are_not_called_unseen_above_their_scores(world, monkeypatch):
    world.run(search="random", trials=10)
    interrupt_heuristic(world, monkeypatch, "phase1")
    text = dsmopt.write_report(world.study, world.storage).read_text()
    assert "The heuristic search has not finished" in text
    assert "95% interval" in text
    assert "nothing has been tested" not in text


def test_a_study_in_which_every_trial_failed_has_a_report(world):
    study = world.vector_study(source=world.counts)
    study["space"] = dsmopt.load_model(world.counts, {"DimRed": "SVD 5"}).settings | {"VecSim": "Lin"}
    with pytest.raises(dsmopt.DsmoptError):
        world.run(study, search="grid")
    text = dsmopt.write_report(study, world.storage).read_text()
    assert "No winner" in text
    assert "does not apply after SVD" in text


def test_constant_similarities_give_no_nan(world):
    study = world.vector_study(source=dsmopt.Vectors([[1, 1]] * 60, world.vectors.vocabulary.words))
    study["benchmarks"]["test"] = dsmopt.load_benchmark(world.first)
    result = world.run(study, search="grid")
    assert (result.score, result.tied) == (0, result.candidates - 1)
    assert ">nan" not in dsmopt.write_report(study, world.storage).read_text()


def test_questions_on_vectors(world):
    halves = world.questions.subset(range(30), "half"), world.questions.subset(range(30, 60), "rest")
    study = world.vector_study(benchmarks={"phase2": halves[0], "test": [halves[1], dsmopt.load_benchmark(world.test)]})
    result = world.run(study, search="grid")
    page = dsmopt.write_report(study, world.storage)
    answers = pd.read_csv(page.with_name("similarities-1.csv"))
    assert answers["right"].mean() == result.test["rest"]["accuracy"]
    assert [test.gap is None for test in result.tests] == [False, True]
    assert "McNemar, 1947" in page.read_text()


def test_a_report_beside_the_studys_own_ratings_leaves_them_alone(world):
    ratings = (world.folder / "=<u>test.tsv").rename("test-scores.csv")
    world.study.write_text(world.study.read_text().replace("=<u>test.tsv", ratings.name))
    before = ratings.read_bytes()
    world.run(search="random", trials=5)
    with pytest.warns(dsmopt.DsmoptWarning, match="test-scores.csv"):
        page = dsmopt.write_report(world.study, world.storage, ".")
    assert ratings.read_bytes() == before
    assert "95% interval" in page.read_text()
