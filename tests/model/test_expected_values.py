"""The values that the thesis author's program gives, through the public functions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import dsmopt
from dsmopt.engine.engine import Engine
from dsmopt.model.config import resolve
from dsmopt.model.parameters import THESIS_PARAMETERS

SPEC = Path(__file__).parents[1] / "spec"


def expected(name):
    return pd.read_csv(SPEC / name, sep="\t", index_col=0, keep_default_na=False)


@pytest.mark.parametrize(
    "pair", json.loads((SPEC / "similarity-vectors.json").read_text()), ids=lambda pair: pair["id"]
)
def test_every_measure(pair):
    wanted = expected("similarity-expected.tsv")[pair["id"]]
    facts = {key: pair[key] for key in ("count_u", "count_v", "corpus_tokens", "word_types")}
    got = pd.Series({name: dsmopt.similarity(name, pair["u"], pair["v"], **facts) for name in wanted.index})
    wrong = ~np.isclose(got, wanted, rtol=1e-8, atol=1e-12)
    assert len(got) == 1221
    assert not wrong.any(), pd.DataFrame({"got": got, "wanted": wanted})[wrong]


@pytest.mark.parametrize("stem", ["weighting", "weighting-fractional"])
def test_every_scheme(stem):
    table, wanted = json.loads((SPEC / f"{stem}-counts.json").read_text()), expected(f"{stem}-expected.tsv")
    cells = [column.split(":") for column in wanted.columns]
    rows, columns = [table["words"].index(w) for w, _ in cells], [table["features"].index(f) for _, f in cells]
    counts = sp.csr_array(table["counts"])
    got = np.array([dsmopt.weigh(name, counts).toarray()[rows, columns] for name in wanted.index])
    assert len(got) == 2918
    assert list(wanted.index[~np.isclose(got, wanted, rtol=1e-8, atol=1e-12).all(axis=1)]) == []


def test_apsyn_keeps_the_500_largest():
    u = np.arange(1, 601)
    assert dsmopt.similarity("ApSyn", u, 601 - u) == pytest.approx(800 / 601, rel=1e-12)


PIPELINE = pd.read_csv(SPEC / "pipeline-expected.tsv", sep="\t", dtype=dict.fromkeys(THESIS_PARAMETERS, str))


@pytest.mark.parametrize(("kind", "basis"), sorted(PIPELINE.groupby(["input", "svd_words"]).groups))
def test_whole_pipeline(kind, basis):
    rows = PIPELINE[(PIPELINE.input == kind) & (PIPELINE.svd_words == basis)]
    source = dsmopt.load(SPEC / {"counts": "pipeline-counts.tsv", "vectors": "pipeline-vectors.txt"}[kind])
    pairs = dsmopt.load_benchmark(SPEC / "pipeline-pairs.tsv")
    lists = {
        "stop_words": (SPEC / "pipeline-stopwords.txt").read_text().split(),
        "svd_words": pairs.words if basis == "pairs" else None,
    }
    frame = dsmopt.evaluate(source, pairs, rows[list(THESIS_PARAMETERS)], **lists)
    configs = [resolve(row, kind) for row in rows[list(THESIS_PARAMETERS)].to_dict("records")]
    got = np.hstack([frame[["pearson", "spearman"]], Engine(source, **lists).similarities(pairs, configs)[:, :5]])
    wanted = rows[["pearson", "spearman", "sim1", "sim2", "sim3", "sim4", "sim5"]].to_numpy()
    wrong = ~np.isclose(got, wanted, rtol=1e-8, atol=1e-8).all(axis=1)
    assert not wrong.any(), rows[wrong].to_string()
    assert set(frame["items"]) == {40}
    assert set(frame.covered) == {39}
