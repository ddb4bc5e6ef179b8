"""A study's data and settings, each loaded when it is first needed."""

import copy
import gc
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from dsmopt.data.benchmarks import splits
from dsmopt.data.benchmarks.benchmark import Benchmark, distinct_names
from dsmopt.data.corpora import CountOptions, cached_counts, describe_corpus
from dsmopt.data.demo import demo_counts_path
from dsmopt.data.sources.loading import load
from dsmopt.data.sources.source import Source
from dsmopt.data.tables.labels import read_word_list
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config, baseline_name, resolve
from dsmopt.model.parameters import Choices
from dsmopt.model.reduction import basis_or_default
from dsmopt.study import formulas, spaces
from dsmopt.study.quotas import Quota, quotas
from dsmopt.study.sets import Role, StudySets
from dsmopt.study.study_file import Benchmarks, SourceFile, StudyFile, parse_study, read_study

if TYPE_CHECKING:  # the engine is slow to import, and a finished run has no use for it
    from dsmopt.data.corpora.summary import CorpusSummary
    from dsmopt.data.counts.source import Counts
    from dsmopt.engine.engine import Engine
    from dsmopt.scoring.objective import Objective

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
        self._by_spelling = False
        self._objectives: dict[Phase, Objective] = {}
        formulas.register_formulas(file)

    def _located(self, path: str | PathLike[str]) -> Path:
        return self._folder / Path(path).expanduser()

    @cached_property
    def source_path(self) -> Path | None:
        """None where the source is an object."""
        if self.file.corpus:
            return self._counted()
        given = self.file.source and self.file.source.file
        if not isinstance(given, str | PathLike):
            return None
        return demo_counts_path() if given == DEMO and not self._located(given).is_file() else self._located(given)

    def _counted(self, *, again: bool = False) -> Path:
        return cached_counts(*self._corpus, exclude=self.own_files, again=again, **self.counting)

    @property
    def _corpus(self) -> tuple[list[Path], CountOptions]:
        corpus = self.file.corpus
        assert corpus is not None
        options = CountOptions.of(**{**corpus.model_dump(), "language": corpus.language or self.file.language})
        return [self._located(file) for file in corpus.files], options

    @cached_property
    def own_files(self) -> list[Path]:
        """The files and folders that are never corpus. The corpus reader knows stores and reports by itself."""
        lists = [self._located(path) for path in (self.file.stop_words, self.file.svd_words) if isinstance(path, Path)]
        return [*self.benchmarks.files, *lists, *([self.path] if self.path else [])]

    def what_was_read(self) -> "CorpusSummary | None":
        """None unless the study counts a corpus."""
        if not self.file.corpus:
            return None
        return describe_corpus(*self._corpus, cast("Counts", self.source), exclude=self.own_files)

    def with_sets(self, name: str, benchmarks: Benchmarks) -> "Study":
        """Another study on the same source, which is read only once."""
        changed = Study(self.file.model_copy(update={"name": name, "benchmarks": benchmarks}), self.path, name)
        changed.source, changed.source_path, changed.own_files = self.source, self.source_path, self.own_files
        return changed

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
        return load(self._counted(again=True), language=self.file.language)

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
            return read_word_list(self._located(words))
        except DsmoptError as error:
            raise DsmoptError(f"{key}: {error}") from None

    @cached_property
    def benchmarks(self) -> StudySets:
        return StudySets(self.file.benchmarks, self._folder, lambda: self.source.vocabularies, self._by_spelling)

    def sets(self, phase: Phase) -> list[Benchmark]:
        """The development sets of a phase, with their unknown items too."""
        return self.benchmarks.of(phase)

    def fingerprints(self, role: Role) -> list[str]:
        """What a run remembers of the sets of a phase, or of the test sets. It does not load the source."""
        return self.benchmarks.fingerprints(role)

    @property
    def development(self) -> list[Benchmark]:
        """All that a search sees, phase two first."""
        return list(dict.fromkeys([*self.sets("phase2"), *self.sets("phase1")]))

    @property
    def tests(self) -> list[Benchmark]:
        """The test sets, whole, each with a name of its own."""
        tests = self.benchmarks.of("test")
        names = distinct_names((test.name for test in tests), "-")
        return [replace(test, name=name) for test, name in zip(tests, names, strict=True)]

    def held_out(self, test: Benchmark) -> Benchmark:
        return splits.held_out(test, self.development, self.source.vocabularies)

    def objective(self, phase: Phase) -> "Objective":
        """What a phase maximises, on the items that count under the study's rule for unknown words."""
        from dsmopt.scoring.known import counted_items
        from dsmopt.scoring.objective import Objective

        if phase not in self._objectives:
            sets = [counted_items(part, [self.engine], self.file.unknown) for part in self.sets(phase)]
            self._objectives[phase] = Objective(sets, self.file.objective)
        return self._objectives[phase]

    def as_begun(self, identity: Mapping[str, Any]) -> "Study":
        """The study under the rules that a stored run began with, where the file leaves them open."""
        unknown = self.file.unknown if "unknown" in self.file.model_fields_set else identity["unknown"]
        stored = {"phase1": identity.get("the phase-one set"), "phase2": identity["the phase-two set"]}

        def has_its_sets(study: Study) -> bool:
            return all(stored[phase] in (None, study.fingerprints(phase)) for phase in PHASES)

        if not has_its_sets(self) and has_its_sets(earlier := self._under(unknown, by_spelling=True)):
            return earlier
        return self if unknown == self.file.unknown else self._under(unknown, by_spelling=self._by_spelling)

    def _under(self, unknown: str, *, by_spelling: bool) -> "Study":
        changed = copy.copy(self)  # shares the source, if that is loaded
        changed.file = self.file.model_copy(update={"unknown": unknown})
        changed._by_spelling, changed._objectives = by_spelling, {}
        changed.__dict__.pop("benchmarks", None)
        return changed

    @property
    def engine_options(self) -> dict[str, Any]:
        return {"stop_words": self.stop_words, "svd_words": self.svd_words}

    @cached_property
    def engine(self) -> "Engine":
        from dsmopt.engine.engine import Engine

        return Engine(self.source, **self.engine_options)

    @cached_property
    def baseline(self) -> Config:
        return resolve(baseline_name(self.kind), self.kind)

    @cached_property
    def space(self) -> Choices:
        """The settings to search, for each parameter that applies."""
        space = spaces.full_space(self.file.space, self.kind, wide=self.file.wide, dense=self.file.dense)
        foreign = formulas.of_other_studies(self.file)
        for name, listed in space.items():
            reasons = {setting: self.source.why_not(name, setting) for setting in listed}
            if name in self.file.space and (reason := next(filter(None, reasons.values()), None)):
                raise DsmoptError(f"space.{name}: {reason}")
            space[name] = [
                setting for setting, reason in reasons.items() if not reason and (name, setting) not in foreign
            ]
        return space

    @cached_property
    def basic(self) -> Choices:
        """The settings that phase one holds the other parameters at."""
        return spaces.basic_space(self.file.basic, self.kind, list(self.space))

    def quotas(self, space: Choices) -> dict[str, dict[str, Quota]]:
        return quotas(self.file, self.kind, self.language, space)

    def check(self) -> None:
        """Raise for the first thing that would stop a search."""
        from dsmopt.study import soundness

        written = self.benchmarks.as_written
        self.quotas(self.basic)
        for benchmark in reversed(self.development):
            soundness.check_searchable(self.engine, benchmark, self.file.unknown, self.label)
        for benchmark in written:
            soundness.check_direction(self.engine, self.baseline, benchmark)


StudyLike = Study | str | PathLike[str] | Mapping[str, Any]


def open_study(study: StudyLike) -> Study:
    """A study from a TOML file, from a mapping with the same keys, or the bundled `"demo"`."""
    if isinstance(study, Study):
        formulas.register_formulas(study.file)  # another study may have taken their names since
        return study
    if isinstance(study, Mapping):
        return Study(parse_study(study, "The study"))
    if study == DEMO:
        path = Path(__file__).with_name("demo.toml")
        return Study(read_study(path), path, DEMO)
    path = Path(study).expanduser()
    return Study(read_study(path), path)
