"""How often each paired test finds a difference between two equally good models, and how often intervals cover.

    python benchmarks/significance.py men-test rg-65 mc-28

The words and ratings are the benchmark's. Each simulated model's similarity is the rating, plus an error that both
models make, plus its own. `word share` is the part of each error's variance that is tied to the two words.
"""

import argparse

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.scoring.names import CORRELATIONS
from dsmopt.scoring.significance import LEVEL, scores_of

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


def main() -> None:
    from dsmopt.data.benchmarks.loading import load_benchmark

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmarks", nargs="+", help="names or files of rated pairs")
    parser.add_argument("--runs", type=int, default=4000)
    arguments = parser.parse_args()
    print(
        "| Pairs | Word share | Williams (P) | Default: P | S | H | H interval covers | Power: Williams, default (P) |"
    )
    print("|---" * 8 + "|")
    for benchmark in map(load_benchmark, arguments.benchmarks):
        for word_share, skewed in SCENARIOS:
            equal = simulate(benchmark, word_share, skewed=skewed, runs=arguments.runs)
            handicap = np.sqrt(1 + 25 / np.sqrt(len(benchmark)))  # a difference that a set of this size can show
            unequal = simulate(benchmark, word_share, skewed=skewed, handicap=handicap, runs=arguments.runs // 4)
            cells = [benchmark.name, f"{word_share}{', skewed' * skewed}", *(f"{x:.1%}" for x in equal.values())]
            print("|", " | ".join(cells), f"| {unequal['williams']:.0%}, {unequal['pearson']:.0%} |", flush=True)


if __name__ == "__main__":
    main()
