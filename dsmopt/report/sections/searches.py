"""The searches side by side: their scores, their progress, and their trials without a score."""

from collections.abc import Sequence

import pandas as pd

from dsmopt.report.figures import progress_plot
from dsmopt.report.section import Findings, Section, table_files
from dsmopt.scoring.names import LETTERS
from dsmopt.store.runs import Run

_COMMONEST_REASONS = 5


def searches(findings: Findings) -> Section:
    table = pd.DataFrame([_summary(findings, run) for run in findings.runs])
    curves, failures = _progress(findings.runs), _failures(findings.runs)
    files = (
        table_files("searches", table) | table_files("progress", curves, cut=True) | table_files("failures", failures)
    )
    if len(curves):
        alternative = findings.account.verdict and findings.account.verdict.alternative
        baseline = (alternative.name, alternative.score) if alternative else None
        for effort in ("trials", "seconds"):
            files[f"progress-{effort}.svg"] = progress_plot(curves, effort, findings.letter, baseline)
    return Section("searches", "Searches", {"table": table, "failures": failures}, files)


def _summary(findings: Findings, run: Run) -> dict[str, object]:
    row = {
        "search": run.label,
        "state": "finished" if run.finished else "unfinished",
        "trials": run.evaluations,
        "seconds": round(max(run.trials()["seconds"].tail(1), default=0), 1),
        f"phase-two {findings.letter}": run.score,
    }
    if result := findings.results.get(run.joint.best.label):
        for test in result.sources.tests if result.sources else result.tests:
            for own in [each for each in test.headline if each.model == run.source] or test.headline[:1]:
                row[f"test {LETTERS[test.metric]}: {test.name}"] = own.score
    return row


def _progress(runs: Sequence[Run]) -> pd.DataFrame:
    """Each improvement of each search on the phase-two set, and its last trial. Phase one counts as effort."""
    curves = []
    for run in runs:
        trials = run.trials()
        best = trials["score"].where(trials["phase"] == "phase2").cummax().ffill()
        numbers = trials.index + 1
        curve = pd.DataFrame({"search": run.label, "trials": numbers, "seconds": trials["seconds"], "best": best})
        is_shown = (best != best.shift()) | (numbers == len(trials))
        curves.append(curve[best.notna() & is_shown])
    return pd.concat(curves, ignore_index=True)


def _failures(runs: Sequence[Run]) -> pd.DataFrame:
    """The commonest reasons that trials have no score."""
    reasons = pd.concat([run.trials()["reason"].astype(object) for run in runs])
    counts = reasons[reasons != ""].value_counts().head(_COMMONEST_REASONS)
    return counts.rename_axis("reason").reset_index(name="trials")
