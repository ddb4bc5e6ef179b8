"""How each setting did in phase one, and why it went on to phase two or was dropped."""

from dataclasses import dataclass

import pandas as pd

from dsmopt.model.config import baseline_name, resolve, why_not
from dsmopt.model.reduction import is_svd
from dsmopt.model.words.description import joined, meaning
from dsmopt.report.latex import to_latex
from dsmopt.report.section import Findings, Section
from dsmopt.report.tables import csv_text
from dsmopt.store.runs import Run

_LEADING_FAMILIES = 12
_MOST_SETTINGS_CHARTED = 40
_BY_RANK = "rank "  # how the selection's reason begins where phase one decided
_UNDECIDED, _UNTRIED = "undecided until phase one ends", "not tried yet"


@dataclass(frozen=True)
class Screened:
    """One parameter in phase one."""

    name: str
    settings: pd.DataFrame  # best first
    chart: pd.DataFrame  # rows of `settings`, with `members` where they stand for families
    meanings: dict[str, str]  # by family

    @property
    def shown(self) -> pd.DataFrame:
        """The outcome stands beside the name, where a narrow screen shows it."""
        table = self.settings.drop(columns=["selected", "dropped", "max_score", "avg_score"])
        table.insert(2, "outcome", list(map(outcome, self.settings["selected"], self.settings["dropped"])))
        return table


def outcome(selected: str, dropped: str) -> str:
    if selected:
        return f"Kept: {selected}"
    return dropped.capitalize() if dropped in (_UNDECIDED, _UNTRIED) else f"Dropped: {dropped}"


def phase_one(findings: Findings) -> Section | None:
    if not (run := findings.screening) or (measures := findings.measures).empty:
        return None
    parameters = [_screened(run, str(name), own) for name, own in measures.groupby("parameter", sort=False)]
    files = {}
    for each in parameters:
        table = each.settings.drop(columns=["max_score", "avg_score"])
        files[f"phase-one-{each.name}.csv"] = csv_text(table)
        printed = table.drop(columns=["family", "runs", "dropped"])
        printed["selected"] = printed["selected"].mask(printed["selected"] != "", "yes")
        files[f"phase-one-{each.name}.tex"] = to_latex(printed, cut=True)
    return Section("phase-one", "Phase one", {"run": run, "parameters": parameters, "outcome": outcome}, files)


def _screened(run: Run, parameter: str, measures: pd.DataFrame) -> Screened:
    selected = list(map(_why_selected, measures["selected"], measures["selected_svd"]))
    settings = measures.drop(columns=["parameter", "selected_svd"]).assign(selected=selected)
    settings.insert(0, "rank", range(1, len(settings) + 1))
    settings["dropped"] = why_dropped(run, parameter, settings)
    chart = _by_family(settings) if len(settings) > _MOST_SETTINGS_CHARTED else settings
    if unscored := _unscored(run, parameter, settings):
        more = pd.DataFrame({"setting": list(unscored), "selected": "", "dropped": list(unscored.values())})
        settings = pd.concat([settings, more], ignore_index=True).astype({"rank": "Int64", "runs": "Int64"})
    leaders = settings.dropna(subset="family").drop_duplicates("family")
    meanings = {row.family: meaning(parameter, row.setting) for row in leaders.itertuples()}
    return Screened(parameter, settings, chart, meanings)


def _why_selected(main: str, svd: str) -> str:
    if main and main == svd:
        return f"{main}, both grids"
    return "; ".join(filter(None, [main, svd and f"SVD grid: {svd}"]))


def why_dropped(run: Run, parameter: str, settings: pd.DataFrame) -> list[str]:
    """For each setting, best first, why it has no place in phase two; nothing if it has one."""
    if not (selection := run.record.selection):
        return [_UNDECIDED] * len(settings)
    rank = {setting: place for place, setting in enumerate(settings["setting"])}
    family = dict(zip(settings["setting"], settings["family"], strict=True))
    scores = {row.setting: (row.max_score, row.avg_score) for row in settings.itertuples()}
    usual = resolve(baseline_name(run.kind), run.kind)

    def reason(setting: str) -> str:
        is_an_svd = parameter == "DimRed" and is_svd(setting)
        grid = selection["svd"] if is_an_svd and "svd" in selection else next(iter(selection.values()))
        chosen = grid.get(parameter, {})
        if parameter == "DimRed" and is_an_svd != any(map(is_svd, chosen)):
            return f"phase two has no grid {'with' if is_an_svd else 'without'} SVD"
        if twins := [other for other in chosen if scores.get(other) == scores[setting]]:
            return f"scores exactly as {twins[0]} does"
        if by_rank := _why_no_place(setting, chosen, rank, family):
            return by_rank
        in_grid = usual._replace(DimRed=next(iter(grid.get("DimRed", [usual.DimRed]))))
        return why_not(in_grid._replace(**{parameter: setting}), run.kind) or "not among those that [select] allows"

    return ["" if row.selected else reason(row.setting) for row in settings.itertuples()]


def _why_no_place(setting: str, chosen: dict[str, str], rank: dict[str, int], family: dict[str, str]) -> str | None:
    """Return why the chosen settings left it no place; None if it would have had one."""
    only, earned = next(iter(chosen), ""), [other for other, why in chosen.items() if why.startswith(_BY_RANK)]
    if chosen == {only: "conventional"} and rank[setting] > rank.get(only, len(rank)):
        return f"ranks below {only}, the only one kept"
    if not earned:
        return f"no room beside {joined([f'{other} ({why})' for other, why in chosen.items()][:3])}"
    if rank[setting] > rank[last := max(earned, key=rank.__getitem__)]:
        return f"ranks below {last}, the weakest that was kept"
    if kin := [other for other in chosen if family.get(other) == family[setting]]:
        return f"{len(kin)} of the {len(chosen)} kept are of its family already"
    return None


def _unscored(run: Run, parameter: str, settings: pd.DataFrame) -> dict[str, str]:
    """The settings that have no score in phase one, with the reason."""
    trials = run.trials("phase1")
    failed = trials.loc[(trials["group"] == parameter) & trials["score"].isna(), [parameter, "reason"]]
    reasons = dict(zip(failed[parameter], failed["reason"], strict=True))
    scored = set(settings["setting"])
    return {each: reasons.get(each, _UNTRIED) for each in run.record.space[parameter] if each not in scored}


def _by_family(settings: pd.DataFrame) -> pd.DataFrame:
    """The selected settings and the first of each leading family. Only a family's first row counts its `members`."""
    is_first = ~settings["family"].duplicated()
    is_leading = is_first & (is_first.cumsum() <= _LEADING_FAMILIES)
    members = settings.groupby("family")["rank"].transform("size").where(is_first, 0)
    return settings.assign(members=members)[is_leading | (settings["selected"] != "")]
