"""What to know about a study's data before searching."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.splits import also_in, repeats
from dsmopt.data.corpora.summary import CorpusSummary
from dsmopt.data.sources.missing_words import MissingWords
from dsmopt.data.words.texts import tokenise
from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError
from dsmopt.scoring.known import counted, counted_items
from dsmopt.scoring.names import UNKNOWN_RULES
from dsmopt.scoring.tasks import task_of
from dsmopt.study.sets import ROLES
from dsmopt.study.sources import StudySource
from dsmopt.study.study import PHASES, Study, StudyLike, open_study

_USEFUL_GAP = 0.05
_EXPLAINED_OF_TEXTS = 50
_LOW_COVERAGE = 0.9


@dataclass(frozen=True)
class MissingWord:
    word: str
    items: int
    reason: str
    near_matches: list[str]


@dataclass(frozen=True)
class Repeat:
    words: tuple[str, ...]
    times: int
    ratings: list[float]


@dataclass(frozen=True)
class SetCheck:
    role: str
    name: str
    kind: str
    unit: str
    items: int
    covered: int
    also_in_development: int  # of a test set: left out of its held-out score. Of a phase-two set: also in phase one
    smallest_gap: float  # between the scores of two models that this set can tell apart
    too_small: bool
    missing: list[MissingWord]
    repeated: list[Repeat]
    notes: list[str]


@dataclass(frozen=True)
class StudyCheck:
    """What `check` found. `problem` is what would stop a search, or None.

    With several sources, each has a check of its own in `sources`, and `sets` tell of the items that all know.
    """

    study: str
    kind: str
    source: str
    corpus: CorpusSummary | None  # how the text was read, if the study counts one
    unknown: str
    sets: list[SetCheck]
    problem: str | None
    sources: "dict[str, StudyCheck]" = field(default_factory=dict)


def check(study: StudyLike) -> StudyCheck:
    """Look at a study's data before searching.

    Parameters
    ----------
    study : path, "demo" or mapping
        As for `run`.

    Returns
    -------
    StudyCheck
        `sets` has, for each benchmark, its coverage, missing words, repeats, overlap and whether it is large enough.
        `problem` says what would stop a search, such as ratings that run backwards, and is None if nothing would.
        `corpus` has the format, language, first sentence and commonest words of a corpus.
        `sources` has the same for each of several sources, by name.

    >>> check("demo").problem is None
    True
    """
    study = open_study(study).mixed_if_possible()
    found = _of_several_sources(study) if study.lists_sources else _of_one_source(study, study.sources[0])
    try:
        study.check()
    except DsmoptError as error:
        return replace(found, problem=str(error))
    return found


def _of_one_source(study: Study, source: StudySource) -> StudyCheck:
    study.warn_of_missing(source)
    sets = _check_sets(study, [source.engine], MissingWords(source.data.vocabularies, source.language or "en"))
    about = repr(source.data).strip("<>")
    return StudyCheck(study.name, source.kind, about, source.what_was_read(), study.file.unknown, sets, None)


def _of_several_sources(study: Study) -> StudyCheck:
    each = {str(source.name): _of_one_source(study, source) for source in study.sources}
    kinds = " and ".join(sorted({one.kind for one in each.values()}))
    sets = _check_sets(study, study.engines, None)
    return StudyCheck(study.name, kinds, ", ".join(each), None, study.file.unknown, sets, None, each)


def _check_sets(study: Study, engines: list[Engine], words: MissingWords | None) -> list[SetCheck]:
    roles: list[tuple[str, Benchmark]] = [(phase, benchmark) for phase in PHASES for benchmark in study.sets(phase)]
    roles += [("test", benchmark) for benchmark in study.tests]
    roles = [(role, counted_items(benchmark, engines, "zero")) for role, benchmark in roles]
    return [_check_set(study, role, benchmark, counted(benchmark, engines), words) for role, benchmark in roles]


def _missing_words(benchmark: Benchmark, words: MissingWords, language: str | None) -> list[MissingWord]:
    """Return the words that the source lacks, the most used first. Of the many in texts, the first are explained."""
    items = tokenise(benchmark.texts, language).lists() if benchmark.holds_texts else benchmark.items
    uses = Counter(word for item in items for word in dict.fromkeys(item)).most_common()
    missing = [(word, n) for word, n in uses if not words.knows(word)]
    explained = _EXPLAINED_OF_TEXTS if benchmark.holds_texts else len(missing)
    rest = [MissingWord(word, n, "unknown", []) for word, n in missing[explained:]]
    return [MissingWord(word, n, *words.explain(word)) for word, n in missing[:explained]] + rest


def _on_coverage(benchmark: Benchmark, covered: np.ndarray, missing: list[MissingWord] | None, rule: str) -> list[str]:
    """Return notes on the items that are not covered. `missing` is None for several sources together."""
    notes, unit = [], benchmark.unit
    if covered.sum() < _LOW_COVERAGE * len(benchmark):
        notes.append(f"Only {covered.mean():.0%} of the {unit} are covered; the others {UNKNOWN_RULES[rule]}.")
    if benchmark.holds_texts and missing:
        notes.append("A text counts if the source knows any of its words.")
    if benchmark.holds_texts or missing is None:
        return notes
    unknown = {entry.word for entry in missing}
    if apart := list(filter(unknown.isdisjoint, compress(benchmark.items, ~covered))):
        notes.append(
            f"The source lists the words of {len(apart)} more {unit}, such as {' – '.join(apart[0])}, "
            "but not under one part of speech, or not with any counts."
        )
    return notes


def _check_set(
    study: Study, role: str, benchmark: Benchmark, covered: np.ndarray, words: MissingWords | None
) -> SetCheck:
    unit, vocabularies = benchmark.unit, study.vocabularies
    missing = _missing_words(benchmark, words, study.sources[0].language) if words else []
    earlier = [each for phase in PHASES[: ROLES.index(role)] for each in study.sets(phase)]
    overlap = also_in(benchmark, earlier, vocabularies)
    usable = task_of(benchmark.subset(np.flatnonzero(covered & ~overlap if role == "test" else covered)))
    gap, size = usable.smallest_gap(), len(usable.benchmark)

    notes = _on_coverage(benchmark, covered, missing if words else None, study.file.unknown)
    if overlap.any():
        effect = "a development set; the held-out score leaves them out" if role == "test" else "phase one"
        notes.append(f"{overlap.sum()} {unit} are also in {effect}.")
    if reason := task_of(benchmark).why_useless():
        notes.append(f"Every model scores alike, as {reason}.")
    shortfall = usable.why_too_small() if role != "test" else None
    if not shortfall and gap > _USEFUL_GAP:
        limit = f"unless their scores differ by about {gap:.2f}" if gap < 1 else "at all"
        shortfall = f"{size} usable {unit} cannot tell two models apart {limit}"
    if shortfall:
        notes.append(f"Too small: {shortfall}.")
    return SetCheck(
        role=role,
        name=benchmark.name,
        kind=benchmark.kind,
        unit=unit,
        items=len(benchmark),
        covered=int(covered.sum()),
        also_in_development=int(overlap.sum()),
        smallest_gap=gap,
        too_small=bool(shortfall),
        missing=missing,
        repeated=[
            Repeat(benchmark.items[found[0]][:2], len(found), list(benchmark.subset(found).ratings or ()))
            for found in sorted(repeats(benchmark))
            if len(found) > 1
        ],
        notes=notes,
    )
