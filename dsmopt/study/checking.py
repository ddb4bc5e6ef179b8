"""What to know about a study's data before searching."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.splits import also_in, item_key
from dsmopt.data.sources.missing_words import MissingWords
from dsmopt.scoring.names import UNKNOWN_RULES
from dsmopt.scoring.significance import LEVEL, williams
from dsmopt.study.study import PHASES, Study, StudyLike, open_study

# Two good models of one corpus: their score, the correlation between them, and the questions that they split on.
_TYPICAL_SCORE, _TYPICAL_AGREEMENT, _TYPICAL_DISAGREEMENT = 0.6, 0.9, 0.2
_USEFUL_GAP = 0.05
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
    items: int
    covered: int
    also_in_development: int  # of a test set: left out of its held-out score. Of a phase-two set: also in phase one
    smallest_gap: float  # between the scores of two models that this set can tell apart
    too_small: bool
    missing: list[MissingWord]
    repeated: list[Repeat]
    notes: list[str]


def check_sets(study: StudyLike) -> list[SetCheck]:
    """For each benchmark of a study: coverage, missing words, repeats, overlap and whether it is large enough."""
    study = open_study(study)
    roles: list[tuple[str, Benchmark]] = [(phase, benchmark) for phase in PHASES for benchmark in study.sets(phase)]
    roles += [("test", benchmark) for benchmark in study.tests]
    words = MissingWords(study.source, study.file.language or study.source.language or "en")
    return [_check_set(study, role, benchmark, words) for role, benchmark in roles]


def smallest_gap(items: int, *, questions: bool = False) -> float:
    """The least difference in score that reaches significance on so many items, for two typical models.

    >>> smallest_gap(1000), smallest_gap(65)
    (0.022, 0.083)
    """
    if questions:  # McNemar's test, in its normal form
        return round(min(1.0, 1.96 * math.sqrt(_TYPICAL_DISAGREEMENT / max(items, 1e-9))), 3)
    gaps = (thousandths / 1000 for thousandths in range(1, 400))
    return next(
        (gap for gap in gaps if williams(_TYPICAL_SCORE + gap, _TYPICAL_SCORE, _TYPICAL_AGREEMENT, items)[1] < LEVEL),
        1.0,
    )


def _check_set(study: Study, role: str, benchmark: Benchmark, words: MissingWords) -> SetCheck:
    kind = benchmark.unit
    covered = study.engine.covered(benchmark)
    uses = Counter(word for item in benchmark.items for word in dict.fromkeys(item))
    missing = [MissingWord(word, n, *words.explain(word)) for word, n in uses.most_common() if not words.knows(word)]
    earlier = [each for phase in PHASES[: (*PHASES, "test").index(role)] for each in study.sets(phase)]
    overlap = also_in(benchmark, earlier)
    informative = int((covered & ~overlap if role == "test" else covered).sum())
    gap = smallest_gap(informative, questions=benchmark.is_questions)

    notes = []
    if covered.mean() < _LOW_COVERAGE:
        rule = UNKNOWN_RULES[study.file.unknown]
        notes.append(f"Only {covered.mean():.0%} of the {kind} are covered; the others {rule}.")
    unknown = {entry.word for entry in missing}
    if apart := [
        item for item, known in zip(benchmark.items, covered, strict=True) if not known and unknown.isdisjoint(item)
    ]:
        notes.append(
            f"The source lists the words of {len(apart)} more {kind}, such as {' – '.join(apart[0])}, "
            "but not under one part of speech, or not with any counts."
        )
    if overlap.any():
        effect = "a development set; the held-out score leaves them out" if role == "test" else "phase one"
        notes.append(f"{overlap.sum()} {kind} are also in {effect}.")
    if benchmark.ratings and len(set(benchmark.ratings)) == 1:
        notes.append("All ratings are equal, so every model scores 0.")
    if too_small := gap > _USEFUL_GAP:
        limit = f"unless their scores differ by about {gap:.2f}" if gap < 1 else "at all"
        notes.append(f"Too small: {informative} usable {kind} cannot tell two models apart {limit}.")
    counts = len(benchmark), int(covered.sum()), int(overlap.sum())
    return SetCheck(role, benchmark.name, kind, *counts, gap, too_small, missing, _repeats(benchmark), notes)


def _repeats(benchmark: Benchmark) -> list[Repeat]:
    positions = defaultdict(list)
    for position, item in enumerate(benchmark.items):
        positions[item_key(item)].append(position)
    return [
        Repeat(benchmark.items[found[0]][:2], len(found), list(benchmark.subset(found).ratings or ()))
        for found in positions.values()
        if len(found) > 1
    ]
