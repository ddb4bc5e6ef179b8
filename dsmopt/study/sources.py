"""A study of several sources is a study of each, on the items that all know. Here its file is divided among them."""

import glob
import re
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path, PurePath
from typing import TypeVar
from unicodedata import normalize

from dsmopt.data.benchmarks.benchmark import distinct_names
from dsmopt.data.corpora import CountOptions
from dsmopt.data.sources.loading import is_corpus
from dsmopt.errors import DsmoptError
from dsmopt.model.parameters import applicable
from dsmopt.study import spaces
from dsmopt.study.study_file import SourceFile, StudyFile

Written = TypeVar("Written", bound=int | list[str])


def file_for_each(file: StudyFile, folder: Path) -> dict[str, StudyFile]:
    """By the name of each source, the study file with that source alone."""
    entries = list(file.sources)
    if file.corpus and file.corpus.files:
        entries.insert(0, SourceFile(corpus=file.corpus))
    alone = []
    for entry in entries:
        corpus = entry.corpus or _as_corpus(entry, file, folder)
        alone.append(file.model_copy(update={"sources": [], "source": None if corpus else entry, "corpus": corpus}))
    return dict(zip(source_names(entries), alone, strict=True))


def _as_corpus(entry: SourceFile, file: StudyFile, folder: Path) -> CountOptions | None:
    """A folder, a pattern or a file of text is counted as the study's [corpus] table says."""
    if entry.kind or not isinstance(entry.file, str | PathLike):
        return None
    path = folder / Path(entry.file).expanduser()
    if not (is_corpus(path) if path.is_file() else path.is_dir() or glob.escape(str(entry.file)) != str(entry.file)):
        return None
    options = file.corpus or CountOptions(preset="wide" if file.wide else "dc")
    return options.model_copy(update={"files": (str(entry.file),)})


def source_names(entries: Sequence[SourceFile]) -> list[str]:
    """Each file's own name, after its folder's where two share one.

    Slashes divide the names of Optuna studies, and commas the settings of a configuration, so names have neither.
    """
    paths = [PurePath(entry.name or _path_of(entry)) for entry in entries]
    plain = [path.name for path in paths]
    names = [(":".join(path.parts[-2:]) if plain.count(path.name) > 1 else path.name) or "corpus" for path in paths]
    return distinct_names((re.sub(r"[/,]", "_", normalize("NFC", name)) for name in names), "-")


def _path_of(entry: SourceFile) -> str | PathLike[str]:
    given = entry.corpus.files[0] if entry.corpus else entry.transformer or entry.file
    return given if isinstance(given, str | PathLike) else getattr(given, "kind", "source")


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
    if parameter not in applicable(kind, wide=True):
        return None
    if isinstance(written, int):
        return written if parameter in applicable(kind) or kind == "counts" else None

    def fits(entry: str, kind: str) -> bool:
        try:
            return bool(spaces.expand("", parameter, [entry], kind))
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
