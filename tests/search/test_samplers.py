import random
from itertools import islice

import optuna
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from dsmopt.model import parameters
from dsmopt.model.config import resolve
from dsmopt.model.parameters import THESIS_PARAMETERS
from dsmopt.search.dimensions import NameParts
from dsmopt.search.kinship import Kinship
from dsmopt.search.sampling import random_configs
from dsmopt.search.tpe import Tpe
from dsmopt.store import grids
from dsmopt.store.store import Store
from dsmopt.study.study import open_study
from tests.support.launching import edit, run_alone
from tests.support.studies import SPEC, space_of

BASELINE = resolve("Cos-PPmi", "counts")


def path_of(run):
    """Each trial's phase, configuration and score, in the order of evaluation."""
    trials = run.trials()
    return list(zip(trials["phase"], run.configs(trials), trials["score"].fillna(-9), strict=True))


def small_study(source="pipeline-counts.tsv", **keys):
    return {"source": SPEC / source, "benchmarks": {"split": SPEC / "pipeline-pairs.tsv"}, **keys}


@pytest.mark.parametrize("search", ["tpe", "random"])
def test_a_larger_budget_goes_on_as_one_run_would(tiny, search):
    assert run_alone(tiny, search=search, trials=21, seed=3).evaluations == 21
    extended = path_of(run_alone(tiny, search=search, trials=45, seed=3))
    assert extended == path_of(run_alone(tiny, "other.db", search=search, trials=45, seed=3))
    assert len({(phase, config) for phase, config, _ in extended}) == 45


@pytest.mark.parametrize(("search", "writes"), [("tpe", 2), ("adaptive", 2), ("adaptive", 9)])
def test_an_interrupted_run_ends_like_an_undisturbed_one(tiny, monkeypatch, search, writes):
    options = {"search": search, "trials": 40 if search == "tpe" else None}
    expected = run_alone(tiny, "other.db", **options)
    append, left = Store.append, iter(range(writes))

    def failing(store, entries, **keys):
        if next(left, None) is None:
            raise KeyboardInterrupt
        append(store, entries, **keys)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "append", failing)
        run_alone(tiny, **options)
    assert path_of(run_alone(tiny, **options)) == path_of(expected)


@pytest.mark.parametrize("search", ["tpe", "adaptive"])
def test_two_workers_give_the_trials_of_one(tiny, search):
    options = {"search": search, "trials": 40}
    assert path_of(run_alone(tiny, jobs=2, **options)) == path_of(run_alone(tiny, "other.db", **options))


@pytest.mark.parametrize("search", ["tpe", "random"])
def test_each_seed_is_a_run_that_stock_optuna_reads(tmp_path, search):
    url = f"sqlite:///{tmp_path}/store.db"
    study = small_study(space={"DimRed": "NoDimRed", "VecSim": "*Cos*"})
    first, second = (run_alone(study, url, search=search, trials=14, seed=seed) for seed in (0, 1))
    assert path_of(first) != path_of(second)
    assert first.done("phase1") == 0
    trials = [trial for name in first.studies() for trial in optuna.load_study(study_name=name, storage=url).trials]
    assert [set(trial.params) for trial in trials] == [set(THESIS_PARAMETERS)] * 14
    best = max(trials, key=lambda trial: trial.value)
    again = dsmopt.evaluate(study["source"], open_study(study).sets("phase2")[0], best.params)
    assert best.value == first.score == pytest.approx(again["h"][0], abs=1e-12)


@pytest.mark.parametrize("search", ["tpe", "random"])
def test_a_budget_above_the_size_of_the_space_covers_it(tmp_path, search):
    space = {"VecSim": ["Cos", "L1"], "FeatTransf": "NoTransf", "MinWFWeight": "NoLimit"}
    run = run_alone(small_study("pipeline-vectors.txt", space=space), tmp_path / "s.db", search=search, trials=20)
    assert (run.evaluations, len(set(run.configs(run.trials())))) == (20, 6)


