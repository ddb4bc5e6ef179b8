"""Writing a model's vectors for other tools, with its configuration beside them."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt import __version__
from dsmopt.api.spellings import with_forms
from dsmopt.data.vectors.writing import write_sparse, write_word2vec
from dsmopt.engine.configs import config_text
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError, warn
from dsmopt.model.parameter import Stage
from dsmopt.runtime.memory import require_memory, size_text
from dsmopt.runtime.writing import check_writable, replacing

FORMAT = 1
_BYTES_PER_VALUE = {".txt": 12, ".vec": 12, ".bin": 4, ".npz": 12}
_MOST_FEATURES_WRITTEN_DENSE = 5000
_WORDS_AT_ONCE = 50_000
_VALUES_AT_ONCE = 5_000_000
_WORKING_BYTES_PER_VALUE = 40
_SAMPLED_WORDS = 16
_SURPRISING_BYTES = 1e9
_FEWER_WORDS = "Write fewer words, with --top."


def export(
    model: Model,
    output: str | os.PathLike[str],
    words: Iterable[str] | None = None,
    *,
    top: int | None = None,
    forms: bool | None = None,
    overwrite: bool = False,
    notify: Callable[[str], None] | None = None,
) -> dict[str, Any]:
    """Write a model's word vectors for other tools, commonest word first, and its configuration in `<output>.json`.

    Parameters
    ----------
    model
        What `load_model` returns.
    output
        The file. Its suffix picks the format: word2vec text (.txt, .vec), word2vec binary (.bin), or a SciPy sparse
        matrix (.npz), with its words in `<output>.words.list` and any features in `<output>.features.list`.
    words
        Only these words, in this order. By default all.
    top
        Only this many rows, the first.
    forms
        Whether the corpus's inflected and capitalised forms, such as `cats` and `Paris`, get rows with their lemma's
        vector. By default they do, unless `words` is given.
    overwrite
        Replace files that exist.
    notify
        Is told the file's size before it is written. Without it, a size above 1 GB gives a warning.

    Returns
    -------
    dict
        The content of `<output>.json`: the settings, `words`, `dimension`, `files` and any `caveat`.
    """
    path = check_output(output, overwrite=overwrite)
    if top is not None and top < 1:
        raise DsmoptError(f"The number of words must be 1 or more, not {top}.")
    features = model.engine.features(model.config)
    is_sparse = path.suffix.lower() == ".npz"
    if not is_sparse and features and len(features) > _MOST_FEATURES_WRITTEN_DENSE:
        raise DsmoptError(
            f"This model's vectors are sparse, with {len(features):,} features, and word2vec files are dense. "
            f"Write {path.stem}.npz instead, or take a configuration with SVD."
        )
    chosen = model.words(top) if words is None else _known(model, words)
    if forms or (forms is None and words is None):
        chosen = with_forms(model.engine.source, chosen)
    chosen = chosen[:top]
    files = {role: file for role, file in _files(path).items() if features or role != "features"}

    def announce(values_per_word: float) -> None:
        _announce(path, len(chosen), values_per_word, notify)

    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        partial = {role: stack.enter_context(replacing(file)) for role, file in files.items()}
        if is_sparse:
            dimension = write_sparse(partial["vectors"], _sparse_pieces(model, chosen, announce))
            _write_labels(partial["words"], chosen)
            if features:
                _write_labels(partial["features"], features)
        else:
            matrix, rows = _distinct_vectors(model, chosen, announce)
            if words is None or forms:
                chosen, rows = _with_direction(chosen, rows, matrix)
            dimension, is_binary = matrix.shape[1], path.suffix.lower() == ".bin"
            write_word2vec(partial["vectors"], _without_spaces(chosen), matrix, rows, binary=is_binary)
        description = _description(model, len(chosen), dimension, files)
        partial["configuration"].write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
    if description["caveat"]:
        warn(description["caveat"])
    return description


def check_output(output: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """The path, if `export` could write there. It changes nothing, so call it before any work."""
    path = Path(output).expanduser()
    if path.suffix.lower() not in _BYTES_PER_VALUE:
        raise DsmoptError(f"{path} must end in .txt or .vec (word2vec text), .bin (binary) or .npz (SciPy sparse).")
    for file in _files(path).values():
        check_writable(file, overwrite=overwrite)
    return path


def caveat(model: Model) -> str | None:
    """Why a cosine of the exported vectors would not give the model's similarities; None if it would."""
    if model.config.VecSim != "Cos":
        return (
            f"This model compares vectors with {model.config.VecSim}, so the cosine of other tools will not give "
            "its scores. `dsmopt similarity` and `dsmopt neighbours` do."
        )
    if model.config.before(Stage.RESCALING) != model.config:
        return (
            "This model adjusts each cosine afterwards, so the cosine of other tools will not give its scores. "
            "`dsmopt similarity` and `dsmopt neighbours` do. A study with `dense = true` finds one that needs no more."
        )
    if len(model.engine.source.vocabularies) > 1:
        return (
            "Each word has the vector of its commonest part of speech, whereas the model guesses one for each pair, "
            "so the cosine of other tools will not give its scores. `dsmopt similarity` does."
        )
    return None


