"""The element-wise functions that transforms and formulas share."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dsmopt.model.sparse.logarithm import signed_lb
from dsmopt.runtime.jit import kernel


@kernel
def _signed_sqrt(values: np.ndarray) -> np.ndarray:
    out = np.empty_like(values)
    for i in range(len(values)):
        out[i] = math.copysign(math.sqrt(abs(values[i])), values[i])
    return out


@kernel
def store_finite(values: np.ndarray, out: np.ndarray) -> None:
    """Copy `values`, with 0 in place of NaN and infinity."""
    for i in range(len(values)):
        out[i] = values[i] + 0.0 if abs(values[i]) < np.inf else 0.0


def as_floats(value: Any, length: int) -> np.ndarray:
    """A number, a mask or an array, as the flat array of floats that kernels take."""
    if isinstance(value, np.ndarray) and value.ndim:
        return value.astype(np.float64, copy=False)
    return np.full(length, value, dtype=np.float64)


def on_arrays(compiled: Callable[..., np.ndarray], *arguments: Any) -> Any:
    """Call a kernel of flat arrays on numbers too."""
    for argument in arguments:
        if isinstance(argument, np.ndarray) and argument.ndim:
            return compiled(*[as_floats(each, len(argument)) for each in arguments])
    return compiled(*[as_floats(each, 1) for each in arguments])[0]


def on_array(compiled: Callable[[np.ndarray], np.ndarray], x: Any) -> Any:
    """The same for one argument, with less delay in the usual case."""
    is_ready = isinstance(x, np.ndarray) and x.ndim and x.dtype.type is np.float64
    return compiled(x) if is_ready else on_arrays(compiled, x)


# Increasing functions with f(-x) = -f(x).
ODD_TRANSFORMS: dict[str, Callable[[Any], Any]] = {
    "Lb": partial(on_array, signed_lb),
    "Sqrt": partial(on_array, _signed_sqrt),
    "Sq": lambda x: x * abs(x),
    "Cu": lambda x: x * x * x,
    "Sigm": lambda x: np.tanh(x * 0.5) * 0.5,  # 1/(1 + e^-x) - 1/2
}
