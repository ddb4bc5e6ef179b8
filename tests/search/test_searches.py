"""A search is one definition."""

import dsmopt
from dsmopt.search.searches import SEARCHES, Search
from tests.support.launching import edit


def measures_alone(session):
    configs = [session.source.baseline._replace(VecSim=measure) for measure in session.space["VecSim"]]
    session.announce(session.estimate("phase2", len(configs), configs))
    session.evaluate("phase2", configs[session.run.done("phase2") :])


def test_a_toy_search_runs_through_a_study_and_its_report(tiny, monkeypatch):
    cited = "Doe, J. (2001). Trying each measure. Journal of Toys, 1(1), 1–2."
    monkeypatch.setitem(SEARCHES, "toy", Search(measures_alone, "a sweep of the measures (Doe, 2001)", [cited]))
    edit(tiny, "[benchmarks]", 'search = "toy"\n[benchmarks]')
    result = dsmopt.run(tiny, jobs=1, quiet=True)
    assert (result.search, result.evaluations) == ("toy", 4)
    page = dsmopt.write_report(tiny).read_text()
    assert "a sweep of the measures (Doe, 2001)" in page
    assert cited in page
