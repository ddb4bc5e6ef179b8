"""How a corpus is counted."""

import codecs
import os
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from dsmopt.data.validation import first_problem
from dsmopt.data.words.languages import language_code
from dsmopt.errors import DsmoptError

MAX_WINDOW = 50
MAX_POSITIONS = 5
_CELLS_PER_WORD = 160  # under max_cells, there are no more words than can have this many cells each
_FEWEST_WORDS = 50_000
Format = Literal[
    "raw", "tokenised", "tagged", "conllu", "vertical", "json", "table", "numbered", "wikiextractor", "xml", "html"
]
_OTHER_FORMAT_NAMES = {"tokenized": "tokenised", "conll-u": "conllu", "vrt": "vertical", "jsonl": "json", "tei": "xml"}
_OTHER_FORMAT_NAMES |= dict.fromkeys(["csv", "tsv", "xlsx"], "table")

_LC = {"window": 2, "weights": "uniform", "min_frequency": 100, "lemmas": False, "pos": False, "sentences": False}
PRESETS: dict[str, dict[str, Any]] = {
    "dc": {},
    "lc": _LC,
    "ec": _LC | {"subsample": 1e-5, "close_gaps": True, "contexts": "positional"},
    "wide": {"max_window": 5, "positions": 2, "topic_window": 10, "max_cells": 80_000_000, "pos": False},
}


class CountOptions(BaseModel):
    """The options of `dsmopt count`, and a study's [corpus] table. The preset supplies those that are left out."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    files: tuple[str, ...] = ()
    preset: Literal["dc", "lc", "ec", "wide"] = "dc"
    language: str | None = None  # None: told from the commonest words
    format: Format | None = None  # None: told from the start of each file
    text_field: str | None = None  # the JSON field, table column or XML element with the text, where that is unclear
    encoding: str = "utf-8"
    contexts: Literal["window", "positional", "dependency"] = "window"
    window: int = Field(default=3, ge=1, le=MAX_WINDOW)
    max_window: int | None = Field(default=None, ge=1, le=MAX_WINDOW)
    positions: int = Field(default=0, ge=0, le=MAX_POSITIONS)  # also keep which word stands at each place this far away
    topic_window: int = Field(default=0, ge=0, le=MAX_WINDOW)  # also keep a wide window over thinned text
    max_contexts: int | None = Field(default=None, ge=1)  # only this many of the commonest words serve as contexts
    max_cells: int | None = Field(default=None, ge=1)  # thin the counts to about this many cells at most
    weights: Literal["quadratic", "linear", "uniform"] = "quadratic"
    min_frequency: int = Field(default=1, ge=0)
    word_limit: int = Field(default=0, ge=0)
    subsample: float = Field(default=0, ge=0, le=1)
    close_gaps: bool = False
    seed: int = Field(default=0, ge=0)
    lemmas: bool = True
    pos: bool = True
    lowercase: bool = False  # where spellings are kept, one row serves all cases
    phrases: bool = True  # where spellings are kept, phrases get rows too
    sentences: bool = True
    join_lines: bool | None = None  # None: where a file is seen to be wrapped

    @classmethod
    def of(cls, **options: Any) -> "CountOptions":
        """Like the constructor, but a mistake raises one DsmoptError."""
        try:
            return cls(**options)
        except ValidationError as error:
            keys, problem = first_problem(error, cls.model_fields)
        raise DsmoptError(": ".join([*keys[:1], problem]))

    @property
    def most_words(self) -> int | None:
        """How many words may have rows; None for all."""
        return self.max_cells and max(_FEWEST_WORDS, self.max_cells // _CELLS_PER_WORD)

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        options = {name: value for name, value in given.items() if value is not None}
        for name in options.keys() & {"preset", "format", "contexts", "weights"}:
            options[name] = str(options[name]).lower()
        if options.get("format") in _OTHER_FORMAT_NAMES:
            options["format"] = _OTHER_FORMAT_NAMES[options["format"]]
        if isinstance(options.get("text_field"), int):
            options["text_field"] = str(options["text_field"])
        return PRESETS.get(options.get("preset", "dc"), {}) | options

    @field_validator("files", mode="before")
    @classmethod
    def _one_or_many(cls, files: Any) -> Any:
        files = [files] if isinstance(files, str | os.PathLike) else files
        return [str(file) for file in files] if isinstance(files, list | tuple) else files

    @field_validator("language")
    @classmethod
    def _as_code(cls, language: str) -> str:
        return language_code(language)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not a text encoding. Try utf-8, utf-16 or cp1252.") from None
        return codecs.lookup(encoding).name

    @model_validator(mode="after")
    def _consistent(self) -> "CountOptions":
        if self.max_window is not None and self.max_window < self.window:
            raise ValueError(f"max_window ({self.max_window}) must be at least the window ({self.window}).")
        if not (self.positions and self.topic_window) and self.phrases and "phrases" in self.model_fields_set:
            raise ValueError("Phrases are counted only with the preset wide.")
        return self
