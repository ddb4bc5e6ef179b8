"""How many places each parameter has in the heuristic's phase two."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dsmopt.errors import DsmoptError
from dsmopt.model.parameters import Choices
from dsmopt.model.reduction import is_svd
from dsmopt.study import presets, spaces
from dsmopt.study.study_file import Select, StudyFile

_SOURCE_PLACES = 3  # among a transformer's layers and poolings


@dataclass(frozen=True)
class Quota:
    """A parameter's places in one grid of phase two."""

    places: int
    given: dict[str, str] = field(default_factory=dict)  # settings that have a place whatever phase one says, and why
    among: Sequence[str] | None = None  # the only settings that may fill the other places
    may_shrink: bool = False


def quotas(file: StudyFile, kind: str, language: str | None, space: Choices) -> dict[str, dict[str, Quota]]:
    """The study's `[select]` table, completed with the thesis's numbers, for the main grid and the SVD grid."""
    select = file.select
    spaces.check_searched("select", select.main, kind, list(space))
    spaces.check_searched("select.svd", select.svd, kind, list(space))
    thesis = _thesis_choices(kind, language) if select.preset else {}
    result: dict[str, dict[str, Quota]] = {}
    for grid, usual in presets.PLACES[kind].items():
        wide = presets.WIDE_PLACES[kind].get(grid, {}) if file.wide else {}
        result[grid] = {}
        for name in space:
            places = ({"Source": _SOURCE_PLACES} | usual | wide).get(name, 1)
            named = dict.fromkeys(thesis.get(grid, {}).get(name, []), "the thesis's choice")
            default = Quota(max(places, len(named)), named, may_shrink=name not in wide)
            result[grid][name] = _written(select, grid, name, places, kind) or default
    return result


def _written(select: Select, grid: str, name: str, places: int, kind: str) -> Quota | None:
    """Return what the study asks for, if anything. What it asks for the main grid also limits the SVD grid."""
    is_own = grid == "main" or name in select.svd
    written = (select.svd if grid == "svd" and is_own else select.main).get(name)
    if written is None:
        return None
    if isinstance(written, int):
        return Quota(written if is_own else min(written, places))
    pinned = written if name == "Source" else spaces.expand("select", name, written, kind)
    if name == "DimRed":
        pinned = [setting for setting in pinned if is_svd(setting) == (grid == "svd")]
    if is_own or name == "DimRed" or len(pinned) <= places:
        return Quota(len(pinned), dict.fromkeys(pinned, "pinned"))
    return Quota(places, among=pinned)


def _thesis_choices(kind: str, language: str | None) -> dict[str, Choices]:
    key = "vectors" if kind == "vectors" else language
    if key not in presets.THESIS_CHOICES:
        raise DsmoptError('select.preset: the thesis chose for language = "en", "es" and "hu", and for vectors.')
    return presets.THESIS_CHOICES[key]
