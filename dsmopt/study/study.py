"""A study's data and settings, each loaded when it is first needed."""

import copy
import gc
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from dsmopt.data.benchmarks import splits
from dsmopt.data.benchmarks.benchmark import CATEGORIES, Benchmark, distinct_names
from dsmopt.data.corpora import CountOptions, cached_counts, describe_corpus
from dsmopt.data.demo import demo_counts_path
from dsmopt.data.sources.loading import load, source_files
from dsmopt.data.sources.source import Source, variants_of
from dsmopt.data.tables.labels import read_word_list
from dsmopt.data.transformers.folder import model_files, model_folder
from dsmopt.data.transformers.source import Transformer
from dsmopt.data.words.languages import language_code
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.config import Config, baseline_name, resolve
from dsmopt.model.parameters import OFF, Choices
from dsmopt.model.reduction import basis_or_default
from dsmopt.study import formulas, sources, spaces
from dsmopt.study.quotas import Quota, quotas
from dsmopt.study.sets import Role, StudySets
from dsmopt.study.study_file import Benchmarks, StudyFile, parse_study, read_study

if TYPE_CHECKING:  # the engine is slow to import, and a finished run has no use for it
    from dsmopt.data.corpora.summary import CorpusSummary
    from dsmopt.data.counts.source import Counts
    from dsmopt.engine.engine import Engine
    from dsmopt.scoring.objective import Objective

Phase = Literal["phase1", "phase2"]
PHASES: tuple[Phase, ...] = ("phase1", "phase2")
DEMO = "demo"
SEARCHED = "the searched source"  # in the identity of a run on one of several


