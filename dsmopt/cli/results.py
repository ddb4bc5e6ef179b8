"""`dsmopt results`: every trial as a table."""

import sys

from dsmopt.cli import options
from dsmopt.cli.output import print_json, records_of


def command(
    study: options.Study, storage: options.Storage = None, search: options.Search = None, as_json: options.Json = False
) -> None:
    """Print every trial of a study as CSV, in order of evaluation."""
    from dsmopt.report.tables import write_csv
    from dsmopt.store.runs import results

    trials = results(study, storage=storage, search=search)
    if as_json:
        print_json(records_of(trials))
    else:
        write_csv(trials, sys.stdout)
