"""What the page's sections are made from, and what each gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from dsmopt.report.latex import to_latex
from dsmopt.report.tables import csv_text
from dsmopt.runs.account.account import Account
from dsmopt.runs.final import kept_result
from dsmopt.runs.result import Result
from dsmopt.scoring.names import CORRELATIONS, LETTERS, name_of_mean
from dsmopt.search.searches import stored_search
from dsmopt.store.ranking import metrics_of
from dsmopt.store.runs import Run, best_run
from dsmopt.study.study import Study


@dataclass(frozen=True)
class Findings:
    """A study's runs, with the results that they hold. `problem` says why the study's data cannot be used."""

    study: Study
    runs: Sequence[Run]
    problem: str = ""

    @cached_property
    def lead(self) -> Run:
        """The run that gives the answer."""
        return best_run(self.runs)

    @cached_property
    def results(self) -> dict[str, Result]:
        """By the label of their run."""
        return {run.label: result for run in self.runs if (result := kept_result(run))}

    @property
    def result(self) -> Result | None:
        return self.results.get(self.lead.label)

    @cached_property
    def account(self) -> Account:
        return Account(self.lead, self.result)

    @cached_property
    def _on_its_source(self) -> list[Run]:
        return [run for run in self.runs if run.source == self.lead.source]

    @cached_property
    def screening(self) -> Run | None:
        """A run that has tried each setting of each parameter in phase one."""
        runs = self._on_its_source
        return next((run for run in runs if stored_search(run.search).screens and run.done("phase1")), None)

    @cached_property
    def measures(self) -> pd.DataFrame:
        """That run's nine measures of each setting."""
        return self.screening.measures() if self.screening else pd.DataFrame()

    @cached_property
    def gridded(self) -> Run | None:
        """A run whose phase two is made of full grids."""
        runs = self._on_its_source
        return next((run for run in runs if stored_search(run.search).balanced and run.score is not None), None)

    @cached_property
    def letter(self) -> str:
        """What the development scores are called."""
        if self.result:
            return LETTERS[self.result.metric]
        objective = self.lead.objective  # it chooses among the correlations; other metrics stand for themselves
        own = [objective if metric in CORRELATIONS else metric for metric in metrics_of(self.lead.trials())]
        return LETTERS[name_of_mean(own or [objective])]


@dataclass(frozen=True)
class Section:
    """`name` is its anchor and its template, which sees `values`. `files` go beside the page, and into it."""

    name: str
    title: str
    values: Mapping[str, object]
    files: Mapping[str, str] = field(default_factory=dict)  # their names never hold users' text


def table_files(stem: str, table: pd.DataFrame, *, cut: bool = False) -> dict[str, str]:
    """A table as CSV and as LaTeX. With `cut`, the LaTeX has only the rows that fit on one page."""
    return {f"{stem}.csv": csv_text(table), f"{stem}.tex": to_latex(table, cut=cut)} if len(table) else {}