def test_tpe_spends_little_on_costly_settings_and_its_memory_is_bounded():
    space = {name: parameters.settings(name)[:30] for name in ("VecSim", "DimRed")}

    def cost(configs):
        return 0.01 * len(configs) + len({config.DimRed for config in configs if "SVD" in config.DimRed})

    sampler, spent = Tpe(space | {"Weight": parameters.settings("Weight")[:30]}, BASELINE, "counts", 0, cost), 0
    while sampler.told < 500:
        batch = sampler.ask()
        sampler.tell(
            batch, [len(config.Weight) + len(config.VecSim) - 99 * ("SVD" in config.DimRed) for config in batch]
        )
        spent += cost(batch)
    assert 0.01 * sampler.told + 1 <= spent < 1.3 * sampler.seconds_a_trial * sampler.told
    assert max(len(each._trials) for each in sampler._samplers.values()) <= 200


def test_tpe_s_default_budget_ends_with_a_small_space(tmp_path):
    space = {"VecSim": ["Cos", "L1", "Pears"], "FeatTransf": "NoTransf", "MinWFWeight": "NoLimit"}
    run = run_alone(small_study("pipeline-vectors.txt", space=space), tmp_path / "s.db", search="tpe")
    assert len(set(run.configs(run.trials()))) == 9 <= run.evaluations <= 16


@pytest.mark.parametrize("sampler", ["nsgaii", "NSGA-III", "qmc", "BruteForceSampler"])
def test_a_sampler_by_name_is_a_run_that_resumes(tiny, sampler):
    first = path_of(run := run_alone(tiny, sampler=sampler, trials=10))
    longer = path_of(run_alone(tiny, search=run.search, trials=20))
    assert (longer[:10], len(longer), run.label.endswith("Sampler-0")) == (first, 20, True)
    assert longer[10:] != first


def test_a_sampler_object_decides_the_trials(tiny):
    space = {name: listed[:1] for name, listed in space_of(tiny).items()} | {"Weight": ["Freq", "NPmi"]}
    result = dsmopt.run(tiny, sampler=optuna.samplers.GridSampler(space), trials=2, jobs=1, quiet=True)
    assert (result.search, set(dsmopt.results(tiny)["Weight"])) == ("GridSampler-0", {"Freq", "NPmi"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sampler": "nsga"}, "Did you mean nsgaii"),
        ({"sampler": optuna.samplers.TPESampler}, "an object such as"),
        ({"sampler": "qmc", "search": "heuristic"}, "does not go with"),
        ({"timeout": -1}, "--timeout must be"),
    ],
)
def test_a_wrong_option_is_named(tiny, options, message):
    with pytest.raises(dsmopt.DsmoptError, match=message):
        run_alone(tiny, **options)


def test_tpe_learns(tmp_path):
    study = small_study("pipeline-vectors.txt")
    tpe, uniform = (run_alone(study, tmp_path / "s.db", search=name, trials=80) for name in ("tpe", "random"))
    assert tpe.configs(tpe.trials())[0] == resolve("Cos", "vectors")
    assert tpe.trials()["score"][40:].mean() > uniform.trials()["score"].mean() + 0.05


@pytest.mark.parametrize(
    "study",
    [
        small_study(space={"Weight": "Pmi-Tc[03]Tw0*", "VecSim": "*Cos*", "DimRed": ["NoDimRed", "SVD 5"]}),
        small_study(space={"Weight": ["Freq", "NPmi"], "VecSim": ["Lin", "L1"], "DimRed": ["SVD 3", "SVD 5"]}),
        small_study("pipeline-vectors.txt", wide=True, space={"VecSim": "*Cos"}),
        small_study("pipeline-vectors.txt", space={"VecSim": "L1", "FeatTransf": "NoTransf", "VecNorm": "L1"}),
    ],
    ids=["counts", "only-svd", "wide-vectors", "one-parameter"],
)
def test_adaptive_stays_in_the_space_and_beats_most_of_it(tmp_path, study):
    run = run_alone(study, tmp_path / "s.db", search="adaptive")
    space = space_of(study)
    assert all(set(run.trials("phase2")[name]) <= set(listed) for name, listed in space.items())
    assert len({trial[:2] for trial in path_of(run)}) == run.evaluations
    assert run.score >= run_alone(study, tmp_path / "s.db", search="random", trials=20).trials()["score"].quantile(0.75)


def test_adaptive_spreads_a_small_budget_and_never_exceeds_it(tmp_path):
    study = small_study(space={"DimRed": "NoDimRed"})
    run = run_alone(study, tmp_path / "s.db", search="adaptive", trials=70)
    assert run.evaluations == 70
    assert all(run.trials("phase2")[name].nunique() > 1 for name in ("VecSim", "Weight"))
    assert run_alone(study, tmp_path / "s.db", search="adaptive", trials=90).evaluations == 90


