"""The study file: its keys, and one clear message for each mistake in it."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from unicodedata import normalize

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from dsmopt.data.corpora import CountOptions
from dsmopt.data.corpora.in_memory import is_text_in_memory
from dsmopt.data.validation import first_problem
from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.parameters import parameter_name
from dsmopt.model.reduction import MAX_SVD_BASIS_WORDS

_LONGEST_NAME = 200
_LONGEST_FILE_NAME = 255
MOST_SOURCES = 100


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _as_table(value: Any) -> Any:
    """A file or an object alone stands for a table with no options. From Python, vectors may be a mapping too."""
    is_table = isinstance(value, Mapping) and any(isinstance(entry, str | Path) for entry in value.values())
    return value if is_table or value is None or (isinstance(value, Mapping) and "file" in value) else {"file": value}


def _as_source(value: Any) -> Any:
    if is_text_in_memory(value):
        return {"texts": value}
    if isinstance(value, Mapping) and (isinstance(value.get("corpus"), Mapping | list) or set(value) == {"texts"}):
        return value
    return _as_table(value)


def _path_parts(entries: Iterable[object]) -> list[str]:
    return [part for entry in entries if isinstance(entry, str) for part in Path(entry).parts]


def _as_settings(value: Any) -> list[Any]:
    """TOML's numbers and booleans stand for the settings that are spelt like them."""
    return [str(entry).lower() if isinstance(entry, int | float) else entry for entry in _as_list(value)]


def _as_corpus(value: Any) -> Any:
    return {"files": value} if isinstance(value, str | Path | list) else value


def _by_parameter(table: Any) -> Any:
    if not isinstance(table, Mapping):
        return table
    named = {parameter_name(key): value for key, value in table.items()}
    if len(named) < len(table):
        raise ValueError("a parameter is listed twice")
    return named


def _count_or_settings(value: Any) -> Any:
    if isinstance(value, str) and value.strip().isdecimal():
        raise ValueError(f'write {value} for so many places, or ["{value}"] for that setting')
    if isinstance(value, bool) or not isinstance(value, int):
        settings = _as_settings(value)
        if settings and all(isinstance(setting, str) for setting in settings):
            return settings
    elif value >= 0:
        return value
    raise ValueError("give a number of places or a list of settings")


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Settings = Annotated[list[str], BeforeValidator(_as_settings), Field(min_length=1)]
Lists = Annotated[dict[str, Settings], BeforeValidator(_by_parameter)]
Places = Annotated[
    dict[str, Annotated[int | list[str], BeforeValidator(_count_or_settings)]], BeforeValidator(_by_parameter)
]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, Mapping) else ():
            if key not in cls.model_fields:
                hint = did_you_mean(str(key), cls.model_fields) or f" The keys here are {', '.join(cls.model_fields)}."
                if key in StudyFile.model_fields and cls is not StudyFile:
                    hint = " It belongs at the top of the file, above the first table."
                raise ValueError(f"unknown key {key!r}.{hint}")
        return table


class SourceFile(_Table):
    """Counts or vectors with the options of `load`, or a transformer, or a corpus, or texts in memory."""

    file: Any = None
    texts: Any = None
    transformer: str | Path | None = None
    corpus: Annotated[CountOptions | None, BeforeValidator(_as_corpus)] = None
    name: str | None = Field(default=None, pattern=r"^[^\x00-\x1f]{1,100}$")
    words: Path | None = None
    features: Path | None = None
    kind: Annotated[Literal["counts", "vectors"] | None, AnyCase] = None

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if sum(each is not None for each in (self.file, self.transformer or None, self.corpus, self.texts)) != 1:
            raise ValueError("give one of file, transformer and corpus, or texts from Python")
        if self.file is None and (self.words or self.features or self.kind):
            raise ValueError("words, features and kind apply only with file")
        if self.corpus and not self.corpus.files:
            raise ValueError('corpus needs files = ["FILE, FOLDER or PATTERN", ...]')
        return self


class RatingSet(_Table):
    """A built-in benchmark or a file of ratings, with the options of `load_benchmark`."""

    file: Any
    columns: list[str | int] | str | None = None
    keep_tags: bool = False
    sheet: str | None = None
    lower_is_similar: bool = False
    kind: Annotated[str | None, AnyCase] = None
    seed: int = Field(0, ge=0)


OneSet = Annotated[RatingSet, BeforeValidator(_as_table)]
Sets = Annotated[list[OneSet], BeforeValidator(_as_list)]


class Benchmarks(_Table):
    phase1: Sets = []
    phase2: Sets = []
    test: Sets = []
    split: OneSet | None = None
    seed: int = Field(default=0, ge=0)
    disjoint_words: bool = False
    # By "rows", words that share a row of the source stay together. By "spelling", any source gets the same parts.
    split_by: Annotated[Literal["rows", "spelling"], AnyCase] = "rows"

    def __bool__(self) -> bool:
        return bool(self.split or self.phase2 or self.test)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.split and (self.phase1 or self.phase2):
            raise ValueError("give either split, or phase1 and phase2")
        if self.phase1 and not self.phase2:
            raise ValueError("give phase1, phase2 and test, or one set as split")
        if not self.split and self.model_fields_set & {"seed", "disjoint_words"}:
            raise ValueError("seed and disjoint_words apply only with split")
        return self


class _Formula(_Table):
    formula: str
    definitions: dict[str, str] = {}

    @model_validator(mode="before")
    @classmethod
    def _alone(cls, given: Any) -> Any:
        return {"formula": given} if isinstance(given, str) else given


