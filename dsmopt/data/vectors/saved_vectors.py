"""A saved model as a source of ready-made vectors."""

import hashlib
import json
from typing import Any

import numpy as np

from dsmopt.data.vectors.model_file import Arrays, stored_vocabulary, take_rows
from dsmopt.data.vectors.source import Vectors
from dsmopt.errors import DsmoptError, warn


class _Rows:
    def __init__(self, arrays: Arrays, words: int) -> None:
        self._arrays, self.shape = arrays, (words, take_rows(arrays, "vectors", slice(1)).shape[1])

    def __getitem__(self, rows: Any) -> np.ndarray:
        return take_rows(self._arrays, "vectors", rows)


def saved_vectors(header: dict[str, Any], arrays: Arrays, name: object) -> Vectors:
    """Return the vectors of a saved model's parts, with its way of looking words up."""
    if header["is_sparse"] or "vectors" not in arrays:
        raise DsmoptError(
            f"{name} is sparse, or has a space for each part of speech, so it cannot serve as ready-made vectors. "
            "Give it without a configuration, or name its counts."
        )
    if header["why_not_cosine"]:
        warn(f"Only the vectors of {name} are used here, not its own way of comparing them.")
    vocabulary = stored_vocabulary(arrays, header["language"])
    made_by = [header[key] for key in ("source", "config", "formulas", "stop_words", "svd_words")]
    digest = hashlib.sha256(json.dumps(made_by).encode() + take_rows(arrays, "vectors", slice(100)).tobytes())
    rows = _Rows(arrays, len(vocabulary.words))
    return Vectors.from_checked_rows(rows, vocabulary, language=header["language"], digest=digest.hexdigest())
