"""A study: its sources, its sets and what it searches. Each part is loaded when it is first needed."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from dsmopt.data.benchmarks import splits
from dsmopt.data.benchmarks.benchmark import ANALOGIES, CATEGORIES, Benchmark, distinct_names, sample_of
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.engine.recommended import missing_from_recommended
from dsmopt.errors import DsmoptError, did_you_mean, warn
from dsmopt.model.formulas.catalogue import in_scope
from dsmopt.model.parameters import Choices
from dsmopt.study import spaces
from dsmopt.study.formulas import formulas_of
from dsmopt.study.mixed_source import MixedSource, mixed_source
from dsmopt.study.quotas import Quota, quotas
from dsmopt.study.sets import Role, StudySets
from dsmopt.study.sources import DEMO, StudySource, study_sources
from dsmopt.study.study_file import StudyFile, parse_study, read_study

if TYPE_CHECKING:  # the engine is slow to import, and a finished run has no use for it
    from dsmopt.engine.engine import Engine
    from dsmopt.scoring.objective import Objective

Phase = Literal["phase1", "phase2"]
PHASES: tuple[Phase, ...] = ("phase1", "phase2")
_FITTED_ON_TEXTS = ("Adaptation", "Centring", "Whitening")


class Study:
    """What to search, on which data. `label` is how the user names it on the command line.

    Each source is searched by itself. All share the study's sets, and are scored on the items that all of them know.
    """

    def __init__(self, file: StudyFile, path: Path | None = None, label: str | None = None) -> None:
        self.file = file
        self.name = file.name
        self.path = path
        self.label = label or str(path or file.name)
        self.folder = path.parent if path else Path()
        self.benchmarks = StudySets(file.benchmarks, self.folder, lambda: self.vocabularies)
        self.function: Callable[..., float] | None = None  # of a model, to maximise in place of the development sets
        self.is_checked = False
        self._objectives: dict[Phase, Objective] = {}
        self._spaces: dict[str | None, Choices] = {}
        self.formulas = formulas_of(file)

    def own_names(self) -> AbstractContextManager:
        """Return a context in which the names of the study's own measures and schemes can be read."""
        return in_scope(self.formulas)

    def changed(self, **keys: Any) -> "Study":
        """Another study, with other values for these keys of the file. It shares the sources, which load only once."""
        changed = Study(self.file.model_copy(update=keys), self.path, keys.get("name", self.label))
        changed.sources, changed.mixture, changed.function = self.sources, self.mixture, self.function
        return changed

    def maximising(self, function: Callable[..., float]) -> "Study":
        """The study with this function as its objective. Unless its file has a [space], it is a wide one by default."""
        if not callable(function):
            raise DsmoptError(
                f"objective must be a function that takes a model and returns a number, not {function!r:.60}. "
                "A metric such as spearman is a key of the study."
            )
        file = self.file if self.file.space else self.file.with_defaults({"wide": True})
        changed = self.changed() if file is self.file else Study(file, self.path, self.label)
        changed.function = function
        return changed

    def on_counts(self, files: Mapping[str, Path]) -> "Study":
        """The study with these counts in place of its corpora. A lone source has the name ""."""
        sources = [source.with_counts(files.get(source.name or "")) for source in self.sources]
        if sources == self.sources:
            return self
        changed = self.changed()
        changed.sources, changed.mixture = sources, mixed_source(sources)
        return changed

    def assuming(self, defaults: Mapping[str, str | bool]) -> "Study":
        """The study with these values of `unknown`, `split_by` and `mixture`, where its file gives none."""
        file = self.file.with_defaults(defaults)
        keys = {key: getattr(file, key) for key in ("unknown", "benchmarks", "mixture")}
        changes = {key: value for key, value in keys.items() if value is not getattr(self.file, key)}
        return self.changed(**changes) if changes else self

    @cached_property
    def sources(self) -> list[StudySource]:
        return study_sources(
            self.file, self.folder, [*self.benchmarks.files, *filter(None, [self.path])], self.benchmarks.texts_at
        )

    @cached_property
    def mixture(self) -> MixedSource | None:
        return mixed_source(self.sources)

    @property
    def searched(self) -> list[StudySource]:
        """What gets a run of its own: each source, and then their mixture."""
        return [*self.sources, self.mixture] if self.mixture and self.file.mixture else self.sources

    def mixed_if_possible(self) -> "Study":
        """The study, without its mixture if the sources cannot be mixed. Raises if its file asks for one."""
        if not (self.mixture and self.file.mixture and (reason := self.mixture.why_impossible)):
            return self
        if "mixture" in self.file.model_fields_set:
            raise DsmoptError(f"mixture: {reason}")
        warn(f"The sources are searched only apart. {reason}")
        return self.assuming({"mixture": False})

    @property
    def lists_sources(self) -> bool:
        """Whether the file lists its sources, which then have names."""
        return bool(self.file.sources)

    def source_named(self, setting: str | None) -> StudySource:
        """The source that a name or a setting of Source stands for; the first for None."""
        if setting is None or not self.lists_sources:
            return self.sources[0]
        by_name = {str(source.name): source for source in filter(None, [*self.sources, self.mixture])}
        for name in (setting, setting.rpartition(" layer ")[0], re.split(r" \d+% ", setting)[0]):
            if name in by_name:
                return by_name[name]
        advice = did_you_mean(setting, by_name) or f" They are {', '.join(by_name)}."
        raise DsmoptError(f"{setting!r} is not a source of {self.label}.{advice}")

    @property
    def vocabularies(self) -> list[Vocabulary]:
        """Those of all sources. Words that are one to any of them stay on one side of a split."""
        return [vocabulary for source in self.sources for vocabulary in source.data.vocabularies]

    @property
    def engines(self) -> list["Engine"]:
        """One for each source. The items that count are those that all know."""
        return [source.engine for source in self.sources]

    def count_with(self, **options: Any) -> None:
        """Set the workers and the progress bar for counting the study's corpora."""
        for source in self.sources:
            source.counting = options

    def sets(self, phase: Phase) -> list[Benchmark]:
        """The development sets of a phase, with their unknown items too."""
        return [] if self.function else self.benchmarks.of(phase)

    def can_score(self, phase: Phase) -> bool:
        """Whether the phase has sets or a function. It does not load the source."""
        return bool(self.function or self.fingerprints(phase))

    def fingerprints(self, role: Role) -> list[str]:
        """What a run remembers of the sets of a phase, or of the test sets. It does not load the source."""
        return [] if self.function and role != "test" else self.benchmarks.fingerprints(role)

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

    @cached_property
    def sample(self) -> tuple[str, ...]:
        """The texts that text vectors are fitted on. No test text is among them."""
        return sample_of(self.development)

    @cached_property
    def tunes_vectors(self) -> bool:
        """Whether it stays around `Recommended`, as a trial is slow: on texts, on analogies, or by a function."""
        if self.function:
            return self.file.wide
        return any(part.holds_texts or part.kind == ANALOGIES for part in self.development)

    def held_out(self, test: Benchmark) -> Benchmark:
        return splits.held_out(test, self.development, self.vocabularies)

    def objective(self, phase: Phase) -> "Objective":
        """What a phase maximises, on the items that count under the study's rule for unknown words."""
        from dsmopt.scoring.known import counted_items
        from dsmopt.scoring.objective import Objective

        if self.function and not self._objectives:
            from dsmopt.scoring.function import FunctionObjective

            self._objectives = dict.fromkeys(PHASES, FunctionObjective(self.function))
        if phase not in self._objectives:
            sets = [counted_items(part, self.engines, self.file.unknown) for part in self.sets(phase)]
            self._objectives[phase] = Objective(sets, self.file.objective, self.sample)
        return self._objectives[phase]

    def space(self, source: StudySource) -> Choices:
        """The settings to search on a source, for each parameter that applies."""
        if source.name not in self._spaces:
            with self.own_names():
                self._spaces[source.name] = self._space(source)
        return self._spaces[source.name]

    def _space(self, source: StudySource) -> Choices:
        lists = written = dict(self._applying(source).space)
        own = self._chosen(source, "space", written.pop("Source", [])) or source.settings
        if self.tunes_vectors:
            lists = spaces.for_vector_tasks(written, source.data, of_texts=bool(self.sample or self.function))
            if self.function:  # it has no texts to fit these on
                lists = {name: lists[name] for name in lists if name in written or name not in _FITTED_ON_TEXTS}
        space = spaces.full_space(lists, source.kind, wide=self.file.wide, dense=self.file.dense)
        space = spaces.possible_on(source.data, space, written, own_stop_words=source.stop_words is not None)
        if self.file.wide and source.kind == "counts" and {part.kind for part in self.development} == {CATEGORIES}:
            space = spaces.for_categories(space, written, source.data)
        return space | {"Source": own} if own else space

    def basic(self, source: StudySource) -> Choices:
        """The settings that phase one holds the other parameters at."""
        written, space = dict(self._applying(source).basic), self.space(source)
        own = self._chosen(source, "basic", written.pop("Source", [])) or space.get("Source", [])[:1]
        if self.tunes_vectors:
            written = {name: listed[:1] for name, listed in space.items() if name != "Source"} | written
        with self.own_names():
            basic = spaces.basic_space(written, source.kind, list(space))
        return basic | {"Source": own} if own else basic

    def quotas(self, source: StudySource, space: Choices) -> dict[str, dict[str, Quota]]:
        """The places of each parameter in each grid of the heuristic's phase two."""
        file = self._applying(source)
        if isinstance(pinned := file.select.main.get("Source"), list):
            main = file.select.main | {"Source": self._chosen(source, "select", pinned) or 1}
            file = file.model_copy(update={"select": file.select.model_copy(update={"main": main})})
        with self.own_names():
            return quotas(file, source.kind, source.language, space)

    def _applying(self, source: StudySource) -> StudyFile:
        return spaces.applying(self.file, source.kind, [each.kind for each in self.sources])

    def _chosen(self, source: StudySource, table: str, patterns: Sequence[str]) -> list[str]:
        """The settings of Source that a table lists for this source."""
        can_mix = patterns and self.mixture and not self.mixture.why_impossible
        of_all = [setting for each in (self.searched if can_mix else self.sources) for setting in each.settings]
        return spaces.chosen_settings(table, patterns, source.settings, of_all)

    def warn_of_missing(self, source: StudySource) -> None:
        """Say what ready-made counts lack of `Recommended`, if the search starts from it."""
        if (self.file.wide or self.tunes_vectors) and (missing := missing_from_recommended(source.data)):
            warn(missing)

    def check(self) -> None:
        """Raise for the first thing that would stop a search."""
        from dsmopt.study import soundness

        if self.is_checked:
            return
        if not self.can_score("phase2"):
            raise DsmoptError(
                f"{self.label} has nothing to search on. Under [benchmarks], give phase1, phase2 and test, or one set "
                "as split. In Python, `dsmopt.run(study, objective=function)` needs none."
            )
        is_text = [each.table.corpus or each.table.texts is not None for each in self.sources]
        if self.file.corpus and not any(is_text) and self.engines:  # a missing source has its own message
            raise DsmoptError("The [corpus] table has nothing to count, as no source is text.")
        written = self.benchmarks.as_written
        for source in self.sources:
            self.quotas(source, self.basic(source))
        if len(self.sources) > 1 and self.file.unknown == "drop":
            for benchmark in [*self.development, *self.tests]:
                soundness.check_shared({source.name: source.engine for source in self.sources}, benchmark)
        for benchmark in reversed(self.development):
            soundness.check_searchable(self.engines, benchmark, self.file.unknown, self.label)
        # One poor source among several is a finding. Ratings are backwards if they run against the first.
        for benchmark in written:
            soundness.check_direction(self.sources[0].engine, self.sources[0].baseline, benchmark)
        self.is_checked = True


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
