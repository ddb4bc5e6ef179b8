"""The best configurations and the best settings: the thesis's Tables 5.1 and 6.1."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from dsmopt.model.reduction import is_svd
from dsmopt.report.section import Findings, Section, table_files
from dsmopt.scoring.names import LETTERS, TIE_DIGITS
from dsmopt.store.ranking import metrics_of
from dsmopt.store.runs import Run

_BEST_SETTINGS = 5
_BEST_TRIALS = 15


@dataclass(frozen=True)
class Leaders:
    """One run's best trials."""

    stem: str
    run: Run
    trials: pd.DataFrame

    @property
    def fixed(self) -> dict[str, str]:
        """The settings that are the same in every row."""
        return {name: self.trials[name].iloc[0] for name in self.run.parameters if self.trials[name].nunique() == 1}

    @property
    def last_row(self) -> str:
        if self.trials["rank"].max() == len(self.trials):
            return ""
        return f"The last row is the best {'with' if is_svd(self.trials['DimRed'].iloc[-1]) else 'without'} SVD."


def phase_two(findings: Findings) -> Section | None:
    if findings.lead.score is None:
        return None
    runs = {"phase-two": findings.lead}
    if findings.gridded and findings.gridded is not findings.lead:
        runs[f"phase-two-{findings.gridded.search}"] = findings.gridded
    leaders = [Leaders(stem, run, _best_trials(run)) for stem, run in runs.items()]
    files = {name: text for each in leaders for name, text in table_files(each.stem, each.trials).items()}
    return Section("phase-two", "Phase two", {"all_leaders": leaders}, files)


def _best_trials(run: Run) -> pd.DataFrame:
    """Phase two's leaders, and the best with and without SVD."""
    ranking = run.ranking().drop_duplicates(run.parameters).reset_index(drop=True)
    shown = ranking.index < _BEST_TRIALS
    if "DimRed" in ranking:
        shown |= ~ranking["DimRed"].astype(str).map(is_svd).duplicated()
    table = ranking.loc[shown, [*metrics_of(ranking), *run.parameters]].rename(columns=LETTERS)
    table.insert(0, "rank", table.index + 1)
    return table


def best_settings(findings: Findings) -> Section | None:
    run = findings.screening or findings.lead
    table = _best_settings(run.trials("phase1" if findings.screening else "phase2"), run.parameters)
    if table.empty:
        return None
    values = {"table": table, "phase": "one" if findings.screening else "two"}
    return Section("best-settings", "Best settings", values, table_files("best-settings", table))


def _best_settings(trials: pd.DataFrame, parameters: Sequence[str]) -> pd.DataFrame:
    rows = []
    for name in parameters:
        own = trials[trials["group"] == name] if (trials["group"] == name).any() else trials
        scores = own.groupby(name, observed=True)["score"].agg(["max", "mean"]).dropna().round(TIE_DIGITS)
        if len(scores) > 1:
            best = scores.sort_values(["max", "mean"], ascending=False, kind="stable").head(_BEST_SETTINGS)
            rows += [(name, place, *row) for place, row in enumerate(best.itertuples(), 1)]
    return pd.DataFrame(rows, columns=["parameter", "place", "setting", "best", "mean"])
