"""From the lists and patterns of a study file to the settings of each parameter."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

from dsmopt.data.sources.source import Source
from dsmopt.engine.recommended import recommended
from dsmopt.errors import DsmoptError, warn
from dsmopt.model import parameters
from dsmopt.model.config import Config, settled, why_not, why_not_dense
from dsmopt.model.dense.pipeline import STEPS
from dsmopt.model.parameter import Stage
from dsmopt.model.parameters import Choices
from dsmopt.model.reduction import is_svd
from dsmopt.model.text_parameters import TEXT_PARAMETERS
from dsmopt.study.study_file import StudyFile

Written = TypeVar("Written", bound=int | list[str])


def expand(table: str, parameter: str, entries: Sequence[str], kind: str) -> list[str]:
    """The settings that a list of names and patterns stands for, each once."""
    try:
        settings = [setting for entry in entries for setting in parameters.matching(parameter, entry, kind)]
        if reason := next(filter(None, (parameters.why_not_on(kind, parameter, each) for each in settings)), None):
            raise DsmoptError(reason)
    except DsmoptError as error:
        raise DsmoptError(f"{table}.{parameter}: {error}") from None
    return list(dict.fromkeys(settings))


def check_searched(table: str, written: Mapping[str, object], kind: str, searched: Sequence[str]) -> None:
    """A parameter that is not searched may be listed only as off."""
    for parameter, entries in written.items():
        if parameter not in searched and str(entries).lower() != str([parameters.OFF[parameter]]).lower():
            wide = parameter in parameters.applicable(kind, wide=True)
            remedy = "Set wide = true" if wide else f"The parameters are {', '.join(searched)}"
            raise DsmoptError(f"{table}.{parameter}: this study of {kind} does not search {parameter}. {remedy}.")


def full_space(written: Mapping[str, Sequence[str]], kind: str, *, wide: bool = False, dense: bool = False) -> Choices:
    """Every parameter that applies, with its written list or else all its settings."""
    usual = parameters.applicable(kind, wide=wide)
    possible = [*parameters.applicable(kind, wide=True), *(each.name for each in TEXT_PARAMETERS)]
    searched = [name for name in possible if name in usual or name in written]
    check_searched("space", written, kind, searched)
    space = {
        name: expand("space", name, written[name], kind)
        if name in written
        else parameters.settings(name, kind, wide=wide)
        for name in searched
    }
    if wide and "VecSim" not in written:
        space["VecSim"] = [measure for measure in space["VecSim"] if not parameters.saturates(measure)]
    if dense:
        space = {name: _exportable(name, listed, kind, written.get(name, ())) for name, listed in space.items()}
    for name in searched:
        if name not in written and not _can_be_on(name, space, kind):
            del space[name]
    return space


def possible_on(source: Source, space: Choices, written: Collection[str], *, own_stop_words: bool) -> Choices:
    """The space without the settings that the source cannot give. A written one is refused."""
    possible = dict(space)
    for name, listed in space.items():
        if name == "StopW" and (own_stop_words or name in written):  # without a list, its trials say why they fail
            continue
        reasons = {setting: source.why_not(name, setting) for setting in listed}
        if name in written and (reason := next(filter(None, reasons.values()), None)):
            raise DsmoptError(f"space.{name}: {reason}")
        possible[name] = [each for each, reason in reasons.items() if not reason]
    return possible


def for_categories(space: Choices, written: Collection[str], source: Source) -> Choices:
    """Without the settings that stress the first dimensions: those part a few classes well, but blur their words."""
    usual = recommended(source)
    is_safe: dict[str, Callable[[str], bool]] = {
        "DimRed": lambda setting: setting == usual.DimRed or not is_svd(setting),
        "VecSim": lambda setting: setting == usual.VecSim,
        "Blend": lambda setting: setting == usual.Blend,
        "FeatTransf": lambda setting: "AftNorm" not in setting,
    }
    return {
        name: list(filter(is_safe[name], listed)) if name in is_safe and name not in written else listed
        for name, listed in space.items()
    }


def for_vector_tasks(written: Mapping[str, Sequence[str]], source: Source, *, of_texts: bool) -> Choices:
    """Return lists for the parameters that are not written, where a trial needs the vectors of thousands of words.

    They hold `Recommended`'s setting first. Those that come after the fit have others too, and so has Positions.
    """
    usual, kind = recommended(source), source.kind
    listed = {name: expand("space", name, entries, kind) for name, entries in written.items()}
    usual = settled(
        usual._replace(**{name: own[0] for name, own in listed.items() if getattr(usual, name) not in own}), kind
    )
    others = {"DimRed": ["Centre", "RemoveTop 1", "RemoveTop 3"]}
    if kind == "counts":
        others["DimRed"] = [re.sub(r"Exp \S+", f"Exp {power}", usual.DimRed) for power in (0, 0.5)]
        for step in (step for step in STEPS if step.parameter.stage == Stage.REDUCTION and not step.further_fits):
            others[step.parameter.name] = [step.parameter.off, *([] if of_texts else step.parameter.wider[kind])]
        others["Positions"] = [parameters.OFF["Positions"]]

    def applies(name: str, setting: str) -> bool:
        changed = settled(usual._replace(**{name: setting}), kind)
        return getattr(changed, name) == setting and not why_not(changed, kind) and not source.why_not(name, setting)

    lists = {
        name: list(dict.fromkeys([getattr(usual, name), *others.get(name, ())]))
        for name in parameters.applicable(kind, wide=True)
    }
    lists = {name: [each for each in own if applies(name, each)] for name, own in lists.items()}
    return lists | {each.name: list(each.listed) for each in TEXT_PARAMETERS if of_texts} | listed


def _exportable(parameter: str, settings: list[str], kind: str, written: Collection[str]) -> list[str]:
    """Return the settings that `dense = true` allows, and name any other that was asked for by name."""
    exportable = Config(DimRed="SVD 100" if kind == "counts" else "NoDimRed")
    reasons = {each: why_not_dense(exportable._replace(**{parameter: each}), kind) for each in settings}
    if all(reasons.values()):
        first = settings[0]
        raise DsmoptError(f"space.{parameter}: dense = true leaves no setting. With {first}, {reasons[first]}.")
    named = set(map(str.casefold, written))
    if lost := [each for each in settings if reasons[each] and each.casefold() in named]:
        warn(f"space.{parameter}: dense = true leaves out {', '.join(lost)}. With {lost[0]}, {reasons[lost[0]]}.")
    return [each for each in settings if not reasons[each]]


def _can_be_on(parameter: str, space: Choices, kind: str) -> bool:
    """Whether the space has the settings that this parameter needs of others."""
    return all(
        any(map(need.is_met, space.get(need.parameter, [parameters.OFF[need.parameter]])))
        and _can_be_on(need.parameter, space, kind)
        for need in parameters.PARAMETERS[parameter].needs
        if kind in need.kinds
    )


def basic_space(written: Mapping[str, Sequence[str]], kind: str, searched: Sequence[str]) -> Choices:
    """The thesis's basic settings set, with the written lists in place of its own."""
    check_searched("basic", written, kind, searched)
    basic = parameters.basic_settings(kind)
    return {
        name: expand("basic", name, written[name], kind)
        if name in written
        else basic.get(name) or [parameters.OFF[name]]
        for name in searched
    }


