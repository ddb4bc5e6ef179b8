"""`dsmopt results`: every trial as a table."""

import sys

from dsmopt.cli.options import SearchOption, StorageOption, StudyArgument
from dsmopt.cli.output import JsonOption, print_json


def command(
    study: StudyArgument, storage: StorageOption = None, search: SearchOption = None, as_json: JsonOption = False
) -> None:
    """Print every trial of a study as CSV, in order of evaluation."""
    from dsmopt.report.tables import write_csv
    from dsmopt.store.runs import results

    trials = results(study, storage=storage, search=search)
    if as_json:
        print_json(trials.astype(object).where(trials.notna(), None).to_dict("records"))
    else:
        write_csv(trials, sys.stdout)
