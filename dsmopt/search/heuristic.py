"""The thesis's two-phase heuristic, and the full grid that it stands in for."""

from collections.abc import Mapping, Sequence

from dsmopt.errors import DsmoptError
from dsmopt.model.config import settled
from dsmopt.model.parameters import OFF, PARAMETERS, Choices
from dsmopt.search.selection import around, select
from dsmopt.search.session import Plan, Session
from dsmopt.search.variations import anchor
from dsmopt.store.record import Selection


def full_grid(session: Session) -> None:
    plan = session.plan("phase2", {"": [session.space]})
    session.announce(plan)
    session.complete(plan)


def heuristic(session: Session) -> None:
    """Run each parameter's settings against the basic set; then run all combinations of the best."""
    record = session.run.record
    first = session.plan("phase1", {name: [_screening_grid(session, name)] for name in session.space})
    # Until phase one is done, the order of the lists stands in for its ranking.
    session.announce(first, _phase_two(session, record.selection or _selection(session, session.space)))
    session.complete(first)
    del first  # its configurations take memory

    if record.selection is None:
        measures = session.run.measures()
        ranked = {name: measures.loc[measures["parameter"] == name, "setting"].tolist() for name in session.space}
        record.selection = _selection(session, ranked)
        for row in measures.itertuples():
            if any(row.setting in grid[row.parameter] for grid in record.selection.values()):
                record.phase_one.setdefault(row.parameter, {})[row.setting] = (row.max_score, row.avg_score)
    second = _phase_two(session, record.selection)
    session.revise(second)
    session.complete(second)


def _screening_grid(session: Session, parameter: str) -> Choices:
    """A parameter that means nothing beside the basic set is tried beside `Recommended` instead."""
    held = session.basic
    if PARAMETERS[parameter].needs and (start := anchor(session)):
        # Without all that needs this parameter, so that each of its settings applies.
        start = settled(start._replace(**{parameter: OFF[parameter]}), session.run.kind)
        held = {name: [getattr(start, name)] for name in session.space}
    return {**held, parameter: session.space[parameter]}


def _selection(session: Session, ranked: Mapping[str, Sequence[str]]) -> Selection:
    source = session.source
    # Where none of a parameter's settings applied beside the basic set, phase one has no say.
    ranked = {name: ranked[name] or listed for name, listed in session.space.items()}
    selection = select(ranked, session.study.quotas(source, session.space), source.baseline, source.kind)
    if start := anchor(session):
        selection["recommended"] = around(start, ranked)
    if selection:
        return selection
    raise DsmoptError("Phase two would be empty: the settings in [space] and [select] do not apply together.")


def _phase_two(session: Session, selection: Selection) -> Plan:
    grids: list[Choices] = [{name: list(chosen) for name, chosen in grid.items()} for grid in selection.values()]
    return session.plan("phase2", {"": grids})