def applying(file: StudyFile, kind: str, kinds: Collection[str]) -> StudyFile:
    """The file without what its tables list only for the other `kinds` of source in the study."""
    others = set(kinds) - {kind}

    def own(table: Mapping[str, Written]) -> dict[str, Written]:
        kept = {name: _own_entries(name, written, kind, others) for name, written in table.items()}
        return {name: written for name, written in kept.items() if written is not None}

    select = file.select.model_copy(update={"main": own(file.select.main), "svd": own(file.select.svd)})
    return file.model_copy(update={"space": own(file.space), "basic": own(file.basic), "select": select})


def _own_entries(parameter: str, written: Written, kind: str, others: Collection[str]) -> Written | None:
    """A mistake applies to no kind, and stays so that it is reported."""
    if not others or parameter == "Source":
        return written
    if parameter not in parameters.applicable(kind, wide=True):
        return None
    if isinstance(written, int):
        return written if parameter in parameters.applicable(kind) or kind == "counts" else None

    def fits(entry: str, kind: str) -> bool:
        try:
            return bool(expand("", parameter, [entry], kind))
        except DsmoptError:
            return False

    kept = [entry for entry in written if fits(entry, kind) or not any(fits(entry, other) for other in others)]
    return kept or None  # type: ignore[return-value]


def chosen_settings(table: str, patterns: Sequence[str], own: list[str], of_all: Sequence[str]) -> list[str]:
    """Those of one source's settings of Source that a list names. `of_all` are the settings of all the sources."""

    def matching(pattern: str, settings: Sequence[str]) -> list[str]:
        globs = pattern.casefold(), f"* {pattern.casefold()}"  # a layer may go without its transformer's name
        return [each for each in settings if each == pattern or any(fnmatchcase(each.casefold(), g) for g in globs)]

    for pattern in patterns:
        if not matching(pattern, of_all):
            some = f"Some are {', '.join(map(repr, of_all[:4]))}" if of_all else "It has one source, and no transformer"
            raise DsmoptError(f"{table}.Source: this study has no setting {pattern!r}. {some}.")
    return list(dict.fromkeys(setting for pattern in patterns for setting in matching(pattern, own)))
