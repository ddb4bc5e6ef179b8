"""The adaptive search for tasks that use only a model's vectors: texts and analogies.

It climbs from `Recommended` one parameter at a time, the cheapest first. How a text's vector is made costs next to
nothing, another choice of coordinates a little, and another fit as much as all of those together.
"""

from dsmopt.engine.planning import fit_key_of
from dsmopt.model.config import Config, settled
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import OFF, PARAMETERS
from dsmopt.search.racing import Races
from dsmopt.search.session import Session
from dsmopt.search.variations import varied

_REFIT_SHARE = 0.5  # of the cheap trials' estimated time: the most that one fit, unless it is asked for, may take


def ascend(session: Session, races: Races, start: Config) -> None:
    """Score each parameter's settings on the leader so far. The settings of texts get a second turn."""
    names = [name for name, listed in session.space.items() if len(listed) > 1]
    of_texts = [name for name in names if PARAMETERS[name].stage == Stage.TEXT]
    others = sorted(set(names) - set(of_texts), key=lambda name: (-PARAMETERS[name].stage, name))
    turns = [("texts", of_texts), ("words", others), ("again", of_texts or others)]

    def changes(config: Config, name: str) -> list[Config]:
        return [settled(each, session.run.kind) for each in varied([config], **{name: session.space[name]})]

    sample = [config for name in names for config in changes(start, name) if fit_key_of(config) == fit_key_of(start)]
    total = min(2 * len(sample) + 1, session.run.budget or 0)
    session.announce(*(races.plan(phase, total, [start, *sample]) for phase in ("phase1", "phase2")))
    alone = session.seconds("phase1", [start])
    allowance = _REFIT_SHARE * 4 * (session.seconds("phase1", [start, *sample]) - alone)

    races.group = "recommended"
    races.run([start])
    for races.group, turn in turns:
        for name in turn:
            leader = next(iter(races.leaders(races.is_in_space)), start)
            if name == "Numbers" and leader.Identity == OFF["Identity"]:
                continue
            may_refit = alone <= allowance or name in session.study.file.space or name == "Source"
            affordable = [each for each in changes(leader, name) if may_refit or fit_key_of(each) == fit_key_of(leader)]
            races.run(filter(races.is_in_space, affordable), leader if leader in races.first else None)
