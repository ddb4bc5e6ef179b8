"""A paragraph for a paper's methods section, with its references, and the commands that reproduce a result."""

import re
import shlex

from dsmopt import __version__
from dsmopt.data.benchmarks.builtin import BENCHMARKS, Builtin
from dsmopt.engine.configs import config_text
from dsmopt.model.reduction import is_svd
from dsmopt.model.words.description import joined
from dsmopt.report import wording
from dsmopt.report.section import Findings, Section
from dsmopt.report.sources import SourcesAnswer
from dsmopt.runs.result import HeldOutTest, Result
from dsmopt.scoring.names import LETTERS, TITLES, UNKNOWN_RULES
from dsmopt.search.searches import stored_search
from dsmopt.store.runs import Run
from dsmopt.study.study import Study

# As cited in the text, and as listed.
_REFERENCES = {
    "Akiba et al., 2019": "Akiba, T., Sano, S., Yanase, T., Ohta, T. and Koyama, M. (2019). Optuna: a next-generation "
    "hyperparameter optimization framework. Proceedings of KDD 2019, 2623–2631.",
    "Aronow et al., 2015": "Aronow, P. M., Samii, C. and Assenova, V. A. (2015). Cluster-robust variance estimation "
    "for dyadic data. Political Analysis, 23(4), 564–577.",
    "Dobó (2019)": "Dobó, A. (2019). A comprehensive analysis of the parameters in the creation and comparison of "
    "feature vectors in distributional semantic models for multiple languages. PhD thesis, University of Szeged.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics, 6(2), 65–70.",
    "McNemar, 1947": "McNemar, Q. (1947). Note on the sampling error of the difference between correlated proportions "
    "or percentages. Psychometrika, 12(2), 153–157.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
}


def methods(findings: Findings) -> Section:
    study, run, result = findings.study, findings.lead, findings.result
    paragraph, references, files = "", [], {}
    if result:
        between = SourcesAnswer(result.sources).for_a_paper if result.sources else []
        paragraph = " ".join([*_search(study, run, result), *_tests(result), *between])
        references = _references(paragraph, run, result)
        files["methods.txt"] = "\n\n".join([paragraph, *references]) + "\n"
    values = {"paragraph": paragraph, "references": references, "commands": _commands(study, run)}
    return Section("methods", "Methods", values, files)


def _builtin(name: str) -> Builtin | None:
    """The built-in set that this is, or is a part of."""
    return BENCHMARKS.get(name) or BENCHMARKS.get(name.rpartition("-part")[0])


def _credited(names: list[str]) -> str:
    return joined([f"{name} ({known.credit})" if (known := _builtin(name)) else name for name in names])


def _search(study: Study, run: Run, result: Result) -> list[str]:
    data = "co-occurrence counts" if run.kind == "counts" else "word vectors"
    seed = "" if run.seed is None else f", seed {run.seed}"
    sentences = [
        f"We tuned a distributional semantic model of our {data} over the parameters of Dobó (2019) with "
        f"{stored_search(run.search).method}{seed}, in {result.evaluations:,} trials, using dsmopt {__version__} and "
        "Optuna (Akiba et al., 2019)."
    ]
    if run.done("phase1"):
        sentences.append(f"Settings were first screened on {_credited(run.record.sets['phase1'])}.")
    averaged = ", averaged over the sets" if len(result.development) > 1 and result.metric in TITLES else ""
    settings = ", ".join(f"{name} = {setting}" for name, setting in result.best.items())
    sentences.append(
        f"The configuration was chosen on {_credited(result.development)} by its {result.metric_title}{averaged} "
        f"({result.score:z.3f}): {settings}."
    )
    if result.verdict:
        sentences.append(result.verdict)
    for metric in dict.fromkeys([*result.development_metrics, *(test.metric for test in result.tests)]):
        sentences.append(wording.metric_sentence(metric))
    sentences.append(f"Items with an unknown word {UNKNOWN_RULES[result.unknown]}.")
    if is_svd(result.best.get("DimRed", "")):
        basis = study.source_named(run.source).basis(run.kind)
        fitted_on = f"the {basis:,} most frequent words" if isinstance(basis, int) else "a fixed list of words"
        sentences.append(f"The SVD was fitted on {fitted_on}, and other words were folded in.")
    return sentences


def _tests(result: Result) -> list[str]:
    if not (tested := [test for test in result.tests if test.scores]):
        return []
    rivals = [rival.name for rival in result.entrants[1:]]
    described = map(wording.described_rival, rivals)
    sentences = [f"We compared it with {'; '.join(described)}.", *map(_on_one_set, tested)]
    sentences += dict.fromkeys(test.method for test in tested)
    if len(rivals) > 1:
        sentences.append(f"The p-values are adjusted for the {len(rivals)} comparisons on each set (Holm, 1979).")
    return sentences


def _on_one_set(test: HeldOutTest) -> str:
    winner, *rivals = test.headline
    without = f", after removing {test.left_out:,} that were in a development set" if test.left_out else ""
    covered = min(winner.covered, winner.scored)  # other sources may know fewer
    against = [f"{row.score:z.3f} for {row.model} ({wording.p_equals(row.p_holm)})" for row in rivals]
    sentence = (
        f"On the held-out set {_credited([test.name])}, with {covered:,} of {winner.items:,} {test.unit} "
        f"covered{without}, it scored {LETTERS[test.metric]} = {wording.interval(winner)}, "
        f"against {'; '.join(against)}."
    )
    for metric in test.shown[1:]:
        conventional = test.rows(metric)[1]
        sentence += f" In {TITLES[metric]}, its lead over {conventional.model} was {wording.lead_and_p(conventional)}."
    if test.known:
        conventional = test.rows(test.metric, known=True)[1]
        sentence += (
            f" On the covered {test.unit}, its lead over {conventional.model} was {wording.lead_and_p(conventional)}."
        )
    return sentence


def _references(paragraph: str, run: Run, result: Result) -> list[str]:
    """Each work once, however it was written, in alphabetical order."""
    citable = {**_REFERENCES, **stored_search(run.search).references}
    entries = [entry for cited, entry in citable.items() if cited in paragraph]
    screened = run.record.sets["phase1"] if run.done("phase1") else []
    for name in [*screened, *result.development, *(test.name for test in result.tests if test.scores)]:
        entries += known.references if (known := _builtin(name)) else ()
    by_authors_and_year = {re.split(r"(?<=\d{4}\))", entry)[0]: entry for entry in reversed(entries)}
    return sorted(by_authors_and_year.values(), key=str.casefold)


def _is_cut_short(run: Run) -> bool:
    return run.finished and run.record.outcome is not None and run.record.outcome.cut_short


def _commands(study: Study, run: Run) -> dict[str, str]:
    """The search again, and its winner's scores without any search or store."""
    label = f"./{study.label}" if study.label.startswith("-") else study.label
    spent = [each.evaluations if _is_cut_short(each) else each.budget or 0 for each in run.joint.runs]
    options = {
        "--search": None if run.search == study.file.search else run.search,
        "--trials": sum(spent) if run.budget else None,
        "--seed": run.seed,
        "--storage": run.storage,
    }
    search = ["dsmopt", "run", label]
    for option, value in options.items():
        search += [] if value is None else [option, str(value)]
    lines = {"search": shlex.join(search)}
    if run.concluded and run.winner:
        lines["winner"] = shlex.join(["dsmopt", "compare", label, "--config", config_text(run.winner, run.kind)])
    return lines
