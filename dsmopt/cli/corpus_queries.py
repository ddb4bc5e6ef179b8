"""What `similarity` and `neighbours` share when they are given a corpus in place of a model."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dsmopt.cli.output import tell
from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    from dsmopt.data.corpora.corpus import Corpus
    from dsmopt.engine.model import Model


class Built(NamedTuple):
    model: "Model"
    corpus: "Corpus"
    resampled: "Iterator[Model] | None"


def built_from_text(target: str, language: str | None, intervals: bool, resamples: int | None) -> Built:
    """Return `build`'s model of a corpus, and for intervals the resampled ones, which are built as they are used."""
    from dsmopt.api.building import build
    from dsmopt.api.resampling import RESAMPLES, corpus_of, resample

    refuse_without_text(resamples=not intervals and resamples)
    corpus = corpus_of(target, tell, language=language)
    resampled = resample(corpus, resamples or RESAMPLES, notify=tell) if intervals else None
    return Built(replace(build(corpus), inputs=(Path(target).expanduser().absolute(),)), corpus, resampled)


def refuse_with_text(**options: object) -> None:
    if given := [name for name, value in options.items() if value]:
        raise DsmoptError(f"A corpus gives `build`'s model, so --{given[0].replace('_', '-')} does not go with it.")


def refuse_without_text(**options: object) -> None:
    if given := [name for name, value in options.items() if value]:
        raise DsmoptError(f"--{given[0]} goes with a corpus and --intervals.")
