"""What a parameter is. `definitions.py` and the steps in `dense/` have one of these for each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple
from unicodedata import normalize

from dsmopt.model.formulas.catalogue import Catalogue
from dsmopt.model.settings import read_setting
from dsmopt.model.sparse.rows import Rows

KINDS = ("counts", "vectors")


class Stage(IntEnum):
    """The steps from a source to a similarity, in order. What a step makes depends on no later one."""

    SOURCE = auto()
    COUNTS = auto()
    WEIGHTS = auto()
    SMALL_WEIGHTS = auto()
    EARLY_TRANSFORM = auto()
    WEIGHT_SMOOTHING = auto()
    FITTING = auto()
    REDUCTION = auto()
    NORMALISATION = auto()
    LATE_TRANSFORM = auto()
    COMPARISON = auto()
    RESCALING = auto()
    TEXT = auto()  # makes a text's vector from its words', and so follows no measure


class Need(NamedTuple):
    """Another parameter's settings without which a parameter means nothing."""

    parameter: str
    is_met: Callable[[str], bool]
    words: str
    kinds: Sequence[str] = KINDS


@dataclass(frozen=True, eq=False)
class Parameter:
    """One categorical dimension of a search. Its Optuna dimension, cache keys and descriptions follow from this."""

    name: str
    title: str  # a few plain words
    sentence: str  # for someone who has not read the thesis
    stage: Stage
    off: str  # the setting that does nothing, or else the plainest
    forms: Sequence[str] = ()  # how settings are written; `settings.py` has the letters that stand for numbers
    listed: Sequence[str] = ()  # the settings of the thesis's search
    wider: Mapping[str, Sequence[str]] = field(default_factory=dict)  # further ones, for each kind of source
    basic: Sequence[str] = ()  # what phase one holds it at, if not `off`
    in_thesis: bool = True
    kinds: Sequence[str] = ("counts",)  # the sources that it applies to
    kinds_by_prefix: Mapping[str, Sequence[str]] = field(default_factory=dict)  # where some settings differ
    stage_by_prefix: Mapping[str, Stage] = field(default_factory=dict)  # likewise
    catalogue: Catalogue | None = None  # in place of `forms` and `listed`, where settings are formulas
    family: Callable[[str], str] = str  # the name that a setting shares with its variants
    apply: Callable[[Rows, str], Rows] | None = None  # for a step that needs only the words' own rows
    needs: Sequence[Need] = ()  # what a setting other than `off` asks of the other parameters
    # What a setting does, to follow "It". The first pattern that fits counts; {0}, {1} and so on are its numbers.
    clauses: Mapping[str, str] = field(default_factory=dict)

    def canonical(self, setting: object) -> str:
        """A setting as it is spelt in results."""
        if self.catalogue is not None:
            return self.catalogue.setting(setting if isinstance(setting, str) else str(setting))
        if self.is_open:
            return normalize("NFC", str(setting))
        return read_setting(self.name, tuple(self.forms), str(setting)).text

    def stage_of(self, setting: str) -> Stage:
        special = (stage for prefix, stage in self.stage_by_prefix.items() if setting.startswith(prefix))
        return next(special, self.stage)

    def applies(self, setting: str, kind: str) -> bool:
        special = (kinds for prefix, kinds in self.kinds_by_prefix.items() if setting.startswith(prefix))
        return setting == self.off or kind in next(special, self.kinds)

    @property
    def is_open(self) -> bool:
        """Whether its settings come from a study, so that any text may be one."""
        return self.catalogue is None and not self.forms

    @property
    def stages(self) -> set[Stage]:
        return {self.stage, *self.stage_by_prefix.values()}


def weight_parameter(
    name: str,
    title: str,
    sentence: str,
    stage: Stage,
    searched: Sequence[str],
    *,
    needs: Sequence[Need],
    when_off: str,
    when_on: str,
) -> Parameter:
    """Return a parameter of counts, beyond the thesis's, whose setting is a weight. At 0 it is off."""
    return Parameter(
        *(name, title, sentence, stage),
        off="0",
        forms=["f"],
        listed=["0"],
        wider={"counts": searched},
        in_thesis=False,
        needs=needs,
        clauses={"0": when_off, "*": f"{when_on} (with weight {{0}})"},
    )


def first_word(setting: str) -> str:
    return setting.split()[0]
