"""A study's sources: where each lies, what it is called, and its data, which load when they are first needed."""

import gc
import glob
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from dsmopt import __version__
from dsmopt.data.benchmarks.benchmark import Benchmark, distinct_names
from dsmopt.data.corpora import COUNTING_VERSION, CountOptions, cached_counts, cached_summary, count
from dsmopt.data.corpora.files import find_files
from dsmopt.data.demo import demo_counts_path
from dsmopt.data.sources.loading import is_corpus, load, source_files
from dsmopt.data.sources.source import Source, variants_of
from dsmopt.data.tables.labels import read_word_list
from dsmopt.data.transformers.folder import model_files, model_folder
from dsmopt.data.transformers.source import Transformer
from dsmopt.data.words.languages import language_code
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config, baseline_name, resolve
from dsmopt.model.parameters import OFF
from dsmopt.model.reduction import basis_or_default
from dsmopt.study.study_file import SourceFile, StudyFile
from dsmopt.study.task_corpus import texts_file

if TYPE_CHECKING:  # the engine is slow to import, and a finished run has no use for it
    from dsmopt.data.corpora.summary import CorpusSummary
    from dsmopt.engine.engine import Engine

DEMO = "demo"


@dataclass(eq=False)
class StudySource:
    """One source of a study: counts, vectors, a transformer or a corpus."""

    table: SourceFile
    name: str | None  # None unless the study lists its sources
    study_file: StudyFile
    folder: Path
    not_corpus: list[Path]  # the study's own files. The corpus reader knows stores and reports by itself
    texts_at: Callable[[Path], Benchmark | None]  # a set of texts that is corpus too lends only its texts
    counting: dict[str, Any] = field(default_factory=dict)  # options of `cached_counts`

    def _located(self, path: str | PathLike[str]) -> Path:
        return self.folder / Path(path).expanduser()

    @cached_property
    def path(self) -> Path | None:
        """A file, or a transformer's folder; None for an object. A corpus is counted first."""
        if self.table.corpus:
            return self._counted()
        if model := self.table.transformer:
            is_folder = isinstance(model, Path) or model.startswith((".", "/", "~")) or self._located(model).is_dir()
            return model_folder(self._located(model) if is_folder else str(model))
        if not isinstance(given := self.table.file, str | PathLike):
            return None
        return demo_counts_path() if given == DEMO and not self._located(given).is_file() else self._located(given)

    @property
    def files(self) -> list[Path]:
        """The user's files that the data are made from; none for an object."""
        if self.table.corpus:
            return find_files(self._corpus[0], self.not_corpus)
        if (path := self.path) and self.table.transformer:
            return model_files(path)
        return source_files(path, **self._labels) if path and path.is_file() else []

    @property
    def _labels(self) -> dict[str, Path]:
        """The files that the study names for a bare matrix's words and features."""
        return {key: self._located(path) for key in ("words", "features") if (path := getattr(self.table, key))}

    @property
    def _corpus(self) -> tuple[list[Path], CountOptions]:
        corpus = self.table.corpus
        assert corpus is not None
        options = _options(corpus, self.study_file)
        paths = [self._located(file) for file in corpus.files]
        return [texts_file(texts) if (texts := self.texts_at(path)) else path for path in paths], options

    @property
    def counting_recipe(self) -> tuple[object, ...] | None:
        """All that a corpus's counts depend on, beside its files."""
        if not self.table.corpus:
            return None
        return self._corpus[1].model_dump(exclude_unset=True), COUNTING_VERSION, __version__

    def with_counts(self, path: Path | None) -> "StudySource":
        """Return this corpus as it was counted into that file, whatever has become of its text. None leaves it."""
        is_same = path is None or (isinstance(self.table.file, Path) and self.table.file == path)
        return self if is_same else replace(self, table=SourceFile(file=path, name=self.table.name))

    def _counted(self, *, again: bool = False) -> Path:
        return cached_counts(*self._corpus, exclude=self.not_corpus, again=again, **self.counting)

    def what_was_read(self) -> "CorpusSummary | None":
        """How the text was read; None unless this is a corpus."""
        return cached_summary(self._counted()) if self.table.corpus else None

    @cached_property
    def data(self) -> Source:
        table, language = self.table, self.study_file.language
        if table.corpus:
            try:
                return load(self.path or self._counted(), language=language)
            except DsmoptError:  # the cache was damaged or deleted
                return load(self._counted(again=True), language=language)
        if table.texts is not None:
            options = _options(self.study_file.corpus or CountOptions(), self.study_file)
            return count(texts=table.texts, options=options, **self.counting)
        if table.transformer and self.path:
            return Transformer(self.path, self.name or source_names([table])[0], language and language_code(language))
        return load(self.path or table.file, language=language, kind=table.kind, **self._labels)

    def unload(self) -> None:
        """Free the memory of counts while workers hold them. They load again when they are next needed."""
        if self.path and self.kind == "counts":
            self.__dict__.pop("data", None)
            self.__dict__.pop("engine", None)
            gc.collect()

    @cached_property
    def fingerprint(self) -> str:
        """Stands for the data. A transformer's name counts too, as its settings bear it."""
        return " ".join([self.data.fingerprint, *variants_of(self.data)[:1]])

    @cached_property
    def settings(self) -> list[str]:
        """Its settings of Source, the usual one first. A lone file has none."""
        return variants_of(self.data) or ([self.name] if self.name else [])

    @cached_property
    def kind(self) -> str:
        return self.data.kind

    @cached_property
    def language(self) -> str | None:
        return self.study_file.language or self.data.language

    @cached_property
    def baseline(self) -> Config:
        """The conventional configuration."""
        return resolve(baseline_name(self.kind), self.kind)._replace(Source=next(iter(self.settings), OFF["Source"]))

    @cached_property
    def stop_words(self) -> list[str] | None:
        return self._words("stop_words", self.study_file.stop_words)

    @cached_property
    def svd_words(self) -> list[str] | int | None:
        words = self.study_file.svd_words
        return words if isinstance(words, int) else self._words("svd_words", words)

    def basis(self, kind: str) -> Collection[str] | int:
        """The words of the thesis's SVD. Given the kind of source, it need not load the data."""
        return basis_or_default(self.svd_words, kind)

    def _words(self, key: str, words: Path | list[str] | None) -> list[str] | None:
        if not isinstance(words, Path):
            return words
        try:
            return read_word_list(self._located(words))
        except DsmoptError as error:
            raise DsmoptError(f"{key}: {error}") from None

    @property
    def engine_options(self) -> dict[str, Any]:
        return {"stop_words": self.stop_words, "svd_words": self.svd_words}

    @cached_property
    def engine(self) -> "Engine":
        from dsmopt.engine.engine import Engine

        return Engine(self.data, **self.engine_options)


