"""Where SVDs are kept between runs, since each takes seconds to fit."""

import hashlib
from collections.abc import Hashable
from pathlib import Path

import numpy as np

from dsmopt import __version__
from dsmopt.runtime.caches import cache_folder


def fit_path(key: Hashable, *arrays: np.ndarray) -> Path:
    """Return the file for the fit that the key and the arrays decide."""
    described = repr((__version__, key)).encode() + b"".join(array.tobytes() for array in arrays)
    return cache_folder("svd") / f"{hashlib.sha256(described).hexdigest()[:32]}.npz"
