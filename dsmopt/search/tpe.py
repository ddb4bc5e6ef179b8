"""Optuna's TPE, made aware of what trials cost.

A configuration that is drawn whole shares no work with any other, and most often has an SVD or a smoothing of its own.
So each trial keeps most settings of a leading one, and TPE draws the one or two others. Costly draws wait until the
cheap ones have earned the time. Costs are estimates from the size of the data, so a draw depends only on the seed and
on earlier trials: stopping, a larger budget or more workers change nothing.
"""

import math
import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import optuna

from dsmopt.model.config import Config, settled, why_not
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import PARAMETERS, Choices, family
from dsmopt.model.reduction import is_svd
from dsmopt.search.dimensions import NameParts, conventional, settled_in
from dsmopt.search.in_memory import StudyInMemory
from dsmopt.search.session import Plan, Session, comparable
from dsmopt.search.variations import anchor

_SMALLEST_BATCH, _LARGEST_BATCH = 8, 48
_LEADERS = 4  # the best configuration with a measure of each of so many families
_BEST_KEPT, _LATEST_KEPT, _MOST_KEPT = 40, 60, 200  # of a parameter's trials, so that the sampler never slows down
_TPE_ATTEMPTS, _ATTEMPTS = 2, 60  # at a configuration that is new and affordable; the later ones are uniform
_COSTLY = 10  # times a plain configuration's cost
_COSTLY_OFF = {name: PARAMETERS[name].off for name in ("DimRed", "Smooth")}
_SPARE_TIME = 0.4  # for costly trials, as a share of the others' time
_COMPANIONS = 7  # that share a costly trial's work
_MOST_UNAFFORDABLE = 12  # SVDs or the like under the default budget, in a space that has few others
_SAMPLER_SECONDS = 0.004  # for each trial
_DRIFT = 2.2  # later leaders cost more than the first, and small batches repeat their work. Only the plan uses this


def tpe_search(session: Session, default_budget: int) -> None:
    """Under the default budget, the search ends once little is left to try."""
    run, budget = session.run, session.run.budget or 0
    first = anchor(session) or conventional(session.space, session.source.baseline)
    sampler = Tpe(session.space, first, run.kind, run.seed or 0, lambda configs: session.seconds("phase2", configs))
    trials = run.trials("phase2")
    configs, scores = run.configs(trials), trials["score"].tolist()
    pending = session.estimate("phase2", budget, [first]).pending
    may_end_early = budget == default_budget
    seconds = sampler.seconds(pending, may_end_early=may_end_early)
    session.announce(Plan("phase2", budget, pending, seconds, in_turn=True))
    while sampler.told < budget and not (may_end_early and sampler.is_exhausted):
        start, end = sampler.told, min(sampler.told + sampler.batch_size, budget)
        if len(configs) < end:  # a batch that an earlier budget cut short is drawn again, and its rest is scored
            batch = sampler.ask()[len(configs) - start : end - start]
            scores += session.evaluate("phase2", batch).tolist()
            configs += batch
        sampler.tell(configs[start:end], scores[start:end])


class _ParameterSampler:
    """TPE over one parameter's settings, which learns from the trials in which they were drawn."""

    def __init__(self, name: str, settings: list[str]) -> None:
        self._name, self._parts = name, NameParts(name, settings)
        self._trials: list[optuna.trial.FrozenTrial] = []
        self._study = StudyInMemory(name)

    def reseed(self, seed: int) -> None:
        self._study.sampler = optuna.samplers.TPESampler(seed=seed, multivariate=False, constant_liar=False)

    def draw(self) -> str:
        trial = self._study.ask()
        setting = self._parts.suggest(trial)
        self._study.tell(trial, state=optuna.trial.TrialState.FAIL)  # it learns only from what `learn` adds
        return setting

    def learn(self, setting: str, score: float) -> None:
        self._trials.append(self._parts.trial(setting, score))
        self._study.add_trial(self._trials[-1])
        if len(self._trials) > _MOST_KEPT:
            earlier, latest = self._trials[:-_LATEST_KEPT], self._trials[-_LATEST_KEPT:]
            self._trials = sorted(earlier, key=lambda trial: trial.values[0])[-_BEST_KEPT:] + latest
            self._study = StudyInMemory(self._name)
            self._study.add_trials(self._trials)