class OwnMeasure(_Formula):
    """The arguments of `register_measure`."""

    distance: bool = False
    symmetric: bool = True


class OwnScheme(_Formula):
    """The arguments of `register_scheme`."""

    zero_if: str = ""


class Select(_Table):
    """For each parameter, how many settings go to phase two or which: in the main grid, and in the SVD grid."""

    preset: Annotated[Literal["thesis"] | None, AnyCase] = None
    main: Places = {}
    svd: Places = {}

    @model_validator(mode="after")
    def _some_place(self) -> Self:
        for parameter, places in [*self.main.items(), *(item for item in self.svd.items() if item[0] != "DimRed")]:
            if places == 0:
                raise ValueError(f"{parameter} needs at least one place")
        return self


class StudyFile(_Table):
    """A study as the user wrote it. From Python, objects may stand in for the files."""

    name: str = "study"
    source: Annotated[SourceFile | None, BeforeValidator(_as_source)] = None
    sources: list[Annotated[SourceFile, BeforeValidator(_as_source)]] = Field([], min_length=1)
    corpus: CountOptions | None = None
    language: Annotated[str | None, AnyCase] = None
    objective: Annotated[Literal["h", "pearson", "spearman"], AnyCase] = "h"
    unknown: Annotated[Literal["zero", "drop"], AnyCase] = "drop"
    wide: bool = False
    dense: bool = False
    mixture: bool = True
    search: Annotated[str, AnyCase] = "heuristic"
    stop_words: Path | list[str] | None = None
    svd_words: Annotated[int, Field(ge=1, le=MAX_SVD_BASIS_WORDS, strict=True)] | Path | list[str] | None = None
    benchmarks: Benchmarks = Benchmarks()  # a function from Python may take their place
    space: Lists = {}
    basic: Lists = {}
    select: Select = Select()
    measures: dict[str, OwnMeasure] = {}
    schemes: dict[str, OwnScheme] = {}

    def with_defaults(self, defaults: Mapping[str, str | bool]) -> Self:
        """The file with these values of the keys that it leaves open; itself if nothing changes."""

        def filled(table: Any) -> Any:
            left_open = defaults.keys() & type(table).model_fields.keys() - table.model_fields_set
            changes = {key: defaults[key] for key in left_open if defaults[key] != getattr(table, key)}
            return table.model_copy(update=changes) if changes else table

        file, benchmarks = filled(self), filled(self.benchmarks)
        return file if benchmarks is self.benchmarks else file.model_copy(update={"benchmarks": benchmarks})

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str) -> str:
        # It names Optuna studies, whose parts are divided by slashes, and a folder of reports.
        if not name.strip(". ") or len(name) > _LONGEST_NAME or not name.isprintable() or {"/", "\\"} & set(name):
            raise ValueError(f"use 1 to {_LONGEST_NAME} printable characters and no slash")
        return normalize("NFC", name)

    @field_validator("select", mode="before")
    @classmethod
    def _gather_parameters(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        own = {key: value for key, value in table.items() if key in ("preset", "svd")}
        return {**own, "main": {key: value for key, value in table.items() if key not in own}}

    @model_validator(mode="before")
    @classmethod
    def _gather_sources(cls, table: Any) -> Any:
        """A list under `source` is kept as `sources`, and so is a corpus."""
        given = table.get("source") if isinstance(table, Mapping) else None
        if isinstance(given, Mapping) and isinstance(given.get("corpus"), str | Path | Mapping | list):
            given = [given]
        if not isinstance(given, list | tuple) or "sources" in table or is_text_in_memory(given):
            return table
        if len(given) > MOST_SOURCES or any(len(part) > _LONGEST_FILE_NAME for part in _path_parts(given)):
            raise ValueError(
                f'source: a list names up to {MOST_SOURCES} files. In Python, give texts as {{"texts": strings}}.'
            )
        return {**table, "source": None, "sources": given}

    @model_validator(mode="after")
    def _some_source(self) -> Self:
        if self.sources:
            if self.source is not None:
                raise ValueError("list all sources under one key, source")
            return self
        if self.source and not (self.corpus and self.corpus.files):
            return self  # any [corpus] table says how it is counted
        if (self.source is None) == (self.corpus is None):
            raise ValueError('give either source = "FILE" (text, counts or vectors) or a [corpus] table with files')
        if self.corpus and not self.corpus.files:
            raise ValueError('[corpus] needs files = ["FILE, FOLDER or PATTERN", ...]')
        return self


def parse_study(table: Mapping[str, Any], origin: str) -> StudyFile:
    try:
        return StudyFile.model_validate(table)
    except ValidationError as error:
        keys, problem = first_problem(error, CountOptions.model_fields)
        place = ".".join(key for key in keys if key != "main")  # [select] has no such table for the user
        place = re.sub(r"^sources\b", "source", place)
        raise DsmoptError(": ".join(filter(None, [origin, place, problem]))) from None


def read_study(path: Path) -> StudyFile:
    if not path.is_file():
        raise DsmoptError(f"There is no study file {path}. `dsmopt init` writes one, and `dsmopt run demo` needs none.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except UnicodeDecodeError:
        raise DsmoptError(f"{path} is not a study file, which is TOML text saved as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = 'Put text in straight quotes, and write paths with / (as in source = "data/counts.npz").'
        at = re.search(r"at line (\d+)", str(error))
        line = f" in {text.split(chr(10))[int(at[1]) - 1][:100]!r}" if at else ""
        raise DsmoptError(f"{path} is not valid TOML: {error}{line}. {hint}") from None
    return parse_study({"name": path.stem, **table}, str(path))
