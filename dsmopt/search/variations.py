"""Making configurations from others, and reading settings off a ranking."""

from collections.abc import Iterable, Sequence
from itertools import product

from dsmopt.model.config import Config, settled
from dsmopt.model.parameters import OFF, PARAMETERS, Choices, family
from dsmopt.search.session import Session


def varied(configs: Iterable[Config], **choices: Sequence[str]) -> list[Config]:
    """Each configuration with every combination of these settings."""
    combinations = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    return [config._replace(**settings) for config in configs for settings in combinations]


def leading(ranked: Iterable[Config], parameter: str, count: int, *, by_family: bool = False) -> list[str]:
    """The first `count` settings in a ranking, or the first of each of so many families."""
    found: dict[str, str] = {}
    for config in ranked:
        setting = getattr(config, parameter)
        found.setdefault(family(parameter, setting) if by_family else setting, setting)
        if len(found) == count:
            break
    return list(found.values())


def outside(space: Choices, config: Config, rest: Config) -> list[str]:
    """Return the parameters whose settings no search of this space could try. `rest` has those that it leaves out."""
    return [name for name, setting in config._asdict().items() if setting not in space.get(name, [getattr(rest, name)])]


def anchor(session: Session) -> Config | None:
    """`Recommended` as far as the space has its settings; None unless some parameter there depends on it."""
    space, source = session.space, session.source
    dependent = [PARAMETERS[name] for name in space if PARAMETERS[name].needs]
    if not dependent:
        return None
    needs = [need for parameter in dependent for need in parameter.needs if source.kind in need.kinds]
    wanted, chosen = session.recommended, {}
    for name, listed in space.items():
        fitting = [each for each in listed if all(need.is_met(each) for need in needs if need.parameter == name)]
        preferred = [getattr(wanted, name), getattr(source.baseline, name), OFF[name], *fitting, *listed]
        chosen[name] = next(each for each in preferred if each in (fitting or listed))
    return settled(source.baseline._replace(**chosen), source.kind)
