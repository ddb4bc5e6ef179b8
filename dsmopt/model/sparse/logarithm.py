"""sgn(x)·lb(1 + |x|), the hottest function of a study. Unlike libm's, this form vectorises on every CPU."""

import math

import numpy as np

from dsmopt.runtime.jit import compiled, polynomial_kernel

_SQRT_HALF_BITS = np.float64(math.sqrt(0.5)).view(np.uint64)
_ONE_BITS, _TWO_TO_52_BITS = np.array([1.0, 2.0**52]).view(np.uint64)
_MANTISSA_BITS = np.uint64(52)
_MANTISSA = np.uint64(2**52 - 1)
_ATANH_SERIES = tuple(2 / math.log(2) / power for power in range(1, 23, 2))  # lb((1 + z)/(1 - z))/z, in z²
_RUN = 1024  # values that pass through both loops while they are in the first cache
SMALL = 0.125
# lb(1 + x)/x, interpolated at the ten Chebyshev points from 0 to SMALL.
_SMALL_SERIES = (
    1.4426950408889632,
    -0.7213475204442662,
    0.4808983469059345,
    -0.36067375434803645,
    0.2885387000639701,
    -0.24043984997462176,
    0.20592637375182118,
    -0.17832894542093422,
    0.14588494541177124,
    -0.0837340695424994,
)


@compiled(inline="always")
def _series(z: float) -> float:
    """Summed in pairs, so that its steps need not wait for each other."""
    s, c = z * z, _ATANH_SERIES
    s2 = s * s
    s4 = s2 * s2
    low = (c[1] + c[2] * s) + (c[3] + c[4] * s) * s2
    middle = (c[5] + c[6] * s) + (c[7] + c[8] * s) * s2
    return z * (c[0] + s * (low + s4 * (middle + s4 * (c[9] + c[10] * s))))


@compiled(inline="always")
def small_lb(x: float) -> float:
    """For |x| up to SMALL, as most normalised weights are. It needs no division."""
    a, c, a2 = abs(x), _SMALL_SERIES, x * x
    even = c[2] + a2 * (c[4] + a2 * (c[6] + a2 * c[8]))
    odd = c[1] + a2 * (c[3] + a2 * (c[5] + a2 * (c[7] + a2 * c[9])))
    return x * (c[0] + (a * odd + a2 * even))


@compiled(inline="always")
def _exponent_and_mantissa(x: float) -> tuple[float, float]:
    """Of a normal number above 0, with the mantissa between √½ and √2."""
    bits = np.float64(x).view(np.uint64) + (_ONE_BITS - _SQRT_HALF_BITS)
    exponent = np.uint64(bits >> _MANTISSA_BITS | _TWO_TO_52_BITS).view(np.float64) - (2.0**52 + 1023)
    return exponent, np.uint64((bits & _MANTISSA) + _SQRT_HALF_BITS).view(np.float64)


@compiled(inline="always")
def _parts_of_lb_1p(size: float) -> tuple[float, float]:
    """lb(1 + size) is the first, plus the series of the second."""
    exponent, mantissa = _exponent_and_mantissa(1 + size)
    excess = size if exponent == 0 else mantissa - 1
    return exponent if size < np.inf else size, excess / (2 + excess)


@compiled(inline="always")
def any_lb(x: float) -> float:
    whole, ratio = _parts_of_lb_1p(abs(x))
    return math.copysign(whole + _series(ratio), x)


@polynomial_kernel
def signed_lb(values: np.ndarray) -> np.ndarray:
    """`any_lb` of each, in two short loops: the processor overlaps few rounds of a long one."""
    out, ratios = np.empty_like(values), np.empty(min(len(values), _RUN))
    for begin in range(0, len(values), _RUN):
        given, found = values[begin : begin + _RUN], out[begin : begin + _RUN]
        for i in range(len(given)):
            found[i], ratios[i] = _parts_of_lb_1p(abs(given[i]))
        for i in range(len(given)):
            found[i] = math.copysign(found[i] + _series(ratios[i]), given[i])
    return out
