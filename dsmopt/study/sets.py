"""A study's benchmarks, by their roles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal

from dsmopt.data.benchmarks import builtin, splits
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.loading import load_benchmark
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.runtime.caches import digest
from dsmopt.study.study_file import Benchmarks, RatingSet

Role = Literal["phase1", "phase2", "test"]
ROLES: tuple[Role, ...] = ("phase1", "phase2", "test")


@dataclass(frozen=True)
class StudySets:
    table: Benchmarks
    folder: Path
    vocabularies: Callable[[], Sequence[Vocabulary]]  # called only to split, since it loads the source

    def of(self, role: Role) -> list[Benchmark]:
        return [self._parts[role], *self._listed[role]] if self.undivided is not None else self._listed[role]

    def fingerprints(self, role: Role) -> list[str]:
        """With the source's own, these tell whether the sets have changed. They need no source."""
        if self.undivided is None or self.table.split_by == "spelling":
            return [part.fingerprint for part in self.of(role)]
        recipe = (self.undivided.fingerprint, self.table.seed, self.table.disjoint_words, role)
        return [digest(recipe), *(part.fingerprint for part in self._listed[role])]

    def splitting_vocabularies(self) -> Sequence[Vocabulary]:
        """Those whose shared rows keep words on one side of a split."""
        return self.vocabularies() if self.table.split_by == "rows" else []

    @property
    def files(self) -> list[Path]:
        entries = [*self.table.phase1, *self.table.phase2, *self.table.test, self.table.split]
        return [path for entry in entries if entry and (path := self._path(entry))]

    def texts_at(self, path: Path) -> Benchmark | None:
        """Return the set that is read from this file, if there is one and it holds texts."""
        entries = [self.table.split, *self.table.phase1, *self.table.phase2, *self.table.test]
        own = [entry for entry in entries if entry and (file := self._path(entry)) and file.resolve() == path.resolve()]
        return next((loaded for entry in own if (loaded := self._load(entry)).holds_texts), None)

    @property
    def as_written(self) -> list[Benchmark]:
        """Each set once, and the `split` one whole."""
        listed = [part for role in ROLES for part in self._listed[role]]
        return list(dict.fromkeys(listed if self.undivided is None else [self.undivided, *listed]))

    @cached_property
    def undivided(self) -> Benchmark | None:
        return self._load(self.table.split) if self.table.split else None

    @cached_property
    def _listed(self) -> dict[Role, list[Benchmark]]:
        return {role: list(map(self._load, getattr(self.table, role))) for role in ROLES}

    @cached_property
    def _parts(self) -> dict[Role, Benchmark]:
        assert self.undivided is not None
        options = self.table.model_dump(include={"seed", "disjoint_words"})
        parts = splits.divide(self.undivided, len(ROLES), self.splitting_vocabularies(), **options)
        return dict(zip(ROLES, parts, strict=True))

    def _path(self, entry: RatingSet) -> Path | None:
        given = entry.file
        is_path = isinstance(given, PathLike) or (isinstance(given, str) and not builtin.canonical_name(given))
        return self.folder / Path(given).expanduser() if is_path else None

    def _load(self, entry: RatingSet) -> Benchmark:
        return load_benchmark(self._path(entry) or entry.file, **entry.model_dump(exclude={"file"}))
