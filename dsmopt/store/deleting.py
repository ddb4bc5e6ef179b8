"""Deleting a run, or its phase two."""

from dsmopt.store.runs import Run


def delete_run(run: Run, *, phase_two_only: bool = False) -> None:
    """Remove a run's trials and record. If this is interrupted, the run can be resumed or deleted again."""
    with run.exclusively():
        views = list({run.overview_name, run.joint_overview_name, *run.setting_views.values()})
        run.store.delete([*views, *run.studies("phase2" if phase_two_only else None)])
        if phase_two_only:
            run.record.selection, run.record.phase_one, run.record.outcome, run.record.notes = None, {}, None, {}
            run.save()
        else:
            run.store.delete_record(run.name, run.label)
        run.refresh()
