"""The adaptive search among dense models with a large basis, each of whose fits takes seconds.

Settings that come after the fit are nearly free, so they are tried in full. Those before it are raced on a small basis
in few dimensions, and only the best are fitted again at full size.
"""

from collections.abc import Iterable
from itertools import combinations

from dsmopt.engine.embeddings import fit_key, has_large_basis
from dsmopt.model.config import Config
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import OFF, PARAMETERS, Choices
from dsmopt.model.reduction import is_svd
from dsmopt.model.settings import parse
from dsmopt.search.racing import Races
from dsmopt.search.variations import leading, varied

_RACED_RANK = 300
_MEASURES = 6  # of different families, to try with every norm
_WEIGHING = ("Weight", "FeatTransf", "MinWFWeight")
# Those that came close to Recommended's on development sets. The last is correspondence analysis.
_WEIGHINGS = [
    ("Pmi", "NoTransf", "Zero 0"),
    ("NPmi", "Weight BefNorm Pow", "Zero 0"),
    ("Lin-3", "Weight BefNorm Sqrt", "Zero 0"),
]
_RACED = {"Window": ["5 Linear", "2 Linear"], "Positions": ["0.35", "1"]}
_RACED_WHOLE = 3  # a parameter with so few settings
_BORROWED = (Stage.COUNTS, Stage.WEIGHTS, Stage.SMALL_WEIGHTS, Stage.EARLY_TRANSFORM)
_SHORTLIST = 2  # sets of vectors that are tried with what follows the measure


class Refitting:
    def __init__(self, races: Races, space: Choices, anchor: Config) -> None:
        self._races, self._anchor = races, anchor
        self._space = {name: space.get(name, [setting]) for name, setting in anchor._asdict().items()}

    @property
    def leader(self) -> Config:
        return self._races.leaders(has_large_basis)[0]

    def sample(self) -> list[Config]:
        """About what the search will score."""
        refits = [self._anchor._replace(**change) for change in self._changes()[:2]]
        polished = [config for fit in (self._anchor, *refits) for config in self._coordinates(fit)]
        raced = [self._cheap(self._anchor._replace(**change)) for change in self._changes()]
        return [*polished, *raced, *varied([self._anchor], VecSim=self._space["VecSim"])]

    def run(self) -> None:
        races = self._races
        races.group = "recommended"
        races.run([self._anchor])
        self._polish(self._anchor)
        races.group = "contexts"
        finalists = self._race_cheaply()
        races.group = "refit"
        for config in finalists:
            self._polish(config)
        races.group = "measures"
        self._measures()
        races.group = "simpler"
        self._simplify()

    def try_weights_of(self, other: Config) -> None:
        """Fit the leader again with the weights and filters of a model that did well without SVD."""
        names = [name for name in PARAMETERS if PARAMETERS[name].stage_of(getattr(other, name)) in _BORROWED]
        borrowed = {name: getattr(other, name) for name in names if name != "Smooth"}
        reset = {"Blend": OFF["Blend"], "FeatTransf": OFF["FeatTransf"]}
        self._polish(self.leader.before(Stage.RESCALING)._replace(**reset | borrowed))

    def _polish(self, fit: Config) -> None:
        """Every choice of coordinates from one fit; then the best, blended and with what follows the measure."""
        ranked = self._races.run(self._coordinates(fit))
        if not ranked:
            return
        best = self._races.leaders(set(ranked).__contains__)[:_SHORTLIST]
        blended = self._races.run(varied(best, Blend=self._space["Blend"], Isolation=self._space["Isolation"]))
        best = self._races.leaders(set(blended).__contains__)[:_SHORTLIST]
        self._races.run(varied(best, CoOccur=self._space["CoOccur"], Crowding=self._space["Crowding"]))

    def _coordinates(self, fit: Config) -> list[Config]:
        ranks = [each for each in self._space["DimRed"] if is_svd(each)]
        sharing = [config for config in varied([fit], DimRed=ranks) if fit_key(config) == fit_key(fit)]
        return varied(sharing, ContextVec=self._space["ContextVec"], Isolation=self._space["Isolation"][:1])

    def _race_cheaply(self) -> list[Config]:
        """The anchor with the change that helps most, and with all that help."""
        races, plain = self._races, self._cheap(self._anchor)
        changed = {self._cheap(self._anchor._replace(**change)): change for change in self._changes()}
        races.run([plain, *changed])
        races.promote([config for config in (plain, *changed) if config in races.first])
        ranked = races.leaders({plain, *changed}.__contains__)
        helping = [changed[config] for config in ranked if plain in races.first and races.is_ahead(config, plain)]
        together: dict[str, str] = {}
        for change in reversed(helping):  # the better of two settings of one parameter stays
            together |= change
        changes = [*helping[:1], together]
        if {plain, self._anchor} <= races.first.keys() and races.is_ahead(plain, self._anchor):
            changes.append({"DimRed": plain.DimRed})  # these sets prefer fewer dimensions
        refits = dict.fromkeys(self._anchor._replace(**change) for change in changes)
        return [config for config in refits if config != self._anchor]

    def _changes(self) -> list[dict[str, str]]:
        """Other settings of what comes before the fit, one at a time. A short list is raced whole."""
        space, anchor = self._space, self._anchor
        changes = [dict(zip(_WEIGHING, weighing, strict=True)) for weighing in _WEIGHINGS]
        changes += [{name: setting} for name, settings in _RACED.items() for setting in settings]
        for name, parameter in PARAMETERS.items():
            early = [each for each in space[name] if parameter.stage_of(each) < Stage.FITTING]
            if len(early) <= _RACED_WHOLE and name != "Smooth":
                changes += [{name: setting} for setting in early]
        by_config = {anchor._replace(**change): change for change in changes}
        return [change for config, change in by_config.items() if config != anchor and self._races.is_in_space(config)]

    def _cheap(self, config: Config) -> Config:
        """On the smallest basis of the space, in few dimensions."""
        rank = int(parse(config.DimRed).numbers[0])
        fewer = config.DimRed.replace(f"SVD {rank}", f"SVD {min(rank, _RACED_RANK)}")
        smallest = min((each for each in self._space["Basis"] if each != OFF["Basis"]), key=int)
        return config._replace(Basis=smallest, DimRed=fewer, Isolation=self._space["Isolation"][0])

    def _measures(self) -> None:
        """Every measure on the leader's vectors, then the best with every norm and late transform."""
        best, space = self.leader.before(Stage.RESCALING), self._space
        ranked = self._races.run(varied([best], VecSim=space["VecSim"]), self.leader)
        transforms = _late(space["FeatTransf"]) if best.FeatTransf in _late([best.FeatTransf]) else [best.FeatTransf]
        measures = leading(ranked, "VecSim", _MEASURES, by_family=True)
        self._races.run(varied([best], VecSim=measures, VecNorm=space["VecNorm"], FeatTransf=transforms), self.leader)

    def _simplify(self) -> None:
        """The leader's late changes, one or two at a time. A small gain is surer when little else has changed."""
        anchor, pairs = self._anchor, combinations(self.leader._asdict().items(), 2)
        simpler = [anchor._replace(**dict(pair)) for pair in pairs]
        self._races.promote(self._races.run(config for config in simpler if fit_key(config) == fit_key(anchor)))


def _late(transforms: Iterable[str]) -> list[str]:
    """Those that leave the fit as it is."""
    return [each for each in transforms if PARAMETERS["FeatTransf"].stage_of(each) > Stage.REDUCTION]
