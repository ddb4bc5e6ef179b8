"""`dsmopt.build`: text in, vectors out, with no ratings and no search."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from dsmopt.api.exporting import check_output, export
from dsmopt.data.corpora import count
from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.loading import is_corpus, load
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.engine.recommended import recommended
from dsmopt.errors import DsmoptError
from dsmopt.model.config import RECOMMENDED
from dsmopt.model.settings import MAX_SVD_RANK

_COVERED = 0.985  # the share of the running text that the written words should make up
_ALWAYS_WRITTEN = 5  # a word that occurs this often is written even past that share
_SMALL_VOCABULARY = 20_000  # words that occur once say little, and only make up the share in one this small


def build(
    source: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | Counts,
    output: str | os.PathLike[str] | None = None,
    *,
    language: str | None = None,
    dimensions: int | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    notify: Callable[[str], None] | None = None,
    **reading: str | bool | None,
) -> Model:
    """Make dense word vectors of length 1 from a corpus or counts, with the configuration `Recommended`.

    Parameters
    ----------
    source : path, list of paths or Counts
        A corpus as files, folders or patterns; or counts, as a file or an object.
    output : path, optional
        The file to write: .bin, .txt or .vec (word2vec), or .npz. Inflected forms get their lemma's vector.
    language : str, optional
        An ISO 639 code, which picks the lemmas; by default it is told from the text.
    dimensions : int, optional
        The vectors' size; by default from 10 to 600, by the size of the corpus.
    overwrite : bool
        Replace `output` if it exists.
    jobs : int, optional
        Read and count in this many processes; by default as `count` does.
    notify : callable, optional
        Hears a line of text at each step. Counting then shows its progress too.
    **reading : str or bool
        Options of `count` for reading the corpus, such as `encoding` or `lemmas`.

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
    if output is not None:
        check_output(output, overwrite=overwrite)
    counts = _counts_of(source, language, jobs, notify is not None, reading)
    model = Model(Engine(counts), recommended(counts, dimensions), RECOMMENDED)
    if output is not None:
        words = model.words(_words_worth_writing(counts))
        if notify:
            notify(f"Fitting {model.config.DimRed.split()[1]} dimensions for {len(words):,} words.")
        export(model, output, words, forms=True, overwrite=overwrite, notify=notify)
    return model


def _counts_of(
    source: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | Counts,
    language: str | None,
    jobs: int | None,
    progress: bool,
    reading: dict[str, str | bool | None],
) -> Counts:
    given = [source] if isinstance(source, str | os.PathLike | Counts) else list(source)
    if not any(map(_is_counted, given)):
        paths = [path for path in given if not isinstance(path, Counts)]
        # The narrowest main window is the quickest, and only its words are used.
        options = {"preset": "wide", "window": 1, "max_window": 1, "language": language, **reading}
        return count(paths, jobs=jobs, progress=progress, **options)  # type: ignore[arg-type]
    if len(given) > 1:
        raise DsmoptError("Counts cannot be joined with other sources. Give one file of counts, or only text.")
    loaded = load(given[0], language=language)
    if not isinstance(loaded, Counts):
        raise DsmoptError(f"{given[0]} holds word vectors already. `build` takes a corpus or counts.")
    return loaded


def _is_counted(source: str | os.PathLike[str] | Counts) -> bool:
    if isinstance(source, Counts) or source == "demo":
        return True
    path = Path(source).expanduser()
    return path.is_file() and not is_corpus(path)


def _words_worth_writing(counts: Counts) -> int | None:
    """How many of the commonest words; None for all, where the counts do not know their corpus."""
    if len(counts.counted) > 1 or counts.counted[0].word_frequency is None:
        return None
    frequency = np.sort(counts.counted[0].word_frequency)[::-1]
    enough = int(np.searchsorted(np.cumsum(frequency), _COVERED * (counts.corpus_tokens or frequency.sum())))
    least = min(_ALWAYS_WRITTEN, frequency[min(enough, len(frequency) - 1)])
    return int(np.count_nonzero(frequency >= max(least, 1 if len(frequency) <= _SMALL_VOCABULARY else 2)))
