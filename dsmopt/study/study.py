"""A study's data and settings, each loaded when it is first needed."""

import gc
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from dsmopt.data.benchmarks import builtin, splits
from dsmopt.data.benchmarks.benchmark import Benchmark, distinct_names
from dsmopt.data.benchmarks.loading import load_benchmark
from dsmopt.data.corpora import CountOptions, cached_counts
from dsmopt.data.demo import demo_counts_path
from dsmopt.data.sources.loading import load
from dsmopt.data.sources.source import Source
from dsmopt.data.tables.labels import read_labels
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config, baseline_name, resolve
from dsmopt.model.parameters import Choices
from dsmopt.model.reduction import basis_or_default
from dsmopt.study import spaces
from dsmopt.study.quotas import Quota, quotas
from dsmopt.study.study_file import RatingSet, SourceFile, StudyFile, parse_study, read_study

if TYPE_CHECKING:
    from dsmopt.engine.engine import Engine

Phase = Literal["phase1", "phase2"]
PHASES: tuple[Phase, ...] = ("phase1", "phase2")
DEMO = "demo"


class Study:
    """What to search, on which data. `label` is how the user names it on the command line."""

    def __init__(self, file: StudyFile, path: Path | None = None, label: str | None = None) -> None:
        self.file = file
        self.name = file.name
        self.path = path
        self.label = label or str(path or file.name)
        self.counting: dict[str, Any] = {}  # where a corpus is counted: options of `cached_counts`
        self._folder = path.parent if path else Path()

    def _located(self, path: str | PathLike[str]) -> Path:
        return self._folder / Path(path).expanduser()

    @cached_property
    def source_path(self) -> Path | None:
        """None where the source is an object."""
        if self.file.corpus:
            return self._counted(self.file.corpus)
        given = self.file.source and self.file.source.file
        if not isinstance(given, str | PathLike):
            return None
        return demo_counts_path() if given == DEMO and not self._located(given).is_file() else self._located(given)

    def _counted(self, corpus: CountOptions, *, again: bool = False) -> Path:
        corpus = CountOptions.of(**{**corpus.model_dump(), "language": corpus.language or self.file.language})
        return cached_counts([self._located(file) for file in corpus.files], corpus, again=again, **self.counting)

    @property
    def source_labels(self) -> dict[str, Path]:
        """The files that the study names for a bare matrix's words and features."""
        named = {key: getattr(self.file.source, key, None) for key in ("words", "features")}
        return {key: self._located(path) for key, path in named.items() if path}

    @cached_property
    def source(self) -> Source:
        table = self.file.source or SourceFile(file=None)
        given = self.source_path or table.file
        try:
            return load(given, language=self.file.language, kind=table.kind, **self.source_labels)
        except DsmoptError:
            if not self.file.corpus:
                raise
        # The cache was damaged or deleted.
        return load(self._counted(self.file.corpus, again=True), language=self.file.language)

    @cached_property
    def kind(self) -> str:
        return self.source.kind

    @cached_property
    def language(self) -> str | None:
        return self.file.language or self.source.language

    def unload(self) -> None:
        """Free the memory of counts while workers hold them. They load again when they are next needed."""
        if self.source_path and self.kind == "counts":
            self.__dict__.pop("source", None)
            self.__dict__.pop("engine", None)
            gc.collect()

    @cached_property
    def stop_words(self) -> list[str] | None:
        return self._words("stop_words", self.file.stop_words)

    @cached_property
    def svd_words(self) -> list[str] | int | None:
        words = self.file.svd_words
        return words if isinstance(words, int) else self._words("svd_words", words)

    def basis(self, kind: str) -> Collection[str] | int:
        return basis_or_default(self.svd_words, kind)

    def _words(self, key: str, words: Path | list[str] | None) -> list[str] | None:
        if not isinstance(words, Path):
            return words
        try:
            return read_labels(self._located(words))
        except DsmoptError as error:
            raise DsmoptError(f"{key}: {error}") from None

    def _load(self, entry: RatingSet) -> Benchmark:
        given = entry.file
        if isinstance(given, PathLike) or (isinstance(given, str) and not builtin.canonical_name(given)):
            given = self._located(given)
        return load_benchmark(given, columns=entry.columns, keep_tags=entry.keep_tags, sheet=entry.sheet)

    @cached_property
    def _sets(self) -> dict[str, list[Benchmark]]:
        table = self.file.benchmarks
        sets = {role: list(map(self._load, getattr(table, role))) for role in (*PHASES, "test")}
        if table.split:
            parts = splits.split(self._load(table.split), seed=table.seed, disjoint_words=table.disjoint_words)
            sets = {role: [part, *others] for (role, others), part in zip(sets.items(), parts, strict=True)}
        return sets

    def sets(self, phase: Phase) -> list[Benchmark]:
        """The development sets of a phase, whose mean score it maximises."""
        return self._sets[phase]

    @cached_property
    def tests(self) -> list[Benchmark]:
        """The test sets, whole, each with a name of its own."""
        tests = self._sets["test"]
        names = distinct_names((test.name for test in tests), "-")
        return [replace(test, name=name) for test, name in zip(tests, names, strict=True)]

    def held_out(self, test: Benchmark) -> Benchmark:
        return splits.held_out(test, [*self.sets("phase1"), *self.sets("phase2")])

    @property
    def engine_options(self) -> dict[str, Any]:
        return {"stop_words": self.stop_words, "svd_words": self.svd_words, "unknown": self.file.unknown}

    @cached_property
    def engine(self) -> "Engine":
        from dsmopt.engine.engine import Engine  # slow to import, and a finished run has no use for it

        return Engine(self.source, **self.engine_options)

    @cached_property
    def baseline(self) -> Config:
        return resolve(baseline_name(self.kind), self.kind)

    @cached_property
    def space(self) -> Choices:
        """The settings to search, for each parameter that applies."""
        space = spaces.full_space(self.file.space, self.kind, wide=self.file.wide)
        for name, listed in space.items():
            reasons = {setting: self.source.why_not(name, setting) for setting in listed}
            if name in self.file.space and (reason := next(filter(None, reasons.values()), None)):
                raise DsmoptError(f"space.{name}: {reason}")
            space[name] = [setting for setting, reason in reasons.items() if not reason]
        return space

    @cached_property
    def basic(self) -> Choices:
        """The settings that phase one holds the other parameters at."""
        return spaces.basic_space(self.file.basic, self.kind, list(self.space))

    def quotas(self, space: Choices) -> dict[str, dict[str, Quota]]:
        return quotas(self.file, self.kind, self.language, space)

    def check(self) -> None:
        """Raise for the first thing that would stop a search."""
        sets = [*self.sets("phase1"), *self.sets("phase2")]
        self.quotas(self.basic)
        for benchmark in sets:
            if not self.engine.covered(benchmark).any():
                raise DsmoptError(
                    f"The source knows no item of {benchmark.name}, so all models would score alike. "
                    f"`dsmopt check {self.label}` shows the missing words."
                )


StudyLike = Study | str | PathLike[str] | Mapping[str, Any]


def open_study(study: StudyLike) -> Study:
    """A study from a TOML file, from a mapping with the same keys, or the bundled `"demo"`."""
    if isinstance(study, Study):
        return study
    if isinstance(study, Mapping):
        return Study(parse_study(study, "The study"))
    if study == DEMO:
        path = Path(__file__).with_name("demo.toml")
        return Study(read_study(path), path, DEMO)
    path = Path(study).expanduser()
    return Study(read_study(path), path)
