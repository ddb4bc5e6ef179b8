"""`dsmopt.changes`: which words two corpora use differently."""

import os
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dsmopt.api.resampling import READING_OPTIONS, corpus_of
from dsmopt.data.corpora import count
from dsmopt.data.corpora.blocks import check_size, joined_by_word
from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.groups import labelled_texts, two_groups
from dsmopt.data.corpora.in_memory import Corpora
from dsmopt.data.sources.outputs import check_output_file
from dsmopt.engine.computed import model_of
from dsmopt.engine.engine import Engine
from dsmopt.engine.recommended import recommended
from dsmopt.errors import DsmoptError
from dsmopt.report.tables import csv_text
from dsmopt.runtime.writing import write_text
from dsmopt.scoring.comparison import FEWEST_BLOCKS, Comparison

_DIMENSIONS = 100  # more find no more of the planted changes
_TOKENS_PER_OCCURRENCE, _MOST_OCCURRENCES = 200_000, 20  # that a context word needs, in a small corpus and at most


def changes(
    a: Corpora | pd.DataFrame,
    b: Corpora | None = None,
    *,
    by: str | None = None,
    groups: Sequence[object] | None = None,
    output: str | os.PathLike[str] | None = None,
    min_frequency: int = 20,
    lemmas: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    notify: Callable[[str], None] | None = None,
    **reading: str | bool | None,
) -> pd.DataFrame:
    """Return the words that two corpora share, ranked by how surely their use differs.

    Parameters
    ----------
    a, b
        Each a corpus as `build` takes it: files, folders, lists of tokens, or a pandas Series of texts.
    by
        A column of the table `a`, a file or a data frame, whose two values part its texts. Leave out `b` then.
    groups
        The two values to compare, where that column has more.
    output
        Also write the table to this name with the ending .csv, and a page with the ending .html.
    min_frequency
        Test the words that each corpus has this often.
    lemmas
        Compare lemmas, and not words in lower case.
    seed
        It picks the shuffles.
    overwrite
        Replace the outputs if they exist.
    notify
        Hears what was read, and the result in a sentence.
    **reading
        These options of `count`: language, format, text_field, encoding, join_lines and sentences.

    Returns
    -------
    pandas.DataFrame
        For each `word`: its `change`, which is about 1 for unrelated contexts; `p`; the false discovery rate `q`;
        `frequency_a` and `frequency_b`; and the neighbours that it `lost` and `gained` from `a` to `b`.
    """
    options: dict[str, Any] = {name: value for name, value in reading.items() if value is not None}
    if unknown := [name for name in options if name not in READING_OPTIONS]:
        raise DsmoptError(f"`changes` has no option {unknown[0]}.")
    if (b is None) == (by is None) or (groups and by is None):
        raise DsmoptError("Give two corpora; or one table, and with --by the column that parts it into groups.")
    if min_frequency < FEWEST_BLOCKS:
        raise DsmoptError(f"min_frequency must be {FEWEST_BLOCKS} or more, not {min_frequency}.")
    for file in (files := output_files(output) if output else []):
        check_output_file(file, [a, b], overwrite=overwrite)
    if by is None:
        sources: dict[str, Any] = dict(zip(_names(a, b), (a, b), strict=True))
    else:
        rows = labelled_texts(a, by, options.pop("text_field", None), options.pop("encoding", None))
        sources = two_groups(rows, by, groups)
    corpora = [_read(source, name, notify, lemmas=lemmas, **options) for name, source in sources.items()]
    joined = joined_by_word(corpora)
    comparison = Comparison(corpora, joined, _vectors(joined), min_frequency, seed)
    if files or notify:
        _report(comparison, list(sources), files, notify)
    return comparison.table


def _report(comparison: Comparison, names: list[str], files: list[Path], notify: Callable[[str], None] | None) -> None:
    from dsmopt.report.changes_page import changes_page, verdict  # Matplotlib is slow to import

    if files:
        write_text(files[0], csv_text(comparison.table))
        write_text(files[1], changes_page(comparison, names))
    if notify:
        for name, side in zip(names, comparison.sides, strict=True):
            notify(f"Shuffled {name} in {side.blocks}.")
        notify(verdict(comparison, names))


def output_files(output: str | os.PathLike[str]) -> list[Path]:
    """Return the table's file and the page's."""
    path = Path(output).expanduser()
    if path.is_dir():
        path /= "changes"
    stem = path.stem if path.suffix.lower() in (".csv", ".html") else path.name
    return [path.with_name(stem + ending) for ending in (".csv", ".html")]


def _names(a: object, b: object) -> list[str]:
    """Return the shortest names that tell the two corpora apart."""
    if isinstance(a, str | os.PathLike) and isinstance(b, str | os.PathLike):
        for names in ([Path(a).name, Path(b).name], [str(a), str(b)]):
            if all(names) and names[0] != names[1]:
                return names
    return ["the first corpus", "the second corpus"]


def _read(source: Any, name: str, notify: Callable[[str], None] | None, **options: Any) -> Corpus:
    heard = notify and (lambda lines: notify(f"Read {name}\n{textwrap.indent(lines, '  ')}"))
    corpus = corpus_of(source, heard, jobs=1, **options)
    check_size(corpus, name)
    return corpus


def _vectors(joined: Corpus) -> np.ndarray:
    """Return a vector for each type, or zeros for a rare one. The model cannot know which side a word came from."""
    least = int(np.clip(len(joined.tokens) // _TOKENS_PER_OCCURRENCE, 2, _MOST_OCCURRENCES))
    counts = count(joined, preset="wide", window=1, max_window=1, min_frequency=least)
    counts.spellings = None  # each word keeps its own vector, and borrows from no other
    model = model_of(Engine(counts), recommended(counts, _DIMENSIONS)._replace(Isolation="0"))
    number_of, words = {word: number for number, word in enumerate(joined.forms)}, model.words()
    known = np.asarray(model.vectors(words))
    vectors = np.zeros((len(joined.forms), known.shape[1]), np.float32)
    vectors[[number_of[word] for word in words]] = known
    return vectors
