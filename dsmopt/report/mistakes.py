"""A model's similarities beside a benchmark's answers, worst first."""

import numpy as np
import pandas as pd

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.scoring.metrics import correct, mean_ranks


def worst_first(similarities: np.ndarray, known: np.ndarray, benchmark: Benchmark) -> pd.DataFrame:
    """A row for each item. Those with an unknown word come last, since no setting could mend them."""
    table, badness = (_questions if benchmark.is_questions else _pairs)(similarities[None], benchmark)
    return table.assign(known=known).iloc[np.lexsort([-badness, ~known])]


def _pairs(similarities: np.ndarray, pairs: Benchmark) -> tuple[pd.DataFrame, np.ndarray]:
    table = pd.DataFrame(list(pairs.items), columns=["word 1", "word 2"])
    table = table.assign(rating=np.array(pairs.ratings, dtype=float), similarity=similarities[0])
    by_rating, by_model = mean_ranks(-np.vstack([table["rating"], similarities]))
    ranks = {"rank by rating": by_rating.astype(int), "rank by model": by_model.astype(int)}
    return table.assign(**ranks), np.abs(by_rating - by_model)


def _questions(similarities: np.ndarray, questions: Benchmark) -> tuple[pd.DataFrame, np.ndarray]:
    ends = np.cumsum([len(item) - 1 for item in questions.items])
    rows = [
        (item[0], item[1], own[0], item[2 + own[1:].argmax()], own[1:].max())
        for item, own in zip(questions.items, np.split(similarities[0], ends[:-1]), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["word", "answer", "similarity", "best other choice", "its similarity"])
    table["right"] = correct(similarities, questions)[0]
    return table, (table["its similarity"] - table["similarity"]).to_numpy()
