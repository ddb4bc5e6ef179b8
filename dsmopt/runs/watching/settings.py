"""A study for each parameter, with a trial for each of its settings: phase one on one page."""

import pandas as pd

from dsmopt.model.parameters import PARAMETERS
from dsmopt.runs.account.account import Account
from dsmopt.runs.watching import charts
from dsmopt.runs.watching.notes import answer_lines, answer_of, markdown_text, objective_title
from dsmopt.store.runs import Run
from dsmopt.store.views import Description, write_view

# Optuna repeats a dimension's whole list in every trial. Longer lists would take the dashboard minutes to load.
_LONGEST_LIST = 100
_MOST_FAMILIES = 12
_CHARTED = 15
_READING = (
    "Each trial here is a setting, best first. Its value is the best score that the setting reached. "
    "Nine measures decide the place: the highest (Max) and mean (Avg) score over the setting's trials, and the share "
    "of them in the best tenth (T10), for each metric. `selected` says why a setting went on to phase two. "
    "All are listed below, for the browser's search."
)


class SettingViews:
    """Reads phase one when it is made, so that writing can wait for a moment when the workers are busy."""

    def __init__(self, run: Run) -> None:
        self._run, self._measures, self._trials = run, run.measures(), run.trials("phase1", with_times=True)
        self._answer = answer_of(run, itself=run.finished)

    def write(self) -> None:
        for name in self._run.parameters:
            trials = self._trials[self._trials["group"] == name]
            if len(trials):
                self._write(name, trials)

    def _write(self, name: str, trials: pd.DataFrame) -> None:
        run, by_setting = self._run, trials.groupby(name, observed=True)
        spans = by_setting.agg(started=("started", "min"), finished=("finished", "max"), reason=("reason", "first"))
        spans.index = spans.index.astype(str)
        ranked = self._measures[self._measures["parameter"] == name].set_index("setting")
        # Settings that applied in no trial come last, as failed trials.
        table = ranked.reindex([*ranked.index, *spans.index.difference(ranked.index)]).join(spans)
        table = table.rename_axis("setting").reset_index().rename(columns={"max_score": "score"})
        table["reason"] = table["reason"].where(table["score"].isna())
        table = table.drop(columns=["parameter", "avg_score", "runs"]).replace("", None)
        if len(table) <= _LONGEST_LIST:
            dimension, table[name] = name, table["setting"]
        else:
            dimension, large = f"{name} family", table["family"].value_counts().index[:_MOST_FAMILIES]
            table[dimension] = table["family"].where(table["family"].isin(large), "other")
        table["#"] = (table.index + 1).astype(str) + ": " + table["setting"]  # the dashboard sorts attributes by name
        objective = f"Best {objective_title(run, 'phase1', trials)}"
        leaders = table.dropna(subset="score").head(_CHARTED)
        about = about_parameter(name, self._answer)
        description = Description(
            objective,
            about,
            "\n\n".join([markdown_text(about["Parameter"]), _READING, _listing(table)]),
            {"leaders": charts.leading_settings(leaders["setting"].tolist(), leaders["score"].tolist(), objective)},
            {"trials": len(trials)},
        )
        write_view(run.store, run.setting_views[name], table, [dimension], description)


def about_parameter(name: str, answer: Account | None) -> dict[str, str]:
    """Return the attributes of a parameter's page."""
    own = {"Parameter": f"{name}: {PARAMETERS[name].sentence}", "Trials": "One for each setting, best first"}
    return answer_lines(answer) | own


def _listing(table: pd.DataFrame) -> str:
    """All settings as an indented block, which the browser's search finds and Markdown leaves alone."""
    measures, width = table.filter(regex="^(Max|Avg|T10)"), table["setting"].str.len().max()
    lines = [f"place  {'setting':{width}}" + "".join(f"{name:>8}" for name in measures) + "  selected"]
    notes = table["selected"].fillna(table["selected_svd"]).fillna(table["reason"]).fillna("")
    for place, (setting, values, note) in enumerate(zip(table["setting"], measures.to_numpy(), notes, strict=True), 1):
        lines.append(f"{place:5}  {setting:{width}}" + "".join(f"{value:8.3f}" for value in values) + f"  {note}")
    return "\n".join(f"    {line}".rstrip() for line in lines)