def study_sources(
    file: StudyFile, folder: Path, own_files: Sequence[Path], texts_at: Callable[[Path], Benchmark | None]
) -> list[StudySource]:
    """The sources that a study file names, in its order. `own_files` are never counted as text."""
    tables = [file.source] if file.source else list(file.sources)
    if file.corpus and file.corpus.files:
        tables.insert(0, SourceFile(corpus=file.corpus))
    names: Sequence[str | None] = source_names(tables) if file.sources else [None]
    tables = [_with_corpus(table, file, folder) for table in tables]
    named = [each for table in tables for each in (table.file, table.words, table.features, table.transformer)]
    named += [file.stop_words, file.svd_words]
    not_corpus = [*own_files, *(folder / Path(each).expanduser() for each in named if isinstance(each, str | PathLike))]
    return [
        StudySource(table, name, file, folder, not_corpus, texts_at) for table, name in zip(tables, names, strict=True)
    ]


def _options(corpus: CountOptions, file: StudyFile) -> CountOptions:
    """Return the options with the study's language and, for the wider space, the counts that it needs."""
    usual = {"language": file.language} | ({"preset": "wide"} if file.wide else {})
    return CountOptions.of(**usual | corpus.model_dump(exclude_unset=True))


def _with_corpus(table: SourceFile, file: StudyFile, folder: Path) -> SourceFile:
    """A folder, a pattern or a file of text is counted as the study's [corpus] table says."""
    if table.kind or not isinstance(table.file, str | PathLike):
        return table
    path = folder / Path(table.file).expanduser()
    if not (is_corpus(path) if path.is_file() else path.is_dir() or glob.escape(str(table.file)) != str(table.file)):
        return table
    options = file.corpus or CountOptions()
    return SourceFile(corpus=options.model_copy(update={"files": (str(table.file),)}), name=table.name)


def source_names(entries: Sequence[SourceFile]) -> list[str]:
    """Each file's own name, after its folder's where two share one.

    Slashes divide the names of Optuna studies, and commas the settings of a configuration, so names have neither.
    """
    paths = [PurePath(entry.name or _path_of(entry)) for entry in entries]
    plain = [path.name for path in paths]
    names = [(":".join(path.parts[-2:]) if plain.count(path.name) > 1 else path.name) or "corpus" for path in paths]
    return distinct_names((re.sub(r"[/,]", "_", normalize("NFC", name)) for name in names), "-")


def _path_of(entry: SourceFile) -> str | PathLike[str]:
    if entry.texts is not None:
        return "texts"
    given = entry.corpus.files[0] if entry.corpus else entry.transformer or entry.file
    return given if isinstance(given, str | PathLike) else getattr(given, "kind", "source")