class Study:
    """What to search, on which data. `label` is how the user names it on the command line.

    A study of several sources has a `Study` for each in `by_source`, whose `whole` it is. They share its sets. Where
    one source is needed and none is named, the whole stands for its first.
    """

    def __init__(self, file: StudyFile, path: Path | None = None, label: str | None = None) -> None:
        self.file = file
        self.name = file.name
        self.path = path
        self.label = label or str(path or file.name)
        self.source_name: str | None = None  # among several
        self.is_checked = False
        self._whole: Study | None = None
        self.counting: dict[str, Any] = {}  # where a corpus is counted: options of `cached_counts`
        self._folder = path.parent if path else Path()
        self._by_spelling = False
        self._objectives: dict[Phase, Objective] = {}
        formulas.register_formulas(file)

    def _located(self, path: str | PathLike[str]) -> Path:
        return self._folder / Path(path).expanduser()

    @property
    def whole(self) -> "Study":
        return self._whole or self

    @cached_property
    def by_source(self) -> dict[str, "Study"]:
        """Empty unless the file lists sources."""
        if self._whole or not self.file.sources:
            return self._whole.by_source if self._whole else {}
        studies = {}
        for name, file in sources.file_for_each(self.file, self._folder).items():
            studies[name] = one = Study(file, self.path, self.label)
            one.source_name, one._whole, one._objectives = name, self, self._objectives
        return studies

    @property
    def of_each_source(self) -> list["Study"]:
        return list(self.by_source.values()) or [self]

    def of_source(self, setting: str | None) -> "Study":
        """The study of the source that a setting of Source names. A transformer's settings begin with its name."""
        if setting is None or not self.by_source:
            return self.of_each_source[0] if self.file.sources else self
        if one := self.by_source.get(setting) or self.by_source.get(setting.rpartition(" layer ")[0]):
            return one
        advice = did_you_mean(setting, self.by_source) or f" They are {', '.join(self.by_source)}."
        raise DsmoptError(f"{setting!r} is not a source of {self.label}.{advice}")

    @property
    def vocabularies(self) -> list[Vocabulary]:
        """Those of all sources. Words that are one to any of them stay on one side of a split."""
        return [vocabulary for one in self.of_each_source for vocabulary in one.source.vocabularies]

    @property
    def engines(self) -> list["Engine"]:
        """One for each source. The items that count are those that all know."""
        return [one.engine for one in self.of_each_source]

    @cached_property
    def source_path(self) -> Path | None:
        """A file, or a transformer's folder. None where the source is an object, or there are several."""
        if self.file.sources:
            return None
        if self.file.corpus:
            return self._counted()
        if self.file.source and (model := self.file.source.transformer):
            is_folder = isinstance(model, Path) or model.startswith((".", "/", "~")) or self._located(model).is_dir()
            return model_folder(self._located(model) if is_folder else str(model))
        given = self.file.source and self.file.source.file
        if not isinstance(given, str | PathLike):
            return None
        return demo_counts_path() if given == DEMO and not self._located(given).is_file() else self._located(given)

    @property
    def source_files(self) -> list[Path]:
        """The files that the source is read from; none for an object."""
        if (path := self.source_path) and self.file.source and self.file.source.transformer:
            return model_files(path)
        return source_files(path, **self.source_labels) if path and path.is_file() else []

    def _counted(self, *, again: bool = False) -> Path:
        return cached_counts(*self._corpus, exclude=self.own_files, again=again, **self.whole.counting)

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
        tables = [one.file.source for one in self.by_source.values() if one.file.source]
        named = [each for table in tables for each in (table.file, table.words, table.features, table.transformer)]
        others = [self._located(each) for each in named if isinstance(each, str | PathLike)]
        return [*self.benchmarks.files, *lists, *others, *([self.path] if self.path else [])]

    def what_was_read(self) -> "CorpusSummary | None":
        """None unless the study counts a corpus."""
        if self.file.sources or not self.file.corpus:
            return None
        return describe_corpus(*self._corpus, cast("Counts", self.source), exclude=self.own_files)

    def with_sets(self, name: str, benchmarks: Benchmarks) -> "Study":
        """Another study on the same sources, which are read only once."""
        changed = Study(self.file.model_copy(update={"name": name, "benchmarks": benchmarks}), self.path, name)
        for new, old in zip(changed.of_each_source, self.of_each_source, strict=True):
            new.source, new.source_path, new.own_files = old.source, old.source_path, old.own_files
        return changed

    @property
    def source_labels(self) -> dict[str, Path]:
        """The files that the study names for a bare matrix's words and features."""
        named = {key: getattr(self.file.source, key, None) for key in ("words", "features")}
        return {key: self._located(path) for key, path in named.items() if path}

    @cached_property
    def source(self) -> Source:
        if self.file.sources:
            return self.of_source(None).source
        table, language = self.file.source, self.file.language
        if table is None:
            try:
                return load(self.source_path or self._counted(), language=language)
            except DsmoptError:  # the cache was damaged or deleted
                return load(self._counted(again=True), language=language)
        if table.transformer and self.source_path:
            name = self.source_name or sources.source_names([table])[0]
            return Transformer(self.source_path, name, language and language_code(language))
        return load(self.source_path or table.file, language=language, kind=table.kind, **self.source_labels)

    @cached_property
    def source_fingerprint(self) -> str:
        """A transformer's name counts too, as its settings bear it."""
        return " ".join([self.source.fingerprint, *variants_of(self.source)[:1]])

    @cached_property
    def source_settings(self) -> list[str]:
        """This source's settings of Source, the usual one first. A lone file has none."""
        return variants_of(self.source) or ([self.source_name] if self.source_name else [])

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
        if self._whole:
            return self._whole.benchmarks
        return StudySets(self.file.benchmarks, self._folder, lambda: self.vocabularies, self._by_spelling)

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
        return splits.held_out(test, self.development, self.vocabularies)

    def objective(self, phase: Phase) -> "Objective":
        """What a phase maximises, on the items that count under the study's rule for unknown words."""
        from dsmopt.scoring.known import counted_items
        from dsmopt.scoring.objective import Objective

        if phase not in self._objectives:
            sets = [counted_items(part, self.engines, self.file.unknown) for part in self.sets(phase)]
            self._objectives[phase] = Objective(sets, self.file.objective)
        return self._objectives[phase]

    def as_begun(self, identity: Mapping[str, Any]) -> "Study":
        """The study of a stored run's source, under the rules that it began with where the file leaves them open."""
        if (one := self.by_source.get(identity.get(SEARCHED, ""))) and one.source_name != self.source_name:
            return one.as_begun(identity)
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

        return self.of_source(None).engine if self.file.sources else Engine(self.source, **self.engine_options)

    @cached_property
    def baseline(self) -> Config:
        usual = next(iter(self.source_settings), OFF["Source"])
        return resolve(baseline_name(self.kind), self.kind)._replace(Source=usual)

    @cached_property
    def _applying(self) -> StudyFile:
        return sources.applying(self.file, self.kind, [one.kind for one in self.of_each_source])

    def _chosen(self, table: str, patterns: Sequence[str]) -> list[str]:
        """The settings of Source that a table lists for this source."""
        of_all = [setting for one in self.of_each_source for setting in one.source_settings]
        return sources.chosen_settings(table, patterns, self.source_settings, of_all)

    @cached_property
    def space(self) -> Choices:
        """The settings to search, for each parameter that applies."""
        written = dict(self._applying.space)
        own = self._chosen("space", written.pop("Source", [])) or self.source_settings
        space = spaces.full_space(written, self.kind, wide=self.file.wide, dense=self.file.dense)
        foreign = formulas.of_other_studies(self.file)
        for name, listed in space.items():
            reasons = {setting: self.source.why_not(name, setting) for setting in listed}
            if name in written and (reason := next(filter(None, reasons.values()), None)):
                raise DsmoptError(f"space.{name}: {reason}")
            space[name] = [
                setting for setting, reason in reasons.items() if not reason and (name, setting) not in foreign
            ]
        if self.file.wide and self.kind == "counts" and all(part.kind == CATEGORIES for part in self.development):
            space = spaces.for_categories(space, written, self.source)
        return space | {"Source": own} if own else space

    @cached_property
    def basic(self) -> Choices:
        """The settings that phase one holds the other parameters at."""
        written = dict(self._applying.basic)
        own = self._chosen("basic", written.pop("Source", [])) or self.space.get("Source", [])[:1]
        basic = spaces.basic_space(written, self.kind, list(self.space))
        return basic | {"Source": own} if own else basic

    def quotas(self, space: Choices) -> dict[str, dict[str, Quota]]:
        file = self._applying
        if isinstance(pinned := file.select.main.get("Source"), list):
            main = file.select.main | {"Source": self._chosen("select", pinned) or 1}
            file = file.model_copy(update={"select": file.select.model_copy(update={"main": main})})
        return quotas(file, self.kind, self.language, space)

    def check(self) -> None:
        """Raise for the first thing that would stop a search."""
        from dsmopt.study import soundness

        if self.source_name and self.whole.is_checked:
            return
        written = self.benchmarks.as_written
        for one in self.of_each_source:
            one.quotas(one.basic)
        for benchmark in reversed(self.development):
            soundness.check_searchable(self.engines, benchmark, self.file.unknown, self.label)
        first = self.of_each_source[0]
        # One poor source among several is a finding. Ratings are backwards if they run against the first.
        for benchmark in written:
            soundness.check_direction(first.engine, first.baseline, benchmark)
        self.whole.is_checked = True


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
