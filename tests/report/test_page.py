import json
import shlex
import shutil

import pandas as pd
import pytest

import dsmopt
from dsmopt.runs.session import Session

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def page(finished, tmp_path_factory):
    return dsmopt.write_report(finished.study, finished.storage, tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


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
    assert tab.locator("h1 *, td *, u").count() == 0
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3

    weights = tab.locator("article", has=tab.locator(".filter"))
    weights.locator("button").first.click()
    assert weights.locator("tbody tr:visible").count() > 1
    weights.locator("select").select_option("")
    weights.locator("input").fill("npmi")
    assert weights.locator("tbody tr:visible td:nth-child(2)").all_inner_texts() == ["NPmi"]

    tab.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]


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
    assert {table.stem for table in page.parent.glob("*.csv")} == {table.stem for table in page.parent.glob("*.tex")}
    assert f"{finished.result.score:.3f}" in page.with_name("methods.txt").read_text()


@pytest.mark.filterwarnings("ignore::dsmopt.DsmoptWarning")
def test_the_commands_on_the_page_reproduce_the_result(page, finished, browser, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = browser.new_page()
    tab.goto(page.as_uri())
    search, winner = (shlex.split(line)[1:] for line in tab.locator("pre").all_inner_texts())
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
    curves = pd.read_csv(page.with_name("progress.csv")).groupby("search").last()
    for result in results:
        assert curves.loc[result.search, ["trials", "best"]].tolist() == pytest.approx(
            [result.evaluations, result.score]
        )


@pytest.mark.parametrize("phase", ["phase1", "phase2"])
def test_an_unfinished_study_has_a_report_but_no_test_score(world, monkeypatch, phase):
    def interrupt(session, shown, gained, *_):
        if gained and shown == phase:
            raise KeyboardInterrupt

    monkeypatch.setattr(Session, "_show", interrupt)
    with pytest.raises(KeyboardInterrupt):
        world.run()
    page = dsmopt.write_report(world.study, world.storage)
    assert "has not finished" in page.read_text()
    assert ("The best so far" in page.read_text()) == (phase == "phase2")
    assert page.with_name("phase-one-VecSim.csv").exists()
    assert not page.with_name("test-scores.csv").exists()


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


def test_the_report_survives_the_loss_of_the_source(world):
    result = world.run(search="random", trials=10)
    (world.folder / "counts.npz").unlink()
    with pytest.warns(dsmopt.DsmoptWarning, match="counts.npz"):
        page = dsmopt.write_report(world.study, world.storage)
    assert f"{result.tests[0].headline[0].score:.3f}" in page.read_text()
