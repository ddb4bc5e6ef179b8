"""Coordinate ascent from the conventional model, in batches that share work: first without SVD, then with a few.

Measures are nearly free on vectors that are already made, so all are tried. Weighting schemes cost more, and are
searched by family and neighbourhood. An SVD costs as much as a thousand schemes, so it is fitted only on weights that
did well without it.
"""

import random
from collections.abc import Sequence

from dsmopt.engine.embeddings import has_large_basis
from dsmopt.engine.sharing import early_function, freq_function
from dsmopt.model.config import Config, settled
from dsmopt.model.parameters import OFF, Choices
from dsmopt.model.reduction import is_svd
from dsmopt.search.dimensions import conventional
from dsmopt.search.kinship import Kinship, distinct
from dsmopt.search.racing import Condition, Races
from dsmopt.search.session import Plan, Session
from dsmopt.search.variations import leading, varied

_ROUNDS = 3
_USUAL_LENGTH = 5  # a whole search has about this many times the trials of its first round
_PANEL = 4  # measures that judge each setting of another parameter
_SHORTLIST = 10  # measures, and as many families, that are tried with every norm and late transform
_PER_FAMILY = 24  # weighting schemes
_STEPS = 3  # to the neighbours of the best schemes, in a round
_CHEAP = ("MinWFWeight", "FeatTransf", "DimRed", "StopW", "MinFFreq", "MinWFFreq")
_FEWEST_LEFT = 3  # each round keeps the better half of these parameters' settings
_CROSSED = {"Weight": 5, "FeatTransf": 4, "MinWFWeight": 3}  # the best settings, tried together in each round
_SVD_WEIGHTS = 2  # more schemes that get an SVD, if the first two SVDs do well
_USUAL_SVD = "SVD 300"
_FINAL_PLACES = {
    "VecSim": 16,
    "VecNorm": 3,
    "FeatTransf": 4,
    "MinWFWeight": 6,
    "DimRed": 4,
    "MinFFreq": 2,
    "Weight": 24,
}
_FINAL_SVD_PLACES = {"VecSim": 16, "VecNorm": 3, "DimRed": 6}


def _is_late(config: Config) -> bool:
    """Whether the transform comes after any SVD, which can then be shared."""
    return not (freq_function(config) or early_function(config))


def _with_svd(config: Config) -> bool:
    return is_svd(config.DimRed) and not has_large_basis(config)


def _without_svd(config: Config) -> bool:
    return not is_svd(config.DimRed)


