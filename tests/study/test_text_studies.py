"""Texts and analogies through `init`, `check`, every search, `compare` and the report."""

import numpy as np
import pandas as pd
import pytest

import dsmopt
from dsmopt.study.study import open_study
from tests.support import topics


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(topics.labelled(), columns=["text", "label"]).to_csv("labelled.csv", index=False)
    pd.DataFrame(topics.rated(), columns=["sentence1", "sentence2", "score"]).to_csv("rated.csv", index=False)
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/a.txt").write_text("\n".join(text for text, _ in topics.labelled(400, seed=1)))
    return tmp_path


def run(study, **options):
    return dsmopt.run(study, storage="store.db", jobs=1, quiet=True, **options)


def on_vectors(benchmark, **keys):
    return {"name": "own", "source": topics.vectors(), "benchmarks": {"split": benchmark}, **keys}


@pytest.mark.parametrize("search", ["adaptive", "heuristic", "tpe"])
@pytest.mark.parametrize("table", ["labelled.csv", "rated.csv"])
def test_every_search_finds_the_useless_directions(folder, table, search):
    space = {
        "Adaptation": 0,
        "Centring": "false",
        "DimRed": "NoDimRed",
        "CommonWords": [0.001, "Equal"],
        "Repeats": "Each",
        "Identity": [0, 0.3],
    }
    result = run(on_vectors(table, space=space), search=search, **({"trials": 40} if search == "tpe" else {}))
    assert float(result.best["Whitening"]) > 0
    rivals = {row.model: row for row in result.tests[0].headline}
    assert rivals["Cos"].difference_low > 0
    assert "TF-IDF" in rivals


def test_from_a_corpus_and_a_table_to_the_report(folder, cli):
    cli("init", "corpus", "labelled.csv", "--language", "en")
    assert "80 of 80" in cli("check", "study.toml")
    assert "TF-IDF" in cli("run", "study.toml", "--storage", "store.db", "--jobs", "1")
    page = dsmopt.write_report("study.toml", "store.db").read_text()
    assert "TF-IDF" in page
    assert "nearest text" in page
    table = dsmopt.compare("study.toml", storage="store.db")
    assert set(table.metric) == {"precision", "accuracy"}
    assert "TF-IDF" in set(table.model)


@pytest.mark.parametrize("table", ["labelled.csv", "rated.csv"])
def test_a_table_alone_is_its_own_corpus_and_its_labels_reach_no_vector(folder, table):
    def counts():
        return open_study(dsmopt.init(table, language="en", force=True).path).sources[0].data

    before, frame = counts(), pd.read_csv(table)
    assert set(before.ranked_words()) == set(topics.WORDS)
    frame.iloc[:, -1] = np.random.default_rng(0).permutation(frame.iloc[:, -1])
    frame.sort_values(frame.columns[-1]).to_csv(table, index=False)
    assert counts().fingerprint == before.fingerprint


def test_what_init_makes_of_tables_of_texts(folder):
    def understood(*files):
        found = dsmopt.init(files, language="en", force=True).understood
        return [found.get(key) for key in ("corpus", "source", "split", "test")]

    frame = pd.read_csv("labelled.csv")
    frame[:80].to_csv("test.csv", index=False)
    frame.assign(label=2000 + frame.index % 3).rename(columns={"label": "year"}).to_csv("dated.csv", index=False)
    dsmopt.export(dsmopt.load_model(topics.vectors()), "vectors.bin")
    assert understood("labelled.csv", "vectors.bin") == [["labelled.csv"], ["vectors.bin"], ["labelled.csv"], None]
    assert understood("labelled.csv", "test.csv") == [["labelled.csv"], None, ["labelled.csv"], ["test.csv"]]
    assert understood("vectors.bin", "labelled.csv") == [None, ["vectors.bin"], ["labelled.csv"], None]
    assert understood("corpus", "dated.csv", "rated.csv") == [["corpus", "dated.csv"], None, ["rated.csv"], None]


def test_the_saved_winner_embeds_as_it_was_tested(folder):
    study = on_vectors("rated.csv", search="adaptive", space={"DimRed": "NoDimRed"})
    result, test = run(study), open_study(study).tests[0]
    assert result.best["Whitening"] != "0"
    saved = dsmopt.load_model(dsmopt.status(study, storage="store.db")[0].model)
    with pytest.warns(UserWarning, match="only the words' vectors"):
        dsmopt.export(saved, "vectors.bin")
    first, second = map(saved.embed, zip(*test.items, strict=True))
    tested = result.tests[0].rows("pearson")[0].score
    assert np.corrcoef((first * second).sum(axis=1), test.ratings)[0, 1] == pytest.approx(tested, abs=1e-5)


def test_cross_validation(folder):
    found = dsmopt.cross_validate(
        on_vectors("labelled.csv"), folds=2, storage="store.db", search="adaptive", jobs=1, quiet=True
    )
    assert found.metric == "precision"
    assert found.held_out > found.baseline


def test_no_test_text_is_in_the_sample(folder):
    study = open_study(on_vectors("labelled.csv"))
    assert len(study.sample) == 160
    assert set(study.sample).isdisjoint(study.tests[0].texts)


@pytest.mark.filterwarnings("ignore:Left out")
def test_analogies_go_through_a_study(folder):
    pairs = list(
        zip(
            topics.TOPICS["sport"] + topics.TOPICS["space"], topics.TOPICS["money"] + topics.TOPICS["food"], strict=True
        )
    )
    lines = [" ".join(a + b) for a in pairs for b in pairs if a != b]
    (folder / "analogies.txt").write_text("\n".join([": topics", *lines]))
    study = dsmopt.init(["corpus", "analogies.txt"], language="en")
    assert study.understood["split"] == ["analogies.txt"]
    result = run(study)
    assert (result.metric, result.tests[0].unit) == ("accuracy", "analogies")
    assert "Whitening" not in dsmopt.results(study, storage="store.db")
    assert "b − a + c" in dsmopt.write_report(study, "store.db").read_text()
