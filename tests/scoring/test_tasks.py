"""The contract that every task keeps, and a toy task that runs through a study."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsmopt
from dsmopt import Benchmark, DsmoptError
from dsmopt.scoring import names
from dsmopt.scoring.significance import scores_of
from dsmopt.scoring.tasks import TASKS, Task, task_of
from dsmopt.scoring.tasks.questions import ShareScores

PAIRS = [(f"a{number % 40}", f"b{number}") for number in range(60)]
QUESTIONS = [(f"q{number}", f"right{number}", f"x{number}", f"y{number}") for number in range(40)]
CLASSES = {f"class{number}": [f"w{number}-{word}" for word in range(6)] for number in range(8)}
TEXT_PAIRS = [(f"the text number {first}", f"the other text {second}") for first, second in PAIRS]
LABELLED = [(f"text {number}", f"label {number % 4}") for number in range(60)]
ANALOGIES = [(f"a{n % 20}", f"b{n % 20}", f"c{n % 23}", f"d{n % 23}") for n in range(60)]
EXAMPLES = {
    "pairs": Benchmark("rated", PAIRS, np.arange(60) % 11),
    "distances": Benchmark("distances", PAIRS, np.arange(60) % 11, lower_is_similar=True),
    "questions": Benchmark("questions", QUESTIONS),
    "yes-no": Benchmark.from_related("related", PAIRS),
    "no-yes": Benchmark("unrelated", PAIRS, np.arange(60) % 2, kind="yes-no", lower_is_similar=True),
    "categories": Benchmark.from_categories("categories", CLASSES),
    "text-pairs": Benchmark("rated texts", TEXT_PAIRS, np.arange(60) % 11),
    "labelled": Benchmark("labelled", LABELLED, kind="labelled"),
    "analogies": Benchmark("analogies", ANALOGIES, kind="analogies"),
}
each_task = pytest.mark.parametrize("task", [*map(task_of, EXAMPLES.values())], ids=list(EXAMPLES))


def perfect(task):
    """The similarities of a perfect model or, for labelled texts, its vectors."""
    if task.kind == "labelled":
        label_of = dict(task.benchmark.items)
        return np.eye(4)[[int(label_of[text][-1]) for text in task.texts]]
    return task.gold if len(task.gold) else np.concatenate([np.eye(size)[0] for size in task.comparisons_by_item])


def answers(task, *models):
    return np.array([task.answers_of(model) if task.kind == "labelled" else model for model in models])


def noisy(task, seed, *noises, sign=1):
    best, random = perfect(task), np.random.default_rng(seed)
    return answers(
        task, *(sign * (best / (best.std() or 1) + noise * random.normal(size=best.shape)) for noise in noises)
    )


def test_every_task_has_an_example():
    assert set(TASKS) == {benchmark.kind for benchmark in EXAMPLES.values()}


@each_task
def test_a_perfect_model_scores_one_and_a_constant_one_no_more_than_chance(task):
    values = task.values(answers(task, perfect(task), 0 * perfect(task), -perfect(task)))
    assert values.shape == (3, len(task.metrics))
    assert values[0] == pytest.approx(1)
    if task.kind == "labelled":  # some text is always the nearest
        assert values[1] == pytest.approx(1 / 4, abs=0.03)
    else:
        assert values[1] == pytest.approx(task.chance)
        assert (values[2] <= task.chance).all()
    assert task.why_useless() is None
    assert set(task.metrics) <= set(names.LETTERS)


@each_task
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.sampled_from([0, 0.5, 3]), st.integers(1, 200))
def test_intervals_hold_the_value_and_agree_with_the_test(task, seed, noise, size):
    task = task_of(task.benchmark.subset(sorted(np.random.default_rng(seed).permutation(len(task.benchmark))[:size])))
    similarities = noisy(task, seed, noise, 2)
    scores = task.scores(similarities)
    np.testing.assert_allclose(scores.values, task.values(similarities))
    for column, metric in enumerate(task.metrics):
        value, low, high = scores.interval(0, metric)
        assert -1 <= low <= value == scores.values[0, column] <= high <= 1
        assert low < high
        assert scores.interval(0, metric, 0.01).low <= low
        lead, reverse = scores.difference(0, 1, metric), scores.difference(1, 0, metric)
        assert (lead.p < 0.05) == (lead.low > 0 or lead.high < 0)
        assert reverse == pytest.approx((-lead.value, -lead.high, -lead.low, lead.p))
        assert scores.difference(1, 1, metric).p == 1


@each_task
def test_a_much_better_model_is_found_better(task):
    lead = task.scores(noisy(task, 0, 0.2, 5)).difference(0, 1, task.metric("h"))
    assert lead.value > 0
    assert lead.p < 0.05


@each_task
def test_a_model_scores_the_same_alone_in_a_batch_and_on_a_worker(task):
    similarities = noisy(task, 0, 1, 2, 3)
    np.testing.assert_array_equal(task.values(similarities)[1:2], task.values(similarities[1:2]))
    np.testing.assert_array_equal(task.values(similarities), pickle.loads(pickle.dumps(task)).values(similarities))


@each_task
def test_direction(task):
    assert not task.runs_backwards(noisy(task, 0, 0.5)[0])
    assert task.runs_backwards(noisy(task, 0, 0.5, sign=-1)[0]) == (task.order_metric is not None)


@each_task
def test_the_review_finds_the_item_that_went_wrong(task):
    model = perfect(task)
    if task.kind == "labelled":
        model[0] = 0.9 * np.roll(model[0], 1)
        item = task.benchmark.texts.index(task.texts[0])
    else:
        model = model + np.linspace(0, 1e-3, task.comparisons)
        item = model.argmax() // task.comparisons_by_item[0]
        model[model.argmax()] = -100
    review = task.review(answers(task, model)[0])
    assert {len(column) for column in review.columns.values()} == {len(task.benchmark)}
    assert review.badness.argmax() == item
    assert review.is_mistake[review.badness.argmax()]


@each_task
def test_no_items_are_useless_and_fewer_need_a_wider_gap(task):
    empty, some = (task_of(task.benchmark.subset(range(0, size, 4))) for size in (0, 12))
    assert empty.why_useless()
    assert 0 < task.smallest_gap() < some.smallest_gap() <= empty.smallest_gap() == 1


def test_similarities_of_the_wrong_length_are_refused():
    with pytest.raises(DsmoptError, match="needs 60 similarities"):
        scores_of(np.zeros((2, 59)), EXAMPLES["pairs"])


@pytest.fixture
def toy_task():
    class NotLast(Task):
        kind = "not-last"
        metrics = (names.define_metric("not_last", "NL", "share not last", "How often the answer beats some choice."),)
        method = "For the share not last, we give score intervals."

        def _right(self, similarities):
            choices = similarities.reshape(len(similarities), len(self.benchmark), -1)
            return choices[..., 0] > choices.min(axis=2)

        def values(self, similarities):
            return self._right(similarities).mean(axis=1, keepdims=True)

        def scores(self, similarities):
            return ShareScores(self._right(similarities), "not_last")

    TASKS[NotLast.kind] = NotLast
    yield NotLast
    del TASKS["not-last"], names.LETTERS["not_last"], names.TITLES["not_last"], names.SENTENCES["not_last"]


def test_a_toy_task_runs_through_a_study_and_its_report(world, toy_task):
    toy = Benchmark("toy", world.questions.items, kind="not-last")
    study = world.vector_study(benchmarks={"split": toy})
    result = world.run(study, search="grid")
    assert result.metric == "not_last"
    assert result.score == dsmopt.results(study, storage=world.storage)["not_last"].max() > 0.75
    assert (
        result.test["toy-part3"]["not_last"]
        == dsmopt.evaluate(world.vectors, dsmopt.split(toy)[2], result.best).not_last[0]
    )
    page = dsmopt.write_report(study, world.storage).read_text()
    assert "share not last" in page
    assert toy_task.method in page
