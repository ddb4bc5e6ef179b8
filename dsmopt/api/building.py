"""`dsmopt.build`: text in, vectors out, with no ratings and no search."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from dsmopt.api.exporting import check_output, export
from dsmopt.api.pretrained import check_pretrained, mixed_with
from dsmopt.data.corpora import CorpusSummary, CountOptions, count
from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.files import each_path
from dsmopt.data.corpora.in_memory import Corpora, Texts, paths_or_texts
from dsmopt.data.counts.file import is_counts_file
from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.loading import SourceLike, is_a_source, load
from dsmopt.engine.computed import model_of
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.engine.recommended import missing_from_recommended, recommended
from dsmopt.errors import DsmoptError, did_you_mean, warn
from dsmopt.model.config import RECOMMENDED
from dsmopt.model.settings import MAX_SVD_RANK
from dsmopt.runtime.threads import at_most_threads

_READING_OPTIONS = (
    "format",
    "text_field",
    "encoding",
    "join_lines",
    "sentences",
    "lemmas",
    "lowercase",
    "phrases",
    "pos",
    "max_cells",
    "seed",
)
_COVERED = 0.985  # the share of the running text that the written words should make up
_ALWAYS_WRITTEN = 5  # a word that occurs this often is written even past that share
_SMALL_VOCABULARY = 20_000  # words that occur once say little, and only make up the share in one this small


def build(
    source: Corpora | Corpus | Counts | None = None,
    output: str | os.PathLike[str] | None = None,
    *,
    texts: Iterable[str | None] | None = None,
    language: str | None = None,
    dimensions: int | None = None,
    min_frequency: int | None = None,
    pretrained: "SourceLike | None" = None,
    share: float | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    notify: Callable[[str], None] | None = None,
    **reading: str | bool | None,
) -> Model:
    """Make dense word vectors of length 1 from a corpus or counts, with the configuration `Recommended`.

    Parameters
    ----------
    source : path, list of paths, lists of tokens, Series or Counts
        A corpus as files, folders or patterns, as lists of tokens, which are kept as given, or as a pandas Series of
        texts; or counts, as a file or an object. An iterator is read once.
    output : path, optional
        The file to write: .dsmopt (a saved model); or for other tools .bin, .txt or .vec (word2vec), or .npz.
    texts : iterable of str, optional
        Texts, in place of `source`. Empty and missing ones are skipped and counted.
    language : str, optional
        An ISO 639 code, which picks the lemmas; by default it is told from the text.
    dimensions : int, optional
        The vectors' size; by default from 10 to 600, by the size of the corpus.
    min_frequency : int, optional
        How often the rarest word with a row occurs; by default from 1 to 5, as far as it takes to cover the text.
    pretrained : path, Vectors or gensim's KeyedVectors, optional
        Downloaded vectors of the same language, as for `load`. The model then mixes them with the corpus's own, and
        knows the words of both.
    share : float, optional
        The corpus's part of that mixture; by default from 0.1 to 0.7, by the size of the corpus.
    overwrite : bool
        Replace `output` if it exists, unless it is an input.
    jobs : int, optional
        Use this many cores; by default all. The vectors do not depend on it.
    notify : callable, optional
        Hears a line of text at each step. Counting then shows its progress too.
    **reading : str or bool
        These options of `count`: format, text_field, encoding, join_lines, sentences, lemmas, lowercase, phrases,
        pos, max_cells and seed.

    Returns
    -------
    Model
        The model, which gives similarities and neighbours without the file.

    Examples
    --------
    >>> build("demo", dimensions=50).vectors(["cat"]).shape
    (1, 50)
    """
    if dimensions is not None and not 1 <= dimensions <= MAX_SVD_RANK:
        raise DsmoptError(f"dimensions must be from 1 to {MAX_SVD_RANK}, not {dimensions}.")
    if min_frequency is not None and min_frequency < 1:
        raise DsmoptError(f"min_frequency must be 1 or more, not {min_frequency}.")
    check_pretrained(pretrained, share)
    given = paths_or_texts(source, texts)
    given = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Texts) else given
    inputs = _paths_in(given) + _paths_in(pretrained)
    if output is not None:
        check_output(output, inputs, overwrite=overwrite)
    with at_most_threads(jobs):
        model = model_of_counts(_counts_of(given, language, jobs, notify, reading), dimensions, min_frequency, notify)
    if pretrained is not None:
        model = mixed_with(model, pretrained, share, dimensions, notify)
    model = replace(model, inputs=inputs)
    if output is not None:
        export(model, output, overwrite=overwrite, notify=notify)
    return model


def model_of_counts(
    counts: Counts, dimensions: int | None, min_frequency: int | None, notify: Callable[[str], None] | None = None
) -> Model:
    """Return `build`'s model of these counts, which needs them no longer."""
    if all(len(space.vocabulary.words) == 1 for space in counts.counted):
        raise DsmoptError("The corpus has only one distinct word, and a vector says which others a word occurs with.")
    if missing := missing_from_recommended(counts):
        (notify or warn)(missing)
    engine = Engine(counts, is_reused=len(counts.counted) > 1)  # a model of several spaces stays with its counts
    model = model_of(engine, recommended(counts, dimensions), RECOMMENDED)
    words = model.words(_words_worth_keeping(model, counts, min_frequency))
    if notify:
        notify(f"Fitting {model.config.DimRed.split()[1]} dimensions for {len(words):,} words.")
    return replace(model, rows=model.rows.detached(words))


