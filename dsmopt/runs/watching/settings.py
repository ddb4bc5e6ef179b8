"""A study for each parameter, with a trial for each of its settings: phase one on one page."""

import pandas as pd

from dsmopt.model.parameters import PARAMETERS
from dsmopt.runs.watching import charts
from dsmopt.runs.watching.words import markdown_text, objective_title
from dsmopt.store.runs import Run
from dsmopt.store.views import Description, write_view

# Optuna repeats a dimension's whole list in every trial. Longer lists would take the dashboard minutes to load.
_LONGEST_LIST = 100
_MOST_FAMILIES = 12
_CHARTED = 15
_READING = (
    "Each trial here is a setting, best first, and its value is the best score that the setting reached. Its "
    "attributes are the nine measures that rank it: the highest (Max) and mean (Avg) score over its trials, and the "
    "share of them in the best tenth (T10), for each metric. `selected` says why it went on to phase two. "
    "The table is under *Trials (Table)*. Charts over trial numbers or times mean nothing here."
)


class SettingViews:
    """Reads phase one when it is made, so that writing can wait for a moment when the workers are busy."""

    def __init__(self, run: Run) -> None:
        self._run, self._measures, self._trials = run, run.measures(), run.trials("phase1", with_times=True)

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
        table = table.drop(columns=["parameter", "avg_score"]).replace("", None)
        if len(table) <= _LONGEST_LIST:
            dimension, table[name] = name, table["setting"]
        else:
            dimension, large = f"{name} family", table["family"].value_counts().index[:_MOST_FAMILIES]
            table[dimension] = table["family"].where(table["family"].isin(large), "other")
        objective = f"Best {objective_title(run, 'phase1', trials)}"
        leaders = table.dropna(subset="score").head(_CHARTED)
        about = {"Parameter": f"{name}: {PARAMETERS[name].sentence}", "Trials": "One for each setting, best first"}
        description = Description(
            objective,
            about,
            "\n\n".join([markdown_text(about["Parameter"]), _READING, _listing(table)]),
            {"leaders": charts.leading_settings(leaders["setting"].tolist(), leaders["score"].tolist(), objective)},
            {"trials": len(trials)},
        )
        write_view(run.store, run.setting_views[name], table, [dimension], description)


def _listing(table: pd.DataFrame) -> str:
    """All settings as an indented block, which the browser's search finds and Markdown leaves alone."""
    lines = [f"    {at + 1:>4}  {row.score:6.3f}  {row.setting}" for at, row in enumerate(table.itertuples())]
    return "\n".join(["    rank    best  setting", *lines]).replace("   nan  ", "     -  ")
