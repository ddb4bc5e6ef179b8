"""Which views a run has, and making those that are missing."""

from collections.abc import Sequence

from dsmopt.runs.watching.notes import about_run, answer_of
from dsmopt.runs.watching.overview import FORMAT, about_sources, write_joint_overview, write_overview
from dsmopt.runs.watching.settings import SettingViews, about_parameter
from dsmopt.store.runs import Run, stored_runs
from dsmopt.store.views import Description, describe_view, view_facts


def has_views(run: Run) -> bool:
    """Tell whether the views are up to date. They are not after a kill, nor if they are of another format."""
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
    if not _shows(shown, sum(run.evaluations for run in runs), finished=runs[0].concluded):
        write_joint_overview(runs)


def tell_the_answer(run: Run) -> None:
    """Describe every view of this run's study again, as its answer may be new. A live one is left to its launch."""
    facts, answer = view_facts(run.store), answer_of(run)
    descriptions = {}
    for each in stored_runs(run.store, run.name):
        for name, view in each.setting_views.items():
            descriptions[view] = Description(attributes=about_parameter(name, answer))
        if each.source:
            descriptions[each.joint_overview_name] = Description(None, *about_sources(each.joint.runs, answer))
        if _has_overview(each, facts):
            descriptions[each.overview_name] = Description(None, *about_run(each, answer, facts[each.overview_name]))
    for view in descriptions.keys() & facts:
        describe_view(run.store, view, descriptions[view])


def _shows(shown: dict, trials: int, *, finished: bool) -> bool:
    wanted = {"format": FORMAT, "trials": trials, "finished": finished}
    return wanted.items() <= shown.items() and not shown.get("running")


def _has_overview(run: Run, facts: dict[str, dict]) -> bool:
    return _shows(facts.get(run.overview_name, {}), run.evaluations, finished=run.finished)


def _has_setting_views(run: Run, facts: dict[str, dict]) -> bool:
    return run.record.selection is None or all(name in facts for name in run.setting_views.values())
