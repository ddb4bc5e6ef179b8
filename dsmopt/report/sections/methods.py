"""The run's account as a paragraph for a paper's methods section, with its references."""

from dsmopt.data.benchmarks.builtin import BENCHMARKS
from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.reduction import is_svd
from dsmopt.model.words.description import joined
from dsmopt.report.bibliography import as_latex, cited
from dsmopt.report.section import Findings, Section
from dsmopt.runs.account.account import Account, Part, introduced
from dsmopt.runs.account.verdict import Verdict
from dsmopt.runs.account.wording import described_rival, metric_sentence, number_of, p_equals
from dsmopt.runs.result import HeldOutTest, Result
from dsmopt.scoring.names import LETTERS, UNKNOWN_RULES
from dsmopt.search.searches import SEARCHES, stored_search
from dsmopt.store.runs import Run

_THESIS = "Dobó (2019)"
REFERENCES = [
    "Akiba, T., Sano, S., Yanase, T., Ohta, T. and Koyama, M. (2019). Optuna: a next-generation "
    "hyperparameter optimization framework. Proceedings of KDD 2019, 2623–2631.",
    "Aronow, P. M., Samii, C. and Assenova, V. A. (2015). Cluster-robust variance estimation "
    "for dyadic data. Political Analysis, 23(4), 564–577.",
    "Dobó, A. (2019). A comprehensive analysis of the parameters in the creation and comparison of "
    "feature vectors in distributional semantic models for multiple languages. PhD thesis, University of Szeged.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics, 6(2), 65–70.",
    "McNemar, Q. (1947). Note on the sampling error of the difference between correlated proportions "
    "or percentages. Psychometrika, 12(2), 153–157.",
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
    *(entry for search in SEARCHES.values() for entry in search.references),
    *(entry for known in BENCHMARKS.values() for entry in known.references),
]


def methods(findings: Findings) -> Section | None:
    account = findings.account
    if not account.verdict:
        return None
    paragraph = methods_paragraph(account, account.verdict)
    works = cited(paragraph, [*REFERENCES, *stored_search(account.run.search).references])
    references = [work.reference for work in works]
    files = {
        "methods.txt": "\n\n".join([paragraph, *references]) + "\n",
        "methods.tex": as_latex(paragraph, works),
        "methods.bib": "\n".join(work.bibtex for work in works),
    }
    return Section("methods", "Methods", {"paragraph": paragraph, "references": references}, files)


def methods_paragraph(account: Account, verdict: Verdict) -> str:
    """Return the account in a paper's order, with the credits and the statistics that a paper needs."""
    headline, *findings = account.findings
    description = [account.description[0].replace("It ", "The winner ", 1), *account.description[1:]]
    parts = [
        Part("search", [*_search(account.run, verdict.result), *account.ending]),
        Part("model", [*description, *_settings(account), *account.changes]),
        headline,
        *findings,
        Part("tests", _tests(verdict)),
    ]
    return " ".join(part.text for part in introduced(parts, verdict)).replace("`", "")


def _search(run: Run, result: Result) -> list[str]:
    data = {"counts": "co-occurrence counts", "vectors": "word vectors"}
    kinds = joined(list(dict.fromkeys(data[each.kind] for each in run.joint.runs)))
    seed = "" if run.seed is None else f", seed {run.seed}"
    varied = [name for name, settings in run.record.space.items() if len(settings) > 1]
    added = [name for name in varied if not PARAMETERS[name].in_thesis]
    origins = [f"{number_of(len(varied) - len(added), 'parameter')} of {_THESIS}"] if varied != added else []
    if added:
        origins.append(f"{number_of(len(added), 'parameter')} that dsmopt adds ({joined(added)})")
    sentences = [
        f"We searched for a distributional semantic model of our {kinds} with dsmopt {run.record.version} and "
        f"Optuna (Akiba et al., 2019), by {stored_search(run.search).method}{seed}.",
        f"The search space had {joined(origins) or 'one configuration'}.",
    ]
    if run.record.identity.get("wide"):
        sentences.append("It also had settings that the thesis lacks.")
    used = [*(run.record.sets["phase1"] if run.done("phase1") else []), *result.development]
    return sentences + _credits([*used, *(test.name for test in result.tests if test.scores)])


def _credits(sets: list[str]) -> list[str]:
    """Name the makers of the sets that are built in, or are parts of one."""
    by_credit: dict[str, list[str]] = {}
    for name in dict.fromkeys(sets):
        if known := BENCHMARKS.get(name) or BENCHMARKS.get(name.rpartition("-part")[0]):
            by_credit.setdefault(known.credit, []).append(name)
    credited = [f"{joined(names)} ({credit})" for credit, names in by_credit.items()]
    return [f"The published sets were {'; '.join(credited)}."] if credited else []


def _settings(account: Account) -> list[str]:
    sentences = []
    for in_thesis, origin in ((True, f"of {_THESIS}"), (False, "that dsmopt adds")):
        own = [f"{name} = {each}" for name, each in account.settings.items() if PARAMETERS[name].in_thesis == in_thesis]
        if own:
            sentences.append(f"In the parameters {origin}, its settings are {', '.join(own)}.")
    if is_svd(account.settings.get("DimRed", "")) and "Basis" not in account.settings:  # else that says which words
        basis = account.run.record.identity["svd_words"]
        fitted_on = f"up to {basis:,} of the most frequent words" if isinstance(basis, int) else "a fixed list of words"
        sentences.append(f"The SVD was fitted on {fitted_on}, and other words were folded in.")
    return sentences


def _tests(verdict: Verdict) -> list[str]:
    result, tested = verdict.result, {test.metric for test in verdict.tests}
    sentences = [
        metric_sentence(metric) for metric in dict.fromkeys(result.development_metrics) if metric not in tested
    ]
    if result.development_items or verdict.tests:
        sentences.append(f"Items with an unknown word {UNKNOWN_RULES[result.unknown]}.")
    if not verdict.tests:
        return sentences
    rivals = [rival.name for rival in result.entrants[1:]]
    sentences.append(f"In all, we compared it with {'; '.join(map(described_rival, rivals))}.")
    sentences += [*map(_all_rivals, verdict.tests), *dict.fromkeys(test.method for test in verdict.tests)]
    if len(rivals) > 1:
        sentences.append("The p-values are adjusted for the comparisons on each set (Holm, 1979).")
    return sentences


def _all_rivals(test: HeldOutTest) -> str:
    winner, *rivals = test.rows(test.metric, known=bool(test.known))
    without = f", after removing {test.left_out:,} that were in a development set" if test.left_out else ""
    against = "; ".join(f"{row.score:z.3f} for {row.model} ({p_equals(row)})" for row in rivals)
    return (
        f"On the {winner.scored:,} known {test.unit} of {winner.items:,} in {test.name}{without}, "
        f"{LETTERS[test.metric]} was {winner.score:z.3f} for the winner; {against}."
    )
