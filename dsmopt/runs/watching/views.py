"""Which views a run has, and making those that are missing."""

from collections.abc import Sequence

from dsmopt.runs.watching.overview import write_joint_overview, write_overview
from dsmopt.runs.watching.settings import SettingViews
from dsmopt.store.runs import Run
from dsmopt.store.views import view_facts


def has_views(run: Run) -> bool:
    """False for a run of format 1, one that was killed between two rewrites, or one whose views were deleted."""
    facts = view_facts(run.store)
    return _has_overview(run, facts) and _has_setting_views(run, facts)


def restore_views(run: Run) -> None:
    """The caller holds the run's lock."""
    facts = view_facts(run.store)
    if not _has_overview(run, facts):
        write_overview(run)
    if not _has_setting_views(run, facts):
        SettingViews(run).write()


def restore_joint_view(runs: Sequence[Run]) -> None:
    """For one search's runs on several sources, in the order in which they were searched."""
    shown = view_facts(runs[0].store).get(runs[0].joint_overview_name, {})
    if (shown.get("trials"), shown.get("finished")) != (sum(run.evaluations for run in runs), runs[0].concluded):
        write_joint_overview(runs)


def _has_overview(run: Run, facts: dict[str, dict]) -> bool:
    shown = facts.get(run.overview_name, {})
    return (shown.get("trials"), shown.get("finished")) == (run.evaluations, run.finished)


def _has_setting_views(run: Run, facts: dict[str, dict]) -> bool:
    return run.record.selection is None or all(name in facts for name in run.setting_views.values())
