"""How often dsmopt finds a difference where there is none.

    python benchmarks/significance.py pairs men-test rg-65 mc-28
    python benchmarks/significance.py auc
    python benchmarks/significance.py shares
    python benchmarks/significance.py searches VECTORS

`pairs` and `auc` simulate two equally good models. Each one's similarity is the truth, plus an error that both make,
plus its own. `word share` is the part of each error's variance that is tied to the two words, and `class share` the
part that is tied to their classes. `shares` does the same for labelled texts, drawn anew in each run, and for
analogies. `searches` runs whole studies on vectors whose rows are shuffled.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Mapping
from itertools import permutations
from pathlib import Path

import numpy as np

import dsmopt
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.scoring.intervals import Scores
from dsmopt.scoring.names import CORRELATIONS
from dsmopt.scoring.significance import LEVEL, scores_of
from dsmopt.scoring.tasks import task_of

SCENARIOS = [(0.0, False), (0.5, False), (0.9, False), (0.5, True)]


def simulate(
    benchmark: Benchmark, word_share: float, *, skewed: bool = False, handicap: float = 1.0, runs: int = 2000
) -> dict[str, float]:
    """Shares of runs: with a difference found, by each test, and with the mean score inside the interval.

    `handicap` scales the second model's own error, so anything but 1 measures power.
    """
    random = np.random.default_rng(0)
    words, positions = np.unique(benchmark.items, return_inverse=True)
    first, second = positions.reshape(-1, 2).T
    ratings = (benchmark.ratings - np.mean(benchmark.ratings)) / np.std(benchmark.ratings)

    def error() -> np.ndarray:
        of_word, of_pair = random.normal(size=(runs, len(words))), random.normal(size=(runs, len(ratings)))
        return np.sqrt(word_share / 2) * (of_word[:, first] + of_word[:, second]) + np.sqrt(1 - word_share) * of_pair

    common = ratings + 0.8 * error()
    similarities = np.vstack([common + 0.5 * error(), common + 0.5 * handicap * error()])
    scores = scores_of(np.exp(0.6 * similarities) if skewed else similarities, benchmark)
    shares = {"williams": np.mean([scores.williams_p(run, runs + run, "pearson") < LEVEL for run in range(runs)])}
    for metric in CORRELATIONS:
        shares[metric] = np.mean([scores.difference(run, runs + run, metric).p < LEVEL for run in range(runs)])
    truth = scores.values[:runs, 2].mean()
    intervals = (scores.interval(run, "h") for run in range(runs))
    return {**shares, "covered": np.mean([low <= truth <= high for _, low, high in intervals])}


def categories(sizes: list[int]) -> Benchmark:
    members = {f"c{number}": [f"w{number}-{word}" for word in range(size)] for number, size in enumerate(sizes)}
    span = " to ".join(map(str, sorted({min(sizes), max(sizes)})))
    return Benchmark.from_categories(f"{len(sizes)} classes of {span} words", members)


def glossary(pairs: int, words: int) -> Benchmark:
    """Related pairs in which a word stands `2 * pairs / words` times, with the unrelated ones that dsmopt draws."""
    random = np.random.default_rng(0)
    related = {(f"a{first}", f"b{second}") for first, second in random.integers(words // 2, size=(pairs, 2))}
    return Benchmark.from_related(f"{pairs} related pairs of {words} words", sorted(related))


def simulate_auc(
    benchmark: Benchmark, word_share: float, class_share: float = 0.0, *, handicap: float = 1.0, runs: int = 2000
) -> dict[str, float]:
    """Shares of runs with a difference found, by DeLong's test for independent pairs and by ours; and covered."""
    random, related = np.random.default_rng(0), np.array(benchmark.ratings) == 1
    words, positions = np.unique(benchmark.items, return_inverse=True)
    positions = positions.reshape(-1, 2)
    class_of = dict(benchmark.members)
    classes = np.unique([class_of.get(word, "") for word in words], return_inverse=True)[1][positions]

    def tied_to(labels: np.ndarray) -> np.ndarray:
        # A poor vector is too far from its own kind. That is drawn apart from being too close to the others.
        effects = random.normal(size=(2, labels.max() + 1))
        return effects[related[:, None].astype(int), labels].sum(axis=1) / np.sqrt(2)

    def error() -> np.ndarray:
        own = np.sqrt(1 - word_share - class_share) * random.normal(size=len(related))
        return np.sqrt(word_share) * tied_to(positions) + np.sqrt(class_share) * tied_to(classes) + own

    apart = [(f"x{number}", f"y{number}") for number in range(len(related))]
    independent = Benchmark("apart", tuple(apart), benchmark.ratings, kind="yes-no")
    found, intervals = Counter[str](), []
    for batch in np.array_split(np.arange(runs), 1 + runs // 100):
        common = [1.5 * related + 0.8 * error() for _ in batch]
        similarities = [each + 0.5 * noise * error() for each in common for noise in (1, handicap)]
        for name, items in (("independent", independent), ("default", benchmark)):
            scores = scores_of(similarities, items)
            found[name] += sum(scores.difference(2 * at, 2 * at + 1, "auc").p < LEVEL for at in range(len(batch)))
        intervals += [scores.interval(2 * at, "auc") for at in range(len(batch))]
    truth = np.mean([value for value, _, _ in intervals])
    covered = np.mean([low <= truth <= high for _, low, high in intervals])
    return {**{name: count / runs for name, count in found.items()}, "covered": covered}


def _shares_found(all_scores: list[Scores], metric: str) -> dict[str, float]:
    intervals = [scores.interval(0, metric) for scores in all_scores]
    truth = np.mean([value for value, _, _ in intervals])
    return {
        "default": np.mean([scores.difference(0, 1, metric).p < LEVEL for scores in all_scores]),
        "covered": np.mean([low <= truth <= high for _, low, high in intervals]),
    }


def simulate_labelled(
    texts: int, shares: list[float], signal: float, *, handicap: float = 1.0, runs: int = 1000
) -> dict[str, dict[str, float]]:
    """By metric, the shares of runs with a difference found, and covered. Texts lie around their label's centre."""
    random, all_scores = np.random.default_rng(0), []
    centres = signal * random.normal(size=(len(shares), 20))
    for _ in range(runs):
        labels = random.choice(len(shares), texts, p=np.array(shares) / sum(shares))
        task = task_of(Benchmark("drawn", [(str(at), str(label)) for at, label in enumerate(labels)], kind="labelled"))
        common = (centres[labels] + random.normal(size=(texts, 20)))[list(map(int, task.texts))]
        models = [common + 0.5 * noise * random.normal(size=common.shape) for noise in (1, handicap)]
        answers = [task.answers_of(each / np.linalg.norm(each, axis=1, keepdims=True)) for each in models]
        all_scores.append(task.scores(np.array(answers)))
    return {metric: _shares_found(all_scores, metric) for metric in task.metrics}


def simulate_analogies(relations: int, pairs: int, *, handicap: float = 1.0, runs: int = 1000) -> dict[str, float]:
    """The same where each relation's pairs are set against each other, and most of an error is tied to the answer."""
    random = np.random.default_rng(0)
    both = np.array(
        [(r * pairs + i, r * pairs + j) for r in range(relations) for i, j in permutations(range(pairs), 2)]
    )
    task = task_of(Benchmark("drawn", [(f"a{i}", f"b{i}", f"a{j}", f"b{j}") for i, j in both], kind="analogies"))

    def error() -> np.ndarray:
        return random.normal(size=relations * pairs)[both] @ [0.4, 0.8] + 0.45 * random.normal(size=len(both))

    all_scores = []
    for _ in range(runs):
        common = 0.5 + error()
        leads = np.array([common + 0.5 * noise * error() for noise in (1, handicap)])
        all_scores.append(task.scores(np.stack([leads, 0 * leads], axis=2).reshape(2, -1)))
    return _shares_found(all_scores, "accuracy")


def meaningless(vectors: np.ndarray, benchmark: Benchmark, seed: int) -> dsmopt.Vectors:
    """Rows in a random order, for a random four fifths of the words. Words with low ratings are missing more often."""
    random, ratings = np.random.default_rng(seed), {word: [] for word in benchmark.words}
    for pair, rating in zip(benchmark.items, benchmark.ratings, strict=True):
        for word in pair:
            ratings[word].append(rating)
    standing = np.argsort(np.argsort([np.mean(own) for own in ratings.values()])) / len(ratings)
    known = [word for word, place in zip(ratings, standing, strict=True) if random.random() > 0.8 * (1 - place) ** 3]
    return dsmopt.Vectors(vectors[random.permutation(len(vectors))[: len(known)]], known)


def false_winners(
    vectors: np.ndarray, benchmark: Benchmark, keys: Mapping[str, object], runs: int, **options: object
) -> Counter[str]:
    """How many whole studies on meaningless sources end with a significant lead over the conventional model."""
    found = Counter[str]()
    for seed in range(runs):
        study = {"source": meaningless(vectors, benchmark, seed), "benchmarks": {"split": benchmark, "seed": seed}}
        with tempfile.TemporaryDirectory() as folder:
            try:
                result = dsmopt.run(study | keys, storage=Path(folder, "store.db"), jobs=1, quiet=True, **options)
            except dsmopt.DsmoptError as error:
                if "lower_is_similar" not in str(error):
                    raise
                found["stopped"] += 1  # by chance the conventional model ran against the ratings
                continue
        (test,) = result.tests
        rivals = test.headline[1:]
        found["unadjusted"] += rivals[0].difference > 0 and rivals[0].p < LEVEL
        found["any rival"] += any(row.difference > 0 and row.p_holm < LEVEL for row in rivals)
        found["above chance"] += test.headline[0].low > 0
    return found


def print_pairs(arguments: argparse.Namespace) -> None:
    print(
        "| Pairs | Word share | Williams (P) | Default: P | S | H | H interval covers | Power: Williams, default (P) |"
    )
    print("|---" * 8 + "|")
    for benchmark in map(dsmopt.load_benchmark, arguments.benchmarks):
        for word_share, skewed in SCENARIOS:
            equal = simulate(benchmark, word_share, skewed=skewed, runs=arguments.runs)
            handicap = np.sqrt(1 + 25 / np.sqrt(len(benchmark)))  # a difference that a set of this size can show
            unequal = simulate(benchmark, word_share, skewed=skewed, handicap=handicap, runs=arguments.runs // 4)
            cells = [benchmark.name, f"{word_share}{', skewed' * skewed}", *(f"{x:.1%}" for x in equal.values())]
            print("|", " | ".join(cells), f"| {unequal['williams']:.0%}, {unequal['pearson']:.0%} |", flush=True)


def print_auc(arguments: argparse.Namespace) -> None:
    print("| Set | Word share | Class share | Pairs taken as independent | Default | Interval covers | Power |")
    print("|---" * 7 + "|")
    sizes = [19] * 21, [19] * 7, [10] * 4, [60, 30, 10, 10, 8, 8, 6, 6, 5, 5]
    cases = [(categories(each), shares) for each in sizes for shares in ((0.6, 0), (0.4, 0.3))]
    cases += [(glossary(*size), (0.8, 0)) for size in ((1000, 500), (40, 80))]
    for benchmark, shares in cases:
        equal = simulate_auc(benchmark, *shares, runs=arguments.runs)
        power = simulate_auc(benchmark, *shares, handicap=2, runs=arguments.runs // 5)["default"]
        cells = [benchmark.name, *map(str, shares), *(f"{share:.1%}" for share in equal.values()), f"{power:.0%}"]
        print("|", " | ".join(cells), "|", flush=True)


def print_shares(arguments: argparse.Namespace) -> None:
    print("| Set | Metric | Finds a difference | Interval covers |\n|---|---|---|---|")
    cases = [(60, [1] * 3, 0.5), (500, [1] * 4, 0), (500, [1] * 4, 0.5), (500, [9, 1], 0.3), (1000, [1] * 77, 0.8)]
    for texts, shares, signal in cases:
        name = f"{texts} texts, {len(shares)} {'even' if len(set(shares)) == 1 else 'uneven'} labels, signal {signal}"
        for metric, found in simulate_labelled(texts, shares, signal, runs=arguments.runs).items():
            print(f"| {name} | {metric} | {found['default']:.1%} | {found['covered']:.1%} |", flush=True)
    for relations, pairs in ((2, 10), (14, 13)):
        found = simulate_analogies(relations, pairs, runs=arguments.runs)
        print(
            f"| {relations} relations of {pairs} pairs | accuracy | {found['default']:.1%} | {found['covered']:.1%} |"
        )


def print_searches(arguments: argparse.Namespace) -> None:
    model, men = dsmopt.load_model(arguments.vectors), dsmopt.load_benchmark("men")
    vectors = model.vectors(model.words(5000))[:, : arguments.dimensions]
    columns = ["unadjusted", "any rival", "above chance", "stopped"]
    print(
        "| `unknown` | Runs | Leads Cos, unadjusted | Leads any rival (Holm) | Above chance | Stopped for direction |"
    )
    print("|---" * 6 + "|")
    for unknown, runs in (("drop", arguments.runs), ("zero", arguments.runs // 10)):
        found = false_winners(vectors, men, {"unknown": unknown}, runs, search="adaptive", trials=arguments.trials)
        print(f"| `{unknown}` | {runs} |", " | ".join(f"{found[name] / runs:.1%}" for name in columns), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for name, function, runs in (
        ("pairs", print_pairs, 4000),
        ("auc", print_auc, 1000),
        ("shares", print_shares, 1000),
        ("searches", print_searches, 200),
    ):
        command = commands.add_parser(name)
        command.add_argument("--runs", type=int, default=runs)
        command.set_defaults(function=function)
    commands.choices["pairs"].add_argument("benchmarks", nargs="+", help="names or files of rated pairs")
    searches = commands.choices["searches"]
    searches.add_argument("vectors", help="a file of word vectors")
    searches.add_argument("--dimensions", type=int, default=50, help="how many of them to keep")
    searches.add_argument("--trials", type=int, default=600)
    arguments = parser.parse_args()
    arguments.function(arguments)


if __name__ == "__main__":
    main()