class Tpe:
    """Draws a batch at a time. `first` is the first trial. `cost` estimates the seconds of a batch."""

    def __init__(
        self, space: Choices, first: Config, kind: str, seed: int, cost: Callable[[Sequence[Config]], float]
    ) -> None:
        self._space, self._kind, self._seed, self._cost = space, kind, seed, cost
        self._varied = [name for name, listed in space.items() if len(listed) > 1] or list(space)
        self._late = [name for name in self._varied if PARAMETERS[name].stage >= Stage.REDUCTION]
        self._samplers = {name: _ParameterSampler(name, space[name]) for name in self._varied}
        self.first, self.told = first, 0
        self._scores: dict[Config, float] = {}
        self._best_by_family: dict[str, Config] = {}
        self._costly = _COSTLY * (cost([settled(first._replace(**_COSTLY_OFF), kind)]) + _SAMPLER_SECONDS)
        usual = [self._extra(self.first, each) for each in islice(self._uniform_draws(random.Random(0)), 200)]
        cheap = statistics.fmean([seconds for seconds in usual if seconds < self._costly] or [0])
        self.seconds_a_trial = (cheap + _SAMPLER_SECONDS) * (1 + _SPARE_TIME)
        self._credit, self._repeats = 0.0, 0
        self._unafforded: set[tuple[str, ...]] = set()  # costly work that was done for want of any other

    @property
    def batch_size(self) -> int:
        return min(max(_SMALLEST_BATCH, self.told // 6), _LARGEST_BATCH)

    @property
    def is_exhausted(self) -> bool:
        """Whether all that is left near the leaders has been tried, or costs far more than was planned."""
        return self._repeats > 0 or len(self._unafforded) >= _MOST_UNAFFORDABLE

    def seconds(self, trials: int, *, may_end_early: bool) -> float:
        """An estimate. Where every model has an SVD, the cheap trials run out, and more SVDs follow."""
        first = self._cost([self.first])
        cheap = math.prod(len(self._space[name]) for name in self._late) // 2 if first > self._costly else trials
        fits = max(0, trials - cheap) / (1 + _COMPANIONS)
        each = _SAMPLER_SECONDS + _DRIFT * (self.seconds_a_trial - _SAMPLER_SECONDS)
        return first * (1 + (min(fits, _MOST_UNAFFORDABLE) if may_end_early else fits)) + trials * each

    def ask(self) -> list[Config]:
        generator = random.Random(f"{self._seed} {self.told}")
        for sampler in self._samplers.values():
            sampler.reseed(generator.getrandbits(32))
        batch, leaders = [] if self.told else [self.first], self._leaders()
        may_spend = self._credit > 0
        while len(batch) < self.batch_size:
            [base] = generator.choices(leaders, [2**-place for place in range(len(leaders))])
            batch.append(config := self._new(base, self._varied, batch, generator, may_spend=may_spend))
            if self._extra(base, config) > self._costly:
                may_spend = False
                for _ in range(_COMPANIONS * bool(self._late)):
                    batch.append(self._new(config, self._late, batch, generator, may_spend=False))
        return batch[: self.batch_size]

    def tell(self, configs: Sequence[Config], scores: Sequence[float]) -> None:
        leaders = self._leaders()
        spent = self._cost([*leaders, *configs]) - self._cost(leaders)
        is_in_debt = self._credit <= 0
        self._credit += len(configs) * (self.seconds_a_trial - _SAMPLER_SECONDS) - spent
        for config, score in zip(configs, scores, strict=True):
            self._repeats += config in self._scores
            self._scores[config] = comparable(score)
            base = min(leaders, key=lambda leader: len(self._differences(leader, config)))
            if is_in_debt and self._extra(base, config) > self._costly:
                self._unafforded.add(tuple(getattr(config, name) for name in self._varied if name not in self._late))
            for name in self._differences(base, config) or self._varied:
                self._samplers[name].learn(getattr(config, name), self._scores[config])
            kin = f"{family('VecSim', config.VecSim)} {is_svd(config.DimRed)}"
            if self._scores[config] > self._scores[self._best_by_family.setdefault(kin, config)]:
                self._best_by_family[kin] = config
        self.told += len(configs)

    def _leaders(self) -> list[Config]:
        """Several, so that a measure that suits the first weights does not hide one that suits better weights."""
        ranked = sorted(self._best_by_family.values(), key=self._scores.__getitem__, reverse=True)
        return ranked[:_LEADERS] or [self.first]

    def _differences(self, base: Config, config: Config) -> list[str]:
        return [name for name in self._varied if getattr(config, name) != getattr(base, name)]

    def _extra(self, base: Config, config: Config) -> float:
        return self._cost([base, config]) - self._cost([base])

    def _some(self, names: list[str], generator: random.Random) -> list[str]:
        """One or two parameters to draw. Those with many settings have more turns."""
        sizes = [len(self._space[name]) for name in names]
        first = generator.choices(names, [math.sqrt(size) for size in sizes])
        second = generator.choices(names, [math.log1p(size) for size in sizes], k=generator.random() < 0.4)
        return list(dict.fromkeys(first + second))

    def _uniform_draws(self, generator: random.Random) -> Iterator[Config]:
        while True:
            names = self._some(self._varied, generator)
            drawn = self.first._replace(**{name: generator.choice(self._space[name]) for name in names})
            yield settled_in(self._space, drawn, self._kind)

    def _new(
        self, base: Config, names: list[str], batch: list[Config], generator: random.Random, *, may_spend: bool
    ) -> Config:
        """A configuration near `base`: if possible an untried one, that applies, and that the time allows."""
        fallback = None
        for attempt in range(_ATTEMPTS):
            # Further attempts turn to the late stages, which are cheap, and at last go far afield.
            pool = names if attempt < _ATTEMPTS // 3 else self._late or names
            drawn = self._some(pool, generator) if attempt < 2 * _ATTEMPTS // 3 else names
            if attempt < _TPE_ATTEMPTS:
                config = base._replace(**{name: self._samplers[name].draw() for name in drawn})
            else:
                config = base._replace(**{name: generator.choice(self._space[name]) for name in drawn})
            config = settled_in(self._space, config, self._kind)
            if config in self._scores or config in batch:
                continue
            if not why_not(config, self._kind) and (may_spend or self._extra(base, config) <= self._costly):
                return config
            fallback = fallback or config
        return fallback or base
