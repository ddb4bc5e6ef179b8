"""The searches that draw whole configurations on the phase-two set: uniformly, or with any of Optuna's samplers."""

import math
import random
import warnings
from collections.abc import Iterator
from itertools import islice

import optuna
from optuna.samplers import BaseSampler
from optuna.trial import TrialState

from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.parameters import Choices
from dsmopt.search.dimensions import Dimensions, settled_in
from dsmopt.search.in_memory import StudyInMemory
from dsmopt.search.session import Plan, Session
from dsmopt.store import grids

_SAMPLER_BATCH = 8  # trials drawn before any of them is scored
_ESTIMATED_FROM = 100  # random configurations
_SECONDS_PER_WRITE = 5.0  # estimated


def random_search(session: Session) -> None:
    plan = _announce(session)
    draws = islice(_draws(session, session.run.seed or 0), plan.trials)
    pending = islice(draws, plan.trials - plan.pending, None)
    quick = int(_SECONDS_PER_WRITE * plan.pending / max(plan.seconds, 1e-9))
    while batch := list(islice(pending, session.cores * min(max(quick, 4), grids.BLOCK_TRIALS))):
        session.evaluate("phase2", batch)


def sampler_search(session: Session, sampler: str | BaseSampler) -> None:
    """The sampler sees a categorical dimension for each parameter, as with `suggest`, and gets what it asks for."""
    run, dimensions = session.run, Dimensions(session.space, split=False)
    if isinstance(sampler, str):
        sampler = _named(sampler, f"{run.seed} {run.done()}")
    study = StudyInMemory(run.prefix, sampler)
    plan, earlier = _announce(session), run.trials("phase2")
    for config, score in zip(run.configs(earlier), earlier["score"], strict=True):
        study.add_trial(dimensions.trial(config._asdict(), score))
    left = plan.pending
    while left and not study.stopped:
        try:
            trials = [study.ask() for _ in range(min(_SAMPLER_BATCH, left))]
            configs = [session.source.baseline._replace(**dimensions.suggest(trial)) for trial in trials]
            configs = [settled_in(session.space, config, run.kind) for config in configs]
        except ImportError as missing:
            raise DsmoptError(f"{run.search} needs a package that is not installed: {missing}") from None
        for trial, score in zip(trials, session.evaluate("phase2", configs), strict=True):
            study.tell(trial, state=TrialState.FAIL) if math.isnan(score) else study.tell(trial, score)
        left -= len(trials)


def _named(sampler: str, seed: str) -> BaseSampler:
    """A resume gets a seed of its own, or it would draw the first trials again."""
    options = {"scramble": True} if sampler == "QMCSampler" else {}  # it ignores its seed otherwise
    try:
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            return getattr(optuna.samplers, sampler)(seed=random.Random(seed).getrandbits(32), **options)
    except ImportError as missing:
        raise DsmoptError(f"{sampler} needs a package that is not installed: {missing}") from None


def _announce(session: Session) -> Plan:
    sample = list(islice(_draws(session, 0), _ESTIMATED_FROM))
    plan = session.estimate("phase2", session.run.budget or 0, sample)
    session.announce(plan)
    return plan


def _draws(session: Session, seed: int) -> Iterator[Config]:
    draws = random_configs(session.space, session.source.baseline, seed)
    return (settled_in(session.space, config, session.run.kind) for config in draws)


def random_configs(space: Choices, rest: Config, seed: int) -> Iterator[Config]:
    """Uniform draws without end, which depend only on the seed. None is repeated until all have been drawn."""
    generator, size = random.Random(seed), grids.size(space)
    while True:
        drawn: set[Config] = set()
        while len(drawn) < size:
            config = rest._replace(**{name: generator.choice(listed) for name, listed in space.items()})
            if config not in drawn:
                drawn.add(config)
                yield config
