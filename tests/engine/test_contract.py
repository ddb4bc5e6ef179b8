"""Every parameter, found in the registry, gives the same answers through every way of using a model."""

import numpy as np
import pytest
from scipy.stats import spearmanr

import dsmopt
from dsmopt.engine.recommended import recommended
from dsmopt.model.config import resolve, settled
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.words.description import own_clause
from dsmopt.report.sections.methods import methods_paragraph
from dsmopt.runs.account.account import Account
from dsmopt.store.runs import best_run, load_runs

pytestmark = pytest.mark.filterwarnings("ignore::dsmopt.DsmoptWarning")

TOPICS = [
    "cat dog rabbit lion tiger monkey donkey",
    "car truck train rocket tractor trailer boat",
    "apple pear lemon melon carrot onion bean",
    "teacher doctor farmer sailor painter printer writer",
]
VERBS = ["chase feed hunt", "drive park repair", "cook peel taste", "hire thank admire"]
PLACES = ["New York", "Los Angeles", "Hong Kong", "Buenos Aires"]
NOUNS = " ".join(TOPICS).split()
PAIRS = [(NOUNS[at], NOUNS[(at + gap) % len(NOUNS)] + "s" * (at % 2)) for at in range(len(NOUNS)) for gap in (1, 3, 9)]
PHRASES = [("cat dog", "lion"), ("New York", "truck driver"), ("lemon melon", "apples pear"), ("New York", "Cat")]
TEXTS = [f"the {first} and the {first} will thank {at % 3 + 2} {second}" for at, (first, second) in enumerate(PAIRS)]
# Where the last of a parameter's settings would change nothing on so small a corpus, or leave nothing.
CHOSEN = {"VecSim": "Pears", "Weight": "NPmi", "FeatTransf": "Weight AftNorm Sq", "DimRed": "TopNFeat 9"}
CHOSEN |= {"MinFFreq": "100", "MinWFWeight": "Zero 0.5", "Window": "2 Linear", "Basis": "20", "Smooth": "Freq KNS"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("contract"), np.random.default_rng(0)

    def drawn(lists, topic):
        words = lists[topic if random.random() < 0.8 else random.integers(len(lists))].split()
        return words[random.integers(len(words))]

    lines = [
        f"the {drawn(TOPICS, topic)} from {PLACES[topic]} will {drawn(VERBS, topic)} "
        f"{random.integers(2, 5)} {drawn(TOPICS, topic)}s with a {drawn(TOPICS, topic)}.\n"
        for topic in random.integers(len(TOPICS), size=1200)
    ]
    lines += ["Cat owners will hire a doctor.\n"] * 20
    (folder / "text.txt").write_text("".join(lines))
    counts = dsmopt.count(folder / "text.txt", preset="wide", language="en")
    for name in ("counts.npz", "copy.npz"):
        dsmopt.save_counts(counts, folder / name)
    ratings = [5 * (gap < 9) + random.normal() for _ in NOUNS for gap in (1, 3, 9)]
    (folder / "pairs.tsv").write_text("".join(f"{a}\t{b}\t{r}\n" for (a, b), r in zip(PAIRS, ratings, strict=True)))
    (folder / "texts.csv").write_text("text,label\n" + "".join(f"{t},{'ab'[at < 40]}\n" for at, t in enumerate(TEXTS)))
    return folder


def configs_for(name, counts):
    """A configuration, and the same with another setting of this parameter."""
    parameter = PARAMETERS[name]
    start = resolve({"VecSim": "L1"}, "counts") if parameter.in_thesis or name == "Window" else recommended(counts, 25)
    if parameter.stage == Stage.TEXT:
        start = start._replace(Identity="0.3")
    if parameter.needs and getattr(start, name) != parameter.off and name not in CHOSEN:
        return settled(start._replace(**{name: parameter.off}), "counts"), start
    others = [each for each in [*parameter.listed, *parameter.wider.get("counts", [])] if each != getattr(start, name)]
    return start, start._replace(**{name: CHOSEN.get(name) or others[-1]})


def answers(model, with_texts):
    found = [model.similarities(PAIRS), model.estimate(PHRASES).similarities]
    return np.concatenate([*found, model.embed(TEXTS[:9]).ravel()] if with_texts else found)


@pytest.mark.parametrize("name", [name for name, parameter in PARAMETERS.items() if not parameter.is_open])
def test_a_parameter_acts_and_acts_alike_everywhere(folder, name, tmp_path):
    counts, for_texts = dsmopt.load(folder / "counts.npz"), PARAMETERS[name].stage == Stage.TEXT
    start, config = configs_for(name, counts)
    benchmark, storage = folder / ("texts.csv" if for_texts else "pairs.tsv"), tmp_path / "store.db"

    space = {key: [setting] for key, setting in config._asdict().items() if not PARAMETERS[key].is_open}
    space = {key: each for key, each in space.items() if for_texts or PARAMETERS[key].stage != Stage.TEXT}
    study = {"name": "contract", "source": str(folder / "counts.npz"), "wide": True, "space": space}
    study |= {"benchmarks": {"phase2": str(benchmark)}, "objective": "spearman"}
    result = dsmopt.run(study, search="grid", storage=storage, jobs=1, quiet=True)
    winner = dsmopt.load_model(study, storage=storage)
    expected = answers(winner, for_texts)
    assert getattr(winner.config, name) == getattr(config, name)
    assert np.isfinite(expected[: len(PAIRS)]).all()
    assert for_texts or spearmanr(expected[: len(PAIRS)], dsmopt.load_benchmark(benchmark).ratings)[0] == pytest.approx(
        result.score, abs=1e-3
    )

    winner.save(tmp_path / "copy.dsmopt")
    models = [dsmopt.load_model(tmp_path / "copy.dsmopt"), dsmopt.load_model(study, config)]
    for model in models:
        assert answers(model, for_texts) == pytest.approx(expected, abs=1e-5, nan_ok=True)
    assert answers(dsmopt.load_model(study, start), for_texts) != pytest.approx(expected, abs=1e-4, nan_ok=True)

    if not for_texts:
        for model in dsmopt.load_models([folder / "counts.npz", folder / "copy.npz"], config).values():
            assert answers(model, for_texts) == pytest.approx(expected, abs=1e-5, nan_ok=True)

    account = Account(best_run(load_runs(study, storage)), result)
    paragraph = methods_paragraph(account, account.verdict)
    assert f"{name} = {getattr(config, name)}" in paragraph
    assert own_clause(name, getattr(config, name)) in paragraph
