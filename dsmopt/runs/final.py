"""A finished search's final test. It is computed once, and then kept in the store beside the run."""

from contextlib import suppress

from dsmopt import __version__
from dsmopt.errors import DsmoptError
from dsmopt.runs.account.account import Account
from dsmopt.runs.result import Result
from dsmopt.runtime.caches import digest
from dsmopt.store.runs import Run
from dsmopt.study.sets import ROLES
from dsmopt.study.study import Study

_FORMAT = 4


def result_key(study: Study, run: Run) -> str:
    """Changes with anything that the result depends on. Test sets may change after the search has ended."""
    study = run.study_for(study)
    sets = [part.name for part in study.benchmarks.as_written], [study.fingerprints(role) for role in ROLES]
    return digest((_FORMAT, __version__, *(each.digest for each in run.joint.runs), sets))


def kept_result(run: Run) -> Result | None:
    """Return the result of the run's last final test, whatever has become of the study's files since."""
    if not (run.concluded and "result" in run.record.notes):
        return None
    return _tied_to(run, Result.model_validate(run.record.notes["result"]["value"]))


def stored_result(study: Study, run: Run) -> Result | None:
    """Return the kept result if the study's test sets are still the same."""
    result = kept_result(run)
    return result if result and run.record.notes["result"]["key"] == result_key(study, run) else None


def _tied_to(run: Run, result: Result) -> Result:
    return result.of(run, [part.titled for part in Account(run, result).parts])


def final_result(study: Study, run: Run) -> Result:
    """Test scores with intervals, paired tests against the baselines, and the number of ties."""
    if not run.concluded:
        raise DsmoptError(f"The {run.search_label} search of {run.name} has not finished. `dsmopt run` continues it.")
    if result := stored_result(study, run):
        return result
    from dsmopt.runs.assessment import assess  # brings in the engine, which a stored result has no use for

    study = run.study_for(study)
    run.verify(study)
    with study.own_names():
        result = assess(study, run)
    with suppress(DsmoptError):  # a read-only store only costs time
        run.record.notes["result"] = {"key": result_key(study, run), "value": result.model_dump()}
        run.save(only_if_unchanged=True)  # a launch may have moved on meanwhile
    return _tied_to(run, result)
