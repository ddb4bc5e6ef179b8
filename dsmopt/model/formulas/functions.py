"""The element-wise functions that formulas are made of."""

import math
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

import numpy as np
import scipy  # loads scipy.special on first use

from dsmopt.model.elementwise import ODD_TRANSFORMS, as_floats, on_arrays
from dsmopt.runtime.jit import kernel

SATURATION = 2.0**100
RBO_PERSISTENCE = 0.995
RBO_DEPTH = 10_000  # all deeper places together weigh less than 1e-23

_TABLE_SIZE = 4096


@kernel
def _copy_sign(sizes: np.ndarray, signs: np.ndarray) -> np.ndarray:
    out = np.empty_like(sizes)
    for i in range(len(sizes)):
        out[i] = math.copysign(sizes[i], signs[i])
    return out


@kernel
def _divide_or_zero(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    out = np.empty_like(top)
    for i in range(len(top)):
        quotient = top[i] / bottom[i]
        out[i] = quotient if bottom[i] != 0 else 0.0
    return out


@kernel
def _choose(condition: np.ndarray, yes: np.ndarray, no: np.ndarray) -> np.ndarray:
    out = np.empty_like(yes)
    for i in range(len(yes)):
        first, second = yes[i], no[i]
        out[i] = first if condition[i] else second
    return out


def _where(condition: Any, yes: Any, no: Any) -> Any:
    if not np.ndim(condition):
        return yes if condition else no
    return _choose(condition.astype(bool, copy=False), as_floats(yes, len(condition)), as_floats(no, len(condition)))


def _quotient(top: Any, bottom: Any) -> Any:
    if isinstance(bottom, float):
        return top / bottom if bottom else 0.0
    return on_arrays(_divide_or_zero, top, bottom)


def _un_lb(z: Any) -> Any:
    size = np.expm1(np.minimum(abs(z), 101) * math.log(2))
    return on_arrays(_copy_sign, np.minimum(size, SATURATION), z)


def _un_sigm(z: Any, n: Any) -> Any:
    inside = abs(z) < n / 2
    if np.all(inside):
        return 2 * np.arctanh(2 * z / n)
    return _where(inside, 2 * np.arctanh(_where(inside, 2 * z / n, 0.0)), np.sign(z) * SATURATION)


def _of_whole_numbers(function: Callable[[Any], Any], k: Any) -> Any:
    """A slow function of counts, most of which are small: look those up."""
    if np.size(k) < _TABLE_SIZE:
        return function(k)
    out = function(np.arange(_TABLE_SIZE, dtype=np.float64))[np.clip(k, 0, _TABLE_SIZE - 1).astype(np.intp)]
    large = k >= _TABLE_SIZE
    out[large] = function(k[large])
    return out


def _ln_factorial(k: Any) -> Any:
    return _of_whole_numbers(lambda whole: scipy.special.gammaln(np.maximum(whole, 0) + 1), k)


def _ln_choose(m: Any, k: Any) -> Any:
    def exact(whole: Any) -> Any:
        return np.where((whole > 0) & (whole < m), -np.log(m + 1) - scipy.special.betaln(m - whole + 1, whole + 1), 0.0)

    return exact(k) if np.ndim(m) else _of_whole_numbers(exact, k)


@cache
def _rbo_tails() -> np.ndarray:
    depths = np.arange(2 * RBO_DEPTH, 0, -1)
    return np.cumsum(RBO_PERSISTENCE ** (depths - 1) / depths)[::-1]


def _rbo_tail(depth: Any) -> Any:
    return _rbo_tails().take(np.asarray(depth).astype(np.intp) - 1, mode="clip")


# Increasing functions with f(-x) = -f(x).
ODD: dict[str, Callable[..., Any]] = {
    **ODD_TRANSFORMS,
    "cbrt": np.cbrt,
    "UnLb": _un_lb,
    "UnSigm": _un_sigm,
}

NAMED: dict[str, Callable[..., Any]] = {
    **ODD,
    "abs": np.abs,
    "sgn": np.sign,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "expm1": np.expm1,
    "lb": np.log2,
    "ln": np.log,
    "ln1p": np.log1p,
    "lg": np.log10,
    "min": np.minimum,
    "max": np.maximum,
    "floor": np.floor,
    "where": _where,
    "divide": np.divide,
    "lnfact": _ln_factorial,
    "lnchoose": _ln_choose,
    "harmonic": lambda k: scipy.special.digamma(k + 1) + np.euler_gamma,
    "rbo_tail": _rbo_tail,
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **NAMED,
    "+": partial(np.add, dtype=np.float64),
    "-": partial(np.subtract, dtype=np.float64),
    "*": np.multiply,
    "^": np.power,
    "quotient": _quotient,  # x/0 = 0
    "negative": partial(np.negative, dtype=np.float64),
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "or": lambda *conditions: reduce(np.logical_or, conditions),
    "and": lambda *conditions: reduce(np.logical_and, conditions),
}

_ARITY = {"min": 2, "max": 2, "divide": 2, "lnchoose": 2, "UnSigm": 2, "where": 3}


def arity(name: str) -> int:
    """How many arguments a named function takes."""
    return _ARITY.get(name, 1)
