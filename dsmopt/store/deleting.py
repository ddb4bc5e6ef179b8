"""Deleting a run, or its phase two."""

from dsmopt.store import kept_files
from dsmopt.store.runs import Run, stored_runs


def delete_run(run: Run, *, phase_two_only: bool = False) -> None:
    """Remove a run's trials, record and kept files. If this is interrupted, the run can be resumed or deleted again."""
    with run.exclusively():
        views = list({run.overview_name, run.joint_overview_name, *run.setting_views.values()})
        run.store.delete([*views, *run.studies("phase2" if phase_two_only else None)])
        run.forget_outcome()
        if phase_two_only:
            run.record.selection, run.record.phase_one = None, {}
            run.save()
        else:
            run.store.delete_record(run.name, run.label)
            in_use = {file for other in stored_runs(run.store, run.name) for file in other.counts_files.values()}
            kept_files.remove(run.store, [file.name for file in run.counts_files.values() if file not in in_use])
        run.refresh()
