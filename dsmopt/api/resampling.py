"""`dsmopt.resample`: models of random halves of a corpus, for error bars."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dsmopt.api.building import build
from dsmopt.api.models import as_study, is_model
from dsmopt.data.corpora import CorpusSummary, read_corpus
from dsmopt.data.corpora.blocks import blocks_of, check_size, random_half
from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.in_memory import Corpora
from dsmopt.data.sources.loading import is_a_source
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError

READING_OPTIONS = ("language", "format", "text_field", "encoding", "join_lines", "sentences")
RESAMPLES = 20
_BLOCKS = 100


def resample(
    corpus: Corpora | Corpus | None = None,
    n: int = RESAMPLES,
    *,
    texts: Iterable[str | None] | None = None,
    seed: int = 0,
    notify: Callable[[str], None] | None = None,
    **options: str | float | bool | None,
) -> Iterator[Model]:
    """Yield models of random halves of a corpus's documents, one at a time.

    A statistic varies among them about as it would among other corpora of the same kind and the whole size. So its
    standard deviation is the standard error of that statistic in `build`'s model of the whole corpus.

    Parameters
    ----------
    corpus, texts
        The text, as `build` takes it. It is read once.
    n
        How many models. Each takes about half the time of `build`.
    seed
        It picks the halves.
    notify
        Hears a line of text for each model.
    **options
        Options of `build`, such as `dimensions` or `language`.

    Returns
    -------
    iterator of Model
        A rare word may have no row in some of them.
    """
    if n < 1:
        raise DsmoptError(f"n must be 1 or more, not {n}.")
    if not isinstance(corpus, Corpus):
        reading = {name: options.pop(name) for name in (*READING_OPTIONS, "lemmas") if name in options}
        corpus = corpus_of(corpus, notify, texts=texts, **reading)
    check_size(corpus, "the corpus")
    blocks, random = blocks_of(corpus, _BLOCKS), np.random.default_rng(seed)

    def models() -> Iterator[Model]:  # the corpus is read and checked at the call, and not at the first model
        for number in range(1, n + 1):
            if notify:
                notify(f"Resampling {blocks}: {number} of {n}.")
            yield build(random_half(corpus, blocks, random), **options)  # type: ignore[arg-type]

    return models()


def is_text(target: object) -> bool:
    """Tell whether a target of a query is a corpus, and no model, study, counts or vectors."""
    if not isinstance(target, str | os.PathLike):
        return True
    path = Path(target).expanduser()
    return not (is_model(target) or as_study(target) or (path.is_file() and is_a_source(path)))


def corpus_of(source: Any, notify: Callable[[str], None] | None, **reading: Any) -> Corpus:
    """Return the text as numbers. `notify` hears how it was read."""
    if isinstance(source, Model) or not (reading.get("format") or is_text(source)):
        name = "A model" if isinstance(source, Model) else source
        raise DsmoptError(f"{name} holds no text, and this needs the corpus itself: its files or its folder.")
    on_read = (lambda summary: notify("\n".join(summary.lines()))) if notify else CorpusSummary.warn
    given: dict[str, Any] = {name: value for name, value in reading.items() if value is not None}
    return read_corpus(source, on_read=on_read, **{"lemmas": True, **given})  # as for `build`, also in lists of tokens
