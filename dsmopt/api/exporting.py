"""Writing a saved model, or its vectors for other tools with its configuration beside them."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt import __version__
from dsmopt.api.models import Target, load_model
from dsmopt.data.sources.outputs import check_output_file
from dsmopt.data.vectors.model_file import FORMAT_VERSION, SUFFIX
from dsmopt.data.vectors.writing import write_sparse, write_word2vec
from dsmopt.engine.exported import FEWER_WORDS, caveat, dense_table, with_forms
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError, warn
from dsmopt.model.texts import Composition
from dsmopt.runtime.memory import require_memory, size_text
from dsmopt.runtime.writing import replacing

FORMAT = 1
_BYTES_PER_VALUE = {".txt": 12, ".vec": 12, ".bin": 4, ".npz": 12}
_VALUES_AT_ONCE = 5_000_000
_WORKING_BYTES_PER_VALUE = 40
_SAMPLED_WORDS = 16
_SURPRISING_BYTES = 1e9


def export(
    model: Target,
    output: str | os.PathLike[str],
    words: Iterable[str] | None = None,
    *,
    top: int | None = None,
    forms: bool | None = None,
    overwrite: bool = False,
    notify: Callable[[str], None] | None = None,
) -> dict[str, Any]:
    """Write a saved model; or its vectors for other tools, commonest word first, with its settings in `<output>.json`.

    Parameters
    ----------
    model
        A model, or what `load_model` takes, such as a finished study.
    output
        The file. Its suffix picks the format: a saved model (.dsmopt), word2vec text (.txt, .vec), word2vec binary
        (.bin), or a SciPy sparse matrix (.npz), with its words in `<output>.words.list` and any features in
        `<output>.features.list`.
    words
        Only these words, in this order. By default all.
    top
        Only this many rows, the first.
    forms
        Where the model's rows are lemmas: whether the corpus's forms, such as `cats` and `Paris`, get copies of them.
        By default they do, unless `words` is given.
    overwrite
        Replace files that exist, unless the model came from them.
    notify
        Is told the file's size before it is written. Without it, a size above 1 GB gives a warning.

    Returns
    -------
    dict
        The content of `<output>.json`: the settings, `words`, `dimension`, `files` and any `caveat`.
    """
    model = model if isinstance(model, Model) else load_model(model)
    path = check_output(output, model.inputs, overwrite=overwrite)
    if top is not None and top < 1:
        raise DsmoptError(f"The number of words must be 1 or more, not {top}.")
    chosen = model.words(top) if words is None else model.known(words)[:top]
    if path.suffix.lower() == SUFFIX:
        return _save(model, path, None if words is None and top is None else chosen, forms)
    if forms or (forms is None and words is None):
        chosen = with_forms(model.rows, chosen)[:top]
    features, announce = model.rows.features(), partial(_announce, path, len(chosen), notify)
    files = {role: file for role, file in _files(path).items() if features or role != "features"}
    with ExitStack() as stack:
        places = {role: stack.enter_context(replacing(file)) for role, file in files.items()}
        if path.suffix.lower() == ".npz":
            dimension = write_sparse(places["vectors"], _sparse_pieces(model, chosen, announce))
            _write_labels(places["words"], chosen)
            if features:
                _write_labels(places["features"], features)
        else:
            table = dense_table(model.rows, chosen)
            chosen, rows, matrix = table.with_direction() if words is None or forms else table
            announce(dimension := matrix.shape[1])
            write_word2vec(
                places["vectors"], _without_spaces(chosen), matrix, rows, binary=path.suffix.lower() == ".bin"
            )
        description = _description(model, len(chosen), dimension, files)
        places["configuration"].write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
    if description["caveat"]:
        warn(description["caveat"])
    if Composition.of(model.settings) != Composition.of({}):
        warn(f"{path} has only the words' vectors. Export a .dsmopt file to keep the settings of `embed`.")
    return description


def check_output(output: str | os.PathLike[str], inputs: object = (), *, overwrite: bool = False) -> Path:
    """Return the path, if `export` could write there and harm no input. Call it before any work."""
    path = Path(output).expanduser()
    for file in _files(path).values():
        check_output_file(file, inputs, overwrite=overwrite)
    if path.suffix.lower() not in (SUFFIX, *_BYTES_PER_VALUE):
        raise DsmoptError(
            f"{path} must end in {SUFFIX} (a saved model), .txt or .vec (word2vec text), .bin (word2vec binary) "
            "or .npz (SciPy sparse)."
        )
    return path


def _save(model: Model, path: Path, words: list[str] | None, forms: bool | None) -> dict[str, Any]:
    if forms is not None:
        raise DsmoptError("A saved model finds a word's forms by itself, so `forms` goes with the other formats only.")
    model.save(path, words, overwrite=True)
    dimension = model.rows.vectors(model.words(1)).shape[1]
    description = _description(model, len(words or model), dimension, _files(path))
    return description | {"format": FORMAT_VERSION, "caveat": None}


def _files(path: Path) -> dict[str, Path]:
    if path.suffix.lower() == SUFFIX:
        return {"model": path}
    files = {"vectors": path, "configuration": path.with_name(f"{path.name}.json")}
    if path.suffix.lower() == ".npz":
        # Not .rows and .cols, with which `load` would take these weights for counts and weigh them again.
        files |= {role: path.with_name(f"{path.name}.{role}.list") for role in ("words", "features")}
    return files


def _description(model: Model, words: int, dimension: int, files: dict[str, Path]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "dsmopt": __version__,
        "source": f"{model.kind}:{model.rows.fingerprint[:8]}",
        "config": model.rows.about.config,
        "settings": model.settings,
        "words": words,
        "dimension": dimension,
        "files": {role: file.name for role, file in files.items()},
        "caveat": caveat(model.rows),
    }


def _announce(path: Path, words: int, notify: Callable[[str], None] | None, values_per_word: float) -> None:
    size = words * values_per_word * _BYTES_PER_VALUE[path.suffix.lower()]
    if size > (room := shutil.disk_usage(path.parent).free):
        raise DsmoptError(f"{path} would take about {size_text(size)}, and {size_text(room)} is free. {FEWER_WORDS}")
    message = f"Writing {words:,} words to {path}, about {size_text(size)}."
    if notify:
        notify(message)
    elif size > _SURPRISING_BYTES:
        warn(message)


def _sparse_pieces(model: Model, words: list[str], announce: Callable[[float], None]) -> Iterator[sp.csr_array]:
    """The words' rows, a few at a time: under smoothing, each has every feature."""
    # Frequent words have far longer rows, so the samples are closer together among the first.
    sampled = np.unique(np.geomspace(1, len(words), _SAMPLED_WORDS).round().astype(int)) - 1
    lengths = np.diff(sp.csr_array(model.rows.vectors([words[at] for at in sampled])).indptr)
    expected_lengths = np.interp(np.arange(len(words)), sampled, lengths)
    announce(expected_lengths.mean())
    piece_of_word = np.cumsum(expected_lengths) // _VALUES_AT_ONCE
    require_memory(min(expected_lengths.sum(), _VALUES_AT_ONCE) * _WORKING_BYTES_PER_VALUE, "Exporting", FEWER_WORDS)
    for piece in np.split(np.array(words, dtype=object), np.flatnonzero(np.diff(piece_of_word)) + 1):
        yield sp.csr_array(model.rows.vectors(piece.tolist()))


def _write_labels(path: Path, labels: list[str]) -> None:
    path.write_text("".join(" ".join(label.splitlines()) + "\n" for label in labels), encoding="utf-8", newline="")


def _without_spaces(words: list[str]) -> list[str]:
    space = re.compile(r"[ \t\r\n]")
    if not (changed := [word for word in words if space.search(word)]):
        return words
    warn(f"The format has no room for spaces, so {len(changed):,} words such as {changed[0]!r} got an _.")
    taken, renamed = set(words), {}
    for word in changed:
        name = space.sub("_", word)
        while name in taken:  # of `ice cream` and `ice_cream`, readers would keep only one
            name += "_"
        taken.add(name)
        renamed[word] = name
    return [renamed.get(word, word) for word in words]
