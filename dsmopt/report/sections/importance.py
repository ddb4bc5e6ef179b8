"""What matters: each parameter's share of the variance in score, or why it has none."""

import pandas as pd

from dsmopt.model.words.description import joined
from dsmopt.report.section import Findings, Section, table_files
from dsmopt.runs.account import influence
from dsmopt.runs.importance import phase_two_grid, variance_shares
from dsmopt.store.runs import Run


def importance(findings: Findings) -> Section | None:
    if findings.lead.score is None:
        return None
    if not (run := findings.gridded):
        ranges = _single_changes(findings.lead)
        unvaried = [name for name in findings.lead.parameters if name not in set(ranges["parameter"])]
        values: dict[str, object] = {"run": None, "ranges": ranges, "unvaried": unvaried}
        values["finding"] = " ".join(influence.of_single_changes(ranges))
        return Section("importance", "What matters", values, table_files("importance-ranges", ranges))
    grid = phase_two_grid(run)
    terms = variance_shares(grid, run.parameters, "score")
    rows = [(" × ".join(names), len(names), share) for names, share in terms.items()]
    shares = pd.DataFrame(rows, columns=["term", "parameters", "share"])
    shares = shares.sort_values("share", ascending=False, kind="stable")
    values = {
        "run": run,
        "finding": influence.of_a_grid(terms),
        "trials": len(grid),
        "shares": shares,
        "ranges": (ranges := _phase_one_ranges(findings)),
        "left_out": {name: _why_left_out(run, grid, name) for name in run.parameters if (name,) not in terms},
        "outside": _outside(run, grid),
        "own": findings.results.get(run.label),
    }
    files = table_files("importance", shares) | table_files("importance-ranges", ranges)
    return Section("importance", "What matters", values, files)


def _phase_one_ranges(findings: Findings) -> pd.DataFrame:
    """How high each parameter's worst, middle and best setting reached in phase one."""
    if not (run := findings.screening):
        return pd.DataFrame()
    reached = findings.measures.groupby("parameter", sort=False)["max_score"]
    ranges = reached.agg(settings="size", worst="min", median="median", best="max").reset_index()
    return _widest_first(run, ranges[ranges["settings"] > 1])


def _single_changes(run: Run) -> pd.DataFrame:
    """For each parameter, the scores of the largest group of trials that differ in it alone; of equals, the best."""
    trials, rows = run.trials().dropna(subset="score").drop_duplicates(["phase", *run.parameters]), []
    for name in run.parameters:
        others = ["phase", *(other for other in run.parameters if other != name)]
        groups = trials.groupby(others, observed=True)["score"].agg(["size", "min", "median", "max"])
        size, *scores = groups.sort_values(["size", "max"]).iloc[-1]
        if size > 1:
            rows.append((name, int(size), *scores))
    return _widest_first(run, pd.DataFrame(rows, columns=["parameter", "settings", "worst", "median", "best"]))


def _widest_first(run: Run, ranges: pd.DataFrame) -> pd.DataFrame:
    """Add how many settings the study offers, and order by the middle setting's cost, which no outlier moves."""
    ranges = ranges.assign(offered=[len(run.record.space[name]) for name in ranges["parameter"]])
    return ranges.loc[(ranges["median"] - ranges["best"]).sort_values(kind="stable").index]


def _why_left_out(run: Run, grid: pd.DataFrame, parameter: str) -> str:
    tried = run.ranking()[parameter].nunique()
    if len(run.record.space[parameter]) == 1:
        return "the study gives it only one setting"
    if tried == 1:
        return "only one of its settings has a score in phase two"
    if grid[parameter].nunique() == 1:
        return "its other settings were not tried with all the rest"
    return "all the grid's trials score the same"


def _outside(run: Run, grid: pd.DataFrame) -> str:
    """The settings that phase two scored, but not in every combination."""
    scored, parts = run.ranking(), []
    for name in run.parameters:
        missing = sorted(set(scored[name].unique()) - set(grid[name].unique()))
        if missing:
            parts.append(f"{name} {joined(missing)}" if len(missing) <= 3 else f"{len(missing):,} settings of {name}")
    return "; ".join(parts)