def test_adaptive_on_questions(tiny):
    words = [line.split()[0] for line in (SPEC / "pipeline-vectors.txt").read_text().splitlines()[1:]]
    generator = random.Random(0)
    (tiny.parent / "questions.txt").write_text(
        "".join(" | ".join(generator.sample(words, 5)) + "\n" for _ in range(60))
    )
    edit(tiny, "pairs.tsv", "questions.txt")
    run = run_alone(tiny, search="adaptive")
    assert run.score == run.trials("phase2")["accuracy"].max() > run.trials("phase2")["accuracy"][0]


@pytest.mark.parametrize("search", ["tpe", "random", "adaptive"])
def test_a_space_where_nothing_applies_is_one_error(tmp_path, search):
    study = small_study(space={"VecSim": "Lin", "DimRed": "SVD 5", "Weight": "Pmi"})
    with pytest.raises(dsmopt.DsmoptError, match="No configuration of this study applies"):
        run_alone(study, tmp_path / "s.db", search=search, trials=10)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 3), min_size=3, max_size=3), st.integers(0, 2**32 - 1))
def test_random_draws_each_configuration_once_before_any_twice(sizes, seed):
    names = ["VecSim", "Weight", "VecNorm"]
    space = {name: parameters.settings(name)[:size] for name, size in zip(names, sizes, strict=True)}
    assert len(set(islice(random_configs(space, BASELINE, seed), grids.size(space)))) == grids.size(space)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.data(), st.sampled_from(["VecSim", "Weight", "DimRed"]))
def test_every_setting_can_be_reached_through_the_parts_of_its_name(data, name):
    listed = parameters.settings(name)[:: data.draw(st.integers(1, 30))]
    parts = NameParts(name, listed)
    for wanted in data.draw(st.lists(st.sampled_from(listed), min_size=5)):
        assert parts.suggest(optuna.trial.FixedTrial(parts.trial(wanted, 0.0).params)) == wanted


def test_neighbours_differ_in_one_part_of_the_name():
    names = [
        "Pmi",
        "WPmi-2",
        "WPmi-7",
        "TTest-2",
        "Pmi-Tc0Tw0S0P0",
        "Pmi-Tc3Tw0S0P0",
        "Pmi-Tc3Tw0S2P0",
        "Unis-Tc3Tw0S0P0",
    ]
    kinship = Kinship("Weight", names)
    assert kinship.neighbours("WPmi-2") == ["WPmi-7"]
    assert kinship.neighbours("Pmi") == ["Pmi-Tc3Tw0S0P0"]
    assert set(kinship.neighbours("Pmi-Tc3Tw0S0P0")) == {"Pmi", "Pmi-Tc3Tw0S2P0", "Unis-Tc3Tw0S0P0"}


def test_suggest_in_an_objective_of_ones_own():
    source, pairs = dsmopt.load(SPEC / "pipeline-counts.tsv"), dsmopt.load_benchmark(SPEC / "pipeline-pairs.tsv")

    def objective(trial):
        config = dsmopt.suggest(trial, source, space={"vecsim": "*Cos", "MinFFreq": [2, 20]})
        return dsmopt.evaluate(source, pairs, config)["h"][0]

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, n_trials=4)
    assert tuple(study.best_params) == THESIS_PARAMETERS
    assert study.best_trial.distributions["MinFFreq"].choices == ("2", "20")
    assert dsmopt.evaluate(source, pairs, study.best_params)["h"][0] == study.best_value


def test_suggest_offers_only_the_windows_that_the_counts_allow():
    trial = optuna.create_study().ask()
    assert dsmopt.suggest(trial, dsmopt.load(SPEC / "pipeline-counts.tsv"), wide=True)["Window"] == "AsCounted"
    assert trial.distributions["Window"].choices == ("AsCounted",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "wiki.npz"}, "what dsmopt.load returns"),
        ({"space": {"Wieght": "Pmi"}}, "Weight"),
        ({"space": {"Weight": []}}, "space.Weight: the list is empty"),
        ({"source": "vectors", "space": {"Weight": "Pmi"}}, "does not search Weight"),
    ],
)
def test_suggest_names_a_mistake(options, message):
    with pytest.raises(dsmopt.DsmoptError, match=message):
        dsmopt.suggest(optuna.create_study().ask(), **options)
