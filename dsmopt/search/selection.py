"""Which settings go from phase one to phase two, and why."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dsmopt.engine.embeddings import fit_key, has_large_basis
from dsmopt.model.config import Config, why_not
from dsmopt.model.parameters import OFF, PARAMETERS, family, representative
from dsmopt.model.reduction import is_svd
from dsmopt.store.record import Selection
from dsmopt.study import presets
from dsmopt.study.quotas import Quota

_WITH_FAMILIES = ("VecSim", "Weight")
_FAMILY_SHARE = 3  # a family gets at most a third of the places, but always two


def select(
    ranked: Mapping[str, Sequence[str]], all_quotas: dict[str, dict[str, Quota]], baseline: Config, kind: str
) -> Selection:
    """Fill each grid's places from phase one's order of settings. A grid that cannot be filled is left out."""
    selection = {}
    for grid, grid_quotas in all_quotas.items():
        usual = baseline._replace(VecNorm="L2", **({"DimRed": "SVD 100"} if grid == "svd" else {}))
        pools = {name: _pool(name, ranked.get(name, []), quota, usual, kind) for name, quota in grid_quotas.items()}
        conventional = usual._asdict() | ({"DimRed": None} if grid == "svd" else {})
        offered = {name: _offered(quota, pools[name], conventional[name]) for name, quota in grid_quotas.items()}
        aim = math.prod(min(quota.places, offered[name].places) for name, quota in grid_quotas.items())
        if aim:
            selection[grid] = {
                name: _fill(name, quota, pools[name], ranked.get(name, []))
                for name, quota in _shrunk(offered, aim).items()
            }
    return selection


def _pool(parameter: str, ranked: Sequence[str], quota: Quota, usual: Config, kind: str) -> list[str]:
    """The settings that could fill a place in this grid, best first."""
    if quota.among is not None:
        ranked = [setting for setting in dict.fromkeys([*ranked, *quota.among]) if setting in quota.among]
    if PARAMETERS[parameter].needs:  # these have a grid of their own
        return [setting for setting in ranked if setting == OFF[parameter]]
    if parameter == "DimRed":
        return [setting for setting in ranked if is_svd(setting) == is_svd(usual.DimRed)]
    return [setting for setting in ranked if not why_not(usual._replace(**{parameter: setting}), kind)]


def _offered(quota: Quota, pool: list[str], conventional: str | None) -> Quota:
    """The quota with a place for the conventional setting, and no more places than there are settings."""
    if len(quota.given) < quota.places and conventional in pool:
        given = {conventional: "conventional"} | quota.given
        leader_too = quota.places == 1 and pool[0] != conventional
        quota = replace(quota, given=given, places=quota.places + leader_too)
    return replace(quota, places=min(quota.places, len({*pool, *quota.given})))


def _shrunk(grid: dict[str, Quota], aim: int) -> dict[str, Quota]:
    """Take places from the longest lists for as long as that brings the grid nearer to `aim` cells."""
    grid = dict(grid)
    while loose := [
        name for name, quota in grid.items() if quota.may_shrink and quota.places > max(2, len(quota.given))
    ]:
        longest = max(loose, key=lambda name: grid[name].places)
        cells, places = math.prod(quota.places for quota in grid.values()), grid[longest].places
        if cells * cells * (places - 1) / places <= aim * aim:
            break
        grid[longest] = replace(grid[longest], places=places - 1)
    return grid


def _fill(parameter: str, quota: Quota, pool: list[str], ranked: Sequence[str]) -> dict[str, str]:
    chosen = dict(quota.given)
    rank = {setting: place for place, setting in enumerate(ranked, 1)}
    computed = {representative(parameter, setting) for setting in chosen}
    members = Counter(family(parameter, setting) for setting in chosen)
    limit = max(2, quota.places // _FAMILY_SHARE) if parameter in _WITH_FAMILIES else quota.places
    for family_limit in (limit, quota.places):  # the limit gives way where there are too few families
        for setting in pool:
            if len(chosen) >= quota.places:
                return chosen
            same, kin = representative(parameter, setting), family(parameter, setting)
            if same not in computed and members[kin] < family_limit:
                chosen[setting] = f"rank {rank[setting]} of {len(rank)}" if setting in rank else "pinned"
                computed.add(same)
                members[kin] += 1
    return chosen


def around(anchor: Config, ranked: Mapping[str, Sequence[str]]) -> dict[str, dict[str, str]]:
    """The wider space's own grid: the anchor's settings, and the best others of the parameters that it is for."""
    grid = {}
    for name, order in ranked.items():
        own, rank = getattr(anchor, name), {setting: place for place, setting in enumerate(order, 1)}
        others = [each for each in order if each != own and _goes_with(anchor, name, each)]
        best = others[: presets.ANCHORED_PLACES.get(name, 1) - 1]
        grid[name] = {own: "Recommended's", **{each: f"rank {rank[each]} of {len(rank)}" for each in best}}
    return grid


def _goes_with(anchor: Config, parameter: str, setting: str) -> bool:
    """Another DimRed must share the anchor's fit, if it has one."""
    if parameter != "DimRed" or not has_large_basis(anchor):
        return True
    return is_svd(setting) and fit_key(anchor._replace(DimRed=setting)) == fit_key(anchor)
