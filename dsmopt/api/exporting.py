"""Writing a model's vectors for other tools, with its configuration beside them."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import scipy.sparse as sp

from dsmopt import __version__
from dsmopt.engine.configs import config_text
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError, warn
from dsmopt.runtime.writing import replacing

FORMAT = 1
_SUFFIXES = (".txt", ".vec", ".bin", ".npz")
_WORDS_AT_ONCE = 100_000
_MOST_FEATURES_WRITTEN_DENSE = 5000


def caveat(model: Model) -> str | None:
    """Why a cosine of the exported vectors would not give the model's similarities; None if it would."""
    if model.config.VecSim != "Cos":
        return (
            f"This model compares vectors with {model.config.VecSim}, so the cosine of other tools will not give "
            "its scores. `dsmopt similarity` and `dsmopt neighbours` do."
        )
    if len(getattr(model.engine.source, "spaces", ())) > 1:
        return (
            "Each word has the vector of its commonest part of speech, whereas the model guesses one for each pair, "
            "so the cosine of other tools will not give its scores. `dsmopt similarity` does."
        )
    return None


def export(
    model: Model, output: str | os.PathLike[str], words: Iterable[str] | None = None, *, overwrite: bool = False
) -> dict[str, Any]:
    """Write the vectors of `words`, by default all, and `<output>.json`, whose content is returned.

    The suffix picks the format: word2vec text (.txt, .vec), word2vec binary (.bin), or a SciPy sparse matrix (.npz)
    with its words in `<output>.words.list` and any features in `<output>.features.list`.
    """
    path = Path(output).expanduser()
    if (suffix := path.suffix.lower()) not in _SUFFIXES:
        raise DsmoptError(f"{path} must end in .txt or .vec (word2vec text), .bin (binary) or .npz (SciPy sparse).")
    features = model.engine.features(model.config)
    if suffix != ".npz" and features and len(features) > _MOST_FEATURES_WRITTEN_DENSE:
        raise DsmoptError(
            f"This model's vectors are sparse, with {len(features):,} features, and word2vec files are dense. "
            f"Write {path.stem}.npz instead, or take a configuration with SVD."
        )
    files = {"vectors": path, "configuration": path.with_name(f"{path.name}.json")}
    if suffix == ".npz":
        # Not .rows and .cols, with which `load` would take these weights for counts and weigh them again.
        files |= {
            role: path.with_name(f"{path.name}.{role}.list") for role in ["words", "features"][: 1 + bool(features)]
        }
    if not overwrite and (taken := next((file for file in files.values() if file.exists()), None)):
        raise DsmoptError(f"{taken} exists. Choose another name, or replace it with --overwrite.")
    chosen = model.words() if words is None else _known(model, words)
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        partial = {role: stack.enter_context(replacing(file)) for role, file in files.items()}
        if suffix == ".npz":
            dimension = _write_sparse(model, chosen, features, partial)
        else:
            dimension = _write_word2vec(model, chosen, partial["vectors"], binary=suffix == ".bin")
        source = model.engine.source
        description = {
            "format": FORMAT,
            "dsmopt": __version__,
            "source": f"{source.kind}:{source.fingerprint[:8]}",
            "config": config_text(model.config, source.kind),
            "settings": model.settings,
            "words": len(chosen),
            "dimension": dimension,
            "files": {role: file.name for role, file in files.items()},
            "caveat": caveat(model),
        }
        partial["configuration"].write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
    if description["caveat"]:
        warn(str(description["caveat"]))
    return description


def _known(model: Model, words: Iterable[str]) -> list[str]:
    known, unknown = model.known_and_unknown(words)
    if not known:
        raise DsmoptError("None of the words is in the source.")
    if unknown:
        warn(f"Left out {len(unknown):,} unknown words, such as {unknown[0]!r}.")
    return known


def _blocks(model: Model, words: list[str]) -> Iterable[tuple[int, Any]]:
    for start in range(0, len(words), _WORDS_AT_ONCE):
        yield start, model.vectors(words[start : start + _WORDS_AT_ONCE])


def _write_sparse(model: Model, words: list[str], features: list[str] | None, paths: dict[str, Path]) -> int:
    matrix = sp.vstack([sp.csr_array(block) for _, block in _blocks(model, words)], format="csr")
    with paths["vectors"].open("wb") as file:
        sp.save_npz(file, matrix, compressed=False)
    for role, labels in {"words": words, **({"features": features} if features else {})}.items():
        lines = "".join(" ".join(label.splitlines()) + "\n" for label in labels)
        paths[role].write_text(lines, encoding="utf-8", newline="")
    return matrix.shape[1]


def _write_word2vec(model: Model, words: list[str], path: Path, *, binary: bool) -> int:
    labels = [re.sub(r"[ \t\r\n]", "_", word).encode() for word in words]
    if changed := [word for word, label in zip(words, labels, strict=True) if word.encode() != label]:
        warn(f"The format has no room for spaces, so {len(changed):,} words such as {changed[0]!r} got an _.")
    with path.open("wb") as file:
        for start, block in _blocks(model, words):
            dimension = block.shape[1]
            if not start:
                file.write(b"%d %d\n" % (len(words), dimension))
            line = b" %.8g" * dimension + b"\n"
            for at in range(block.shape[0]):
                row = block[[at]].toarray()[0] if sp.issparse(block) else block[at]
                values = b" " + row.astype("<f4").tobytes() + b"\n" if binary else line % tuple(row.tolist())
                file.write(labels[start + at] + values)
    return dimension
