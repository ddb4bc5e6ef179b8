"""The order of the dense steps. Parameters, searches, plans, saved models and descriptions follow from it."""

from typing import TypeVar

from dsmopt.model.dense.basis import Basis
from dsmopt.model.dense.blend import Blend
from dsmopt.model.dense.capitals import Capitals
from dsmopt.model.dense.co_occurrence import CoOccur
from dsmopt.model.dense.context_vectors import ContextVec
from dsmopt.model.dense.crowding import Crowding
from dsmopt.model.dense.forms import Forms
from dsmopt.model.dense.grammar import Grammar
from dsmopt.model.dense.isolation import Isolation
from dsmopt.model.dense.positions import Positions
from dsmopt.model.dense.spellings import Phrases, Spellings
from dsmopt.model.dense.step import Step
from dsmopt.model.dense.subwords import Subwords

# A new step may go anywhere before the rescalings, but these keep their order: stored signatures list them so.
STEPS: tuple[type[Step], ...] = (
    *(Positions, Basis),
    *(Spellings, Phrases, ContextVec, Forms, Subwords),
    *(Blend, Grammar, Capitals, Isolation),
    *(CoOccur, Crowding),
)

Shape = TypeVar("Shape", bound=Step)


def steps_of(config: object, shape: type[Shape]) -> tuple[Shape, ...]:
    """Return a configuration's steps of this class that are on, in order."""
    settings = ((step, getattr(config, step.parameter.name)) for step in STEPS)
    return tuple(
        step(setting) for step, setting in settings if setting != step.parameter.off and issubclass(step, shape)
    )
