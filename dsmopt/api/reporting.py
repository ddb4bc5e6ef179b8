"""Writing a study's report, after testing its winners."""

import os
from pathlib import Path

from dsmopt.errors import DsmoptError, warn
from dsmopt.report.folder import ReportFolder, report_digest
from dsmopt.runs.account import commands
from dsmopt.runs.account.account import Account
from dsmopt.runs.final import final_result, kept_result
from dsmopt.runs.result import Result
from dsmopt.runs.winner import save_winners
from dsmopt.store.database import Storage
from dsmopt.store.runs import Run, best_run, load_runs
from dsmopt.study.study import Study, StudyLike, open_study


def write_report(
    study: StudyLike, storage: Storage = None, output: str | os.PathLike[str] | None = None, *, force: bool = False
) -> Path:
    """Write one offline page on all searches of a study, finished or not, with its tables and figures beside it.

    Only files that an earlier report of this study wrote, and that nobody has changed since, are replaced.

    Parameters
    ----------
    study : path or mapping
        A study file, "demo", or a mapping with the file's keys.
    storage : str or path, optional
        The store that holds the study's runs, if it is not the default one.
    output : path, optional
        The folder. The default is `reports/NAME`, or `reports/NAME-2` if that is another study's.
    force : bool, default False
        Write the page even if it already shows the present trials.

    Returns
    -------
    Path
        The page, `index.html`.
    """
    study = open_study(study)
    return _write(study, load_runs(study, storage), output, force=force)


def report_and_commands(study: StudyLike, storage: Storage, output: Path | None) -> tuple[Path, list[str]]:
    """Write the report anew, and return its page with the commands that use the study's winner."""
    study = open_study(study)
    page = _write(study, runs := load_runs(study, storage), output, force=True)
    return page, commands.using(study, lead := best_run(runs), kept_result(lead))


def _write(study: Study, runs: list[Run], output: str | os.PathLike[str] | None, *, force: bool) -> Path:
    folder, digest = ReportFolder.of(study, output), report_digest(study, runs)
    if folder.shows(digest) and not force:
        return folder.page
    from dsmopt.report.page import report_files  # brings in the plotting library
    from dsmopt.report.section import Findings

    problem = ""
    try:
        for run in runs:
            if run.concluded and run.joint.best is run:
                final_result(study, run)
                save_winners(study, run)
    except DsmoptError as error:  # the data has moved or changed, but the trials can still be shown
        warn(problem := f"The report shows what was stored, as the study's data cannot be used now. {error}")
    folder.write(report_files(Findings(study, runs, problem)), "" if problem else digest)
    return folder.page


def account_of(study: Study, storage: Storage, result: Result) -> tuple[Account, list[str]]:
    """Return the account of the search that gave a result, and the commands that use its winner."""
    run = best_run([run for run in load_runs(study, storage) if run.search_label == result.search])
    return Account(run, result), commands.using(study, run, result)
