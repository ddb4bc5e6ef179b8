"""Every search that `--search` names, each defined once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from dsmopt.errors import DsmoptError, did_you_mean

if TYPE_CHECKING:
    from optuna.samplers import BaseSampler

    from dsmopt.search.session import Session


@dataclass(frozen=True)
class Search:
    """A search leaves trials in phase two, where the winner is found. Called again, it goes on from those recorded."""

    function: Callable[["Session"], None]
    method: str  # for a paper, after "We tuned the model with"
    references: Sequence[str] = ()  # the works that `method` cites
    phase_one: bool = False  # whether it uses the phase-one set
    seeded: bool = False  # each seed is then a run of its own
    trials: int | None = None  # the default budget; None where --trials does not apply
    screens: bool = False  # phase one is a full grid for each parameter, and `[select]` picks from its ranking
    balanced: bool = False  # phase two is made of full grids, so the variance of its scores can be analysed


_TPE_TRIALS = 2000


# Each search is imported when it is run: Optuna and the engine are slow, and a finished run has no use for them.
def _heuristic(session: "Session") -> None:
    from dsmopt.search.heuristic import heuristic

    heuristic(session)


def _grid(session: "Session") -> None:
    from dsmopt.search.heuristic import full_grid

    full_grid(session)


def _adaptive(session: "Session") -> None:
    from dsmopt.search.adaptive import adaptive

    adaptive(session)


def _tpe(session: "Session") -> None:
    from dsmopt.search.tpe import tpe_search

    tpe_search(session, _TPE_TRIALS)


def _sampled(session: "Session", sampler: "str | BaseSampler | None" = None) -> None:
    from dsmopt.search.sampling import random_search, sampler_search

    if sampler is None:
        random_search(session)
    else:
        sampler_search(session, sampler)


_BERGSTRA = (
    "Bergstra, J., Bardenet, R., Bengio, Y. and Kégl, B. (2011). Algorithms for hyper-parameter optimization. "
    "Advances in Neural Information Processing Systems 24."
)

SEARCHES = {
    "heuristic": Search(
        _heuristic,
        "the two-phase heuristic of Dobó (2019)",
        phase_one=True,
        screens=True,
        balanced=True,
    ),
    "grid": Search(_grid, "a full grid search", balanced=True),
    "adaptive": Search(
        _adaptive,
        "an adaptive search that varies a few parameters at a time",
        phase_one=True,
        seeded=True,
        trials=19_000,
    ),
    "tpe": Search(
        _tpe,
        "the tree-structured Parzen estimator (Bergstra et al., 2011), drawing one or two parameters at a time",
        [_BERGSTRA],
        seeded=True,
        trials=_TPE_TRIALS,
    ),
    "random": Search(_sampled, "random search", seeded=True, trials=200),
}


# Optuna's other samplers that can draw categories. Its CMA-ES would draw them at random.
SAMPLERS = ("NSGAIISampler", "NSGAIIISampler", "QMCSampler", "GPSampler", "BruteForceSampler")


def short_name(sampler: str) -> str:
    return re.sub(r"[-_ ]|sampler$", "", sampler.strip().lower())


def _sampler_search(name: str, sampler: "str | BaseSampler") -> Search:
    function = partial(_sampled, sampler=sampler)
    return Search(function, f"the sampler {name}", seeded=True, trials=SEARCHES["random"].trials)


def chosen_search(search: str | None, sampler: "str | BaseSampler | None", default: str) -> tuple[str, Search]:
    """The search that a launch runs, and the name that its run is stored under."""
    if sampler is not None and short_name(search or "tpe") not in ("tpe", "random", short_name(str(sampler))):
        raise DsmoptError(f"A sampler is a search of its own, so it does not go with the {search} search.")
    if sampler is not None and not isinstance(sampler, str):
        if not hasattr(sampler, "sample_independent") or isinstance(sampler, type):
            raise DsmoptError(
                f"sampler must be a name, or an object such as optuna.samplers.TPESampler(), not {sampler!r}."
            )
        return type(sampler).__name__, _sampler_search(type(sampler).__name__, sampler)
    names = [*(SEARCHES if sampler is None else ("tpe", "random")), *SAMPLERS]
    wanted, known = sampler or search or default, {short_name(name): name for name in names}
    if (name := known.get(short_name(wanted))) is None:
        kind, listed = ("search", SEARCHES) if sampler is None else ("sampler", known)
        raise DsmoptError(
            f"There is no {kind} {wanted!r}.{did_you_mean(wanted, known)} Choose from {', '.join(listed)}."
        )
    return name, SEARCHES.get(name) or _sampler_search(name, name)


def stored_search(name: str) -> Search:
    """What is known of a stored run's search, which another program may have defined."""
    if name in SEARCHES:
        return SEARCHES[name]
    return _sampler_search(name, name) if name.endswith("Sampler") else Search(lambda _: None, f"the search {name!r}")