class Rounds:
    def __init__(self, session: Session, races: Races) -> None:
        self._session, self._races = session, races
        self._usual = conventional(session.space, session.source.baseline)
        self._space = space = {name: [setting] for name, setting in self._usual._asdict().items()}
        space |= {name: list(dict.fromkeys(distinct(name, each).values())) for name, each in session.space.items()}
        self._ranks = list(filter(is_svd, space["DimRed"]))
        # Where the space has only SVDs, vectors without one still stand in for them in phase one.
        space["DimRed"] = [setting for setting in space["DimRed"] if not is_svd(setting)] or [OFF["DimRed"]]
        self.start = self._usual._replace(DimRed=space["DimRed"][0]) if _with_svd(self._usual) else self._usual
        self.start = settled(self.start, session.run.kind)
        self._variants: Choices = {}
        self._left = {name: space[name] for name in _CHEAP}
        self._schemes = Kinship("Weight", session.space.get("Weight", space["Weight"]))
        self._first_schemes = self._schemes.sample(_PER_FAMILY, random.Random(session.run.seed))

    @property
    def leader(self) -> Config:
        """The best so far without SVD."""
        return self._best(_without_svd)

    def first_race(self) -> list[Config]:
        return varied([self.start], VecSim=self._space["VecSim"])

    def plans(self) -> list[Plan]:
        """A guess on top of the trials so far, from one round's configurations: the path depends on the scores."""
        session, space, races = self._session, self._space, self._races
        panel = varied([self.start], VecSim=space["VecSim"][:_PANEL])
        sample = self.first_race() + varied(panel, Weight=self._first_schemes)
        sample += [config for name in _CHEAP for config in varied(panel, **{name: space[name]})]
        sample += varied(panel, DimRed=self._ranks)
        allowed = (session.run.budget or 0) - len(races.first) - len(races.second)
        total = max(0, min(_USUAL_LENGTH * len(sample), allowed))
        first = races.plan("phase1", len(races.first) + total - total // 4, sample)
        return [first, races.plan("phase2", len(races.second) + total // 4, sample[: len(space["VecSim"])])]

    def begin(self) -> bool:
        """Try every measure, window and variant of the source. False if none applies."""
        self._races.group = "start"
        self._races.promote([self._usual])
        if not self._races.run(self.first_race()):
            return False
        for name in ["Window", *["Source"] * (len(self._space["Source"]) > 1)]:
            self._variants[name] = leading(self._sweep(name, self._space[name]), name, _FEWEST_LEFT)
        return True

    def climb(self) -> None:
        """Run rounds over the parameters until one gains nothing, and then try smoothing."""
        for number in range(1, _ROUNDS + 1):
            self._races.group, before = f"round{number}", self.leader
            self._round(is_first=number == 1)
            if number == 1:
                for name, settings in self._variants.items():
                    self._sweep(name, settings)
            if self.leader == before:
                break
        self._races.group = "smoothing"
        self._smooth()

    def finish(self, anchor: Config | None = None) -> None:
        """Hold the finals. Only a wide study of vectors has an `anchor` here."""
        self._races.group = "final"
        if anchor:
            self._rescale(anchor)
        self._finish(_without_svd, _FINAL_PLACES)
        self._finish(_with_svd, _FINAL_SVD_PLACES)

    def _rescale(self, anchor: Config) -> None:
        """Discount for crowding the cosines of the leader's vectors and of the plain ones."""
        starts = [anchor, self.leader._replace(VecSim=anchor.VecSim)]
        self._races.run(varied(starts, Crowding=self._space["Crowding"]), self.leader)

    def _best(self, condition: Condition) -> Config:
        return self._races.leaders(condition)[0]

    def _panel(self, condition: Condition) -> list[Config]:
        """The leader, with the best measure of each of a few families. A poor match then hides no good setting."""
        leaders = self._races.leaders(condition)
        measures = leading(leaders, "VecSim", _PANEL, by_family=True)
        norms = {config.VecSim: config.VecNorm for config in reversed(leaders)}
        return [leaders[0]._replace(VecSim=measure, VecNorm=norms[measure]) for measure in measures]

    def _sweep(self, parameter: str, settings: Sequence[str], condition: Condition = _without_svd) -> list[Config]:
        return self._races.run(varied(self._panel(condition), **{parameter: settings}), self._best(condition))

    def _round(self, *, is_first: bool) -> None:
        ranked = self._sweep("Weight", self._first_schemes) if is_first else self._races.leaders(_without_svd)
        for _ in range(_STEPS):
            schemes = [self.leader.Weight, *leading(ranked, "Weight", _PANEL)]
            near = [other for scheme in schemes for other in self._schemes.neighbours(scheme)]
            ranked = self._sweep("Weight", schemes + near)
        crossed = {"Weight": leading(ranked, "Weight", _CROSSED["Weight"])}
        for name in _CHEAP:
            ranked = self._sweep(name, self._left[name])
            self._left[name] = leading(ranked, name, max(_FEWEST_LEFT, len(self._left[name]) // 2))
            crossed[name] = self._left[name][: _CROSSED.get(name, 0)] or [getattr(self.leader, name)]
        self._races.run(varied(self._panel(_without_svd), **crossed), self.leader)
        self._measures(_without_svd)

    def _measures(self, condition: Condition) -> None:
        """Every measure, then the best of them with every norm and every transform that comes after it."""
        best, space = self._best(condition), self._space
        ranked = self._races.run(varied([best], VecSim=space["VecSim"]), best)
        measures = leading(ranked, "VecSim", _SHORTLIST) + leading(ranked, "VecSim", _SHORTLIST, by_family=True)
        bases = filter(_is_late, varied([best], FeatTransf=space["FeatTransf"])) if _is_late(best) else [best]
        self._races.run(varied(bases, VecSim=measures, VecNorm=space["VecNorm"]), best)

    def _plain(self, config: Config) -> Config:
        """The conventional weights, on the counts that `config` uses."""
        return self.start._replace(Window=config.Window, StopW=config.StopW, MinFFreq=config.MinFFreq)

    def _smooth(self) -> None:
        """Smoothing takes seconds. All kinds are tried only if the first at either stage helps the plain weights."""
        best, settings = self.leader, self._space["Smooth"]
        plain = self._plain(best)
        firsts = {setting.split()[0]: setting for setting in reversed(settings)}
        ranked = self._races.run(varied([plain], Smooth=[plain.Smooth, *firsts.values()]), best)
        if ranked and ranked[0] != plain:
            self._races.run(varied([best, plain._replace(VecSim=best.VecSim)], Smooth=settings), best)

    def reduce(self) -> None:
        """Fit the thesis's SVD on a few of the best weights."""
        races, leaders = self._races, self._races.leaders(_without_svd)
        rank = [_USUAL_SVD] if _USUAL_SVD in self._ranks else self._ranks[:1]
        # Weights that are tuned to one measure may suit SVD less than plain ones do.
        starts = [leaders[0]._replace(Smooth=self.start.Smooth), self._plain(leaders[0])]
        rival = leaders[0] if races.is_in_space(leaders[0]) else None
        if not races.run(varied(starts, DimRed=rank, VecSim=self._space["VecSim"]), rival):
            return
        self._sweep("DimRed", self._ranks, _with_svd)
        self._measures(_with_svd)
        best = self._best(_with_svd)
        if rival and races.is_far_behind(best, rival):
            return
        tried = [start.Weight for start in starts]
        others = [each for each in leading(leaders, "Weight", _PANEL, by_family=True) if each not in tried]
        changed = varied(self._panel(_with_svd), Weight=others[:_SVD_WEIGHTS])
        changed += varied(self._panel(_with_svd), StopW=self._space["StopW"])
        races.run(changed, best)
        self._measures(_with_svd)
        self._sweep("DimRed", self._ranks, _with_svd)

    def _finish(self, condition: Condition, places: dict[str, int]) -> None:
        """Like the heuristic's phase two: the settings that have done best, judged on the phase-two set alone."""
        races = self._races
        if not (leaders := races.leaders(condition)):
            return
        chosen = {
            name: leading(leaders, name, count) + leading(leaders, name, count // 2, by_family=True)
            for name, count in places.items()
        }
        measures = [self.start.VecSim, *chosen["VecSim"]]
        if "Weight" in places:
            races.promote(varied([leaders[0], self._plain(leaders[0])], Weight=chosen["Weight"], VecSim=measures))
        for name in [*places, *places]:
            if finalists := list(filter(condition, races.second)):
                best = max(finalists, key=races.second.__getitem__)
                races.promote(varied([best], **{name: chosen[name], "VecSim": measures}))