def _paths_in(source: object) -> tuple[Path, ...]:
    given = source if isinstance(source, list) else [source]
    return tuple(path.absolute() for path in each_path(each for each in given if isinstance(each, str | os.PathLike)))


def _counts_of(
    source: Any, language: str | None, jobs: int | None, notify: Callable[[str], None] | None, reading: dict[str, Any]
) -> Counts:
    reading = {name: value for name, value in reading.items() if value is not None}
    if unknown := [name for name in reading if name not in _READING_OPTIONS]:
        is_for_counting = unknown[0] in CountOptions.model_fields
        remedy = " Give it to `count`, and build from the counts." if is_for_counting else ""
        hint = remedy or did_you_mean(unknown[0], [*_READING_OPTIONS, *signature(build).parameters])
        raise DsmoptError(f"`build` has no option {unknown[0]}.{hint}")
    given = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    if not any(_is_counted(each, reading) for each in given):
        # The narrowest main window is the quickest, and only its words are used.
        options = CountOptions.of(
            **{"preset": "wide", "window": 1, "max_window": 1, "lemmas": True, "language": language, **reading}
        )
        on_read = (lambda summary: notify("\n".join(summary.lines()))) if notify else CorpusSummary.warn
        corpus = source if isinstance(source, Texts | Corpus) else given
        return count(corpus, options, jobs=jobs, progress=notify is not None, on_read=on_read)
    if len(given) > 1:
        raise DsmoptError("Counts cannot be joined with other sources. Give one file of counts, or only text.")
    loaded = load(given[0], language=language)
    if not isinstance(loaded, Counts):
        raise DsmoptError(
            f"{given[0]} holds word vectors already. `build` takes a corpus or counts. If it is text, such as "
            "sequences of ids, give the format as raw."
        )
    if unused := list(reading):
        raise DsmoptError(f"The option {unused[0]} is for reading text, and these are counts. Leave it out.")
    return loaded


def _is_counted(source: object, reading: dict[str, Any]) -> bool:
    if isinstance(source, Counts) or (isinstance(source, str) and source == "demo"):
        return True
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(path := each_path(source)[0]):  # noqa: PTH113
        return False
    return is_counts_file(path) if reading.keys() & {"format", "text_field", "encoding"} else is_a_source(path)


def _words_worth_keeping(model: Model, counts: Counts, least: int | None) -> int | None:
    """How many of the commonest words; None for all, where the counts do not know their corpus."""
    if len(counts.counted) > 1 or counts.counted[0].word_frequency is None:
        if least:
            raise DsmoptError("min_frequency needs counts of one space that know their words' frequencies.")
        return None
    frequency = np.sort(model.rows.wordbook.lists[0].frequencies)[::-1]
    if least is None:
        singles = counts.spellings.frequencies[: counts.spellings.single_words] if counts.spellings else frequency
        enough = int(np.searchsorted(np.cumsum(singles), _COVERED * (counts.corpus_tokens or singles.sum())))
        covering = min(_ALWAYS_WRITTEN, singles[min(enough, len(singles) - 1)])
        least = max(covering, 1 if len(frequency) <= _SMALL_VOCABULARY else 2)
    elif least > frequency[0]:
        raise DsmoptError(f"No word occurs {least:,} times; the commonest has {frequency[0]:,}. Lower min_frequency.")
    return int(np.count_nonzero(frequency >= least))
