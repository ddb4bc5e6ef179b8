"""Gathering all that a report shows, and turning it into the page and its files."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError
from dsmopt.report import figures, methods, trial_tables
from dsmopt.report.latex import to_latex
from dsmopt.report.mistakes import worst_first
from dsmopt.report.rendering import environment
from dsmopt.report.tables import write_csv
from dsmopt.runs.result import Result, stored_result
from dsmopt.scoring.names import LETTERS
from dsmopt.scoring.paired import scored_items
from dsmopt.store.ranking import metrics_of
from dsmopt.store.record import HEURISTIC
from dsmopt.store.runs import Run
from dsmopt.study.study import Study

WORST = 10
_LONG_TABLES = ("phase-one", "similarities")


@dataclass(frozen=True)
class Inspection:
    """The winner on the items of one set."""

    name: str
    items: pd.DataFrame
    worst: pd.DataFrame


class Contents:
    """The answer is the `lead` search's. Phase one and the shares of variance come from the searches that have them."""

    def __init__(self, study: Study, runs: Sequence[Run], lead: Run, problem: str) -> None:
        self.study, self.runs, self.lead, self.problem = study, runs, lead, problem
        trials = [run.trials() for run in runs]
        self.metric = "accuracy" if any("accuracy" in metrics_of(each) for each in trials) else runs[0].objective
        self.letter = LETTERS[self.metric]
        self.screening = next((run for run in runs if run.done("phase1")), None)
        self.gridded = next((run for run in runs if run.search in (HEURISTIC, "grid") and run.score is not None), None)
        self.results: dict[str, Result] = {}
        with suppress(DsmoptError):  # the ratings have gone, as `problem` says
            self.results = {run.label: result for run in runs if (result := stored_result(study, run))}
        self.result = self.results.get(lead.label)
        self.inspections: list[Inspection] = []
        if lead.finished and not problem:
            self._inspect()

    def _inspect(self) -> None:
        study, lead = self.study, self.lead
        shown = map(study.held_out, study.tests) if study.tests else study.sets("phase2")
        sets = [items for part in shown if len(items := scored_items(part, [study.engine]))]
        for part, similarities in zip(sets, Model(study.engine, lead.winner).similarities_on(sets), strict=True):
            items = worst_first(similarities, study.engine.covered(part), part)
            wrong = items[items["known"] & ~items["right"]] if part.is_questions else items[items["known"]]
            most = WORST if part.is_questions else min(WORST, 1 + len(items) // 4)
            worst = wrong.head(most).drop(columns=["known", "right"], errors="ignore")
            self.inspections.append(Inspection(part.name, items, worst))

    @cached_property
    def parameters(self) -> list[trial_tables.Parameter]:
        return trial_tables.phase_one(self.screening) if self.screening else []

    @cached_property
    def importance(self) -> tuple[pd.DataFrame, int]:
        return trial_tables.importance(self.gridded) if self.gridded else (pd.DataFrame(), 0)

    @cached_property
    def ranked(self) -> dict[str, Run]:
        """The searches whose best trials are listed, by the stem of that table's files."""
        runs = {"phase-two": self.lead}
        if self.gridded and self.gridded is not self.lead:
            runs[f"phase-two-{self.gridded.search}"] = self.gridded
        return runs

    @cached_property
    def grid_result(self) -> Result | None:
        return self.results.get(self.gridded.label) if self.gridded else None

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the stem of their files, which never holds users' text."""
        ranked = self.screening.trials("phase1") if self.screening and self.parameters else self.lead.trials("phase2")
        tables = {
            "searches": self._searches(),
            "progress": trial_tables.progress(self.runs),
            "best-settings": trial_tables.best_settings(ranked, self.lead.parameters),
            **{stem: trial_tables.best_trials(run) for stem, run in self.ranked.items()},
            "importance": self.importance[0],
            "failures": trial_tables.failures(self.runs),
        }
        if self.result:
            settings = pd.DataFrame({entrant.name: entrant.settings for entrant in self.result.entrants})
            tables["configurations"] = settings.rename_axis("parameter").reset_index()
            tables["test-summary"] = _for_a_paper(self.result)
            rows = [row.model_dump() for test in self.result.tests for row in test.scores]
            tables["test-scores"] = pd.DataFrame(rows).dropna(axis=1, how="all")
        for parameter in self.parameters:
            tables[f"phase-one-{parameter.name}"] = parameter.settings.drop(columns=["max_score", "avg_score"])
        for number, inspection in enumerate(self.inspections, 1):
            tables[f"similarities-{number}"] = inspection.items
        return {name: table for name, table in tables.items() if len(table)}

    def _searches(self) -> pd.DataFrame:
        rows = []
        for run in self.runs:
            tests = self.results[run.label].tests if run.label in self.results else []
            state = "finished" if run.finished else "unfinished"
            seconds = round(max(run.trials()["seconds"].tail(1), default=0), 1)
            row = {"search": run.label, "state": state, "trials": run.evaluations, "seconds": seconds}
            scores = {f"test {LETTERS[t.metric]}: {t.name}": t.headline[0].score for t in tests if t.scores}
            rows.append({**row, f"phase-two {self.letter}": run.score, **scores})
        return pd.DataFrame(rows)

    @cached_property
    def figures(self) -> dict[str, str]:
        plots = {}
        if (curves := self.tables.get("progress")) is not None:
            baseline = (self.result.entrants[1].name, self.result.entrants[1].score) if self.result else None
            for effort in ("trials", "seconds"):
                plots[f"progress-{effort}"] = figures.progress_plot(curves, effort, self.letter, baseline)
        for number, inspection in enumerate(self.inspections, 1):
            if "rating" in inspection.items:
                plots[f"similarities-{number}"] = figures.scatter_plot(inspection.items, len(inspection.worst))
        return plots

    def files(self) -> dict[str, str]:
        """Each file's text, by name. The page comes last, so that it never links to a file that is not there."""
        files = {f"{name}.svg": svg for name, svg in self.figures.items()}
        for name, table in self.tables.items():
            write_csv(table, text := io.StringIO())
            files[f"{name}.csv"] = text.getvalue()
            files[f"{name}.tex"] = to_latex(table, cut=name.startswith(_LONG_TABLES))
        paragraph, references = methods.methods(self.study, self.lead, self.result) if self.result else ("", [])
        if paragraph:
            files["methods.txt"] = "\n\n".join([paragraph, *references]) + "\n"
        page = environment().get_template("report.html")
        files["index.html"] = page.render(
            report=self,
            digest="",
            commands=methods.commands(self.study, self.lead),
            paragraph=paragraph,
            references=references,
        )
        return files


def _for_a_paper(result: Result) -> pd.DataFrame:
    """A row for each test set and model: its scores, then the objective's interval and test."""
    rows = [
        {"benchmark": test.name, "model": row.model}
        | {LETTERS[other.metric]: other.score for other in test.scores if other.model == row.model}
        | row.model_dump(include={"low", "high", "difference", "p_holm"})
        for test in result.tests
        for row in test.headline
    ]
    table = pd.DataFrame(rows)
    order = ["benchmark", "model", *LETTERS.values(), "low", "high", "difference", "p_holm"]
    return table[[name for name in order if name in table]]
