"""The adaptive search, which is one of three.

In the thesis's space it climbs from the conventional model (`rounds.py`). In the wider space it starts around
`Recommended` (`refitting.py`), and goes on to models without SVD only if they keep up. For texts and analogies it
changes `Recommended` one parameter at a time (`ascent.py`).
"""

from contextlib import suppress

from dsmopt.engine.embeddings import has_large_basis
from dsmopt.model.config import Config
from dsmopt.search.ascent import ascend
from dsmopt.search.dimensions import conventional
from dsmopt.search.racing import BudgetSpentError, Races
from dsmopt.search.refitting import Refitting
from dsmopt.search.rounds import Rounds
from dsmopt.search.session import Session
from dsmopt.search.variations import anchor


def adaptive(session: Session) -> None:
    races, start = Races(session), anchor(session)
    with suppress(BudgetSpentError):
        if session.study.tunes_vectors:
            ascend(session, races, start or conventional(session.space, session.recommended))
        elif start and has_large_basis(start):
            _around_recommended(session, races, start)
        else:
            _from_conventional(session, races, start)


def _from_conventional(session: Session, races: Races, anchor: Config | None) -> None:
    rounds = Rounds(session, races)
    session.announce(*rounds.plans())
    if rounds.begin():
        rounds.climb()
        races.group = "svd"
        rounds.reduce()
        rounds.finish(anchor)


def _around_recommended(session: Session, races: Races, anchor: Config) -> None:
    refitting, rounds = Refitting(races, session.space, anchor), Rounds(session, races)
    sample = refitting.sample() + rounds.first_race()
    total = min(len(sample), session.run.budget or 0)
    session.announce(races.plan("phase1", total, sample), races.plan("phase2", total // 8, [rounds.start]))
    refitting.run()
    has_sparse_models = races.is_in_space(rounds.start) and rounds.begin()
    if not has_sparse_models or races.is_far_behind(rounds.leader, refitting.leader):
        return
    for plan in rounds.plans():  # the first guess left them out
        session.revise(plan)
    rounds.climb()
    races.group = "svd"
    refitting.try_weights_of(rounds.leader)
    rounds.finish()
