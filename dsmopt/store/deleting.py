"""Deleting a run, or its phase two."""

from dsmopt.errors import DsmoptError
from dsmopt.store.runs import Run


def delete_run(run: Run, *, phase_two_only: bool = False) -> None:
    """Remove a run's trials and record. If this is interrupted, the run can be resumed or deleted again."""

    def refuse() -> None:
        raise DsmoptError(f"The {run.label} search of {run.name} is running. Stop it first.")

    with run.store.database.lock((run.name, run.label), refuse):
        run.refresh()
        run.store.delete([run.overview_name, *run.studies("phase2" if phase_two_only else None)])
        if phase_two_only:
            run.record.selection, run.record.phase_one, run.record.outcome, run.record.notes = None, {}, None, {}
            run.save()
        else:
            run.store.delete_record(run.name, run.label)
        run.refresh()
