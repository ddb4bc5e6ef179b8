"""The searches that draw a budget of trials on the phase-two set: uniformly at random, or with Optuna's TPE.

A draw depends only on the seed and on earlier trials, so stopping, a larger budget or more workers change nothing.
"""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import optuna

from dsmopt.model.config import Config
from dsmopt.model.parameters import Choices
from dsmopt.search.dimensions import Dimensions, conventional
from dsmopt.search.session import Plan, Session
from dsmopt.store import grids

TPE_BATCH = 8  # trials drawn before any of them is scored; also the most workers that TPE keeps busy
_ESTIMATED_FROM = 100  # random configurations
_SECONDS_PER_WRITE = 5.0  # estimated
_ATTEMPTS = 100  # at a configuration that is new
_WORST = -1.0  # what TPE is told of a configuration that does not apply


def random_search(session: Session) -> None:
    plan = _announce(session)
    draws = islice(random_configs(session.space, session.study.baseline, session.run.seed or 0), plan.trials)
    pending = islice(draws, plan.trials - plan.pending, None)
    quick = int(_SECONDS_PER_WRITE * plan.pending / max(plan.seconds, 1e-9))
    while batch := list(islice(pending, session.cores * min(max(quick, 4), grids.BLOCK_TRIALS))):
        session.evaluate("phase2", batch)


def tpe_search(session: Session) -> None:
    budget, trials = _announce(session).trials, session.run.trials("phase2")
    configs, scores = session.run.configs(trials), trials["score"].tolist()
    with _silent_optuna():
        sampler = Tpe(session.space, session.study.baseline, session.run.seed or 0)
        for start in range(0, budget, TPE_BATCH):
            end = min(start + TPE_BATCH, budget)
            if len(configs) < end:  # a batch that an earlier budget cut short is drawn again, and its rest is scored
                batch = sampler.ask()[len(configs) - start : end - start]
                scores += session.evaluate("phase2", batch).tolist()
                configs += batch
            sampler.tell(configs[start:end], scores[start:end])


def _announce(session: Session) -> Plan:
    sample = list(islice(random_configs(session.space, session.study.baseline, 0), _ESTIMATED_FROM))
    plan = session.estimate("phase2", session.run.budget or 0, sample)
    session.announce(plan)
    return plan


def random_configs(space: Choices, rest: Config, seed: int) -> Iterator[Config]:
    """Uniform draws without end. None is repeated until all have been drawn."""
    generator, size = random.Random(seed), grids.size(space)
    while True:
        drawn: set[Config] = set()
        while len(drawn) < size:
            config = rest._replace(**{name: generator.choice(listed) for name, listed in space.items()})
            if config not in drawn:
                drawn.add(config)
                yield config


class Tpe:
    """Optuna's TPESampler on a study in memory, a batch at a time. The first trial is the conventional one."""

    def __init__(self, space: Choices, baseline: Config, seed: int, *, split: bool = True) -> None:
        self._space, self._seed, self._first = space, seed, conventional(space, baseline)
        self._dimensions = Dimensions(space, split=split)
        self._study = optuna.create_study(direction="maximize")
        self._told: list[Config] = []

    def ask(self) -> list[Config]:
        generator = random.Random(f"{self._seed} {len(self._told)}")
        self._study.sampler = optuna.samplers.TPESampler(
            seed=generator.getrandbits(32), multivariate=False, constant_liar=False
        )
        batch = [] if self._told else [self._first]
        while len(batch) < TPE_BATCH:
            trial = self._study.ask()
            config = self._first._replace(**self._dimensions.suggest(trial))
            self._study.tell(trial, state=optuna.trial.TrialState.FAIL)  # TPE learns only from what `tell` adds
            batch.append(self._new(config, {*self._told, *batch}, generator))
        return batch

    def tell(self, configs: Sequence[Config], scores: Sequence[float]) -> None:
        for config, score in zip(configs, scores, strict=True):
            self._study.enqueue_trial(self._dimensions.params(config._asdict()))
            trial = self._study.ask()
            self._dimensions.suggest(trial)
            self._study.tell(trial, _WORST if math.isnan(score) else score)
        self._told += configs

    def _new(self, config: Config, tried: Collection[Config], generator: random.Random) -> Config:
        """TPE comes to repeat itself. Changing a setting at random spends such a trial on a neighbour instead."""
        for _ in range(_ATTEMPTS):
            if config not in tried:
                break
            name = generator.choice(list(self._space))
            config = config._replace(**{name: generator.choice(self._space[name])})
        return config


@contextmanager
def _silent_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)
