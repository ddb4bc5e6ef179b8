"""A paragraph for a paper's methods section, with its references, and the commands that reproduce a result."""

import shlex

from dsmopt import __version__
from dsmopt.data.benchmarks.builtin import BENCHMARKS
from dsmopt.engine.configs import config_text
from dsmopt.model.reduction import is_svd
from dsmopt.report import wording
from dsmopt.runs.result import ONE_AT_A_TIME, Result
from dsmopt.scoring.names import LETTERS
from dsmopt.store.record import HEURISTIC
from dsmopt.store.runs import Run
from dsmopt.study.study import Study

# As cited in the text, and as listed.
_REFERENCES = {
    "Akiba et al., 2019": "Akiba, T., Sano, S., Yanase, T., Ohta, T. and Koyama, M. (2019). Optuna: a next-generation "
    "hyperparameter optimization framework. Proceedings of KDD 2019, 2623–2631.",
    "Aronow et al., 2015": "Aronow, P. M., Samii, C. and Assenova, V. A. (2015). Cluster-robust variance estimation "
    "for dyadic data. Political Analysis, 23(4), 564–577.",
    "Bergstra et al., 2011": "Bergstra, J., Bardenet, R., Bengio, Y. and Kégl, B. (2011). Algorithms for "
    "hyper-parameter optimization. Advances in Neural Information Processing Systems 24.",
    "Dobó (2019)": "Dobó, A. (2019). A comprehensive analysis of the parameters in the creation and comparison of "
    "feature vectors in distributional semantic models for multiple languages. PhD thesis, University of Szeged.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics, 6(2), 65–70.",
    "McNemar, 1947": "McNemar, Q. (1947). Note on the sampling error of the difference between correlated proportions "
    "or percentages. Psychometrika, 12(2), 153–157.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
}
_SEARCHES = {
    HEURISTIC: "the two-phase heuristic of that work",
    "grid": "a full grid search",
    "tpe": "the tree-structured Parzen estimator (Bergstra et al., 2011)",
    "random": "random search",
}
_METRICS = {
    "h": "H, the harmonic mean of Pearson's (P) and Spearman's (S) correlation with the ratings,",
    "pearson": "Pearson's correlation (P) with the ratings",
    "spearman": "Spearman's correlation (S) with the ratings",
    "accuracy": "accuracy (A)",
}
_STATISTICS = {
    "pairs": "For rated pairs, 95% confidence intervals and paired tests use standard errors clustered by word "
    "(Aronow et al., 2015), since pairs share words.",
    "questions": "For questions, we give 95% score intervals (Wilson, 1927) and exact paired tests (McNemar, 1947).",
}


def _credited(names: list[str]) -> str:
    """Built-in sets, and parts of them, with their authors."""
    records = [BENCHMARKS.get(name) or BENCHMARKS.get(name.rpartition("-part")[0]) for name in names]
    credits = [f" ({record.credit.partition(' (')[0]})" if record else "" for record in records]
    return " and ".join(map(str.__add__, names, credits))


def methods(study: Study, run: Run, result: Result) -> tuple[str, list[str]]:
    """The paragraph and the works that it cites."""
    data = "co-occurrence counts" if run.kind == "counts" else "word vectors"
    search = _SEARCHES.get(run.search, f"its {run.search} search") + ("" if run.seed is None else f", seed {run.seed}")
    sentences = [
        f"We tuned a distributional semantic model of our {data} over the parameters of Dobó (2019), using dsmopt "
        f"{__version__} on Optuna (Akiba et al., 2019) with {search}, in {result.evaluations:,} trials."
    ]
    if run.done("phase1"):
        sentences.append(f"Settings were first screened on {_credited(run.record.sets['phase1'])}.")
    mean = "mean " * (len(result.development) > 1)
    settings = ", ".join(f"{name} = {setting}" for name, setting in result.best.items())
    sentences += [
        f"The configuration with the highest {mean}{_METRICS[result.metric]} on {_credited(result.development)} "
        f"was chosen ({LETTERS[result.metric]} = {result.score:.3f}): {settings}.",
        f"Items with an unknown word {'were dropped' if result.unknown == 'drop' else 'were given similarity 0'}.",
    ]
    if is_svd(result.best.get("DimRed", "")):
        basis = study.basis(run.kind)
        fitted_on = f"the {basis:,} most frequent words" if isinstance(basis, int) else "a fixed list of words"
        sentences.append(f"The SVD was fitted on {fitted_on}, and other words were folded in.")
    tested = [test for test in result.tests if test.scores]
    for test in tested:
        winner, *rivals = (row for row in test.headline if row.model != ONE_AT_A_TIME)
        without = f", after removing {test.left_out:,} that were in a development set" * bool(test.left_out)
        against = ", ".join(f"{row.score:.3f} for {row.model} ({wording.p_equals(row.p_holm or 0)})" for row in rivals)
        sentences.append(
            f"On the held-out set {_credited([test.name])}, with {winner.covered:,} of {winner.items:,} {test.unit} "
            f"covered{without}, it scored {LETTERS[test.metric]} = {wording.interval(winner)}, against {against}."
        )
    sentences += [_STATISTICS[unit] for unit in dict.fromkeys(test.unit for test in tested)]
    if tested:
        count = len(result.entrants) - 1
        sentences.append(f"The p-values are adjusted for the {count} comparisons on each set (Holm, 1979).")
    paragraph = " ".join(sentences)
    return paragraph, [entry for cited, entry in _REFERENCES.items() if cited in paragraph]


def commands(study: Study, run: Run) -> dict[str, str]:
    """The search again, and its winner's scores without any search or store."""
    label = f"./{study.label}" if study.label.startswith("-") else study.label
    options = {
        "--search": None if run.search == HEURISTIC else run.search,
        "--trials": run.budget,
        "--seed": run.seed,
        "--storage": run.storage,
    }
    given = [str(part) for option in options.items() if option[1] is not None for part in option]
    lines = {"search": shlex.join(["dsmopt", "run", label, *given])}
    if run.finished and run.winner:
        lines["winner"] = shlex.join(["dsmopt", "compare", label, "--config", config_text(run.winner, run.kind)])
    return lines
