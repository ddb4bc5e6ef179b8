"""1/(1 + e^-x) - 1/2. NumPy's tanh takes ten times as long on a processor without AVX-512."""

import math

import numpy as np

from dsmopt.runtime.jit import compiled, polynomial_kernel

_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(2, 14))
_LN2_HIGH = float(np.float32(math.log(2)))  # so few digits that its multiples are exact
_LN2_LOW = -1.9046542999577679e-09  # what that lacks
_ROUNDING = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the last bits
_SATURATED = 50.0
_RUN = 1024  # values that pass through all loops while they are in the first cache


@compiled(inline="always")
def _expm1_near_zero(r: float) -> float:
    """For |r| up to ln(2)/2. Summed in pairs, so that its steps need not wait for each other."""
    c, r2 = _EXP_SERIES, r * r
    low = (c[0] + c[1] * r) + (c[2] + c[3] * r) * r2
    middle = (c[4] + c[5] * r) + (c[6] + c[7] * r) * r2
    high = (c[8] + c[9] * r) + (c[10] + c[11] * r) * r2
    return r + r2 * (low + r2 * r2 * (middle + r2 * r2 * high))


@polynomial_kernel
def centred_sigmoid(values: np.ndarray) -> np.ndarray:
    """It writes e^-|x| as a power of 2, times 1 + a small rest."""
    out, powers = np.empty_like(values), np.empty(min(len(values), _RUN))
    for begin in range(0, len(values), _RUN):
        given, found = values[begin : begin + _RUN], out[begin : begin + _RUN]
        for i in range(len(given)):
            falling = -_SATURATED if abs(given[i]) > _SATURATED else -abs(given[i])
            rounded = np.float64(falling * (1 / math.log(2)) + _ROUNDING)
            halvings = rounded - _ROUNDING
            powers[i] = np.uint64((rounded.view(np.uint64) + np.uint64(1023)) << np.uint64(52)).view(np.float64)
            found[i] = (falling - halvings * _LN2_HIGH) - halvings * _LN2_LOW
        for i in range(len(given)):
            found[i] = _expm1_near_zero(found[i])
        for i in range(len(given)):
            exp, expm1 = powers[i] * found[i] + powers[i], powers[i] * found[i] + (powers[i] - 1)
            is_far = powers[i] < 0.5  # each form keeps its digits where the other would cancel
            quotient = (exp if is_far else -0.5 * expm1) / (2 + expm1)
            found[i] = math.copysign(0.5 - quotient if is_far else quotient, given[i])
    return out
