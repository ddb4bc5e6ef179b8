"""The searches that `--search` names."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from dsmopt.errors import DsmoptError, did_you_mean

if TYPE_CHECKING:
    from dsmopt.runs.session import Session


@dataclass(frozen=True)
class Search:
    """A search leaves trials in phase two, the best of which wins. Called again, it goes on from those recorded."""

    where: str  # "module:function" in this package, imported only when there is work to do
    phase_one: bool = False  # whether it uses the phase-one set
    seeded: bool = False  # each seed is then a run of its own
    trials: int | None = None  # the default budget; None where --trials does not apply

    @property
    def function(self) -> Callable[["Session"], None]:
        return resolve_name(f"{__package__}.{self.where}")


SEARCHES = {
    "heuristic": Search("heuristic:heuristic", phase_one=True),
    "grid": Search("heuristic:full_grid"),
    "tpe": Search("sampling:tpe_search", seeded=True, trials=200),
    "random": Search("sampling:random_search", seeded=True, trials=200),
    "adaptive": Search("adaptive:adaptive", phase_one=True, seeded=True, trials=19_000),
}


def search_named(name: str) -> Search:
    if name not in SEARCHES:
        hint = did_you_mean(name, SEARCHES) or f" The searches are {', '.join(SEARCHES)}."
        raise DsmoptError(f"There is no search {name!r}.{hint}")
    return SEARCHES[name]