def _files(path: Path) -> dict[str, Path]:
    files = {"vectors": path, "configuration": path.with_name(f"{path.name}.json")}
    if path.suffix.lower() == ".npz":
        # Not .rows and .cols, with which `load` would take these weights for counts and weigh them again.
        files |= {role: path.with_name(f"{path.name}.{role}.list") for role in ("words", "features")}
    return files


def _description(model: Model, words: int, dimension: int, files: dict[str, Path]) -> dict[str, Any]:
    source = model.engine.source
    return {
        "format": FORMAT,
        "dsmopt": __version__,
        "source": f"{source.kind}:{source.fingerprint[:8]}",
        "config": config_text(model.config, source.kind),
        "settings": model.settings,
        "words": words,
        "dimension": dimension,
        "files": {role: file.name for role, file in files.items()},
        "caveat": caveat(model),
    }


def _known(model: Model, words: Iterable[str]) -> list[str]:
    known, unknown = model.known_and_unknown(words)
    if not known:
        raise DsmoptError("None of the words is in the source.")
    if unknown:
        warn(f"Left out {len(unknown):,} unknown words, such as {unknown[0]!r}.")
    return known


def _announce(path: Path, words: int, values_per_word: float, notify: Callable[[str], None] | None) -> None:
    size = words * values_per_word * _BYTES_PER_VALUE[path.suffix.lower()]
    if size > (room := shutil.disk_usage(path.parent).free):
        raise DsmoptError(f"{path} would take about {size_text(size)}, and {size_text(room)} is free. {_FEWER_WORDS}")
    message = f"Writing {words:,} words to {path}, about {size_text(size)}."
    if notify:
        notify(message)
    elif size > _SURPRISING_BYTES:
        warn(message)


def _sparse_pieces(model: Model, words: list[str], announce: Callable[[float], None]) -> Iterator[sp.csr_array]:
    """The words' rows, a few at a time: under smoothing, each has every feature."""
    # Frequent words have far longer rows, so the samples are closer together among the first.
    sampled = np.unique(np.geomspace(1, len(words), _SAMPLED_WORDS).round().astype(int)) - 1
    lengths = np.diff(sp.csr_array(model.vectors([words[at] for at in sampled])).indptr)
    expected_lengths = np.interp(np.arange(len(words)), sampled, lengths)
    announce(expected_lengths.mean())
    piece_of_word = np.cumsum(expected_lengths) // _VALUES_AT_ONCE
    require_memory(min(expected_lengths.sum(), _VALUES_AT_ONCE) * _WORKING_BYTES_PER_VALUE, "Exporting", _FEWER_WORDS)
    for piece in np.split(np.array(words, dtype=object), np.flatnonzero(np.diff(piece_of_word)) + 1):
        yield sp.csr_array(model.vectors(piece))


def _distinct_vectors(
    model: Model, words: list[str], announce: Callable[[float], None]
) -> tuple[np.ndarray, list[int]]:
    """A matrix in which a lemma and its forms share one row, and each word's row in it."""
    identities = [model.rows_of(word) for word in words]
    word_of = dict(zip(identities, words, strict=True))
    distinct, row_of = list(word_of.values()), {identity: row for row, identity in enumerate(word_of)}
    matrix = np.empty((0, 0), np.float32)
    for start in range(0, len(distinct), _WORDS_AT_ONCE):
        piece = model.vectors(distinct[start : start + _WORDS_AT_ONCE])
        if not start:
            announce(piece.shape[1])
            require_memory(len(distinct) * piece.shape[1] * matrix.itemsize, "Exporting", _FEWER_WORDS)
            matrix = np.empty((len(distinct), piece.shape[1]), np.float32)
        filled = matrix[start : start + _WORDS_AT_ONCE]
        with np.errstate(over="ignore"):
            filled[:] = piece if isinstance(piece, np.ndarray) else piece.astype(np.float32).toarray()
        if not np.isfinite(filled).all():
            raise DsmoptError(
                "This model has values beyond the single precision of word2vec files. Write .npz instead."
            )
    return matrix, [row_of[identity] for identity in identities]


def _with_direction(words: list[str], rows: list[int], matrix: np.ndarray) -> tuple[list[str], list[int]]:
    """Without the words whose vector is all zeros, for which other tools' cosines would be NaN."""
    is_kept = np.take(matrix.any(axis=1), rows).tolist()
    return list(compress(words, is_kept)), list(compress(rows, is_kept))


def _write_labels(path: Path, labels: list[str]) -> None:
    path.write_text("".join(" ".join(label.splitlines()) + "\n" for label in labels), encoding="utf-8", newline="")


def _without_spaces(words: list[str]) -> list[str]:
    space = re.compile(r"[ \t\r\n]")
    if changed := [word for word in words if space.search(word)]:
        warn(f"The format has no room for spaces, so {len(changed):,} words such as {changed[0]!r} got an _.")
        return [space.sub("_", word) for word in words]
    return words
